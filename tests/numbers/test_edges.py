"""Statements at the edges of the domain, of the limits and of what is left free."""

from fractions import Fraction

import pytest
import sympy
from flint import arb

import exactrisk as er
from exactrisk.exact.balls import quadrature
from exactrisk.exact.errors import InputError
from exactrisk.numbers.assumptions import assuming, simplified
from exactrisk.terms.term import node, variable
from tests.support import verdict, verdicts

LETS = """
let Shift(d, n) = problem(Normal(0, 1), Normal(d, 1), n=n)
let Nested(t, n) = problem(Uniform(0, 1), Uniform(0, t), n=n)
let Counts = problem(Poisson(1), Poisson(3))
let power(a) = neyman_pearson(Shift(1, 1), a).power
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
    "for all 0 < a < 1, a < b < 1: power(a) < power(b)",
    "is_optimal(minimax(Scales), minimax(Scales).prior)",
    "risks(Shift(1, 2), {total < inf}) = [0, 1] and risks(Counts, {x >= inf}) = [1, 0]",
    # a free sample size
    "for all t > 1, integer n >= 1: minimax(Nested(t, n)).risk = 1/(1 + t^n)",
    'for all d > 0: sample_size(Shift(d, 1), 0.05, by="affinity") > 8*log(20)/d^2',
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
    "risks(Nested(2, 1), {sqrt((0^x)^2) > 0}) = [1, 0]",
    # Between the two supports, every cut is as good.
    "bayes(problem(Uniform(0, 1), Uniform(2, 3)), 1/2).rule.cuts = [1.5]",
    'is_optimal(minimax(Counts, rules="deterministic"), {x <= 1})',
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


def test_a_format_shows_only_true_digits():
    assert f"{er.exp(100):.2f}" == "26881171418161354484126255515800135873611118.77"
    assert (int(er.sqrt(2)), int(-er.sqrt(2))) == (1, -1)


def test_irrational_sympy_numbers_are_read():
    assert er.sqrt(2) == sympy.sqrt(2)
    assert er.minimax(er.problem(er.Normal(0, 1), er.Normal(sympy.pi, 1))).risk == er.Phi(
        -er.pi / 2
    )
    for unreadable in sympy.I, sympy.zeta(3), (-8) ** sympy.Rational(1, 3):
        with pytest.raises(InputError):
            er.Normal(unreadable, 1)


def test_two_parameters_of_one_name_stay_two_symbols():
    assert (er.parameter("p", 0, 1) - er.parameter("p", 0, 2)).expr != 0


def test_a_value_that_is_sometimes_infinite_is_still_a_number():
    q = er.parameter("q", 0, 1, closed=True)
    divergence = er.kl(er.problem(er.Bernoulli(0.5), er.Bernoulli(q)))
    assert divergence >= 0
    assert (divergence.at(q=0), divergence.at(q=0.5)) == (er.inf, 0)
    assert er.exp(-2 * divergence).at(q=0.25) == Fraction(3, 4)
    assert divergence.expr.subs("q", 1) == sympy.oo


def test_a_rule_by_cases_is_not_plainly_unequal():
    rule = er.bayes(er.problem([0.2, 0.8], [0.5, 0.5]), er.parameter("p", 0, 1)).rule
    assert rule.at(p=0.5) == {2}
    with pytest.raises(er.Undecided):
        assert rule == {2}


def test_a_branch_is_computed_only_where_it_applies():
    p, q = (er.parameter(name, 0, 1, closed=True) for name in "pq")
    overlap = er.exp(-er.kl(er.problem(er.Bernoulli(p), er.Bernoulli(q))))
    assert overlap.at(p=0.5).at(q=0) == 0
    assert overlap.at(p=0.5).at(q=0.5) == 1


def test_an_interruption_passes_through_quadrature():
    def integrand(t, analytic):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        quadrature(integrand, arb(0), arb(1))
