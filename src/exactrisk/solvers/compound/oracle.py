"""The best permutation-equivariant rule that knows how many components have F1.

Its risk is the same for every order of the laws, so it is the Bayes rule when all orders are
equally likely. For one component, that weighs the chance of the others' observations when they
hold one F1 fewer against their chance when they hold one F2 fewer.
"""

from __future__ import annotations

from bisect import bisect
from functools import lru_cache
from itertools import accumulate
from operator import sub

from flint import fmpz

from exactrisk.exact.budget import in_time
from exactrisk.exact.rationals import over_one_denominator, quotient
from exactrisk.solvers.compound.cells import TABLE, Pair, count_digits, polynomial, side_by_side
from exactrisk.solvers.compound.components import ComponentErrors
from exactrisk.solvers.compound.powers import expansion, whole_weight


@lru_cache(maxsize=64)
def oracle_errors(pair: Pair, n: int, firsts: int) -> ComponentErrors:
    """The oracle's error under each law, for finite laws and 0 < firsts < n. Ties go to F1."""
    # Only the likelihood ratios matter, and of the others' only how often each occurs.
    cells = pair.cells([0] * len(pair.weights[0]))
    digits = count_digits(len(cells), n - 1)
    first, second = (polynomial(cells, law, digits) for law in (0, 1))
    seconds = n - firsts
    beside_first = expansion([(first, firsts - 1), (second, seconds)], TABLE)
    beside_second = expansion([(first, firsts), (second, seconds - 1)], TABLE)
    costs, _ = over_one_denominator([firsts * pair.costs[0], seconds * pair.costs[1]])
    # By falling likelihood ratio, so that the rule decides F1 on a leading run of the cells.
    falling = [cell.weights for cell in sorted(cells, key=lambda cell: cell.threshold)]
    stakes = [(costs[0] * one, costs[1] * other) for one, other in falling]
    beyond_run = list(accumulate((one for one, _ in falling), sub, initial=pair.wholes[0]))
    within_run = list(accumulate((other for _, other in falling), initial=0))

    def run(if_first: fmpz, if_second: fmpz) -> int:
        # Both sides are weights of all n components' observations, over one denominator.
        return bisect(stakes, False, key=lambda stake: if_first * stake[0] < if_second * stake[1])

    missed = taken = fmpz(0)
    for _, if_first, if_second in in_time(side_by_side(beside_first, beside_second)):
        length = run(if_first, if_second)
        missed += if_first * beyond_run[length]
        taken += if_second * within_run[length]
    whole = whole_weight([(first, firsts), (second, seconds)])
    return quotient(missed, whole), quotient(taken, whole)
