import math
import random
from fractions import Fraction
from itertools import combinations

import pytest

from exactrisk.algebra.integers import CoprimeBase
from exactrisk.algebra.sign import sign
from exactrisk.exact.balls import precision, rational_ball
from exactrisk.exact.evidence import Basis, Evidence
from exactrisk.functions.normal import normal_cdf
from exactrisk.numbers.assumptions import assuming, simplified
from exactrisk.terms.term import node
from tests.numbers.terms import term


@pytest.mark.parametrize(
    ("text", "tidy"),
    [
        ("3/2 - sqrt(5)/2", "(3 - sqrt(5))/2"),
        ("1 - Phi(d/2)", "Phi(-d/2)"),
        ("sqrt(3 + 2*sqrt(2))", "1 + sqrt(2)"),
        ("1/(1 + sqrt(2))", "sqrt(2) - 1"),
        ("exp(-d^2/8)^n", "exp(-d^2*n/8)"),
        ("exp(a)*exp(b)", "exp(a + b)"),
        ("exp(log(x))", "x"),
        ("sqrt(x^2)", "abs(x)"),
        ("log(x^2)", "2*log(abs(x))"),
        ("sqrt(x*y)", "sqrt(x*y)"),
        ("atan(1/2) + atan(1/3)", "pi/4"),
        ("(1 - p)^8*(36*p^2 + 8*p + 1)", "(1 - p)^8*(36*p^2 + 8*p + 1)"),
        ("exp(1000000000*log(1/3))", "exp(1000000000*log(1/3))"),
    ],
)
def test_the_form_is_tidy(text, tidy):
    assert repr(simplified(term(text))) == tidy


@pytest.mark.parametrize(
    "text",
    [
        "log(4) - 2*log(2)",
        "Phi(pi) + Phi(-pi) - 1",
        "erf(1) - 2*Phi(sqrt(2)) + 1",
        "tanh(atanh(1/3)) - 1/3",
        "atan(3) + atan(1/3) - pi/2",
        "atan(sqrt(3)) - pi/3",
        "(2 + sqrt(5))^(1/3) - (sqrt(5) - 2)^(1/3) - 1",
        "(2^(1/3) - 1)^(1/3) - (1 - 2^(1/3) + 4^(1/3))/9^(1/3)",
        "log(3 + 2*sqrt(2)) - 2*log(1 + sqrt(2))",
        "abs(1 - pi) - max(pi, 3) + 1",
    ],
)
def test_zero_is_told_from_its_neighbours(text):
    nudge = Fraction(1, 10**200)
    assert [sign(term(text) + side * nudge) for side in (-1, 0, 1)] == [-1, 0, 1]


def test_a_far_tail_is_not_zero():
    assert sign(term("Phi(1000) - 1")) == sign(term("tanh(100000) - 1")) == -1
    with precision(150):
        assert normal_cdf(rational_ball(-(10**6))).rel_accuracy_bits() > 90


def test_long_sums_of_large_square_roots():
    rng = random.Random(1)
    pairs = [[Fraction(rng.getrandbits(200)) for _ in "ab"] for _ in range(500)]
    joined = sum(node("sqrt", a * b * b * b) for a, b in pairs)
    apart = sum(b * node("sqrt", a) * node("sqrt", b) for a, b in pairs)
    assert simplified(joined - apart) == 0


def test_a_high_power_is_compared_by_its_structure():
    total = sum(node("sqrt", k) for k in range(2, 60))
    assert simplified(total**200 * total - total**201) == 0
    assert sign(simplified(total**200 + 1) - total**201) == -1


def test_the_parts_of_integers_are_coprime_and_multiply_back():
    rng, base = random.Random(2), CoprimeBase()
    pool = [rng.getrandbits(70) | 1 for _ in range(6)]
    numbers = [math.prod(rng.choices(pool, k=rng.randint(1, 5))) for _ in range(40)]
    for number in numbers:
        base.factors(number)
    factored = [base.factors(number) for number in numbers]
    assert [math.prod(p**e for p, e in parts.items()) for parts in factored] == numbers
    assert all(math.gcd(a, b) == 1 for a, b in combinations(set().union(*factored), 2))


def test_signs_come_from_the_assumptions():
    with assuming(term("x < 0"), term("y > 1")):
        assert repr(simplified(term("sqrt(x^2) + min(y, y^2)"))) == "y - x"


@pytest.mark.parametrize(
    ("text", "basis"), [("sqrt(8) - 2*sqrt(2)", Basis.EXACT), ("log(8) - 3*log(2)", Basis.ALGEBRA)]
)
def test_only_a_transcendental_rewrite_counts_as_algebra(text, basis):
    with Evidence() as evidence:
        assert sign(term(text)) == 0
    assert evidence.basis is basis
