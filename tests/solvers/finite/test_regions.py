"""Sets given by conditions, against the condition tried on each sample point."""

from fractions import Fraction
from random import Random

import pytest

import exactrisk as er
from tests.solvers.finite import brute

AKAIKE = [0.2, 0.2, 0.6], [0.1, 0.4, 0.5]
CONDITIONS = {
    "f1 >= f2": lambda total, f1, f2: f1 >= f2,
    "2*f2 < 3*f1": lambda total, f1, f2: 2 * f2 < 3 * f1,
    "f2 - f1/2 = 0": lambda total, f1, f2: f2 == f1 / 2,
    "-f1 <= -2*f2": lambda total, f1, f2: f1 >= 2 * f2,
    "f2 > 0": lambda total, f1, f2: f2 > 0,
    "f1 + f2 != 0": lambda total, f1, f2: f1 + f2 != 0,
    "f1 > 1/8": lambda total, f1, f2: f1 > Fraction(1, 8),
    "f1^2 >= 2*f2^2": lambda total, f1, f2: f1**2 >= 2 * f2**2,
    "f1 >= sqrt(2)*f2": lambda total, f1, f2: f1**2 >= 2 * f2**2,
    "f2 > 0 and f1/f2 >= 3/2": lambda total, f1, f2: f2 > 0 and 2 * f1 >= 3 * f2,
    "f1 = 0 or f2 = 0 or 0 < log(f1/f2)": lambda total, f1, f2: f1 * f2 == 0 or f1 > f2,
    "total <= 3": lambda total, f1, f2: total <= 3,
    "7 - 2*total > 1": lambda total, f1, f2: total < 3,
    "2 < total < pi + 1": lambda total, f1, f2: total in (3, 4),
    "abs(total - 4) = 1": lambda total, f1, f2: total in (3, 5),
    "not total = 4 and f1 < f2": lambda total, f1, f2: total != 4 and f1 < f2,
    "total*f1 > 2*f2": lambda total, f1, f2: total * f1 > 2 * f2,
}


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_condition_is_decided_as_on_each_sample(condition):
    random = Random(condition)
    binomials = er.problem(er.Binomial(2, 0.3), er.Binomial(2, 0.6), n=3)
    for problem in [binomials, *(brute.random_problem(random) for _ in range(15))]:
        points = zip(brute.samples(problem), brute.densities(problem), strict=True)
        inside = [CONDITIONS[condition](sum(sample), *f) for sample, f in points]
        assert er.risks(problem, condition) == brute.risks_of(problem, [(x, 1 - x) for x in inside])


def test_a_rule_equals_whatever_acts_alike():
    rule = er.minimax(er.problem(*AKAIKE), "deterministic").rule
    assert rule == {3} and rule == "x > 2" and rule == er.rule([2, [0, 1], 1])
    assert rule != {1, 3} and rule != {4} and rule != 3
    many = er.problem(er.Binomial(3, 0.3), er.Binomial(3, 0.6), n=2)
    assert er.bayes(many, 0.5).rule == "total <= 2"
    assert er.bayes(many, 0.5).rule == "f1^2 >= f2^2"
    assert er.bayes(many, 0.5).rule != er.minimax(many, "deterministic").rule


@pytest.mark.parametrize(
    "n, rule, message",
    [
        (1, {4}, "names 4, which is not an outcome"),
        (1, "f3 > f1", "speaks of f3, but the problem has 2 laws"),
        (2, {3}, "the problem has 2 observations"),
        (1, "1/(x - 2) > 0", "undefined where the outcome is 2"),
        (1, er.rule([1, 2]), "has 2 entries, but it needs one for each of 3 outcomes"),
        (1, er.rule([1, 2, 3]), "entry 3 of the rule is action 3"),
        (1, er.rule([1, 2, [1]]), "entry 3 of the rule has 1 probability"),
    ],
)
def test_a_rule_that_does_not_fit(n, rule, message):
    with pytest.raises(er.InputError, match=message):
        er.risks(er.problem(*AKAIKE, n=n), rule)
