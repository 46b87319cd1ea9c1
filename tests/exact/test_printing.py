import decimal
import math
import random
import sys
from fractions import Fraction

import pytest

from exactrisk.exact.errors import LimitError
from exactrisk.exact.printing import bounds_text, decimal_text, exact_text, printed_text
from exactrisk.exact.rationals import choose, exact_root, power, quotient

MODES = {"nearest": decimal.ROUND_HALF_UP, "down": decimal.ROUND_FLOOR, "up": decimal.ROUND_CEILING}


def test_decimals_agree_with_the_decimal_module():
    rng = random.Random(1)
    for _ in range(3000):
        top = rng.choice([rng.randint(-(10**9), 10**9), 10**9 - 1, 10**9, 995])
        value = Fraction(top, rng.choice([1, 8, 7, 10**30, rng.randint(1, 10**12)]))
        digits, rounding = rng.randint(1, 12), rng.choice(list(MODES))
        context = decimal.Context(prec=digits, rounding=MODES[rounding])
        expected = context.divide(value.numerator, value.denominator)
        assert decimal.Decimal(decimal_text(value, digits, rounding)) == expected


def test_trailing_zeros_stay_unless_the_decimal_is_exact():
    assert decimal_text(Fraction(1, 2)) == "0.5"
    assert decimal_text(Fraction(1, 2) + Fraction(1, 10**9)) == "0.500000"
    assert printed_text(Fraction(1, 20), -4) == "0.0500"
    assert printed_text(Fraction(0), -2) == "0.00"


def test_long_rationals_print_and_the_interpreter_is_left_alone():
    limit = sys.get_int_max_str_digits()
    value = quotient(10**6000 + 1, 10**6000)
    assert exact_text(value) == str(value) == "1" + "0" * 5999 + "1/1" + "0" * 6000
    assert repr(value).startswith("Fraction(1000")
    assert sys.get_int_max_str_digits() == limit


def test_bounds_are_rounded_outwards_and_told_apart():
    third = Fraction(1, 3)
    assert bounds_text(third, third + Fraction(1, 10**9)) == (
        "between 0.33333333333 and 0.33333333434"
    )


def test_powers_roots_and_coefficients():
    assert power(Fraction(-1), 10**40 + 1) == -1
    assert power(Fraction(0), 0) == 1
    assert power(Fraction(2, 3), -2) == Fraction(9, 4)
    assert exact_root(Fraction(8, 27), 3) == Fraction(2, 3)
    assert exact_root(Fraction(2), 2) is None
    assert all(choose(9, k) == (math.comb(9, k) if k >= 0 else 0) for k in range(-2, 12))
    assert choose(10**30, 2) == math.comb(10**30, 2)
    for too_long in (lambda: power(9, 9**9), lambda: choose(10**9, 10**8)):
        with pytest.raises(LimitError):
            too_long()
