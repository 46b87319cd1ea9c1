import random
from math import comb
from operator import mul

import pytest

from exactrisk.solvers.finite.knapsack.change import by_congruences, by_differences, make_change


def outcome(attempt):
    try:
        while True:
            next(attempt)
    except StopIteration as end:
        return end.value


def is_change(taken, sizes, counts, amount):
    within = all(0 <= t <= count for t, count in zip(taken, counts, strict=True))
    return within and sum(map(mul, taken, sizes)) == amount


@pytest.mark.parametrize(
    "method", [make_change, by_congruences, lambda *problem: by_differences(*problem, 20)]
)
def test_small_change_is_found_exactly_when_it_exists(method):
    rng = random.Random(0)
    for _ in range(100):
        sizes = rng.sample([2, 3, 4, 6, 9, 10, 15, 25], rng.randint(1, 4))
        counts = [rng.randint(1, 3) for _ in sizes]
        sums = {0}
        for size, count in zip(sizes, counts, strict=True):
            sums = {total + t * size for total in sums for t in range(count + 1)}
        for amount in rng.choices(range(max(sums) + 1), k=10):
            taken = outcome(method(sizes, counts, amount))
            assert is_change(taken, sizes, counts, amount) if amount in sums else taken is None


@pytest.mark.parametrize("share", [10, 2, 1.2])
def test_differences_make_change_from_unrelated_sizes(share):
    rng = random.Random(1)
    sizes, counts = [rng.randrange(10**9) for _ in range(500)], [1] * 500
    amount = int(sum(sizes) / share)
    assert is_change(outcome(make_change(sizes, counts, amount)), sizes, counts, amount)


def test_congruences_make_change_from_products():
    sizes = [2**k * 3 ** (80 - k) for k in range(81)]
    counts = [10 * comb(80, k) for k in range(81)]
    amount = 3 * 5**80 + 1
    assert is_change(outcome(by_congruences(sizes, counts, amount)), sizes, counts, amount)
