from fractions import Fraction

import numpy
import pandas
import pytest
import sympy
from scipy import stats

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
        (stats.geom(0.5), "starts at 1"),
        (stats.gamma(2), "gamma is not read"),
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
    with pytest.raises(er.InputError, match="sin"):
        er.density(lambda x: sympy.sin(x) / 2, 0, er.pi)
