"""Tests with no horizon, held between what a horizon shows and what it leaves undecided."""

import math
from fractions import Fraction
from random import Random

import pytest

import exactrisk as er
from exactrisk.decisions.sequential import Action
from exactrisk.exact.balls import endpoints
from tests.solvers.sequential.reference import is_near, random_law

COINS = er.problem(er.Bernoulli(0.6), er.Bernoulli(0.4))


def assert_is_the_limit(rule, law, looks, digits):
    endless, cut = er.operating(rule, law), er.operating(rule.up_to(looks), law)
    for name in ("accept", "reject", "mean_n", "var_n"):
        assert is_near(getattr(endless, name) - getattr(cut, name), 0, digits), (name, rule, law)
    assert endless.undecided == 0


def test_the_gamblers_ruin():
    rule = er.sprt(COINS, eps=0.05)  # it stops 8 steps from the start
    fair = er.operating(rule, er.Bernoulli(0.5))
    assert rule.error1 == Fraction(2**8, 2**8 + 3**8)
    assert (fair.accept, fair.mean_n, fair.var_n) == (Fraction(1, 2), 64, Fraction(2 * 64 * 63, 3))
    assert er.quantile_n(rule, er.Bernoulli(0.5), 1) == math.inf
    assert er.quantile_n(rule, er.Bernoulli(1), 1) == 8
    cut = rule.up_to(400)
    assert er.quantile_n(rule, er.Bernoulli(0.5), 0.9) == er.quantile_n(cut, er.Bernoulli(0.5), 0.9)


@pytest.mark.parametrize("seed", range(12))
def test_finite_and_markov_laws(seed):
    random = Random(seed)
    f1 = er.Markov([0.5, 0.5], [[0.8, 0.2], [0.4, 0.6]]) if seed % 3 == 0 else [0.75, 0.25]
    f2 = random.choice([[0.25, 0.75], [0.2, 0.8]])
    rule = er.sprt(
        er.problem(f1, f2), 0.3, 4, group=random.randint(1, 3), start=random.randint(1, 4)
    )
    assert_is_the_limit(rule, random_law(random, 2, zeros=False), 110, 3)


def test_a_lattice_in_groups_is_rational():
    problem = er.problem([4 / 8, 3 / 8, 1 / 8, 0], [1 / 8, 3 / 8, 2 / 8, 2 / 8])
    rule = er.sprt(problem, 0.1, 20, group=2, start=5)
    assert isinstance(er.operating(rule, problem.laws[0]).var_n, Fraction)
    assert_is_the_limit(rule, problem.laws[0], 200, 8)


@pytest.mark.parametrize(
    ("f1", "f2", "law"),
    [
        (er.Normal(0, 1), er.Normal(2, 1), er.Normal(1, 1)),
        (er.Poisson(3), er.Poisson(1), er.Poisson(2)),
        (er.Poisson(1), er.Poisson(3), er.Geometric(0.3)),
        (er.Poisson(1), er.Poisson(3), er.Binomial(4, 0.5)),
        (er.Bernoulli(0.2), er.Bernoulli(0.7), er.Bernoulli(0.5)),
        ([0.6, 0.1, 0.3], [0.1, 0.7, 0.2], [0.4, 0.3, 0.3]),
    ],
)
def test_enclosures(f1, f2, law):
    rule = er.sprt(er.problem(f1, f2), alpha=0.05, beta=0.1, start=3)
    totals = er.operating(rule, law).totals
    rough = totals.balls(2)
    assert_is_the_limit(rule, law, 150, 7)
    for read in (lambda t: t.chance(Action.REJECT), lambda t: t.mean(), lambda t: t.second_moment):
        (low, high), (close, _) = endpoints(read(rough)), endpoints(read(totals.balls(64)))
        assert low <= close <= high


def test_equal_laws_never_stop():
    rule = er.sprt(er.problem([0.3, 0.7], [0.3, 0.7]), eps=0.1)
    result = er.operating(rule, [0.5, 0.5])
    assert (result.accept, result.reject, result.undecided, result.mean_n) == (0, 0, 1, math.inf)
    assert er.quantile_n(rule, [0.5, 0.5], 0.5) == er.average_risk(rule, 0.5, 1) == math.inf
    with pytest.raises(er.InputError, match="no variance"):
        _ = result.var_n


def test_some_paths_never_stop():
    f1, f2 = (
        er.Markov(start, [[1, 0, 0], [0, 1, 0], [0, 0, 1]])
        for start in ([0.5, 0.2, 0.3], [0, 0.2, 0.8])
    )
    rule = er.sprt(er.problem(f1, f2), eps=0.4)
    result = er.operating(rule, f1)
    assert [result.accept, result.reject, result.undecided] == [Fraction(k, 10) for k in (5, 3, 2)]
    assert [er.quantile_n(rule, f1, q) for q in (0.8, 0.81)] == [1, math.inf]


def test_what_has_no_end_is_not_guessed():
    with pytest.raises(er.Undecided, match="only one threshold"):
        _ = er.sprt(COINS, lower=0, upper=20).error2
    with pytest.raises(er.InputError, match="up_to"):
        _ = er.operating(er.sprt(COINS, eps=0.1), er.Bernoulli(0.5)).accept_by_look
