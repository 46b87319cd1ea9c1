import math
from fractions import Fraction

import pytest

from exactrisk.algebra.sign import sign
from exactrisk.calculus import limits
from exactrisk.exact.errors import Undecided
from exactrisk.numbers.assumptions import IN_FORCE, assuming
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


def test_the_side_matters():
    assert [limit(term("exp(1/x)"), X, ZERO, side) for side in (1, -1)] == [math.inf, 0]


def test_a_parameter_matters_only_through_what_is_assumed():
    with assuming(term("a > 0")):
        assert limit(term("x^a + x"), X, ZERO) == 0
        assert limit(term("x^9*exp(-a*x)"), X, math.inf) == 0
    with assuming(term("a >= 0")), pytest.raises(Undecided):
        limit(term("exp(-a*x)"), X, math.inf)
