"""Statements at the edges of the domain, of the limits and of what is left free."""

from fractions import Fraction

import pytest

import exactrisk as er
from exactrisk.analysis.assumptions import assuming
from exactrisk.analysis.normal_form import simplified
from exactrisk.exact.errors import InputError
from exactrisk.terms.term import node, variable
from tests.support import verdict, verdicts

LETS = """
let Shift(d, n) = problem(Normal(0, 1), Normal(d, 1), n=n)
let Counts = problem(Poisson(1), Poisson(3))
let Scales = problem(Normal(0, 1), Normal(0, 2))
"""

TRUE = [
    # infinities
    "for all x > 0: x*inf = inf and x/inf = 0 and x - inf = -inf and min(x, inf) = x",
    "2^inf = inf and inf^2 = inf and 0.5^inf = 0 and inf^(-1) = 0 and atan(-inf) = -pi/2",
    # exponents that are whole, but not by their form
    "(-2)^(log(4)/log(2)) = 4",
    "floor(-exp(-1e30)) = -1 and floor(exp(-1e30)) = 0",
    # a root that vanishes inside the range
    "risks(Counts, {sqrt((x - 1)*(x - 2)) <= 0}) = risks(Counts, {1, 2})",
    "risks(Counts, {((x - 2)^2)^(1/3) > 0}) = risks(Counts, not {2})",
    "risks(Shift(1, 1), {sqrt(abs(x) - x) > 0}) = risks(Shift(1, 1), {x < 0})",
    # the normal quantile
    "for all 0 < a < 1: neyman_pearson(Shift(1, 1), a).power > a",
    "for all d > 0: neyman_pearson(Shift(d, 1), 0.95).power > 0.95",
    "is_optimal(neyman_pearson(Shift(2, 1), 0.05), neyman_pearson(Shift(1, 1), 0.05).rule)",
    "is_optimal(minimax(Scales), minimax(Scales).prior)",
    # a free sample size
    "for all integer n >= 1, d > 0: minimax(Shift(d, n)).risk = Phi(-sqrt(n)*d/2)",
    "for all integer n >= 39: minimax(Shift(1, n)).risk < 0.001",
    "for all integer n >= 1: kl(Shift(1, 2*n)) = n and chernoff(Shift(1, n)) = n/8",
    "for all integer n >= 1: minimax(Shift(1, n)).rule = {total < n/2}",
    "for all integer n >= 1: kl(problem(Bernoulli(1/2), Bernoulli(0), n=n)) = inf",
    "for all integer n >= 1: affinity(problem([0.2, 0.8], [0.8, 0.2], n=n)) = 0.8^n",
    "for all integer n >= 0: choose(n, 2) = n*(n - 1)/2",
]
FALSE = [
    "for all 0 < a < 1: neyman_pearson(Shift(1, 1), a).power > 1.0001*a",
    "for all integer n >= 38: minimax(Shift(1, n)).risk < 0.001",
    "for all integer n >= 1: minimax(problem(Bernoulli(0.3), Bernoulli(0.7), n=n)).risk > 0.1",
]
UNDEFINED = [
    "for all x >= 0: x*inf = inf",
    "1^inf = 1",
    "0^(-inf) = 1",
    "(-2)^sqrt(2) = 4",
    "for all x < 0, y > 0: x^y != 0",
    "for all integer n >= 0: minimax(Shift(1, n)).risk < 1",
    "for all n >= 1: minimax(Shift(1, n)).risk < 1",
]
NOT_FALSE = [
    "for all integer n >= 1: (-1)^(n*(n + 1)/2) <= 1",
    # A value of n that is tried for a counterexample passes a limit.
    "for all integer n >= 1: 2^(n^2) != n^3 + 7*3^n + floor(sqrt(n))",
]


@pytest.mark.parametrize("statement", TRUE)
def test_proved(statement):
    assert verdict(statement, LETS).verdict == "proved"


@pytest.mark.parametrize("statement", FALSE)
def test_refuted(statement):
    assert verdict(statement, LETS).verdict == "refuted"


@pytest.mark.parametrize("statement", UNDEFINED)
def test_undefined(statement):
    with pytest.raises(InputError):
        verdict(statement, LETS)


@pytest.mark.parametrize("statement", NOT_FALSE)
def test_neither_refuted_nor_refused(statement):
    assert verdict(statement, LETS).verdict != "refuted"


@pytest.mark.parametrize("size", [1, 2, 7])
def test_a_free_sample_size_agrees_with_a_definite_one(size):
    def values(n):
        normal = er.problem(er.Normal(1, 2), er.Normal(-1, 2), n=n, loss=[[0, 3], [1, 0]])
        counts = er.problem(er.Poisson(1), er.Geometric(0.5), n=n)
        return [
            *er.bayes(normal, 0.3).risks,
            er.minimax(normal).risk,
            er.neyman_pearson(normal, 0.1).power,
            *(distance(counts) for distance in (er.affinity, er.kl, er.chernoff)),
        ]

    free = values(er.parameter("n", low=0, whole=True))
    for formula, value in zip(free, values(size), strict=True):
        assert float(formula.at(n=size)) == pytest.approx(float(value), rel=1e-12)


def test_a_stand_in_for_a_floor_stays_inside_the_prover():
    x = variable("x")
    with assuming(node("=", x, node("floor", x))):
        assert simplified(x + Fraction(1)).variables == x.variables


def test_the_kernel_alone_vouches_for_a_division_by_a_root():
    [found] = verdicts("""
        theorem "scaled":
          given real a
          assume a > 0
          show a/sqrt(2) > 0
        """)
    assert (found.verdict, found.basis) == ("proved", "certificate")
