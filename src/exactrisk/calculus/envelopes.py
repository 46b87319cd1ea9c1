"""The signs of a function whose derivatives never get simpler, as with a sine or with gamma.

Towards an infinite or a singular end, the declared bounds take the place of such a part. On the
bounded rest, balls isolate the zeros.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import TypeAlias

from exactrisk.algebra.effort import attempt
from exactrisk.algebra.facts import Facts
from exactrisk.algebra.polynomials import Monomial, grouped
from exactrisk.calculus.axis import Axis, between, order
from exactrisk.calculus.limits import Extended
from exactrisk.calculus.stretches import Chart
from exactrisk.calculus.subdivision import BITS, by_subdivision, is_smooth_on
from exactrisk.exact.balls import precision
from exactrisk.functions.catalogue import FUNCTIONS
from exactrisk.kernel.balls import ball
from exactrisk.kernel.signs import NEGATIVE, NOT_NEGATIVE, NOT_POSITIVE, POSITIVE, verdict
from exactrisk.terms.building import ONE, ZERO, sum_of
from exactrisk.terms.term import Expr, Term, node, subterms

Charting: TypeAlias = Callable[[Expr, Extended, Extended], Chart]

MOST_BOUNDS = max(len(each.bounds) for each in FUNCTIONS.values())


def recurring_parts(function: Expr, axis: Axis) -> list[Term]:
    """The parts that have a period or a recurrence."""
    declared = (term for term in subterms(function) if term.op in FUNCTIONS and axis.varies(term))
    return [t for t in declared if FUNCTIONS[t.op].period or FUNCTIONS[t.op].recurrence]


def by_envelopes(
    function: Term, low: Extended, high: Extended, axis: Axis, chart_of: Charting
) -> Chart | None:
    """The chart of a smooth function without parameters. `chart_of` charts the bounds."""
    if not axis.is_plain(function, low, high):
        return None
    middle, cuts = between(low, high), []
    for end, side in (low, -1), (high, 1):
        with precision(BITS):
            is_regular = not isinstance(end, float) and is_smooth_on(function, ball(end), axis)
        cut = end if is_regular else _last_cut(function, middle, end, side, axis, chart_of)
        if cut is None:
            return None
        cuts.append(cut)
    # The function has one strict sign from a cut to its end, so the outer stretches go on.
    if (chart := by_subdivision(function, cuts[0], cuts[1], axis)) is not None:
        chart[0] = chart[0]._replace(low=low)
        chart[-1] = chart[-1]._replace(high=high)
    return chart


def _last_cut(
    function: Term, middle: Fraction, end: Extended, side: int, axis: Axis, chart_of: Charting
) -> Fraction | None:
    """A point beyond the middle such that the function has no zero from a little before it on."""

    def towards(start: Extended) -> tuple[Extended, Extended]:
        return (start, end) if side > 0 else (end, start)

    def beyond(start: Extended) -> Fraction:
        return between(*towards(start))

    starts = [middle]
    for reach in (2, 16, 256):
        if isinstance(end, float):
            starts.append(side * (max(side * middle, Fraction(0)) + reach))
        elif order(near := end - Fraction(side, reach), middle) == side:
            starts.append(beyond(near))
    for start in starts:
        if axis.within(*towards(start)).reading(function) in (POSITIVE, NEGATIVE):
            return beyond(start)
    for start in starts[1:3] or starts:
        for sign, bound in envelopes(function, axis.within(*towards(start)), axis):
            with attempt():
                outermost = chart_of(bound, *towards(start))[-1 if side > 0 else 0]
                if outermost.value == sign:
                    return beyond(outermost.low if side > 0 else outermost.high)
    return None


def envelopes(function: Expr, facts: Facts, axis: Axis) -> Iterator[tuple[int, Expr]]:
    """(1, a lower bound) and (-1, an upper bound) on the function, free of recurring parts."""
    algebra = facts.algebra
    polynomial = algebra.expanded(algebra.form(function))
    groups = grouped(polynomial, lambda a: isinstance(a, Term) and recurring_parts(a, axis))
    found = set()
    for choice in range(MOST_BOUNDS):
        ends: list[tuple[Expr, Expr]] = []
        for key, group in groups.items():
            weight = algebra.writer.written(group)
            bounds = _bounds(key, choice, facts)
            if bounds is None:
                break
            signs = facts.signs(weight) if key else POSITIVE
            if not (signs <= NOT_NEGATIVE or signs <= NOT_POSITIVE):
                return
            lower, upper = bounds if signs <= NOT_NEGATIVE else reversed(bounds)
            ends.append((weight * lower, weight * upper))
        else:
            for sign, parts in zip((1, -1), zip(*ends, strict=True), strict=True):
                bound = facts.simplified(sum_of(parts))
                if (sign, bound) not in found and not recurring_parts(bound, axis):
                    found.add((sign, bound))
                    yield sign, bound


def _bounds(product: Monomial, choice: int, facts: Facts) -> tuple[Expr, Expr] | None:
    """Bounds on a product of recurring parts, by the declared ones of this number."""
    if not product:
        return ONE, ONE
    match list(product):
        case [(Term(op="log", args=(Term() as inner,)), 1)]:
            found = _bounds(frozenset([(inner, 1)]), choice, facts)
            if found and facts.signs(found[0]) == POSITIVE:
                return node("log", found[0]), node("log", found[1])
            return None
    each = [_declared_bounds(atom, choice, facts) for atom, _ in product]
    powers = [power for _, power in product]
    if powers == [1]:
        return each[0]
    if all(b == (-ONE, ONE) for b in each) and all(p > 0 and p % 1 == 0 for p in powers):
        return -ONE if any(p % 2 for p in powers) else ZERO, ONE
    return None


def _declared_bounds(atom: object, choice: int, facts: Facts) -> tuple[Expr, Expr] | None:
    if not (isinstance(atom, Term) and atom.op in FUNCTIONS and FUNCTIONS[atom.op].bounds):
        return None
    function = FUNCTIONS[atom.op]
    lower, upper, condition = (
        function.at(each, atom.args) for each in function.bounds[choice % len(function.bounds)]
    )
    return (lower, upper) if verdict(condition, facts.signs) else None
