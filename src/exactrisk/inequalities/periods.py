"""Bounded regions in place of one on which a periodic function has infinitely many zeros."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from exactrisk.algebra.normal_form import closed_signs, normal_form
from exactrisk.calculus.axis import Axis
from exactrisk.calculus.envelopes import recurring_parts
from exactrisk.calculus.polynomials import as_polynomial
from exactrisk.exact.rationals import rational_gcd
from exactrisk.functions.catalogue import FUNCTIONS
from exactrisk.inequalities.region import Region, in_order
from exactrisk.kernel.intervals import WHOLE
from exactrisk.kernel.signs import NEGATIVE, NOT_NEGATIVE, NOT_POSITIVE, POSITIVE
from exactrisk.terms.term import Expr, Kind, Term, subterms, term_for, variables_of

LONG = 200  # a range of this length is as good as unbounded
WINDOW = 16
DISTANCES = (0, WINDOW, 10**2, 10**4, 10**7)


def _is_long(region: Region, x: Term) -> bool:
    low, high = region.intervals.get(x, WHOLE)
    return high.value - low.value > LONG


def _is_periodic(term: Term) -> bool:
    return term.op in FUNCTIONS and FUNCTIONS[term.op].period is not None


def period_of(exprs: list[Expr], axis: Axis) -> Expr | None:
    """A positive period that all these functions have by their form."""
    periods = []

    def is_wave(term: Term) -> bool:
        return _is_periodic(term) and len(as_polynomial(term.args[0], axis) or ()) == 2

    for expr in exprs:
        for term in filter(axis.varies, subterms(expr, lambda t: not axis.varies(t) or is_wave(t))):
            if term is axis.x or term.op in ("integral", "among"):
                return None
            if is_wave(term):
                slope, period = axis.simplified(axis.slope(term.args[0])), FUNCTIONS[term.op].period
                if period is None or (side := closed_signs(slope)) not in (POSITIVE, NEGATIVE):
                    return None
                periods.append(min(side) * period / slope)
    ratios = [normal_form(each / periods[0]) for each in periods]
    rational = [ratio for ratio in ratios if isinstance(ratio, Fraction)]
    if not periods or len(rational) < len(ratios):
        return None
    times = 1 / rational_gcd([1 / ratio for ratio in rational])
    return normal_form(times * periods[0])


def one_period(expr: Expr, region: Region) -> Region | None:
    """A region, shorter in one variable, on which the term takes each value that it has on this."""
    if not any(map(_is_periodic, subterms(expr))):
        return None
    for x in (term_for(each) for each in in_order(variables_of(expr)) if each.kind is Kind.REAL):
        axis = Axis(x, region.rebuilt([]))
        if not _is_long(region, x) or period_of([expr], axis) is None:
            continue
        kept = {
            term: signs
            for term, signs in region.constraints.items()
            if not axis.varies(term) or period_of([expr, term], axis)
        }
        period = period_of([expr, *kept], axis)
        if period is not None and closed_signs(LONG - period) == POSITIVE:
            window = [(x, NOT_NEGATIVE), (x - period, NOT_POSITIVE)]
            return region.rebuilt([*window, *kept.items()])
    return None


def without_waves(region: Region) -> Region | None:
    """A wider region, without the constraints that would cut a long range into endless pieces."""

    def is_endless(constraint: Term) -> bool:
        waves = filter(_is_periodic, subterms(constraint))
        return any(_is_long(region, term_for(x)) for wave in waves for x in wave.variables)

    kept = [each for each in region.constraints.items() if not is_endless(each[0])]
    return region.rebuilt(kept) if len(kept) < len(region.constraints) else None


def windows(line: Region) -> Iterator[Region]:
    """Short parts of a long line, near and far, in which to look for a counterexample."""
    for x in map(term_for, line.variables):
        axis = Axis(x, line)
        if _is_long(line, x) and any(recurring_parts(term, axis) for term in line.constraints):
            (low, _), (high, _) = line.intervals.get(x, WHOLE)
            centre = Fraction(round(min(max(Fraction(0), low), high)))
            for start in (s for d in DISTANCES for s in (centre + d - 1, centre - d - WINDOW + 1)):
                window = line.given(x - start, POSITIVE).given(x - start - WINDOW, NEGATIVE)
                if not window.is_void:
                    yield window
