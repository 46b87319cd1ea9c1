from fractions import Fraction
from math import comb

import pytest

import exactrisk as er


@pytest.mark.parametrize("p", [Fraction(0), Fraction(3, 10), Fraction(1)])
@pytest.mark.parametrize("n", [0, 1, 7])
def test_binomial(n, p):
    assert er.Binomial(n, p).masses == [
        comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)
    ]


def test_hypergeometric():
    for good in range(8):
        for draws in range(8):
            ways = [comb(good, k) * comb(7 - good, draws - k) for k in range(min(good, draws) + 1)]
            assert er.Hypergeometric(7, good, draws).masses == [
                Fraction(w, sum(ways)) for w in ways
            ]


@pytest.mark.parametrize(
    "make, message",
    [
        (lambda: er.Bernoulli(1.5), "p must be between 0 and 1"),
        (lambda: er.Binomial(2.5, 0.5), "n must be a whole number"),
        (lambda: er.Hypergeometric(5, 6, 2), "more successes than its population"),
        (lambda: er.Markov([0.5, 0.5], [[1, 0]]), "1 row, for 2 states"),
        (lambda: er.Markov([0.5, 0.5], [[1, 0], [0.5, 0.4]]), "row 2 of the transitions: the mass"),
        (lambda: er.problem(er.Markov([1], [[1]]), [0.5, 0.5]), "F2 must have exactly those"),
    ],
)
def test_bad_arguments(make, message):
    with pytest.raises(er.InputError, match=message):
        make()
