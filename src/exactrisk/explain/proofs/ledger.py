"""The check of what a proof displays: each expression is read back, as a polynomial on the cells.

Whatever rewrites a certificate for the reader may be clever, since nothing is shown before it
has passed here.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache

from exactrisk.exact.errors import Inconsistent
from exactrisk.kernel.cells import regions
from exactrisk.kernel.facts import Reason, System
from exactrisk.kernel.language import expanded
from exactrisk.kernel.polynomial import ZERO, Either, Polynomial, constant, product, total, unknown
from exactrisk.terms.term import Expr, Term
from exactrisk.terms.text import term_text


class Ledger:
    def __init__(self, system: System) -> None:
        self.system = system
        self._numbers = {term: number for number, term in enumerate(system.unknowns)}
        additivity = [fact for fact in system.facts if fact.reason is Reason.ADDITIVITY]
        self.integrals = [fact.source for fact in additivity if fact.source]
        self._sums = {
            self._numbers[integral]: self._atom(integral) - clause.polynomial
            for integral, fact in zip(self.integrals, additivity, strict=True)
            for clause in fact.formula
            if not isinstance(clause, Either) and clause.polynomial != ZERO
        }
        self.integrands = cache(self._integrands)

    def polynomial(self, expr: Expr) -> Polynomial:
        """An expression multiplied out, with the statement's own integrals kept whole."""
        return expanded(expr, self._atom)

    def on_cells(self, polynomial: Polynomial) -> Polynomial:
        """The same, with each integral split into its parts."""

        def factor(x: int) -> Polynomial:
            return self.on_cells(self._sums[x]) if x in self._sums else unknown(x)

        return total(product([constant(c), *map(factor, m)]) for m, c in polynomial.terms)

    def require_equal(self, shown: Expr, parts: Iterable[Polynomial]) -> None:
        """Raises Inconsistent unless the expression is the sum of the parts, identically."""
        if self.on_cells(self.polynomial(shown) - total(parts)) != ZERO:
            raise Inconsistent(f"{term_text(shown, 120)} is not what the certificate has")

    def _atom(self, term: Term) -> Polynomial:
        if term in self._numbers:
            return unknown(self._numbers[term])
        if term.op != "integral":
            raise Inconsistent(f"{term_text(term, 120)} is no part of the certificate")
        forms = self.integrands(term)
        if any(len(each) > 1 for each in forms):
            raise Inconsistent(f"{term_text(term, 120)} cuts through a cell")
        return total(self.system.integrated(form, cell) for cell, (form,) in enumerate(forms))

    def _integrands(self, integral: Term) -> Sequence[set[Polynomial]]:
        """The linear forms that the integrand takes on each cell: 0 outside the region."""
        found: dict[tuple[object, ...], set[Polynomial]] = {
            c.sides: set() for c in self.system.cells
        }
        # Coming last, it can only cut further the parts that the statement's own integrals make.
        for sides, forms in regions([*self.integrals, integral], self._atom, self.system.unknowns):
            start = next(sides[:n] for n in range(len(sides) + 1) if sides[:n] in found)
            found[start].add(forms[-1])
        return [found[cell.sides] for cell in self.system.cells]
