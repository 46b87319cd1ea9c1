import math
from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest

import exactrisk as er
from exactrisk.solvers.sample_size import smallest_n
from tests.solvers.finite import brute

HALF_SHARED = er.problem([0.5, 0.5, 0], [0, 0.5, 0.5])  # affinity 2^-n, and half of it as risk


@pytest.mark.parametrize("by", ["minimax", "affinity"])
def test_it_is_enough_and_one_fewer_is_not(by):
    random = Random(1)
    value = er.affinity if by == "affinity" else lambda problem: er.minimax(problem).risk
    for _ in range(20):
        problem = er.problem(brute.random_law(random, 2, 3), brute.random_law(random, 2, 3))
        risk = Fraction(random.randint(1, 9), 20)
        n = er.sample_size(problem, risk, by)
        assert (n == math.inf) == (problem.laws[0].masses == problem.laws[1].masses)
        if n < math.inf:
            assert value(replace(problem, n=n)) < risk
            assert n == 1 or value(replace(problem, n=n - 1)) >= risk


def test_below_is_strict():
    assert er.sample_size(HALF_SHARED, 0.125, by="affinity") == 4
    assert er.sample_size(HALF_SHARED, 0.125) == 3
    assert smallest_n(HALF_SHARED, Fraction(1, 8), or_equal=True) == 2
    assert er.sample_size(HALF_SHARED, 0) == smallest_n(HALF_SHARED, Fraction(0), True) == math.inf


def test_laws_that_cannot_be_told_apart_set_a_limit():
    problem = er.problem(er.Bernoulli(0.2), er.Bernoulli(0.2), er.Bernoulli(0.9))
    assert er.sample_size(problem, 0.5) == math.inf
    n = er.sample_size(problem, 0.51)
    assert (
        er.minimax(replace(problem, n=n)).risk < 0.51 <= er.minimax(replace(problem, n=n - 1)).risk
    )


def test_chains():
    sticky, fair = [[0.9, 0.1], [0.2, 0.8]], [[0.5, 0.5]] * 2
    problem = er.problem(er.Markov([0.5, 0.5], sticky), er.Markov([0.5, 0.5], fair))
    n = er.sample_size(problem, 0.05, by="affinity")
    assert er.affinity(replace(problem, n=n)) < 0.05 <= er.affinity(replace(problem, n=n - 1))
    only_the_start = er.problem(er.Markov([0.5, 0.5], sticky), er.Markov([0.9, 0.1], sticky))
    assert er.sample_size(only_the_start, 0.05) == math.inf
