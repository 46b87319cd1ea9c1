"""The exact sign of a number that is built from rationals by arithmetic and roots.

Write it as U/L with algebraic integers U and L, whose conjugates are at most u and l in size.
If U has degree at most D and is not zero, its norm is at least 1, so |U/L| >= 1/(u^(D-1) * l).
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

from flint import arb

from exactrisk.exact.balls import trial_precision
from exactrisk.exact.budget import deadline
from exactrisk.kernel.balls import ball
from exactrisk.terms.term import Expr, Term, fold, subterms

MOST_BITS = 2**20
_ARITHMETIC = ("add", "sub", "mul", "div", "neg", "abs", "sqrt", "pow")


class _Height(NamedTuple):
    """Upper bounds on log2(u) and log2(l)."""

    top: int
    bottom: int


def algebraic_sign(expr: Expr) -> int | None:
    """-1, 0 or 1; None if the number is not visibly algebraic, or the bound is out of reach."""
    terms = list(subterms(expr))
    if any(term.op not in _ARITHMETIC or _exponent(term) is None for term in terms):
        return None
    degree = math.prod((_exponent(term) or 1).denominator for term in terms)
    height = fold(expr, _of_rational, _combined)
    gap_bits = (degree - 1) * height.top + height.bottom
    if gap_bits > MOST_BITS:
        return None
    bits, end = 128, deadline()
    while bits <= 8 * (gap_bits + height.top + 128):
        end.check()
        with trial_precision(bits):
            enclosure = ball(expr)
            if enclosure > 0 or enclosure < 0:
                return 1 if enclosure > 0 else -1
            if abs(enclosure) < arb(2) ** -gap_bits:
                return 0
        bits *= 4
    return None


def _exponent(term: Term) -> Fraction | None:
    if term.op == "pow":
        return term.args[1] if isinstance(term.args[1], Fraction) else None
    return Fraction(1, 2) if term.op == "sqrt" else Fraction(1)


def _of_rational(value: Fraction) -> _Height:
    return _Height(value.numerator.bit_length(), (value.denominator - 1).bit_length())


def _combined(term: Term, args: list[_Height]) -> _Height:
    bottom = sum(arg.bottom for arg in args)
    match term.op:
        case "add" | "sub":
            largest = max(arg.top - arg.bottom for arg in args)
            return _Height(largest + bottom + len(args).bit_length(), bottom)
        case "mul":
            return _Height(sum(arg.top for arg in args), bottom)
        case "div":
            return _Height(args[0].top + args[1].bottom, args[0].bottom + args[1].top)
    # The k-th root of U/L is that of U*L^(k-1), over L.
    (top, bottom), exponent = args[0], _exponent(term) or Fraction(0)
    top = -(-(top + (exponent.denominator - 1) * bottom) // exponent.denominator)
    if exponent < 0:
        top, bottom = bottom, top
    return _Height(top * abs(exponent.numerator), bottom * abs(exponent.numerator))
