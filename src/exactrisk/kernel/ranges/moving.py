"""The rules that move a variable through an interval."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from flint import arb, fmpq, fmpq_poly

from exactrisk.exact.balls import rational_ball, trial_precision
from exactrisk.exact.budget import deadline
from exactrisk.exact.errors import OutOfTime, Undecided
from exactrisk.exact.rationals import to_flint
from exactrisk.functions.catalogue import FUNCTIONS, is_special
from exactrisk.kernel.balls import ball
from exactrisk.kernel.differentiation import derivative, provisos
from exactrisk.kernel.ranges.identities import Expansion
from exactrisk.kernel.ranges.judgements import (
    HOLDS,
    Deduction,
    Judgement,
    Missing,
    MissingLimit,
    Motion,
    SignFact,
    Tendency,
    Unequal,
    insist,
)
from exactrisk.kernel.ranges.premises import Premises, Unlisted
from exactrisk.kernel.signs import (
    ANY,
    NEGATIVE,
    NOT_NEGATIVE,
    NOT_POSITIVE,
    POSITIVE,
    ZERO,
    Signs,
    of_ball,
    product,
    total,
)
from exactrisk.terms.term import Expr, Kind, Term, Variable, node, replaced, subterms, variables_of

Box: TypeAlias = tuple[tuple[Term, Fraction, Fraction], ...]  # each variable, with its ends

MOST_BITS = 2**17
MOST_DEGREE = 5_000
MOST_LENGTH = 2**29  # in bits, of a polynomial that is moved to the ends of an interval
MOST_HALVINGS = 100  # of each side of a box


class Track(NamedTuple):
    """A real variable, and the interval through which it moves. An infinite end is open."""

    x: Term
    low: Expr | float
    high: Expr | float
    has_low: bool = False  # whether the low end belongs to it
    has_high: bool = False

    @property
    def bounds(self) -> list[SignFact]:
        ends = (self.low, self.has_low, POSITIVE), (self.high, self.has_high, NEGATIVE)
        return [
            SignFact(node("sub", self.x, end), signs | ZERO if is_closed else signs)
            for end, is_closed, signs in ends
            if not isinstance(end, float)
        ]

    def motion(self, side: int) -> Motion:
        """The way to the low end (`side` 1) or to the high one (-1)."""
        return Motion(self.x, self.low if side > 0 else self.high, side)

    def is_closed(self, side: int) -> bool:
        return self.has_low if side > 0 else self.has_high


def check_motion(motion: Motion) -> None:
    x, end, side = motion
    insist(x.op == "variable" and x.data.kind is Kind.REAL, "only a real variable can move")
    is_fixed = (
        end == -side * math.inf if isinstance(end, float) else x.data not in variables_of(end)
    )
    insist(side in (-1, 1) and is_fixed, "an end is not one that the variable can approach")


def monotone(
    known: Premises, expr: Expr, track: Track, side: int, slope: Expr, limits: Sequence[Judgement]
) -> Deduction:
    """A smooth function is its value or limit at one end, plus a change with its slope's sign."""
    change = product(_slopes(known, expr, track, [slope]), frozenset([side]))
    start = _signs_at_end(known, expr, track, side, limits)
    signs = total(start, change | ZERO if track.is_closed(side) else change)
    return SignFact(expr, signs), _along(known, track)


def concave(
    known: Premises, expr: Expr, track: Track, slopes: Sequence[Expr], limits: Sequence[Judgement]
) -> Deduction:
    """A concave function that is not negative at the ends is not negative between them."""
    insist(len(slopes) == 2, "concavity is shown by the second derivative")
    bend = _slopes(known, expr, track, slopes)
    known.require(slopes[1], NOT_POSITIVE)
    ends = _signs_at_end(known, expr, track, 1, limits) | _signs_at_end(
        known, expr, track, -1, limits
    )
    insist(ends <= NOT_NEGATIVE, "a concave function may be negative at an end")
    is_curved = bend == NEGATIVE and not (track.has_low or track.has_high)
    return SignFact(expr, POSITIVE if is_curved else ends | POSITIVE), _along(known, track)


def require_derivative(known: Premises, function: Expr, x: Term, slope: Expr) -> None:
    known.require_smooth(function, x)
    found = derivative(function, x.data)
    if found != slope and not Expansion(known).is_zero(node("sub", found, slope)):
        raise Unequal("a derivative is not the one that is stated")


def _slopes(known: Premises, expr: Expr, track: Track, slopes: Sequence[Expr]) -> Signs:
    """The signs of the last of some successive derivatives."""
    for side in (1, -1):
        check_motion(motion := track.motion(side))
        insist(not (track.is_closed(side) and isinstance(motion.end, float)), "inf is no point")
    for function, slope in zip([expr, *slopes], slopes, strict=False):
        require_derivative(known, function, track.x, slope)
    return known.signs(slopes[-1])


def _signs_at_end(
    known: Premises, expr: Expr, track: Track, side: int, limits: Sequence[Judgement]
) -> Signs:
    check_motion(motion := track.motion(side))
    if track.is_closed(side) and not isinstance(motion.end, float):
        return known.signs(replaced(expr, {track.x: motion.end}))
    for limit in limits:
        if isinstance(claim := limit.claim, Tendency) and claim[:2] == (expr, motion):
            known.use(limit)
            if isinstance(claim.value, float):
                return POSITIVE if claim.value > 0 else NEGATIVE
            return known.signs(claim.value)
    raise MissingLimit(expr)


def _along(known: Premises, track: Track) -> list[SignFact]:
    """The premises must hold all along the track, so they may ask no more of x than its bounds."""
    for expr, signs in (fact for fact in known.given if fact.has(track.x)):
        is_bound = any(expr == gap and sides <= signs for gap, sides in track.bounds)
        insist(is_bound, "a premise holds on only a part of the interval")
    return [*(fact for fact in known.given if not fact.has(track.x)), *track.bounds]


def descartes(known: Premises, expr: Expr, x: Term) -> Deduction:
    """A polynomial has the signs of its coefficients, once its interval is mapped onto t > 0."""
    by_degree = Expansion(known).polynomial(expr, x)
    insist(by_degree and max(by_degree) <= MOST_DEGREE, "this is no polynomial over the rationals")
    assert by_degree
    p = fmpq_poly([by_degree.get(k, fmpq(0)) for k in range(max(by_degree) + 1)])
    ends = [(to_flint(e), is_open) for e, is_open in known.interval(x) if isinstance(e, Fraction)]
    insist(ends, "the variable has no bound")
    if p.degree() ** 2 * sum(end.height_bits() for end, _ in ends) > MOST_LENGTH:
        raise Unlisted("a polynomial that is too long")
    if len(ends) == 1:  # x = end + t, or end - t
        is_low = isinstance(known.interval(x).low.value, Fraction)
        mapped = p(fmpq_poly([ends[0][0], 1 if is_low else -1]))
    else:  # x = low + (high - low)/(1 + t)
        on_unit = p(fmpq_poly([ends[0][0], ends[1][0] - ends[0][0]]))
        mapped = fmpq_poly(on_unit.coeffs()[::-1])(fmpq_poly([1, 1]))
    inside = {1 if c > 0 else -1 for c in mapped.coeffs() if c}
    at_ends = {(p(end) > 0) - (p(end) < 0) for end, is_open in ends if not is_open}
    return SignFact(expr, frozenset(inside | at_ends) if len(inside) < 2 else ANY), known.given


def boxes(
    known: Premises, expr: Expr, whole: Box, constraints: Sequence[Expr], halvings: str, bits: int
) -> Deduction:
    """A term has the signs of its balls on boxes that cover the bounds of its variables.

    The halvings are a tree in prefix order: "1" halves a box, and "0" leaves it whole. A box in
    which a constraint cannot have its known signs is passed over.
    """
    insist(2 <= bits <= MOST_BITS, "the precision is out of range")
    known.require_defined(expr)
    listed = [x.data for x, _, _ in whole if x.op == "variable"]
    needed = variables_of(expr).union(*map(variables_of, constraints))
    insist(len(set(listed)) == len(whole) and needed <= set(listed), "a box lacks a variable")
    for x, low, high in whole:
        (least, _), (most, _) = known.interval(x)
        if not low <= least <= most <= high:
            raise Missing(node("and", node("<=", low, x), node("<=", x, high)), HOLDS)
    cover = Cover(expr, [SignFact(each, known.signs(each)) for each in constraints], bits)
    waiting, signs = [(whole, 0)], frozenset[int]()
    for halving in halvings:
        insist(waiting, "there are more halvings than boxes")
        box, depth = waiting.pop()
        if halving == "1":
            insist(depth < MOST_HALVINGS * len(box), "a box is halved too often")
            waiting += ((half, depth + 1) for half in halves(box, depth))
        else:
            signs |= cover.signs(box)
    insist(not waiting, "the boxes do not cover the range")
    return SignFact(expr, signs), known.given


def halves(box: Box, depth: int) -> Iterator[Box]:
    x, a, b = box[i := depth % len(box)]
    return ((*box[:i], (x, *h), *box[i + 1 :]) for h in ((a, (a + b) / 2), ((a + b) / 2, b)))


class Cover:
    """The signs of a term on a box: by a ball, and where the term is smooth by its mean value."""

    def __init__(self, expr: Expr, constraints: Sequence[SignFact], bits: int) -> None:
        self._expr, self._constraints = expr, constraints
        # Nothing can interrupt flint, which takes minutes over a special function at many bits.
        terms = filter(is_special, subterms(Term("and", [expr, *(c.expr for c in constraints)])))
        self._bits = min([bits, *(FUNCTIONS[t.op].most_bits for t in terms if t.op in FUNCTIONS)])
        try:
            self._provisos = [p for x in variables_of(expr) for p in provisos(expr, x)]
            self._slopes = {x: derivative(expr, x) for x in variables_of(expr)}
        except OutOfTime:
            raise
        except Undecided:
            self._slopes = {}

    def signs(self, box: Box) -> Signs:
        deadline().check()
        with trial_precision(self._bits):
            at = {x.data: rational_ball(a).union(rational_ball(b)) for x, a, b in box}
            if not all(of_ball(ball(term, at)) & signs for term, signs in self._constraints):
                return frozenset()
            signs = of_ball(ball(self._expr, at))
            return signs if len(signs) == 1 else signs & self._by_mean_value(at)

    def _by_mean_value(self, at: dict[Variable, arb]) -> Signs:
        if not self._slopes or not all(of_ball(ball(u, at)) <= s for u, s in self._provisos):
            return ANY
        value = ball(self._expr, {x: span.mid() for x, span in at.items()})
        for x, slope in self._slopes.items():
            value += ball(slope, at) * (at[x] - at[x].mid())
        return of_ball(value)
