"""Signs of functions on 0, 1, 2, ..., where a stretch has its low end and not its high one."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TypeVar

from exactrisk.algebra.digits import enclose_within
from exactrisk.calculus.charts import Chart
from exactrisk.calculus.forms import LogSum
from exactrisk.calculus.polynomials import Coefficients, as_polynomial
from exactrisk.calculus.stretches import Stretch, cut_at, merged
from exactrisk.exact.budget import deadline
from exactrisk.laws.families import FACTORIAL_OF_X
from exactrisk.laws.line import AXIS, Monotone, X, constant, sign_chart, sign_of
from exactrisk.numbers.number import (
    End,
    Number,
    Parametric,
    apply,
    from_term,
    integer,
    term_of,
    tidied,
)
from exactrisk.terms.building import HALF, ZERO
from exactrisk.terms.term import Expr, Term, node, replaced

T = TypeVar("T")

WRITTEN_FACTORIAL = 200


def at_integer(function: Expr, k: End) -> Number:
    values: dict[Term, Expr] = {X: term_of(k)}
    if isinstance(k, Fraction) and 0 <= k <= WRITTEN_FACTORIAL:
        values[FACTORIAL_OF_X] = Fraction(math.factorial(int(k)))
    return from_term(replaced(function, values))


def is_single(low: End, high: End) -> bool:
    return isinstance(low, Fraction) and isinstance(high, Fraction) and high - low == 1


def sampled(function: Expr, low: End, high: End, value: Callable[[End], T]) -> list[Stretch[T]]:
    """Something that changes only with the sign of a function, found at a few integers."""
    if is_single(low, high):
        return [Stretch(low, high, value(low))]
    points = [stretch.low for stretch in sign_chart(function, low, high - 1)[1:]]
    return _changing_at([low, *points], low, high, value)


def _changing_at(
    points: list[End], low: End, high: End, value: Callable[[End], T]
) -> list[Stretch[T]]:
    """Each point where the value may change is hemmed in by stretches of one integer."""
    cuts = [*(cut for point in points for cut in _integers_around(point)), high - 1]
    ranges = cut_at(cuts, [None] * (len(cuts) + 1), low, high)
    return merged(Stretch(start, stop, value(start)) for start, stop, _ in ranges)


def _integers_around(point: End) -> list[End]:
    if isinstance(point, Parametric):
        below = tidied(apply("floor", point))
        return [below, below + 1]
    below = Fraction(math.floor(enclose_within(term_of(point), HALF)[0]))
    return [below, below + 1, below + 2]


def integer_chart(function: Expr, low: End, high: End) -> Chart:
    return sampled(function, low, high, lambda k: sign_of(at_integer(function, k)))


def first_integer(holds: Callable[[Fraction], bool], low: Fraction, high: End) -> Fraction:
    """The first k from low on where something holds that then stays true; or else `high`."""
    end, stride = deadline(), 1
    while low + stride < high and not holds(low + stride - 1):
        end.check()
        low, stride = low + stride, 2 * stride
    top = low + stride - 1 if low + stride < high else definite(high)
    while low < top:
        end.check()
        middle = Fraction((low + top) // 2)
        low, top = (low, middle) if holds(middle) else (middle + 1, top)
    return low


@dataclass(frozen=True)
class MonotoneSequence(Monotone):
    """A log ratio on the integers, which is unbounded if its stretch is."""

    @cached_property
    def limits(self) -> tuple[End, End]:
        first = at_integer(self.function, self.low)
        if not self.direction:
            return first, first
        if isinstance(self.high, float):
            return first, self.direction * math.inf
        return first, at_integer(self.function, self.high - 1)

    @cached_property
    def _line(self) -> Coefficients | None:
        return as_polynomial(self.function, AXIS)

    def chart(self, level: End) -> Chart:
        if isinstance(level, float) or not self.direction:
            return [Stretch(self.low, self.high, sign_of(self.limits[0], level))]

        def sign(k: End) -> int:
            return sign_of(at_integer(self.function, k), level)

        if self._line is not None:
            a, b = self._line
            return _changing_at([from_term((term_of(level) - a) / b)], self.low, self.high, sign)

        def side(k: Fraction) -> int:
            return self.direction * sign(k)

        reached = first_integer(lambda k: side(k) >= 0, definite(self.low), self.high)
        passed = reached + (reached < self.high and side(reached) == 0)
        signs = [-self.direction, 0, self.direction]
        return cut_at([reached, passed], signs, self.low, self.high)


def definite(end: End) -> Fraction:
    return Fraction(integer(end, "the turning point of the ratio"))


def monotone_sequences(log_ratio: Expr, low: End, high: End) -> list[MonotoneSequence]:
    """For a + b*k + m*log(k!), which changes by b + m*log(k + 1) from k to k + 1."""
    if is_single(low, high):
        return [MonotoneSequence(log_ratio, low, high, 0)]
    _, b, m = line_and_factorial(log_ratio)
    if m == ZERO:
        return [MonotoneSequence(log_ratio, low, high, sign_of(from_term(b)))]
    turn, last = constant(node("exp", -b / m)), sign_of(from_term(m))
    peak = definite(apply("floor", turn))
    points = [peak - 1, peak + 1] if peak == turn else [peak, peak]
    parts = cut_at(points, [-last, 0, last], low, high)
    return [MonotoneSequence(log_ratio, *part) for part in parts]


def line_and_factorial(function: Expr) -> tuple[Expr, Expr, Expr]:
    """a, b and m in a + b*x + m*log(x!), which is the form of every log mass here."""
    parts = LogSum.of(function, AXIS)
    a, b, *_ = [*(as_polynomial(parts.rest, AXIS) or []), ZERO, ZERO]
    return a, b, parts.weights.get(FACTORIAL_OF_X, ZERO)
