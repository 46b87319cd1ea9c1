"""The integral that a quantity is by definition, for which the claims language has no spelling."""

from __future__ import annotations

import math
from dataclasses import dataclass

from exactrisk.explain.derivations.steps import Formula
from exactrisk.explain.derivations.writing import written
from exactrisk.numbers.number import End


@dataclass(frozen=True)
class Integral:
    """The first formula of a calculation. It is not proved, so the tests hold it to the value."""

    integrand: Formula
    variable: str
    low: End = -math.inf
    high: End = math.inf

    @property
    def text(self) -> str:
        limits = f"{written(self.low)} < {self.variable} < {written(self.high)}"
        return f"integral({written(self.integrand)}, {limits})"
