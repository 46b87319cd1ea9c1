"""Splitting, strata, limits, steps and messages."""

import random
from fractions import Fraction as F
from math import inf

import pytest

import exactrisk as er
from exactrisk.exact.balls import precision
from exactrisk.kernel.balls import ball

R = er.problem(er.Normal(1, 1), er.Normal(-1, 1))
B = er.problem(er.Bernoulli(0.8), er.Bernoulli(0.3))
AKAIKE = er.problem([0.2, 0.2, 0.6], [0.1, 0.4, 0.5])


def test_splitting_is_the_rule_on_each_residue_class():
    rng = random.Random(3)
    for _ in range(150):
        pattern = rng.choices([1, 2], k=rng.randint(1, 9))
        n, splits = rng.randint(1, 30), rng.randint(0, 5)
        truth = (pattern * n)[:n]
        classes = filter(None, (truth[start :: 2**splits] for start in range(2**splits)))
        risks = (len(c) * er.compound_risk(B, len(c), F(c.count(1), len(c))) for c in classes)
        expected = sum(risks) / n
        assert er.split_risk(B, truth, splits) == expected
        assert er.split_risk(B, pattern, splits, n=n) == expected


def test_splitting_to_the_end_is_the_sign_rule():
    assert er.split_risk(R, [1, 1, 2, 1, 2], 3) == er.Phi(-1)
    assert er.split_risk(R, [1, 2, 2], 10**12, n=10**9) == er.Phi(-1)


def test_limits():
    def h(p):
        return er.bayes(B, p).risk

    for rule in ("plugin", "known", "oracle"):
        assert er.compound_risk(B, inf, F(2, 5), rule) == h(F(2, 5))
    assert er.empirical_bayes_risk(B, inf, 0.4) == er.stratified_risk(B, [[inf, 0.4]]) == h(0.4)
    assert er.stratified_risk(B, [[1, 0.1], [3, 0.6]], n=inf) == (h(0.1) + 3 * h(0.6)) / 4
    pattern = [1, 1, 1, 2, 2, 2]
    assert er.split_risk(B, pattern, 0, n=inf) == h(0.5)
    for splits in (1, 2, 50):
        assert er.split_risk(B, pattern, splits, n=inf) == (h(F(1, 3)) + h(F(2, 3))) / 2
    assert abs(er.split_risk(R, pattern, 2, n=10**9) - er.split_risk(R, pattern, 2, n=inf)) < 1e-8


def test_strata_may_be_proportions():
    assert er.stratified_risk(B, [[1, 0.2], [2, 0.5]], n=15) == er.stratified_risk(
        B, [[5, 0.2], [10, 0.5]]
    )


def test_strata_of_data_are_decided_apart():
    data = [2.1, -1.8, -0.3, 0.3, 1.4, -2.5]
    assert er.compound_decide(R, data) == [1, 2, 2, 1, 1, 2]
    assert er.compound_decide(R, data, strata=["a", 2, "a", 2.0, "a", 2]) == [1, 2, 1, 2, 1, 2]


def test_rules_that_need_no_estimate_take_any_laws():
    cauchy = er.problem(er.Cauchy(1, 1), er.Cauchy(-1, 1))
    assert er.compound_risk(cauchy, 10, 0.5, "known") == F(1, 4)
    assert er.compound_risk(AKAIKE, 10, 0.3, "simple") == F(23, 55)


def test_a_free_p():
    p = er.parameter("p", low=0, high=1)
    risk = er.empirical_bayes_risk(B, 4, p).expr
    assert risk.subs("p", F(1, 4)) == F(39259, 128000)
    with pytest.raises(er.Undecided, match="number of components with F1"):
        er.compound_risk(B, 4, p)


@pytest.mark.parametrize("rule", ["simple", "known", "plugin", "oracle"])
@pytest.mark.parametrize("problem", [B, R])
def test_the_risk_weighs_the_loss_under_each_law(problem, rule):
    first, second = (er.compound_risk(problem, 2, 0.5, rule, under=law) for law in (1, 2))
    risk = er.compound_risk(problem, 2, 0.5, rule)
    assert float((first + second) / 2) == pytest.approx(float(risk), rel=1e-12)


def test_a_loss_under_a_law_needs_a_component_with_that_law():
    assert er.compound_risk(B, 3, 0, under=2) == er.compound_risk(B, 3, 0)
    with pytest.raises(er.InputError, match="p is 0, so no component has F1"):
        er.compound_risk(B, 3, 0, under=1)
    with pytest.raises(er.InputError, match="write 1 for F1 or 2 for F2"):
        er.compound_risk(B, 3, 0, under=0)


def with_loss(loss):
    return er.problem(*B.laws, loss=loss)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: er.compound_risk(R, 10, 0.25), "nearest valid p are 1/5 and 3/10"),
        (lambda: er.compound_risk(R, 10, 0.25, "known"), "nearest valid p"),
        (lambda: er.compound_risk(R, 10, 1 / er.pi), "3/10 and 2/5"),
        (lambda: er.compound_risk(R, 10, 1.5), "between 0 and 1"),
        (lambda: er.compound_risk(R, 0, 0), "at least 1"),
        (lambda: er.compound_risk(R, -inf, 0), "-inf"),
        (lambda: er.compound_risk(R, 2, 0, "plug-in"), "did you mean plugin"),
        (lambda: er.compound_risk(AKAIKE, 10, 0.5), "both have the mean 12/5"),
        (lambda: er.compound_risk(AKAIKE, inf, 0.5), "both have the mean"),
        (lambda: er.compound_decide(er.problem(R.laws[0], er.Normal(1, 2)), [1]), "the mean 1"),
        (lambda: er.compound_risk(er.problem({"a": 1}, {"b": 1}), 2, 0), '"a" is no number'),
        (lambda: er.compound_risk(er.problem(*[B.laws[0]] * 3), 2, 0), "needs two laws"),
        (lambda: er.compound_risk(with_loss([[1, 2], [2, 0]]), 2, 0), "right decision under F1"),
        (lambda: er.compound_risk(with_loss([[0, 2], [0, 0]]), 2, 0), "wrong decision under F2"),
        (lambda: er.compound_risk(with_loss([[0, 2, 1], [2, 0, 1]]), 2, 0), "two actions"),
        (lambda: er.compound_risk(B, 10**9, 0.5), "1,000,000,000 totals"),
        (lambda: er.compound_risk(B, 10**400, 0.5), "past the limit"),
        (lambda: er.compound_risk(AKAIKE, 10**4, 0.5, "oracle"), "50,005,000 frequency tables"),
        (lambda: er.split_risk(R, [], 0), "truth is empty"),
        (lambda: er.split_risk(R, [1, -1], 0), "entry 2 of truth is -1"),
        (lambda: er.split_risk(R, [1], -1), "splits must be"),
        (lambda: er.stratified_risk(R, []), "no strata"),
        (lambda: er.stratified_risk(R, [[5, 0.2], [0, 0]]), "stratum 2 is empty"),
        (lambda: er.stratified_risk(R, [[5, 0.2], []]), "stratum 2 has 0 entries"),
        (lambda: er.stratified_risk(R, [[5, 0.3]]), "stratum 1 .* 1/5 and 2/5"),
        (lambda: er.stratified_risk(R, [[inf, 0], [inf, 1]]), "add n=inf"),
        (lambda: er.stratified_risk(R, [[1, 0], [2, 1]], n=4), "1/3 of 4 components"),
        (lambda: er.compound_decide(R, []), "data are empty"),
        (lambda: er.compound_decide(R, [1, float("nan")]), "entry 2 of the data"),
        (lambda: er.compound_decide(R, [[1, 2]]), "has 2 observations"),
        (lambda: er.compound_decide(R, [1, 2], strata=[1]), "has 1 label"),
        (lambda: er.compound_decide(B, [1, 2]), "entry 2 of the data is 2, which neither"),
    ],
)
def test_bad_input_names_the_cause(call, message):
    with pytest.raises(er.InputError, match=message):
        call()


def test_what_is_not_supported_is_undecided():
    with pytest.raises(er.Undecided, match="n = 2"):
        er.compound_risk(R, 4, 0.5, "oracle")
    with pytest.raises(er.Undecided, match="equal variance"):
        er.compound_risk(er.problem(er.Normal(0, 1), er.Normal(1, 2)), 4, 0.5)


def test_an_integral_observes_the_time_limit():
    risk = er.compound_risk(R, 77, F(5, 77))
    with er.time_limit(0), precision(64), pytest.raises(er.Undecided, match="time limit"):
        ball(risk.term)


TIES = [  # two laws and more, with a share of F1 at which the Bayes rule ties
    (er.problem(er.Bernoulli(0.8), er.Bernoulli(0.2)), F(1, 5)),
    (er.problem(er.Bernoulli(0.8), er.Bernoulli(0.2)), F(4, 5)),
    (er.problem(er.Bernoulli(1), er.Bernoulli(0.5)), F(1, 3)),
    (er.problem(er.Bernoulli(0.8), er.Bernoulli(0.2), loss=[[0, 1], [4, 0]]), F(1, 2)),
]


@pytest.mark.parametrize("rule", ["plugin", "oracle"])
@pytest.mark.parametrize(("problem", "p"), TIES)
def test_the_limit_at_a_tie_is_approached(problem, p, rule):
    limits = [er.compound_risk(problem, inf, p, rule, under=law) for law in (1, 2)]
    assert p * limits[0] + (1 - p) * limits[1] == er.compound_risk(problem, inf, p, rule)
    for law, limit in enumerate(limits, 1):
        assert abs(er.compound_risk(problem, 3000, p, rule, under=law) - limit) < 0.02
        assert abs(er.compound_risk(problem, inf, p, "known", under=law) - limit) > 0.09


def test_limits_under_one_law():
    tied = TIES[0][0]
    free = er.compound_risk(tied, inf, er.parameter("p", 0, 1), under=1)
    assert [free.at(p=p) for p in (0.1, 0.2, 0.5, 0.8, 0.9)] == [1, F(3, 5), F(1, 5), F(1, 10), 0]
    for rule in ("plugin", "oracle"):
        assert er.compound_risk(tied, inf, 1, rule, under=1) == 0
        assert er.compound_risk(tied, inf, 0, rule, under=2) == 0
        assert er.compound_risk(R, inf, 0.3, rule, under=2) == er.bayes(R, 0.3).risks[1]
    shifted = er.problem(er.Uniform(0, 2), er.Uniform(1, 3))
    assert er.compound_risk(shifted, inf, 0.5, "oracle", under=1) == F(1, 4)
    equal = er.problem(er.Bernoulli(0.3), er.Bernoulli(0.3))
    for n in (10, inf):
        assert [er.compound_risk(equal, n, 0.5, "oracle", under=law) for law in (1, 2)] == [0, 1]
