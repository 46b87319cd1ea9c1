"""A bound from the fact that the number of copies taken is whole.

A selection has at most as many copies as the base, or at least one more. In the first case, charge
a fee for each copy and refund the fees of that many copies; in the second, the same with a negative
fee. Neither can raise what the selection misses, so for every fee the bound of the changed problem
holds for its case, and the smaller of the two cases' bounds holds for all.

This closes the gap when gain is nearly a linear function of cost, as it is for a law and its
mixture with the uniform law.
"""

from __future__ import annotations

from collections.abc import Generator

from exactrisk.solvers.finite.knapsack.items import KnapsackItems
from exactrisk.solvers.finite.knapsack.runs import StandardForm
from exactrisk.solvers.finite.knapsack.state import Search, Steps

_FEES_TRIED = 100
_PROBLEM_BITS = 2**21  # each fee sorts the items again, without a pause


def bound_by_cardinality(search: Search) -> Steps:
    gains = search.problem.gains
    if len(gains) * max(64, max(gains).bit_length()) <= _PROBLEM_BITS:
        copies = sum(search.base())
        fewer = yield from _bound_of_case(search, copies, 1)
        more = yield from _bound_of_case(search, copies + 1, -1)
        search.prove(min(fewer, more))


def _bound_of_case(search: Search, copies: int, sign: int) -> Generator[int, None, int]:
    """Double the fee, then bisect, toward the one at which the base takes this many copies."""
    problem, bound = search.problem, search.bound
    costs, counts = list(map(int, problem.costs)), list(map(int, problem.counts))
    amount, too_low, too_high = int(max(problem.gains)), 0, None
    for _ in range(_FEES_TRIED):
        yield 8 * len(costs)
        fee = sign * amount
        items = KnapsackItems([max(0, int(gain) - fee) for gain in problem.gains], costs, counts)
        form = StandardForm(items, problem.missed - fee * copies, problem.spent, problem.balanced)
        changed = Search(form.problem)
        bound = max(bound, changed.bound)
        if (sum(form.restore(changed.conclude())) >= copies) == (sign > 0):
            too_low = amount
        else:
            too_high = amount
        amount = 2 * amount if too_high is None else (too_low + too_high) // 2
        if amount == too_low or bound >= search.value:
            break
    return bound
