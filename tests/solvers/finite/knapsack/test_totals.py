import random

from exactrisk.solvers.finite.knapsack.totals import RunningTotals


def test_agrees_with_plain_sums_as_items_are_removed():
    rng = random.Random(0)
    for length in range(1, 20):
        gains, sizes = ([rng.randint(1, 9) for _ in range(length)] for _ in range(2))
        totals = RunningTotals()
        for gain, size in zip(gains, sizes, strict=True):
            totals.append(gain, size)
        for removed in rng.sample(range(length), length):
            totals.remove(removed)
            gains[removed] = sizes[removed] = 0
            ends = range(length + 1)
            assert [totals.before(k) for k in ends] == [
                (sum(gains[:k]), sum(sizes[:k])) for k in ends
            ]
            for room in range(sum(sizes) + 2):
                assert totals.first_beyond(room) == max(k for k in ends if sum(sizes[:k]) <= room)
