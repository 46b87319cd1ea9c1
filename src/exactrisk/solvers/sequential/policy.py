"""The rule that backward induction finds: an action for each state that it can reach."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import count, pairwise
from typing import Any, ClassVar

from exactrisk.decisions.problem import Problem
from exactrisk.decisions.sequential import Action, Boundary, Cut, Look, Zones
from exactrisk.exact.printing import decimal_text
from exactrisk.exact.rationals import quotient
from exactrisk.exact.reading import read_rational
from exactrisk.laws.law import Law
from exactrisk.laws.outcomes import Outcome
from exactrisk.numbers.number import brief_number
from exactrisk.solvers.sequential.boundaries import count_name, count_spans
from exactrisk.solvers.sequential.laws import beside, histories, likelihood_ratios
from exactrisk.solvers.sequential.operation import WithErrors
from exactrisk.solvers.sequential.rules import SequentialRule
from exactrisk.solvers.sequential.walks import Runs, Shift, Walk
from exactrisk.terms.text import outcome_text


@dataclass(eq=False, repr=False, slots=True)
class PolicyState:
    """A state. Each outcome leads to another, whose likelihoods were divided by a factor."""

    previous: Outcome | None
    likelihoods: tuple[int, ...]
    action: Action = Action.CONTINUE
    successors: dict[Outcome, tuple[PolicyState, int]] = field(default_factory=dict)


# An outcome that no law allows leaves nothing to lose, and the tie goes to F1.
IMPOSSIBLE = PolicyState(None, (0, 0), Action.ACCEPT)


class PolicyWalk(Walk):
    def __init__(self, root: PolicyState) -> None:
        self.start = root

    def step(self, mode: PolicyState, outcome: Outcome) -> Shift:
        return Shift(mode.successors.get(outcome, (IMPOSSIBLE,))[0])

    def runs(self, n: int, mode: PolicyState, key: int) -> Runs:
        return [(math.inf, mode.action)]


@dataclass(frozen=True, eq=False, repr=False)
class OptimalRule(WithErrors):
    """The rule that `optimal_sequential` describes."""

    fields: ClassVar[tuple[str, ...]] = (*SequentialRule.fields, "risk")
    found_by: ClassVar[str] = "optimal_sequential"

    problem: Problem
    prior: list[Fraction]
    cost: Fraction
    horizon: int
    cost_under: Law | None
    risk: Fraction
    root: PolicyState

    @property
    def identity(self) -> Hashable:
        return self.root

    def sizes(self) -> Iterable[int]:
        return range(1, self.horizon + 1)

    def admit(self, law: Law) -> Law:
        return beside(self.problem, law)

    def walk(self, law: Law) -> Walk:
        return PolicyWalk(self.root)

    def follow(self, data: Sequence[Any]) -> Iterator[Look]:
        node = self.root
        for n, (outcome, _, ratio) in enumerate(likelihood_ratios(self.problem, data), 1):
            node = node.successors[outcome][0]
            yield Look(n, node.action, ratio)

    def boundaries_at(self, sizes: Iterable[int]) -> Iterable[Boundary]:
        """The table ends where the last path stops, which may be before the horizon."""
        laws = [*self.problem.laws, *filter(None, [self.cost_under])]
        if len(self.root.successors) == 2 and histories(*laws) == [None]:
            return _count_boundaries(self.root)
        return _ratio_boundaries(self.root)

    def __repr__(self) -> str:
        numbers = f"{brief_number(self.prior[0])}, {brief_number(self.cost)}, {self.horizon}"
        third = "" if self.cost_under is None else f", cost_under={self.cost_under}"
        return f"optimal_sequential({self.problem}, {numbers}{third})"


def _count_boundaries(root: PolicyState) -> Iterator[Boundary]:
    other, counted = (0, 1) if set(root.successors) == {0, 1} else root.successors
    nodes = {0: root}
    for n in count(1):
        nodes = {
            seen + (outcome == counted): child
            for seen, node in nodes.items()
            for outcome, (child, _) in node.successors.items()
        }
        if not nodes:
            return
        counts = sorted(nodes)
        runs = [
            (b, nodes[a].action) for a, b in pairwise(counts) if nodes[a].action != nodes[b].action
        ]
        spans = count_spans([*runs, (math.inf, nodes[counts[-1]].action)], n)
        yield Boundary(n, count_name(counted, other), spans)


def _ratio_boundaries(root: PolicyState) -> Iterator[Boundary]:
    nodes = [root]
    for n in count(1):
        nodes = list(
            dict.fromkeys(child for node in nodes for child, _ in node.successors.values())
        )
        if not nodes:
            return
        cases: dict[str, dict[Any, Action]] = defaultdict(dict)
        for node in nodes:
            if any(node.likelihoods[:2]):
                cases[_circumstances(node)][_ratio(*node.likelihoods[:2])] = node.action
        for given, actions in cases.items():
            yield Boundary(n, "ratio", _separated(actions).spans(), given)


def _ratio(top: int, bottom: int) -> Fraction | float:
    return quotient(top, bottom) if bottom else math.inf


def _circumstances(node: PolicyState) -> str:
    """What the action depends on beside the ratio."""
    parts = [] if node.previous is None else [f"the last outcome is {outcome_text(node.previous)}"]
    for third in node.likelihoods[2:]:
        law = 2 if node.likelihoods[1] else 1
        parts.append(f"L3/L{law} = {quotient(third, node.likelihoods[law - 1])}")
    return " and ".join(parts)


def _separated(actions: dict[Any, Action]) -> Zones:
    """Zones that give each ratio its action, with cuts that are short decimals."""
    ratios = sorted(actions)
    parts: list[Action | Cut] = [actions[ratios[0]]]
    for low, high in pairwise(ratios):
        if actions[low] is not actions[high]:
            decimals = (read_rational(decimal_text(low, digits, "up")) for digits in count(1))
            parts += [Cut(next(at for at in decimals if at < high), False), actions[high]]
    return Zones.of(*parts)
