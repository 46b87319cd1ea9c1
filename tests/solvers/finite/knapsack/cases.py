"""Seeded knapsack problems of every awkward kind, and their optima by the plainest method."""

import random
from dataclasses import dataclass
from itertools import product
from math import factorial, prod
from operator import mul

from exactrisk.exact.budget import Deadline
from exactrisk.solvers.finite.knapsack import KnapsackItems, balance, pack
from exactrisk.solvers.finite.knapsack.runs import StandardForm

FOREVER = Deadline(float("inf"))


def uniform(rng):
    return rng.randint(1, 1000), rng.randint(1, 1000)


def tiny(rng):
    return rng.randint(0, 5), rng.randint(0, 5)


def zeros(rng):
    return rng.choice([0, rng.randint(1, 99)]), rng.choice([0, 7, rng.randint(1, 99)])


def equal(rng):
    weight = rng.randint(1, 200)
    return weight, weight


def nearly_equal(rng):
    weight = rng.randint(4, 300)
    return weight, weight + rng.randint(-3, 3)


def correlated(rng):
    weight = rng.randint(1, 60)
    return weight + 10, weight


def tied(rng):
    weight = rng.choice([1, 2, 3, 4, 6, 9, 10, 15])
    return weight * rng.choice([2, 3]), weight * rng.choice([2, 5])


def long_and_tied(rng):
    gain, cost = tied(rng)
    return gain * 3**2600, cost << 4120


def geometric(rng):
    scale = 3 ** rng.randint(0, 8)
    return scale * rng.randint(1, 6), scale * rng.randint(1, 6)


def on_lattices(rng):
    return 7 * rng.randint(1, 12), 10 * rng.randint(1, 12)


def chain(rng):
    step = rng.randint(1, 20)
    return 30 - step, 5 + step


def beyond_floats(rng):
    gain, cost = tiny(rng)
    return (gain << 4100) + rng.randint(0, 2), (cost << 4100) + rng.randint(0, 2)


KINDS = [
    uniform, tiny, zeros, equal, nearly_equal, correlated, tied, geometric, on_lattices, chain,
    long_and_tied, beyond_floats,
]  # fmt: skip


def totals(items, taken):
    return sum(map(mul, taken, items.gains)), sum(map(mul, taken, items.costs))


@dataclass
class Case:
    """Minimise the larger error, or, if not `balanced`, what is missed while spent <= 0."""

    items: KnapsackItems
    missed: int
    spent: int
    balanced: bool

    def objective(self, gain, cost):
        if self.balanced:
            return max(self.missed - gain, self.spent + cost)
        return self.missed - gain if self.spent + cost <= 0 else None

    def value_of(self, taken):
        assert all(0 <= t <= count for t, count in zip(taken, self.items.counts, strict=True))
        return self.objective(*totals(self.items, taken))

    def optimum(self):
        """List the totals of all selections, with no bound and no dominance."""
        sums = {(0, 0)}
        for i, count in enumerate(self.items.counts):
            gain, cost = self.items.gains[i], self.items.costs[i]
            sums = {(g + t * gain, c + t * cost) for g, c in sums for t in range(count + 1)}
        return min(value for pair in sums if (value := self.objective(*pair)) is not None)

    def form(self):
        return StandardForm(self.items, self.missed, self.spent, self.balanced)

    def solve(self, deadline=FOREVER):
        """The selection, the value and the bound from the public functions."""
        if self.balanced:
            found = balance(self.items, self.missed, self.spent, deadline)
            return found.taken, found.value, found.bound
        found = pack(self.items, -self.spent, deadline)
        return found.taken, self.missed - found.value, self.missed - found.bound


def random_items(rng, kind, size, counts=(1,)):
    pairs = [kind(rng) for _ in range(size)]
    return KnapsackItems([g for g, _ in pairs], [c for _, c in pairs], rng.choices(counts, k=size))


def cases(kind, number):
    """Both problems, with and without multiplicities, under 0-1 loss and under other offsets."""
    rng = random.Random(kind.__name__)
    for _ in range(number):
        size, counts = rng.choice([(9, [1]), (6, [0, 1, 2, 3]), (4, [1, 2, 7]), (3, [4, 12])])
        items = random_items(
            rng, kind, rng.choice([size, size, size, rng.randint(0, size)]), counts
        )
        gain, cost = totals(items, items.counts)
        offsets = rng.randint(-gain // 4, 2 * gain), rng.randint(-cost, cost // 2)
        yield rng.choice(
            [
                Case(items, gain, 0, True),
                Case(items, *offsets, True),
                Case(items, 0, -rng.randint(0, cost + 1), False),
            ]
        )


def types(first, second, n):
    """The types of n observations of two laws, whose weights have the same total."""
    heads = [head for head in product(range(n + 1), repeat=len(first) - 1) if sum(head) <= n]
    tallies = [(*head, n - sum(head)) for head in heads]
    return KnapsackItems(
        [prod(map(pow, first, tally)) for tally in tallies],
        [prod(map(pow, second, tally)) for tally in tallies],
        [factorial(n) // prod(map(factorial, tally)) for tally in tallies],
    )
