"""Sparse polynomials whose unknowns are atoms and whose exponents are any rationals.

An atom is a term, or an integer above 1 that stands under a root. An atom with a fractional
exponent is never negative. Polynomials are not changed once they are built.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from exactrisk.exact.rationals import from_flint, to_flint
from exactrisk.terms.term import Term

Atom: TypeAlias = Term | int
Exponent: TypeAlias = Fraction | int
Monomial: TypeAlias = frozenset[tuple[Atom, Exponent]]
AtomPolynomial: TypeAlias = dict[Monomial, fmpq]

POWER_BITS = 2**21  # a longer power of a rational stays a power
FACTOR_BITS = 2**16  # two sums with longer coefficients are not multiplied out

UNIT: Monomial = frozenset()
ONE: AtomPolynomial = {UNIT: fmpq(1)}


class NoForm(Exception):
    """The normal form would be too large, or the term is defined nowhere."""


def constant(value: Fraction | int) -> AtomPolynomial:
    return {UNIT: to_flint(value)} if value else {}


def as_constant(polynomial: AtomPolynomial) -> Fraction | None:
    if len(polynomial) > 1 or any(polynomial):
        return None
    return from_flint(polynomial.get(UNIT, fmpq(0)))


def raised(value: fmpq, exponent: int) -> fmpq:
    if abs(value) == 1:
        return value ** (exponent % 2)
    if abs(exponent) > 2 and value.height_bits() * abs(exponent) > POWER_BITS:
        raise NoForm
    return value**exponent


def monomial(
    powers: Iterable[tuple[Atom, Exponent]], coefficient: fmpq | int = 1
) -> AtomPolynomial:
    """The product of powers of distinct atoms."""
    kept, scale = [], fmpq(coefficient)
    for atom, exponent in powers:
        if isinstance(atom, int) and (whole := math.floor(exponent)):
            scale, exponent = scale * raised(fmpq(atom), whole), exponent - whole
        if exponent:
            kept.append((atom, exponent.numerator if exponent.denominator == 1 else exponent))
    return {frozenset(kept): scale}


def single(atom: Atom, exponent: Exponent = 1) -> AtomPolynomial:
    return monomial([(atom, exponent)])


def add_into(total: AtomPolynomial, addend: AtomPolynomial) -> AtomPolynomial:
    for powers, coefficient in addend.items():
        if powers not in total:
            total[powers] = coefficient
        elif merged := total[powers] + coefficient:
            total[powers] = merged
        else:
            del total[powers]
    return total


def add(*addends: AtomPolynomial) -> AtomPolynomial:
    total: AtomPolynomial = {}
    for addend in addends:
        add_into(total, addend)
    return total


def scaled(polynomial: AtomPolynomial, factor: fmpq | int) -> AtomPolynomial:
    return {powers: value * factor for powers, value in polynomial.items()} if factor else {}


def subtract(left: AtomPolynomial, right: AtomPolynomial) -> AtomPolynomial:
    return add(left, scaled(right, -1))


def multiply(left: AtomPolynomial, right: AtomPolynomial) -> AtomPolynomial:
    if len(left) > len(right):
        left, right = right, left
    if len(left) > 1 and min(_height(left), _height(right)) > FACTOR_BITS:
        raise NoForm
    total: AtomPolynomial = {}
    for powers, coefficient in left.items():
        if not powers:
            add_into(total, scaled(right, coefficient))
            continue
        for other_powers, other_coefficient in right.items():
            merged = dict(other_powers)
            for atom, exponent in powers:
                merged[atom] = merged.get(atom, 0) + exponent
            add_into(total, monomial(merged.items(), coefficient * other_coefficient))
    return total


def _height(polynomial: AtomPolynomial) -> int:
    return max(map(fmpq.height_bits, polynomial.values()))


def monomial_power(base: AtomPolynomial, exponent: int) -> AtomPolynomial:
    """A whole power of a polynomial with one term."""
    [(powers, coefficient)] = base.items()
    return monomial(((atom, e * exponent) for atom, e in powers), raised(coefficient, exponent))


def atoms_of(polynomial: Iterable[Monomial]) -> set[Atom]:
    return {atom for powers in polynomial for atom, _ in powers}


def least_exponents(polynomial: AtomPolynomial) -> dict[Atom, Exponent]:
    """The exponents of the greatest monomial that divides every term."""
    seen: dict[Atom, list[Exponent]] = {}
    for powers in polynomial:
        for atom, exponent in powers:
            seen.setdefault(atom, []).append(exponent)
    least = {
        atom: min(found) if len(found) == len(polynomial) else min(0, *found)
        for atom, found in seen.items()
    }
    return {atom: exponent for atom, exponent in least.items() if exponent}


def divided(polynomial: AtomPolynomial, powers: Mapping[Atom, Exponent]) -> AtomPolynomial:
    if not powers:
        return polynomial
    return multiply(monomial((atom, -e) for atom, e in powers.items()), polynomial)


def rational_content(polynomial: AtomPolynomial) -> fmpq:
    """The positive rational that leaves coprime integers as coefficients."""
    top, bottom = fmpq(0).p, fmpq(1).q
    for coefficient in polynomial.values():
        top, bottom = top.gcd(coefficient.p), bottom.lcm(coefficient.q)
    return fmpq(top, bottom)


class Ring:
    """flint's view of some polynomials without negative exponents: each atom, or a power of it,
    is an unknown. An identity among the unknowns holds for the atoms too."""

    def __init__(self, atoms: Sequence[Atom], polynomials: Iterable[AtomPolynomial]) -> None:
        exponents: dict[Atom, set[Exponent]] = {atom: set() for atom in atoms}
        for atom, exponent in {
            power for each in polynomials for powers in each for power in powers
        }:
            exponents[atom].add(exponent)
        self._units = {atom: _unit(atom, found) for atom, found in exponents.items()}
        self._context = fmpq_mpoly_ctx.get(("x", len(atoms)), "lex")

    def of(self, polynomial: AtomPolynomial) -> fmpq_mpoly:
        def degrees(powers: dict[Atom, Exponent]) -> tuple[int, ...]:
            return tuple(powers.get(atom, 0) // unit for atom, unit in self._units.items())

        terms = {degrees(dict(powers)): value for powers, value in polynomial.items()}
        return self._context.from_dict(terms)

    def back(self, element: fmpq_mpoly) -> AtomPolynomial:
        total: AtomPolynomial = {}
        for degrees, coefficient in element.terms():
            pairs = zip(self._units.items(), degrees, strict=True)
            add_into(total, monomial(((a, int(n) * unit) for (a, unit), n in pairs), coefficient))
        return total


def _unit(atom: Atom, exponents: set[Exponent]) -> Exponent:
    """The power of an atom that is an unknown. 1 - exp(0.636*x) must not be 1 - t^159."""
    root = math.lcm(*(exponent.denominator for exponent in exponents))
    common = math.gcd(*(exponent.numerator for exponent in exponents))
    if root == 1 and isinstance(atom, Term) and atom.op != "exp":
        return 1
    return Fraction(common if common > 4 else 1, root)


def grouped(
    polynomial: AtomPolynomial, is_chosen: Callable[[Atom], object]
) -> dict[Monomial, AtomPolynomial]:
    """The polynomial by products of the chosen atoms."""
    groups: dict[Monomial, AtomPolynomial] = {}
    for powers, coefficient in polynomial.items():
        chosen = frozenset(power for power in powers if is_chosen(power[0]))
        groups.setdefault(chosen, {})[powers - chosen] = coefficient
    return groups


def coefficients(polynomial: AtomPolynomial, atom: Atom) -> dict[Exponent, AtomPolynomial]:
    """The polynomial by powers of one atom."""
    groups: dict[Exponent, AtomPolynomial] = {}
    for powers, coefficient in polynomial.items():
        exponent = dict(powers).get(atom, 0)
        groups.setdefault(exponent, {})[powers - {(atom, exponent)}] = coefficient
    return groups
