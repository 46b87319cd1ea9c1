"""The steps of an argument about signs, as data."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from exactrisk.algebra.signs import RELATION_OF, Signs
from exactrisk.terms.term import FALSE, TRUE, Expr, Term, node


class Method(StrEnum):
    """How a finding follows from its supports. The values complete "proved by ..."."""

    VALUE = "evaluation"
    READING = "reading off signs"
    IDENTITY = "an identity"
    FACTORS = "the signs of factors"
    CASES = "cases"
    ROOTS = "isolating roots"
    ROLLE = "Rolle's theorem"
    MONOTONE = "the sign of a derivative"
    CONCAVE = "the sign of a second derivative"
    PERIOD = "periodicity"
    LOGARITHM = "taking logarithms"
    SQUARE = "squaring"
    BISECTION = "ball bisection"
    CERTIFICATE = "a certificate"
    EMPTY = "a contradiction"


@dataclass(frozen=True, eq=False)
class Finding:
    """Wherever the conditions in `where` hold and `expr` is defined, it has one of these signs."""

    expr: Expr
    signs: Signs
    where: Sequence[Term]
    method: Method
    supports: Sequence[Finding] = ()
    note: object = None  # the variable that was moved, a sign table, a count of boxes or a Proof

    @property
    def conclusion(self) -> Term:
        if self.signs in RELATION_OF:
            return node(RELATION_OF[self.signs], self.expr, 0)
        return TRUE if self.signs else FALSE

    def steps(self) -> Iterator[Finding]:
        """Each finding of the argument once, after its supports."""
        seen: set[Finding] = set()

        def visit(finding: Finding) -> Iterator[Finding]:
            if finding not in seen:
                seen.add(finding)
                for support in finding.supports:
                    yield from visit(support)
                yield finding

        return visit(self)

    def __repr__(self) -> str:
        place = f" for {', '.join(map(repr, self.where))}" if self.where else ""
        return f"{self.conclusion}{place}, by {self.method}"
