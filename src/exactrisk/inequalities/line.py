"""A region in one variable, cut into points and gaps on which no factor changes its sign."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from exactrisk.algebra.digits import floor
from exactrisk.algebra.facts import NO_FACTS
from exactrisk.algebra.operations import substitute
from exactrisk.algebra.polynomials import Exponent
from exactrisk.algebra.sign import sign
from exactrisk.algebra.signs import ANY, Signs, product
from exactrisk.calculus.differentiation import derivative, provisos
from exactrisk.calculus.limits import Extended
from exactrisk.exact.errors import Undecided, Undefined
from exactrisk.inequalities.findings import Finding, Method
from exactrisk.inequalities.points import Point, between, order, sign_at
from exactrisk.inequalities.region import Region, end_of, power_signs
from exactrisk.inequalities.zeros import Quotient, Stretch, merged
from exactrisk.terms.term import Expr, Kind, Term, Variable, replaced, subterms, term_for

_NAMELESS = "the term is singular at a point that has no closed form"


@dataclass(frozen=True, slots=True)
class Relaxed(Variable):
    """A real variable that stands in for a whole one."""

    whole: Variable | None = None


def relaxed(variable: Variable) -> Variable:
    if variable.kind is not Kind.INTEGER:
        return variable
    return Relaxed(variable.name, Kind.REAL, variable.serial, variable)


@dataclass(frozen=True)
class Cell:
    """A point, if both ends are the same, or else the gap between them."""

    left: Point
    right: Point
    signs: dict[Term, int]

    def sample(self, is_whole: bool) -> Expr | None:
        """A number in the cell: a simple one, and a whole one if asked. None if none is known."""
        if not is_whole:
            inside = self.left.exact if self.left is self.right else between(self.left, self.right)
            return None if isinstance(inside, float) else inside
        if self.left is self.right:
            below = _floor(self.left)
            return Fraction(below) if self.left.is_at(Fraction(below)) else None
        nearest = between(self.left, self.right)
        starts = [
            _floor(end) for end in (self.left, self.right) if not isinstance(end.exact, float)
        ]
        options = {math.floor(nearest), *(start + k for start in starts for k in (-1, 0, 1))}
        points = (Point(Fraction(option)) for option in sorted(options, key=abs))
        found = (p for p in points if order(self.left, p) < 0 and order(p, self.right) < 0)
        return next((Fraction(point.low) for point in found), None)


class SignTable(NamedTuple):
    """The signs of the factors along the line, and the derivatives that led to their zeros."""

    cells: list[Cell]
    quotients: list[Quotient]


def _floor(point: Point) -> int:
    while point.exact is None and point.high - point.low > 1:
        point.refine()
    if isinstance(point.exact, Expr):
        return floor(point.exact)
    below = math.floor(point.high)
    return below if order(point, Point(Fraction(below))) >= 0 else below - 1


class Line:
    """The cells of a region for one more term. Raises Undecided if they cannot be found."""

    def __init__(self, expr: Expr, variable: Variable, region: Region) -> None:
        self._region, self._variable = region, relaxed(variable)
        self.is_whole = variable.kind is Kind.INTEGER
        self._renaming: dict[Term, Expr] = {term_for(variable): term_for(self._variable)}
        self._expr = expr
        self._constraints = {
            t: s for t, s in region.constraints.items() if t.variables <= {variable}
        }
        self._factors = {term: self._factored(term) for term in (expr, *self._constraints)}
        self._atoms = list({atom: 0 for _, found in self._factors.values() for atom, _ in found})
        self._stretches: list[Stretch] = []
        bounds = {side: region.bounds_on(variable, side) for side in (-1, 1)}
        low, high = ends = [Point(end_of(found, side)) for side, found in bounds.items()]
        pairs = zip(ends, bounds.values(), strict=True)
        self._open_ends = [end for end, found in pairs if not found or found[-1].is_open]
        self.cells = [cell for cell in self._cells(low, high) if self._is_admitted(cell)]

    def signs_in(self, cell: Cell, expr: Expr) -> Signs:
        side, factors = self._factors[expr]
        signs = frozenset([side])
        for atom, exponent in factors:
            signs = product(signs, power_signs(frozenset([cell.signs[atom]]), exponent))
        return signs

    def finding(self) -> Finding:
        signs = frozenset().union(*(self.signs_in(cell, self._expr) for cell in self.cells))
        quotients = [quotient for stretch in self._stretches for quotient in stretch.quotients]
        method, table = (
            Method.ROLLE if quotients else Method.ROOTS,
            SignTable(self.cells, quotients),
        )
        return Finding(self._expr, signs, self._region.conditions, method, note=table)

    def _factored(self, expr: Expr) -> tuple[int, list[tuple[Term, Exponent]]]:
        side, factors = self._region.factors(expr)
        if expr in self._constraints:  # the region's own algebra takes these for granted
            side, factors = 1, [(expr, 1)] if isinstance(expr, Term) else []
        renamed = [(replaced(atom, self._renaming), exponent) for atom, exponent in factors]
        return side, [(atom, exponent) for atom, exponent in renamed if isinstance(atom, Term)]

    def _is_admitted(self, cell: Cell) -> bool:
        holds = all(self.signs_in(cell, term) & s for term, s in self._constraints.items())
        return holds and (not self.is_whole or cell.sample(is_whole=True) is not None)

    def _cells(self, low: Point, high: Point) -> Iterator[Cell]:
        if order(low, high) > 0:
            return
        singular = [low, high] if order(low, high) else [low]
        smooth = [self._stretch(low, high)] if len(singular) > 1 else []
        for atom in self._atoms:
            for argument, signs in provisos(atom, self._variable):
                smooth = [p for s in smooth for p in self._pieces(s, argument, signs, singular)]
        for argument in self._tail_arguments():
            smooth = [p for s in smooth for p in self._pieces(s, argument, ANY, singular)]
        for point in singular:
            if point in self._open_ends:
                continue
            if not isinstance(point.exact, Expr):
                raise Undecided(_NAMELESS)
            try:
                values = {
                    a: substitute(a, {self._variable: point.exact}, NO_FACTS) for a in self._atoms
                }
            except Undefined:
                continue
            yield Cell(point, point, {atom: sign(value) for atom, value in values.items()})
        for stretch in smooth:
            yield from self._cells_within(stretch)

    def _tail_arguments(self) -> list[Expr]:
        """Where one of these keeps its sign, Phi of it can be written by the small tail."""
        terms = (term for atom in self._atoms for term in subterms(atom))
        arguments = {term.args[0]: None for term in terms if term.op == "Phi" and term.variables}
        slopes = {x: self._region.algebra.reduced(derivative(x, self._variable)) for x in arguments}
        return [x for x, slope in slopes.items() if isinstance(slope, Fraction) and slope]

    def _stretch(self, low: Point, high: Point) -> Stretch:
        if low.exact is None or high.exact is None:
            raise Undecided(_NAMELESS)
        ends: tuple[Extended, Extended] = low.exact, high.exact
        self._stretches.append(Stretch(self._variable, *ends, self._region))
        return self._stretches[-1]

    def _pieces(
        self, stretch: Stretch, argument: Expr, signs: Signs, singular: list[Point]
    ) -> Sequence[Stretch]:
        """The parts of a stretch on which a proviso holds. Elsewhere the term has no value."""
        zeros = stretch.zeros(argument)
        if zeros is None:
            raise Undecided(f"{argument} is zero throughout")
        singular += zeros
        gaps = list(pairwise([stretch.low, *zeros, stretch.high]))
        kept = [gap for gap in gaps if sign_at(argument, self._variable, between(*gap)) in signs]
        if kept != gaps and any(_has_varying_exponent(atom) for atom in self._atoms):
            raise Undecided("a negative number has powers at whole exponents only")
        return [self._stretch(*gap) for gap in kept] if zeros or not kept else [stretch]

    def _cells_within(self, stretch: Stretch) -> Iterator[Cell]:
        zeros = {atom: stretch.zeros(atom) for atom in self._atoms}
        cuts = merged(filter(None, zeros.values()))
        for left, right in pairwise([stretch.low, *cuts, stretch.high]):
            inside = between(left, right)
            signs = {
                atom: 0 if found is None else sign_at(atom, self._variable, inside)
                for atom, found in zeros.items()
            }
            yield Cell(left, right, signs)
            if right is not stretch.high:
                vanishing = (
                    a for a, z in zeros.items() if any(not order(p, right) for p in z or ())
                )
                yield Cell(right, right, signs | dict.fromkeys(vanishing, 0))


def _has_varying_exponent(atom: Term) -> bool:
    return any(term.op == "pow" and isinstance(term.args[1], Term) for term in subterms(atom))
