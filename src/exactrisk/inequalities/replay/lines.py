"""A term in one variable: its line is cut at the zeros, and each gap is made of monotone pieces."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial

from exactrisk.algebra.digits import enclose_within, floor
from exactrisk.algebra.facts import NO_FACTS
from exactrisk.algebra.identities import unfolded
from exactrisk.algebra.operations import substitute
from exactrisk.algebra.sign import sign
from exactrisk.calculus.algebraic_charts import NoChart
from exactrisk.calculus.axis import between, order
from exactrisk.calculus.charts import DERIVATIVES, Charter, Quotient
from exactrisk.calculus.envelopes import envelopes, recurring_parts
from exactrisk.calculus.limits import Extended
from exactrisk.calculus.polynomials import coefficients_of
from exactrisk.calculus.roots import equation_of
from exactrisk.exact.errors import Undefined
from exactrisk.exact.rationals import simplest
from exactrisk.functions.catalogue import FUNCTIONS
from exactrisk.inequalities.bisection import BITS, MOST_BOXES, Bisection, covered
from exactrisk.inequalities.line import Line
from exactrisk.inequalities.region import Region
from exactrisk.inequalities.replay.bounds import quotient_of
from exactrisk.inequalities.replay.grounds import (
    Beyond,
    Gap,
    Ground,
    assumed,
    by_cases,
    caught,
    consistent,
)
from exactrisk.inequalities.replay.limits import limit_of, proved_limit
from exactrisk.inequalities.search import zero_of
from exactrisk.kernel.differentiation import derivative
from exactrisk.kernel.ranges.check import infer
from exactrisk.kernel.ranges.judgements import Judgement, SignFact
from exactrisk.kernel.ranges.moving import Track
from exactrisk.kernel.signs import ANY, NEGATIVE, NOT_NEGATIVE, NOT_POSITIVE, POSITIVE, ZERO, Signs
from exactrisk.terms.building import ONE, product_of
from exactrisk.terms.term import Expr, Term, node, subterms

MOST_SHRINKS = 12  # of the box around a point, each to its square at most
MOST_HALVINGS = 60
TIGHT = Fraction(1, 10**9)

Cut = tuple[Expr, Expr]  # a point, as both ends, or a closed interval
_RECURRING = "bounds on a periodic function, or on gamma, towards an end"
_NAMELESS = "a zero that has no closed form"


def joined(
    x: Term,
    low: Extended,
    high: Extended,
    cuts: Sequence[Cut],
    on_gap: Callable[[Extended, Extended], Judgement],
    on_cut: Callable[[Expr, Expr], Judgement],
    defined: Callable[[Expr], Judgement] = lambda gap: infer("read", (gap,)),
) -> Judgement:
    """One judgement for low < x < high, from those for the cuts and for the gaps beside them."""
    found = caught(partial(on_gap, cuts[-1][1] if cuts else low, high))
    for i, (start, end) in reversed(list(enumerate(cuts))):
        before = caught(partial(on_gap, cuts[i - 1][1] if i else low, start))
        inside = caught(partial(on_cut, start, end))
        branches = [before, inside, found]
        if start != end:
            branches = [before, by_cases(defined(node("sub", x, end)), [inside, found])]
        found = by_cases(defined(node("sub", x, start)), branches)
    return found


def _closed(x: Term, start: Expr, end: Expr) -> list[Judgement]:
    if start == end:
        return [assumed(node("sub", x, start), ZERO)]
    return [
        assumed(node("sub", x, start), NOT_NEGATIVE),
        assumed(node("sub", x, end), NOT_POSITIVE),
    ]


def _boxes_around(point: Expr, low: Extended, high: Extended) -> Iterator[Cut]:
    """Ever smaller intervals with short ends, around a point and strictly between two others."""
    if isinstance(point, Fraction):
        yield point, point
        return
    start, end = between(low, point), between(point, high)
    for shrinks in range(MOST_SHRINKS):
        width = min(end - start, Fraction(1)) / 8 ** (2**shrinks // 2 + shrinks)
        lower, upper = enclose_within(point, width / 4)
        yield (
            max(start, simplest(lower - width, lower)),
            min(end, simplest(upper, upper + width)),
        )


def by_boxes(ground: Ground, cover: Bisection) -> Judgement:
    expr, box, constraints, halvings, bits = cover
    terms, using = tuple(each.expr for each in constraints), [ground.prove(*c) for c in constraints]
    return ground.infer("boxes", expr, box, terms, halvings, bits, using=using)


def _cover(
    expr: Expr,
    x: Term,
    cut: Cut,
    wanted: Signs,
    constraints: Sequence[SignFact] = (),
    most: int = 24,
) -> Bisection | None:
    """A few boxes that show the sign on a short interval with rational ends."""
    start, end = cut
    assert isinstance(start, Fraction) and isinstance(end, Fraction)
    bits = BITS + 3 * max(each.denominator.bit_length() for each in cut)  # type: ignore[union-attr]
    covers = (
        covered(expr, ((x, start, end),), constraints, wanted, b, most) for b in (bits, 8 * bits)
    )
    return next(filter(None, covers), None)


def along(ground: Ground, expr: Expr, wanted: Signs, line: Line) -> Judgement:
    """The signs of a term on the cells of its line."""
    x, real = line.variable, line.axis.x
    root = Ground(ground.tactics, ground.region.rebuilt([]))
    stretches = [_Stretch(root, charter) for charter in line.charters]
    constraints = [SignFact(*each) for each in line.constraints.items()]

    def on_gap(low: Extended, high: Extended) -> Judgement:
        bounds = [assumed(*fact) for fact in Track(x, low, high).bounds]
        here = ground.also(*bounds)
        here.read(x)  # which is absurd if x is whole, and the gap has no such number
        stretch = next((each for each in stretches if each.covers(low, high)), None)

        def signs_of(term: Expr) -> Judgement:
            if stretch is None:
                return Ground(ground.tactics, root.region).given_all(bounds).supply(term, None)
            found = stretch.sign(line.as_real(term), low, high)
            return found if real is x else infer("instance", (found, real, x))

        inside = between(low, high)
        for term, signs in constraints:
            with suppress(Gap):
                if _sign_at(term, x, inside) not in signs:
                    here.read(term, ground.prove(term, signs), signs_of(term))
        if stretch is None:  # the term has no value here, which the other constraints must show
            return ground.given_all(bounds).refuted()
        return here.checked(signs_of(expr), wanted)

    boxed: dict[Cut, Judgement] = {}
    points = line.points
    if real is not x:
        nearest = {floor(p) + k for p in points if not isinstance(p, float) for k in (0, 1)}
        inner = (Fraction(k) for k in sorted(nearest) if order(line.low, Fraction(k)) < 0)
        points = [line.low, *(k for k in inner if order(k, line.high) < 0), line.high]
    cuts: list[Cut] = []
    for before, point, after in zip(points, points[1:], points[2:], strict=False):
        assert not isinstance(point, float)
        if not any(map(equation_of, subterms(point))):
            cuts.append((point, point))
            continue
        for cut in _boxes_around(point, cuts[-1][1] if cuts else before, after):
            if cover := _cover(expr, x, cut, wanted, constraints):
                boxed[cut] = caught(partial(by_boxes, ground.also(*_closed(x, *cut)), cover))
                cuts.append(cut)
                break
        else:
            raise Beyond(_NAMELESS)

    def on_cut(start: Expr, end: Expr) -> Judgement:
        return boxed.get((start, end)) or ground.given_all(_closed(x, start, end)).prove(
            expr, wanted
        )

    def defined(gap: Expr) -> Judgement:
        return root.prove(gap, ANY)

    if order(line.low, line.high) > 0:
        return ground.refuted()
    if order(line.low, line.high) == 0:
        assert not isinstance(line.low, float)
        return ground.adopted(caught(partial(on_cut, line.low, line.low)))
    found = joined(x, line.low, line.high, cuts, on_gap, on_cut, defined)
    for end, side in (line.low, POSITIVE), (line.high, NEGATIVE):
        if not isinstance(end, float) and any(e == node("sub", x, end) for e, _ in found.given):
            is_open = end in line.open_ends
            bound = ground.prove(node("sub", x, end), side if is_open else side | ZERO)
            at_end = [caught(partial(on_cut, end, end))] if 0 in bound.fact.signs else []
            found = by_cases(bound, [found, *at_end])
    return consistent(found)


class _Stretch:
    """An interval on which the search has charted smooth functions."""

    def __init__(self, root: Ground, charter: Charter) -> None:
        self._root, self._charter, self._x = root, charter, charter.axis.x
        region = charter.axis.within(charter.low, charter.high)
        assert isinstance(region, Region)
        self._region = region
        self._grounds: dict[tuple[Extended, Extended], Ground] = {}
        self._found: dict[tuple[Expr, Extended, Extended], Judgement] = {}

    def covers(self, low: Extended, high: Extended) -> bool:
        return order(self._charter.low, low) <= 0 and order(high, self._charter.high) <= 0

    def _ground(self, low: Extended, high: Extended) -> Ground:
        if (low, high) not in self._grounds:
            bounds = [assumed(*fact) for fact in Track(self._x, low, high).bounds]
            tactics = self._root.tactics._replace(by_search=partial(self._on_gap, low, high))
            self._grounds[low, high] = Ground(tactics, self._region, bounds)
        return self._grounds[low, high]

    def _on_gap(
        self, low: Extended, high: Extended, ground: Ground, f: Expr, wanted: Signs
    ) -> Judgement:
        """The search knows only the whole stretch, so factors that are signed here come first."""
        is_own = ground is self._grounds[low, high] and self._charter.axis.varies(f)
        if is_own and any((g, low, high) in self._found for g, _ in self._region.factors(f)[1]):
            with suppress(Gap):
                return ground.checked(self.sign(f, low, high), wanted)
        return self._root.tactics.by_search(ground, f, wanted)

    def sign(self, f: Expr, low: Extended, high: Extended) -> Judgement:
        """The one sign of a function on a gap in which it has no zero, or else is zero."""
        ground = self._ground(low, high)
        if len((found := ground.read(f)).fact.signs) == 1:
            return found
        product, using = self._factored(f, low, high)
        return ground.like(f, product, *using)

    def _factored(self, f: Expr, low: Extended, high: Extended) -> tuple[Expr, list[Judgement]]:
        """A function as a product, and the signs of the factors."""
        constant, factors = self._region.factorised(f)
        using = [self._of_factor(atom, low, high) for atom, _ in factors]
        return quotient_of(constant, factors), using

    def _of_factor(self, f: Term, low: Extended, high: Extended) -> Judgement:
        if (key := (f, low, high)) not in self._found:
            with self._root.attempting(key):
                self._found[key] = self._found_for(f, low, high)
        return self._found[key]

    def _found_for(self, f: Term, low: Extended, high: Extended) -> Judgement:
        ground, axis = self._ground(low, high), self._charter.axis
        if len((found := ground.read(f)).fact.signs) == 1:
            return found
        if not axis.varies(f):
            return ground.prove(f, frozenset([sign(f)]))
        if f.op == "abs":
            return ground.read(f, self.sign(f.args[0], low, high))
        if (zero := zero_of(f)) is not None:
            return by_rising(ground, f, zero, self.sign(f.args[0] - zero, low, high))
        wanted = frozenset([sign(axis.at(f, between(low, high)))])
        if parts := recurring_parts(f, axis):
            if (plain := unfolded(f, {part.op for part in parts})) is not f:
                return ground.like(f, plain, self.sign(plain, low, high))
            return self._of_recurring(f, wanted, low, high)
        polynomial = coefficients_of(f, axis) or [f]
        if len(polynomial) > 2 and all(isinstance(each, Fraction) for each in polynomial):
            ends = (end for end in (low, high) if isinstance(end, Term))
            if all(sign(axis.at(f, end)) for end in ends):
                return self._by_descartes(f, wanted, low, high)
        known = (each for each in self._charter.quotients or () if each.function is f)
        quotient = next(known, Quotient(f, ONE, axis.slope(f)))
        try:
            stretches = list(self._charter.with_zeros([quotient.divisor, quotient.slope]))
        except NoChart:
            raise Beyond("a change of variable on a line") from None
        turns = [s.high for s, _ in stretches[:-1] if order(low, s.high) < 0 < order(high, s.high)]
        return self._around(f, wanted, low, high, turns, partial(self._monotone, quotient, wanted))

    def _around(
        self,
        f: Term,
        wanted: Signs,
        low: Extended,
        high: Extended,
        points: Sequence[Expr],
        on_gap: Callable[[Extended, Extended], Judgement],
    ) -> Judgement:
        """The function is not zero at these points, so balls show its sign around them."""
        boxed: dict[Cut, Judgement] = {}
        before = low
        for point, after in zip(points, [*points[1:], high], strict=False):
            for cut in _boxes_around(point, before, after):
                if cover := _cover(f, self._x, cut, wanted):
                    boxed[cut], before = self._boxed(cover, cut), cut[1]
                    break
            else:
                raise Gap("a function is not seen to keep its sign at a turning point")
        return joined(self._x, low, high, list(boxed), on_gap, lambda *cut: boxed[cut])

    def _boxed(self, cover: Bisection, cut: Cut) -> Judgement:
        return by_boxes(Ground(self._root.tactics, self._region, _closed(self._x, *cut)), cover)

    def _of_recurring(self, f: Term, wanted: Signs, low: Extended, high: Extended) -> Judgement:
        """Derivatives do not get simpler here, so each end is settled apart. Boxes do the rest."""
        middle = between(low, high)
        first, of_first = self._from_end(f, wanted, low, middle, 1)
        last, of_last = self._from_end(f, wanted, high, middle, -1)
        cut = first, last
        if (cover := _cover(f, self._x, cut, wanted, most=MOST_BOXES)) is None:
            raise Beyond(_RECURRING)
        inside = self._boxed(cover, cut)
        return joined(
            self._x,
            low,
            high,
            [cut],
            lambda a, _: of_first if a is low else of_last,
            lambda *_: inside,
        )

    def _from_end(
        self, f: Expr, wanted: Signs, end: Extended, start: Fraction, side: int
    ) -> tuple[Fraction, Judgement]:
        """A point from the start on, and the sign of f from there to the end.

        At a zero of f, that follows from the first derivative that is not 0 there.
        """
        axis, slopes = self._charter.axis, [f]
        while not isinstance(end, float) and axis.limit(slopes[-1], end, side) == 0:
            if len(slopes) > DERIVATIVES:
                raise Beyond(_RECURRING)
            slopes.append(self._region.algebra.reduced(axis.slope(slopes[-1])))
        signs = [frozenset([min(wanted) * side**k]) for k in range(len(slopes))]
        for _ in range(MOST_SHRINKS):
            low, high = (end, start)[::side]
            if found := self._evident(slopes[-1], signs[-1], low, high):
                for k in reversed(range(len(slopes) - 1)):
                    quotient = Quotient(slopes[k], ONE, slopes[k + 1])
                    found = self._monotone(quotient, signs[k], low, high, found)
                return start, found
            if isinstance(end, float):
                start -= side * (1 + 3 * abs(start))
            else:
                start = between(*(end, end + (start - end) / 2)[::side])
        raise Beyond(_RECURRING)

    def _evident(self, f: Expr, wanted: Signs, low: Extended, high: Extended) -> Judgement | None:
        """The sign on a gap, if interval arithmetic or a few boxes show it."""
        ground = self._ground(low, high)
        if (found := ground.read(f)).fact.signs <= wanted:
            return found
        if not (isinstance(low, float) or isinstance(high, float)):
            outer = enclose_within(low, TIGHT)[0] - TIGHT, enclose_within(high, TIGHT)[1] + TIGHT
            if cover := _cover(f, self._x, outer, wanted):
                return by_boxes(ground, cover)
        narrow = self._root.given_all(ground.stated)
        for side, bound in envelopes(f, narrow.region, self._charter.axis):
            with suppress(Gap):
                if side in wanted:
                    rest = node("sub", f, bound)
                    using = _beyond_bound(narrow, rest), narrow.prove(bound, wanted)
                    return narrow.checked(narrow.like(f, rest + bound, *using), wanted)
        return None

    def _by_descartes(
        self, f: Term, wanted: Signs, low: Extended, high: Extended, depth: int = 0
    ) -> Judgement:
        if (low, high) != (-math.inf, math.inf):
            found = self._ground(low, high).infer("descartes", f, self._x)
            if found.fact.signs == wanted:
                return found
        if depth > MOST_HALVINGS:
            raise Beyond("zeros that lie too close together")
        on_gap = partial(self._by_descartes, f, wanted, depth=depth + 1)
        return self._around(f, wanted, low, high, [_middle(low, high)], on_gap)

    def _monotone(
        self,
        quotient: Quotient,
        wanted: Signs,
        low: Extended,
        high: Extended,
        of_slope: Judgement | None = None,
    ) -> Judgement:
        """f/g moves away from 0 from one end of the gap."""
        f, g, slope = quotient
        ground, x, algebra = self._ground(low, high), self._x, self._region.algebra
        (g, of_g), function = self._factored(g, low, high), f
        if not self._charter.axis.varies(g):
            g, slope = ONE, slope if of_slope else derivative(f, x.data)
        elif ground.read(g, *of_g).fact.signs == NEGATIVE:
            g, slope = -g, -slope
        if g != 1:
            function, slope = algebra.term(algebra.form(f / g)), slope / g**2
        slope, of_factors = (slope, [of_slope]) if of_slope else self._factored(slope, low, high)
        raw = derivative(function, x.data)
        rate = ground.like(raw, slope, *of_g, *of_factors)
        side, track = min(wanted) * min(rate.fact.signs) or 1, Track(x, low, high)
        limit = proved_limit(self._root, function, track.motion(side))
        using = [rate, *of_g, *start_sign(self._root, limit, wanted | ZERO)]
        found = ground.infer("monotone", function, track, side, raw, (limit,), using=using)
        return ground.checked(ground.like(f, product_of([function, g]), found, *of_g), wanted)


def _beyond_bound(ground: Ground, rest: Expr) -> Judgement:
    """The sign of a function less its envelope, from what the recurring parts declare."""
    reduced = ground.region.algebra.reduced
    for part in (term for term in subterms(rest) if term.op in FUNCTIONS):
        function = FUNCTIONS[part.op]
        for lower, upper, _ in function.bounds:
            low, high = (function.at(each, part.args) for each in (lower, upper))
            for slack in part - low, high - part:
                weight = reduced(rest / slack)
                if part.op not in {term.op for term in subterms(weight)}:
                    using = ground.infer("declared", slack), ground.supply(weight, None)
                    return ground.like(rest, weight * slack, *using)
    return ground.like(rest, reduced(rest))


def _sign_at(expr: Expr, x: Term, point: Expr) -> int | None:
    """None where the term has no value."""
    try:
        return sign(substitute(expr, {x.data: point}, NO_FACTS))
    except Undefined:
        return None


def start_sign(ground: Ground, limit: Judgement, wanted: Signs) -> list[Judgement]:
    value = limit_of(limit)
    return [] if isinstance(value, float) else [ground.prove(value, wanted)]


def by_rising(ground: Ground, f: Term, zero: Expr, inner: Judgement) -> Judgement:
    """A rising function has the sign of its argument's distance from its zero."""
    level = Term(f.op, [zero])
    gap = ground.read(node("sub", f.args[0], zero), inner)
    outer = ground.infer("compare", node("sub", f, level), f, level, using=[gap])
    return ground.like(f, outer.fact.expr, outer)


def _middle(low: Extended, high: Extended) -> Fraction:
    """A simple point well inside an interval; in an endless one, ever further out."""
    inside = between(low, high)
    if isinstance(low, Fraction) and isinstance(high, Fraction):
        return simplest((2 * low + high) / 3, (low + 2 * high) / 3)
    if isinstance(low, float) != isinstance(high, float):
        return inside + (abs(inside) if isinstance(high, float) else -abs(inside))
    return inside
