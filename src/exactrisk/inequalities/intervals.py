"""Interval arithmetic with exact ends, which may be open or infinite, as those of a ball cannot."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from flint import arb

from exactrisk.algebra.balls import ball, normal_cdf
from exactrisk.algebra.signs import ANY, Signs
from exactrisk.exact.balls import precision, rational_ball
from exactrisk.exact.rationals import bit_size
from exactrisk.terms.term import Expr, Term, fold

EXACT_BITS = 4_000


class End(NamedTuple):
    value: Fraction | float  # a float is infinite
    is_open: bool = True


class Interval(NamedTuple):
    low: End = End(-math.inf)
    high: End = End(math.inf)

    @property
    def signs(self) -> Signs:
        (low, low_is_open), (high, high_is_open) = self
        has_zero = (low < 0 or (low == 0 and not low_is_open)) and (
            high > 0 or (high == 0 and not high_is_open)
        )
        return frozenset(s for s, has in ((-1, low < 0), (0, has_zero), (1, high > 0)) if has)

    @property
    def is_empty(self) -> bool:
        is_open = self.low.is_open or self.high.is_open
        return self.low.value > self.high.value or (self.low.value == self.high.value and is_open)

    def meet(self, other: Interval) -> Interval:
        return Interval(max(self.low, other.low), min(self.high, other.high, key=_as_upper))

    def narrowed(self, other: Interval) -> Interval:
        """The common part; where there is none, nothing is defined, and any answer is right."""
        common = self.meet(other)
        return other if common.is_empty else common


def _as_upper(end: End) -> tuple[Fraction | float, bool]:
    return end.value, not end.is_open


def _hull(*ends: End) -> Interval:
    return Interval(min(ends), max(ends, key=_as_upper))


def point(value: Fraction) -> Interval:
    return Interval(End(value, False), End(value, False))


def of_signs(signs: Signs) -> Interval:
    zero = End(Fraction(0), 0 not in signs)
    return Interval(WHOLE.low if -1 in signs else zero, WHOLE.high if 1 in signs else zero)


def _between(low: int | float, high: int | float) -> Interval:
    return Interval(*(End(x if math.isinf(x) else Fraction(x)) for x in (low, high)))


WHOLE = Interval()
_NOT_NEGATIVE = of_signs(ANY - {-1})
_ZERO = End(Fraction(0), False)

# Each increasing function: its ball, its domain, its range, and its one rational point.
_INCREASING: dict[str, tuple[Callable[[arb], arb], Interval, Interval, tuple[int, Fraction]]] = {
    "exp": (arb.exp, WHOLE, _between(0, math.inf), (0, Fraction(1))),
    "log": (arb.log, _between(0, math.inf), WHOLE, (1, Fraction(0))),
    "tanh": (arb.tanh, WHOLE, _between(-1, 1), (0, Fraction(0))),
    "erf": (arb.erf, WHOLE, _between(-1, 1), (0, Fraction(0))),
    "atanh": (arb.atanh, _between(-1, 1), WHOLE, (0, Fraction(0))),
    "atan": (arb.atan, WHOLE, _between(-1.5708, 1.5708), (0, Fraction(0))),
    "Phi": (normal_cdf, WHOLE, _between(0, 1), (0, Fraction(1, 2))),
}


def interval(expr: Expr, known: Mapping[Term, Interval]) -> Interval:
    """Bounds on the term where it is defined, given bounds on some terms, such as variables."""

    def combine(term: Term, args: list[Interval]) -> Interval:
        found = _combined(term, args)
        return found.narrowed(known[term]) if term in known else found

    with precision(64):
        return fold(expr, point, combine)


def _combined(term: Term, args: list[Interval]) -> Interval:
    match term.op, args:
        case "add", _:
            return reduce(_add, args)
        case "mul", _:
            return reduce(_multiply, args)
        case "neg", [x]:
            return _negative(x)
        case "sub", [x, y]:
            return _add(x, _negative(y))
        case "div", [x, y]:
            return _multiply(x, _reciprocal(y))
        case "sqrt", [x]:
            return _power(x, Fraction(1, 2))
        case "pow", [x, _] if isinstance(term.args[1], Fraction):
            return _power(x, term.args[1])
        case "pow", [x, y] if x.signs == {1}:
            return _increasing("exp", _multiply(y, _increasing("log", x)))
        case "pow", [x, _] if -1 not in x.signs:
            return _NOT_NEGATIVE
        case "abs", [x]:
            return _absolute(x)
        case "sign", [x]:
            return _hull(*(End(Fraction(sign), False) for sign in x.signs))
        case "min", _:
            return Interval(min(x.low for x in args), min((x.high for x in args), key=_as_upper))
        case "max", _:
            return Interval(max(x.low for x in args), max((x.high for x in args), key=_as_upper))
        case "cases", _:
            return _hull(*(end for x in args[1::2] for end in x))
        case op, [x] if op in _INCREASING:
            return _increasing(op, x)
        case "pi" | "implicit", _ if not term.variables:
            return _of_ball(ball(term))
    return WHOLE


def _of_ball(enclosure: arb) -> Interval:
    """By way of floats, which keep the ends short; one step outwards covers their rounding."""
    if not enclosure.is_finite():
        return WHOLE
    low, high = float(enclosure.lower()), float(enclosure.upper())
    return _between(math.nextafter(low, -math.inf), math.nextafter(high, math.inf))


def _add(x: Interval, y: Interval) -> Interval:
    def end(a: End, b: End) -> End:
        infinite = [one for one in (a, b) if isinstance(one.value, float)]
        return infinite[0] if infinite else End(a.value + b.value, a.is_open or b.is_open)

    return Interval(end(x.low, y.low), end(x.high, y.high))


def _negative(x: Interval) -> Interval:
    return Interval(End(-x.high.value, x.high.is_open), End(-x.low.value, x.low.is_open))


def _multiply(x: Interval, y: Interval) -> Interval:
    def end(a: End, b: End) -> End:
        if a.value == 0 or b.value == 0:
            return End(Fraction(0), _ZERO not in (a, b))
        if isinstance(a.value, float) or isinstance(b.value, float):
            return End(math.inf if (a.value > 0) == (b.value > 0) else -math.inf)
        return End(a.value * b.value, a.is_open or b.is_open)

    found = _hull(*(end(a, b) for a in x for b in y))
    is_short = all(isinstance(v, float) or bit_size(v) < 2 * EXACT_BITS for v, _ in found)
    return found if is_short else of_signs(found.signs)


def _reciprocal(x: Interval) -> Interval:
    if 1 not in x.signs and -1 in x.signs:
        return _negative(_reciprocal(_negative(x)))
    if x.signs - {0} != {1}:
        return WHOLE
    low = Fraction(0) if isinstance(x.high.value, float) else 1 / x.high.value
    high = End(1 / x.low.value, x.low.is_open) if x.low.value else WHOLE.high
    return Interval(End(low, x.high.is_open), high)


def _absolute(x: Interval) -> Interval:
    return _hull(*x, *_negative(x)).meet(_NOT_NEGATIVE) if 0 in x.signs else max(x, _negative(x))


def _power(x: Interval, exponent: Fraction) -> Interval:
    if exponent <= 0:
        return _reciprocal(_power(x, -exponent)) if exponent else point(Fraction(1))
    if exponent.denominator > 1:
        x = x.narrowed(_NOT_NEGATIVE)
    elif exponent % 2 == 0:
        x = _absolute(x)

    def image(end: End) -> Interval:
        if isinstance(end.value, float) or end.value in (-1, 0, 1):
            return Interval(end, end)
        if exponent.denominator == 1 and bit_size(end.value) * exponent < EXACT_BITS:
            return Interval(*[End(end.value**exponent.numerator, end.is_open)] * 2)
        enclosure = _of_ball(rational_ball(end.value) ** rational_ball(exponent))
        return enclosure.narrowed(of_signs(point(end.value).signs))

    return Interval(image(x.low).low, image(x.high).high)


def _increasing(op: str, x: Interval) -> Interval:
    function, domain, values, (at, rational) = _INCREASING[op]

    def image(end: End) -> Interval:
        if end.value == at:
            return Interval(*[End(rational, end.is_open)] * 2)
        if isinstance(end.value, float):
            return values
        return _of_ball(function(rational_ball(end.value)))

    x = x.narrowed(domain)
    return Interval(image(x.low).low, image(x.high).high).narrowed(values)
