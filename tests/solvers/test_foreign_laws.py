from fractions import Fraction

import numpy
import pandas
import pytest
import sympy
from scipy import optimize, stats

import exactrisk as er

CONTINUOUS = [
    stats.norm(1, scale=2),
    stats.expon(scale=4),
    stats.expon(1.5, 0.5),
    stats.laplace(loc=1, scale=3),
    stats.cauchy(-1, 2),
    stats.uniform(1, 3),
]
DISCRETE = [
    stats.bernoulli(0.3),
    stats.binom(5, p=0.25, loc=1),
    stats.hypergeom(20, 7, 12),
    stats.randint(1, 7),
    stats.poisson(1.5),
    stats.geom(0.25, loc=-1),
    stats.geom(0.25),
    stats.rv_discrete(values=([1, 5], [0.2, 0.8])),
]


@pytest.mark.parametrize("frozen", CONTINUOUS + DISCRETE)
def test_a_scipy_law_keeps_its_parameters_and_its_support(frozen):
    for cut in (1, 2, 4):
        _, below = er.risks(er.problem(frozen, frozen), f"x <= {cut}")
        assert float(below) == pytest.approx(frozen.cdf(cut), abs=1e-12)


@pytest.mark.parametrize(
    ("frozen", "cause"),
    [
        (stats.poisson(2, loc=0.5), "whole number"),
        (stats.gumbel_r(), "gumbel_r is not read"),
        (stats.norm, "frozen"),
        (stats.norm(float("nan")), "finite number"),
        (stats.uniform(0, -1), "positive"),
    ],
)
def test_what_cannot_be_kept_is_refused(frozen, cause):
    with pytest.raises(er.InputError, match=cause):
        er.problem(frozen, frozen)


def test_arrays_series_frames_and_files_give_one_problem(tmp_path):
    frame = pandas.DataFrame({"F1": [0.2, 0.2, 0.6], "F2": [0.1, 0.4, 0.5]}, index=list("abc"))
    frame.to_csv(tmp_path / "laws.csv")
    frame.to_excel(tmp_path / "laws.xlsx")
    forms = [
        frame.to_numpy().T,
        frame.to_numpy(dtype=numpy.float32).T,
        [frame["F1"], frame["F2"][::-1]],
        [frame["F1"].astype("float32"), frame["F2"].to_dict()],
        [frame],
        [tmp_path / "laws.csv"],
        [str(tmp_path / "laws.xlsx")],
    ]
    for laws in forms:
        assert er.minimax(er.problem(*laws)).risk == Fraction(23, 55)


def test_a_missing_value_is_refused():
    with pytest.raises(er.InputError, match="mass 2"):
        er.finite(pandas.Series([1, None]))


def test_large_numpy_counts_do_not_overflow():
    law = er.counts(numpy.array([2**62, 2**62, 2**62 + 1]))
    assert law.masses[0] == Fraction(2**62, 3 * 2**62 + 1)


def test_a_density_may_be_written_with_sympy():
    def bayes_risk(module):
        law = er.density(lambda x: 0.5 * x**2 * module.exp(-abs(x)), 0, er.inf)
        return er.bayes(er.problem(law, er.Exponential(1)), "1/2").risk

    assert bayes_risk(sympy) == bayes_risk(er)
    with pytest.raises(er.InputError, match="zeta"):
        er.density(lambda x: sympy.zeta(x) / 2, 0, er.pi)


def least_overlap(f1, f2):
    f1, f2 = (f[(f1 > 0) & (f2 > 0)] for f in (f1, f2))

    def overlap(s):
        return (f1**s * f2 ** (1 - s)).sum()

    inside = optimize.minimize_scalar(overlap, bounds=(0, 1), options={"xatol": 1e-9}).fun
    return min(inside, overlap(0), overlap(1))


@pytest.mark.parametrize(
    "other", [stats.geom(0.6), stats.geom(0.3, loc=-1), stats.poisson(2), stats.binom(4, 0.5)]
)
def test_geom_counts_the_trials_beside_any_law(other):
    trials, points = stats.geom(0.3), numpy.arange(150)
    f1, f2 = other.pmf(points), trials.pmf(points)
    problem = er.problem(other, trials)
    least_favourable = er.minimax(problem)
    p = float(least_favourable.prior[0])
    for found, expected in [
        (er.bayes(problem, 0.4).risk, numpy.minimum(0.4 * f1, 0.6 * f2).sum()),
        (least_favourable.risk, numpy.minimum(p * f1, (1 - p) * f2).sum()),
        (er.affinity(problem), numpy.sqrt(f1 * f2).sum()),
        (er.total_variation(problem), abs(f1 - f2).sum() / 2),
        (er.kl(problem), stats.entropy(f1, f2)),
        (er.kl(er.problem(trials, other)), stats.entropy(f2, f1)),
        (er.exp(-er.chernoff(problem)), least_overlap(f1, f2)),
    ]:
        assert float(found) == pytest.approx(expected, abs=1e-12)


def test_a_total_of_trials_is_n_more_than_that_of_failures():
    trials = er.problem(stats.geom(0.3), stats.geom(0.6), n=3)
    failures = er.problem(er.Geometric(0.3), er.Geometric(0.6), n=3)
    assert er.risks(trials, "total >= 7") == er.risks(failures, "total >= 4")
    assert er.minimax(trials).risk == er.minimax(failures).risk
    assert float(er.chernoff(trials)) == float(er.chernoff(failures))


def test_a_derivation_takes_a_scipy_law_wherever_its_function_does():
    rule = er.staged([4, 8], accept=[1, 3], reject=[3, 4])
    pair = er.problem(er.Bernoulli(0.3), er.Bernoulli(0.7))

    def derivations(law):
        return [
            str(er.derive(er.quantile_n, rule, law, 0.9)),
            str(er.derive(er.operating, rule, law)),
            str(er.derive(er.optimal_sequential, pair, 0.5, 0.01, 3, cost_under=law)),
        ]

    assert derivations(stats.bernoulli(0.5)) == derivations(er.Bernoulli(0.5))
