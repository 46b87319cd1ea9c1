"""A power that stays a term."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from flint import arb

from exactrisk.terms.function import Function


@dataclass(frozen=True)
class LongPower(Function):
    """A power of a positive rational that is too long to write out."""

    affordable_bits = 4096

    def ball(self, args: Sequence[arb]) -> arb:
        return args[0] ** args[1]

    def text(self, args: Sequence[str]) -> str:
        return f"(({args[0]})^({args[1]}))"

    def sympy(self, args: Sequence[Any]) -> Any:
        import sympy

        return sympy.Pow(*args, evaluate=False)
