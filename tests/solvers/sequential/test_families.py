"""Sequential rules under the laws that have no recursion of their own."""

import math
from collections import defaultdict
from fractions import Fraction as F

import pytest
from flint import arb
from scipy import integrate, stats

import exactrisk as er
from exactrisk.exact.balls import precision
from exactrisk.solvers.sequential import stepwise

ZERO_INFLATED = er.mixture([er.finite([1], outcomes=[0]), er.Poisson(2)], [0.3, 0.7])


def by_recursion(rule, mass, least):
    """The chance of F1 and the mean size, from the masses of each total."""
    alive, accept, mean = {0: 1.0}, 0, 0
    masses = {k: mass(k) for k in range(least, least + 70)}
    for n in range(1, rule.horizon + 1):
        mean += sum(alive.values())
        reached = defaultdict(float)
        for total, before in alive.items():
            for k, own in masses.items():
                reached[total + k] += before * own
        actions = {
            t: rule.action_at(n, F(t)).value if n in rule.looks else "continue" for t in reached
        }
        accept += sum(reached[t] for t in reached if actions[t] == "F1")
        alive = {t: reached[t] for t in reached if actions[t] == "continue"}
    return accept, mean


@pytest.mark.parametrize(
    ("laws", "law"),
    [
        ((stats.nbinom(2.5, 0.5), stats.nbinom(2.5, 0.75)), stats.nbinom(3, 0.625)),
        ((stats.geom(0.75, loc=-3), stats.geom(0.5, loc=-3)), stats.poisson(1, loc=-1)),
        ((stats.geom(0.5), stats.geom(0.75)), stats.geom(0.625)),
        ((er.Poisson(1), er.Poisson(2)), ZERO_INFLATED),
    ],
)
def test_counts_against_a_plain_recursion(laws, law):
    least = int(er.quantile(law, F(1, 10**6)))
    test = er.sprt(er.problem(*laws), eps=0.2, horizon=6, group=2)
    stages = er.staged(
        [2, 5], accept=[2 * least, 5 * least + 4], reject=[2 * least + 4, 5 * least + 5]
    )
    for rule in test, stages:
        result = er.operating(rule, law)
        expected = by_recursion(rule, lambda k: float(er.pdf(law, k)), least)
        assert (float(result.accept), float(result.mean_n)) == pytest.approx(expected)


def test_a_shift_changes_no_endless_test():
    tests = [
        er.sprt(er.problem(*(stats.geom(p, loc=loc) for p in (0.5, 0.25))), eps=0.2)
        for loc in (-4, -1, 3)
    ]
    assert [float(test.error1) for test in tests] == pytest.approx([float(tests[1].error1)] * 3)


@pytest.mark.parametrize("law", [stats.expon(0, 0.75), stats.gamma(3, loc=0.25, scale=0.25)])
def test_exponential_steps_against_quadrature(law):
    rule = er.staged([1, 3], accept=[0.5, er.sqrt(5)], reject=[er.sqrt(2), 3])
    (shape, *_), start, scale = (
        (law.args if law.kwds else (1,)),
        law.support()[0],
        law.kwds.get("scale", 0.75),
    )
    rest = stats.gamma(2 * shape, loc=2 * start, scale=scale)
    later = integrate.quad(lambda x: law.pdf(x) * rest.cdf(5**0.5 - x), 0.5, 2**0.5)[0]
    found = er.operating(rule, law).accept_by_look
    assert list(map(float, found)) == pytest.approx([law.cdf(0.5), later])


def test_the_overshoot_of_an_exponential_walk_is_exponential():
    """Under F1 the ratio passes its threshold by a factor whose reciprocal has the mean 1/2."""
    test = er.sprt(er.problem(er.Exponential(1), er.Exponential(2)), lower=0.2, upper=7)
    assert float(test.error2) == pytest.approx((1 - float(test.error1)) / 14, rel=1e-13)
    assert er.operating(test.up_to(1), er.Exponential(1)).reject == 0


def test_the_rounding_of_the_cuts_is_allowed_for():
    rule = er.sprt(er.problem(er.Exponential(1), er.Exponential(2)), eps=0.4, horizon=4)
    steps = stepwise.ExponentialSteps.of(er.Exponential(1.5))

    def masses(bits):
        recursion = stepwise.StepwiseRecursion(rule.total_zones, steps, bits - stepwise.SPARE_BITS)
        return [mass for n in rule.looks for mass in (*recursion.look(n), recursion.alive())]

    with precision(120):
        assert all(all(map(arb.contains, masses(bits), masses(80))) for bits in (1, 4, 9))


def test_one_look_takes_any_known_total():
    result = er.operating(er.staged([3], accept=[3], reject=[6]), er.Cauchy(0, 1))
    assert (result.accept, result.mean_n, result.var_n) == (F(3, 4), 3, 0)


@pytest.mark.parametrize(
    ("work", "reason"),
    [
        (lambda: er.sprt(er.problem(er.Cauchy(0, 1), er.Cauchy(1, 1)), eps=0.1), "linear in x"),
        (lambda: er.sprt(er.problem(er.Normal(0, 1), er.Normal(0, 2)), eps=0.1), "linear in x"),
        (lambda: er.sprt(er.problem(stats.geom(0.5), er.Geometric(0.3)), eps=0.1), "one support"),
        (lambda: er.operating(er.staged([1, 2], 0), er.Gamma(1.5, 1)).accept, "several looks"),
        (lambda: er.operating(er.staged([2], 0), er.Logistic(0, 1)).accept, "law of the total"),
    ],
)
def test_a_missing_capability_is_named(work, reason):
    with pytest.raises(er.Undecided, match=reason):
        work()


def test_a_law_must_keep_to_the_support_of_the_test():
    test = er.sprt(er.problem(er.Exponential(1), er.Exponential(2)), eps=0.1)
    with pytest.raises(er.InputError, match="neither F1 nor F2"):
        er.operating(test, er.Normal(1, 1))
    with pytest.raises(er.InputError, match="neither F1 nor F2"):
        er.decide(test, [-1])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (stats.weibull_min(2), stats.weibull_min(2, scale=2)),
        (stats.pareto(3, scale=2), stats.pareto(1, scale=2)),
        (stats.lognorm(1), stats.lognorm(1, scale=3)),
        (stats.laplace(1, 1), stats.laplace(1, 3)),
        (stats.uniform(), stats.beta(1, 3)),
    ],
)
def test_a_ratio_test_may_watch_the_sum_of_a_function_of_x(first, second):
    rule = er.sprt(er.problem(first, second), lower=F(1, 4), upper=3, horizon=3)
    paths = second.rvs((40_000, 3), random_state=1)
    logs = (first.logpdf(paths) - second.logpdf(paths)).cumsum(axis=1)
    stops = (logs <= -math.log(4)) | (logs >= math.log(3)) | [False, False, True]
    accepts = logs[range(len(logs)), stops.argmax(axis=1)] >= 0
    assert float(rule.error2) == pytest.approx(accepts.mean(), abs=0.008)
    decisions = [er.decide(rule, list(path)).decision for path in paths[:8]]
    assert decisions == ["F1" if is_accepted else "F2" for is_accepted in accepts[:8]]
    with pytest.raises(er.Undecided, match="is not known"):
        er.operating(rule, er.Uniform(F(5, 2), 3) if first.mean() > 1 else er.Uniform(0.5, 0.75))
