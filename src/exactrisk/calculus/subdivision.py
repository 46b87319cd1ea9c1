"""The last resort for the signs of a function: ball arithmetic on ever shorter intervals."""

from __future__ import annotations

from fractions import Fraction

from exactrisk.algebra.balls import ball
from exactrisk.calculus.axis import Axis
from exactrisk.calculus.limits import Extended
from exactrisk.calculus.roots import root_term
from exactrisk.calculus.stretches import Stretch, merged
from exactrisk.exact.balls import precision
from exactrisk.exact.budget import deadline
from exactrisk.exact.evidence import Basis, rests_on
from exactrisk.terms.term import Expr, Term

BITS = 128
MOST_INTERVALS = 4_000
# Off the middle, so that a cut seldom falls on a root, where no sign can be told.
CUT = Fraction(63, 131)


def by_subdivision(
    function: Term, low: Extended, high: Extended, axis: Axis
) -> list[Stretch[int]] | None:
    """The chart of a smooth function without parameters, if its zeros are simple."""
    if isinstance(low, float) or isinstance(high, float):
        return None
    if not axis.is_plain(function, low, high):
        return None
    end, derivative = deadline(), axis.slope(function)
    chart: list[Stretch[int]] = []
    waiting = [(low, high)]
    for _ in range(MOST_INTERVALS):
        end.check()
        start, stop = waiting.pop()
        if (found := _settled(function, derivative, start, stop, axis)) is None:
            cut = start + CUT * (stop - start)
            waiting += [(cut, stop), (start, cut)]
            continue
        chart += found
        if not waiting:
            rests_on(Basis.ENCLOSURE)
            return merged(chart)
    return None


def _settled(
    function: Term, derivative: Expr, low: Expr, high: Expr, axis: Axis
) -> list[Stretch[int]] | None:
    with precision(BITS):
        at = {axis.x.data: ball(low).union(ball(high))}
        values, slopes = ball(function, at), ball(derivative, at)
    if values > 0 or values < 0:
        return [Stretch(low, high, 1 if values > 0 else -1)]
    if not (values.is_finite() and (slopes > 0 or slopes < 0)):
        return None
    first, last = (axis.sign(axis.at(function, end)) for end in (low, high))
    if first * last >= 0:
        return [Stretch(low, high, first or last)]
    root = root_term(last * function, axis.x, low, high)
    return [Stretch(low, root, first), Stretch(root, high, last)]
