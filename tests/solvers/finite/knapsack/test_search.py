"""`balance` and `pack` as their callers see them."""

import random
from itertools import count
from math import comb

import pytest

from exactrisk.exact.budget import Deadline, reporting_to
from exactrisk.exact.errors import InputError
from exactrisk.solvers.finite.knapsack import (
    KnapsackItems,
    balance,
    balance_by_enumeration,
    pack,
    search,
)
from tests.solvers.finite.knapsack import cases as kinds
from tests.solvers.finite.knapsack.cases import (
    FOREVER,
    KINDS,
    Case,
    cases,
    random_items,
    totals,
    types,
)

SHORT_KINDS = [kind for kind in KINDS if kind not in (kinds.long_and_tied, kinds.beyond_floats)]


class AfterChecks:
    """A deadline that passes after it has been asked so many times."""

    def __init__(self, checks):
        self.asked, self.checks = count(), checks

    def passed(self):
        return next(self.asked) >= self.checks


def minimax_case(items):
    return Case(items, totals(items, items.counts)[0], 0, True)


def proved_optimum(case):
    taken, value, bound = case.solve(AfterChecks(2000))
    assert case.value_of(taken) == value == bound
    return value


@pytest.mark.parametrize("kind", KINDS)
def test_agrees_with_the_list_of_all_selections(kind):
    for case in cases(kind, 100):
        optimum = case.optimum()
        assert proved_optimum(case) == optimum
        taken, value, bound = case.solve(Deadline(0))
        assert bound <= optimum <= value == case.value_of(taken)


@pytest.mark.parametrize("kind", SHORT_KINDS)
def test_agrees_with_the_visit_of_every_subset(kind):
    rng = random.Random(kind.__name__)
    for size, counts in [(20, [1]), (10, [1, 2]), (5, [3, 4])] * 5:
        case = minimax_case(random_items(rng, kind, size, counts))
        visited = balance_by_enumeration(case.items, case.missed, 0, FOREVER)
        assert proved_optimum(case) == visited.value


def hard_case(size):
    def twelve_digits(rng):
        weight = rng.randrange(10**12)
        return weight, weight + rng.randint(-3, 3)

    return minimax_case(random_items(random.Random(size), twelve_digits, size))


def test_bounds_enclose_the_optimum_wherever_time_runs_out():
    case = hard_case(25)
    optimum = balance_by_enumeration(case.items, case.missed, 0, FOREVER).value
    gaps = []
    for checks in (0, 1, 2, 3, 5, 8, 13, 1000):
        taken, value, bound = case.solve(AfterChecks(checks))
        assert bound <= optimum <= value == case.value_of(taken)
        gaps.append(value - bound)
    assert gaps == sorted(gaps, reverse=True)
    assert gaps[0] > gaps[3] > gaps[-1] == 0


def test_a_long_search_reports_its_progress(monkeypatch):
    monkeypatch.setattr(search, "_SECONDS_PER_REPORT", -1)
    reports = []
    with reporting_to(reports.append):
        hard_case(60).solve(AfterChecks(4))
    assert len(reports) == 4
    assert "%" in reports[0]


def test_akaikes_example():
    items = KnapsackItems([2, 2, 6], [1, 4, 5], [1, 1, 1])
    assert balance(items, 10, 0, FOREVER).taken == [0, 0, 1]
    assert pack(items, 6, FOREVER).value == 8


def test_a_rule_may_take_part_of_a_type():
    assert proved_optimum(minimax_case(types((2, 1), (1, 2), 2))) == 3


@pytest.mark.parametrize(
    ("first", "second", "n"),
    [
        ((2, 2, 6), (1, 4, 5), 60),
        ((1, 2, 3, 4), (2, 4, 1, 3), 20),
        ((1, 2, 3), (3, 2, 1), 30),
        ((2, 3, 15), (4, 6, 10), 20),
        ((3, 7), (3, 7), 30),
        ((3, 7), (4, 6), 400),
        ((499, 501), (501, 499), 200),
    ],
)
def test_many_observations_give_one_optimum_whichever_law_is_first(first, second, n):
    one, other = (minimax_case(types(*laws, n)) for laws in [(first, second), (second, first)])
    assert proved_optimum(one) == proved_optimum(other)


@pytest.mark.parametrize("first", [(2, 2, 6), (1, 2, 7), (3, 4, 3), (5, 4, 1)])
def test_types_agree_with_their_listed_sample_points(first):
    case = minimax_case(types(first, (1, 4, 5), 3))
    assert proved_optimum(case) == case.optimum()


def test_geometric_tails_give_one_optimum_whichever_law_is_first():
    first = [comb(300, k) * 10**300 for k in range(301)]
    second = [comb(300, k) * 11**k * 9 ** (300 - k) for k in range(301)]
    one, other = (KnapsackItems(*laws, [1] * 301) for laws in [(first, second), (second, first)])
    assert proved_optimum(minimax_case(one)) == proved_optimum(minimax_case(other))


def test_balance_is_the_least_capacity_whose_pack_misses_no_more():
    case = minimax_case(random_items(random.Random(0), kinds.uniform, 2000))
    optimum = proved_optimum(case)
    assert case.missed - pack(case.items, optimum, FOREVER).value <= optimum
    assert case.missed - pack(case.items, optimum - 1, FOREVER).value > optimum - 1


def test_equal_laws_with_long_weights_are_halved():
    rng = random.Random(1)
    weights = [rng.randrange(10**12) for _ in range(1000)]
    case = minimax_case(KnapsackItems(weights, weights, [1] * 1000))
    assert proved_optimum(case) == (sum(weights) + 1) // 2


def test_long_numbers_come_back_as_ints():
    found = balance(types((3, 7), (4, 6), 1500), 10**1500, 0, FOREVER)
    assert {type(number) for number in [*found.taken, found.value, found.bound]} == {int}


def test_a_negative_capacity_is_refused():
    with pytest.raises(InputError, match="negative capacity"):
        pack(KnapsackItems([1], [1], [1]), -1, FOREVER)
