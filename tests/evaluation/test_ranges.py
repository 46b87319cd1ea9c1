import pytest

from exactrisk.exact.errors import InputError
from tests.support import verdict

LETS = "let h(p) = bayes(problem(Normal(1, 1), Normal(-1, 1)), p).risk"


@pytest.mark.parametrize(
    "statement",
    [
        "0 < p < 1: diff(h(p), p, order=2) < 0",
        "0 < p < 1, p != 1/2: h(p) < Phi(-1)",
        "0 <= p <= 1: h(p) <= Phi(-1)",
        "d >= 1, integer n >= 56: 0.05 + exp(-d^2/8)^n <= 0.051",
        "integer n: n^2 >= n",
        "integer n >= 4: 2^n >= n^2",
        "integer n >= 1: abs((-1)^n/n) <= 1",
        "x: x - 1 < floor(x) <= x",
        "x, y: abs(x + y) <= abs(x) + abs(y)",
        "x: x < 1 or not x^3 < x",
        "x > 0: for all x < 0: x < 0",
        "x > 0: x > -1 and (for all y > x: log(y) > log(x))",
        "x: diff(x*abs(x), x) = 2*abs(x)",
        "x, y: x^2 + y^2 > 1 or x + y <= 3/2",
        "x > 0: atan(x) + atan(1/x) = pi/2",
        "0 < a < 1, 0 < b < 1: abs(a - b) <= sqrt(kl(problem(Bernoulli(a), Bernoulli(b)))/2)",
    ],
)
def test_proved(statement):
    assert verdict(f"for all {statement}", LETS).verdict == "proved"


@pytest.mark.parametrize(
    ("statement", "point"),
    [
        ("0 < p < 1: h(p) < Phi(-1)", "p = 1/2"),
        ("0 < x < 1: (x - 0.123456789)^2 > 1e-30", "x = 0.123456789"),
        ("d >= 1, integer n >= 55: 0.05 + exp(-d^2/8)^n <= 0.051", "d = 1, n = 55"),
        ("integer n >= 1: 2^n >= n^2", "n = 3"),
        ("x: x^2 >= x", "x = 1/2"),
        ("x > 0: x^x > exp(-1/e)", "x = exp(-1)"),
        ("x, y: (x - 1/3)^2 + (y - 2/7)^2 > 0", "x = 1/3, y = 2/7"),
        ("x > 0: x > -1 and (for all y > x: y > 1)", "x = 1/2"),
        ("integer n >= 1: (-1)^n*n >= -1", "n = 3"),
    ],
)
def test_refuted_at_a_simple_point(statement, point):
    found = verdict(f"for all {statement}", LETS)
    assert (found.verdict, found.detail.partition(":")[0]) == ("refuted", f"at {point}")


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("x: x/x = 1", "division by zero, at x = 0"),
        ("x > 0: sqrt(x - 2)^2 = x - 2", "square root of a negative number, at x = 1"),
        ("x > 0: 0*(1/(x^2 - 2)) = 0", r"division by zero, at x = sqrt\(2\)"),
        ("x: diff(sqrt(abs(x)), x) != 7", "no derivative.*at x = 0"),
        ("1 < x < 0: x > 0", "empty"),
        ("x > 0, 0 < y < log(1 + x) - x: y > 0", "empty"),
    ],
)
def test_errors(statement, message):
    with pytest.raises(InputError, match=message):
        verdict(f"for all {statement}")


def test_an_inner_failure_for_some_outer_values_is_not_a_truth_value():
    statement = "for all x > 0: x > -1 and not (for all y > x: y > 1)"
    assert verdict(statement).verdict == "refuted"
