"""Bisection and quadrature on balls."""

from __future__ import annotations

from collections.abc import Callable

from flint import acb, arb

from exactrisk.exact.balls import quadrature


def between(low: arb, high: arb) -> arb:
    return low.union(high)


def turning_point(has_turned: Callable[[arb], bool], low: arb, high: arb, width: arb) -> arb:
    """A ball of about this width in which a test turns true, if it does so between the ends."""
    low, high = low.lower(), high.upper()
    while high - low > width and low < (middle := ((low + high) / 2).mid()) < high:
        low, high = (low, middle) if has_turned(middle) else (middle, high)
    return between(low, high)


def integrate(
    value: Callable[[arb], arb],
    bound: Callable[[acb], arb],
    low: arb,
    high: arb,
    bits: int,
    tolerance: arb,
) -> arb:
    """Enclose an integral, aiming at so many leading bits or at the tolerance.

    `bound` bounds the modulus of the integrand over a complex ball on which it is analytic, and
    is nan on any other. It is all that flint needs off the real line, and is cheaper than a value.
    """

    def integrand(t: acb, is_off_the_line: bool) -> acb:
        return acb(arb(0, 1), arb(0, 1)) * bound(t) if is_off_the_line else acb(value(t.real))

    return quadrature(integrand, low, high, rel_tol=arb(2) ** -bits, abs_tol=tolerance)
