"""Proofs of the kernel's facts about cells, from linearity and positivity of the integral."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from exactrisk.certificates.coq.printing import Code, CoqLevel, chain, function_of_x
from exactrisk.certificates.coq.script import Script
from exactrisk.kernel.cells import CutSide, SpaceCell, regions
from exactrisk.kernel.facts import Fact, Reason
from exactrisk.kernel.language import radicand, root_factors
from exactrisk.kernel.polynomial import ONE, Polynomial, total, unknown
from exactrisk.terms.term import TRUE, Expr, Term, node, subterms

Sides = tuple[CutSide, ...]
MassTerm = tuple[Polynomial, int, Term, Term]  # a coefficient, a cell, and two densities


class CellProofs:
    """Each public method writes a proof into the script, and gives terms that state the result."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.system = script.system
        self.printer = script.printer
        self._regions: dict[Sides, str] = {(): "everywhere"}
        self._are_sets: dict[Sides, str] = {(): "everywhere_is_set"}
        self._masses: dict[tuple[int, frozenset[Term]], str] = {}

    def grounds(self, fact: Fact) -> list[str]:
        """Proofs of statements from which the fact follows by linear arithmetic."""
        match fact.reason, fact.cells, fact.densities:
            case Reason.ADDITIVITY, _, _:
                assert fact.source is not None
                return [self._additivity(fact.source, self._summands(fact.source))]
            case Reason.TOTAL, _, (f,):
                summands = [(ONE, cell, f, f) for cell in range(len(self.system.cells))]
                whole = node("integral", f, TRUE)
                is_one = f"(proj2 (proj2 {self._law(f)}) : {self.printer.number(whole)} = 1)"
                return [self._additivity(whole, summands), is_one]
            case Reason.MASS, (cell,), (f, g):
                at_point = f"apply {self._law(f)}" if f is g else "apply sqrt_pos"
                lemma = f"over_nonneg {self._weight(cell)} _ _ {self._mass(cell, f, g)}"
                return [f"({lemma} ltac:(intros; {at_point}))"]
            case Reason.CAUCHY_SCHWARZ, (one, other), (f, g):
                if one == other:
                    return [f"(proj2 (proj2 {self._correlated(one, f, g)}))"]
                return [f"(crossed {self._correlated(one, f, g)} {self._correlated(other, f, g)})"]
        (cell,) = fact.cells
        sides = self.system.cells[cell].sides
        (form,) = (s.constraint for s in sides if s.constraint and s.condition is fact.source)
        summands = [(c, cell, f, g) for c, (f, g), _ in self.system.parts(form.polynomial)]
        if fact.reason is Reason.SLOPE:
            return [self._slope(summands, *fact.densities)]
        if fact.reason is Reason.STRICT:
            return [self._strict(summands)]
        return [self._nonnegative(summands, f"@over_nonneg _ {self._cell(cell)}")]

    def chord(self, cell: int, weights: Sequence[Polynomial]) -> str:
        weighted = list(zip(weights, self.system.rooted, strict=True))
        summands = [(u * v, cell, f, g) for u, f in weighted for v, g in weighted]
        roots = [node("sqrt", f) for f in self.system.rooted]
        root = self._sum(zip(weights, map(self.printer.number, roots), strict=True))
        lemma = f"@over_square _ {self._cell(cell)} {function_of_x(root)}"
        return self._nonnegative(summands, lemma, roots)

    # Facts of one cell

    def _nonnegative(self, summands: list[MassTerm], lemma: str, roots: Sequence[Term] = ()) -> str:
        return self.script.have(
            "integrated",
            f"0 <= {self._value(summands)}",
            f"eapply ({lemma}); [linear|].",
            self._pointwise([*self._conditions(summands[0][1]), *roots]),
        )

    def _strict(self, summands: list[MassTerm]) -> str:
        cell, value = summands[0][1], self._value(summands)
        nulls = [f"{self._value([(ONE, cell, f, f)])} = 0" for f in self.system.densities]
        lemma = f"@over_strict _ {self._cell(cell)} {value.argument}"
        return self.script.have(
            "integrated",
            f"0 < {value} \\/ " + " /\\ ".join(nulls),
            f"edestruct ({lemma}) as [|null]; [exact null_sets | linear | | now left |].",
            self._pointwise(self._conditions(cell)),
            "right; repeat apply conj; eapply null; linear.",
        )

    def _slope(self, summands: list[MassTerm], f: Term, g: Term) -> str:
        cell = summands[0][1]
        u, v = (
            self.script.polynomial(total(c for c, _, h, _ in summands if h is density)).argument
            for density in (f, g)
        )
        a, r = self._mass_name(cell, f, f), self._mass_name(cell, f, g)
        laws = f"{self._law(f)} {self._law(g)}"
        masses = f"{self._mass(cell, f, f)} {self._mass(cell, f, g)}"
        return self.script.have(
            "integrated",
            f"0 <= {u} * ({a} * {a}) + {v} * ({r} * {r})",
            f"apply (slope {self._weight(cell)} {laws} _ _ {masses}); [intro; f_equal; ring|].",
            self._pointwise(self._conditions(cell)),
        )

    def _correlated(self, cell: int, f: Term, g: Term) -> str:
        masses = " ".join(self._mass(cell, *pair) for pair in ((f, f), (g, g), (f, g)))
        return f"(cauchy_schwarz {self._weight(cell)} {self._law(f)} {self._law(g)} {masses})"

    # An integral as a sum over the cells

    def _additivity(self, integral: Term, summands: list[MassTerm]) -> str:
        by_region: dict[Sides, list[MassTerm]] = {cell.sides: [] for cell in self.system.cells}
        for summand in summands:
            by_region[self.system.cells[summand[1]].sides].append(summand)

        def value(sides: Sides) -> Code:
            if sides in by_region:
                self._is_set(sides)
                return self._value(by_region[sides])
            return chain("+", CoqLevel.SUM, [value(part) for part in self._halves[sides]])

        conditions = [side.condition for sides in by_region for side in sides]
        name = self.printer.number(integral)
        return self.script.have(
            "additivity",
            f"{name} = {value(())}",
            f"unfold {name} at 1; by_cells.",
            "all: " + self._pointwise([*integral.args, *conditions]),
        )

    def _summands(self, integral: Term) -> list[MassTerm]:
        return [
            (coefficient, number, f, g)
            for number, cell in enumerate(self.system.cells)
            for coefficient, (f, g), tests in self.system.parts(self._forms[cell.sides][integral])
            if all(passed for test, passed in cell.tests if test in tests)
        ]

    @cached_property
    def _forms(self) -> dict[Sides, dict[Term, Polynomial]]:
        """The linear form that each integrand equals on each region."""
        facts, unknowns = self.system.facts, self.system.unknowns
        integrals = [f.source for f in facts if f.reason is Reason.ADDITIVITY and f.source]
        found = regions(integrals, lambda term: unknown(unknowns.index(term)), unknowns)
        return {sides: dict(zip(integrals, forms, strict=True)) for sides, forms in found}

    # The sets, and the masses of the cells

    @cached_property
    def _halves(self) -> dict[Sides, list[Sides]]:
        """The two parts of each region that is cut."""
        halves: dict[Sides, list[Sides]] = {}
        for cell in self.system.cells:
            for depth in range(len(cell.sides)):
                parts = halves.setdefault(cell.sides[:depth], [])
                if cell.sides[: depth + 1] not in parts:
                    parts.append(cell.sides[: depth + 1])
        return halves

    def _region(self, sides: Sides) -> str:
        if sides not in self._regions:
            member = self.printer.member(Term("and", [side.condition for side in sides]))
            self._regions[sides] = self.script.define("region", function_of_x(member))
        return self._regions[sides]

    def _is_set(self, sides: Sides) -> str:
        if sides not in self._are_sets:
            inside, outside = self._halves[sides[:-1]]
            regions = " ".join(map(self._region, (sides[:-1], inside, outside)))
            cut = self.script.have("cut", f"splits {regions}", *self._cut(sides[:-1], inside[-1]))
            self._are_sets[inside] = f"(proj1 {cut})"
            self._are_sets[outside] = f"(proj1 (proj2 {cut}))"
        return self._are_sets[sides]

    def _cut(self, whole: Sides, side: CutSide) -> list[str]:
        region, is_set = self._region(whole), self._is_set(whole)
        if side.constraint is None:
            name = self.printer.variables[side.condition.data]
            return [f"exact (split_by_set {region} {name} {is_set} {name}_is_set)."]
        parts = self.system.parts(side.constraint.polynomial)
        form = self._sum((c, self.printer.number(_integrand(f, g))) for c, (f, g), _ in parts)
        functions = map(function_of_x, (*map(self.printer.number, side.condition.args), form))
        lemma = f"split_by_order {region} {' '.join(map(str, functions))} {is_set}"
        return [
            f"apply ({lemma}); [is_integrable|].",
            self._pointwise([each.condition for each in (*whole, side)]),
        ]

    def _mass(self, number: int, f: Term, g: Term) -> str:
        """The hypothesis that the unknown for a mass is an integral that exists."""
        key = number, frozenset((f, g))
        if key not in self._masses:
            cell, name = self.system.cells[number], self._mass_name(number, f, g)
            integrand = function_of_x(self.printer.number(_integrand(f, g)))
            statement = f"over {self._region(cell.sides)} {self._test(cell)} {name} {integrand}"
            proof = f"is_mass {name} {self._is_set(cell.sides)}."
            self._masses[key] = self.script.have("mass", statement, proof)
        return self._masses[key]

    def _mass_name(self, cell: int, f: Term, g: Term) -> Code:
        return self.script.polynomial(self.system.mass(cell, f, g))

    def _test(self, cell: SpaceCell) -> Code:
        factors = [test if passed else 1 - test for test, passed in cell.tests]
        if not factors:
            return Code("unweighted")
        return function_of_x(self.printer.number(Term("mul", factors)))

    def _weight(self, cell: int) -> str:
        """A proof that the cell's weight is a test."""
        if not self.system.cells[cell].tests:
            return "unweighted_is_test"
        return f"(ltac:(is_weight) : is_test {self._test(self.system.cells[cell])})"

    def _cell(self, number: int) -> str:
        """The three arguments that give a cell to a lemma."""
        cell = self.system.cells[number]
        return f"{self._region(cell.sides)} {self._test(cell)} {self._weight(number)}"

    def _law(self, density: Term) -> str:
        return f"{self.printer.variables[density.data]}_is_law"

    def _value(self, summands: list[MassTerm]) -> Code:
        """A combination of masses, in the form that the tactic `linear` takes apart."""
        for _, cell, f, g in summands:
            self._mass(cell, f, g)
        return self._sum((c, self._mass_name(cell, f, g)) for c, cell, f, g in summands)

    def _sum(self, terms: Iterable[tuple[Polynomial, Code]]) -> Code:
        products = [
            code if c == ONE else chain("*", CoqLevel.PRODUCT, [self.script.polynomial(c), code])
            for c, code in terms
        ]
        return chain("+", CoqLevel.SUM, products or [Code("0")])

    # Reasoning at a point

    def _conditions(self, cell: int) -> list[Term]:
        return [side.condition for side in self.system.cells[cell].sides]

    def _pointwise(self, terms: Sequence[Expr]) -> str:
        """The tactic for a goal about each point of a region, in which these terms may occur."""
        return "; ".join(["at_point x", *self._roots(terms), "pointwise."])

    def _roots(self, terms: Sequence[Expr]) -> Iterator[str]:
        """Make a density the square of an unknown, and so each root a product."""
        rooted = self.system.rooted
        roots = {f: f"root_{number}" for number, f in enumerate(rooted, 1)}
        yield from (f"with_root {self._law(f)} x {root}" for f, root in roots.items())
        squares = {f: Code(f"{root} * {root}", CoqLevel.PRODUCT) for f, root in roots.items()}
        at_roots = replace(self.printer, given=squares)
        affinities = [_integrand(f, g) for i, f in enumerate(rooted) for g in rooted[i + 1 :]]
        inner = subterms(Term("and", [*terms, *affinities]), lambda term: term.op == "integral")
        for under in dict.fromkeys(radicand(term) for term in inner if term.is_pointwise):
            if under is None:
                continue
            real, densities = root_factors(under)
            value, lemma = " * ".join(roots[f] for f in densities), "plain_root"
            if real != 1:
                factor = self.printer.number(node("sqrt", real))
                value = f"{factor} * ({value})"
                lemma = f"(scaled_root {self.printer.number(real).argument})"
            root = at_roots.number(node("sqrt", under))
            yield f"replace ({root}) with ({value}) by is_root {lemma}"


def _integrand(f: Term, g: Term) -> Term:
    """What is integrated for a mass, if f is g, or else for an affinity."""
    ordered = sorted((f, g), key=lambda density: (density.data.name, density.data.serial))
    return f if f is g else node("sqrt", node("mul", *ordered))
