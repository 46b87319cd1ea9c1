"""Finding a sum of products of known facts that is 0 and yet positive."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, combinations_with_replacement
from math import comb, prod
from typing import Any, NamedTuple

from exactrisk.certificates import linear
from exactrisk.certificates.algebra import degree, from_monomial, without
from exactrisk.certificates.knowledge import Knowledge
from exactrisk.certificates.linear import Floats, KnownSign
from exactrisk.kernel.certificate import FactProduct, Sum
from exactrisk.kernel.polynomial import (
    ONE,
    ZERO,
    Constraint,
    Degrees,
    Polynomial,
    product,
)

_MOST_EXACT_COLUMNS = 200


class Size(NamedTuple):
    """How long the products may be."""

    masses: int  # the degree in the unknowns that depend on the laws
    parameters: int  # the number of factors that do not


@dataclass(frozen=True, eq=False, slots=True)
class _Factor:
    """A known inequality, or else the square of `root`."""

    exact: Polynomial
    floats: Floats
    degree: int  # in the masses
    constraint: Constraint | None = None
    root: Polynomial = ONE

    @property
    def is_strict(self) -> bool:
        return self.constraint is not None and self.constraint.relation == ">"


class _Column(NamedTuple):
    """A product of factors, or a monomial times an equation."""

    floats: Floats
    factors: tuple[_Factor, ...] = ()
    equation: Constraint | None = None
    monomial: Degrees = ()

    @property
    def role(self) -> KnownSign:
        if self.equation:
            return "="
        return ">" if all(each.is_strict for each in self.factors) else ">="


class Programme:
    """The linear programme over all products of one size."""

    def __init__(self, known: Knowledge, size: Size, roots: Sequence[Polynomial] = ()) -> None:
        self.known, self.size = known, size
        facts = _inequalities(known)
        self.on_masses = [factor for factor in facts if factor.degree]
        self.on_parameters = [factor for factor in facts if not factor.degree]
        squares = ((root, root * root) for root in roots)
        self.squares = [
            _Factor(square, _floats(square), degree(square, known.masses), root=root)
            for root, square in squares
        ]

    @property
    def effective_size(self) -> Size:
        """Sizes differ only where there are facts of both kinds to multiply."""
        masses, parameters = self.size
        has_parameters = self.on_parameters or any(not each.degree for each in self.squares)
        return Size(masses if self.known.masses else 0, parameters if has_parameters else 0)

    def count(self) -> int:
        """About how many products there are."""
        linear = sum(factor.degree == 1 for factor in self.on_masses)
        higher = len(self.on_masses) - linear

        def within(size: Size) -> int:
            parts = comb(linear + size.masses, size.masses) + higher * max(
                comb(linear + size.masses - 2, linear) if size.masses > 1 else 0, size.masses > 0
            )
            count = len(self.on_parameters)
            return parts * comb(count + size.parameters, count) + comb(
                count + size.parameters + 1, count
            )

        return within(self.size) + sum(within(rest) for _, rest in self._beside_squares())

    def cost(self) -> int:
        """The work of solving it, in products; setting up counts for some."""
        return self.count() + (3000 if self._is_delicate() else 100)

    def solve(self) -> Sum | Floats:
        """A contradiction, or else values of the monomials at which no product is negative."""
        columns = list(self._products(self.size))
        for square, rest in self._beside_squares():
            columns += [_times(column, square) for column in self._products(rest)]
        columns += self._multiples(columns)
        chosen, values = linear.cheapest_sum([(c.floats, c.role) for c in columns])
        # The constant 1 comes last, in case the margin was too small for floats to see.
        found = chosen and self._exactly([columns[j] for j in (*chosen, 0)], linear.solved_weights)
        if not found and len(columns) <= _MOST_EXACT_COLUMNS and self._is_delicate():
            found = self._exactly(columns, linear.searched_weights)
        return found or values

    def _is_delicate(self) -> bool:
        """Whether the answer may turn on digits that the floats do not hold."""
        coefficients = (c for p in self.known.constraints.values() for _, c in p.terms)
        return any(max(abs(c.numerator), c.denominator) > 10**6 for c in coefficients)

    def _beside_squares(self) -> Iterator[tuple[_Factor, Size]]:
        masses, parameters = self.size
        for square in self.squares:
            if square.degree <= masses and (square.degree or parameters):
                yield square, Size(masses - square.degree, parameters - (not square.degree))

    def _products(self, size: Size) -> Iterator[_Column]:
        levels, count = [[(_Column({(): 1.0}), 0)]], len(self.on_parameters)
        for _ in range(size.parameters + (size == self.size or not self.on_masses)):
            rest = ((column, i) for column, first in levels[-1] for i in range(first, count))
            levels.append([(_times(column, self.on_parameters[i]), i) for column, i in rest])
        yield from (column for level in levels for column, _ in level)
        multipliers = [column for level in levels[: size.parameters + 1] for column, _ in level]
        for factors in self._mass_parts(size.masses):
            for column in multipliers:
                for factor in factors:
                    column = _times(column, factor)
                yield column

    def _mass_parts(self, most: int) -> Iterator[tuple[_Factor, ...]]:
        if most:
            yield from ((factor,) for factor in self.on_masses)
        for count in range(2, most + 1):
            low = [factor for factor in self.on_masses if factor.degree <= most - count + 1]
            for factors in combinations_with_replacement(low, count):
                if sum(factor.degree for factor in factors) <= most:
                    yield factors

    def _multiples(self, products: list[_Column]) -> list[_Column]:
        """The multiples of the unsolved equations that could cancel a monomial in sight."""
        equations = [(c, p) for c, p in self.known.constraints.items() if c.relation == "="]
        seen = dict.fromkeys(chain.from_iterable(column.floats for column in products))
        fresh = list(seen) if equations else []
        found: dict[tuple[int, Degrees], _Column] = {}
        for _ in range(3):
            for i, (equation, reduced) in enumerate(equations):
                floats, top = _floats(reduced), degree(reduced)
                leading = [m for m in floats if len(m) == top] if top else []
                for quotient in [(), *(without(m, lead) for m in fresh for lead in leading)]:
                    if quotient is not None and (i, quotient) not in found:
                        multiple = _multiplied(floats, {quotient: 1.0})
                        found[i, quotient] = _Column(multiple, (), equation, quotient)
            reached = dict.fromkeys(m for column in found.values() for m in column.floats)
            fresh = [monomial for monomial in reached if monomial not in seen]
            seen |= reached
        return list(found.values())

    def _exactly(
        self, columns: list[_Column], weigh: Callable[[linear.Columns], list[Fraction]]
    ) -> Sum | None:
        exact = [
            from_monomial(column.monomial) * self.known.constraints[column.equation]
            if column.equation
            else product(factor.exact for factor in column.factors)
            for column in columns
        ]
        weights = weigh([(p, column.role) for p, column in zip(exact, columns, strict=True)])
        products: list[FactProduct] = []
        multipliers: dict[Constraint, Polynomial] = {}
        for column, weight in zip(columns, weights, strict=False):
            if weight and column.equation:
                earlier = multipliers.get(column.equation, ZERO)
                multipliers[column.equation] = earlier + from_monomial(column.monomial, weight)
            elif weight:
                cited = tuple(factor.constraint for factor in column.factors if factor.constraint)
                products.append(FactProduct(weight, cited, product(f.root for f in column.factors)))
        if not products or any(each.weight < 0 for each in products):
            return None
        return self.known.completed(products, [(q, each) for each, q in multipliers.items()])


def value_at(polynomial: Polynomial, values: Floats) -> float:
    """The value of a polynomial where each monomial has its own; relative to its coefficients."""
    return sum(
        c * (values[m] if m in values else prod(values.get((x,), 0.0) for x in m))
        for m, c in _floats(polynomial).items()
    )


def _inequalities(known: Knowledge) -> list[_Factor]:
    """Each informative inequality once, a strict one in place of its weak twin."""
    kept: dict[tuple[Any, ...], _Factor] = {}
    for constraint, reduced in known.constraints.items():
        value, is_strict = reduced.value, constraint.relation == ">"
        is_idle = value is not None and (value > 0 or (value == 0 and not is_strict))
        if constraint.relation == "=" or is_idle:
            continue
        floats = _floats(reduced)
        key = tuple(floats.items())
        if key not in kept or (is_strict and not kept[key].is_strict):
            kept[key] = _Factor(reduced, floats, degree(reduced, known.masses), constraint)
    return list(kept.values())


def _floats(polynomial: Polynomial) -> Floats:
    """The coefficients as floats, scaled so that the largest is 1 and huge ones stay in range."""
    largest = max((abs(c) for _, c in polynomial.terms), default=1)
    return {m: float(c if largest == 1 else c / largest) for m, c in polynomial.terms}


def _multiplied(left: Floats, right: Floats) -> Floats:
    result: Floats = {}
    for m, c in left.items():
        for n, d in right.items():
            monomial = tuple(sorted(m + n)) if m and n else m or n
            result[monomial] = result.get(monomial, 0.0) + c * d
    return result


def _times(column: _Column, factor: _Factor) -> _Column:
    floats = _multiplied(column.floats, factor.floats) if column.factors else factor.floats
    return _Column(floats, (*column.factors, factor))
