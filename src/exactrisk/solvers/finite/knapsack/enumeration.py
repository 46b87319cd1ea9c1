"""The visit of every subset, with no pruning and nothing in common with the search.

The sums of all subsets of the first few copies lie side by side in the lanes of one long integer.
A lane holds 2^top + (limit - sum), so its top bit says whether the sum is within the limit. The
subsets of the other copies follow a Gray code, in which each step is one addition to every lane.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import gcd

from exactrisk.exact.budget import Deadline, progress
from exactrisk.exact.errors import LimitError
from exactrisk.exact.limits import ENUMERATED_RULES
from exactrisk.solvers.finite.knapsack.items import KnapsackItems, Selection

_PACKED_BITS = 2**17  # long enough to hide the interpreter, short enough to stay in the cache
_STEPS_PER_REPORT = 2**14


class _Lanes:
    """One of the two errors, start + the sum of the chosen changes, for many subsets at once."""

    def __init__(self, start: int, changes: Sequence[int]) -> None:
        self.unit = gcd(*changes) or 1
        self.start = start
        self.changes = [change // self.unit for change in changes]
        self.span = sum(map(abs, self.changes))

    def pack(self, packed: int, width: int) -> None:
        """Lay out the subsets of the first `packed` changes, lane k for the set of bits of k."""
        self.ones, self.sums, packed_sums = 1, [0], 0
        for change in self.changes[:packed]:
            shift = width * len(self.sums)
            packed_sums += (packed_sums + change * self.ones) << shift
            self.ones += self.ones << shift
            self.sums += [total + change for total in self.sums]
        self.tops = self.ones << (width - 1)
        self.room = self.tops - packed_sums
        self.steps = [(change, change * self.ones) for change in self.changes[packed:]]
        self.limit = self.rest = 0

    def restrict(self, error: int) -> None:
        """Make a lane's top bit say, from now on, that its error is at most this."""
        limit = max(-self.span - 1, min(self.span, (error - self.start) // self.unit))
        self.room += (limit - self.limit) * self.ones
        self.limit = limit

    def flip(self, position: int, chosen: int) -> None:
        change, in_every_lane = self.steps[position]
        if chosen:
            self.rest += change
            self.room -= in_every_lane
        else:
            self.rest -= change
            self.room += in_every_lane

    def error(self, lane: int) -> int:
        return self.start + (self.sums[lane] + self.rest) * self.unit


def balance_by_enumeration(
    items: KnapsackItems, missed: int, spent: int, deadline: Deadline
) -> Selection:
    """Solve the problem of `balance` by visiting every subset of the copies of the items.

    The result's `unique` says whether one subset alone is optimal.
    """
    if sum(items.counts) >= ENUMERATED_RULES.bit_length():
        raise LimitError(
            "there are more subsets to enumerate than the limit of 2^32; "
            "the default method finds the same optimum without listing them"
        )
    copies = [i for i, count in enumerate(items.counts) for _ in range(count)]
    gains, costs = [items.gains[i] for i in copies], [items.costs[i] for i in copies]
    first, second = _Lanes(missed, [-gain for gain in gains]), _Lanes(spent, costs)
    subset, value, unique, finished = _visit(first, second, deadline)
    taken = [0] * len(items.counts)
    for position, i in enumerate(copies):
        taken[i] += subset >> position & 1
    bound = value if finished else max(missed - sum(gains), spent)
    return Selection(taken, value, bound, unique and finished)


def _visit(first: _Lanes, second: _Lanes, deadline: Deadline) -> tuple[int, int, bool, bool]:
    """The best subset as bits, its larger error, whether it is alone, and whether all were seen."""
    size = len(first.changes)
    width = max(first.span, second.span).bit_length() + 2
    packed = min(size // 2 + 1, size, max(0, (_PACKED_BITS // width).bit_length() - 1))
    best, value, unique = 0, max(first.start, second.start) + 1, True
    for lanes in (first, second):
        lanes.pack(packed, width)
        lanes.restrict(value - 1)
    steps = 1 << (size - packed)
    for step in range(steps):
        rest = step ^ (step >> 1)
        if step:
            if deadline.passed():
                return best, value, unique, False
            if step % _STEPS_PER_REPORT == 0:
                progress(f"visited {100 * step // steps}% of the subsets")
            position = (step & -step).bit_length() - 1
            first.flip(position, rest >> position & 1)
            second.flip(position, rest >> position & 1)
        unseen = first.tops
        while hits := first.room & second.room & unseen:
            lane = hits.bit_length() // width - 1
            unseen &= (1 << lane * width) - 1
            error = max(first.error(lane), second.error(lane))
            unique = error < value
            if unique:
                best, value = rest << packed | lane, error
            # Once a tie is known, further ties say nothing new.
            first.restrict(value if unique else value - 1)
            second.restrict(value if unique else value - 1)
    return best, value, unique, True
