"""The translation of a statement into polynomial facts that cannot all hold if it is true."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, permutations
from itertools import product as choices

from exactrisk.exact.errors import Undecided
from exactrisk.kernel.cells import MOST_CELLS, SpaceCell, regions
from exactrisk.kernel.language import (
    Outside,
    Transcendental,
    expanded,
    is_variable,
    radicand,
    root_factors,
)
from exactrisk.kernel.polynomial import (
    ONE,
    Clauses,
    Constraint,
    Either,
    Polynomial,
    total,
    unknown,
)
from exactrisk.terms.domains import is_whole
from exactrisk.terms.term import NEGATED, Expr, Kind, Term, node, subterms

MOST_PAIRED_CELLS = 32


class Reason(StrEnum):
    """Why a fact holds. On a cell, a and b are the masses of two laws and r is their affinity."""

    ASSUMPTION = "assumption"  # source is assumed
    EARLIER = "earlier"  # source was proved in an earlier step
    LEMMA = "lemma"  # source is an instance of a listed lemma
    DENIAL = "denial"  # source, the claim, is supposed false
    DEFINITION = "definition"  # source is what 1/x, sqrt, min, max, abs, x^n or "integer" means
    ADDITIVITY = "additivity"  # source, an integral, is the sum of its parts on the cells
    TOTAL = "total"  # the masses of a law add up to 1
    MASS = "mass"  # a >= 0, r >= 0
    SIDE = "side"  # source, an inequality that holds on the cell, integrated over it
    STRICT = "strict"  # source is strict: so is its integral, or the cell has no mass
    SLOPE = "slope"  # source is u*f1 + v*f2 >= 0 on the cell: u*a^2 + v*r^2 >= 0
    CAUCHY_SCHWARZ = "cauchy-schwarz"  # a*b >= r^2; a*b' + b*a' >= 2*r*r'; a*a' + b*b' >= 2*r*r'


@dataclass(frozen=True, eq=False)
class Fact:
    formula: Clauses
    reason: Reason
    source: Term | None = None
    cells: tuple[int, ...] = ()  # positions in System.cells
    densities: tuple[Term, ...] = ()


class System:
    """The facts that follow from some premises and the denial of a claim.

    Every term must be defined: the caller has proved its side conditions.
    """

    def __init__(self, premises: Mapping[Term, Reason], claim: Term) -> None:
        self.unknowns: list[Term] = []  # what each unknown of the polynomials stands for
        self.facts: list[Fact] = []
        self.cells: list[SpaceCell] = []
        self._numbers: dict[Term, int] = {}
        for premise, reason in premises.items():
            self.facts.append(Fact(self.formula(premise), reason, premise))
        self.facts.append(Fact(self.formula(claim, holds=False), Reason.DENIAL, claim))

        terms = list(subterms(Term("and", [*premises, claim])))
        for term in terms:
            if term.op in NEGATED and term.variables and all(map(is_whole, term.args)):
                self._grant(_gaps(*term.args))
        self.densities = sorted((t for t in terms if is_variable(t, Kind.DENSITY)), key=_name)
        under_roots = [radicand(term) for term in terms if term.is_pointwise]
        rooted = {f for x in under_roots if x is not None for f in root_factors(x)[1]}
        self.rooted = sorted(rooted, key=_name)  # the densities that have affinities
        if integrals := [term for term in terms if term.op == "integral"]:
            self._cut(integrals, [term for term in terms if is_variable(term, Kind.TEST)])
            self.facts += self._facts_of_cells()

    def formula(self, condition: Expr, holds: bool = True) -> Clauses:
        """The clauses which say that a condition on reals holds, or that it fails."""
        if not isinstance(condition, Term) or condition.is_pointwise:
            raise Outside(condition, "it speaks of single points, as only a set or an integral may")
        if condition.op == "not":
            return self.formula(condition.args[0], not holds)
        if condition.op in ("and", "or"):
            parts = tuple(self.formula(part, holds) for part in condition.args)
            is_conjunction = (condition.op == "and") == holds or len(parts) == 1
            return sum(parts, ()) if is_conjunction else (Either(parts),)
        if condition.op not in NEGATED:
            raise Outside(condition, "it is no comparison")
        relation = condition.op if holds else NEGATED[condition.op]
        left, right = (expanded(side, self._atom) for side in condition.args)
        excess = right - left if relation in ("<", "<=") else left - right
        if relation in ("=", "!="):
            equal = Constraint(excess, "=")
            return (equal if relation == "=" else equal.negated(),)
        return (Constraint(excess, ">=" if "=" in relation else ">"),)

    def mass(self, cell: int, f: Term, g: Term) -> Polynomial:
        """The integral of sqrt(f*g) over a cell: a law's mass if f is g, or else an affinity."""
        integrand = f if f is g else node("sqrt", node("mul", *sorted((f, g), key=_name)))
        return self._atom(self.cells[cell].integral(integrand))

    def chord(self, cell: int, weights: Sequence[Polynomial]) -> Constraint:
        """The integral of (u*sqrt(f1) + v*sqrt(f2) + ...)^2 over a cell is not negative."""
        weighted = list(zip(weights, self.rooted, strict=True))
        terms = (u * v * self.mass(cell, f, g) for u, f in weighted for v, g in weighted)
        return Constraint(total(terms), ">=")

    def _atom(self, term: Term) -> Polynomial:
        if term not in self._numbers:
            self._numbers[term] = len(self.unknowns)
            self.unknowns.append(term)
            self._grant([] if term.is_pointwise else _definition(term))
        return unknown(self._numbers[term])

    def _grant(self, meanings: list[Term]) -> None:
        for meaning in meanings:
            self.facts.append(Fact(self.formula(meaning), Reason.DEFINITION, meaning))

    def _cut(self, integrals: list[Term], tests: list[Term]) -> None:
        parts: list[list[Polynomial]] = [[] for _ in integrals]
        for sides, forms in regions(integrals, self._atom, self.unknowns):
            if len(self.cells) + 2 ** len(tests) > MOST_CELLS:
                raise Undecided(f"the sets and tests make more than {MOST_CELLS} cells")
            for passes in choices((True, False), repeat=len(tests)):
                self.cells.append(SpaceCell(sides, tuple(zip(tests, passes, strict=True))))
                for part, form in zip(parts, forms, strict=True):
                    part.append(self.integrated(form, len(self.cells) - 1))
        for integral, part in zip(integrals, parts, strict=True):
            additivity = Constraint(self._atom(integral) - total(part), "=")
            self.facts.append(Fact((additivity,), Reason.ADDITIVITY, integral))

    def integrated(self, form: Polynomial, cell: int) -> Polynomial:
        """A test is a factor at most once, and g(t) = t*g(1) + (1 - t)*g(0) for linear g."""
        failed = {test for test, passed in self.cells[cell].tests if not passed}
        return total(
            coefficient * self.mass(cell, *densities)
            for coefficient, densities, tests in self.parts(form)
            if failed.isdisjoint(tests)
        )

    def parts(self, form: Polynomial) -> Iterator[tuple[Polynomial, list[Term], list[Term]]]:
        """Each term of a linear form as its real coefficient, its two densities and its tests."""
        for monomial, coefficient in form.terms:
            reals = tuple(i for i in monomial if not self.unknowns[i].is_pointwise)
            varying = [self.unknowns[i] for i in monomial if i not in reals]
            densities = [f for root in varying for f in root.args if isinstance(f, Term)]
            tests = [test for test in varying if is_variable(test, Kind.TEST)]
            yield Polynomial.of([(reals, coefficient)]), densities, tests

    def _facts_of_cells(self) -> Iterator[Fact]:
        cells = range(len(self.cells))
        for f in self.densities:
            whole = total(self.mass(cell, f, f) for cell in cells)
            yield Fact((Constraint(whole - ONE, "="),), Reason.TOTAL, densities=(f,))
        pairs = [*((f, f) for f in self.densities), *combinations(self.rooted, 2)]
        for cell in cells:
            for pair in pairs:
                yield _at_least_0(self.mass(cell, *pair), Reason.MASS, None, (cell,), pair)
            yield from self._facts_of_sides(cell)
        two_cells = list(combinations_with_replacement(cells[:MOST_PAIRED_CELLS], 2))
        for (f, g), (one, other) in choices(combinations(self.rooted, 2), two_cells):
            a, b, r = (self.mass(one, *pair) for pair in ((f, f), (g, g), (f, g)))
            c, d, s = (self.mass(other, *pair) for pair in ((f, f), (g, g), (f, g)))
            crossed = [a * d + b * c - r * s - r * s, a * c + b * d - r * s - r * s]
            for gap in [a * b - r * r] if one == other else crossed:
                yield _at_least_0(gap, Reason.CAUCHY_SCHWARZ, None, (one, other), (f, g))

    def _facts_of_sides(self, cell: int) -> Iterator[Fact]:
        is_null = tuple(Constraint(self.mass(cell, f, f), "=") for f in self.densities)
        for side in self.cells[cell].sides:
            if side.constraint is None:
                continue
            integral = self.integrated(side.constraint.polynomial, cell)
            yield _at_least_0(integral, Reason.SIDE, side.condition, (cell,))
            if side.constraint.relation == ">":
                either = Either(((Constraint(integral, ">"),), is_null))
                yield Fact((either,), Reason.STRICT, side.condition, (cell,))
            parts = list(self.parts(side.constraint.polynomial))
            for f, g in permutations(self.rooted, 2):
                if all(pair in ([f, f], [g, g]) for _, pair, _ in parts):
                    masses = [(u, self.mass(cell, f, pair[0])) for u, pair, _ in parts]
                    squared = total(u * mass * mass for u, mass in masses)
                    yield _at_least_0(squared, Reason.SLOPE, side.condition, (cell,), (f, g))


def _at_least_0(
    polynomial: Polynomial,
    reason: Reason,
    source: Term | None,
    cells: tuple[int, ...],
    densities: tuple[Term, ...] = (),
) -> Fact:
    return Fact((Constraint(polynomial, ">="),), reason, source, cells, densities)


def _name(density: Term) -> tuple[str, int]:
    return density.data.name, density.data.serial


def _definition(term: Term) -> list[Term]:
    """All that is known of a real that is no polynomial in others."""
    match term.op, term.args:
        case "variable", _ if term.data.kind is Kind.INTEGER:
            return _gaps(term, Fraction(0))
        case "variable" | "integral" | "implicit", _:
            return []
        case "div", (Fraction(numerator=1, denominator=1), x):
            return [node("=", term * x, 1)]
        case "sqrt", (x,):
            return [node(">=", term, 0), node("=", term * term, x)]
        case "min" | "max" | "abs", args if args:
            options = (args[0], -args[0]) if term.op == "abs" else args
            bounds = [node("<=" if term.op == "min" else ">=", term, x) for x in options]
            return [*bounds, _or(*(node("=", term, x) for x in options))]
        case "pow", (x, n) if is_whole(n):
            return [
                _or(node("<", x, 0), node(">=", term, 0)),
                _or(node("<=", x, 0), node(">", term, 0)),
                _or(node("<", x, 0), node(">", x, 1), node("<", n, 0), node("<=", term, 1)),
                _or(node("<", x, 0), node(">", x, 1), node("<", n, 1), node("<=", term, x)),
            ]
    raise Transcendental(term, "it is not built from arithmetic, square roots, min, max and abs")


def _gaps(m: Expr, n: Expr) -> list[Term]:
    """Two integers that differ do so by at least 1."""
    return [_or(node("<=", x, y), node(">=", x, y + 1)) for x, y in ((m, n), (n, m))]


def _or(*options: Term) -> Term:
    return Term("or", options)
