"""Points of the line: known exactly, or as the one zero of a function between two rationals."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from exactrisk.algebra.balls import ball
from exactrisk.algebra.facts import NO_FACTS
from exactrisk.algebra.operations import substitute
from exactrisk.algebra.sign import sign
from exactrisk.algebra.signs import of_ball
from exactrisk.calculus.limits import Extended
from exactrisk.exact.balls import endpoints, precision, rational_ball
from exactrisk.exact.budget import deadline
from exactrisk.exact.errors import Undecided
from exactrisk.exact.printing import bounds_text
from exactrisk.exact.rationals import bit_size
from exactrisk.inequalities.samples import ball_at, simplest
from exactrisk.terms.term import Expr, Variable

MOST_REFINEMENTS = 60  # each gains 8 bits or more
FARTHEST = 2**2048


def sign_at(expr: Expr, variable: Variable, value: Expr) -> int:
    """The exact sign at a value. Raises Undefined or Undecided."""
    if isinstance(value, Fraction):
        signs = of_ball(ball_at(expr, {variable: value}, 96 + 3 * bit_size(value)))
        if len(signs) == 1 and 0 not in signs:
            return min(signs)
    return sign(substitute(expr, {variable: value}, NO_FACTS))


class Point:
    """It lies between `low` and `high`, which `refine` brings closer."""

    low: Fraction | float
    high: Fraction | float

    def __init__(self, exact: Extended | None) -> None:
        self.exact = exact
        self._bits = 32
        if exact is not None:
            self.refine()

    def refine(self) -> None:
        assert self.exact is not None
        if isinstance(self.exact, Fraction | float):
            self.low = self.high = self.exact
            return
        self._bits += 32
        with precision(self._bits):
            enclosure = ball(self.exact)
        if not enclosure.is_finite():
            raise Undecided(f"{self.exact} could not be enclosed")
        self.low, self.high = endpoints(enclosure)

    def __repr__(self) -> str:
        if self.exact is not None:
            return str(self.exact)
        return f"a zero {bounds_text(Fraction(self.low), Fraction(self.high))}"

    def is_at(self, value: Expr) -> bool:
        return isinstance(self.exact, Expr) and sign(self.exact - value) == 0

    def sign_of(self, expr: Expr, variable: Variable) -> int:
        for _ in range(MOST_REFINEMENTS):
            if isinstance(self.exact, Expr):
                return sign_at(expr, variable, self.exact)
            low, high = Fraction(self.low), Fraction(self.high)
            with precision(96 + 2 * bit_size(low)):
                signs = of_ball(
                    ball(expr, {variable: rational_ball(low).union(rational_ball(high))})
                )
            if len(signs) == 1:
                return min(signs)
            self.refine()
        raise Undecided(f"{expr} may vanish at a point that has no closed form")


class Crossing(Point):
    """The only zero of a function strictly between two rationals, where its signs differ."""

    def __init__(self, expr: Expr, variable: Variable, low: Fraction, high: Fraction) -> None:
        super().__init__(None)
        self.low, self.high = low, high
        self._sign_at: Callable[[Expr], int] = lambda value: sign_at(expr, variable, value)
        self._sign_below = self._sign_at(low)

    def refine(self) -> None:
        """Cut at simple numbers, so that a zero which is one is found exactly."""
        deadline().check()
        for _ in range(16):
            if self.exact is not None:
                super().refine()
                return
            cut = _cut(Fraction(self.low), Fraction(self.high))
            side = self._sign_at(cut)
            if side == 0:
                self.low = self.high = self.exact = cut
            elif side == self._sign_below:
                self.low = cut
            else:
                self.high = cut

    def is_at(self, value: Expr) -> bool:
        if self.exact is None:
            above, below = (sign(value - Fraction(end)) for end in (self.low, self.high))
            if above > 0 > below and self._sign_at(value) == 0:
                self.exact = value
        return super().is_at(value)


def _cut(low: Fraction, high: Fraction) -> Fraction:
    if high <= 0:
        return -_cut(-high, -low)
    if low > 0 and (orders := int(high / low).bit_length()) > 4:
        return simplest(low * 2 ** (orders // 2), low * 2 ** (orders // 2 + 1))
    third = (high - low) / 3
    return Fraction(0) if low < 0 else simplest(low + third, high - third)


def order(left: Point, right: Point) -> int:
    """-1, 0 or 1, as the left point is below, at or above the right one."""
    for _ in range(MOST_REFINEMENTS):
        if left is right or (isinstance(left.exact, float) and left.exact == right.exact):
            return 0
        if left.high < right.low or left.low > right.high:
            return -1 if left.high < right.low else 1
        for one, other in (left, right), (right, left):
            if isinstance(one.exact, Expr) and other.is_at(one.exact):
                return 0
        left.refine()
        right.refine()
    raise Undecided("two zeros could not be told apart")


def between(left: Point, right: Point) -> Fraction:
    """A simple rational strictly between two points, the left of which is the lower."""
    if order(left, right) >= 0:
        raise Undecided("two points are out of order")
    if isinstance(left.high, float) and isinstance(right.low, float):
        return Fraction(0)
    reach = FARTHEST + sum(abs(end) for end in (left.high, right.low) if isinstance(end, Fraction))
    return simplest(Fraction(max(left.high, -reach)), Fraction(min(right.low, reach)))


def towards(end: Point, start: Fraction, is_near: Callable[[Fraction], bool]) -> Fraction:
    """A rational from `start` on towards the end, close enough to pass the test."""
    value, stride = start, 2
    while not is_near(value):
        if stride > FARTHEST:
            raise Undecided("a zero is too close to an end to be located")
        if isinstance(end.exact, float):
            value = Fraction((abs(int(start)) + stride) * (1 if end.exact > 0 else -1))
        else:
            end.refine()
            edge = Fraction(end.low if start < end.low else end.high)
            gap = (start - edge) / stride
            value = simplest(*sorted((edge + gap / 2, edge + gap)))
        stride *= stride
    return value
