"""Polynomials with rational coefficients, and formulas about their signs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import Literal, TypeAlias

from exactrisk.exact.errors import Undecided

# Unknowns are numbered. A monomial lists its factors in rising order: x0*x2^2 is (0, 2, 2).
Degrees: TypeAlias = tuple[int, ...]

LARGEST_PRODUCT = 250_000  # pairs of terms


@dataclass(frozen=True, slots=True)
class Polynomial:
    """A polynomial whose terms are sorted and not zero, so that equal ones compare equal."""

    terms: tuple[tuple[Degrees, Fraction], ...] = ()

    @staticmethod
    def of(terms: Iterable[tuple[Degrees, Fraction]]) -> Polynomial:
        collected: dict[Degrees, Fraction] = {}
        for factors, coefficient in terms:
            monomial = tuple(sorted(factors))
            known = collected.get(monomial)
            collected[monomial] = coefficient if known is None else known + coefficient
        return Polynomial(tuple(sorted(term for term in collected.items() if term[1])))

    @property
    def value(self) -> Fraction | None:
        """The constant that it equals, if it has no unknowns."""
        if any(monomial for monomial, _ in self.terms):
            return None
        return self.terms[0][1] if self.terms else Fraction(0)

    def __add__(self, other: Polynomial) -> Polynomial:
        return total([self, other])

    def __neg__(self) -> Polynomial:
        return Polynomial(tuple((monomial, -c) for monomial, c in self.terms))

    def __sub__(self, other: Polynomial) -> Polynomial:
        return self + -other

    def __mul__(self, other: Polynomial) -> Polynomial:
        if len(self.terms) * len(other.terms) > LARGEST_PRODUCT:
            raise Undecided("the statement is too large to multiply out")
        return Polynomial.of((m + n, c * d) for m, c in self.terms for n, d in other.terms)


def constant(value: Fraction | int) -> Polynomial:
    return Polynomial.of([((), Fraction(value))])


def unknown(number: int) -> Polynomial:
    return Polynomial((((number,), Fraction(1)),))


def total(parts: Iterable[Polynomial]) -> Polynomial:
    return Polynomial.of(term for part in parts for term in part.terms)


def product(factors: Iterable[Polynomial]) -> Polynomial:
    return prod(factors, start=ONE)


ZERO, ONE = constant(0), constant(1)


@dataclass(frozen=True, slots=True)
class Constraint:
    """polynomial > 0, polynomial >= 0 or polynomial = 0."""

    polynomial: Polynomial
    relation: Literal[">", ">=", "="]

    def negated(self) -> Clause:
        if self.relation == "=":
            return Either(tuple((Constraint(p, ">"),) for p in (self.polynomial, -self.polynomial)))
        return Constraint(-self.polynomial, ">=" if self.relation == ">" else ">")


@dataclass(frozen=True, slots=True)
class Either:
    """A clause which says that one of its options holds. With no options, it is false."""

    options: tuple[Clauses, ...]


Clause: TypeAlias = Constraint | Either
Clauses: TypeAlias = tuple[Clause, ...]  # all of the clauses hold
