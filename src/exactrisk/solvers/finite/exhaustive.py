"""The visit of every deterministic rule, for any number of laws over any ordered field."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from math import log2
from operator import add
from typing import Any

from exactrisk.decisions.problem import Problem
from exactrisk.exact.budget import deadline, in_time
from exactrisk.exact.errors import Inconsistent, LimitError
from exactrisk.exact.limits import ENUMERATED_RULES
from exactrisk.exact.printing import counted
from exactrisk.solvers.finite import spaces
from exactrisk.solvers.finite.arithmetic import dot, finished, working
from exactrisk.solvers.finite.rules import FiniteRule
from exactrisk.solvers.finite.spaces.paths import point_count
from exactrisk.solvers.finite.treatments import Treatment

ActionCounts = tuple[int, ...]  # how many points of a type get each action


@dataclass(frozen=True)
class BestRule:
    """The best rule, and whether the equally good ones share its risks, or there are none."""

    rule: FiniteRule
    has_only_risks: bool
    is_only_rule: bool

    def is_unique(self, field: str) -> bool:
        return self.is_only_rule if field == "rule" else self.has_only_risks


def has_few_rules(problem: Problem, most: int) -> bool:
    outcomes = len(spaces.outcomes_of(problem))
    if problem.actions == 1:
        return True
    if outcomes > 1 and problem.n > most.bit_length():
        return False
    return point_count(problem.laws, problem.n) <= log2(most) / log2(problem.actions)


def check_enumerable(problem: Problem) -> None:
    if not has_few_rules(problem, ENUMERATED_RULES):
        outcomes = len(spaces.outcomes_of(problem))
        points = (
            f"{outcomes}^{problem.n} samples" if problem.n > 1 else counted(outcomes, "outcome")
        )
        raise LimitError(
            f"{problem.actions} actions on {points} make more rules to enumerate than the limit "
            "of 2^32; the default method finds the same optimum without listing them"
        )


def best_of_all(problem: Problem, score: Callable[[Sequence[Any]], Any]) -> BestRule:
    """The rule whose risks have the least score. A score of None rules them out."""
    best: Any = None
    rivals: list[list[Any]] = []  # the risks of an equally good rule: other risks, if any has them
    for assignments, risks in _all_splits(problem):
        own = score(risks)
        if own is None:
            continue
        if best is None or own < best:
            best, best_assignments, best_risks, rivals = own, assignments, risks, []
        elif own == best and (not rivals or rivals[-1] == best_risks):
            rivals = [risks]
    rule = assigning(problem, best_assignments)
    if rule.risks != list(map(finished, best_risks)):
        raise Inconsistent("the rule does not have the risks that the enumeration found")
    has_only_risks = all(rival == best_risks for rival in rivals)
    return BestRule(rule, has_only_risks, not rivals and not rule.splits_a_type)


def assigning(problem: Problem, assignments: Sequence[Sequence[int]]) -> FiniteRule:
    """The rule that gives each action so many points of each type."""
    actions = [assignment.index(max(assignment)) for assignment in assignments]
    splits = {
        i: Treatment.split(assignment)
        for i, assignment in enumerate(assignments)
        if max(assignment) < sum(assignment)
    }
    return FiniteRule.of_actions(problem, spaces.by_type(problem), actions, splits)


def _all_splits(problem: Problem) -> Iterator[tuple[tuple[ActionCounts, ...], list[Any]]]:
    """Every rule with its risks. Those that differ by an exchange within a type come once."""
    space, end = spaces.by_type(problem), deadline()
    options = []
    for index in range(space.size):
        laws = list(zip(problem.loss, space.point(index), space.totals, strict=True))
        options.append(
            [
                (
                    assignment,
                    [dot([dot(assignment, row)], [weight], total) for row, weight, total in laws],
                )
                for assignment in _splits(space.count(index), problem.actions)
            ]
        )
    if spaces.is_rational(problem):
        options = [
            [(assignment, working(*risks)) for assignment, risks in each] for each in options
        ]
    stack: list[tuple[tuple[ActionCounts, ...], list[Any]]] = [((), [0] * len(problem.laws))]
    while stack:
        assignments, risks = stack.pop()
        if len(assignments) == space.size:
            yield assignments, risks
        else:
            end.check()
            choices = options[len(assignments)]
            stack += [
                ((*assignments, assignment), list(map(add, risks, more)))
                for assignment, more in choices
            ]


def _splits(points: int, actions: int) -> Iterator[ActionCounts]:
    for bars in in_time(combinations(range(points + actions - 1), actions - 1)):
        yield tuple(b - a - 1 for a, b in pairwise((-1, *bars, points + actions - 1)))
