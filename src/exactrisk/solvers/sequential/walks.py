"""A rule's statistic as a walk on integers, and the walk of the running total.

A state has a mode, a key and a position. Keys and positions add up as observations arrive. The
states that share a mode and a key form a row, along which the statistic rises with the position,
so that a rule acts alike on a few long runs of each row.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

from exactrisk.decisions.sequential import Action, Cut, Zones
from exactrisk.exact.rationals import over_one_denominator
from exactrisk.laws.outcomes import Outcome

# Each run ends before a position, which for the last is infinite.
Runs: TypeAlias = Iterable[tuple[Any, Action]]


class Shift(NamedTuple):
    """What one observation does: the new mode, and what it adds to the key and the position."""

    mode: Hashable
    key: int = 0
    position: int = 0


class Walk(ABC):
    start: Hashable = None  # the first mode; key and position start at 0
    spacing: int = 0  # adding this to the key is the same as adding 1 to the position

    @abstractmethod
    def step(self, mode: Any, outcome: Outcome) -> Shift: ...

    @abstractmethod
    def runs(self, n: int, mode: Any, key: int) -> Runs:
        """What the rule does along a row, at its look after n observations."""

    def resumed(self, previous: Outcome | None) -> Hashable:
        """The mode of a walk that starts afresh, just after this outcome."""
        return self.start

    def states_to_search(self, is_two_sided: bool) -> int:
        """The number of states worth visiting, with no horizon, in the hope that they are all."""
        return 0


class TotalWalk(Walk):
    """The running total is (key + position*spacing)/denominator."""

    def __init__(self, outcomes: Sequence[Any], zones: Callable[[int], Zones]) -> None:
        scaled, self.denominator = over_one_denominator(outcomes)
        self.least = min(scaled)
        self.spacing = math.gcd(*(value - self.least for value in scaled)) or 1
        self._zones = zones
        self._look: tuple[int, list[int], Sequence[Action]] = (0, [], [])

    def step(self, mode: None, outcome: Any) -> Shift:
        excess = int(outcome * self.denominator) - self.least
        return Shift(None, self.least, excess // self.spacing)

    def runs(self, n: int, mode: None, key: int) -> Runs:
        if self._look[0] != n:
            zones = self._zones(n)
            self._look = n, list(map(self._first_past, zones.cuts)), zones.actions
        _, firsts, actions = self._look
        ends = [-((key - first) // self.spacing) for first in firsts]
        return zip([*ends, math.inf], actions, strict=True)

    def states_to_search(self, is_two_sided: bool) -> int:
        """Cuts move as time goes on, so no state comes back unless there are none."""
        return 0 if self._look[1] else 1

    def _first_past(self, cut: Cut) -> int:
        scaled: Any = cut.at * self.denominator
        first: int = math.ceil(scaled) if cut.tie_goes_up else math.floor(scaled) + 1
        return first


def clipped(runs: Runs, first: int, last: int | float) -> list[tuple[int, Any, Action]]:
    """The start, the end and the action of each run's part from `first` to just before `last`."""
    parts = []
    for end, action in runs:
        if end > first:
            if end >= last:
                parts.append((first, last, action))
                break
            parts.append((first, end, action))
            first = end
    return parts
