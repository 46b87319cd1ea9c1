"""Normal components, against a second derivation and against simulation of the printed rule."""

import math
import random
from fractions import Fraction as F

import mpmath
import numpy as np
import pytest
from flint import arb

import exactrisk as er
from exactrisk.exact.balls import precision, rational_ball
from exactrisk.solvers.compound.definitions import CountedError, DrawnError

R = er.problem(er.Normal(1, 1), er.Normal(-1, 1))


def normals(means, sd=1, costs=(1, 1), size=1):
    laws = (er.Normal(mean, sd) for mean in means)
    return er.problem(*laws, n=size, loss=[[0, costs[0]], [costs[1], 0]])


def by_conditioning_on_the_mean(means, sd, costs, n, k):
    """Given the mean of all, the estimate is fixed and each observation is still normal."""
    means, (sd, *costs) = [mpmath.mpmathify(m) for m in means], map(mpmath.mpmathify, (sd, *costs))
    p, gap = mpmath.mpf(k) / n, means[0] - means[1]
    spread, rest = sd / abs(gap) / mpmath.sqrt(n), sd * mpmath.sqrt(1 - mpmath.mpf(1) / n)

    def loss(estimate):
        odds = (1 - estimate) * costs[1] / (estimate * costs[0])
        cut = sum(means) / 2 + sd**2 * mpmath.log(odds) / gap
        z = [mpmath.sign(gap) * (cut - mean - (estimate - p) * gap) / rest for mean in means]
        wrong = p * costs[0] * mpmath.ncdf(z[0]) + (1 - p) * costs[1] * mpmath.ncdf(-z[1])
        return wrong * mpmath.npdf(estimate, p, spread)

    points = sorted({min(1, max(0, p + j * spread)) for j in (-14, -4, 0, 4, 14)})
    inside = mpmath.quad(lambda estimate: loss(estimate) if 0 < estimate < 1 else 0, points)
    at_0, at_1 = mpmath.ncdf(-p / spread), mpmath.ncdf((p - 1) / spread)
    return inside + at_0 * p * costs[0] + at_1 * (1 - p) * costs[1]


@pytest.mark.parametrize(
    ("means", "sd", "costs", "n", "k"),
    [
        ((1, -1), 1, (1, 1), 2, 2),
        ((1, -1), 1, (1, 1), 100, 0),
        ((1, -1), 1, (1, 1), 100, 10),
        ((1, -1), 1, (1, 1), 10**9, 3 * 10**8),
        ((1, -1), 1, (1, 1), 10**9, 1),
        ((0, 3), 2, (1, 1), 7, 2),
        ((5, F(49, 10)), 1, (1, 1), 1000, 900),
        ((-4, 4), 1, (1, 1), 30, 1),
        ((2, 0), F(3, 2), (3, F(1, 2)), 12, 5),
    ],
)
def test_a_second_derivation_agrees(means, sd, costs, n, k):
    lower, upper = er.compound_risk(normals(means, sd, costs), n, F(k, n)).enclose(25)
    with mpmath.workdps(24):
        expected = by_conditioning_on_the_mean(means, sd, costs, n, k)
        assert abs(mpmath.mpmathify(lower) / expected - 1) < 1e-13
    assert upper - lower < lower / 10**25


def printed_rule(x):
    mean = x.mean(axis=1, keepdims=True)
    inner = np.clip(mean, -1 + 1e-15, 1 - 1e-15)
    by_cut = np.sign(x - np.log((1 - inner) / (1 + inner)) / 2)
    return np.where(mean <= -1, -1, np.where(mean >= 1, 1, by_cut))


def assert_simulates(risk, theta, rng):
    losses = (printed_rule(theta + rng.standard_normal(theta.shape)) != theta).mean(axis=1)
    assert abs(losses.mean() - float(risk)) < 4 * losses.std() / math.sqrt(len(losses))


@pytest.mark.parametrize(("n", "k"), [(1, 1), (2, 2), (10, 1), (100, 40)])
def test_simulation_of_the_printed_rule(n, k):
    theta = np.tile([1] * k + [-1] * (n - k), (2_000_000 // n, 1))
    assert_simulates(er.compound_risk(R, n, F(k, n)), theta, np.random.default_rng(n))


@pytest.mark.parametrize("n", [5, 50])
def test_simulation_with_drawn_laws(n):
    rng = np.random.default_rng(n)
    theta = np.where(rng.random((2_000_000 // n, n)) < 0.2, 1, -1)
    assert_simulates(er.empirical_bayes_risk(R, n, 0.2), theta, rng)


def test_decisions_follow_the_printed_rule():
    rng = np.random.default_rng(1)
    for shift in np.linspace(-2, 2, 30):
        x = shift + rng.standard_normal(12)
        expected = [1 if theta == 1 else 2 for theta in printed_rule(x[None])[0]]
        assert er.compound_decide(R, x) == expected
        assert er.compound_decide(normals((7, 13), 3), 10 - 3 * x) == expected


def test_an_observation_a_hair_from_the_cut():
    with mpmath.workdps(60):
        cut = F(str(mpmath.log(mpmath.mpf(1) / 3) / 2))  # where the mean is 1/2
    for hair, decision in (F(1, 10**40), 1), (F(-1, 10**40), 2):
        assert er.compound_decide(R, [cut + hair, 1 - cut - hair]) == [decision, 1]


def test_ties_go_to_the_first_law():
    assert er.compound_decide(R, [0, 3, -3]) == [1, 1, 2]
    assert er.compound_decide(normals((-1, 1)), [0, 3, -3]) == [1, 2, 1]
    assert er.compound_decide(R, [8, -10]) == [2, 2]


@pytest.mark.parametrize(
    ("a", "b", "n", "p"),
    [
        (1, 0, 15, F(1, 10)),
        (F(1, 50), 1, 14, F(2, 3)),
        (4, -1, 13, F(1, 2)),
        (9, 0, 25, F(1, 5)),
        (40, 0, 20, F(9, 10)),
    ],
)
def test_a_drawn_error_is_the_average_of_the_counted_ones(a, b, n, p):
    with precision(80):
        args = [rational_ball(F(a)), arb(b)]
        average = sum(
            rational_ball(math.comb(n - 1, k) * p**k * (1 - p) ** (n - 1 - k))
            * CountedError(n, k).ball(args)
            for k in range(n)
        )
        drawn = DrawnError(n, p).ball(args)
    assert drawn.overlaps(average)
    assert min(drawn.rel_accuracy_bits(), average.rel_accuracy_bits()) > 55


def test_coarse_enclosures_hold_fine_ones():
    """At a few bits the bounds on the tails are most of the radius, so a wrong one shows."""
    rng = random.Random(7)
    for _ in range(50):
        n = rng.choice([1, 2, 3, 30, 10**4, 10**9, 10**30])
        a, b = F(rng.randint(1, 99), 10 ** rng.randint(1, 5)), rng.choice([0, 0, -2, 1])
        alike = rng.choice([0, n - 1, rng.randrange(n)])
        drawn = n > 30 and rng.random() < 0.4
        definition = DrawnError(n, F(alike + 1, n + 1)) if drawn else CountedError(n, alike)
        with precision(200):
            args = [rational_ball(a), arb(b)]
        with precision(80):
            fine = definition.ball(args)
        for bits in (10, 20):
            with precision(bits):
                assert definition.ball(args).contains(fine.mid()), (definition, a, b)
        assert fine.rad() < 1e-18, (definition, a, b)


def test_a_wide_separation_holds_the_values_across_it():
    with precision(64):
        across = CountedError(10, 3).ball([arb(1, 0.01), arb(0)])
        for a in (0.991, 1, 1.009):
            assert across.contains(CountedError(10, 3).ball([arb(a), arb(0)]))


def test_the_excess_at_one_half_tends_to_its_limit():
    n = 10**30
    excess = n * (er.compound_risk(R, n, 0.5) - er.Phi(-1))
    assert float(excess) == pytest.approx(1.5 * math.exp(-0.5) / math.sqrt(2 * math.pi), rel=1e-14)


def test_an_empirical_bayes_risk_of_a_billion_components_is_near_its_limit():
    excess = er.empirical_bayes_risk(R, 10**9, 0.1) - er.compound_risk(R, math.inf, 0.1)
    assert 1e-10 < excess < 1e-9


def test_the_series_and_the_sum_over_counts_agree_for_distant_laws():
    definition, a = DrawnError(300, F(3, 8)), arb(6.5)
    with precision(50):
        by_series = definition.ball([a, arb(0)])
        by_counts = definition._sum_over_counts(arb(0.375), a, arb(0), 24)
    assert by_series.overlaps(by_counts)
    assert min(by_series.rel_accuracy_bits(), by_counts.rel_accuracy_bits()) > 16


def test_distant_laws_err_when_the_estimate_falls_to_zero():
    risk = er.compound_risk(normals((1000, -1000)), 100, 0.01)
    assert float(risk / er.Phi(-200)) == pytest.approx(0.01, rel=1e-12)


def test_closed_forms():
    assert er.compound_risk(R, 1, 1) == er.compound_risk(R, 1, 0) == er.Phi(-1)
    assert er.empirical_bayes_risk(normals((0, 3), 2), 1, 0.3) == er.Phi(-0.75)
    assert er.compound_risk(R, 2, 0.5, "oracle") == er.Phi(-er.sqrt(2))
    assert er.compound_risk(R, 50, 1, "oracle") == 0


def test_one_component_with_unequal_costs():
    root = mpmath.findroot(lambda y: y + mpmath.tanh(y + mpmath.log(4) / 2), 0)
    risk = er.compound_risk(normals((1, -1), costs=(4, 1)), 1, 1)
    assert float(risk) == pytest.approx(float(4 * mpmath.ncdf(root - 1)), rel=1e-13)


def test_equal_quantities_are_equal():
    risk = er.compound_risk(R, 10, 0.3)
    assert risk == er.compound_risk(R, 10, 0.7) == er.compound_risk(normals((3, 9), 3), 10, 0.3)
    assert risk == er.compound_risk(normals((1, -1), 2, size=4), 10, 0.3)
    assert risk == er.stratified_risk(R, [[10, 0.3], [10, 0.7]])
    assert er.empirical_bayes_risk(R, 100, 0.1) == er.empirical_bayes_risk(R, 100, 0.9)
    assert er.empirical_bayes_risk(R, 100, 1) == er.compound_risk(R, 100, 0)
    halves = er.compound_risk(R, 2, 0) + er.compound_risk(R, 2, 0.5)
    assert er.empirical_bayes_risk(R, 2, 0.5) == halves / 2
