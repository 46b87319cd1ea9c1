"""Textbook facts about the functions, and near misses of them."""

import math
from fractions import Fraction

import pytest

import exactrisk as er
from exactrisk.algebra.sign import sign
from exactrisk.calculus.limits import limit
from exactrisk.claims.expressions import evaluated
from exactrisk.numbers.assumptions import IN_FORCE
from tests.numbers.terms import term

TRUE = [
    "for all -1 < x < 0: gamma(x + 2) = x*gamma(x + 1) + x*gamma(x)",
    "for all -3 < x < -2: digamma(x + 1) = digamma(x) + 1/x",
    "asin(sin(3)) = pi - 3",
    "for all x: cos(x) >= 1 - x^2/2",
    "for all x > 0: sin(x) < x",
    "for all x >= 0: sin(x) >= x - x^3/6",
    "for all x: cos(x) <= 1 - x^2/2 + x^4/24",
    "for all 0 <= x <= pi/2: sin(x) >= 2*x/pi",
    "for all 0 < x < pi/2: tan(x) > x + x^3/3",
    "for all 0 < x < pi/2: 2*sin(x) + tan(x) > 3*x",
    "for all 0 < x < pi/2: sin(x)/x < (2 + cos(x))/3",
    "for all x: abs(sin(x)) <= abs(x)",
    "for all x: sin(x) + cos(x) <= sqrt(2)",
    "for all x, y: abs(sin(x) - sin(y)) <= abs(x - y)",
    "for all x, y: cos(x + y) = cos(x)*cos(y) - sin(x)*sin(y)",
    "for all x: 1 - cos(x) = 2*sin(x/2)^2 and sin(3*x) = 3*sin(x) - 4*sin(x)^3 and sin(x + "
    "pi/2) = cos(x)",
    "sin(pi/6) = 1/2 and cos(pi) = -1 and Phi_inverse(1/2) = 0 and tan(pi/3) = sqrt(3) and "
    "asin(1/2) = pi/6 and cos(101*pi/3) = 1/2 and sin(5*pi/4) = -sqrt(2)/2",
    "for all -pi/2 < x < pi/2: cos(x) <= exp(-x^2/2)",
    "for all 0 < x < pi/2: log(cos(x)) < -x^2/2",
    "for all 0 <= x <= 1: x <= asin(x) and asin(x) <= pi*x/2",
    "for all x: cosh(x)^2 - sinh(x)^2 = 1 and sinh(2*x) = 2*sinh(x)*cosh(x)",
    "for all x > 0: erfc(x) <= exp(-x^2)",
    "for all x > 0: log(x) - 1/x < digamma(x) and digamma(x) < log(x) - 1/(2*x)",
    "for all 1 <= x <= 2: gamma(x) <= 1",
    "for all x > 0: gamma(x) > 0.8856",
    "for all integer n >= 1: factorial(n) >= sqrt(2*pi*n)*(n/e)^n",
    "for all x > 0: factorial(x) <= sqrt(2*pi*x)*(x/e)^x*exp(1/(12*x))",
    "for all x > 0: diff(log(gamma(x)), x, 2) > 0 and digamma(x + 1) = digamma(x) + 1/x",
    "for all x > 0: gamma(x + 1/2) < sqrt(x)*gamma(x)",
    "for all integer n >= 2, integer k >= 1: k > n - 1 or choose(n, k) = choose(n - 1, k - 1)"
    " + choose(n - 1, k)",
    "for all 0 < p < 1: Phi_inverse(1 - p) = -Phi_inverse(p) and Phi(Phi_inverse(p)) = p",
    "for all 0 < p < 1/2: Phi_inverse(1 - p) <= sqrt(-2*log(p))",
    "for all integer n: sin(pi*n) = 0 and cos(pi*n) = (-1)^n",
    "for all x > 0: gamma_lower(3/2, x) + gamma_upper(3/2, x) = 1 and gamma_upper(2, x) <= 1",
    "for all x > 0: log(x, 2) <= x",
    "for all integer n >= 4: factorial(n) > 2^n",
    "for all x: diff(sin(x), x, 7) = -cos(x) and diff(cosh(x), x, 3) = sinh(x)",
    "for all 0 < x < 1: gamma(x)*gamma(1 - x) = pi/sin(pi*x)",
    "for all -1 < x < 0: gamma(x) < -3.544",
    "for all -2 < x < -1: gamma(x) > 2.3",
    "for all pi/2 < x < pi: tan(x) < 0",
    "for all x > 0: gamma(x) >= x - 1.5",
    "for all x >= 2: gamma(x) >= 1",
    "for all x > 0, y > 0: x >= y or digamma(x) < digamma(y)",
    "for all x > 0: gamma(x)*gamma(x + 2) > gamma(x + 1)^2",
    "for all x > 0: 1/x + 1/(2*x^2) < polygamma(1, x) and polygamma(1, x) < 1/x + 1/x^2",
    "for all x > 0: digamma(x + 1/2) > log(x)",
    "for all integer n >= 0: factorial(n + 1) = (n + 1)*factorial(n)",
    "for all integer n >= 1, integer 0 <= k <= n: choose(n, k) = choose(n, n - k)",
    "for all integer n >= 1, integer 1 <= k <= n: k*choose(n, k) = n*choose(n - 1, k - 1)",
    "for all x: sin(x)*cos(x) <= 1/2",
    "for all x: sin(x)^4 + cos(x)^4 >= 1/2",
    "for all x > 0: sin(x)/x < 1 and sin(x)/x > -0.2173",
    "for all 0 < x < pi: sin(x)/x > cos(x)",
    "for all 0 <= x <= pi: sin(x) <= 4*x*(pi - x)/pi^2",
    "for all 0 <= x <= 1: sin(pi*x) >= pi*x*(1 - x)",
    "for all x: exp(sin(x)) <= e and 2 + cos(x) > 0",
    "for all x > 0: exp(-x)*sin(x) < 0.3224",
    "for all 0 < x < 1: tan(2*x/3) = 2*tan(x/3)/(1 - tan(x/3)^2) and 1 + tan(x)^2 = 1/cos(x)^2",
    "for all -1 <= x <= 1: sin(asin(x)) = x and cos(asin(x)) = sqrt(1 - x^2)",
    "for all -1 < x < 1: asin(x) = atan(x/sqrt(1 - x^2))",
    "for all x > 0: sinh(x) > x and tanh(x) < x and sinh(x)/x < cosh(x)",
    "for all x > 0: sinh(x)/x < exp(x^2/6)",
    "for all x: erfc(x) + erf(x) = 1 and erfc(-x) = 2 - erfc(x)",
    "for all 0 < p < 1, p < q < 1: Phi_inverse(p) < Phi_inverse(q)",
    "for all 0 < p < 1: diff(Phi_inverse(p), p) >= sqrt(2*pi)",
    "gamma(1/3)*gamma(2/3) = 2*pi/sqrt(3) and gamma(-1/2) = -2*sqrt(pi) and digamma(2) = 1 + "
    "digamma(1)",
    "for all x, y: sin(x) + sin(y) = 2*sin((x + y)/2)*cos((x - y)/2)",
    "for all x: sin(x)^2 <= x^2",
    "cos(pi/5) = (1 + sqrt(5))/4 and cos(2*pi/5) = (sqrt(5) - 1)/4 and sin(1)^2 + cos(1)^2 = "
    "1 and tan(1) = sin(1)/cos(1) and tan(3*pi/4) = -1",
    "risks(problem(Uniform(0, 4), Uniform(0, 8)), {sin(x) > 1/2}) = [1 - pi/6, (2*pi/3 + 8 - "
    "13*pi/6)/8]",
    "for all x > 0: diff(gamma(x), x) = gamma(x)*digamma(x)",
    "for all x >= 0: x*sin(x) <= x and x + sin(x) >= 0",
    "gamma(1/2) = sqrt(pi) and factorial(5) = 120 and log(8, 2) = 3",
    "for all x > 0: gamma(x + 1) = x*gamma(x)",
    "for all x: cosh(x) <= exp(x^2/2)",
    "for all x: floor(x + 1) = floor(x) + 1",
    "for all x: sin(2*x) = 2*sin(x)*cos(x) and sin(x)^2 + cos(x)^2 = 1",
    "for all b > 1: floor(b/log(b)) != b/log(b) or floor(b/log(b)) <= 3 or b/log(b) >= 4",
]
FALSE = [
    "for all x > 1: sin(x) > -0.999999",
    "for all 0 <= x <= pi/2: sin(x) >= 0.6367*x",
    "for all 0 < x < pi/2: 2*sin(x) + tan(x) > 3.0001*x",
    "for all x: sin(x) + cos(x) < sqrt(2)",
    "for all x: sin(x) + cos(x) <= 1.41421",
    "for all x: cos(x) <= exp(-x^2/2)",
    "for all 0 <= x <= 1: asin(x) <= 1.5707*x",
    "for all x: cosh(x) <= exp(0.4999*x^2)",
    "for all x > 0: erfc(x) <= exp(-1.001*x^2)",
    "for all x > 0: digamma(x) < log(x) - 0.5001/x",
    "for all x > 0: gamma(x) > 0.88561",
    "for all x > 0: factorial(x) <= sqrt(2*pi*x)*(x/e)^x*exp(1/(12.01*x))",
    "for all x > 1: sin(x) + 1/x > -0.999",
    "for all -2 < x < 1, x != 0, x != -1: digamma(x) < 100",
    "for all -1 < x < 0: gamma(x) < -3.545",
    "for all pi/2 < x < 3*pi/2: tan(x) < 100*x",
    "for all x > 0: sin(x)/x > -0.2172",
    "for all x > 0: exp(-x)*sin(x) < 0.3223",
    "for all x: asin(sin(x)) = x",
    "for all integer n >= 1: sin(n) > -0.9999",
    "for all x > 0: x^2 != 2 or atan((x^2 - 2)/sqrt(2)) > 1",
    "for all x > 0: sign(x^3 - 2)^2 + atan((x^3 - 2)/sqrt(2))^2 > 0",
]


def truth(text):
    with evaluated(text) as found:
        return found.holds


@pytest.mark.parametrize("text", TRUE)
def test_a_true_claim_is_proved(text):
    assert truth(text) is True


@pytest.mark.parametrize("text", FALSE)
def test_a_false_claim_is_refuted(text):
    assert truth(text) is False


@pytest.mark.parametrize(
    "text",
    [
        "for all 0 < x < 3: tan(x) != 0",
        "for all x > -1: gamma(x) != 0",
        "for all x > 0: asin(x) > 0",
    ],
)
def test_a_range_may_not_hold_a_pole_or_leave_the_domain(text):
    with pytest.raises(er.InputError, match="at x = "):
        truth(text)


@pytest.mark.parametrize(
    ("text", "point", "side", "expected"),
    [
        ("x*(factorial(x)/(sqrt(2*pi*x)*x^x*exp(-x)) - 1)", math.inf, -1, "1/12"),
        ("choose(2*x, x)*sqrt(x)/4^x", math.inf, -1, "1/sqrt(pi)"),
        ("(x + 2)*gamma(x)", -2, 1, "1/2"),
        ("gamma(x) - 1/x", 0, -1, "digamma(1)"),
        ("gamma(x)", -1, 1, -math.inf),
        ("Phi_inverse(x)", 0, 1, -math.inf),
        ("(pi/2 - asin(x))/sqrt(1 - x)", 1, -1, "sqrt(2)"),
        ("sin(x)/x", math.inf, -1, "0"),
        ("floor(x) + 10*ceil(x)", 1, -1, "10"),
        ("floor(x) + 10*ceil(x)", 1, 1, "21"),
        ("floor(x)/x", math.inf, -1, "1"),
        *((text, math.inf, -1, None) for text in ("sin(x)", "x*sin(x)", "tan(x)/x", "gamma(-x)")),
    ],
)
def test_limits(text, point, side, expected):
    args = term(text), term("x").data, point if point == math.inf else Fraction(point), side
    if expected is None:
        with pytest.raises(er.Undecided):
            limit(*args, IN_FORCE)
    elif isinstance(expected, float):
        assert limit(*args, IN_FORCE) == expected
    else:
        assert sign(limit(*args, IN_FORCE) - term(expected)) == 0


def test_the_name_of_a_function_used_as_a_number_is_a_parameter():
    with evaluated("alpha*gamma + factorial(3)", ["alpha + gamma < factorial(2)"]) as value:
        assert repr(value) == "alpha*gamma + 6"
