from decimal import Decimal
from fractions import Fraction

import numpy
import pytest
import sympy

from exactrisk.exact.errors import InputError, LimitError
from exactrisk.exact.reading import read_printed, read_rational


@pytest.mark.parametrize(
    ("text", "value", "last_place"),
    [
        ("0.2", Fraction(1, 5), -1),
        (".2", Fraction(1, 5), -1),
        ("0.050", Fraction(1, 20), -3),
        ("1/5", Fraction(1, 5), None),
        ("20%", Fraction(1, 5), -2),
        ("12.5 %", Fraction(1, 8), -3),
        ("2e-1", Fraction(1, 5), -1),
        ("7.56e-23", Fraction(756, 10**25), -25),
        ("1E+3", 1000, 3),
        ("½", Fraction(1, 2), None),
        ("−1⅓", Fraction(-4, 3), None),
        ("−3", -3, 0),
    ],
)
def test_printed_forms(text, value, last_place):
    assert read_printed(text) == (value, last_place)


@pytest.mark.parametrize("text", ["", ".", "nan", "1/0", "1/2/3", "10²", "1_000", "0x10", "1 2"])
def test_what_is_no_number_is_refused(text):
    with pytest.raises(InputError):
        read_printed(text)


@pytest.mark.parametrize("text", ["1e-999999999", "1e10000001", "1e" + "9" * 5000])
def test_the_limit_on_digits(text):
    with pytest.raises(LimitError, match="10 million"):
        read_printed(text)


def test_more_digits_than_python_reads():
    assert read_rational("1" + "0" * 5000) == 10**5000


@pytest.mark.parametrize(
    "value",
    [
        0.1,
        "0.1",
        Decimal("0.10"),
        numpy.float64(0.1),
        numpy.float32(0.1),
        sympy.Rational(1, 10),
        sympy.Float("0.1"),
    ],
)
def test_a_tenth_from_any_library(value):
    assert read_rational(value) == Fraction(1, 10)


@pytest.mark.parametrize(
    ("value", "likely"), [(1 / 3, "1/3"), (1 - 0.9, "1/10"), (sympy.Float(2 / 3), "2/3")]
)
def test_a_rounded_float_is_refused_with_its_likely_fraction(value, likely):
    with pytest.raises(InputError, match=likely):
        read_rational(value)
    assert read_rational(value, any_float=True) == Fraction(repr(float(value)))


@pytest.mark.parametrize("value", [float("nan"), Decimal("NaN"), True, None, [1], 1j])
def test_other_values_are_refused(value):
    with pytest.raises(InputError):
        read_rational(value)
