"""What results say of themselves: their words, their basis, and what they leave open."""

from fractions import Fraction
from random import Random

import pytest

import exactrisk as er
from exactrisk.exact.budget import brief_searches
from exactrisk.exact.errors import Inconsistent
from exactrisk.solvers.finite.ratio_rules import RatioCut
from tests.support import verdict

AKAIKE = [0.2, 0.2, 0.6], [0.1, 0.4, 0.5]
COINS = er.Bernoulli(0.3), er.Bernoulli(0.6)
LETS = """
let A = problem([0.2, 0.2, 0.6], [0.1, 0.4, 0.5])
let K = problem([0.5, 0.3, 0.2], [0.2, 0.5, 0.3], [0.1, 0.2, 0.7])
let Twice(a) = problem([1 - a, a], [a, 1 - a], n=2)
let Same = problem([1/2, 1/2], [1/2, 1/2])
let Null = problem([2/3, 1/3, 0], [1/3, 2/3, 0])
"""


@pytest.mark.parametrize(
    "laws, n, rules, words",
    [
        (AKAIKE, 1, "ratio", "decide F1 on {1, 3}"),
        (AKAIKE, 1, "deterministic", "decide F1 on {3}"),
        (AKAIKE, 1, "randomised", "decide F1 on {1}, and on 3 with probability 7/11"),
        (AKAIKE, 8, "ratio", "decide F1 where f1/f2 >= 3888/3125"),
        ((er.Binomial(60, 0.3), er.Binomial(60, 0.6)), 1, "ratio", "decide F1 on {0, ..., 26}"),
        (COINS, 10, "ratio", "decide F1 when total <= 4"),
        (COINS[::-1], 10, "ratio", "decide F1 when total >= 5"),
        (
            COINS,
            10,
            "deterministic",
            "decide F1 when total <= 3, and on the first 199 in dictionary order "
            "of the 210 samples where total = 4",
        ),
        (
            ([1], [1]),
            1,
            "randomised",
            "decide F1 with probability 1/2 and decide F2 with probability 1/2, "
            "whatever is observed",
        ),
    ],
)
def test_words(laws, n, rules, words):
    assert str(er.minimax(er.problem(*laws, n=n), rules).rule) == words


def test_words_for_a_reversed_loss():
    problem = er.problem(*AKAIKE, n=8, loss=[[1, 0], [0, 2]])
    assert str(er.bayes(problem, 0.5).rule) == "decide F1 where f1/f2 <= 2"
    assert er.bayes(problem, 0.5).rule == "f1/f2 <= 2"
    assert str(er.minimax(problem).rule).startswith("decide F1 where f1/f2 < ")


@pytest.mark.parametrize(
    "statement, outcome",
    [
        ('minimax(A, rules="deterministic").rule = {1}', "refuted"),
        ("minimax(A).risks = [0, 1]", "refuted"),
        ("minimax(A).rule = {1}", "refuted"),
        ("minimax(A).prior = [1/2, 1/2]", "refuted"),
        ("minimax(K).prior = [1/3, 1/3, 1/3]", "refuted"),
        ("minimax(K).rule = rule([1, 2, 3])", "refuted"),
        ("minimax(Same).rule = {1}", "undecided"),
        ("minimax(Null).rule = {1}", "undecided"),
        ("minimax(Null).prior = [1/2, 1/2]", "undecided"),
        ("bayes(A, 5/11).rule = {1}", "undecided"),
    ],
)
def test_only_a_unique_optimum_refutes(statement, outcome):
    assert verdict(statement, LETS).verdict == outcome


@pytest.mark.parametrize(
    "statement, basis",
    [
        ('minimax(A, rules="deterministic").risk = 1/2', "search"),
        ('minimax(A, rules="deterministic", method="enumerate").risk = 1/2', "exact"),
        ('minimax(Null, rules="deterministic").risk = 1/3', "exact"),
        ('neyman_pearson(A, 0.2, rules="deterministic").power = 2/5', "exact"),
        ('neyman_pearson(A, 0.5, rules="deterministic").power = 1/2', "search"),
    ],
)
def test_basis(statement, basis):
    found = verdict(statement, LETS)
    assert (found.verdict, found.basis) == ("proved", basis)


@pytest.mark.parametrize(
    "statement",
    [
        "for all 0 < a < 1/2, 0 < b < 1/2: "
        "minimax(problem([1 - a, a], [b, 1 - b])).risk = max(a, b)/(1 + abs(a - b))",
        "for all 0 <= p <= 1: bayes(A, p).risk = "
        "min(p/5, (1 - p)/10) + min(p/5, 2*(1 - p)/5) + min(3*p/5, (1 - p)/2)",
        'for all 0 < a < 1/2: minimax(Twice(a), "ratio").risk = 2*a - a^2',
        'for all 0 < a < 1/2: minimax(Twice(a), "deterministic").risk = a',
        "for all 0 < s < 1/5: neyman_pearson(A, s).power = 2*s",
        "minimax(problem(Bernoulli(1/sqrt(2)), Bernoulli(0))).risk = (3 - sqrt(2))/7",
    ],
)
def test_any_ordered_field(statement):
    assert verdict(statement, LETS).verdict == "proved"


@pytest.mark.parametrize("laws", [2, 3])
def test_a_search_cut_short_gives_true_bounds(laws):
    random = Random(laws)
    weights = [
        [10**12 + random.randrange(10**9) for _ in range({2: 22, 3: 8}[laws])] for _ in range(laws)
    ]
    problem = er.problem(*map(er.counts, weights))
    with brief_searches(0), pytest.raises(er.Undecided, match="ran out of time") as stopped:
        er.minimax(problem, "deterministic")
    optimum = er.minimax(problem, "deterministic", "enumerate").risk
    assert stopped.value.field == "risk"
    assert stopped.value.lower <= optimum <= stopped.value.upper


def test_a_rule_that_lacks_its_risks_is_withheld(monkeypatch):
    monkeypatch.setattr(RatioCut, "risks", lambda cut: [Fraction(2, 5)] * 2)
    with pytest.raises(Inconsistent):
        er.minimax(er.problem(*AKAIKE))
