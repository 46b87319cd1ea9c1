"""The sign of a term in several variables, by moving one of them to an end of its range."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product as pairs
from typing import TypeAlias

from exactrisk.algebra.effort import attempt, step
from exactrisk.algebra.writing import length
from exactrisk.calculus.limits import Approach, Extended
from exactrisk.calculus.solving import divisor, proposed_zeros, slope_in
from exactrisk.inequalities.findings import Finding, Method
from exactrisk.inequalities.region import Region, in_order
from exactrisk.inequalities.samples import observed
from exactrisk.kernel.differentiation import derivative, provisos
from exactrisk.kernel.signs import (
    NEGATIVE,
    NOT_NEGATIVE,
    NOT_ZERO,
    POSITIVE,
    ZERO,
    Signs,
)
from exactrisk.terms.term import Expr, Term, Variable, replaced, subterms, term_for, variables_of

Examiner: TypeAlias = Callable[[Expr, Region, Signs, int], Finding]

LONGEST_SLOPE = 600


class Fibre:
    """The region, widened so that a variable is held by at most one bound on each side."""

    def __init__(self, region: Region, variable: Variable) -> None:
        self.variable = variable
        self.choices = {side: region.bounds_on(variable, side) for side in (-1, 1)}
        self.ends = {side: found[-1] for side, found in self.choices.items() if found}
        self.base = region.without(variable)
        for low, high in pairs(self.choices[-1], self.choices[1]):
            room = POSITIVE if low.is_open or high.is_open else NOT_NEGATIVE
            self.base = self.base.given(high.value - low.value, room)
        self.is_widened = len(self.ends) < sum(variable in c.variables for c in region.constraints)
        self.whole = self.base
        for bound in self.ends.values():
            self.whole = self.whole.given(term_for(variable) - bound.value, bound.signs)

    def is_open(self, side: int) -> bool:
        return side not in self.ends or self.ends[side].is_open

    def value_at(self, expr: Expr, side: int) -> Extended:
        """The value or limit at an end, of a term that is smooth on the fibre."""
        end = self.ends[side].value if side in self.ends else side * float("inf")
        if self.is_open(side) or isinstance(end, float):
            return Approach(self.variable, end, -side, self.base.algebra).limit(expr)
        return self.base.algebra.reduced(replaced(expr, {term_for(self.variable): end}))


@dataclass
class Move:
    """A positive multiple of the term in question, and its derivative along a fibre."""

    function: Expr
    fibre: Fibre
    slope: Expr
    part: Expr  # which the term was divided by

    @cached_property
    def directions(self) -> Signs:
        return observed(self.slope, self.fibre.whole)


class Elimination:
    """Arguments that `expr`, a sum, is positive, or if zero is allowed, not negative."""

    def __init__(
        self, expr: Expr, region: Region, wanted: Signs, depth: int, examine: Examiner
    ) -> None:
        self._expr, self._region, self._wanted = expr, region, wanted
        self._depth, self._examine = depth, examine
        self.fibres = [Fibre(region, x) for x in in_order(variables_of(expr))]
        self._moves = sorted(self._all_moves(), key=lambda move: length(move.slope))

    def by_monotonicity(self) -> Iterator[Finding]:
        for move in self._moves:
            if not move.directions >= NOT_ZERO:
                for direction in move.directions - ZERO or NOT_ZERO:
                    with attempt():
                        yield from self._from_one_end(move, direction)

    def by_concavity(self) -> Iterator[Finding]:
        for move in self._moves:
            with attempt():
                whole = move.fibre.whole
                bend = whole.algebra.reduced(derivative(move.slope, move.fibre.variable))
                if 1 not in observed(bend, whole):
                    yield from self._from_both_ends(move, bend)

    def turning_points(self) -> Iterator[Expr]:
        """Terms `x - z` that cut the region where a derivative changes its sign."""
        for move in self._moves:
            if move.directions >= NOT_ZERO:
                x, region = move.fibre.variable, self._region
                for factor, exponent in region.factors(move.slope)[1]:
                    if x in factor.variables and exponent % 2 == 1:
                        yield from cuts_at_zeros(factor, x, region)

    def _all_moves(self) -> Iterator[Move]:
        for fibre in self.fibres:
            x, whole = fibre.variable, fibre.whole
            divisors: list[Expr | None] = [Fraction(1)]
            if self._depth > 1:
                with attempt():
                    algebra = self._region.algebra
                    polynomial = algebra.expanded(algebra.form(self._expr))
                    parts = divisor(polynomial, x, algebra), slope_in(polynomial, x, algebra)
                    divisors += {part: 0 for part in parts if part and x in variables_of(part)}
            for part in filter(None, divisors):
                with attempt():
                    if (signs := whole.signs(part)) in (POSITIVE, NEGATIVE):
                        step()
                        function = self._expr if part == 1 else min(signs) * self._expr / part
                        slope = whole.algebra.reduced(derivative(function, x))
                        if length(slope) < LONGEST_SLOPE:
                            yield Move(function, fibre, slope, part)

    def _from_one_end(self, move: Move, direction: int) -> Iterator[Finding]:
        fibre, is_strict = move.fibre, 0 not in self._wanted
        if not self._is_smooth(move):
            return
        start = fibre.value_at(move.function, -direction)
        if isinstance(start, float) or -1 in observed(start, fibre.base):
            return
        rising = frozenset([direction])
        # A strict inequality needs a strict start, or a strict rise from an end that is left out.
        options = [(self._wanted, rising | ZERO)]
        if is_strict and fibre.is_open(-direction):
            options.insert(0, (NOT_NEGATIVE, rising))
        for at_start, of_slope in options:
            first = self._examine(start, fibre.base, at_start, self._depth)
            if first.signs <= at_start:
                slope = self._examine(move.slope, fibre.whole, of_slope, self._depth - 1)
                if slope.signs <= of_slope:
                    yield self._concluded(Method.MONOTONE, move, direction, slope, first)

    def _from_both_ends(self, move: Move, bend: Expr) -> Iterator[Finding]:
        """A concave function is at least the lesser of its values at the ends."""
        fibre, supports = move.fibre, []
        if not self._is_smooth(move):
            return
        is_curved = fibre.is_open(-1) and fibre.is_open(1) and observed(bend, fibre.whole) == {-1}
        is_curved &= 0 not in self._wanted
        at_ends, of_bend = (
            (NOT_NEGATIVE, NEGATIVE) if is_curved else (self._wanted, NEGATIVE | ZERO)
        )
        ends = [fibre.value_at(move.function, side) for side in (-1, 1)]
        needs = [
            (end, fibre.base, at_ends, self._depth) for end in ends if not isinstance(end, float)
        ]
        if -float("inf") in ends:
            return
        for expr, region, wanted, depth in [*needs, (bend, fibre.whole, of_bend, self._depth - 1)]:
            supports.append(self._examine(expr, region, wanted, depth))
            if not supports[-1].signs <= wanted:
                return
        yield self._concluded(Method.CONCAVE, move, 0, *supports)

    def _is_smooth(self, move: Move) -> bool:
        x = move.fibre.variable
        # No proviso states the domain of a root or a special function, so a wider one may leave it.
        if move.fibre.is_widened and any(
            term.op == "implicit" and x in term.variables for term in subterms(move.function)
        ):
            return False
        needs = provisos(move.function, x)
        return all(move.fibre.whole.signs(argument) <= signs for argument, signs in needs)

    def _concluded(self, method: Method, move: Move, direction: int, *supports: Finding) -> Finding:
        note = move, direction
        return Finding(self._expr, self._wanted, self._region, method, supports, note)


def cuts_at_zeros(factor: Term, variable: Variable, region: Region) -> Iterator[Expr]:
    """Terms `x - z` that divide the region, for closed forms z at which the factor may vanish."""
    if not observed(factor, region) >= NOT_ZERO:
        return
    x = term_for(variable)
    usual: list[Expr] = [Fraction(0), Fraction(1), Fraction(1, 2)]
    usual += map(term_for, in_order(factor.variables - {variable}))
    with attempt():
        guesses = [z for z in usual if region.factors(replaced(factor, {x: z}))[0] == 0]
        for zero in dict.fromkeys([*guesses, *proposed_zeros(factor, variable, region.algebra)]):
            if observed(x - zero, region) >= NOT_ZERO and region.defines(zero):
                yield x - zero
