"""The polynomial algebra that only the search needs."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq, fmpq_mpoly_ctx

from exactrisk.exact.rationals import from_flint, to_flint
from exactrisk.kernel.polynomial import ZERO, Constraint, Degrees, Polynomial, constant


def unknowns_of(polynomial: Polynomial) -> set[int]:
    return {x for monomial, _ in polynomial.terms for x in monomial}


def degree(polynomial: Polynomial, among: Collection[int] | None = None) -> int:
    """The total degree, or the degree in some of the unknowns."""
    counts = (sum(among is None or x in among for x in m) for m, _ in polynomial.terms)
    return max(counts, default=0)


def from_monomial(monomial: Degrees, coefficient: Fraction = Fraction(1)) -> Polynomial:
    return Polynomial.of([(monomial, coefficient)])


def without(monomial: Degrees, divisor: Degrees) -> Degrees | None:
    """The quotient of two monomials, if it is one."""
    rest = list(monomial)
    for x in divisor:
        if x not in rest:
            return None
        rest.remove(x)
    return tuple(rest)


def coefficients(polynomial: Polynomial, x: int) -> list[Polynomial]:
    """The coefficients of 1, x, x^2, ..."""
    parts: list[list[tuple[Degrees, Fraction]]] = [[] for _ in range(degree(polynomial, [x]) + 1)]
    for monomial, coefficient in polynomial.terms:
        parts[monomial.count(x)].append((tuple(y for y in monomial if y != x), coefficient))
    return [Polynomial.of(part) for part in parts]


def monic(polynomial: Polynomial) -> Polynomial:
    """The multiple whose last coefficient is 1."""
    return polynomial * constant(1 / polynomial.terms[-1][1]) if polynomial.terms else polynomial


def factors(polynomial: Polynomial) -> list[tuple[Polynomial, int]]:
    """The irreducible factors over the rationals, with their multiplicities."""
    xs = sorted(unknowns_of(polynomial))
    if not xs:
        return []
    ring = fmpq_mpoly_ctx.get(("x", len(xs)))
    terms = {tuple(map(m.count, xs)): to_flint(c) for m, c in polynomial.terms}

    def read(exponents: tuple[int, ...], c: fmpq) -> tuple[Degrees, Fraction]:
        monomial = tuple(x for x, power in zip(xs, exponents, strict=True) for _ in range(power))
        return monomial, from_flint(c)

    return [
        (Polynomial.of(read(*term) for term in factor.terms()), power)
        for factor, power in ring.from_dict(terms).factor()[1]
    ]


@dataclass(frozen=True)
class SolvedUnknown:
    """An equation solved as x = value, after the earlier substitutions were made in it."""

    x: int
    value: Polynomial
    equation: Constraint
    slope: Fraction  # the coefficient of x in the reduced equation

    def applied(self, polynomial: Polynomial) -> Polynomial:
        if not any(self.x in monomial for monomial, _ in polynomial.terms):
            return polynomial
        result = ZERO
        for coefficient in reversed(coefficients(polynomial, self.x)):
            result = result * self.value + coefficient
        return result

    def quotient(self, polynomial: Polynomial) -> Polynomial:
        """The q for which polynomial = q*(x - value) + applied(polynomial), by Horner's rule."""
        quotient = carried = ZERO
        for coefficient in reversed(coefficients(polynomial, self.x)[1:]):
            carried = carried * self.value + coefficient
            quotient = quotient * from_monomial((self.x,)) + carried
        return quotient


def solved(
    equation: Constraint, reduced: Polynomial, preferred: Collection[int]
) -> SolvedUnknown | None:
    """Solve for an unknown that occurs only to the first power, with a constant coefficient."""
    nonlinear = {x for monomial, _ in reduced.terms if len(monomial) > 1 for x in monomial}
    slopes = {m[0]: c for m, c in reduced.terms if len(m) == 1 and m[0] not in nonlinear}
    if not slopes:
        return None
    x = min((x for x in slopes if x in preferred), default=max(slopes))
    value = from_monomial((x,)) - reduced * constant(1 / slopes[x])
    return SolvedUnknown(x, value, equation, slopes[x])


def reduced_by(substitutions: tuple[SolvedUnknown, ...], polynomial: Polynomial) -> Polynomial:
    for substitution in substitutions:
        polynomial = substitution.applied(polynomial)
    return polynomial


def cancelling(
    substitutions: tuple[SolvedUnknown, ...], polynomial: Polynomial
) -> list[tuple[Polynomial, Constraint]]:
    """The multiples of the equations that cancel a polynomial which reduces to 0."""
    multiples = []
    for count in range(len(substitutions), 0, -1):
        *earlier, last = substitutions[:count]
        quotient = last.quotient(reduced_by(tuple(earlier), polynomial))
        if quotient != ZERO:
            multiplier = quotient * constant(-1 / last.slope)
            multiples.append((multiplier, last.equation))
            polynomial += multiplier * last.equation.polynomial
    return multiples[::-1]
