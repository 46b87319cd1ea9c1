import random
from fractions import Fraction

import pytest

from exactrisk.solvers.finite.ratio_order import ratio_classes, ratio_order


def by_fractions(gains, costs):
    classes = {}
    for i, (gain, cost) in enumerate(zip(gains, costs, strict=True)):
        if gain or cost:
            classes.setdefault(Fraction(cost) / (gain + cost), []).append(i)
    return [classes[share] for share in sorted(classes)]


WEIGHTS = {
    "ties and zeros": lambda rng: rng.randint(0, 4),
    "equal as floats": lambda rng: rng.randint(0, 3) * 10**30 + rng.randint(0, 2),
    "at the edge of floats": lambda rng: rng.randint(0, 3) << rng.choice([0, 1, 997, 998]),
    "beyond floats": lambda rng: (
        (rng.randint(0, 3) << rng.choice([0, 999, 1000, 1001, 1100, 5000])) + rng.randint(0, 1)
    ),
    "not ints": lambda rng: Fraction(rng.randint(0, 4), rng.randint(1, 3)),
    "mixed": lambda rng: rng.choice([0, 1, 2, Fraction(1, 2)]),
}


@pytest.mark.parametrize("kind", WEIGHTS)
def test_agrees_with_sorted_fractions(kind):
    rng = random.Random(kind)
    for _ in range(200):
        size = rng.randint(0, 14)
        gains, costs = ([WEIGHTS[kind](rng) for _ in range(size)] for _ in range(2))
        assert ratio_classes(gains, costs) == by_fractions(gains, costs)


def test_the_flat_order_marks_its_ties():
    order, ties = ratio_order([0, 1, 0, 2, 3, 5], [1, 2, 0, 4, 0, 1])
    assert (order, ties) == ([4, 5, 1, 3, 0], [slice(2, 4)])
