"""Both knapsack problems, read off the list of undominated selections."""

from __future__ import annotations

from operator import mul

from exactrisk.exact.budget import Deadline
from exactrisk.solve.finite.knapsack.items import Items, Selection


def balance(items: Items, missed: int, spent: int, deadline: Deadline) -> Selection:
    """Minimise max(missed - gain, spent + cost). The bound is a lower bound."""
    front, finished = _front(items, deadline)
    value, taken = min((max(missed + x, spent + y), taken) for y, x, taken in front)
    lowest = max(missed - sum(map(mul, items.gains, items.counts)), spent)
    return Selection(taken, value, value if finished else lowest)


def pack(items: Items, capacity: int, deadline: Deadline) -> Selection:
    """Maximise the gain with cost <= capacity, which is at least 0. The bound is an upper bound."""
    front, finished = _front(items, deadline)
    value, taken = max((-x, taken) for y, x, taken in front if y <= capacity)
    return Selection(taken, value, value if finished else sum(map(mul, items.gains, items.counts)))


def _front(items: Items, deadline: Deadline) -> tuple[list[tuple[int, int, list[int]]], bool]:
    front = [(0, 0, [0] * len(items.counts))]
    for i, (gain, cost) in enumerate(zip(items.gains, items.costs, strict=True)):
        if deadline.passed() or len(front) * (items.counts[i] + 1) > 10**6:
            return front, False
        grown = sorted(
            (y + t * cost, x - t * gain, [*taken[:i], t, *taken[i + 1 :]])
            for y, x, taken in front
            for t in range(items.counts[i] + 1)
        )
        front = grown[:1]
        for state in grown:
            if state[1] < front[-1][1]:
                front.append(state)
    return front, True
