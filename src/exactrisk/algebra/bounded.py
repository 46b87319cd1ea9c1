"""A number of which only two bounds are known, because the search for it was cut short."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from flint import arb

from exactrisk.exact.balls import rational_ball
from exactrisk.exact.printing import bounds_text
from exactrisk.terms.function import Function
from exactrisk.terms.term import Expr, Term


@dataclass(frozen=True, eq=False)  # two searches with the same bounds need not agree
class Bounded(Function):
    lower: Fraction
    upper: Fraction
    reason: str

    def ball(self, args: Sequence[arb]) -> arb:
        return rational_ball(self.lower).union(rational_ball(self.upper))

    def text(self, args: Sequence[str]) -> str:
        return f"(a value {bounds_text(self.lower, self.upper)})"


def bounded(expr: Expr) -> Bounded | None:
    return expr.data if isinstance(expr, Term) and isinstance(expr.data, Bounded) else None
