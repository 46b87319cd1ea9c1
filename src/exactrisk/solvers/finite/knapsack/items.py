"""What a knapsack search is given, and what it returns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class KnapsackItems:
    """Item i exists counts[i] times; each copy gains gains[i] and costs costs[i].

    All three are non-negative ints of any length.
    """

    gains: Sequence[int]
    costs: Sequence[int]
    counts: Sequence[int]


@dataclass(frozen=True, slots=True)
class Selection:
    """How many copies of each item to take, and how good that is.

    `value` is the objective at `taken`, and the optimum lies between it and `bound`. The two are
    equal unless time ran out. `unique` is true when every other subset was seen to be worse.
    """

    taken: list[int]
    value: int
    bound: int
    unique: bool = False
