"""The last resort for the signs of a function: ball arithmetic on ever shorter intervals."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction

from flint import arb

from exactrisk.algebra.effort import attempt
from exactrisk.calculus.axis import Axis
from exactrisk.calculus.limits import Extended
from exactrisk.calculus.roots import root_term
from exactrisk.calculus.stretches import Stretch
from exactrisk.exact.balls import endpoints, precision
from exactrisk.exact.budget import deadline
from exactrisk.exact.rationals import simplest
from exactrisk.kernel.balls import ball
from exactrisk.kernel.differentiation import provisos
from exactrisk.kernel.signs import of_ball
from exactrisk.terms.building import ONE
from exactrisk.terms.term import PI, Expr, Term

BITS = 128
MOST_INTERVALS = 4_000
MOST_HALVINGS = 100
HIGHEST_ORDER = 16  # of a zero
TAYLOR_ORDER = 2
# Off the middle, so that a cut seldom falls on a root, where no sign can be told.
CUT = Fraction(63, 131)


def by_subdivision(
    function: Term, low: Extended, high: Extended, axis: Axis
) -> list[Stretch[int]] | None:
    """The chart of a smooth function without parameters.

    Each zero must be simple, or else lie at an end, a short rational or such a multiple of pi.
    """
    if isinstance(low, float) or isinstance(high, float):
        return None
    if not axis.is_plain(function, low, high):
        return None
    with precision(BITS):
        return _Subdivision(function, axis).chart(low, high)


def is_smooth_on(function: Term, span: arb, axis: Axis) -> bool:
    """Whether balls show that a function without parameters is smooth throughout a ball."""
    x = axis.x.data
    return all(of_ball(ball(gap, {x: span})) <= signs for gap, signs in provisos(function, x))


class _Subdivision:
    def __init__(self, function: Term, axis: Axis) -> None:
        self._function, self._axis = function, axis
        self._derivatives: list[Expr] = [function]
        self._orders: dict[Expr, int] = {}

    def chart(self, low: Expr, high: Expr) -> list[Stretch[int]] | None:
        end = deadline()
        chart: list[Stretch[int]] = []
        waiting = [(low, high, 0)]
        for _ in range(MOST_INTERVALS):
            end.check()
            start, stop, depth = waiting.pop()
            if (found := self._settled(start, stop)) is None:
                if depth > MOST_HALVINGS or (cut := self._cut(start, stop)) is None:
                    return None
                waiting += [(cut, stop, depth + 1), (start, cut, depth + 1)]
                continue
            if chart and chart[-1].value == found[0].value and not self._order(start):
                found[0] = found[0]._replace(low=chart.pop().low)
            chart += found
            if not waiting:
                return chart
        return None

    def _derivative(self, order: int) -> Expr:
        while len(self._derivatives) <= order:
            slope = self._axis.slope(self._derivatives[-1])
            self._derivatives.append(self._axis.simplified(slope) if order > 1 else slope)
        return self._derivatives[order]

    def _on(self, span: arb, order: int = 0) -> arb:
        return ball(self._derivative(order), {self._axis.x.data: span})

    def _is_smooth_on(self, span: arb) -> bool:
        """The ends count too, and the caller vouches only for what lies between them."""
        return is_smooth_on(self._function, span, self._axis)

    def _order(self, point: Expr) -> int:
        """How many of the function and its first derivatives are shown to be 0 at a point."""
        if point not in self._orders:
            order, axis = 0, self._axis
            while order < HIGHEST_ORDER:
                value = self._on(ball(point), order)
                is_near = value.is_finite() and value.contains(arb(0))
                if not (is_near and axis.is_zero(axis.at(self._derivative(order), point))):
                    break
                order += 1
            self._orders[point] = order
        return self._orders[point]

    def _values(self, span: arb) -> arb:
        """A ball around the values: a plain one, or else by Taylor's theorem."""
        plain = self._on(span)
        if not plain.contains(arb(0)) or not self._is_smooth_on(span):
            return plain
        with attempt():  # the higher derivatives may not be known
            self._derivative(TAYLOR_ORDER)
        if len(self._derivatives) <= TAYLOR_ORDER:
            return plain
        step, total = span - span.mid(), self._on(span, TAYLOR_ORDER) / math.factorial(TAYLOR_ORDER)
        for order in reversed(range(TAYLOR_ORDER)):
            total = self._on(span.mid(), order) / math.factorial(order) + step * total
        return total if total.is_finite() else plain

    def _settled(self, low: Expr, high: Expr) -> list[Stretch[int]] | None:
        span, axis = ball(low).union(ball(high)), self._axis
        if side := _sign(values := self._values(span)):
            return [Stretch(low, high, side)]
        if not values.is_finite():
            return None
        # By Taylor's theorem, the first derivative that is not 0 at a zero gives the sign near it.
        for point, way in (low, 1), (high, -1):
            order = self._order(point) if self._is_smooth_on(span) else 0
            if order and (side := _sign(self._on(span, order))):
                return [Stretch(low, high, side * way**order)]
        if not _sign(self._on(span, 1)):
            return None
        first, last = (axis.sign(axis.at(self._function, end)) for end in (low, high))
        if first * last >= 0:
            if not first:
                self._orders[low] = 1
            return [Stretch(low, high, first or last)]
        root: Expr = root_term(last * self._function, axis.x, low, high)
        near = ball(root) + arb(0, 2.0**-40)
        if near.is_finite() and ball(low) < near < ball(high):
            root = next(self._zeros(*endpoints(near)), root)
        return [Stretch(low, root, first), Stretch(root, high, last)]

    def _cut(self, low: Expr, high: Expr) -> Expr | None:
        """A simple zero strictly inside, or else a rational near the middle."""
        left, right = ball(low), ball(high)
        if not (left.is_finite() and right.is_finite() and left < right):
            return None
        start, stop = endpoints(left)[1], endpoints(right)[0]
        margin = (stop - start) / 64
        found = next(self._zeros(start + margin, stop - margin), None)
        middle = start + CUT * (stop - start)
        return simplest(middle - margin, middle + margin) if found is None else found

    def _zeros(self, low: Fraction, high: Fraction) -> Iterator[Expr]:
        for unit in (ONE, PI):
            size = ball(unit)
            first, last = endpoints(ball(low) / size)[1], endpoints(ball(high) / size)[0]
            if first < last:
                share = simplest(first, last)
                point = share if unit is ONE or not share else share * unit
                if share.denominator <= 1000 and self._order(point):
                    yield self._axis.simplified(point)


def _sign(enclosure: arb) -> int:
    return 1 if enclosure > 0 else -1 if enclosure < 0 else 0
