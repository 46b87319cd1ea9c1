import math
import operator
import pickle
import random
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import reduce

import pytest

from exactrisk.exact.printing import brief_text, decimal_text, leading_place
from exactrisk.exact.rationals import (
    LongFraction,
    choose,
    combined,
    over_one_denominator,
    power,
    quotient,
)
from exactrisk.exact.reading import read_printed

ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.truediv]
ORDER = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq]


def fractions(seed, count):
    """Of many lengths, with factors in common."""
    draw = random.Random(seed)

    def term():
        return (draw.getrandbits(draw.choice([3, 100, 5000])) + 1) * 6 ** draw.choice([0, 1, 2000])

    return [Fraction(draw.choice([-1, 1]) * term(), term()) for _ in range(count)]


def terms(value):
    return value.numerator, value.denominator


@pytest.mark.parametrize("seed", range(30))
def test_long_fractions_compute_as_fractions_do(seed):
    x, y = fractions(seed, 2)
    long = LongFraction(x)
    for other in (y, x, -x, 1 / x, 3, LongFraction(y)):
        plain = Fraction(other)
        for operation in ARITHMETIC:
            assert terms(operation(long, other)) == terms(operation(x, plain))
            assert terms(operation(other, long)) == terms(operation(plain, x))
        for relation in ORDER:
            assert relation(long, other) == relation(x, plain)
            assert relation(other, long) == relation(plain, x)
    for function in (abs, operator.neg, math.floor, math.ceil, hash):
        assert function(long) == function(x)
    assert terms(long * 0) == terms(0 / long) == (0, 1)
    assert pickle.loads(pickle.dumps(long)) == x
    with pytest.raises(ZeroDivisionError):
        long / 0


def test_what_is_computed_from_a_long_fraction_still_prints():
    long = power(Fraction(2, 3), 20_000)
    assert str(1 - long).startswith(str(3**20_000 // 10**9_500)[:20])
    assert long + 0.5 == 0.5


@pytest.mark.parametrize("count", [1, 2, 3, 7, 8])
def test_many_values_are_combined_as_one_by_one(count):
    values = fractions(count, count)
    for operation in (operator.add, operator.mul):
        assert terms(combined(operation, values)) == terms(reduce(operation, values))
    numerators, common = over_one_denominator(values)
    assert common == math.lcm(*(value.denominator for value in values))
    assert [quotient(numerator, common) for numerator in numerators] == values


def test_powers_and_coefficients():
    for base in [*fractions(0, 8), Fraction(-1), Fraction(1), Fraction(-2, 3)]:
        for exponent in range(-4, 5):
            assert terms(power(base, exponent)) == terms(base**exponent)
    assert [power(0, 0), power(0, 10**30), power(-1, -(10**30) - 1)] == [1, 0, -1]
    assert choose(10**30, 50) == choose(10**30, 10**30 - 50) == math.comb(10**30, 50)


def test_decimals_are_those_of_the_decimal_module():
    near_powers = [Fraction(10) ** k + Fraction(s, 10**50) for k in (-9, 0, 9) for s in (-1, 0, 1)]
    modes = {"nearest": ROUND_HALF_UP, "down": ROUND_FLOOR, "up": ROUND_CEILING}
    for value in [*fractions(1, 30), *near_powers, Fraction(-25, 1000), Fraction(15, 1000)]:
        place = leading_place(value)
        assert Fraction(10) ** place <= abs(value) < Fraction(10) ** (place + 1)
        for digits in (1, 6):
            for name, mode in modes.items():
                expected = Context(digits, mode).divide(*map(Decimal, terms(value)))
                assert Decimal(decimal_text(value, digits, name)) == expected
    assert brief_text(Fraction(10**60)) == "1e60"
    assert brief_text(Fraction(10**60 + 1)) == "about 1.00000000000e60"


def test_simple_numbers_read_as_they_do_between_spaces():
    draw = random.Random(0)
    for _ in range(300):
        first, second = (str(draw.randint(1, 10**6)).zfill(draw.randint(0, 8)) for _ in range(2))
        text = draw.choice(["", "-"]) + first + draw.choice(["", f".{second}", f"/{second}"])
        assert read_printed(text) == read_printed(f" {text} ")
        assert read_printed(text).value == Fraction(text)
