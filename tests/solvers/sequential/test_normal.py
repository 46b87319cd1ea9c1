"""The enclosures for normal laws, held to Gauss-Legendre quadrature in mpmath."""

import math
from fractions import Fraction

import mpmath
import numpy
import pytest
from flint import arb

import exactrisk as er
from exactrisk.decisions.sequential import Action
from exactrisk.exact.balls import endpoints, precision
from exactrisk.functions.normal import normal_cdf
from tests.solvers.sequential.reference import is_near
from tests.support import verdict

NODES, WEIGHTS = numpy.polynomial.legendre.leggauss(16)
fp = mpmath.fp


def by_quadrature(looks, regions, mean, sd):
    """`regions[i]` lists (low, high, action) for the total. Gives each action's mass by look."""
    points, before = [(0.0, 1.0)], 0
    found = {"accept": [], "reject": []}
    for n, region in zip(looks, regions, strict=True):
        shift, spread = (n - before) * mean, sd * fp.sqrt(n - before)
        for action, masses in found.items():
            masses.append(
                fp.fsum(
                    mass * (fp.ncdf(high, x + shift, spread) - fp.ncdf(low, x + shift, spread))
                    for low, high, its in region
                    if its == action
                    for x, mass in points
                )
            )
        nodes = []
        for low, high, its in region:
            reach = 8 * sd * fp.sqrt(n)
            low, high = max(low, n * mean - reach), min(high, n * mean + reach)
            panels = math.ceil((high - low) / (3 * sd)) if its == "on" else 0
            for panel in range(panels):
                half = (high - low) / panels / 2
                pairs = zip(NODES, WEIGHTS, strict=True)
                nodes += [(low + half * (2 * panel + 1 + t), half * w) for t, w in pairs]
        points = [
            (y, w * fp.fsum(mass * fp.npdf(y, x + shift, spread) for x, mass in points))
            for y, w in nodes
        ]
        before = n
    return found


def assert_agrees(result, expected):
    for action, masses in expected.items():
        for found, mass in zip(getattr(result, f"{action}_by_look"), masses, strict=True):
            assert is_near(found, mass, 12)
        assert is_near(getattr(result, action), sum(masses), 12)


FAR = 1e6


@pytest.mark.parametrize(("mean", "sd"), [(0, 1), (0.7, 2.5), (-0.2, 0.3)])
def test_one_sided_and_unequal_looks(mean, sd):
    looks, accept, reject = [2, 3, 7, 9], [None, -1, None, 1.5], [2.5, None, None, 1.6]
    regions = []
    for n, a, r in zip(looks, accept, reject, strict=True):
        low, high = (-FAR if a is None else a * n**0.5), (FAR if r is None else r * n**0.5)
        regions.append([(-FAR, low, "accept"), (low, high, "on"), (high, FAR, "reject")])
    result = er.operating(er.staged(looks, accept, reject, on="z"), er.Normal(mean, sd))
    assert_agrees(result, by_quadrature(looks, regions, mean, sd))


def test_an_inner_wedge():
    looks, accept, reject = [1, 4, 6], [0, 0.5, 2], [3, 2.5, 2]
    regions = []
    for n, inner, outer in zip(looks, accept, reject, strict=True):
        ends = [-FAR, *(z * n**0.5 for z in (-outer, -inner, inner, outer)), FAR]
        actions = ["reject", "on", "accept", "on", "reject"]
        regions.append(list(zip(ends, ends[1:], actions, strict=False)))
    result = er.operating(er.staged(looks, accept, reject, on="abs_z"), er.Normal(0.4, 1.2))
    assert_agrees(result, by_quadrature(looks, regions, 0.4, 1.2))
    assert (result.undecided, result.accept_by_look[0]) == (0, 0)


@pytest.mark.parametrize(("m1", "m2"), [(1, 3), (3, 1)])
def test_sprt_in_groups_under_a_third_law(m1, m2):
    problem = er.problem(er.Normal(m1, 2), er.Normal(m2, 2))
    rule = er.sprt(problem, lower=0.1, upper=5, horizon=9, group=2, start=3)
    regions = []
    for n in rule.looks:
        ratios = [1, 1] if n == 9 else [0.1, 5]
        low, high = sorted(2 * n + 4 * math.log(ratio) / (m1 - m2) for ratio in ratios)
        first, last = ("accept", "reject") if m1 < m2 else ("reject", "accept")
        regions.append([(-FAR, low, first), (low, high, "on"), (high, FAR, last)])
    assert rule.looks == [4, 6, 8, 9]
    assert_agrees(er.operating(rule, er.Normal(1.5, 3)), by_quadrature(rule.looks, regions, 1.5, 3))


@pytest.mark.parametrize("bits", [1, 8, 30, 64, 200])
def test_each_precision_holds_sparre_andersens_fraction(bits):
    """A symmetric walk stays below 0 for n steps with probability choose(2n, n)/4^n."""
    result = er.operating(er.staged(range(1, 13), reject=0), er.Normal(0, 1 + bits))
    totals = result.totals.balls(bits)
    low, high = endpoints(totals.chance(Action.CONTINUE))
    assert low <= Fraction(math.comb(24, 12), 4**12) <= high < low + Fraction(1, 2**bits)


@pytest.mark.parametrize("z", [3, 4, 6])
def test_the_bound_on_sinc_quadrature_holds_and_is_not_idle(z):
    with precision(100):
        h, pi, worst = arb.pi() / z, arb.pi(), arb(0)
        for mean, cut in ((arb(m) / 7, arb(c) / 5) for m in range(4) for c in range(-25, 26, 3)):
            total = sum(
                h * (-((j * h - mean) ** 2) / 2).exp() * (0.5 + (pi * (cut / h - j)).si() / pi)
                for j in range(-30, 31)
            )
            worst = worst.max(abs(total / (2 * pi).sqrt() - normal_cdf(cut - mean)))
        bound = z * z * arb(-z * z / 2).exp()
        assert bound / z**6 < worst < bound


def test_matusitas_example():
    rule = er.sprt(er.problem(er.Normal(0, 1), er.Normal(1, 1)), eps=0.05, horizon=56)
    result = er.operating(rule, er.Normal(0, 1))
    assert is_near(rule.error2, "0.027250396616731863", 18)
    assert is_near(result.mean_n, "7.036731877223", 12)
    assert is_near(result.var_n, "21.780468457980", 12)
    assert result.accept + result.reject + result.undecided == 1
    assert [er.quantile_n(rule, er.Normal(0, 1), q) for q in (0.5, 1)] == [6, 56]


@pytest.mark.parametrize("final", ["ratio", "minimax", None])
def test_symmetric_errors_are_equal_and_agree_with_the_recursion(final):
    def rule(upper):
        return er.sprt(er.problem(er.Normal(2, 3), er.Normal(0, 3)), 0.25, upper, 5, final=final)

    symmetric, nearly = rule(4), rule(4 + Fraction(1, 10**20))
    assert symmetric.error1 == symmetric.error2
    mirrored, direct = (er.operating(each, er.Normal(0, 3)) for each in (symmetric, nearly))
    for a, b in zip(mirrored.reject_by_look, direct.reject_by_look, strict=True):
        assert is_near(a - b, 0, 15)
    assert is_near(mirrored.mean_n - direct.mean_n, 0, 15)
    assert (sum(direct.accept_by_look), sum(direct.stop_by_look)) == (direct.accept, 1)


def test_one_look_has_a_closed_form():
    reject = 'operating(staged([4], reject=[1.96], on="abs_z"), Normal(0, 1)).reject'
    assert verdict(f"{reject} = 2*Phi(-1.96)").verdict == "proved"
    error = (
        'sprt(problem(Normal(0, 1), Normal(1, 1)), eps=0.1, horizon=4, start=4, final="minimax")'
    )
    assert verdict(f"{error}.error1 = Phi(-1)").verdict == "proved"


def test_a_tiny_probability_keeps_its_digits():
    result = er.operating(er.staged([1, 2], reject=[None, 16]), er.Normal(0, 1))
    assert is_near(result.reject / er.Phi(-16 / er.sqrt(2)), 1, 10)
    assert (result.mean_n, result.var_n, result.accept) == (2, 0, 0)


def test_a_huge_mean_costs_no_accuracy():
    def error(base):
        problem = er.problem(er.Normal(base, 1), er.Normal(base + 1, 1))
        return er.sprt(problem, eps=0.1, horizon=5).error1

    assert is_near(error(10**40) - error(0), 0, 15)
    far = er.staged([1, 2], reject=[10**40, 2 * 10**40])
    assert is_near(er.operating(far, er.Normal(10**40, 1)).reject, "0.625", 15)


def test_equal_laws():
    same = er.problem(er.Normal(0, 1), er.Normal(0, 1))
    assert er.sprt(same, eps=0.1, horizon=7).error2 == 1
    assert er.sprt(same, eps=0.1, horizon=7, final="minimax").error1 == Fraction(1, 2)
    assert er.operating(er.sprt(same, eps=0.1), er.Normal(3, 1)).mean_n == math.inf
