"""A conjunction of sign constraints, with what can be read off it at once."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from exactrisk.algebra.digits import floor
from exactrisk.algebra.effort import attempt
from exactrisk.algebra.facts import Facts
from exactrisk.algebra.normal_form import is_transcendental
from exactrisk.algebra.polynomials import Exponent, coefficients, monomial
from exactrisk.algebra.rewrites import Algebra
from exactrisk.functions.catalogue import rising_function
from exactrisk.kernel.intervals import WHOLE, Interval, beside, interval, of_signs
from exactrisk.kernel.signs import (
    ALLOWED,
    ANY,
    NEGATIVE,
    NOT_ZERO,
    POSITIVE,
    RELATION_OF,
    ZERO,
    Signs,
    opposite,
    power_signs,
    product,
)
from exactrisk.terms.domains import is_whole
from exactrisk.terms.term import (
    TRUE,
    Expr,
    Kind,
    Term,
    Variable,
    node,
    replaced,
    term_for,
    variables_of,
)


class Bound(NamedTuple):
    """`variable - value` has one of these signs."""

    variable: Variable
    value: Expr
    signs: Signs

    @property
    def is_open(self) -> bool:
        return 0 not in self.signs


def in_order(variables: Iterable[Variable]) -> list[Variable]:
    return sorted(variables, key=lambda variable: (abs(variable.serial), variable.name))


@dataclass(frozen=True, eq=False)
class Region(Facts):
    """The points at which each constraint is defined and holds. Regions grow from one root.

    An equation that can be solved is kept in `values`, and its variable occurs nowhere else.
    """

    oracle: Callable[[Expr, Region], Signs]  # the prover at a small effort, for the rewrites
    root: Region | None = None
    constraints: dict[Term, Signs] = field(default_factory=dict)
    bounds: tuple[Bound, ...] = ()  # consequences of the constraints
    values: dict[Term, Expr] = field(default_factory=dict)
    is_void: bool = False  # it was seen to be empty

    @cached_property
    def memory(self) -> dict[Any, Any]:
        """What has been worked out for this region."""
        return {}

    @cached_property
    def algebra(self) -> Algebra:
        return Algebra(self.signs)

    @cached_property
    def variables(self) -> frozenset[Variable]:
        return frozenset().union(*(term.variables for term in self.constraints))

    @cached_property
    def conditions(self) -> list[Term]:
        equations = [node("=", name, value) for name, value in self.values.items()]
        return equations + [
            node(RELATION_OF[signs], term, 0) for term, signs in self.constraints.items()
        ]

    @cached_property
    def intervals(self) -> dict[Term, Interval]:
        known = {term: of_signs(signs) for term, signs in self.constraints.items()}
        ordered = sorted(self.bounds, key=lambda bound: len(variables_of(bound.value)))
        for variable, value, signs in ordered + [b for b in ordered if variables_of(b.value)]:
            allowed = beside(interval(value, known), signs)
            known[term_for(variable)] = known.get(term_for(variable), WHOLE).narrowed(allowed)
        return known

    def reading(self, expr: Expr) -> Signs:
        """The signs that intervals and the constraints themselves leave open."""
        stated = self.constraints.get(expr, ANY) if isinstance(expr, Term) else ANY
        return interval(expr, self.intervals).signs & stated

    def signs(self, expr: Expr) -> Signs:
        key = "signs", expr
        if key not in self.memory:
            self.memory[key] = ANY  # for a rewrite that asks again before the answer is in
            try:
                found = self.oracle(expr, self)
            finally:
                self.memory.pop(key, None)
            self.memory[key] = found
        signs: Signs = self.memory[key]
        return signs

    def solved(self, expr: Expr) -> Expr:
        return replaced(expr, self.values) if self.values else expr

    def factorised(self, expr: Expr) -> tuple[Expr, list[tuple[Term, Exponent]]]:
        if (key := ("factors", expr)) not in self.memory:
            self.memory[key] = super().factorised(expr)
        constant, factors = self.memory[key]
        return constant, list(factors)

    def given(self, expr: Expr, signs: Signs) -> Region:
        """The part of the region in which the term has one of these signs."""
        key = "given", expr, signs
        if key not in self.memory:
            self.memory[key] = self if self.is_void else self._restricted(expr, signs)
        part: Region = self.memory[key]
        return part

    def assuming(self, *conditions: Term) -> Region:
        region = self
        for each in (each for each in conditions if each.op in ALLOWED):
            region = region.given(node("sub", *each.args), ALLOWED[each.op])
        return region

    def rebuilt(self, constraints: Iterable[tuple[Expr, Signs]]) -> Region:
        """The region of these constraints alone."""
        region = self.root or self
        for expr, signs in sorted(constraints, key=lambda item: len(variables_of(item[0]))):
            region = region.given(expr, signs)
        return region

    def without(self, variable: Variable) -> Region:
        return self.rebuilt(c for c in self.constraints.items() if variable not in c[0].variables)

    def along(self, variable: Variable) -> Region:
        """A region in one variable that holds each value which it takes in this one."""
        if self.variables <= {variable}:
            return self
        x = term_for(variable)
        known = [(t, signs) for t, signs in self.constraints.items() if t.variables == {variable}]
        ends = zip(self.intervals.get(x, WHOLE), (POSITIVE, NEGATIVE), strict=True)
        for (value, is_open), signs in ends:
            if not isinstance(value, float):
                known.append((x - value, signs if is_open else signs | ZERO))
        return self.rebuilt(known)

    def bounds_on(self, variable: Variable, side: int) -> list[Bound]:
        """The bounds from below (`side` -1) or above (1), less those that another implies."""
        kept: list[Bound] = []
        for bound in (b for b in self.bounds if b.variable == variable and side not in b.signs):
            if not any(self._implies(other, bound, side) for other in kept):
                kept = [other for other in kept if not self._implies(bound, other, side)]
                kept.append(bound)
        return kept

    def as_bound(self, expr: Expr) -> Bound | None:
        """That the term is positive, as a bound that is attained just where the term is 0."""
        side, unsettled = self.unsettled_factors(expr)
        if side and len(unsettled) == 1 and unsettled[0][1] == 1:
            return next(self.bounds_from(unsettled[0][0], frozenset([side])), None)
        return None

    def _implies(self, bound: Bound, other: Bound, side: int) -> bool:
        slack = self.without(bound.variable).signs(side * (other.value - bound.value))
        return slack <= (POSITIVE if other.is_open and not bound.is_open else POSITIVE | ZERO)

    def _changed(self, **changes: Any) -> Region:
        return replace(self, root=self.root or self, **changes)

    def unsettled_factors(self, expr: Expr) -> tuple[int, list[tuple[Term, Exponent]]]:
        side, factors = self.factors(expr)
        unsettled = []
        for atom, exponent in factors:
            possible = self.reading(atom) if atom.variables else self.signs(atom)
            if (found := power_signs(possible, exponent)) in (POSITIVE, NEGATIVE):
                side *= min(found)
            else:
                unsettled.append((atom, exponent))
        return side, unsettled

    def _restricted(self, expr: Expr, signs: Signs) -> Region:
        side, unsettled = self.unsettled_factors(expr)
        if not side or not unsettled:
            return self if side in signs else self._changed(is_void=True)
        signs = signs if side > 0 else opposite(signs)
        if len(unsettled) > 1:
            whole = self.algebra.writer.written(monomial(unsettled))
            assert isinstance(whole, Term)
            return self._constrained(whole, signs)
        [(atom, exponent)] = unsettled
        signs = frozenset(s for s in ANY if power_signs(frozenset([s]), exponent) & signs)
        if atom.op == "log":
            return self.given(atom.args[0], POSITIVE).given(atom.args[0] - 1, signs)
        if pair := self.rising_pair(atom):
            return self.given(pair[0].args[0] - pair[1].args[0], signs)
        return self._constrained(atom, signs)

    def rising_pair(self, atom: Term) -> tuple[Term, Term] | None:
        """f(a) and f(b), if the atom is their difference for a rising f, and has a - b's sign."""
        terms = sorted(self.algebra.sums.get(atom, {}).items(), key=lambda term: term[1])
        match [(list(powers), coefficient) for powers, coefficient in terms]:
            case [([(Term() as b, 1)], -1), ([(Term() as a, 1)], 1)] if a.op == b.op:
                # A function with a smaller domain would lose its side conditions.
                if (f := rising_function(a.op)) and f.defined is TRUE and f.symmetry:
                    return a, b
        return None

    def _constrained(self, term: Term, signs: Signs) -> Region:
        possible = self.reading(term)
        if not possible & signs:
            return self._changed(is_void=True)
        if possible <= signs:
            return self
        signs &= possible if signs == NOT_ZERO or signs & possible == ZERO else ANY
        signs &= self.constraints.get(term, ANY)
        bounds = [_rounded(bound) for bound in self.bounds_from(term, signs)]
        if signs == ZERO and bounds:
            chosen = min(reversed(bounds), key=lambda bound: bound.variable.kind is Kind.INTEGER)
            # In place of a whole number, such a value would say nothing of being whole.
            is_vague = variables_of(chosen.value) and is_transcendental(chosen.value)
            if not (chosen.variable.kind is Kind.INTEGER and is_vague):
                return self._with_value(term_for(chosen.variable), chosen.value)
        constraints = self.constraints | {term: signs}
        return self._changed(constraints=constraints, bounds=(*self.bounds, *bounds))

    def _with_value(self, name: Term, value: Expr) -> Region:
        if name.data.kind is Kind.INTEGER and isinstance(value, Fraction) and value % 1:
            return self._changed(is_void=True)
        change = {name: value}
        rest = self.rebuilt((replaced(c, change), signs) for c, signs in self.constraints.items())
        values = {other: replaced(old, change) for other, old in self.values.items()} | change
        return rest._changed(values={k: rest.solved(v) for k, v in values.items()} | rest.values)

    def bounds_from(self, term: Term, signs: Signs) -> Iterator[Bound]:
        """Solve a constraint for each variable in which it is linear."""
        algebra = self.algebra
        for variable in in_order(term.variables) if signs != NOT_ZERO else ():
            with attempt():
                groups = coefficients(algebra.expanded(algebra.form(term)), term_for(variable))
                slope, offset = (algebra.writer.written(groups.get(k, {})) for k in (1, 0))
                rest = variables_of(slope) | variables_of(offset)
                if groups.keys() <= {0, 1} and variable not in rest:
                    direction = self.signs(slope)
                    if direction in (POSITIVE, NEGATIVE):
                        value = algebra.reduced(node("div", -offset, slope))
                        yield Bound(variable, value, product(signs, direction))


def _rounded(bound: Bound) -> Bound:
    """A whole number above 2 is at least 3."""
    variable, value, signs = bound
    if variable.kind is not Kind.INTEGER or signs == ZERO:
        return bound
    side = min(signs - ZERO)
    if not variables_of(value):
        nearest = floor(side * value) + 1 if bound.is_open else -floor(-side * value)
        return Bound(variable, Fraction(side * nearest), signs | ZERO)
    if bound.is_open and is_whole(value):
        return Bound(variable, value + side, signs | ZERO)
    return bound


def end_of(bounds: list[Bound], side: int) -> Expr | float:
    return bounds[-1].value if bounds else side * math.inf
