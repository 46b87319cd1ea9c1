"""The errors of the plug-in rule for normal components, as numbers that terms can hold.

Each takes the arguments a and b of `integral`, and is the error of a component that has F1. That
of a component with F2 is its mirror image, so quantities that are equal by symmetry are one term.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from flint import arb, ctx

from exactrisk.exact.balls import precision
from exactrisk.exact.budget import progress
from exactrisk.exact.printing import exact_text
from exactrisk.functions.normal import normal_cdf
from exactrisk.kernel.balls import ball
from exactrisk.solvers.compound.integral import Miss, lone_miss
from exactrisk.solvers.compound.others import CountedOthers, DrawnOthers
from exactrisk.terms.function import Function
from exactrisk.terms.term import Expr
from exactrisk.terms.text import term_text

GUARD_BITS = 16
FAR_APART = 6  # from this a on, a mixture may have visible peaks, and needs many harmonics


def _size_in_bits(x: arb) -> int:
    """About log2(abs(x))."""
    mantissa, exponent = x.abs_upper().man_exp()
    return int(exponent + mantissa.bit_length())


@dataclass(frozen=True)
class PluginError(Function):
    n: int

    def ball(self, args: Sequence[arb]) -> arb:
        a, b = args
        if not (a > 0 and a.is_finite() and b.is_finite()):
            return arb.nan()
        bits = ctx.prec
        # Terms of size n cancel, and so do those of size a^2, or b/a^2 for a tiny a.
        lost = self.n.bit_length() + 2 * abs(_size_in_bits(a))
        with precision(bits + lost + GUARD_BITS):
            chance = self.chance(a, b, bits - 8)
        return chance if chance.is_finite() else arb(0).union(arb(1))

    @abstractmethod
    def chance(self, a: arb, b: arb, bits: int) -> arb:
        """An enclosure that aims at so many correct leading bits."""


@dataclass(frozen=True)
class CountedError(PluginError):
    """The error when `alike` of the other components have the same law as this one."""

    alike: int

    def chance(self, a: arb, b: arb, bits: int) -> arb:
        if self.n == 1:
            return lone_miss(a, b)
        return Miss(self.n, a, b, CountedOthers(self.n - 1, self.alike, a)).chance(bits)

    def text(self, args: Sequence[str]) -> str:
        counts = f"n={exact_text(self.n)}, alike={exact_text(self.alike)}"
        return f"plugin_error({counts}, a={args[0]}, b={args[1]})"


@dataclass(frozen=True)
class DrawnError(PluginError):
    """The error when each other component has the same law as this one with probability p.

    p is no argument of the term because it is needed to more bits than the value.
    """

    p: Expr

    def chance(self, a: arb, b: arb, bits: int) -> arb:
        p = ball(self.p)
        if not self.n * p.rad() < 1:
            return arb.nan()
        if a > FAR_APART and self._has_few_counts(p, a):
            return self._sum_over_counts(p, a, b, bits)
        # The series has absolute errors, so a chance far below the whole risk would be dear.
        least_risk = p.min(1 - p) * (-2 * abs(b)).exp() * normal_cdf(-a)
        return Miss(self.n, a, b, DrawnOthers(self.n - 1, p, a)).chance(bits, least_risk)

    def _has_few_counts(self, p: arb, a: arb) -> bool:
        """Whether a sum over the likely counts of F1 should be quicker than the series.

        The series is short once the estimate of p stays far from 0 and 1.
        """
        variance = self.n * p * (1 - p)
        return bool(variance < 16 * a * a and 4 * variance * p * (1 - p) < a * a)

    def _sum_over_counts(self, p: arb, a: arb, b: arb, bits: int) -> arb:
        """Average over the count, leaving out runs of counts that cannot matter.

        The error falls as the count rises, and the binomial mass falls away from its mode.
        """
        others = self.n - 1
        mode = min(others, int((self.n * p).mid().floor().fmpz()))

        def mass(k: int) -> arb:
            ways = arb(self.n).lgamma() - arb(k + 1).lgamma() - arb(self.n - k).lgamma()
            return (ways + k * p.log() + (others - k) * (-p).log1p()).exp()

        @cache
        def rough_error(k: int) -> arb:
            return CountedError(self.n, k).chance(a, b, 4).upper()

        def run(first: int, last: int) -> arb:
            # The true mode is within 1 of `mode`, since n*p is known that well.
            peaks = {min(max(k, first), last) for k in (mode - 1, mode, mode + 1)}
            most = (last - first + 1) * max(mass(k).upper() for k in peaks) * rough_error(first)
            if most < tolerance:
                return arb(0).union(most)
            if first < last:
                return run(first, (first + last) // 2) + run((first + last) // 2 + 1, last)
            progress(f"averaging over the count: at {first:,}")
            needed = min(bits, 4 + _size_in_bits(most / tolerance))
            return mass(first) * CountedError(self.n, first).chance(a, b, needed)

        tolerance = max((mass(k) * rough_error(k)).mid() for k in (0, mode)) / arb(2) ** (bits + 4)
        return run(0, others)

    def text(self, args: Sequence[str]) -> str:
        counts = f"n={exact_text(self.n)}, p={term_text(self.p)}"
        return f"plugin_error({counts}, a={args[0]}, b={args[1]})"
