"""An optimum must lie in the class that was searched."""

import random
from fractions import Fraction as F

import pytest

import exactrisk as er
from tests.support import verdict

LETS = """
    let A = problem([0.2, 0.2, 0.6], [0.1, 0.4, 0.5])
    let Gap = problem([0.2, 0.2, 0.6, 0], [0.1, 0.4, 0.5, 0])
    let Costly = problem(Uniform(0, 1), Uniform(0, 2), loss=[[0, 2], [1, 0]])
    let U = problem(Uniform(0, 1), Uniform(0, 2))
    let N = problem(Normal(0, 1), Normal(1, 1))
    let C = problem(Poisson(1), Poisson(2))
"""


@pytest.mark.parametrize(
    ("result", "rule", "fault"),
    [
        ('minimax(A, rules="ratio")', "{3}", "no ratio rule: it does not decide F1 on a set"),
        ('minimax(A, rules="ratio")', "{1, 3}", None),
        ('minimax(A, rules="ratio")', "{2}", "its risk under F1 is 4/5"),
        ('minimax(A, rules="ratio")', "rule([1, 2, [0.9, 0.1]])", "it randomises"),
        ('minimax(A, rules="deterministic")', "rule([1, 2, [7/11, 4/11]])", "it randomises"),
        ('minimax(A, rules="deterministic")', "rule([2, 2, [1, 0]])", None),
        ('minimax(Gap, rules="ratio")', "rule([1, 2, 1, [1/2, 1/2]])", None),
        ('neyman_pearson(A, 0.4, rules="ratio")', "{3}", "no ratio rule"),
        ('neyman_pearson(A, 0.4, rules="deterministic")', "{3}", None),
        ("neyman_pearson(A, 0.1)", "{1}", "its size is 4/5"),
        ("bayes(A, 1/2)", "{1}", "its average risk is 9/20"),
        ('minimax(U, rules="ratio")', "{x < 2/3}", "no ratio rule"),
        ('minimax(U, rules="ratio")', "{x < 1}", None),
        ('minimax(Costly, rules="ratio")', "{x < 4/5}", "no ratio rule"),
        ('minimax(Costly, rules="ratio")', "{f1 >= f2}", None),
        ('minimax(U, rules="deterministic")', "{1/3 < x < 1}", None),
        ('minimax(N, rules="ratio")', "{x < 1/2}", None),
        ('neyman_pearson(C, 0.2, rules="ratio")', "{x <= 2}", None),
        ('neyman_pearson(C, 0.26, rules="ratio")', "{x <= 1 or x = 4}", "no ratio rule"),
    ],
)
def test_the_verdict_says_why(result, rule, fault):
    found = verdict(f"is_optimal({result}, {rule})", LETS)
    assert found.verdict == ("refuted" if fault else "proved")
    assert (fault or "") in found.detail


def test_a_rule_that_randomises_on_a_line():
    nested = er.problem(er.Uniform(0, 1), er.Uniform(0, 2))
    assert er.is_optimal(er.minimax(nested), er.minimax(nested).rule) is True
    assert er.is_optimal(er.minimax(nested, "deterministic"), er.minimax(nested).rule) is False
    counts = er.problem(er.Poisson(1), er.Poisson(2))
    assert er.is_optimal(er.minimax(counts, "ratio"), er.minimax(counts).rule) is False


def test_ratio_optima_agree_with_the_list_of_all_rules():
    rng = random.Random(0)
    for _ in range(40):
        weights = [[rng.randint(0, 3) for _ in range(4)] for _ in range(2)]
        if not all(map(any, [*weights, *zip(*weights, strict=True)])):
            continue
        loss = rng.choice([None, [[0, 2], [1, 0]], [[1, 0], [0, 1]], [[0, 1], [0, 2]]])
        problem, level = er.problem(*map(er.counts, weights), loss=loss), F(rng.randint(0, 6), 6)
        best, test = er.minimax(problem, "ratio"), er.neyman_pearson(problem, level, "ratio")
        for each in er.all_rules(problem):
            is_best = each.is_ratio and max(each.risks) == best.risk
            assert er.is_optimal(best, each.rule) == is_best
            size, miss = er.risks(test.problem, each.rule)
            is_best = each.is_ratio and size <= level and 1 - miss == test.power
            assert er.is_optimal(test, each.rule) == is_best
