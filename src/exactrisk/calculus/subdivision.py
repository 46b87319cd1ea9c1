"""The last resort for the signs of a function: ball arithmetic on ever shorter intervals."""

from __future__ import annotations

from fractions import Fraction

from exactrisk.algebra.balls import ball
from exactrisk.calculus.ends import slope
from exactrisk.calculus.forms import X, composed, sign_of
from exactrisk.calculus.roots import root_term
from exactrisk.calculus.stretches import Stretch, merged
from exactrisk.exact.balls import precision
from exactrisk.exact.budget import deadline
from exactrisk.exact.evidence import Basis, rests_on
from exactrisk.numbers.number import End, Number, from_term, term_of
from exactrisk.terms.term import Expr, Term, variables_of

BITS = 128
MOST_INTERVALS = 4_000
# Off the middle, so that a cut seldom falls on a root, where no sign can be told.
CUT = Fraction(63, 131)


def by_subdivision(function: Term, low: End, high: End) -> list[Stretch[int]] | None:
    """The chart on a bounded interval, if every zero is simple and there are no parameters."""
    if isinstance(low, float) or isinstance(high, float):
        return None
    if any(variables_of(each) - {X.data} for each in (function, term_of(low), term_of(high))):
        return None
    end, derivative = deadline(), slope(function)
    chart: list[Stretch[int]] = []
    waiting = [(low, high)]
    for _ in range(MOST_INTERVALS):
        end.check()
        start, stop = waiting.pop()
        if (found := _settled(function, derivative, start, stop)) is None:
            cut = start + CUT * (stop - start)
            waiting += [(cut, stop), (start, cut)]
            continue
        chart += found
        if not waiting:
            rests_on(Basis.ENCLOSURE)
            return merged(chart)
    return None


def _settled(
    function: Term, derivative: Expr, low: Number, high: Number
) -> list[Stretch[int]] | None:
    with precision(BITS):
        at = {X.data: ball(term_of(low)).union(ball(term_of(high)))}
        values, slopes = ball(function, at), ball(derivative, at)
    if values > 0 or values < 0:
        return [Stretch(low, high, 1 if values > 0 else -1)]
    if not (values.is_finite() and (slopes > 0 or slopes < 0)):
        return None
    first, last = (_sign_at(function, end) for end in (low, high))
    if first * last >= 0:
        return [Stretch(low, high, first or last)]
    root = from_term(root_term(last * function, low, high))
    return [Stretch(low, root, first), Stretch(root, high, last)]


def _sign_at(function: Term, point: Number) -> int:
    value = composed(function, term_of(point))
    return sign_of(from_term(value))
