"""The best permutation-equivariant rule that knows how many components have F1.

Its risk is the same for every order of the laws, so it is the Bayes rule when all orders are
equally likely. For one component, that weighs the chance of the others' observations when they
hold one F1 fewer against their chance when they hold one F2 fewer.
"""

from __future__ import annotations

from functools import lru_cache

from flint import fmpz

from exactrisk.exact.budget import deadline
from exactrisk.exact.rationals import over_one_denominator, quotient
from exactrisk.solve.compound.cells import Pair, count_digits, polynomial, side_by_side
from exactrisk.solve.compound.components import Errors
from exactrisk.solve.compound.powers import expansion, whole_weight


@lru_cache(maxsize=64)
def oracle_errors(pair: Pair, n: int, firsts: int) -> Errors:
    """Its error under each law, for finite laws and 0 < firsts < n. Ties go to F1."""
    # Only the likelihood ratios matter, and of the others' only how often each occurs.
    cells = pair.cells([0] * len(pair.weights[0]))
    digits = count_digits(len(cells), n - 1)
    first, second = (polynomial(cells, law, digits) for law in (0, 1))
    seconds = n - firsts
    beside_first = expansion([(first, firsts - 1), (second, seconds)], "frequency table")
    beside_second = expansion([(first, firsts), (second, seconds - 1)], "frequency table")
    costs, _ = over_one_denominator([firsts * pair.costs[0], seconds * pair.costs[1]])
    missed = taken = fmpz(0)
    end = deadline()
    for _, if_first, if_second in side_by_side(beside_first, beside_second):
        end.check()
        for cell in cells:
            # Both are weights of all n components' observations, so they have one denominator.
            as_first, as_second = if_first * cell.weights[0], if_second * cell.weights[1]
            if as_first * costs[0] >= as_second * costs[1]:
                taken += as_second
            else:
                missed += as_first
    whole = whole_weight([(first, firsts), (second, seconds)])
    return quotient(missed, whole), quotient(taken, whole)
