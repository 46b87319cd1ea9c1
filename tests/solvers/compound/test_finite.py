"""Finite components, against enumeration of all samples straight from the definitions."""

import math
import random
from dataclasses import dataclass
from fractions import Fraction as F
from itertools import permutations, product

import pytest

import exactrisk as er

B = er.problem(er.Bernoulli(0.8), er.Bernoulli(0.3))


@dataclass
class Case:
    outcomes: list
    laws: list
    costs: tuple
    size: int

    @property
    def problem(self):
        laws = (er.finite(masses, outcomes=self.outcomes) for masses in self.laws)
        return er.problem(*laws, n=self.size, loss=[[0, self.costs[0]], [self.costs[1], 0]])

    @property
    def means(self):
        return [sum(x * f for x, f in zip(self.outcomes, law, strict=True)) for law in self.laws]

    def datasets(self, n):
        return product(product(self.outcomes, repeat=self.size), repeat=n)

    def mass(self, law, sample):
        return math.prod(self.laws[law][self.outcomes.index(x)] for x in sample)

    def chance(self, truth, data):
        return math.prod(map(self.mass, truth, data))

    def plugin(self, data):
        mean = F(sum(map(sum, data)), len(data) * self.size)
        p = min(1, max(0, (mean - self.means[1]) / (self.means[0] - self.means[1])))
        return [
            int(p * self.costs[0] * self.mass(0, x) < (1 - p) * self.costs[1] * self.mass(1, x))
            for x in data
        ]

    def plugin_risk(self, truth):
        risk = 0
        for data in self.datasets(len(truth)):
            if chance := self.chance(truth, data):
                pairs = zip(truth, self.plugin(data), strict=True)
                risk += chance * sum(self.costs[law] for law, taken in pairs if law != taken)
        return risk / len(truth)

    def oracle_risk(self, truth):
        orders, risk = set(permutations(truth)), 0
        for data in self.datasets(len(truth)):
            stakes = [0, 0]
            for order in orders:
                stakes[order[0]] += self.costs[order[0]] * self.chance(order, data)
            risk += min(stakes)
        return risk / len(orders)


def random_case(seed):
    """Small weights make zeros and ties common."""
    rng = random.Random(seed)
    pool = [0, 1, 2, -3, F(1, 2), F(-7, 3), F(123456789, 10**9)]
    size = 1 + (seed % 4 == 0)
    while True:
        outcomes = rng.sample(pool, rng.randint(2, 4 - size))
        weights = [[rng.randint(0, 3) for _ in outcomes] for _ in range(2)]
        if all(map(any, weights)):
            laws = [[F(weight, sum(row)) for weight in row] for row in weights]
            case = Case(outcomes, laws, rng.choice([(1, 1), (1, 1), (2, 1), (F(1, 3), 2)]), size)
            if case.means[0] != case.means[1]:
                return case, rng.randint(1, 6 - 2 * size + (len(outcomes) == 2))


@pytest.mark.parametrize("seed", range(60))
def test_risks_match_enumeration(seed):
    case, n = random_case(seed)
    p, average = F(2, 7), 0
    for k in range(n + 1):
        truth = [0] * k + [1] * (n - k)
        risk = case.plugin_risk(truth)
        assert er.compound_risk(case.problem, n, F(k, n)) == risk
        assert er.compound_risk(case.problem, n, F(k, n), "oracle") == case.oracle_risk(truth)
        average += math.comb(n, k) * p**k * (1 - p) ** (n - k) * risk
    assert er.empirical_bayes_risk(case.problem, n, p) == average


@pytest.mark.parametrize("seed", range(24))
def test_decisions_match_the_definition(seed):
    case, n = random_case(seed)
    problem = case.problem
    for data in case.datasets(min(n, 3)):
        if all(case.mass(0, sample) or case.mass(1, sample) for sample in data):
            assert er.compound_decide(problem, data) == [1 + law for law in case.plugin(data)]


def test_known_values():
    assert er.compound_risk(B, 6, F(1, 3)) == F(3113, 9375)
    assert er.compound_risk(B, 6, F(1, 3), rule="known") == F(4, 15)
    assert er.compound_risk(B, 6, F(1, 3), rule="oracle") == F(92737, 375000)
    assert er.compound_risk(B, 6, F(1, 3), rule="simple") == F(3, 11)
    assert er.empirical_bayes_risk(B, 4, 0.25) == F(39259, 128000)


def test_a_thousand_components_lie_between_the_oracle_and_the_simple_rule():
    rules = ["oracle", "known", "plugin", "simple"]
    risks = [er.compound_risk(B, 1000, 0.2, rule) for rule in rules]
    assert all(isinstance(risk, F) for risk in risks)
    assert risks[0] < risks[1] < risks[2] < risks[3]


def test_the_oracle_needs_no_means():
    akaike = er.problem([0.2, 0.2, 0.6], [0.1, 0.4, 0.5])
    named = er.problem({"a": 0.2, "b": 0.2, "c": 0.6}, {"a": 0.1, "b": 0.4, "c": 0.5})
    risk = er.compound_risk(akaike, 40, 0.5, "oracle")
    assert risk == er.compound_risk(named, 40, 0.5, "oracle") < er.bayes(akaike, 0.5).risk


def test_laws_without_chance_need_no_counting():
    sure = er.problem(er.Bernoulli(1), er.Bernoulli(0))
    assert er.compound_risk(sure, 10**30, 0.5) == er.compound_risk(sure, 10**30, 0.5, "oracle") == 0


def test_an_irrational_p_is_averaged_over_the_count():
    p = er.sqrt(F(1, 2))
    expected = sum(
        math.comb(3, k)
        * float(p) ** k
        * (1 - float(p)) ** (3 - k)
        * er.compound_risk(B, 3, F(k, 3))
        for k in range(4)
    )
    assert float(er.empirical_bayes_risk(B, 3, p)) == pytest.approx(expected, rel=1e-14)
