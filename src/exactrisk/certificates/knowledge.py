"""What is known on one branch of a proof, with the solvable equations substituted."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from exactrisk.certificates.algebra import (
    SolvedUnknown,
    cancelling,
    reduced_by,
    solved,
    unknowns_of,
)
from exactrisk.kernel.certificate import FactProduct, Sum
from exactrisk.kernel.facts import Fact, Reason, System
from exactrisk.kernel.polynomial import Clause, Constraint, Either, Polynomial, total
from exactrisk.terms.term import Term, subterms


@dataclass(frozen=True)
class Knowledge:
    system: System
    masses: frozenset[int]  # the unknowns that depend on the laws, as against the parameters
    wholes: frozenset[int]  # those that are made of others: integrals, min, max and abs
    of_cells: frozenset[Clause]  # the facts that hold whatever the statement says
    substitutions: tuple[SolvedUnknown, ...] = ()
    constraints: Mapping[Constraint, Polynomial] = field(default_factory=dict)  # each as reduced
    eithers: Mapping[Either, Reason] = field(default_factory=dict)  # those not yet split

    @staticmethod
    def of(system: System, facts: Iterable[Fact]) -> Knowledge:
        masses = frozenset(x for x, term in enumerate(system.unknowns) if depends_on_laws(term))
        # Integrals go first, so that every later equation is solved in terms of cells.
        facts = sorted(facts, key=lambda fact: fact.reason is not Reason.ADDITIVITY)
        integrals = {fact.source for fact in facts if fact.reason is Reason.ADDITIVITY}
        wholes = frozenset(
            x
            for x, term in enumerate(system.unknowns)
            if term in integrals or term.op in ("min", "max", "abs")
        )
        of_cells = frozenset(clause for fact in facts if fact.cells for clause in fact.formula)
        return Knowledge(system, masses, wholes, of_cells)._with(
            (clause, fact.reason) for fact in facts for clause in fact.formula
        )

    def reduced(self, polynomial: Polynomial) -> Polynomial:
        return reduced_by(self.substitutions, polynomial)

    def given(self, *clauses: Clause) -> Knowledge:
        return self._with((clause, Reason.ASSUMPTION) for clause in clauses)

    def in_case(self, either: Either, option: Iterable[Clause]) -> Knowledge:
        rest = {other: reason for other, reason in self.eithers.items() if other is not either}
        return replace(self, eithers=rest)._with((each, self.eithers[either]) for each in option)

    def given_of_cells(self, constraints: Collection[Constraint]) -> Knowledge:
        return replace(self, of_cells=self.of_cells.union(constraints)).given(*constraints)

    def about(self, unknowns: set[int]) -> Knowledge:
        """The same knowledge, cut down to the constraints that have no masses besides these."""
        known = [*(each.equation for each in self.substitutions), *self.constraints]
        kept = (each for each in known if unknowns_of(each.polynomial) & self.masses <= unknowns)
        return replace(self, substitutions=(), constraints={}, eithers={}).given(*kept)

    def without(self, constraints: Collection[Constraint]) -> Knowledge:
        rest = {each: now for each, now in self.constraints.items() if each not in constraints}
        return replace(self, constraints=rest)

    def completed(
        self, products: list[FactProduct], multiples: list[tuple[Polynomial, Constraint]]
    ) -> Sum:
        """A sum that is 0 after the substitutions, with the multiples that make it 0 as written."""
        terms = [multiplier * equation.polynomial for multiplier, equation in multiples]
        rest = total([*terms, *(each.polynomial for each in products)])
        return Sum(tuple(products), (*multiples, *cancelling(self.substitutions, rest)))

    def _with(self, clauses: Iterable[tuple[Clause, Reason]]) -> Knowledge:
        substitutions = self.substitutions
        constraints, eithers = dict(self.constraints), dict(self.eithers)
        for clause, reason in clauses:
            if isinstance(clause, Either):
                eithers.setdefault(clause, reason)
                continue
            reduced = reduced_by(substitutions, clause.polynomial)
            if clause.relation == "=" and (found := solved(clause, reduced, self.wholes)):
                substitutions += (found,)
                constraints = {each: found.applied(now) for each, now in constraints.items()}
            else:
                constraints[clause] = reduced
        return replace(self, substitutions=substitutions, constraints=constraints, eithers=eithers)


def depends_on_laws(term: Term) -> bool:
    return any(each.op in ("integral", "implicit") for each in subterms(term))
