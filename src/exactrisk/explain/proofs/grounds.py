"""What is known at a point of a proof: each fact as the reader sees it, with its reason."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from exactrisk.exact.errors import Inconsistent
from exactrisk.explain.document import Inline
from exactrisk.explain.proofs.ledger import Ledger
from exactrisk.explain.proofs.merging import Merger, signed_sum
from exactrisk.explain.proofs.names import Names
from exactrisk.kernel.cells import CutSide
from exactrisk.kernel.check import CheckedStep
from exactrisk.kernel.facts import Fact, Reason
from exactrisk.kernel.polynomial import Clause, Clauses, Constraint, Either, Polynomial, constant
from exactrisk.terms.building import connected, minus, product_of
from exactrisk.terms.term import NEGATED, RELATIONS, Expr, Term, node, subterms

Wording = Sequence[Inline]

_DEFINED = {"sqrt": "square root", "pow": "power"}


@dataclass(frozen=True)
class Factor:
    """An expression of which the ledger has confirmed that it is > 0, >= 0 or = 0."""

    expr: Expr
    relation: str
    statement: Wording  # what makes it so, such as a > 0; nothing for a probability
    reason: Wording  # such as "by assumption"
    scale: Fraction = Fraction(1)  # what the certificate has is this multiple of it


class Grounds:
    def __init__(self, step: CheckedStep, names: Names, labels: Mapping[Term, str]) -> None:
        """`labels` says how to cite each earlier step and lemma, as in "by step 1"."""
        self.ledger, self.names = Ledger(step.system), names
        self.merger = Merger(self.ledger, names.sets)
        self.facts = {c: f for c, f in step.cited.items() if f.reason is not Reason.DENIAL}
        self._labels = labels
        self._local: dict[Clause, Wording] = {}
        self._spelt: dict[Polynomial, tuple[Expr, Expr]] = {}
        self._stated: dict[Constraint, Term] = {}
        for source in (step.step.claim, *(fact.source for fact in self.facts.values())):
            self._note_comparisons(source)

    def given(self, clauses: Iterable[Clause], *reason: Inline) -> Self:
        more = copy(self)
        more._local = dict.fromkeys(clauses, reason) | self._local
        return more

    def with_square(self, cell: int, weights: Sequence[Polynomial]) -> Self:
        """The fact that follows a chord: the integral of a square is not negative."""
        system = self.ledger.system
        signs = [-1 if all(c < 0 for _, c in weight.terms) else 1 for weight in weights]
        terms = [
            (sign, product_of([self.merger.written(constant(sign) * weight), node("sqrt", f)]))
            for sign, weight, f in zip(signs, weights, system.rooted, strict=True)
            if weight.terms
        ]
        base = signed_sum(sorted(terms, key=lambda term: -term[0]))
        chord, part = system.chord(cell, weights), next(self.merger.parts([cell]))
        self._spelt[chord.polynomial] = part.integral(node("pow", base, 2)), Fraction(0)
        return self.given([chord], "as the integral of a square")

    def kind(self, clause: Clause) -> Reason | None:
        """Its kind is None if it holds only in a case, or was shown on the way."""
        return self.facts[clause].reason if clause in self.facts else None

    def sides(self, polynomial: Polynomial) -> tuple[Expr, Expr]:
        high, low = self._spelt.get(polynomial) or self.merger.sides(polynomial)
        self.ledger.require_equal(minus(high, low), [polynomial])
        return high, low

    def condition(self, formula: Clauses) -> Term:
        return connected("and", [self._condition(clause) for clause in formula])

    def _condition(self, clause: Clause) -> Term:
        if isinstance(clause, Constraint):
            high, low = self.sides(clause.polynomial)
            return self._stated.get(clause) or node(clause.relation, high, low)
        if equation := equation_denied_by(clause):
            return node("!=", *self.sides(equation.polynomial))
        return Term("or", [self.condition(option) for option in clause.options])

    def factor(self, constraint: Constraint) -> Factor:
        reason, polynomial, scale = self.reason(constraint), constraint.polynomial, Fraction(1)
        if polynomial.terms and polynomial not in self._spelt:
            scale = min(abs(c) for _, c in polynomial.terms)
            constraint = Constraint(polynomial * constant(1 / scale), constraint.relation)
        statement = self.names.math(self.condition((constraint,)))
        expr = minus(*self.sides(constraint.polynomial))
        return Factor(expr, constraint.relation, [statement], reason, scale)

    def reason(self, clause: Clause) -> Wording:
        """Raises Inconsistent if the clause is not known here."""
        if clause not in self.facts:
            if clause not in self._local:
                raise Inconsistent("a step uses a fact that is not known at that point")
            return self._local[clause]
        fact = self.facts[clause]
        match fact.reason:
            case Reason.ASSUMPTION:
                return ["by assumption"]
            case Reason.EARLIER | Reason.LEMMA if fact.source:
                return [self._labels.get(fact.source, "as was shown above")]
            case Reason.DEFINITION:
                return [_definition(fact)]
            case Reason.CAUCHY_SCHWARZ if len(set(fact.cells)) == 1:
                return ["by the Cauchy–Schwarz inequality"]
            case Reason.CAUCHY_SCHWARZ:
                return ["by Cauchy–Schwarz on each set and the inequality of the means"]
            case Reason.SLOPE:
                return ["because ", *self._holds_on(fact), " (take roots, integrate and square)"]
            case Reason.SIDE | Reason.STRICT:
                return ["because ", *self._holds_on(fact)]
            case Reason.TOTAL:
                return ["because each law has total mass 1"]
        return ["as the integrand is not negative"]

    def integrand_of(self, constraint: Constraint) -> object:
        """Facts with the same answer integrate one function over different cells. Else None."""
        if self.kind(constraint) is Reason.MASS:
            return self.facts[constraint].densities
        if self.kind(constraint) is Reason.SIDE and (
            side := self._side(self.facts[constraint]).constraint
        ):
            return side.polynomial
        return None

    def merged(self, constraints: Sequence[Constraint]) -> Iterator[Factor]:
        """The sum of facts that have one integrand, as its integrals over few sets."""
        on_cell = {self.facts[each].cells[0]: each for each in constraints}
        fact, scale = self.facts[constraints[0]], Fraction(1)
        if fact.reason is Reason.SIDE:
            high, low, scale = self.merger.comparison(self._side(fact))
            integrand = minus(high, low)
        else:
            f, g = fact.densities
            integrand = f if f is g else node("sqrt", f * g)
        for part in self.merger.parts(on_cell):
            integral = part.integral(integrand)
            if not part.cells <= on_cell.keys():
                raise Inconsistent("a set takes in a cell on which its inequality is not known")
            self.ledger.require_equal(scale * integral, (on_cell[c].polynomial for c in part.cells))
            statement: Wording = []
            if fact.reason is Reason.SIDE:
                holds = self.names.math(node(">=", high, low))
                statement = [holds, " on ", self.names.set_math(part.region)]
            yield Factor(integral, ">=", statement, [], scale)

    def _side(self, fact: Fact) -> CutSide:
        sides = self.ledger.system.cells[fact.cells[0]].sides
        return next(side for side in sides if side.condition is fact.source)

    def _holds_on(self, fact: Fact) -> Wording:
        side = self._side(fact)
        relation = ">" if fact.reason is Reason.STRICT else ">="
        holds = self.names.math(node(relation, *self.merger.comparison(side)[:2]))
        return [holds, " on ", self.names.set_math(next(self.merger.parts(fact.cells)).region)]

    def _note_comparisons(self, source: Term | None) -> None:
        """A constraint that the statement has is shown as it was written there."""
        if source is None or source.is_pointwise:
            return
        for term in subterms(source, is_leaf=lambda term: term.op not in ("and", "or", "not")):
            if term.op in RELATIONS:
                for x, y in (term.args, term.args[::-1]):
                    self._spelt.setdefault(self.ledger.polynomial(minus(x, y)), (x, y))
                for relation in (term.op, NEGATED[term.op]):
                    if relation != "!=":
                        stated = node(relation, *term.args)
                        (constraint,) = self.ledger.system.formula(stated)
                        assert isinstance(constraint, Constraint)
                        self._stated.setdefault(constraint, stated)


def equation_denied_by(clause: Clause) -> Constraint | None:
    """p = 0, if the clause is p > 0 or p < 0."""
    match clause:
        case Either(((Constraint(polynomial),), _)):
            equation = Constraint(polynomial, "=")
            return equation if equation.negated() == clause else None
    return None


def _definition(fact: Fact) -> str:
    assert fact.source
    for term in subterms(fact.source, lambda term: term.op not in ("or", *RELATIONS)):
        if term.op in ("min", "max", "abs"):
            return f"by the definition of {term.op}"
        if term.op in _DEFINED:
            return f"as for any {_DEFINED[term.op]}"
    return "as for any integers" if fact.source.op == "or" else "by definition"
