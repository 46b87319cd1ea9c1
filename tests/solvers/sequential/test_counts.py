"""Poisson and geometric laws, held to a plain recursion over totals."""

import math
from collections import defaultdict
from fractions import Fraction
from random import Random

import pytest

import exactrisk as er
from tests.solvers.sequential.reference import action_by_table, is_near


def masses_of(law):
    if isinstance(law, er.Poisson):
        mean = float(law.mean)
        return [math.exp(-mean) * mean**k / math.factorial(k) for k in range(40)]
    return [float(law.p * (1 - law.p) ** k) for k in range(70)]


def by_totals(looks, action, law):
    alive, found, masses = {0: 1.0}, defaultdict(float), masses_of(law)
    for n in range(1, looks[-1] + 1):
        reached = defaultdict(float)
        for total, mass in alive.items():
            for count, chance in enumerate(masses):
                reached[total + count] += mass * chance
        alive = {}
        for total, mass in reached.items():
            if n in looks and (decision := action(n, total)) != "continue":
                found[decision, n] += mass
            elif mass > 1e-20:
                alive[total] = mass
    return found


def assert_agrees(rule, action, law):
    expected, result = by_totals(rule.looks, action, law), er.operating(rule, law)
    for n, a, r in zip(rule.looks, result.accept_by_look, result.reject_by_look, strict=True):
        assert is_near(a, expected["F1", n], 12)
        assert is_near(r, expected["F2", n], 12)


@pytest.mark.parametrize("seed", range(12))
def test_staged(seed):
    random = Random(seed)
    looks = sorted(random.sample(range(1, 7), 3))
    pairs = [sorted(random.sample(range(-1, 14), 2)) for _ in looks]
    accept, reject = (
        [random.choice([b, b, None]) for b in side] for side in zip(*pairs, strict=True)
    )

    def action(n, total):
        low, high = accept[looks.index(n)], reject[looks.index(n)]
        if low is not None and total <= low:
            return "F1"
        return "F2" if high is not None and total >= high else "continue"

    law = random.choice([er.Poisson(0.5), er.Poisson(2), er.Geometric(0.4)])
    assert_agrees(er.staged(looks, accept, reject), action, law)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "laws", [(er.Poisson(1), er.Poisson(2.5)), (er.Geometric("1/3"), er.Geometric("2/3"))]
)
def test_sprt(laws, order):
    """The geometric ratios are powers of 2, so they tie with the thresholds."""
    f1, f2 = laws[::order]
    rule = er.sprt(er.problem(f1, f2), lower=0.125, upper=4, horizon=7, group=2)

    def action(n, total):
        if isinstance(f1, er.Poisson):
            ratio = math.exp(n * (f2.mean - f1.mean)) * (f1.mean / f2.mean) ** total
        else:
            ratio = (f1.p / f2.p) ** n * ((1 - f1.p) / (1 - f2.p)) ** total
        if ratio >= (1 if n == 7 else 4):
            return "F1"
        return "F2" if ratio <= 0.125 or n == 7 else "continue"

    assert_agrees(rule, action, er.Poisson(1.5))
    assert_agrees(rule, action, f2)
    for boundary in rule.boundaries:
        assert all(action_by_table(boundary, t) == action(boundary.n, t) for t in range(25))
    assert er.decide(rule, [9, 9]).decision == action(2, 18)


@pytest.mark.parametrize(
    "laws", [(er.Poisson(1), er.Poisson(2)), (er.Geometric(0.6), er.Geometric(0.3))]
)
def test_a_minimax_ending_alone_is_the_minimax_rule(laws):
    rule = er.sprt(er.problem(*laws), eps=0.1, horizon=3, start=3, final="minimax")
    risk = er.minimax(er.problem(*laws, n=3)).risk
    assert is_near(rule.error1 - risk, 0, 15)
    assert is_near(rule.error2 - risk, 0, 15)


def test_adjacent_bounds_leave_exactly_nothing():
    rule = er.staged([2, 5, 9], accept=[1, 4, 0], reject=[5, 5, 9])
    result = er.operating(rule, er.Poisson(1))
    assert [result.undecided, result.accept_by_look[2]] == [Fraction(0)] * 2
    assert result.accept + result.reject == 1
    assert er.quantile_n(rule, er.Poisson(1), 1) == 5


def test_a_far_tail_keeps_its_digits():
    tail = sum(Fraction(2**k, math.factorial(k)) for k in range(200, 230))
    reject = er.operating(er.staged([2], reject=[200]), er.Poisson(1)).reject
    assert is_near(reject * er.exp(2) / tail, 1, 15)


def test_a_poisson_law_under_a_rule_for_finite_laws():
    """An outcome that both laws exclude makes both likelihoods 0, and 0 >= upper*0."""
    rule = er.sprt(er.problem(er.Bernoulli(0.1), er.Bernoulli(0.9)), eps=0.5, horizon=3)
    assert is_near(er.operating(rule, er.Poisson(2)).reject, 2 * math.exp(-2), 15)
