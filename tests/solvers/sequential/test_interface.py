"""Costs, data, tables and messages, as users meet them."""

import math
from fractions import Fraction

import numpy
import pytest

import exactrisk as er
from tests.support import value

COINS = er.problem(er.Bernoulli(0.2), er.Bernoulli(0.8))
P = "problem(Bernoulli(0.2), Bernoulli(0.8))"
T = f"sprt({P}, eps=0.1, horizon=5)"


def test_average_risk_uses_the_whole_loss_table():
    rule = er.sprt(er.problem(*COINS.laws, loss=[[-1, 3], [7, 2]]), eps=0.5, horizon=4)
    under_f1, under_f2 = Fraction(-4 + 3, 5), Fraction(7 + 4 * 2, 5)  # one observation decides
    assert er.average_risk(rule, 0.25, 2) == under_f1 / 4 + 3 * under_f2 / 4 + 2


def test_a_fixed_sample_with_the_same_risk_is_enough():
    comparison = er.compare_cost(er.sprt(COINS, eps=0.1, horizon=3, start=3), 1, 2, 4)
    assert (comparison.fixed_n, comparison.fixed, comparison.sequential) == (3, 13, [21, 21])
    assert not comparison.advantageous


def test_the_cost_of_a_rule_that_never_errs():
    rule = er.sprt(er.problem([0.5, 0.5, 0], [0, 0.5, 0.5]), eps=0.1)
    comparison = er.compare_cost(rule, 1, 0, 0)
    assert (comparison.sequential, comparison.fixed_n) == ([2, 2], math.inf)
    assert comparison.advantageous


def test_data_that_run_out_or_go_on():
    rule = er.sprt(COINS, eps=0.1, horizon=6, group=2, final=None)
    assert repr(er.decide(rule, [])) == "continue after 0 observations"
    assert repr(er.decide(rule, numpy.array([1, 0, 1.0]))) == "continue after 3 observations"
    assert (
        repr(er.decide(rule, ["0", "0", 1])) == "decide F1 after 2 observations (1 more not used)"
    )
    assert repr(er.decide(rule, [0, 1] * 3)) == "undecided after 6 observations"
    assert er.decide(er.sprt(COINS, eps=0.1, horizon=2, final="minimax"), [0, 1]).chance == 0.5


def test_normal_data():
    rule = er.sprt(er.problem(er.Normal(0, 1), er.Normal(1, 1)), eps=0.05)
    # It decides F2 once total - n/2 reaches log(20) = 2.99573...
    assert er.decide(rule, [2, 1.99573]).decision == "continue"
    assert er.decide(rule, [2, 1.99574, 0.1 + 0.2]).n == 2
    assert rule.boundaries[1].reject == 1 + er.log(20)


def test_the_table_of_boundaries():
    rule = er.sprt(COINS, eps=0.1, horizon=3)
    assert [(each.n, each.accept, each.reject) for each in rule.boundaries] == [
        (1, None, None),
        (2, 0, 2),
        (3, 1, 2),
    ]


def test_like_requests_give_the_same_enclosed_value():
    rule = "sprt(problem(Normal(0, 1), Normal(1, 1)), eps=0.2, horizon=3)"
    assert value(f"{rule}.error1 - operating({rule}, Normal(0, 1)).reject") == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (f"sprt({P}, lower=4, upper=2)", "lower must be at most upper, which is 2"),
        (f"sprt({P}, lower=-2, upper=2)", "not its log"),
        (f"sprt({P}, eps=2)", "eps must be at most 1"),
        (f"sprt({P}, alpha=0.6, beta=0.6)", r"alpha \+ beta must be at most 1"),
        (f"sprt({P}, alpha=0.1)", "it has alpha"),
        (f"sprt({P}, eps=0.1, lower=0.1, upper=3)", "it has lower and upper and eps"),
        (f"sprt({P}, eps=0.1, horizon=2.5)", "the horizon must be a whole number"),
        (f"sprt({P}, eps=0.1, group=0)", "group must be a whole number, at least 1"),
        (f'sprt({P}, eps=0.1, final="minimax")', "needs horizon="),
        (f'sprt({P}, eps=0.1, horizon=3, final="minmax")', "did you mean minimax"),
        ("sprt(problem([1], [1], n=3), eps=0.1)", "takes no n"),
        ("staged([5, 5])", "look 2 is at 5 and look 1 at 5"),
        ("staged([])", "looks is empty"),
        ("staged([5, 9], accept=[1, 4], reject=[3, 4])", "overlap at look 2"),
        ('staged([5, 9], accept=[2, 1], reject=[1, 4], on="z")', "overlap at look 1"),
        ('operating(staged([4], accept=[1], reject=[1], on="z"), Bernoulli(0.5))', "overlap"),
        ("staged([5, 9], reject=[3])", "reject has 1 entry for 2 looks"),
        ("staged([5]).error1", "a staged rule has none"),
        ("operating(staged([5]), [0.5, 0.5])", "bare list"),
        (f"operating({T}, [0.5, 0.5])", "bare list"),
        (f"operating({T}, Normal(0, 1))", "continuous"),
        (f"operating({P}, Bernoulli(0.5))", "takes a rule from sprt"),
        (f"quantile_n({T}, Bernoulli(0.5), 95)", "q must be between 0 and 1"),
        (f"decide({T}, [1, 2])", "observation 2 is 2, which is not among the outcomes"),
        (f"average_risk(sprt({P}, eps=0.1, horizon=1, final=none), 0.5, 1)", "undecided"),
        (f"optimal_sequential({P}, 0.5, -1, 5)", "the cost must be at least 0"),
        ("optimal_sequential(problem(Poisson(1), Poisson(2)), 0.5, 1, 5)", r"F1 is Poisson\(1\)"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(er.InputError, match=message):
        value(call)


def test_a_long_run_observes_the_time_limit():
    with pytest.raises(er.Undecided), er.time_limit(0.05):
        _ = er.sprt(COINS, eps=0.01, horizon=10**6).error1
