"""Deterministic rules for two rational laws: which sample points go into the set is a knapsack."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import floor

from flint import fmpz

from exactrisk.decisions.problem import Problem
from exactrisk.exact.budget import Deadline, search_deadline
from exactrisk.exact.errors import Inconsistent, LimitError
from exactrisk.exact.memory import remembered_property
from exactrisk.exact.rationals import power, quotient
from exactrisk.numbers.number import Number
from exactrisk.solvers.finite import spaces
from exactrisk.solvers.finite.arithmetic import cleared, complement, dot, working
from exactrisk.solvers.finite.knapsack import (
    KnapsackItems,
    Selection,
    balance,
    balance_by_enumeration,
    pack,
)
from exactrisk.solvers.finite.ratio_rules import (
    RatioCut,
    equalising_cut,
    favoured_action,
    level_cut,
    stakes,
    undominated,
)
from exactrisk.solvers.finite.rules import FiniteRule
from exactrisk.solvers.finite.spaces.base import ABOVE, LISTING_BYTES, TIED, marks
from exactrisk.solvers.finite.spaces.rows import RowSpace
from exactrisk.solvers.finite.spaces.totals import TotalSpace
from exactrisk.solvers.finite.treatments import Treatment
from exactrisk.solvers.finite.unfinished import unfinished

_FIRST_WINDOW = 8


@dataclass(frozen=True)
class _Window:
    """The types that a search may choose from, and the weights of those that it may not."""

    indices: range
    items: KnapsackItems  # the gains and costs are the weights under F1 and F2
    inside: Sequence[int] = (0, 0)  # under each law, of the types that stay in the set
    outside: Sequence[int] = (0, 0)


class SubsetSearch(ABC):
    """The set on which `action` is taken that makes some whole number, the *value*, least."""

    field: str
    action = 0

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        try:
            self.space = spaces.by_type(problem)
        except LimitError:
            self.space = spaces.by_ratio(problem)  # the totals, if they suffice, give bounds

    @property
    @abstractmethod
    def cut(self) -> RatioCut:
        """The randomised optimum."""

    @abstractmethod
    def select(self, window: _Window, end: Deadline) -> Selection:
        """The best set that differs from the cut only within the window."""

    @abstractmethod
    def corner(self, value: int) -> tuple[int, int]:
        """Any better set weighs at least the first under F1, and at most the second under F2."""

    @abstractmethod
    def objective(self, value: int) -> Fraction:
        """The risk or the power that a value stands for."""

    @abstractmethod
    def attained(self, risks: Sequence[Number]) -> Number:
        """The objective of a rule with these risks."""

    @abstractmethod
    def rounded(self) -> Number:
        """An objective that some set attains or betters: it follows the cut to within a point."""

    def best(self) -> FiniteRule:
        end = search_deadline()
        if (isinstance(self.space, RowSpace) or not self._can_list) and self.cut.is_sure:
            return self.cut.rule()
        bound = attained = None
        for window in self._windows():
            found = self.select(window, end)
            is_whole = len(window.indices) == self.space.size
            if found.value == found.bound and (is_whole or self._is_enough(window, found.value)):
                return self.rule(window, found)
            attained = self.objective(found.value)
            if found.value != found.bound:
                bound = self.objective(found.bound) if is_whole else None
                break
        raise unfinished(
            self.field,
            self.attained(self.cut.risks()) if bound is None else bound,
            self.rounded() if attained is None else attained,
            end,
        )

    def _heaviest(self, law: int) -> Fraction:
        """The greatest probability of one sample of independent observations."""
        return power(max(self.space.laws[law].masses), self.problem.n)

    @property
    def _can_list(self) -> bool:
        return self.space.is_listable and not isinstance(self.space, TotalSpace)

    def rule(self, window: _Window, found: Selection) -> FiniteRule:
        inside, outside = self.action, 1 - self.action
        actions = bytes([inside if taken else outside for taken in found.taken])
        if len(window.indices) < self.space.size:
            around = marks(self._sides, ABOVE) if inside else marks(marks(self._sides, ABOVE), 0)
            actions = around[: window.indices.start] + actions + around[window.indices.stop :]
        splits = {}
        if self.problem.n > 1:
            for index, taken, count in zip(
                window.indices, found.taken, window.items.counts, strict=True
            ):
                if 0 < taken < count:
                    dealt = [taken, count - taken]
                    splits[index] = Treatment.split(dealt[::-1] if inside else dealt)
        rule = FiniteRule.of_actions(self.problem, self.space, actions, splits)
        rule = replace(rule, pattern=lambda: self.cut.with_chance(0).rule())
        if self.attained(rule.risks) != self.objective(found.value):
            raise Inconsistent("the rule does not have the value that the search found")
        return rule

    def whole(self) -> _Window:
        first, second = self.space.weights
        return _Window(range(self.space.size), KnapsackItems(first, second, self.space.counts))

    def _windows(self) -> Iterator[_Window]:
        """Ever more of the types. In one long row, those near the cut are usually enough."""
        space, reach = self.space, _FIRST_WINDOW
        if (
            isinstance(space, RowSpace)
            and len(space.outcomes) == 2
            and self._sides.count(TIED) == 1
        ):
            middle = self._sides.index(TIED)
            affordable = LISTING_BYTES // max(total.bit_length() for total in space.totals)
            while 8 * reach < space.size and (reach == _FIRST_WINDOW or 2 * reach <= affordable):
                yield self._window(range(max(0, middle - reach), min(space.size, middle + reach)))
                reach *= 4
        if self._can_list:
            yield self.whole()

    @remembered_property
    def _sides(self) -> bytes:
        f1, f2 = self.cut.boundary.point
        return self.space.sides(f2, f1)

    def _window(self, indices: range) -> _Window:
        first, second = zip(*map(self.space.point, indices), strict=True)
        places = bytearray(marks(self._sides, ABOVE))
        places[indices.start : indices.stop] = b"\2" * len(indices)
        masses = self.space.masses_by(bytes(places))
        items = KnapsackItems(first, second, list(map(self.space.count, indices)))
        return _Window(indices, items, masses.get(1, (0, 0)), masses.get(0, (0, 0)))

    def _is_enough(self, window: _Window, value: int) -> bool:
        """Whether moving one point outside the window already loses more than there is to gain.

        The cut makes f2*F1(S) - f1*F2(S) greatest, where f1 and f2 are the densities at the
        boundary. What a moved point takes from it is log-concave on each side of the cut, so it
        is least at one of the four ends.
        """
        f1, f2 = map(fmpz, self.cut.boundary.point)
        above, (least, most) = self.cut.boundary.above, self.corner(value)
        slack = f2 * (above[0] - least) - f1 * (above[1] - most)
        ends = {0, window.indices.start - 1, window.indices.stop, self.space.size - 1}
        beyond = [i for i in ends if 0 <= i < self.space.size and i not in window.indices]
        return all(abs(f2 * x - f1 * y) > slack for x, y in map(self.space.point, beyond))


class LeastMaximum(SubsetSearch):
    """The search for the set of least maximum risk.

    If the set weighs x and y, the risks are (missed - gain*x)/unit and (spent + cost*y)/unit.
    """

    field = "risk"

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.action = favoured_action(problem)
        a, b, first, second = working(*stakes(problem), *self.space.totals)
        outside = (row[1 - self.action] for row in problem.loss)
        scaled = cleared(abs(a) / first, abs(b) / second, *outside, 1)
        self.gain, self.cost, self.missed, self.spent, self.unit = scaled

    @remembered_property
    def cut(self) -> RatioCut:
        return undominated(equalising_cut(self.problem, self.action))

    def select(
        self,
        window: _Window,
        end: Deadline,
        method: Callable[[KnapsackItems, int, int, Deadline], Selection] = balance,
    ) -> Selection:
        items = window.items
        scaled = KnapsackItems(
            _times(self.gain, items.gains), _times(self.cost, items.costs), items.counts
        )
        missed = self.missed - self.gain * window.inside[0]
        return method(scaled, missed, self.spent + self.cost * window.inside[1], end)

    def corner(self, value: int) -> tuple[int, int]:
        return (self.missed - value) // self.gain + 1, (value - 1 - self.spent) // self.cost

    def objective(self, value: int) -> Fraction:
        return quotient(value, self.unit)

    def attained(self, risks: Sequence[Number]) -> Number:
        return max(risks)

    def rounded(self) -> Number:
        stake = abs(stakes(self.problem)[0])
        return dot([max(self.cut.risks()), stake], [1, self._heaviest(0)])

    def by_enumeration(self) -> tuple[FiniteRule, bool]:
        """The best of all subsets, and whether it is the only one."""
        window, end = self.whole(), search_deadline()
        found = self.select(window, end, balance_by_enumeration)
        if found.value != found.bound:
            raise unfinished("risk", max(self.cut.risks()), self.objective(found.value), end)
        return self.rule(window, found), found.unique


class GreatestPower(SubsetSearch):
    """The value is the set's weight under F2. Its complement is packed within the level."""

    field = "power"

    def __init__(self, problem: Problem, level: Number) -> None:
        super().__init__(problem)
        self.capacity = floor(dot([level], [self.space.totals[0]]))  # type: ignore[arg-type]

    @remembered_property
    def cut(self) -> RatioCut:
        return undominated(level_cut(self.problem, quotient(self.capacity, self.space.totals[0])))

    def select(self, window: _Window, end: Deadline) -> Selection:
        items = window.items
        rejected = pack(
            KnapsackItems(items.costs, items.gains, items.counts),
            self.capacity - window.outside[0],
            end,
        )
        taken = [count - out for count, out in zip(items.counts, rejected.taken, strict=True)]
        kept = self.space.totals[1] - window.outside[1]
        return Selection(taken, kept - rejected.value, kept - rejected.bound)

    def corner(self, value: int) -> tuple[int, int]:
        return self.space.totals[0] - self.capacity, value - 1

    def objective(self, value: int) -> Fraction:
        return quotient(self.space.totals[1] - value, self.space.totals[1])

    def attained(self, risks: Sequence[Number]) -> Number:
        return complement(risks[1])

    def rounded(self) -> Number:
        return dot([self.attained(self.cut.risks()), self._heaviest(1)], [1, -1])


def _times(factor: int, weights: Sequence[int]) -> Sequence[int]:
    return weights if factor == 1 else [factor * weight for weight in weights]
