"""The optimal rule, held to enumeration of all rules."""

import math
from fractions import Fraction
from itertools import product
from random import Random

import pytest

import exactrisk as er
from tests.solvers.sequential.reference import action_by_table, is_near, likelihood, random_law


def risks_of_all_rules(laws, prior, loss, prices, horizon, path=()):
    """The risk that each rule gathers from this path on."""
    masses = [likelihood(law, path) for law in laws]
    spent = len(path) * sum(price * mass for price, mass in zip(prices, masses, strict=True))
    stopping = [spent + sum(prior[i] * masses[i] * loss[i][a] for i in (0, 1)) for a in (0, 1)]
    if len(path) == horizon:
        return stopping
    branches = (
        risks_of_all_rules(laws, prior, loss, prices, horizon, (*path, x)) for x in laws[0].outcomes
    )
    return stopping * bool(path) + list(map(sum, product(*branches)))


@pytest.mark.parametrize("seed", range(40))
def test_no_rule_has_less_risk(seed):
    random = Random(seed)
    size, horizon = random.choice([(2, 1), (2, 3), (2, 3), (3, 2)])
    laws = [random_law(random, size) for _ in range(random.choice([2, 3]))]
    loss = [[random.choice([0, 0, 0, -1, 2]), random.randint(0, 5)] for _ in range(2)]
    loss[1].reverse()
    first = Fraction(random.choice([0, 3, 4, 5, 5, 6, 7, 10]), 10)
    prior, cost = [first, 1 - first], Fraction(random.choice([0, 1, 2, 5, 30]), 100)
    third = laws[2] if laws[2:] else None
    rule = er.optimal_sequential(er.problem(*laws[:2], loss=loss), first, cost, horizon, third)

    prices = [0, 0, cost] if third else [cost * mass for mass in prior]
    assert rule.risk == min(risks_of_all_rules(laws, prior, loss, prices, horizon))
    if third:
        assert (
            er.average_risk(rule, prior, 0) + cost * er.operating(rule, third).mean_n == rule.risk
        )
    else:
        assert er.average_risk(rule, prior, cost) == rule.risk


@pytest.mark.parametrize("seed", range(20))
def test_the_table_gives_the_decisions(seed):
    random = Random(seed)
    f1, f2 = (random_law(random, 2 + seed % 2, markov=0, zeros=seed % 3 == 0) for _ in range(2))
    rule = er.optimal_sequential(er.problem(f1, f2), 0.5, 0.01, 4)
    for data in product(f1.outcomes, repeat=4):
        for look, boundary in zip(er.decide(rule, data).looks, rule.boundaries, strict=False):
            seen = look.statistic if boundary.statistic == "ratio" else data[: look.n].count(2)
            assert seen is None or action_by_table(boundary, seen) == look.action


def test_it_stops_on_ties():
    same = er.problem(er.Bernoulli(0.3), er.Bernoulli(0.3))
    result = er.operating(er.optimal_sequential(same, 0.5, 0, 5), er.Bernoulli(0.3))
    assert (result.mean_n, result.accept) == (1, 1)


def test_a_published_kiefer_weiss_design():
    """Novikov, Novikov and Farkhshatov (2022)."""
    loss = [[0, 2 * Fraction("157.696751972207")], [2 * Fraction("193.349705609267"), 0]]
    middle = er.Bernoulli("0.076846178793028")
    problem = er.problem(er.Bernoulli(0.05), er.Bernoulli(0.15), loss=loss)
    rule = er.optimal_sequential(problem, 0.5, 1, 211, cost_under=middle)
    assert is_near(rule.error1, "0.100662345", 9)
    assert is_near(er.operating(rule, middle).mean_n, "38.6188823", 7)
    assert er.quantile_n(rule, middle, 0.99) == 89
    assert rule.boundaries[0].accept_when == "never"
    assert rule.boundaries[-1].spans[0].low == -math.inf
