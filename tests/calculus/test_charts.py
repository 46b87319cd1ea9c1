"""The one sign chart, in each of its uses, against mpmath's signs at points."""

import math
from fractions import Fraction
from random import Random

import mpmath
import pytest

import exactrisk as er
from exactrisk.algebra.digits import enclose
from exactrisk.algebra.facts import NO_FACTS
from exactrisk.calculus.antiderivatives import antiderivative
from exactrisk.calculus.axis import Axis, between, order
from exactrisk.calculus.charts import Charter
from exactrisk.calculus.roots import root_term
from exactrisk.inequalities.search import everywhere
from exactrisk.numbers.assumptions import IN_FORCE, assuming
from exactrisk.numbers.cases import each_case
from exactrisk.terms.binding import Lambda
from tests.numbers.terms import numeric, term
from tests.support import verdict

X, Y = term("x"), term("y")
SMOOTH = ["x", "x^2", "x^3", "exp(x)", "exp(-2*x)", "log(1 + x^2)", "atan(x)", "1/(1 + x^2)"]


def for_a_solver(function, low=-math.inf, high=math.inf):
    return Charter(Axis(X, IN_FORCE), low, high).chart(function)


def for_a_proof(function, low=-math.inf, high=math.inf):
    return Charter(Axis(X, everywhere()), low, high, is_smooth=True, quotients=[]).chart(function)


def assert_is_chart(chart, function):
    """The signs are right inside, and the stretches meet only at zeros."""
    with mpmath.workdps(60):
        for low, high, sign in chart:
            inside = between(low, high)
            for point in (between(low, inside), inside, between(inside, high)):
                assert mpmath.sign(numeric(function, x=point)) == sign, (function, point)
        for _, zero, _ in chart[:-1]:
            assert abs(numeric(function, x=enclose(zero, 40)[0])) < 1e-25, (function, zero)


@pytest.mark.parametrize("chart_of", [for_a_solver, for_a_proof])
def test_random_smooth_functions(chart_of):
    random = Random(3)
    for _ in range(25):
        parts = [f"{random.choice([-3, -1, 1, 2])}*{part}" for part in random.sample(SMOOTH, 2)]
        function = term(" + ".join([*parts, random.choice(["1", "-1", "-1/3"])]))
        assert_is_chart(chart_of(function), function)


@pytest.mark.parametrize("chart_of", [for_a_solver, for_a_proof])
@pytest.mark.parametrize(
    ("text", "signs"),
    [
        ("x^3 - 3*x + 1", [-1, 1, -1, 1]),
        ("x^3 - 3*x + pi", [-1, 1]),
        ("exp(x) - 1 - x", [1, 1]),
        ("x^4 - 2*x^2 + 1", [1, 1, 1]),
        ("x^6 - pi*x^3", [1, -1, 1]),
        ("x^2*exp(x) + (x - 1)^2*exp(-x)", [1]),
        ("x^2*exp(x) + x^4*exp(-x)", [1, 1]),
        ("exp(x)^3 - 3*exp(x) + 1", [1, -1, 1]),
    ],
)
def test_a_turning_point_is_a_cut_only_if_it_is_a_zero(chart_of, text, signs):
    chart = chart_of(term(text))
    assert [sign for _, _, sign in chart] == signs
    assert_is_chart(chart, term(text))


def test_an_inner_function_that_rests_on_a_turning_point_of_the_outer_one():
    event = "{exp(x + sqrt(x^2))^3 - 3*exp(x + sqrt(x^2)) + 1 < 0}"
    claim = f"risks(problem(Normal(0, 1), Normal(1, 1)), {event}) ~ [0.41554, 0.21573]"
    assert verdict(claim).verdict == "proved"


@pytest.mark.parametrize(
    "claim",
    [
        "risks(problem(Normal(0, 1), Normal(1, 1)), {asin(x/sqrt(x^2)) < pi/2}) = [1/2, Phi(-1)]",
        "risks(problem(Poisson(2), Poisson(3)), {asin(-20*x/(100 + x^2)) > -pi/2}) = "
        "[pdf(Poisson(2), 10), 1 - pdf(Poisson(3), 10)]",
    ],
)
def test_an_inner_function_at_an_end_of_the_outer_ones_domain(claim):
    assert verdict(claim).verdict == "proved"


@pytest.mark.parametrize(("shape", "prior"), [("1.5", "2/5"), ("1.2", "5/11")])
def test_a_ratio_that_touches_the_threshold_at_a_root_of_a_rational(shape, prior):
    claim = f"bayes(problem(Weibull({shape}, 2), Exponential(1/2)), {prior}).risk = {prior}"
    assert verdict(claim).verdict == "proved"


def test_each_case_of_a_parameter_has_its_own_zeros():
    with assuming(term("a > 0")):
        cases = each_case(lambda: for_a_solver(term("exp(x) - x - a")))
        charts = sorted([sign for _, _, sign in case.value] for case in cases)
    assert charts == [[1], [1, -1, 1], [1, 1]]


def test_a_root_is_equal_to_its_closed_form():
    root = root_term(term("x^3 + x - 3*sqrt(2)"), X, -math.inf, math.inf)
    points = term("sqrt(2)"), Fraction(7, 5), Fraction(3, 2)
    assert [order(root, point) for point in points] == [0, 1, -1]


def test_the_variable_is_an_argument():
    [(_, zero, _), _] = Charter(Axis(Y, NO_FACTS), -math.inf, math.inf).chart(term("y - 2"))
    assert zero == 2


def test_a_lambda_captures_nothing_and_forgets_its_names():
    function = Lambda.of(term("x - y"), X)
    assert function == Lambda.of(term("z - y"), term("z"))
    assert function(Y) is term("y - y")
    assert function.closed(Y, X) is term("y - x")


def test_a_power_of_a_base_that_may_be_zero_is_integrated_only_where_it_is_not():
    with assuming(term("a >= 0"), term("a < 1")):
        ends, axis = (Fraction(1), Fraction(2)), Axis(X, IN_FORCE)
        cases = each_case(lambda: antiderivative(term("a^(1 + a*x)"), *ends, axis))
        assert [case.value is None for case in cases] == [False, True]


def test_a_generic_antiderivative_is_not_used_at_a_special_value():
    a = er.parameter("a", 0, 1, closed=True)
    law = er.density(lambda y: er.Phi(a * y), -1, 1)
    risk = er.risks(er.problem(law, er.Uniform(-1, 1)), "x < 0")[0]
    assert risk.at(a=0) == Fraction(1, 2)
    assert risk.at(a=1) > Fraction(1, 2)
    with pytest.raises(er.Undecided):
        assert risk > Fraction(1, 2)
