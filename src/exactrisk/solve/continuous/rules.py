"""A rule that acts on intervals of one statistic."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from exactrisk.analysis.digits import decimal_of
from exactrisk.analysis.number import Number, Real, brief_number, closed_form_text, term_of
from exactrisk.exact.errors import Undecided
from exactrisk.exact.printing import SHOWN_DIGITS, listed, shortened
from exactrisk.model.families import End
from exactrisk.model.problem import Problem
from exactrisk.model.rule import Rule
from exactrisk.solve.continuous.calculus.functions import ONE, ZERO, constant, product_of, sum_of
from exactrisk.solve.continuous.calculus.stretches import Stretch, mapped, merged, overlaid
from exactrisk.solve.continuous.distributions import expectation
from exactrisk.solve.continuous.experiments import Experiment
from exactrisk.solve.continuous.integers import is_single
from exactrisk.terms.term import Expr, Term, node
from exactrisk.terms.text import outcome_text, term_text

Chances: TypeAlias = tuple[Number, ...]  # of each action

SHOWN_CHARACTERS = 200


def certainly(action: int, actions: int) -> Chances:
    return tuple(Fraction(each == action) for each in range(actions))


@dataclass(frozen=True, eq=False, repr=False)
class IntervalRule(Rule):
    """It takes each action with the same chance throughout each of its `intervals`.

    They cover the line. An interval of integers has its low end and not its high one.
    """

    problem: Problem
    experiment: Experiment
    intervals: Sequence[Stretch[Chances]]
    # Its risks in its own problem, if its solver knows them in a form that shows their equalities.
    known_risks: Sequence[Number] | None = None

    @staticmethod
    def of(
        problem: Problem,
        experiment: Experiment,
        choices: Sequence[Stretch[Chances]],
        known_risks: Sequence[Number] | None = None,
    ) -> IntervalRule:
        """Where no law has mass, the rule goes on as on the interval before, or else after."""
        intervals: list[Stretch[Chances]] = []
        for low, high, (chances, pieces) in overlaid([merged(choices), experiment.spans]):
            if any(pieces):
                intervals.append(Stretch(low if intervals else -math.inf, high, chances))
            elif intervals:
                intervals[-1] = intervals[-1]._replace(high=high)
        return IntervalRule(problem, experiment, merged(intervals), known_risks)

    @property
    def statistic(self) -> str:
        """What the intervals are intervals of, such as "x" or "total"."""
        return self.experiment.statistic.name

    def risk_formulas(self) -> list[Expr]:
        """The risk under each law, with the cdfs written out."""
        return [
            expectation(law, mapped(self.intervals, lambda c, row=row: _expected(row, c)))  # type: ignore[misc]
            for law, row in zip(self.experiment.laws, self.problem.loss, strict=True)
        ]

    def equals(self, other: Any) -> bool:
        """Whether the two act alike, except on a set that has no mass under any law."""
        from exactrisk.readers.rules import read_rule
        from exactrisk.solve.continuous.regions import applied

        theirs = applied(self.problem, read_rule(other))
        if theirs.experiment.statistic != self.experiment.statistic:
            raise Undecided("the two rules are not written in the same statistic")
        both = overlaid([self.intervals, theirs.intervals, self.experiment.spans])
        return all(mine == yours or not any(pieces) for _, _, (mine, yours, pieces) in both)

    def condition(self, chances: Chances) -> Term:
        """On the statistic, for the intervals that have these chances."""
        symbol = self.experiment.statistic.symbol
        parts = []
        for low, high in self._ends(chances):
            if low is high and low is not None:
                parts.append(node("=", symbol, term_of(low)))
                continue
            sides = [
                node(r, symbol, term_of(e)) for r, e in ((">=", low), ("<=", high)) if e is not None
            ]
            parts.append(node("and", *sides) if len(sides) != 1 else sides[0])
        return node("or", *parts) if len(parts) != 1 else parts[0]

    def _ends(self, chances: Chances) -> list[tuple[Number | None, Number | None]]:
        """The first and last point of each interval with these chances; None for no limit."""
        ends: list[tuple[Number | None, Number | None]] = []
        for low, high, value in self.intervals:
            if _is_alike(value, chances) and not self._is_stray(high):
                first = None if isinstance(low, float) or self._is_stray(low) else low
                last = None if isinstance(high, float) else high
                if self.experiment.is_discrete and last is not None:
                    last = first if is_single(low, high) and first is not None else last - 1
                ends.append((first, last))
        return ends

    def _is_stray(self, end: End) -> bool:
        """Whether it lies before the first of the outcomes 0, 1, 2, ..."""
        return self.experiment.is_discrete and isinstance(end, Fraction) and end <= 0

    def description(self, in_full: bool = False) -> str:
        kinds: list[Chances] = []
        for _, _, chances in self.intervals:
            if not any(_is_alike(chances, kind) for kind in kinds):
                kinds.append(chances)
        if len(kinds) == 1:
            return f"always {self._doing(kinds[0])}"
        if self.problem.actions == 2:  # what is not named is left to the second
            kinds = [kind for kind in kinds if not _is_alike(kind, (ZERO, ONE))]
        kinds.sort(key=lambda kind: [term_of(chance) != ONE for chance in kind])
        clauses = (f"{self._doing(kind)} when {self._where(kind, in_full)}" for kind in kinds)
        return "; ".join(clauses)

    def _doing(self, chances: Chances) -> str:
        is_naming = self.problem.actions == len(self.problem.laws)
        words = [
            (f"decide F{action}" if is_naming else f"take action {action}")
            + ("" if term_of(chance) == ONE else f" with probability {brief_number(chance)}")
            for action, chance in enumerate(chances, 1)
            if term_of(chance) != ZERO
        ]
        return words[0] if len(chances) == 2 else listed(words)

    def _where(self, chances: Chances, in_full: bool) -> str:
        name, parts = self.statistic, []
        for low, high, value in self.intervals:
            for place, outcome in enumerate(self.experiment.strays, 1):
                if _is_alike(value, chances) and low <= -place < high:
                    parts.append(f"x = {outcome_text(outcome)}")
        for first, last in self._ends(chances):
            start, end = (None if e is None else _end_text(e, in_full) for e in (first, last))
            if start and end:
                parts.append(
                    f"{name} = {start}" if first is last else f"{start} <= {name} <= {end}"
                )
            else:
                parts.append(f"{name} <= {end}" if end else f"{name} >= {start or 0}")
        text = " or ".join(parts)
        return text if in_full else shortened(text, SHOWN_CHARACTERS)


def _end_text(end: Number, in_full: bool) -> str:
    if isinstance(end, Real) and closed_form_text(end) is None:
        return decimal_of(end.term, 15 if in_full else SHOWN_DIGITS) + "..."
    return term_text(term_of(end)) if in_full else brief_number(end)


def _is_alike(chances: Chances, others: Chances) -> bool:
    """By form, so that a rule with parameters can be shown outside the case that it was found in."""
    return list(map(term_of, chances)) == list(map(term_of, others))


def _expected(losses: Sequence[Number], chances: Chances) -> Number:
    pairs = zip(losses, chances, strict=True)
    return constant(
        sum_of([product_of([term_of(loss), term_of(chance)]) for loss, chance in pairs])
    )
