"""Quantiles, moments, mixtures and distances, at the values where a formula is easily wrong."""

import math
from fractions import Fraction as F
from itertools import product
from random import Random

import numpy
import pytest
from scipy import stats

import exactrisk as er
from tests.support import value, verdict

TRUE = """
quantile(Geometric(1/2), 3/4) = 1 and quantile(Geometric(1/2), 0.7501) = 2
quantile(Binomial(2*10^6 + 1, 1/2), 1/2) = 10^6 and quantile(Binomial(10^8, 1), 1) = 10^8
quantile(mixture([Uniform(0, 1), Uniform(2, 3)], [1/2, 1/2]), 1/2) = 1
quantile(Beta(2, 5), 1) = 1 and quantile(StudentT(7), 1/2) = 0 and quantile(StudentT(1), 3/4) = 1
quantile(StudentT(7), 0.1) = -quantile(StudentT(7), 0.9)
quantile(ChiSquared(1), 0.95) = Phi_inverse(0.975)^2
quantile(finite([1/2, 0, 1/2], outcomes=[3, 1, -1/2]), 1/2) = -1/2
pdf(Gamma(1/2, 1), 0) = inf and pdf(Gamma(1, 2), 0) = 2 and pdf(Gamma(2, 1), 0) = 0
pdf(Poisson(2), 5/2) = 0 and pdf(Uniform(0, 2), 2) = 1/2 and cdf(Poisson(2), 1/2) = exp(-2)
cdf(Normal(0, 1), inf) = 1 and cdf(Poisson(1), -inf) = 0 and cdf(Geometric(1), 0) = 1
pdf(finite([1/4, 3/4], outcomes=["a", "b"]), "b") = 3/4
cdf(mixture([finite([1], outcomes=[0]), Normal(0, 1)], [1/2, 1/2]), 0) = 3/4
StudentT(2).variance = inf and FisherF(3, 2).mean = inf and Pareto(1, 1).sd = inf
Hypergeometric(10, 4, 3).variance = 14/25 and Binomial(10^9, 1/2).variance = 10^9/4
mixture([Bernoulli(1/2), Binomial(2, 1/2)], [1/2, 1/2]).masses = [3/8, 1/2, 1/8]
mixture([Cauchy(0, 1), Normal(3, 1)], [0, 1]).mean = 3
for all a > 1: Pareto(a, 1).mean = a/(a - 1)
for all integer n >= 1, 0 <= p <= 1: cdf(Binomial(n, p), 0) = (1 - p)^n
for all integer n >= 1: kl(Binomial(n, 1/3), Binomial(n, 1/2)) = n*kl([1/3, 2/3], [1/2, 1/2])
for all a > 1/2: chi_square(Exponential(a), Exponential(1)) = (1 - a)^2/(2*a - 1)
chi_square(Exponential(1/2), Exponential(1)) = inf and chi_square(Normal(0, 2), Normal(0, 1)) = inf
chi_square(Geometric(1/2), Geometric(3/4)) = inf and chi_square(Geometric(1/2), Poisson(1)) = inf
chi_square(NegativeBinomial(2, 1/2), NegativeBinomial(3, 3/4)) = inf
kl(StudentT(2), Normal(0, 1)) = inf and kl(Cauchy(0, 1), Logistic(0, 1)) = inf
kl(Gamma(1, 2), Exponential(2)) = 0 and kl(Weibull(1, 2), ChiSquared(2)) = 0
kl(StudentT(1), Cauchy(0, 1)) = 0 and affinity(Beta(1, 1), Uniform(0, 1)) = 1
kl(Poisson(1), Geometric(1)) = inf and kl(Geometric(1), Poisson(1)) = 1
renyi(Uniform(0, 1), Uniform(0, 2), 0) = log(2) and renyi(Uniform(0, 2), Uniform(0, 1), 0) = 0
renyi(Uniform(0, 2), Uniform(0, 1), 1) = inf and renyi(Uniform(0, 1), Uniform(2, 3), 1/2) = inf
renyi(Poisson(1), Poisson(2), 1) = kl(Poisson(1), Poisson(2))
renyi([1, 0], [1/2, 1/2], -1) = -inf
chi_square(problem([1/2, 1/2], [1/4, 3/4], n=2)) = 7/9 and chi_square([1/2, 1/2], [1, 0]) = inf
chi_square(mixture([Normal(0, 1), Normal(2, 1)], [1/2, 1/2]), Normal(0, 1)) = (exp(4) - 1)/4
for all d > 0: tradeoff(Normal(0, 1), Normal(d, 1), 0.05) = Phi(Phi_inverse(0.95) - d)
tradeoff([1/2, 1/2], [1/4, 3/4], 1/4) = 5/8
tradeoff(problem(Uniform(0, 1), Uniform(0, 2)), 0) = 1/2
minimax(problem(Weibull(2, 1), Weibull(2, 2), n=3)).risk ~ 0.128815997806
minimax(problem(Geometric(1), Geometric(1/2), n=3)).risk = 1/9
minimax(problem(Pareto(2, 1), Pareto(2, 2), n=4)).risk = 1/257
minimax(problem(LogNormal(0, 1), LogNormal(1, 1), n=4)).risk = Phi(-1)
minimax(problem(Binomial(10^6, 4/10^6), Poisson(3))).risk ~ 0.395877687605797
for all a > 1: pdf(Gamma(a, 2), 0) = 0 and pdf(Beta(3, a), 1) = 0
for all a >= 1: pdf(Weibull(a, 2), 0) <= 1/2
pdf(mixture([finite([1], outcomes=[1/2]), Poisson(1)], [0.3, 0.7]), 1/2) = 0.3
kl(Beta(1/3, 1/10), Normal(0, 1)) ~ 6.56429051959
minimax(problem(Uniform(0, 1), Beta(2, 1), n=3)).risk ~ 0.283968686656
minimax(problem(mixture([Geometric(1/2), Geometric(1/4)], [1/2, 1/2]), Geometric(1/4))).risk = 11/26
bayes(problem(mixture([Poisson(1), Poisson(4)], [1/2, 1/2]), Poisson(4)), 2/3).risks = [0, 1]
operating(staged([2], accept=[1], reject=[2]), Bernoulli(sqrt(1/2))).reject = 1/2
"""


@pytest.mark.parametrize("statement", TRUE.strip().splitlines())
def test_true_statements(statement):
    assert verdict(statement).verdict == "proved"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("quantile(Normal(0, 1), 1)", "never reaches 1"),
        ("quantile(Bernoulli(1/2), 0)", "none is the least"),
        ("quantile(Poisson(1), 2)", "between 0 and 1"),
        ("Cauchy(0, 1).mean", "has no mean"),
        ("StudentT(1).variance", "has no variance"),
        ('finite([1], outcomes=["a"]).mean', "is no number"),
        ("mixture([Normal(0, 1)], [1/2, 1/2])", "1 law and 2 weights"),
        ("mixture([Normal(0, 1), Normal(1, 1)], [1/2, 1/3])", "sum to"),
        ("mixture([[1/2, 1/2], Poisson(1)], [1/2, 1/2])", "bare list"),
        ("renyi(Normal(0, 1), Normal(1, 1))", "needs s"),
        ("kl(Normal(0, 1))", "two laws or a problem"),
        ("kl(Normal(0, 1), Poisson(1))", "continuous"),
        ("Gamma(1)", "needs rate"),
    ],
)
def test_what_has_no_value_says_why(text, cause):
    with pytest.raises(er.InputError, match=cause):
        value(text)


@pytest.mark.parametrize("atoms", [stats.binom(2, 0.5), stats.binom(0, 0.5), stats.poisson(1)])
@pytest.mark.parametrize("rest", [stats.norm(0, 1), stats.uniform(0.5, 3)])
def test_the_quantile_of_atoms_beside_a_density_is_the_least_point_that_reaches_q(atoms, rest):
    def cdf(x):
        return (atoms.cdf(x) + rest.cdf(x)) / 2

    for q in (1, 2, 4, 7, 8, 11, 15):
        x = float(er.quantile(er.mixture([atoms, rest], [0.5, 0.5]), F(q, 16)))
        assert cdf(x - 1e-6) < q / 16 <= cdf(x) + 1e-12


COUNTS = [
    stats.nbinom(5, 0.5),
    stats.nbinom(0.5, 0.25, loc=1),
    stats.geom(0.25, loc=-3),
    stats.poisson(3),
]


@pytest.mark.parametrize(
    ("first", "second"), [p for p in product(COUNTS, repeat=2) if p[0] is not p[1]]
)
def test_counts_against_their_sums(first, second):
    logs = [law.logpmf(numpy.arange(-3, 600)) for law in (first, second)]
    (f, g), problem = numpy.exp(logs), er.problem(first, second)
    assert float(er.affinity(problem)) == pytest.approx(numpy.sqrt(f * g).sum())
    best = er.minimax(problem)
    p, q = map(float, best.prior)
    assert float(best.risk) == pytest.approx(numpy.minimum(p * f, q * g).sum())
    with numpy.errstate(invalid="ignore"):
        assert float(er.kl(problem)) == pytest.approx((f * (logs[0] - logs[1]))[f > 0].sum())


def test_renyi_of_chains_sums_over_their_paths():
    chains = [([0.5, 0.5], [[0.2, 0.8], [1, 0]]), ([0.25, 0.75], [[0.5, 0.5], [0.6, 0.4]])]
    problem = er.problem(*(er.Markov(*chain) for chain in chains), n=3)
    paths = [
        [start[a] * rows[a][b] * rows[b][c] for start, rows in chains]
        for a, b, c in product((0, 1), repeat=3)
    ]
    for s in 0, 0.25, 3:
        total = sum(f**s * g ** (1 - s) for f, g in paths if f)
        assert float(er.renyi(problem, s)) == pytest.approx(math.log(total) / (s - 1))


@pytest.mark.parametrize("seed", range(6))
def test_binomial_laws_are_solved_as_their_lists_are(seed):
    dice = Random(seed)
    trials, n = dice.choice([(30, 1), (13, 2)])
    laws = [er.Binomial(trials, F(k, 10)) for k in dice.sample(range(1, 10), 2)]
    lists = [er.finite(list(law.masses), outcomes=list(law.outcomes)) for law in laws]
    fast, slow = (er.problem(*each, n=n, loss=[[0, 2], [1, 0]]) for each in (laws, lists))
    solvers = [er.minimax, lambda p: er.bayes(p, 0.3), lambda p: er.neyman_pearson(p, 0.1)]
    solvers += [lambda p: er.minimax(p, rules="ratio")]
    for solve in solvers:
        one, other = solve(fast), solve(slow)
        assert one.risks == other.risks
        assert er.risks(slow, one.rule) == er.risks(fast, other.rule)
        assert str(one.rule) == str(other.rule)
    for distance in er.kl, er.affinity, er.chernoff, er.total_variation, er.chi_square:
        assert float(distance(fast)) == pytest.approx(float(distance(slow)))


def test_a_binomial_law_is_not_listed_for_its_risks():
    laws = er.Binomial(5000, 0.03), er.Binomial(5000, 0.035)
    assert float(er.minimax(er.problem(*laws)).risk) == pytest.approx(0.159347, abs=1e-6)
    assert not any("_listed" in vars(law.weights) for law in laws)


@pytest.mark.parametrize("other", [stats.logistic(1, 0.5), stats.t(2.5, 1)])
def test_two_laws_with_one_centre_turn_at_equal_levels(other):
    laws = stats.norm(1, 2), other
    best = er.minimax(er.problem(*laws))
    for law, action in zip(laws, (1, 0), strict=True):
        wrong = [(a, b) for a, b, chances in best.rule.intervals if chances[action] == 1]
        error = sum(law.cdf(float(b)) - law.cdf(float(a)) for a, b in wrong)
        assert error == pytest.approx(float(best.risk))
    odds = [laws[1].pdf(float(cut)) / laws[0].pdf(float(cut)) for cut in best.rule.cuts]
    assert odds == pytest.approx([float(best.prior[0] / best.prior[1])] * len(odds))


def test_a_free_number_of_trials_gives_the_risks_of_each_definite_one():
    def risks(n):
        return er.risks(er.problem(er.Binomial(n, 0.5), er.Binomial(n, 0.75)), "x <= 2")

    free = risks(er.parameter("n", 0, closed=True, whole=True))
    assert all([risk.at(n=n) for risk in free] == risks(n) for n in (0, 2, 3, 7))


@pytest.mark.parametrize("distance", [er.kl, er.affinity, er.chi_square])
def test_a_series_may_have_free_parameters(distance):
    mean, p = er.parameter("mean", 0), er.parameter("p", 0, 1)
    free = distance(er.Poisson(mean), er.Geometric(p)).at(mean=3, p=0.25)
    f, g = (law.pmf(numpy.arange(80)) for law in (stats.poisson(3), stats.geom(0.25, loc=-1)))
    terms = {
        er.kl: f * numpy.log(f / g),
        er.affinity: numpy.sqrt(f * g),
        er.chi_square: f * f / g - f,
    }
    assert float(free) == pytest.approx(terms[distance].sum())


def test_a_free_number_of_trials_may_be_a_quantile():
    n = er.parameter("n", 1, closed=True, whole=True)
    assert er.quantile(er.Binomial(n, 0.5), 1) == n


def test_the_chernoff_information_is_0_where_a_parameter_makes_the_laws_equal():
    assert er.chernoff(er.Exponential(2), er.Exponential(er.parameter("a", 0))).at(a=2) == 0
