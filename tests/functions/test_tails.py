"""The bounds on what a series leaves out. They matter most when it is cut short."""

from fractions import Fraction

import pytest
from flint import arb

from exactrisk.exact.balls import precision, rational_ball
from exactrisk.functions import tails


@pytest.mark.parametrize("bits", [8, 20, 60])
def test_the_rest_of_a_series_is_bounded(bits):
    """One term, then a rest that is below the precision. Only its bound can widen the exact 1."""
    small = Fraction(1, 2 ** (bits + 3))
    with precision(bits):
        total = tails.sum_of_falling_terms(arb(1), lambda k: rational_ball(small))
    with precision(400):
        assert total.contains(rational_ball(1 / (1 - small)))


@pytest.mark.parametrize("is_upper", [False, True])
@pytest.mark.parametrize("mean", [2, 30])
def test_the_counts_that_a_noncentral_tail_leaves_out_are_bounded(mean, is_upper, monkeypatch):
    args = arb(1.5), arb(mean), arb(mean)
    with precision(100):
        true = tails.noncentral_gamma_tail(*args, is_upper)
        monkeypatch.setattr(tails, "_reach", lambda size: 2 * size.sqrt())
        short = tails.noncentral_gamma_tail(*args, is_upper)
    assert short.contains(true) and 0 < short.rad() < 0.01


@pytest.mark.parametrize("bits", [4, 8, 16])
def test_the_series_hold_their_values_at_low_precision(bits):
    series = [
        (lambda: tails._lower_gamma_series(arb(40), arb(32)), arb(32).gamma_lower(40, 1)),
        (lambda: tails._lower_beta_series(arb(9), arb(5), arb(0.5)), arb(0.5).beta_lower(9, 5, 1)),
    ]
    for enclosure, true in series:
        with precision(bits):
            assert (found := enclosure()).overlaps(true) and (bits < 16 or found.is_finite())
