"""Interval arithmetic with exact ends, which may be open or infinite, as those of a ball cannot."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from flint import arb

from exactrisk.exact.balls import precision, rational_ball
from exactrisk.exact.rationals import bit_size
from exactrisk.functions.catalogue import FUNCTIONS
from exactrisk.functions.elementary import EXP, LOG
from exactrisk.kernel.balls import ball
from exactrisk.kernel.signs import ANY, NEGATIVE, POSITIVE, Signs, of_ball, verdict
from exactrisk.terms.function import Branch, Declaration, X
from exactrisk.terms.term import Expr, Term, fold, variables_of

EXACT_BITS = 4_000
MOST_STEPS = 20  # of a recurrence


class Edge(NamedTuple):
    value: Fraction | float  # a float is infinite
    is_open: bool = True


class Interval(NamedTuple):
    low: Edge = Edge(-math.inf)
    high: Edge = Edge(math.inf)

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


def _as_upper(end: Edge) -> tuple[Fraction | float, bool]:
    return end.value, not end.is_open


def _hull(*ends: Edge) -> Interval:
    return Interval(min(ends), max(ends, key=_as_upper))


def point(value: Fraction) -> Interval:
    return Interval(Edge(value, False), Edge(value, False))


def of_signs(signs: Signs) -> Interval:
    zero = Edge(Fraction(0), 0 not in signs)
    return Interval(WHOLE.low if -1 in signs else zero, WHOLE.high if 1 in signs else zero)


def beside(bounds: Interval, signs: Signs) -> Interval:
    """Where x lies, if x - y has one of these signs and y has these bounds."""
    low, high = (Edge(edge.value, edge.is_open or 0 not in signs) for edge in bounds)
    return Interval(WHOLE.low if -1 in signs else low, WHOLE.high if 1 in signs else high)


def _between(low: int | float, high: int | float) -> Interval:
    return Interval(*(Edge(x if math.isinf(x) else Fraction(x)) for x in (low, high)))


WHOLE = Interval()
_NOT_NEGATIVE = of_signs(ANY - {-1})
_ZERO = Edge(Fraction(0), False)


def interval(expr: Expr, known: Mapping[Term, Interval]) -> Interval:
    """Bounds on the term where it is defined, given bounds on some terms, such as variables."""

    def combine(term: Term, args: list[Interval]) -> Interval:
        found = applied(term, args)
        return found.narrowed(known[term]) if term in known else found

    with precision(64):
        return fold(expr, point, combine)


def applied(term: Term, args: list[Interval]) -> Interval:
    """Bounds on a term where it is defined, from those on its arguments. Call it in `precision`."""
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
            return _image(EXP, _multiply(y, _image(LOG, x)))
        case "pow", [x, _] if -1 not in x.signs:
            return _NOT_NEGATIVE
        case "abs", [x]:
            return _absolute(x)
        case "sign", [x]:
            return _hull(*(Edge(Fraction(sign), False) for sign in x.signs))
        case "min", _:
            return Interval(min(x.low for x in args), min((x.high for x in args), key=_as_upper))
        case "max", _:
            return Interval(max(x.low for x in args), max((x.high for x in args), key=_as_upper))
        case "cases", _:
            return _hull(*(end for x in args[1::2] for end in x))
        case op, _ if op in FUNCTIONS:
            return _of_function(FUNCTIONS[op], term, args)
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
    def end(a: Edge, b: Edge) -> Edge:
        infinite = [one for one in (a, b) if isinstance(one.value, float)]
        return infinite[0] if infinite else Edge(a.value + b.value, a.is_open or b.is_open)

    return Interval(end(x.low, y.low), end(x.high, y.high))


def _negative(x: Interval) -> Interval:
    return Interval(Edge(-x.high.value, x.high.is_open), Edge(-x.low.value, x.low.is_open))


def _multiply(x: Interval, y: Interval) -> Interval:
    def end(a: Edge, b: Edge) -> Edge:
        if a.value == 0 or b.value == 0:
            return Edge(Fraction(0), _ZERO not in (a, b))
        if isinstance(a.value, float) or isinstance(b.value, float):
            return Edge(math.inf if (a.value > 0) == (b.value > 0) else -math.inf)
        return Edge(a.value * b.value, a.is_open or b.is_open)

    found = _hull(*(end(a, b) for a in x for b in y))
    is_short = all(isinstance(v, float) or bit_size(v) < 2 * EXACT_BITS for v, _ in found)
    return found if is_short else of_signs(found.signs)


def _reciprocal(x: Interval) -> Interval:
    if 1 not in x.signs and -1 in x.signs:
        return _negative(_reciprocal(_negative(x)))
    if x.signs - {0} != {1}:
        return WHOLE
    low = Fraction(0) if isinstance(x.high.value, float) else 1 / x.high.value
    high = Edge(1 / x.low.value, x.low.is_open) if x.low.value else WHOLE.high
    return Interval(Edge(low, x.high.is_open), high)


def _absolute(x: Interval) -> Interval:
    return _hull(*x, *_negative(x)).meet(_NOT_NEGATIVE) if 0 in x.signs else max(x, _negative(x))


def _power(x: Interval, exponent: Fraction) -> Interval:
    if exponent <= 0:
        return _reciprocal(_power(x, -exponent)) if exponent else point(Fraction(1))
    if exponent.denominator > 1:
        x = x.narrowed(_NOT_NEGATIVE)
    elif exponent % 2 == 0:
        x = _absolute(x)

    def image(end: Edge) -> Interval:
        if isinstance(end.value, float) or end.value in (-1, 0, 1):
            return Interval(end, end)
        if exponent.denominator == 1 and bit_size(end.value) * exponent < EXACT_BITS:
            return Interval(*[Edge(end.value**exponent.numerator, end.is_open)] * 2)
        enclosure = _of_ball(rational_ball(end.value) ** rational_ball(exponent))
        return enclosure.narrowed(of_signs(point(end.value).signs))

    return Interval(image(x.low).low, image(x.high).high)


def _of_function(function: Declaration, term: Term, args: list[Interval]) -> Interval:
    """All that the declaration tells of the values."""
    if function.inverse is not None:
        return _image(function, args[0])
    known = dict(zip(function.parameters, args, strict=True))

    def holds(condition: Term) -> bool:
        return verdict(condition, lambda gap: interval(gap, known).signs) is True

    found = _image(function, args[0]) if len(args) == 1 else WHOLE
    if not term.variables:
        found = found.narrowed(_of_ball(ball(term)))
    if function.definition is not None:
        found = found.narrowed(interval(function.definition, known))
    low, high = args[-1]
    if function.recurrence and -MOST_STEPS < low.value <= 0 and high.value <= 0:  # beside a pole
        (factor, addend), later = function.recurrence, function(*function.parameters[:-1], X + 1)
        found = found.narrowed(interval((later - addend) / factor, known))
    for lower, upper, condition in function.bounds:
        if isinstance(lower, Fraction) and isinstance(upper, Fraction) and holds(condition):
            found = found.narrowed(Interval(Edge(lower, False), Edge(upper, False)))
    if function.sign and holds(function.sign.condition):
        like = function.at(function.sign.right, term.args)
        signs = ANY if variables_of(like) else of_ball(ball(like))
        found = found.narrowed(of_signs(signs))
    return found


def _image(function: Declaration, x: Interval) -> Interval:
    """The values on an interval, from those on its parts between the ends of the branches."""
    if function.inverse is not None:
        [branch] = function.branches
        x = x.narrowed(Interval(Edge(branch.low, False), Edge(branch.high, False)))
        return _on_branch(function, branch, x)
    ends = sorted({e for b in function.branches for e in b[:2] if x.low.value < e < x.high.value})
    images = []
    for part in map(
        Interval, *zip(*pairwise([x.low, *(Edge(e, False) for e in ends), x.high]), strict=True)
    ):
        holding = (
            b for b in function.branches if b.low <= part.low.value and part.high.value <= b.high
        )
        found = next(holding, None)
        images.append(_on_branch(function, found, part) if found else _by_ball(function, part))
    return _hull(*(end for image in images for end in image))


def _on_branch(function: Declaration, branch: Branch, x: Interval) -> Interval:
    def at(end: Edge) -> Interval:
        if branch.low < end.value < branch.high:
            return _at_end(function, end)
        limit = branch.start if end.value <= branch.low else branch.end
        if isinstance(limit, Term):
            return _of_ball(ball(limit))
        return Interval(
            *[Edge(limit, end.is_open or isinstance(limit, float) or isinstance(end.value, float))]
            * 2
        )

    first, last = (x.low, x.high)[:: branch.direction]
    least, most = (Edge(branch.low, False), Edge(branch.high, False))[:: branch.direction]
    return Interval(at(first).low, at(last).high).narrowed(Interval(at(least).low, at(most).high))


def _at_end(function: Declaration, end: Edge) -> Interval:
    """The value at an end of an interval on which the function is strictly monotone."""
    assert isinstance(end.value, Fraction)
    if abs(end.value) <= 100 and (value := function.rational_value([end.value])) is not None:
        return Interval(*[Edge(value, end.is_open)] * 2)
    return _of_ball(function.ball([rational_ball(end.value)]))


def _by_ball(function: Declaration, x: Interval) -> Interval:
    (low, _), (high, _) = x
    if isinstance(low, float) or isinstance(high, float):
        return WHOLE
    span = rational_ball(low).union(rational_ball(high))
    found = _of_ball(function.ball([span]))
    # A finite ball has no pole in it, so there a slope of one sign makes the function monotone.
    slope = None if found == WHOLE or function.jumps else function.partial(0, [X])
    direction = ANY if slope is None else of_ball(ball(slope, {X.data: span}))
    if direction not in (POSITIVE, NEGATIVE):
        return found
    first, last = (x.low, x.high)[:: min(direction)]
    return Interval(_at_end(function, first).low, _at_end(function, last).high)
