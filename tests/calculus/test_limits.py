import math
from fractions import Fraction

import pytest

from exactrisk.algebra.sign import sign
from exactrisk.calculus import limits
from exactrisk.calculus.axis import Axis
from exactrisk.exact.errors import Undecided
from exactrisk.numbers.assumptions import IN_FORCE, assuming
from exactrisk.terms.term import TRUE, Kind, node, variable
from tests.numbers.terms import term

X, ZERO = term("x").data, Fraction(0)


def limit(expr, x, point, side=1):
    return limits.limit(expr, x, point, side, IN_FORCE)


@pytest.mark.parametrize(
    ("text", "point", "expected"),
    [
        ("(1 + 1/x)^x", math.inf, "exp(1)"),
        ("x^x", ZERO, "1"),
        ("(tanh(x) - x)/x^3", ZERO, "-1/3"),
        ("x*Phi(-x)*exp(x^2/2)", math.inf, "1/sqrt(2*pi)"),
        ("x^2*(1 + x*Phi(x)*exp(x^2/2)*sqrt(2*pi))", -math.inf, "1"),
        ("log(Phi(x))/x^2", -math.inf, "-1/2"),
        ("x*(pi/2 - atan(x))", math.inf, "1"),
        ("sqrt(x^2 + x) - x", math.inf, "1/2"),
        ("log(log(x))/log(x)^(1/1000)", math.inf, "0"),
        ("exp(exp(x))/exp(exp(x) - exp(-x))", math.inf, "1"),
        ("abs(x - 1)/log(x)", Fraction(1), "1"),
    ],
)
def test_known_limits(text, point, expected):
    assert sign(limit(term(text), X, point) - term(expected)) == 0


@pytest.mark.parametrize(
    ("text", "side", "expected"), [("sign(x)", 1, 1), ("floor(x)", -1, -1), ("x^x", 1, 1)]
)
def test_the_value_at_a_jump_is_not_the_limit(text, side, expected):
    assert Axis(term("x"), IN_FORCE).limit(term(text), ZERO, side) == expected


def test_a_case_that_cannot_be_told_is_not_passed_over():
    inside = variable("A", Kind.SET)
    with pytest.raises(Undecided):
        limit(node("cases", inside, 1, TRUE, term("x")), X, ZERO)


def test_the_side_matters():
    assert [limit(term("exp(1/x)"), X, ZERO, side) for side in (1, -1)] == [math.inf, 0]


def test_a_parameter_matters_only_through_what_is_assumed():
    with assuming(term("a > 0")):
        assert limit(term("x^a + x"), X, ZERO) == 0
        assert limit(term("x^9*exp(-a*x)"), X, math.inf) == 0
    with assuming(term("a >= 0")), pytest.raises(Undecided):
        limit(term("exp(-a*x)"), X, math.inf)
