"""Polynomials on the cells as expressions that a person would write, the cells merged into sets."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import combinations, groupby
from typing import NamedTuple

from exactrisk.exact.errors import Undecided
from exactrisk.explain.proofs.ledger import Ledger
from exactrisk.kernel.cells import CutSide
from exactrisk.kernel.language import is_variable
from exactrisk.kernel.polynomial import ZERO, Degrees, Polynomial, constant
from exactrisk.terms.building import connected, minus, product_of, raised, sum_of
from exactrisk.terms.term import RELATIONS, Expr, Kind, Term, node, subterms
from exactrisk.terms.text import term_text

Cells = frozenset[int]

MOST_SETS_IN_A_MEET = 3


class SignedSet(NamedTuple):
    """A set or its complement; or else the weight t or 1 - t of a test."""

    term: Term
    is_positive: bool
    surely: Cells  # the cells that lie in it
    possibly: Cells  # those that meet it


class Intersection(NamedTuple):
    """Some cells that make up one intersection."""

    cells: Cells
    literals: Sequence[SignedSet]

    @property
    def region(self) -> Term:
        sets = [each for each in self.literals if not is_variable(each.term, Kind.TEST)]
        inside, outside = (
            [s.term for s in sets if s.is_positive == side] for side in (True, False)
        )
        parts = [connected("and", inside)] * bool(inside)
        parts += [node("not", connected("or", outside))] * bool(outside)
        return connected("and", parts)

    def integral(self, integrand: Expr) -> Term:
        tests = [each for each in self.literals if is_variable(each.term, Kind.TEST)]
        weights = [test.term if test.is_positive else 1 - test.term for test in tests]
        return node("integral", product_of([*weights, integrand]), self.region)


class Merger:
    def __init__(self, ledger: Ledger, named: Iterable[Term]) -> None:
        self._ledger, self._system, self._named = ledger, ledger.system, list(named)
        self._everywhere = frozenset(range(len(self._system.cells)))

    def parts(self, cells: Iterable[int]) -> Iterator[Intersection]:
        """Disjoint intersections of few sets that together are these cells."""
        rest = frozenset(cells)
        while rest:
            part = self._largest_part(min(rest), rest)
            rest -= part.cells
            yield part

    def comparison(self, side: CutSide) -> tuple[Expr, Expr, Fraction]:
        """x, y and c > 0 such that the side compares c*x with c*y, x being the larger."""
        assert side.constraint
        form = side.constraint.polynomial
        scale = min(abs(c) for _, c in form.terms)
        high, low = side.condition.args[:: 1 if side.condition.op == ">=" else -1]
        x, y = self.sides(form * constant(1 / scale))
        is_shorter = 3 * len(term_text(x) + term_text(y)) < 2 * len(
            term_text(high) + term_text(low)
        )
        return (x, y, scale) if is_shorter else (high, low, Fraction(1))

    def sides(self, polynomial: Polynomial) -> tuple[Expr, Expr]:
        """Its positive terms and its negative ones, of which it is the difference."""
        terms = list(self._terms(polynomial))
        return sum_of(t for s, t in terms if s > 0), sum_of(t for s, t in terms if s < 0)

    def written(self, polynomial: Polynomial) -> Expr:
        return signed_sum(sorted(self._terms(polynomial), key=lambda term: -term[0]))

    def _terms(self, polynomial: Polynomial) -> Iterator[tuple[int, Expr]]:
        """Each term with its sign. Those that differ only in the cell of a mass become one."""
        groups: dict[tuple[Polynomial, Degrees, Expr | None], list[int]] = {}
        for monomial, coefficient in self._collected(polynomial):
            masses = [x for x in monomial if x in self._masses and monomial.count(x) == 1]
            integrand, cell = self._masses[masses[-1]] if masses else (None, 0)
            rest = tuple(x for x in monomial if x not in masses[-1:])
            groups.setdefault((coefficient, rest, integrand), []).append(cell)
        for (coefficient, monomial, integrand), cells in groups.items():
            sign = 1 if coefficient.terms[0][1] > 0 else -1
            parts = [(sign * c, list(self._powers(m))) for m, c in coefficient.terms]
            factor = signed_sum(
                (1 if c > 0 else -1, product_of([abs(c), *rest])) for c, rest in parts
            )
            factors = [factor, *self._powers(monomial)]
            if integrand is None:
                yield sign, product_of(factors)
            else:
                yield from (
                    (sign, product_of([*factors, p.integral(integrand)])) for p in self.parts(cells)
                )

    def _collected(self, polynomial: Polynomial) -> Iterator[tuple[Degrees, Polynomial]]:
        """Each product of masses or densities once, with its coefficient, as in (1 - p)*F2(S)."""
        found: dict[tuple[Degrees, Degrees], list[tuple[Degrees, Fraction]]] = {}
        for monomial, c in polynomial.terms:
            of_laws = tuple(x for x in monomial if self._rank(x)[0])
            reals = tuple(x for x in monomial if x not in of_laws)
            # Only given reals go in a bracket: a root stays a term of its own, as a constant does.
            apart = tuple(x for x in reals if self._rank(x)[1] or not of_laws)
            found.setdefault((apart, of_laws), []).append(
                (tuple(x for x in reals if x not in apart), c)
            )
        for (apart, of_laws), terms in found.items():
            yield apart + of_laws, Polynomial.of(terms)

    def _powers(self, monomial: Degrees) -> Iterator[Expr]:
        """The reals come first. Two roots of densities are one density, or one root."""
        unknowns = self._system.unknowns
        roots = [unknowns[x].args[0] for x in monomial if unknowns[x].is_pointwise]
        reals = sorted((x for x in monomial if not unknowns[x].is_pointwise), key=self._rank)
        for x, run in groupby(reals):
            base, exponent = unknowns[x], len(list(run))
            if x in self._masses:
                integrand, cell = self._masses[x]
                base = next(self.parts([cell])).integral(integrand)
            yield raised(base, Fraction(exponent))
        if roots:
            yield roots[0] if roots[0] is roots[1] else node("sqrt", Term("mul", roots))

    def _rank(self, x: int) -> tuple[bool, bool, int]:
        term = self._system.unknowns[x]
        return any(each.is_pointwise for each in term.variables), term.op != "variable", x

    @cached_property
    def _masses(self) -> dict[int, tuple[Expr, int]]:
        """The integrand and the cell of each unknown that is a mass."""
        system = self._system
        pairs = [*((f, f) for f in system.densities), *combinations(system.rooted, 2)]
        return {
            system.mass(cell, f, g).terms[0][0][0]: (f if f is g else node("sqrt", f * g), cell)
            for cell in self._everywhere
            for f, g in pairs
        }

    def _largest_part(self, cell: int, within: Cells) -> Intersection:
        around = [literal for literal in self._literals if cell in literal.surely]
        sizes = range(MOST_SETS_IN_A_MEET + 1)
        choices = (chosen for size in sizes for chosen in combinations(around, size))
        parts = filter(None, (self._part(chosen, within) for chosen in choices))
        if best := max(parts, key=lambda part: len(part.cells), default=None):
            return best
        for literal in reversed(around.copy()):
            if self._part(fewer := [other for other in around if other is not literal], within):
                around = fewer
        return self._part(around, within) or Intersection(frozenset([cell]), around)

    def _part(self, literals: Sequence[SignedSet], within: Cells) -> Intersection | None:
        surely = self._everywhere.intersection(*(each.surely for each in literals))
        possibly = self._everywhere.intersection(*(each.possibly for each in literals))
        return Intersection(surely, literals) if surely == possibly and surely <= within else None

    @cached_property
    def _literals(self) -> list[SignedSet]:
        """The user's sets first, so that of two ways to name a set, theirs is taken."""
        found: dict[tuple[Cells, Cells], SignedSet] = {}
        for term, surely, possibly in self._sets():
            opposite = self._everywhere - possibly, self._everywhere - surely
            found.setdefault((surely, possibly), SignedSet(term, True, surely, possibly))
            found.setdefault(opposite, SignedSet(term, False, *opposite))
        return list(found.values())

    def _sets(self) -> Iterator[tuple[Term, Cells, Cells]]:
        system = self._system
        stated = subterms(Term("and", [each.args[1] for each in self._ledger.integrals]))
        sides = dict.fromkeys(side for cell in system.cells for side in cell.sides)
        candidates = [*self._named, *(t for t in stated if t.op in RELATIONS and t.is_pointwise)]
        for side in sides:
            if side.condition.op == ">=":
                candidates.append(node(">=", *self.comparison(side)[:2]))
            elif side.condition.op == "variable":
                candidates.append(side.condition)
        for term in dict.fromkeys(candidates):
            with suppress(Undecided):  # a set of which this step does not speak
                forms = self._ledger.integrands(node("integral", system.densities[0], term))
                surely = frozenset(cell for cell, each in enumerate(forms) if ZERO not in each)
                yield term, surely, frozenset(c for c, each in enumerate(forms) if each != {ZERO})
        for test, _ in system.cells[0].tests:
            passed = frozenset(c for c in self._everywhere if (test, True) in system.cells[c].tests)
            yield test, passed, passed


def signed_sum(terms: Iterable[tuple[int, Expr]]) -> Expr:
    result: Expr = Fraction(0)
    for sign, term in terms:
        result = minus(result, term) if sign < 0 else sum_of([result, term])
    return result
