"""A Real is rounded once, as a Fraction of the same value would be."""

import decimal
import math
import random
from fractions import Fraction as F

import pytest

import exactrisk as er

ONE = er.sqrt(2) ** 2 / 2
TINY = er.exp(-200)


def test_a_risk_just_below_a_tie():
    risk = er.bayes(er.problem(er.Normal(0, 1), er.Normal(0.1, 1)), 0.15).risk
    assert (f"{risk:.1f}", f"{risk:.0e}", f"{risk:.1g}", round(risk, 1)) == (
        *("0.1", "1e-1", "0.1", F(1, 10)),
    )


def test_formats_and_round_at_and_beside_ties():
    rng = random.Random(0)
    for _ in range(40):
        places = rng.randint(0, 3)
        tie = F(10 * rng.randint(-3000, 3000) + 5, 10 ** (places + 1))
        for side in (-1, 0, 1):
            real, near = tie * ONE + side * TINY, tie + F(side, 10**20)
            assert round(real, places) == round(near, places)
            assert F(f"{real:.{places}f}") == round(near, places)
            assert F(f"{real / 100:.{places}%}"[:-1]) == round(near, places)


def test_float_beside_the_midpoint_of_two_floats():
    for tie in (1 + F(1, 2**53), 1 + F(3, 2**53), -F(2**53 + 5, 2**60)):
        for side in (-1, 0, 1):
            assert float(tie * ONE + side * TINY) == float(tie + F(side, 10**60))


def test_an_exponent_beyond_every_float_and_decimal():
    tiny = er.exp(-er.exp(50))
    assert (float(tiny), float(-1 / tiny), float(er.exp(-740))) == (0, -math.inf, 4.2e-322)
    with pytest.raises(er.Undecided, match="exponent"):
        format(tiny, ".2f")


def test_the_decimal_context_plays_no_part():
    with decimal.localcontext(prec=2, rounding=decimal.ROUND_UP, Emax=5) as context:
        context.traps[decimal.Inexact] = True
        context.clear_flags()
        assert (f"{er.pi:.3f}", f"{er.e:.>9.1f}") == ("3.142", "......2.7")
        assert (f"{er.exp(100):.3e}", float(er.pi)) == ("2.688e+43", 3.141592653589793)
        assert not any(context.flags.values())
