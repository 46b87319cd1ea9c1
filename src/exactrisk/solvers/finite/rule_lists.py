"""All deterministic rules of a problem, and the admissible ones, as lazy lists."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import add, le
from typing import Any, ClassVar

from exactrisk.decisions.problem import Problem
from exactrisk.exact.budget import deadline
from exactrisk.exact.errors import LimitError
from exactrisk.exact.memory import remembered_property
from exactrisk.exact.printing import counted
from exactrisk.exact.records import Record
from exactrisk.numbers.number import Number, brief_list, integer
from exactrisk.solvers.finite import spaces
from exactrisk.solvers.finite.arithmetic import Weight, cleared
from exactrisk.solvers.finite.ratio_order import ratio_classes
from exactrisk.solvers.finite.rules import FiniteRule
from exactrisk.solvers.finite.spaces.paths import decoded, point_count
from exactrisk.solvers.finite.spaces.types import joint_total

_SHOWN_RULES = 16
_KEPT_RISKS = 3_000_000


@dataclass(frozen=True, eq=False, repr=False)
class RatedRule(Record):
    """A deterministic rule with its risks."""

    noun: ClassVar[str] = "a rule with its risks"
    fields: ClassVar[tuple[str, ...]] = ("rule", "risks", "is_ratio")

    rule: FiniteRule
    _owner: RuleList

    @property
    def risks(self) -> list[Number]:
        return self.rule.risks

    @property
    def is_ratio(self) -> bool:
        """Whether it decides F1 on a set {f1 >= a*f2}, or on the empty set."""
        return self._owner.is_ratio(self.rule.choices)

    def __repr__(self) -> str:
        return f"{self.rule}: risks {brief_list(self.risks)}"


class RuleList(Record):
    """Rules that are made only when they are read. `count` may be too large for `len`."""

    noun: ClassVar[str] = "a list of rules"
    fields: ClassVar[tuple[str, ...]] = ("count",)

    def __init__(self, problem: Problem, count: int, actions_at: Callable[[int], Sequence[int]]):
        self.problem, self.count, self._actions_at = problem, count, actions_at

    def __len__(self) -> int:
        return self.count

    def __bool__(self) -> bool:
        return self.count > 0

    def __iter__(self) -> Iterator[RatedRule]:
        return map(self._rule_at, range(self.count))

    def __getitem__(self, index: int) -> RatedRule:
        return self._rule_at(range(self.count)[integer(index, "the index")])

    def _rule_at(self, index: int) -> RatedRule:
        space = spaces.by_point(self.problem)
        return RatedRule(FiniteRule.of_actions(self.problem, space, self._actions_at(index)), self)

    def is_ratio(self, actions: Sequence[int]) -> bool:
        if not self.problem.is_two_by_two:
            return False
        if all(actions):
            return True
        # Such a set holds the null points and those with f2 = 0, and then whole classes in turn.
        levels = [{actions[point] for point in points} for points in self._ratio_levels]
        steps = [max(level) for level in levels if level]
        return 1 not in levels[0] and steps == sorted(steps) and {0, 1} not in levels

    @remembered_property
    def _ratio_levels(self) -> list[list[int]]:
        first, second = spaces.by_point(self.problem).weights
        always = [point for point, weight in enumerate(second) if not weight]
        return [always, *(tie for tie in ratio_classes(first, second) if second[tie[0]])]

    def __repr__(self) -> str:
        total = counted(self.count, "rule")
        return "\n".join([f"{total}:", *map(repr, self)]) if self.count <= _SHOWN_RULES else total


def all_rules(problem: Problem) -> RuleList:
    """The first rule takes the last action everywhere; the first point's action changes fastest."""
    points, actions = point_count(problem.laws, problem.n), problem.actions

    def actions_at(index: int) -> list[int]:
        return [actions - 1 - digit for digit in reversed(decoded(index, actions, points))]

    return RuleList(problem, joint_total(actions, points), actions_at)


@dataclass(slots=True)
class _Reached:
    """Risks that the points so far can add up to: in how many ways, and by which last steps."""

    costs: tuple[Weight, ...]
    ways: int
    steps: list[tuple[_Reached, int]]  # from where, and by which action


def admissible_rules(problem: Problem) -> RuleList:
    """A rule that is beaten on its first few points is beaten, so only a front need be kept."""
    space, end = spaces.by_point(problem), deadline()
    loss = [cleared(*row) for row in problem.loss]
    front, kept = [_Reached((0,) * len(loss), 1, [])], 0
    for weights in zip(*space.weights, strict=True):
        costs = [[w * entry for entry in row] for w, row in zip(weights, loss, strict=True)]
        extended = [
            _Reached(tuple(map(add, reached.costs, more)), reached.ways, [(reached, action)])
            for action, more in enumerate(zip(*costs, strict=True))
            for reached in front
        ]
        front = _unbeaten(extended, end.check)
        if (kept := kept + len(front)) > _KEPT_RISKS:
            raise LimitError(
                f"listing the admissible rules needs over {_KEPT_RISKS:,} partial rules; "
                "admissible(P, rule) tests one rule without them"
            )
    whole = _Reached((), sum(each.ways for each in front), [(each, 0) for each in front])

    def actions_at(index: int) -> list[int]:
        reached, chosen = whole, []
        while reached.steps:
            for earlier, action in reached.steps:  # noqa: B007
                if index < earlier.ways:
                    break
                index -= earlier.ways
            reached = earlier
            chosen.append(action)
        return chosen[:0:-1]

    return RuleList(problem, whole.ways, actions_at)


def _unbeaten(candidates: list[_Reached], check_time: Callable[[], Any]) -> list[_Reached]:
    """The candidates that none beats. In dictionary order, only an earlier one could."""
    front: list[_Reached] = []
    for candidate in sorted(candidates, key=lambda reached: reached.costs):
        check_time()
        costs = candidate.costs
        if front and front[-1].costs == costs:
            front[-1].ways += candidate.ways
            front[-1].steps += candidate.steps
            continue
        rivals = islice(reversed(front), 1 if len(costs) <= 2 else None)
        if not any(all(map(le, rival.costs, costs)) for rival in rivals):
            front.append(candidate)
    return front
