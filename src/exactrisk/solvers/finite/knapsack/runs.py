"""From the items as given to a problem in standard form, and back.

An item with no gain is never taken, and one with no cost always. Items of equal ratio are merged
into *runs* without loss: if each cost in a rising run is a multiple of the first, and at most one
such unit more than all the copies before it, then the run's copies make every multiple of the unit
up to their total, and taking the largest first finds them. The run is then one item, the unit.
"""

from __future__ import annotations

from itertools import compress
from typing import Any

from flint import fmpz

from exactrisk.exact.rationals import LONG_BITS
from exactrisk.solvers.finite.knapsack.items import KnapsackItems
from exactrisk.solvers.finite.knapsack.state import Knapsack
from exactrisk.solvers.finite.ratio_order import ratio_order


class StandardForm:
    """`problem` has the optimum of the given one. `ties` are its ranges of equal ratio.

    Within a tie the counts rise.
    """

    def __init__(self, items: KnapsackItems, missed: int, spent: int, balanced: bool) -> None:
        gains, costs = items.gains, items.costs
        self._items = items
        self._runs: dict[int, list[int]] = {}
        self._counts = [
            count if gain and (balanced or cost <= -spent) else 0
            for gain, cost, count in zip(gains, costs, items.counts, strict=True)
        ]
        self.ties: list[range] = []
        self._free: list[int] = []
        self._units: list[int] = []
        order, ties = ratio_order(gains, costs)
        done = 0
        for tie in ties:
            self._place(order[done : tie.start])
            start = len(self._units)
            self._place(self._merged(order[tie]))
            if len(self._units) > start + 1:
                self.ties.append(range(start, len(self._units)))
            done = tie.stop
        self._place(order[done:])
        missed -= sum(gains[i] * items.counts[i] for i in self._free)
        columns: list[list[Any]] = [
            [column[i] for i in self._units] for column in (gains, costs, self._counts)
        ]
        if max(costs, default=0).bit_length() > LONG_BITS:
            columns = [list(map(fmpz, column)) for column in columns]
        self.problem = Knapsack(columns[0], columns[1], columns[2], missed, spent, balanced)

    def _place(self, indices: list[int]) -> None:
        costs, counts = self._items.costs, self._counts
        if indices and not costs[indices[0]]:
            self._free += [i for i in indices if not costs[i]]
        self._units += [i for i in indices if counts[i] and costs[i]]

    def _merged(self, tied: list[int]) -> list[int]:
        """Merge the runs among items of one ratio, and return their units by rising count."""
        costs, counts = self._items.costs, self._counts
        if not costs[tied[0]]:
            return tied
        units: list[int] = []
        for i in sorted(filter(counts.__getitem__, tied), key=costs.__getitem__):
            if units:
                unit = units[-1]
                multiple, rest = divmod(costs[i], costs[unit])
                if not rest and multiple <= counts[unit] + 1:
                    counts[unit] += multiple * counts[i]
                    self._runs.setdefault(unit, [unit]).append(i)
                    continue
            units.append(i)
        # Neighbours in size make nearly the same sums, so Fibonacci hashing spreads them out.
        return sorted(units, key=lambda i: (counts[i], i * 2654435769 % 2**32))

    def restore(self, taken: list[int]) -> list[int]:
        """The counts of the given items for a selection in `problem`."""
        costs, counts = self._items.costs, self._items.counts
        restored = [0] * len(counts)
        for i in self._free:
            restored[i] = counts[i]
        for unit, copies in compress(zip(self._units, taken, strict=True), taken):
            restored[unit] = int(copies)
        for unit, run in self._runs.items():
            amount = restored[unit] * costs[unit]
            for i in reversed(run):
                restored[i] = min(counts[i], amount // costs[i])
                amount -= restored[i] * costs[i]
        return restored
