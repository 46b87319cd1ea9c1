"""The tactics of one step of a proof, and the names that they have introduced."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import groupby

from exactrisk.certificates.coq.printing import (
    Code,
    CoqLevel,
    Printer,
    chain,
    conjunction,
    disjunction,
    rational,
)
from exactrisk.kernel.facts import System
from exactrisk.kernel.polynomial import Clause, Constraint, Degrees, Polynomial
from exactrisk.terms.term import Term

_SIGNS = {">": "<", ">=": "<=", "=": "="}


class Script:
    """The tactics of a step. Definitions go first, so that they are in scope in every branch."""

    def __init__(self, system: System, in_full: Printer, known: Mapping[Term, str]) -> None:
        self.system = system
        self.in_full = in_full
        self.printer = replace(in_full, name_of=self._name_of)
        self.known = known  # the hypothesis that states each assumption and each earlier step
        self._definitions: list[str] = []
        self._tactics: list[str] = []
        self._names: dict[Term, str] = {}
        self._counts: Counter[str] = Counter()

    @property
    def lines(self) -> list[str]:
        return [*self._definitions, *self._tactics]

    def fresh(self, stem: str) -> str:
        """A name that no variable has, since those with an underscore end in a prime."""
        self._counts[stem] += 1
        return f"{stem}_{self._counts[stem]}"

    def define(self, stem: str, value: Code) -> str:
        name = self.fresh(stem)
        self._definitions.append(f"pose ({name} := {value}).")
        return name

    def write(self, *lines: str) -> None:
        self._tactics += lines

    def have(self, stem: str, statement: Code | str, *proof: str) -> str:
        """Prove a statement by these sentences, and give the name of the new hypothesis."""
        name = self.fresh(stem)
        self.write(f"assert ({name} : {statement}).", *braced(proof))
        return name

    def restated(self, condition: Term, proof: str) -> str:
        """A proof of a condition, as a proof of the same condition written with the names."""
        return f"({proof} : {self.printer.proposition(condition)})"

    def polynomial(self, polynomial: Polynomial) -> Code:
        terms = sorted(polynomial.terms, key=lambda term: term[1] < 0)
        if not terms:
            return Code("0")
        total = self._monomial(*terms[0])
        for monomial, coefficient in terms[1:]:
            sign = "+" if coefficient > 0 else "-"
            total = chain(sign, CoqLevel.SUM, [total, self._monomial(monomial, abs(coefficient))])
        return total

    def clause(self, clause: Clause) -> Code:
        if isinstance(clause, Constraint):
            sign = _SIGNS[clause.relation]
            return Code(f"0 {sign} {self.polynomial(clause.polynomial)}", CoqLevel.RELATION)
        options = (conjunction(map(self.clause, option)) for option in clause.options)
        return disjunction(options)

    def _monomial(self, monomial: Degrees, coefficient: Fraction) -> Code:
        factors = [] if coefficient == 1 and monomial else [rational(coefficient)]
        for number, repeats in groupby(monomial):
            term = self.system.unknowns[number]
            # The printer would write the unknown 1/x as 1 times its name.
            base = Code(self._name_of(term)) if term.op == "div" else self.printer.number(term)
            factors += [base] * len(list(repeats))
        return chain("*", CoqLevel.PRODUCT, factors)

    def _name_of(self, term: Term) -> str:
        if term not in self._names:
            self._names[term] = self.define("u", self.printer.definition(term))
        return self._names[term]


def by_arithmetic(*premises: str) -> str:
    """The sentence that proves a goal which is a linear consequence of the premises."""
    return f"generalize {' '.join(premises)}; arithmetic." if premises else "arithmetic."


def braced(lines: Iterable[str]) -> list[str]:
    """The proof of one goal, between braces."""
    first, *rest = lines
    block = [f"{{ {first}", *(f"  {line}" for line in rest)]
    return [*block[:-1], f"{block[-1]} }}"]
