"""Distances between joint laws, against sums over the listed sample points."""

import math
from fractions import Fraction
from random import Random

import pytest

import exactrisk as er
from tests.solvers.finite import brute
from tests.support import verdict


def least_of_convex(function):
    low, high = 0.0, 1.0
    for _ in range(80):
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (low, right) if function(left) < function(right) else (left, high)
    return function(low)


def test_distances_of_joint_laws():
    random = Random(1)
    for _ in range(120):
        problem = brute.random_problem(random, most_rules=2**30)
        table = brute.densities(problem)
        shared = [(float(x), float(y)) for x, y in table if x and y]

        def g(s, shared=shared):
            return sum(x**s * y ** (1 - s) for x, y in shared)

        is_finite = all(y or not x for x, y in table)
        kl = sum(x * math.log(x / y) for x, y in shared) if is_finite else math.inf
        chernoff = -math.log(least_of_convex(g)) if shared else math.inf
        assert er.total_variation(problem) == sum(abs(x - y) for x, y in table) / 2
        found = [float(each(problem)) for each in (er.affinity, er.kl, er.chernoff)]
        assert found == pytest.approx([g(0.5), kl, chernoff], abs=1e-9)


def test_a_long_chain_with_equal_rows_is_independent_observations():
    laws = [0.2, 0.2, 0.6], [0.1, 0.4, 0.5]
    chains = er.problem(*(er.Markov(law, [law] * 3) for law in laws), n=1001)
    for function in er.affinity, er.kl, er.chernoff:
        low, high = function(chains).enclose(40)
        other_low, other_high = function(er.problem(*laws, n=1001)).enclose(40)
        assert low <= other_high and other_low <= high and high - low < low / 10**38


@pytest.mark.parametrize(
    "statement",
    [
        "chernoff(problem([2/3, 1/3], [1/3, 2/3], n=2)) = log(9/8)",
        "chernoff(problem([1, 0], [1/4, 3/4])) = log(4)",
        "chernoff(problem([1/2, 1/2], [1/2, 1/2])) = 0",
        "kl(problem([1, 0], [1/4, 3/4], n=3)) = log(64)",
        "for all 0 < a < 1: affinity(problem(Bernoulli(a), Bernoulli(1 - a))) = 2*sqrt(a*(1 - a))",
    ],
)
def test_closed_forms(statement):
    assert verdict(statement).verdict == "proved"


def test_a_rational_affinity_is_a_fraction():
    rho = er.affinity(er.problem([1, 0], [0.5, 0.5], n=200))
    assert isinstance(rho, Fraction) and rho == Fraction(1, 2**100)
