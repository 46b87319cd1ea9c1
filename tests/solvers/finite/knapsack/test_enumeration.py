import random
from itertools import product

import pytest

from exactrisk.exact.budget import Deadline
from exactrisk.exact.errors import LimitError
from exactrisk.solvers.finite.knapsack import KnapsackItems, balance_by_enumeration
from tests.solvers.finite.knapsack.cases import FOREVER, KINDS, Case, random_items, totals


@pytest.mark.parametrize("kind", KINDS)
def test_finds_the_optimum_and_whether_it_is_unique(kind):
    rng = random.Random(kind.__name__)
    for _ in range(60):
        items = random_items(rng, kind, rng.randint(0, 8))
        gain, cost = totals(items, items.counts)
        offsets = rng.choice([(gain, 0), (rng.randint(-gain, 3 * gain), rng.randint(-cost, cost))])
        case = Case(items, *offsets, True)
        values = [case.value_of(taken) for taken in product((0, 1), repeat=len(items.counts))]
        found = balance_by_enumeration(items, *offsets, FOREVER)
        assert found.value == found.bound == case.value_of(found.taken) == min(values)
        assert found.unique == (values.count(min(values)) == 1)


def test_copies_of_an_item_make_different_subsets():
    found = balance_by_enumeration(KnapsackItems([4, 2, 1], [1, 2, 4], [1, 2, 1]), 9, 0, FOREVER)
    assert (found.taken, found.value, found.unique) == ([1, 1, 0], 3, False)


def test_an_expired_deadline_leaves_true_bounds():
    items = random_items(random.Random(0), KINDS[0], 16)
    case = Case(items, sum(items.gains), 0, True)
    found = balance_by_enumeration(items, case.missed, 0, Deadline(0))
    assert found.bound < case.optimum() < found.value == case.value_of(found.taken)
    assert not found.unique


def test_the_limit_is_2_to_the_32_subsets():
    assert balance_by_enumeration(KnapsackItems([1], [1], [32]), 32, 0, Deadline(0)).bound <= 16
    with pytest.raises(LimitError, match=r"2\^32"):
        balance_by_enumeration(KnapsackItems([1], [1], [33]), 33, 0, FOREVER)
