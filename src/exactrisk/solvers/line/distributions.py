"""A law as the solvers see it: stretches of the line, each with a density and a cdf."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from exactrisk.algebra.sign import evident_sign
from exactrisk.calculus.forms import logarithm
from exactrisk.calculus.primitives import primitive
from exactrisk.calculus.stretches import Stretch, merged, overlaid
from exactrisk.exact.errors import InputError, Undecided, Undefined
from exactrisk.laws.families import (
    Cauchy,
    Density,
    Exponential,
    Geometric,
    Laplace,
    Normal,
    Poisson,
    Trials,
    Uniform,
)
from exactrisk.laws.law import FiniteLaw, Law
from exactrisk.laws.line import AXIS, X, defined_parts, limit_at, logarithms, smooth_parts
from exactrisk.laws.outcomes import Outcome
from exactrisk.numbers.assumptions import simplified
from exactrisk.numbers.number import End, Number, brief_number, extended_term, term_of
from exactrisk.solvers.line import cdfs
from exactrisk.terms.building import HALF, ONE, ZERO, product_of, sum_of
from exactrisk.terms.term import PI, Expr, node, variables_of

Formula: TypeAlias = Callable[[Expr], Expr]


@dataclass(frozen=True, eq=False)
class Piece:
    """The formulas of a law between two ends, where its density is smooth and positive.

    The law of a sufficient statistic leaves out of its density a factor that all laws share.
    """

    low: End
    high: End
    density: Expr
    log_density: Expr
    below: Formula  # the mass from the low end to a point
    above: Formula  # and from a point to the high end; as a formula of its own, it keeps its digits
    whole: Expr = ONE
    is_point: bool = False  # one outcome of a finite law

    def mass(self, low: End, high: End) -> Expr:
        """Between two points of the piece."""
        if _is_same(low, self.low):
            return self.whole if _is_same(high, self.high) else self.below(term_of(high))
        if _is_same(high, self.high):
            return self.above(term_of(low))
        start, end = term_of(low), term_of(high)
        if self._is_in_upper_half(end if variables_of(start) else start):
            return self.above(start) - self.above(end)
        return self.below(end) - self.below(start)

    def _is_in_upper_half(self, point: Expr) -> bool:
        """Whether that is evident. The smaller tails lose fewer digits in a difference."""
        lead = self.below(point) - self.above(point)
        return not variables_of(lead) and evident_sign(lead) == 1


def _is_same(end: End, other: End) -> bool:
    """By form alone, so that a point may be a function of x."""
    if isinstance(end, float) or isinstance(other, float):
        return isinstance(end, float) and isinstance(other, float)
    return term_of(end) == term_of(other)


# It covers the whole line, with None where the law has no mass.
Distribution: TypeAlias = list[Stretch[Piece | None]]


def of_pieces(pieces: Sequence[Piece]) -> Distribution:
    stretches: Distribution = []
    reached: End = -math.inf
    for piece in pieces:
        if not _is_same(piece.low, reached):
            stretches.append(Stretch(reached, piece.low, None))
        stretches.append(Stretch(piece.low, piece.high, piece))
        reached = piece.high
    return (
        stretches if isinstance(reached, float) else [*stretches, Stretch(reached, math.inf, None)]
    )


def expectation(law: Distribution, steps: Sequence[Stretch[Number]]) -> Expr:
    """Of a step function, with the cdfs written out."""
    parts = []
    for low, high, (piece, height) in overlaid([law, merged(steps)]):
        if isinstance(piece, Piece) and (weight := term_of(height)) != ZERO:
            parts.append(product_of([weight, piece.mass(low, high)]))
    return sum_of(parts)


def piece_of(low: End, high: End, density: Expr, tails: cdfs.Tails, whole: Expr = ONE) -> Piece:
    """For a density whose factors are all positive."""
    return Piece(low, high, density, logarithm(density, AXIS), *tails, whole)


def distribution(law: Law) -> Distribution:
    """Of one observation."""
    match law:
        case Normal():
            mean, sd = term_of(law.mean), term_of(law.sd)
            tails = cdfs.symmetric(lambda z: node("Phi", z), mean, sd)
        case Cauchy():
            loc, scale = term_of(law.loc), term_of(law.scale)
            tails = cdfs.symmetric(lambda z: HALF + node("atan", z) / PI, loc, scale)
        case Exponential():
            tails = cdfs.gamma(ONE, term_of(law.rate))
        case Uniform():
            tails = cdfs.extreme_of_uniforms(term_of(law.low), term_of(law.high), ONE)
        case Poisson():
            tails = cdfs.poisson(term_of(law.mean))
        case Geometric():
            return of_failures(law, 1)
        case Trials():
            return of_trials(law, 1)
        case Laplace():
            return of_pieces([_half_of_laplace(law, side) for side in (-1, 1)])
        case Density():
            return of_pieces(pieces_of(law))
        case _:
            raise Undecided(f"{law} cannot be set beside a law with infinitely many outcomes")
    return of_pieces([piece_of(*law.support, law.density, tails)])


def of_failures(law: Geometric, n: int) -> Distribution:
    """Of the total of n geometric observations."""
    if law.p == 1:
        return of_pieces([_point(0, ONE)])
    p, q = term_of(law.p), term_of(1 - law.p)
    kernel = law.density if n == 1 else node("pow", q, X) * cdfs.power(p, Fraction(n))
    log_kernel = n * node("log", p) + X * node("log", q)
    return of_pieces([Piece(ZERO, math.inf, kernel, log_kernel, *cdfs.negative_binomial(n, p))])


def of_trials(law: Trials, n: int) -> Distribution:
    """Of the total of n such observations, which is n more than their failures."""
    (piece,) = (stretch.value for stretch in of_failures(law.failures, n) if stretch.value)
    if piece.is_point:
        return of_pieces([_point(n, ONE)])
    density, log_density = (AXIS.at(each, X - n) for each in (piece.density, piece.log_density))
    below, above = (lambda x: piece.below(x - n)), (lambda x: piece.above(x - n))
    return of_pieces([Piece(Fraction(n), math.inf, density, log_density, below, above)])


def _half_of_laplace(law: Laplace, side: int) -> Piece:
    def beyond(x: Expr) -> Expr:
        return node("exp", -side * (x - term_of(law.loc)) / term_of(law.scale)) / 2

    def within(x: Expr) -> Expr:
        return HALF - beyond(x)

    density = beyond(X) / term_of(law.scale)
    if side < 0:
        return piece_of(-math.inf, law.loc, density, (beyond, within), HALF)
    return piece_of(law.loc, math.inf, density, (within, beyond), HALF)


def pieces_of(law: Density) -> list[Piece]:
    """Raises InputError where the formula is undefined or negative, or has infinite mass."""
    pieces = []
    for start, end, formula in smooth_parts(law.formula, law.low, law.high):
        for part in defined_parts(formula, start, end):
            if not part.value:
                raise Undefined(f"the density {law.formula} is undefined {_where(*part[:2])}")
            for low, high, (sign, log_density) in logarithms(formula, part.low, part.high):
                if sign < 0:
                    raise InputError(f"the density {law.formula} is negative {_where(low, high)}")
                if sign > 0:
                    pieces.append(_integrated(low, high, formula, log_density))
    return pieces


def _where(low: End, high: End) -> str:
    return f"for x between {brief_number(low)} and {brief_number(high)}"


def _integrated(low: End, high: End, density: Expr, log_density: Expr) -> Piece:
    function = primitive(density, extended_term(low), extended_term(high), AXIS)
    start, end = limit_at(function, low, 1), limit_at(function, high, -1)
    if isinstance(start, float) or isinstance(end, float):
        raise InputError(f"the density {density} has an infinite integral {_where(low, high)}")
    return Piece(
        low,
        high,
        density,
        log_density,
        below=lambda x: AXIS.at(function, x) - term_of(start),
        above=lambda x: term_of(end) - AXIS.at(function, x),
        whole=simplified(term_of(end) - term_of(start)),
    )


def of_finite_law(law: FiniteLaw, strays: Sequence[Outcome]) -> Distribution:
    """The `strays`, outcomes other than 0, 1, 2, ..., take the places -1, -2, ..."""
    places = {outcome: -place for place, outcome in enumerate(strays, 1)}
    masses = {
        places.get(outcome, outcome): term_of(mass)
        for outcome, mass in zip(law.outcomes, law.masses, strict=True)
        if mass != 0
    }
    return of_pieces([_point(place, masses[place]) for place in sorted(masses)])


def _point(place: Outcome, mass: Expr) -> Piece:
    low = Fraction(place)
    tails: cdfs.Tails = lambda k: ZERO, lambda k: mass
    return Piece(low, low + 1, mass, node("log", mass), *tails, whole=mass, is_point=True)
