"""A polynomial as a term, in the order and shape in which people write it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction

from flint import fmpq

from exactrisk.algebra.polynomials import (
    UNIT,
    Atom,
    AtomPolynomial,
    Exponent,
    Monomial,
    add_into,
    monomial,
    rational_content,
    scaled,
)
from exactrisk.exact.rationals import from_flint, to_flint
from exactrisk.terms.building import product_of, sum_of
from exactrisk.terms.term import Expr, Term, fold, node
from exactrisk.terms.text import term_text

_RANKS = {"pi": 1, "variable": 2, "add": 3}
MERGED_ROOT_BITS = 10_000


class Writer:
    """Writes equal polynomials as one and the same term."""

    def __init__(self, sums: Mapping[Atom, AtomPolynomial]) -> None:
        self._sums = sums
        self.logarithms: dict[Atom, AtomPolynomial] = {}  # of the atoms exp(...)
        self._keys: dict[Atom, tuple[int, str, int]] = {}

    def key(self, atom: Atom) -> tuple[int, str, int]:
        if isinstance(atom, int):
            return 0, "", atom
        if atom not in self._keys:
            self._keys[atom] = _RANKS.get(atom.op, 4), term_text(atom, width=200), len(self._keys)
        return self._keys[atom]

    def ordered(self, polynomial: Iterable[Monomial]) -> list[Monomial]:
        """By falling degree, except that numbers under roots come last."""

        def place(powers: Monomial) -> object:
            degree = sum(e for atom, e in powers if not isinstance(atom, int))
            return degree == 0, -degree, sorted((self.key(atom), -e) for atom, e in powers)

        return sorted(polynomial, key=place)  # type: ignore[arg-type]

    def written(self, polynomial: AtomPolynomial) -> Expr:
        """A sum, over one denominator if that is shorter."""
        plain = self.sum_of(polynomial)
        denominators = [value.q for value in polynomial.values() if value.q > 1]
        if len(denominators) < max(2, len(polynomial)):
            return plain
        common = rational_content(polynomial).q
        if common > 2 * max(denominators):
            return plain
        return self.sum_of(scaled(polynomial, fmpq(common))) / Fraction(int(common))

    def sum_of(self, polynomial: AtomPolynomial) -> Expr:
        order = self.ordered(polynomial)
        leader = UNIT if polynomial.get(UNIT, 0) > 0 else None
        if order and polynomial[order[0]] < 0:
            leader = leader or next((p for p in reversed(order) if polynomial[p] > 0), order[0])
            order.insert(0, order.pop(order.index(leader)))
        return sum_of(self._product(powers, polynomial[powers]) for powers in order)

    def _product(self, powers: Monomial, coefficient: fmpq) -> Expr:
        if not powers:
            return from_flint(coefficient)
        factors: list[tuple[Expr, Exponent]] = []
        roots: dict[Exponent, int] = {}
        logarithm: AtomPolynomial = {}
        for atom, exponent in sorted(powers, key=lambda power: self.key(power[0])):
            if isinstance(atom, int):
                degree = exponent.denominator
                if degree <= 12 and exponent.numerator * atom.bit_length() < MERGED_ROOT_BITS:
                    atom, exponent = atom**exponent.numerator, Fraction(1, degree)
                roots[exponent] = roots.get(exponent, 1) * atom
            elif atom in self.logarithms:
                add_into(logarithm, scaled(self.logarithms[atom], to_flint(exponent)))
            elif coefficient < 0 and exponent % 2 == 1 and self._is_difference(atom):
                coefficient = -coefficient
                factors.append((self.sum_of(scaled(self._sums[atom], -1)), exponent))
            else:
                factors.append((atom, exponent))
        above = [_power(Fraction(radicand), exponent) for exponent, radicand in roots.items()]
        above += [_power(base, exponent) for base, exponent in factors if exponent > 0]
        above += self._exponentials(logarithm)
        below = [_power(base, -exponent) for base, exponent in factors if exponent < 0]
        quotient = product_of([Fraction(int(abs(coefficient.p))), *above])
        if below or coefficient.q > 1:
            quotient = node("div", quotient, product_of([Fraction(int(coefficient.q)), *below]))
        return -quotient if coefficient < 0 else quotient

    def _is_difference(self, atom: Atom) -> bool:
        return any(value < 0 for value in self._sums.get(atom, {}).values())

    def _exponentials(self, logarithm: AtomPolynomial) -> list[Expr]:
        """exp of a sum, with each part y*log(b) of it written as b^y."""
        by_base: dict[Expr | None, AtomPolynomial] = {}
        for powers, coefficient in logarithm.items():
            logs = [(a, e) for a, e in powers if isinstance(a, Term) and a.op == "log"]
            if len(logs) == 1 and logs[0][1] == 1:
                rest = monomial(powers - {logs[0]}, coefficient)
                add_into(by_base.setdefault(logs[0][0].args[0], {}), rest)
            else:
                by_base.setdefault(None, {})[powers] = coefficient
        return [
            node("exp", self.written(y)) if base is None else node("pow", base, self.written(y))
            for base, y in by_base.items()
        ]


def _power(base: Expr, exponent: Exponent) -> Expr:
    if exponent == 1:
        return base
    return node("sqrt", base) if exponent == Fraction(1, 2) else node("pow", base, exponent)


def length(expr: Expr) -> int:
    """About how many symbols it takes to write the expression out."""

    def of_constant(value: Fraction) -> int:
        digits = (value.numerator * value.denominator).bit_length() // 16
        return (1 if value.denominator == 1 else 2) + digits

    free = ("add", "sub", "mul", "div", "neg", "pow")
    return fold(expr, of_constant, lambda term, sizes: sum(sizes) + (term.op not in free))
