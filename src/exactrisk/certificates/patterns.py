"""Constraints whose proofs follow a fixed pattern, so that they need no search."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

from exactrisk.certificates.algebra import coefficients, degree, monic, unknowns_of
from exactrisk.certificates.knowledge import Knowledge
from exactrisk.kernel.certificate import CaseAnalysis, Certificate, FactProduct, Sum
from exactrisk.kernel.polynomial import (
    ONE,
    Constraint,
    Polynomial,
    constant,
    product,
    total,
    unknown,
)
from exactrisk.terms.term import Term, node

MOST_PAIRED_CELLS = 4


@dataclass(frozen=True)
class Inverse:
    """The unknown x, which stands for 1/divisor."""

    x: int
    divisor: Polynomial
    definition: Constraint  # x*divisor - 1 = 0
    users: list[Constraint]  # the other constraints that have it

    @property
    def cannot_be_zero(self) -> Sum:
        """The contradiction that follows from divisor = 0."""
        is_zero = Constraint(self.divisor, "=")
        return Sum(
            (FactProduct(Fraction(1), ()),), ((ONE, self.definition), (-unknown(self.x), is_zero))
        )

    def sign(self, known: Knowledge) -> Constraint | None:
        """A known constraint that makes the divisor positive, or negative."""
        divisor = monic(known.reduced(self.divisor))
        strict = ((c, p) for c, p in known.constraints.items() if c.relation == ">")
        return next(
            (c for c, p in strict if len(p.terms) == len(divisor.terms) and monic(p) == divisor),
            None,
        )


def next_inverse(known: Knowledge) -> Inverse | None:
    """The outermost division that some constraint still has."""
    system = known.system
    definitions = {
        x: system.formula(node("=", term * term.args[1], 1))[0]
        for x, term in enumerate(system.unknowns)
        if term.op == "div"
    }
    others = [
        (c, unknowns_of(p)) for c, p in known.constraints.items() if c not in definitions.values()
    ]
    for x, definition in reversed(definitions.items()):
        users = [constraint for constraint, unknowns in others if x in unknowns]
        if users and isinstance(definition, Constraint) and definition in known.constraints:
            divisor = coefficients(definition.polynomial, x)[1]
            if known.reduced(divisor).value is None and x not in unknowns_of(
                known.reduced(divisor)
            ):
                return Inverse(x, divisor, definition, users)
    return None


def cleared(
    known: Knowledge, inverse: Inverse, sign: Constraint
) -> Iterator[tuple[Constraint, Certificate]]:
    """Each constraint that has the inverse, multiplied through by a power of the divisor."""
    positive, divisor = known.constraints[sign], known.reduced(inverse.divisor)
    scale = constant(positive.terms[-1][1] / divisor.terms[-1][1])
    one = unknown(inverse.x) * divisor
    for constraint in inverse.users:
        parts = coefficients(known.constraints[constraint], inverse.x)
        k = len(parts) - 1
        terms = [
            product([part, *[scale] * k, *[divisor] * (k - i)]) for i, part in enumerate(parts)
        ]
        # one^i - 1 = (one - 1)*(1 + one + ... + one^(i - 1))
        rest = total(term * product([one] * j) for i, term in enumerate(terms) for j in range(i))
        lemma = Constraint(total(terms), constraint.relation)
        denial = lemma.negated()
        if isinstance(denial, Constraint):
            products = [(denial,), (constraint, *[sign] * k)]
            proof = [FactProduct(Fraction(1), factors) for factors in products]
            yield lemma, known.completed(proof, [(-rest, inverse.definition)])
            continue
        branches = []
        for side, (option,) in zip((ONE, -ONE), denial.options, strict=True):
            assert isinstance(option, Constraint)
            multiples = [
                (-side * product([positive] * k), constraint),
                (side * rest, inverse.definition),
            ]
            branches.append(known.completed([FactProduct(Fraction(1), (option,))], multiples))
        yield lemma, CaseAnalysis(denial, tuple(branches))


def weighted_pairs(known: Knowledge) -> Iterator[tuple[Constraint, Certificate]]:
    """u^2*a*a' + v^2*b*b' >= 2*u*v*r*r' for two cells, where a cut compares u*f1 with v*f2."""
    system = known.system
    if len(system.cells) > MOST_PAIRED_CELLS:
        return
    for f, g in combinations(system.rooted, 2):
        cells = [
            [system.mass(cell, *pair) for pair in ((f, f), (g, g), (f, g))]
            for cell in range(len(system.cells))
        ]
        for u, v in _slopes(known, (f, g)):
            for one, other in combinations(cells, 2):
                yield _weighted_pair(u, v, one, other)


def _slopes(known: Knowledge, pair: tuple[Term, Term]) -> list[tuple[Polynomial, Polynomial]]:
    roots = [known.system.unknowns.index(node("sqrt", f)) for f in pair]
    found: dict[tuple[Polynomial, Polynomial], None] = {}
    for cell in known.system.cells:
        for side in cell.sides:
            form = side.constraint.polynomial if side.constraint else ONE
            if all(degree(form, [x]) == 2 for x in roots):
                u, v = (coefficients(monic(form), x)[2] for x in roots)
                found[u, -v] = None
    return [(u, v) for u, v in found if u != v]


def _weighted_pair(
    u: Polynomial, v: Polynomial, one: list[Polynomial], other: list[Polynomial]
) -> tuple[Constraint, Certificate]:
    """One inequality of `weighted_pairs`, with its proof.

    If x + y < z with x, y >= 0, then 4*x*y <= (x + y)^2 < z^2, against Cauchy-Schwarz.
    """
    (a, b, r), (c, d, s) = one, other
    x, y = u * u * a * c, v * v * b * d
    lemma = Constraint(x + y - constant(2) * u * v * r * s, ">=")
    denial = Constraint(-lemma.polynomial, ">")

    def term(weight: int, root: Polynomial, *masses: Polynomial, times: int = 0) -> FactProduct:
        factors = (*[denial] * times, *(Constraint(mass, ">=") for mass in masses))
        return FactProduct(Fraction(weight), factors, root)

    return lemma, Sum(
        (
            term(1, ONE, times=2),
            term(2, u, a, c, times=1),
            term(2, v, b, d, times=1),
            term(1, x - y),
            term(4, u * v, a * b - r * r, c, d),
            term(4, u * v * r, c * d - s * s),
        )
    )
