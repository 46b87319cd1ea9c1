"""The one kind of infinite sum that Poisson and geometric laws lead to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from flint import arb, ctx

from exactrisk.exact.balls import precision
from exactrisk.functions.tails import sum_of_falling_terms
from exactrisk.terms.function import Function

GUARD_BITS = 48


@dataclass(frozen=True)
class FactorialSeries(Function):
    """Of (a, b, m), m >= 0: the sum over k >= 0 of exp(a + b*k)/k!^m, or of that times log(k!).

    The terms are log-concave, so their ratios fall on both sides of any starting point.
    """

    has_logarithm: bool

    def ball(self, args: Sequence[arb]) -> arb:
        a, b, m = args
        if not (a.is_finite() and b.is_finite() and m >= 0):
            return arb.nan()
        first = 2 if self.has_logarithm else 0  # the first term that is not 0
        peak = (b / m).exp().mid().floor() if m > 0 else arb(0)
        start = max(first, int(peak.fmpz()))

        def term(k: int) -> arb:
            log_factorial = arb(k + 1).lgamma()
            return (a + b * k - m * log_factorial).exp() * (
                log_factorial if self.has_logarithm else 1
            )

        def falling(j: int) -> arb:
            return term(start - j - 1) / term(start - j) if start - j > first else arb(0)

        bits = ctx.prec
        with precision(bits + GUARD_BITS):
            up = sum_of_falling_terms(term(start), lambda j: term(start + j + 1) / term(start + j))
            return up + sum_of_falling_terms(term(start), falling) - term(start)

    def text(self, args: Sequence[str]) -> str:
        a, b, m = (f"({arg})" for arg in args)
        factor = "*log(k!)" if self.has_logarithm else ""
        return f"sum(exp({a} + {b}*k){factor}/k!^{m}, k >= 0)"
