import random
from collections import Counter

import pytest

from exactrisk import LimitError
from exactrisk.solvers.compound import powers


def multiplied_out(factors):
    product = Counter({0: 1})
    for polynomial, times in factors:
        for _ in range(times):
            before, product = product, Counter()
            for exponent, weight in before.items():
                for other, other_weight in polynomial.items():
                    product[exponent + other] += weight * other_weight
    return sorted(product.items())


@pytest.mark.parametrize("dense_bits", [0, powers.MOST_DENSE_BITS])
@pytest.mark.parametrize("span", [3, 8, 10**12])
def test_both_methods_match_multiplying_out(monkeypatch, dense_bits, span):
    monkeypatch.setattr(powers, "MOST_DENSE_BITS", dense_bits)
    rng = random.Random(span)
    for _ in range(40):
        factors = [
            (
                {rng.randrange(span): rng.randint(1, 9) for _ in range(rng.randint(1, 4))},
                rng.randint(0, 5),
            )
            for _ in range(rng.randint(1, 2))
        ]
        assert list(powers.expansion(factors, "total")) == multiplied_out(factors)


def test_too_many_terms_are_refused_before_the_first_is_asked_for():
    with pytest.raises(LimitError, match="1,000,000,001 totals"):
        powers.expansion([({0: 1, 1: 2}, 10**9)], "total")
