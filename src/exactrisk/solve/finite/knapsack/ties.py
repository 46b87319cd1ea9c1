"""Tied ratios, which make the split optimum a weak bound for very many selections at once.

The copies in a class of equal ratio only make multiples of their gcd. Pretending that they make
every multiple turns the class into one item, and can only lower the optimum, so the optimum of
that relaxed problem is a bound. If exact change is then found in every class, the bound is met.
A class that cannot make its amount is restored, and the problem is solved again.
"""

from __future__ import annotations

from dataclasses import replace
from math import gcd

from exactrisk.solve.finite.knapsack.change import make_change
from exactrisk.solve.finite.knapsack.state import Problem, Search, Steps
from exactrisk.solve.finite.knapsack.turns import solve

_CROWDED_BITS = 12  # a class with fewer selections than 2^this is no trouble as it is


def crowded(problem: Problem, ties: list[range]) -> list[range]:
    counts = problem.counts
    return [tie for tie in ties if sum(counts[i].bit_length() for i in tie) > _CROWDED_BITS]


def relax_ties(search: Search, ties: list[range]) -> Steps:
    """Search with these classes relaxed, then with fewer, until none is left."""
    problem = search.problem
    while ties:
        relaxed = Search(_relaxed(problem, ties))
        yield 5 * len(problem.counts)
        yield from solve(relaxed)
        search.prove(relaxed.bound)
        taken, failed = relaxed.recipe(), []
        for tie in ties:
            # The earlier classes are already written out, so this one's item is at its start.
            sizes, counts = (
                problem.costs[tie.start : tie.stop],
                problem.counts[tie.start : tie.stop],
            )
            change = yield from make_change(sizes, counts, taken[tie.start] * gcd(*sizes))
            if change is None:
                failed.append(tie)
            taken[tie.start : tie.start + 1] = change or [0] * len(tie)
        if not failed:
            search.offer(*problem.errors(taken), taken.copy)
            return
        ties = [tie for tie in ties if tie not in failed]


def _relaxed(problem: Problem, ties: list[range]) -> Problem:
    gains, costs, counts = list(problem.gains), list(problem.costs), list(problem.counts)
    for tie in reversed(ties):
        place = slice(tie.start, tie.stop)
        unit = gcd(*costs[place])
        total = sum(cost * count for cost, count in zip(costs[place], counts[place], strict=True))
        gains[place] = [gains[tie.start] * unit // costs[tie.start]]
        costs[place], counts[place] = [unit], [total // unit]
    return replace(problem, gains=gains, costs=costs, counts=counts)
