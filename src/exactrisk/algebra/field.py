"""Arithmetic on rational functions of atoms.

A sum that is divided by, or raised to a power, becomes an atom itself. So `A^200 - A^200` is zero
before anything is expanded, and a denominator is a negative exponent.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import reduce

from flint import fmpq

from exactrisk.algebra.polynomials import (
    ONE,
    POWER_BITS,
    UNIT,
    Atom,
    AtomPolynomial,
    Monomial,
    NoForm,
    Ring,
    add,
    add_into,
    atoms_of,
    divided,
    least_exponents,
    monomial,
    monomial_power,
    multiply,
    rational_content,
    scaled,
    single,
)
from exactrisk.algebra.writing import Writer
from exactrisk.exact.budget import deadline
from exactrisk.terms.term import Term

DISTRIBUTED_TERMS = 2_000
MOST_PRODUCTS = 60_000
RING_ATOMS = 24
FACTORED_DEGREE = 300
CONJUGATED_ROOTS = 4
EXPANDED_IN_PYTHON = 12
DENSE_DEGREE = 5_000

_Groups = dict[frozenset[tuple[Atom, int]], AtomPolynomial]  # terms, by their whole powers of sums


class Field:
    """The atoms met so far, and the algebra of polynomials in them."""

    def __init__(self) -> None:
        self.sums: dict[Atom, AtomPolynomial] = {}  # the atoms that stand for sums
        self.products: dict[Atom, tuple[int, AtomPolynomial]] = {}  # atom^k is this monomial
        self.squares: dict[Term, AtomPolynomial] = {}  # atom^2 is this sum, as sin^2 is 1 - cos^2
        self.writer = Writer(self.sums)
        self._powers: dict[tuple[Atom, int], AtomPolynomial] = {}

    def times(self, left: AtomPolynomial, right: AtomPolynomial) -> AtomPolynomial:
        if min(len(left), len(right)) > 1 and len(left) * len(right) > DISTRIBUTED_TERMS:
            left, right = self.factored(left), self.factored(right)
        return multiply(left, right)

    def power(self, base: AtomPolynomial, exponent: int) -> AtomPolynomial:
        """A whole power."""
        if exponent in (0, 1):
            return base if exponent else ONE
        if len(base) > 1 and _has_few_square_roots(base):
            base = base if exponent > 0 else _inverse_by_conjugates(base)
            return self._by_squaring(base, abs(exponent))
        base = self.factored(base)
        if not base and exponent < 0:
            raise NoForm
        return monomial_power(base, exponent) if base else {}

    def together(self, polynomial: AtomPolynomial) -> tuple[AtomPolynomial, AtomPolynomial]:
        """A monomial in the sums, and an expanded polynomial, whose product is the given one.

        The second is empty if the rewrites show the whole to be zero.
        """
        outer = ONE
        while True:
            polynomial = self._opened_products(polynomial)
            least = least_exponents(polynomial)
            common = {atom: math.floor(e) for atom, e in least.items() if atom in self.sums}
            outer = multiply(outer, monomial(common.items()))
            polynomial = divided(polynomial, common)
            expanded = self._opened_sums(polynomial)
            if expanded is polynomial:
                return outer, self._shortened_by_squares(polynomial) if self.squares else polynomial
            polynomial = expanded

    def expanded(self, polynomial: AtomPolynomial) -> AtomPolynomial:
        """The same with every whole positive power of a sum multiplied out."""
        while (opened := self._opened_sums(self._opened_products(polynomial))) is not polynomial:
            polynomial = opened
        return polynomial

    def factored(self, polynomial: AtomPolynomial) -> AtomPolynomial:
        """The same as one term, or as none if it is zero. Each sum in it is an atom."""
        outer, inner = self.together(polynomial)
        if len(inner) <= 1:
            return multiply(outer, inner)
        common = least_exponents(inner)
        pieces = [outer, monomial(common.items())]
        for factor, times in self._factors(divided(inner, common)):
            pieces.append(monomial_power(self._as_atom(factor), times))
        return reduce(multiply, pieces)

    def apart(self, polynomial: AtomPolynomial) -> AtomPolynomial:
        """The same as a polynomial plus a proper fraction, all multiplied out."""
        if self.sums.keys().isdisjoint(atoms_of(polynomial)):
            return self.expanded(polynomial)
        whole = self.factored(polynomial)
        below = {a: math.floor(e) for powers in whole for a, e in powers if e < 0}
        top = self.expanded(divided(whole, below))
        by_sums = {atom: e for atom, e in below.items() if atom in self.sums}
        bottom = self.expanded(divided(ONE, by_sums))
        ring = self._ring([top, bottom]) if by_sums else None
        if ring is not None and _is_modest(ring, top):
            quotient, remainder = map(ring.back, divmod(ring.of(top), ring.of(bottom)))
            others = monomial((atom, e) for atom, e in below.items() if atom not in by_sums)
            return multiply(others, add(quotient, multiply(remainder, monomial(by_sums.items()))))
        return multiply(top, monomial(below.items()))

    def wrapped(self, product: AtomPolynomial) -> Atom:
        """An atom for a monomial that cannot be taken apart, as under a root."""
        [(powers, coefficient)] = product.items()
        if coefficient == 1 and [exponent for _, exponent in powers] == [1]:
            return next(iter(powers))[0]
        atom = self.writer.written(product)
        assert isinstance(atom, Term)
        if atom not in self.sums:
            self.products[atom] = 1, product
        return atom

    def _as_atom(self, polynomial: AtomPolynomial) -> AtomPolynomial:
        if len(polynomial) == 1:
            return polynomial
        first = polynomial.get(UNIT) or polynomial[self.writer.ordered(polynomial)[0]]
        scale = rational_content(polynomial) * (1 if first > 0 else -1)
        primitive = scaled(polynomial, 1 / scale)
        atom = self.writer.sum_of(primitive)
        assert isinstance(atom, Term)
        self.sums[atom] = primitive
        return scaled(single(atom), scale)

    def _ring(self, polynomials: list[AtomPolynomial]) -> Ring | None:
        atoms = set().union(*map(atoms_of, polynomials))
        if len(atoms) > RING_ATOMS or min(map(_least_exponent, polynomials)) < 0:
            return None
        return Ring(sorted(atoms, key=self.writer.key), polynomials)

    def _factors(self, polynomial: AtomPolynomial) -> Iterable[tuple[AtomPolynomial, int]]:
        is_algebraic = all(isinstance(atom, int) for atom in atoms_of(polynomial))
        ring = None if is_algebraic else self._ring([polynomial])
        if ring is None or not _is_modest(ring, polynomial):
            return [(polynomial, 1)]
        scale, factors = ring.of(polynomial).factor()
        return [({UNIT: scale}, 1), *((ring.back(factor), int(times)) for factor, times in factors)]

    def _shortened_by_squares(self, polynomial: AtomPolynomial) -> AtomPolynomial:
        """Open the squares of one function at a time, and keep what is shortest."""
        atoms, least = atoms_of(polynomial) & self.squares.keys(), least_exponents(polynomial)
        shapes = [polynomial]
        for op in sorted({atom.op for atom in self.squares if atom in atoms}):
            opened: AtomPolynomial = {}
            for powers, coefficient in polynomial.items():
                part = {powers: coefficient}
                for atom in (each for each in self.squares if each in atoms and each.op == op):
                    if turns := int((dict(powers).get(atom, 0) - least.get(atom, 0)) // 2):
                        square = self._by_squaring(self.squares[atom], turns)
                        part = self._expanded_product(divided(part, {atom: 2 * turns}), square)
                add_into(opened, part)
            shapes.append(opened)
        return min(shapes, key=len)

    def _opened_products(self, polynomial: AtomPolynomial) -> AtomPolynomial:
        while excess := {
            atom
            for powers in (polynomial if self.products else ())
            for atom, exponent in powers
            if atom in self.products and not 0 <= exponent < self.products[atom][0]
        }:
            atom = excess.pop()
            period, product = self.products[atom]
            opened: AtomPolynomial = {}
            for powers, coefficient in polynomial.items():
                turns = dict(powers).get(atom, 0) // period
                rest = divided({powers: coefficient}, {atom: turns * period})
                add_into(opened, multiply(rest, monomial_power(product, turns)))
            polynomial = opened
        return polynomial

    def _opened_sums(self, polynomial: AtomPolynomial) -> AtomPolynomial:
        groups: _Groups = {}
        for powers, coefficient in polynomial.items():
            whole = {atom: int(e) for atom, e in powers if atom in self.sums and e >= 1}
            group = groups.setdefault(frozenset(whole.items()), {})
            add_into(group, divided({powers: coefficient}, dict(whole.items())))
        if not any(groups):
            return polynomial
        if (dense := self._opened_by_flint(groups)) is not None:
            return dense
        total: AtomPolynomial = {}
        for sums, group in groups.items():
            for atom, exponent in sums:
                if (atom, exponent) not in self._powers:
                    self._powers[atom, exponent] = self._by_squaring(self.sums[atom], exponent)
                group = self._expanded_product(group, self._powers[atom, exponent])
            add_into(total, group)
        return total

    def _opened_by_flint(self, groups: _Groups) -> AtomPolynomial | None:
        """Far quicker where few atoms have high degrees, as in a binomial tail."""
        atoms = {atom for sums in groups for atom, _ in sums}
        if sum(exponent for sums in groups for _, exponent in sums) < EXPANDED_IN_PYTHON:
            return None
        ring = self._ring([*groups.values(), *(self.sums[atom] for atom in atoms)])
        if ring is None:
            return None
        bases = {atom: ring.of(self.sums[atom]) for atom in atoms}
        parts = [(ring.of(group), sums) for sums, group in groups.items()]
        degrees = [
            [
                d + sum(bases[a].degrees()[i] * e for a, e in sums)
                for i, d in enumerate(first.degrees())
            ]
            for first, sums in parts
        ]
        highest = [int(max(column)) for column in zip(*degrees, strict=True)]
        if max(highest) > DENSE_DEGREE or math.prod(d + 1 for d in highest) > MOST_PRODUCTS:
            return None
        total = ring.of({})
        for first, sums in parts:
            deadline().check()
            total += math.prod((bases[atom] ** e for atom, e in sums), start=first)
        return ring.back(total)

    def _by_squaring(self, base: AtomPolynomial, exponent: int) -> AtomPolynomial:
        if exponent == 1:
            return base
        if exponent * max(value.height_bits() for value in base.values()) > POWER_BITS:
            raise NoForm
        half = self._by_squaring(base, exponent // 2)
        square = self._expanded_product(half, half)
        return self._expanded_product(square, base) if exponent % 2 else square

    def _expanded_product(self, left: AtomPolynomial, right: AtomPolynomial) -> AtomPolynomial:
        deadline().check()
        if len(left) * len(right) > MOST_PRODUCTS:
            raise NoForm
        return multiply(left, right)


def _least_exponent(polynomial: Iterable[Monomial]) -> Fraction | int:
    return min((exponent for powers in polynomial for _, exponent in powers), default=0)


def _is_modest(ring: Ring, polynomial: AtomPolynomial) -> bool:
    """Whether flint can factor or divide it at once."""
    return len(polynomial) < 2_000 and ring.of(polynomial).total_degree() <= FACTORED_DEGREE


def _has_few_square_roots(polynomial: AtomPolynomial) -> bool:
    powers = set().union(*polynomial)
    return len(powers) <= CONJUGATED_ROOTS and all(
        isinstance(atom, int) and exponent == Fraction(1, 2) for atom, exponent in powers
    )


def _inverse_by_conjugates(polynomial: AtomPolynomial) -> AtomPolynomial:
    """Each conjugate clears one square root from the denominator."""
    top = ONE
    for root in set().union(*polynomial):
        conjugate = {powers: -c if root in powers else c for powers, c in polynomial.items()}
        top, polynomial = multiply(top, conjugate), multiply(polynomial, conjugate)
    if not polynomial:
        raise NoForm
    return scaled(top, fmpq(1) / polynomial[UNIT])
