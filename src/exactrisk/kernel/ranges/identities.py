"""Whether a defined term is zero, by multiplying it out.

A form is a sum of rational multiples of monomials, and a monomial a product of rational powers
of atoms. The laws here hold wherever the term is defined, so they need no premise:

- those of a field, and a^r * a^s = a^(r + s); what has a fractional power is not negative;
- exp(a + r*b) = exp(a) * exp(b)^r, exp(log(a)) = a, and log(exp(a)) = a;
- a root or a logarithm of a product splits off the factors that are positive by their form;
- abs(a) = sqrt(a^2), and equal arguments give equal values;
- a function's declared definition, symmetry, square and rational values.

Every other law is an equation among the premises.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias

from flint import fmpq

from exactrisk.exact.budget import deadline
from exactrisk.exact.rationals import from_flint, to_flint
from exactrisk.functions.catalogue import FUNCTIONS
from exactrisk.kernel.ranges.judgements import insist
from exactrisk.kernel.ranges.premises import Premises, Unlisted
from exactrisk.kernel.signs import POSITIVE
from exactrisk.terms.term import Expr, Term, subterms

Powers: TypeAlias = frozenset[tuple["Unknown", Fraction | int]]
Form: TypeAlias = dict[Powers, fmpq]

MOST_PRODUCTS = 400_000  # of two terms, in one identity
MOST_BITS = 2**20  # of a power of a rational
OPENED_POWER = 4  # a higher power of a sum waits, since it may cancel as it is
_UNIT: Powers = frozenset()
_ONE: Form = {_UNIT: fmpq(1)}


class Unknown:
    """An atom: a whole number ("radix"), a "sum", an "exp", a "log", or any other term."""

    def __init__(self, kind: str, value: Any, serial: int) -> None:
        self.kind, self.value, self.serial = kind, value, serial
        self.is_positive = kind in ("radix", "exp", "pi")
        # atom^degree is this form, which has only earlier atoms.
        self.relation: tuple[int, Form] | None = (1, value[0]) if kind == "sum" else None


class Expansion:
    """The forms of some terms at one point, given equations that hold there."""

    def __init__(self, known: Premises, equations: Mapping[Expr, Expr] | None = None) -> None:
        self._known, self._equations = known, dict(equations or {})
        self._forms: dict[Expr, Form] = {}
        self._atoms: dict[Hashable, Unknown] = {}
        self._products = 0

    def is_zero(self, expr: Expr) -> bool:
        self._known.require_defined(expr)
        return self._vanishes(self._form(expr))

    def polynomial(self, expr: Expr, x: Term) -> dict[int, fmpq] | None:
        """The coefficients by degree, if the term is a polynomial in x over the rationals."""
        self._known.require_defined(expr)
        atom, found = self._unknown("variable", x), {}
        for powers, coefficient in self._opened(self._form(expr)).items():
            degree = dict(powers).get(atom, 0)
            if len(powers) > bool(degree) or degree < 0 or degree % 1:
                return None
            found[int(degree)] = coefficient
        return found

    def _form(self, expr: Expr) -> Form:
        if isinstance(expr, Fraction):
            return _constant(to_flint(expr))
        if expr not in self._forms:
            # An equation is used once, so that its own right side cannot lead back to it.
            right = self._equations.pop(expr, None)
            self._forms[expr] = self._expanded(expr) if right is None else self._form(right)
        return self._forms[expr]

    def _expanded(self, term: Term) -> Form:
        if term.op == "cases":  # a branch that does not apply may be undefined
            branch = self._known.branch(term)
            return _single(self._unknown("cases", term)) if branch is None else self._form(branch)
        if (branch := self._known.branch(term)) is not None:
            return self._form(branch)
        args = [self._form(arg) for arg in term.args]
        match term.op, args:
            case "add", _:
                return _sum(args)
            case "sub", [x, y]:
                return _sum([x, _scaled(y, -1)])
            case "neg", [x]:
                return _scaled(x, -1)
            case "mul", _:
                return reduce(self._times, args)
            case "div", [x, y]:
                return self._times(x, self._power(y, -1))
            case "sqrt", [x]:
                return self._power(x, Fraction(1, 2))
            case "abs", [x]:
                return self._power(self._power(x, 2), Fraction(1, 2))
            case "pow", [x, y] if (exponent := _rational(self._opened(y))) is not None:
                return self._power(x, exponent)
            case "pow", [x, y] if self._known.signs(term.args[0]) == POSITIVE:
                return self._exp(self._times(y, self._log(x)))
            case "pow", [x, _] if not x and self._known.signs(term.args[1]) == POSITIVE:
                return {}
            case "exp", [x]:
                return self._exp(x)
            case "log", [x]:
                return self._log(x)
            case op, [_, *_] if op in FUNCTIONS:
                return self._declared(term, [self._opened(arg) for arg in args])
            case "min" | "max", _:
                ordered = sorted(map(self._opened, args), key=lambda x: sorted(map(_rank, x)))
                return _single(self._applied(term.op, ordered))
            case "pow", _:
                return _single(self._applied(term.op, args))
        return _single(self._unknown(term.op, term))

    def _declared(self, term: Term, args: list[Form]) -> Form:
        function = FUNCTIONS[term.op]
        if function.is_unfolded and function.definition is not None:
            return self._form(function.at(function.definition, term.args))
        rationals = [value for value in map(_rational, args) if value is not None]
        if len(rationals) == len(args) and (at := function.rational_value(rationals)) is not None:
            return _constant(to_flint(at))
        if function.symmetry and not self._found(term.op, args):
            sign, centre, level, _ = function.symmetry
            image = _sum([_constant(to_flint(2 * centre)), _scaled(args[0], -1)])
            if mirrored := self._found(term.op, [image]):
                shift = _constant(to_flint(level - sign * level))
                return _sum([_scaled(_single(mirrored), sign), shift])
        square = function.square
        if square is None or any(t.op > term.op for t in subterms(square) if t.op in FUNCTIONS):
            return _single(self._applied(term.op, args))
        relation = 2, self._form(function.at(square, term.args))  # of a pair, only the later one
        atom = self._applied(term.op, args)
        atom.relation = relation
        return _single(atom)

    def _unknown(self, kind: str, value: Hashable) -> Unknown:
        if (kind, value) not in self._atoms:
            self._atoms[kind, value] = Unknown(kind, value, len(self._atoms))
        return self._atoms[kind, value]

    def _found(self, kind: str, args: list[Form]) -> Unknown | None:
        """An atom that applies the same function to equal arguments."""
        for atom in [atom for atom in self._atoms.values() if atom.kind == kind]:
            pairs = zip(atom.value, args, strict=False)
            gaps = (_sum([x, _scaled(y, -1)]) for x, y in pairs)
            if len(atom.value) == len(args) and all(map(self._vanishes, gaps)):
                return atom
        return None

    def _applied(self, kind: str, args: list[Form], compares: bool = True) -> Unknown:
        key = kind, tuple(frozenset(arg.items()) for arg in args)
        if key not in self._atoms:
            found = self._found(kind, args) if compares else None
            self._atoms[key] = found or Unknown(kind, args, len(self._atoms))
        return self._atoms[key]

    def _times(self, left: Form, right: Form) -> Form:
        self._products += _size(left) * _size(right)
        if self._products > MOST_PRODUCTS:
            raise Unlisted("an identity that is too large to multiply out")
        if len(left) > 1 and len(right) > 1:
            deadline().check()
        pairs = ((p, c, q, d) for p, c in left.items() for q, d in right.items())
        return _sum(_monomial([*p, *q], c * d) for p, c, q, d in pairs)

    def _power(self, base: Form, exponent: Fraction | int) -> Form:
        if exponent == 0 or not base:
            insist(exponent >= 0, "a term divides by zero")
            return _ONE if exponent == 0 else {}
        if exponent.denominator > 1:
            if not (base := self._opened(base)):
                return self._power(base, exponent)
            return _monomial((atom, times * exponent) for atom, times in self._split(base))
        whole = int(exponent)
        if len(base) == 1:
            [(powers, coefficient)] = base.items()
            return _monomial([(a, e * whole) for a, e in powers], _raised(coefficient, whole))
        if 0 < whole <= OPENED_POWER:
            return reduce(self._times, [base] * whole)
        # A sum and its multiples are one atom.
        lead = base[min(base, key=_rank)]
        atom = self._applied("sum", [_scaled(base, 1 / lead)], compares=False)
        return _monomial([(atom, whole)], _raised(lead, whole))

    def _split(self, form: Form) -> list[tuple[Unknown, Fraction | int]]:
        """A form that is not negative, as powers of atoms that are not."""
        if len(form) != 1:
            return [(self._applied("sum", [form]), 1)]
        [(powers, coefficient)] = form.items()
        parts = [(self._unknown("radix", p), e) for p, e in _factorised(abs(coefficient))]
        rest = frozenset((atom, e) for atom, e in powers if not atom.is_positive)
        is_plain = all(e % 1 for _, e in rest) or [e % 2 for _, e in rest] == [1]
        if coefficient > 0 and is_plain:
            return [*parts, *powers]
        whole = self._applied("sum", [{rest: fmpq(1 if coefficient > 0 else -1)}])
        return [*parts, *(powers - rest), (whole, 1)]

    def _exp(self, argument: Form) -> Form:
        factors = [_ONE]
        for powers, coefficient in self._opened(argument).items():
            match list(powers):
                case [(Unknown(kind="log", value=[inner]), 1)]:
                    factors.append(self._power(inner, from_flint(coefficient)))
                case _:
                    factors.append(_single(self._unknown("exp", powers), from_flint(coefficient)))
        return reduce(self._times, factors)

    def _log(self, argument: Form) -> Form:
        parts = []
        for atom, times in self._split(self._opened(argument)):
            if atom.kind == "exp":
                parts.append({atom.value: to_flint(times)})
                continue
            inner = atom.value[0] if atom.kind == "sum" else _single(atom)
            parts.append(_scaled(_single(self._applied("log", [inner])), to_flint(times)))
        return _sum(parts)

    def _opened(self, form: Form) -> Form:
        """The same form, with each relation applied as often as it can be."""
        while atom := _next_to_open(form):
            assert atom.relation
            degree, value = atom.relation
            by_turns: dict[int, Form] = {}
            for powers, coefficient in form.items():
                turns = max(0, dict(powers).get(atom, 0) // degree)
                rest = _monomial([*powers, (atom, -turns * degree)], coefficient)
                by_turns.setdefault(turns, {}).update(rest)
            form = {}
            for turns in range(max(by_turns), -1, -1):  # Horner's scheme
                form = _sum([self._times(form, value), by_turns.get(turns, {})])
        return form

    def _vanishes(self, form: Form) -> bool:
        """Clear the denominators, which are not zero, and multiply out."""
        while form:
            atoms = {atom for powers in form for atom, _ in powers if atom.relation}
            least = {a: math.floor(min(dict(p).get(a, 0) for p in form)) for a in atoms}
            cleared = self._times(form, _monomial((a, -e) for a, e in least.items()))
            if (form := self._opened(cleared)) is cleared:
                break
        return not form


def _size(form: Form) -> int:
    """The number of terms, of which a long coefficient counts as many; and at least 1."""
    return max(1, sum(1 + coefficient.height_bits() // 4096 for coefficient in form.values()))


def _next_to_open(form: Form) -> Unknown | None:
    due = (a for powers in form for a, e in powers if a.relation and e >= a.relation[0])
    return next(due, None)


def _rank(powers: Powers) -> list[tuple[int, Fraction | int]]:
    return sorted((atom.serial, exponent) for atom, exponent in powers)


def _constant(value: fmpq) -> Form:
    return {_UNIT: value} if value else {}


def _rational(form: Form) -> Fraction | None:
    return None if any(form) else from_flint(form.get(_UNIT, fmpq(0)))


def _single(atom: Unknown, exponent: Fraction | int = 1) -> Form:
    return _monomial([(atom, exponent)])


def _scaled(form: Form, factor: fmpq | int) -> Form:
    return {powers: coefficient * factor for powers, coefficient in form.items()}


def _sum(forms: Iterable[Form]) -> Form:
    total: Form = {}
    for form in forms:
        for powers, coefficient in form.items():
            total[powers] = total[powers] + coefficient if powers in total else coefficient
    return {powers: coefficient for powers, coefficient in total.items() if coefficient}


def _monomial(powers: Iterable[tuple[Unknown, Fraction | int]], scale: fmpq | None = None) -> Form:
    """A product. The whole powers of a number go into its coefficient."""
    exponents: dict[Unknown, Fraction | int] = {}
    for atom, exponent in powers:
        exponents[atom] = exponents[atom] + exponent if atom in exponents else exponent
    coefficient, kept = fmpq(1) if scale is None else scale, []
    for atom, exponent in exponents.items():
        if atom.kind == "radix" and (whole := math.floor(exponent)):
            coefficient, exponent = coefficient * _raised(fmpq(atom.value), whole), exponent - whole
        if exponent:
            kept.append((atom, exponent.numerator if exponent.denominator == 1 else exponent))
    return {frozenset(kept): coefficient}


def _raised(value: fmpq, exponent: int) -> fmpq:
    if abs(value) == 1:
        return value ** (exponent % 2)
    if value.height_bits() * abs(exponent) > MOST_BITS:
        raise Unlisted("a power that is too long to multiply out")
    return value**exponent


def _factorised(value: fmpq) -> list[tuple[int, int]]:
    """A positive rational as powers of whole numbers, of which the large ones need not be prime."""
    sides = ((value.p, 1), (value.q, -1))
    return [(int(p), side * int(e)) for n, side in sides for p, e in n.factor(trial_limit=200)]
