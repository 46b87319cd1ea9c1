"""Tied ratios, which make the split optimum a weak bound for very many selections at once.

The copies in a class of equal ratio only make multiples of their gcd. Pretending that they make
every multiple turns the class into one item, and can only lower the optimum, so the optimum of
that relaxed problem is a bound. If exact change is then found in every class, the bound is met.
If not, some items leave the classes that failed, and the problem is solved again.
"""

from __future__ import annotations

from dataclasses import replace
from math import gcd
from operator import mul

from exactrisk.solvers.finite.knapsack.change import make_change
from exactrisk.solvers.finite.knapsack.state import Knapsack, Search, Steps
from exactrisk.solvers.finite.knapsack.turns import solve

_CROWDED_BITS = 12  # a class with fewer selections than 2^this is no trouble as it is


def relax_ties(search: Search, ties: list[range]) -> Steps:
    """Search with these classes relaxed, each by rising count, until none of them is crowded."""
    problem = search.problem
    while ties := [tie for tie in ties if _is_crowded(problem, tie)]:
        relaxed = Search(_relaxed(problem, ties))
        yield 5 * len(problem.counts)
        yield from solve(relaxed)
        search.prove(relaxed.bound)
        taken, smaller = relaxed.conclude(), []
        for tie in ties:
            sizes, counts = [problem.costs[i] for i in tie], [problem.counts[i] for i in tie]
            # The earlier classes are already written out, so this one's item is at its start.
            amount = taken[tie.start] * gcd(*sizes)
            change = yield from make_change(sizes, counts, amount)
            taken[tie.start : tie.start + 1] = change or [0] * len(tie)
            smaller.append(tie if change else tie[_to_blame(sizes, counts, amount) :])
        if smaller == ties:
            search.offer(*problem.errors(taken), taken.copy)
            return
        ties = smaller


def _is_crowded(problem: Knapsack, tie: range) -> bool:
    return len(tie) > 1 and sum(problem.counts[i].bit_length() for i in tie) > _CROWDED_BITS


def _to_blame(sizes: list[int], counts: list[int], amount: int) -> int:
    """How many items leave a class: all if it is nearly empty or nearly full, else the scarcest."""
    if min(amount, sum(map(mul, sizes, counts)) - amount) < max(sizes):
        return len(counts)
    return counts.count(counts[0])


def _relaxed(problem: Knapsack, ties: list[range]) -> Knapsack:
    gains, costs, counts = list(problem.gains), list(problem.costs), list(problem.counts)
    for tie in reversed(ties):
        place = slice(tie.start, tie.stop)
        unit = gcd(*costs[place])
        total = sum(map(mul, costs[place], counts[place]))
        gains[place] = [gains[tie.start] * unit // costs[tie.start]]
        costs[place], counts[place] = [unit], [total // unit]
    return replace(problem, gains=gains, costs=costs, counts=counts)
