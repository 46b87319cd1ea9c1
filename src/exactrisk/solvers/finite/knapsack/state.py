"""A knapsack problem in the course of its search: the best selection so far, and a proved bound.

Both problems have one form. A copy of item i lowers `missed` by its gain and raises `spent` by its
cost. To balance is to minimise the larger of the two; to pack is to minimise `missed` while
`spent` <= 0. The *excess* is spent - missed in the first case and spent in the second, and an
item's *size* is what a copy adds to the excess.

If copies could be split, it would be best to take them by falling gain/cost until the excess is 0
(Neyman and Pearson). The item at which that happens is *critical*; call its gain G and its cost C.
The *base* selection takes every copy before the split one. No selection has a smaller
C*missed + G*spent than the base, and each copy of item i by which one differs from the base adds
the *penalty* |gain*C - cost*G| to that sum.

To beat the best so far, a selection must keep missed and spent within the `corner`. So its
penalties add up to at most the `slack`: the sum at the corner, less the sum at the base.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, starmap
from math import gcd
from operator import ge, le, mul

Steps = Iterator[int]
"""A computation that pauses often, and says each time how much work it did, in states visited."""

LazySelection = Callable[[], list[int]]
"""Most selections are soon beaten, so their counts are written out only on request."""

_BATCH_BITS = 2**20


@dataclass(frozen=True, slots=True)
class Knapsack:
    """Items with positive gains, costs and counts, by falling gain/cost, and the objective."""

    gains: list[int]
    costs: list[int]
    counts: list[int]
    missed: int
    spent: int
    balanced: bool

    def excess(self, missed: int, spent: int) -> int:
        return spent - missed if self.balanced else spent

    def errors(self, taken: list[int]) -> tuple[int, int]:
        """What a selection misses and spends."""
        gain, cost = sum(map(mul, taken, self.gains)), sum(map(mul, taken, self.costs))
        return self.missed - gain, self.spent + cost

    def is_chain(self) -> bool:
        """Whether each item gains no less and costs no more than the next."""
        return all(starmap(ge, pairwise(self.gains))) and all(starmap(le, pairwise(self.costs)))

    def size(self, i: int) -> int:
        return self.costs[i] + self.gains[i] if self.balanced else self.costs[i]


class Search:
    """What the strategies share. The optimum lies between `bound` and `value`.

    A selection that beats the best so far has (missed, spent) <= `corner`, and a value below
    `ceiling`. Both use the fact that missed and spent move in steps of a gcd.
    """

    value: int
    recipe: LazySelection
    corner: tuple[int, int]
    ceiling: int

    def __init__(self, problem: Knapsack) -> None:
        self.problem = problem
        self.penalties: dict[int, int] = {}
        self._gain_unit, self._cost_unit = _unit(problem.gains), _unit(problem.costs)
        nothing = max(problem.missed, problem.spent) if problem.balanced else problem.missed
        self._keep(nothing, lambda: [0] * len(problem.counts))
        self.bound = self.value
        if problem.excess(problem.missed, problem.spent) < 0:
            self._start_from_base()

    def _start_from_base(self) -> None:
        problem = self.problem
        missed, spent, balanced = problem.missed, problem.spent, problem.balanced
        for i, count in enumerate(problem.counts):
            missed -= count * problem.gains[i]
            spent += count * problem.costs[i]
            if spent > (missed if balanced else 0):
                break
        else:
            self.offer(missed, spent, lambda: list(problem.counts))
            self.bound = self.value
            return
        returned = -(-problem.excess(missed, spent) // problem.size(i))
        self.critical, self._split = i, count - returned
        self.missed = missed + returned * problem.gains[i]
        self.spent = spent - returned * problem.costs[i]
        self.offer(self.missed, self.spent, self.base)
        self.bound = self.missed - problem.gains[i]
        self.prove_penalty(0)
        if problem.is_chain():
            # Any m copies are no better than the first m, so only the split copy is in question.
            gain, cost = problem.gains[i], problem.costs[i]
            self.offer(self.missed - gain, self.spent + cost, partial(self.base, 1))
            self.bound = self.value

    def base(self, extra: int = 0) -> list[int]:
        """The base selection, with some more copies of the critical item."""
        counts, critical = self.problem.counts, self.critical
        return [*counts[:critical], self._split + extra, *[0] * (len(counts) - critical - 1)]

    def held(self, i: int) -> int:
        """How many copies of item i the base takes."""
        if i == self.critical:
            return self._split
        return self.problem.counts[i] if i < self.critical else 0

    def finished(self) -> bool:
        return self.bound >= self.value

    def conclude(self) -> list[int]:
        """The best selection. Its recipe goes, as a reference cycle that holds on to memory."""
        taken = self.recipe()
        self.recipe = taken.copy
        return taken

    def offer(self, missed: int, spent: int, recipe: LazySelection) -> None:
        """Keep a selection if it is the best so far."""
        if missed <= self.corner[0] and spent <= self.corner[1]:
            self._keep(max(missed, spent) if self.problem.balanced else missed, recipe)

    def _keep(self, value: int, recipe: LazySelection) -> None:
        problem = self.problem
        missed, spent = value - 1, value - 1 if problem.balanced else 0
        missed -= (missed - problem.missed) % self._gain_unit
        spent -= (spent - problem.spent) % self._cost_unit
        self.value, self.recipe, self.corner = value, recipe, (missed, spent)
        self.ceiling = 1 + (max(missed, spent) if problem.balanced else missed)

    def prove(self, bound: int) -> None:
        """Note that no selection that beats the best so far has a value below this."""
        problem = self.problem
        attainable = bound + (problem.missed - bound) % self._gain_unit
        if problem.balanced:
            attainable = min(attainable, bound + (problem.spent - bound) % self._cost_unit)
        self.bound = min(self.value, max(self.bound, attainable))

    def prove_penalty(self, penalty: int) -> None:
        """Note that every selection that beats the best so far has at least this penalty."""
        if penalty > self.slack():
            self.bound = self.value
        else:
            least = self._weighted(self.missed, self.spent) + penalty
            self.prove(-(-least // self.problem.size(self.critical)))

    def slack(self) -> int:
        return self._weighted(self.corner[0] - self.missed, self.corner[1] - self.spent)

    def _weighted(self, missed: int, spent: int) -> int:
        return (
            self.problem.costs[self.critical] * missed + self.problem.gains[self.critical] * spent
        )

    def price(self) -> Steps:
        """Note the penalty of each item in which a better selection may leave the base."""
        gains, costs, slack = self.problem.gains, self.problem.costs, self.slack()
        gain, cost = gains[self.critical], costs[self.critical]
        batch = 1 + _BATCH_BITS // (gain + cost).bit_length()
        for start in range(0, len(gains), batch):
            self.penalties |= {
                i: penalty
                for i in range(start, min(start + batch, len(gains)))
                if (penalty := abs(gains[i] * cost - costs[i] * gain)) <= slack
            }
            yield batch

    def free_items(self) -> list[int]:
        """The items that are still in question, by falling ratio."""
        slack = self.slack()
        return [i for i, penalty in self.penalties.items() if penalty <= slack]


def bundle_sizes(count: int) -> Iterator[int]:
    """1, 2, 4, ... and a rest, in rising order. Their subsets make every number up to the count."""
    powers = (count + 1).bit_length() - 1
    rest = count + 1 - (1 << powers)
    for k in range(powers):
        yield 1 << k
        if rest.bit_length() == k + 1:
            yield rest


def _unit(weights: list[int]) -> int:
    """The gcd. Along a geometric sequence it shrinks slowly, so the two ends go first."""
    unit = gcd(weights[0], weights[-1]) if weights else 1
    return unit if unit == 1 else gcd(unit, *weights)
