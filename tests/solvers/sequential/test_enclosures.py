"""Each bound on a tail or a remainder is needed by some enclosure here, and is enough for it.

A poor plan must only widen an enclosure, so the plans are spoilt until one bound matters most.
"""

from fractions import Fraction as F
from functools import cache

import pytest
from flint import arb

import exactrisk as er
from exactrisk.decisions.sequential import Action
from exactrisk.exact.balls import precision, rational_ball
from exactrisk.solvers.sequential import endless, methods
from exactrisk.solvers.sequential.discrete import DiscreteRecursion
from exactrisk.solvers.sequential.normal import SPARE_BITS, NormalRecursion

NORMALS = er.problem(er.Normal(0, 1), er.Normal(1, 1))
TEST = er.sprt(NORMALS, lower=F(1, 4), upper=3, horizon=3)
LAW = er.Normal(0.25, 1)
COINS = er.problem(er.Bernoulli(0.4), er.Bernoulli(0.6))


def masses(kind, bits):
    """What accepts, rejects and goes on at each look."""
    with precision(150):
        recursion = kind(TEST.zones, TEST.slope, LAW, 1, bits)
        return [mass for n in (1, 2, 3) for mass in (*recursion.look(n), recursion.alive())]


@cache
def true_masses():
    return masses(NormalRecursion, 60)


class WideWindow(NormalRecursion):
    def _likely_nodes(self, count):
        low, high = super()._likely_nodes(count)
        return low - 20, high + 20


class NarrowWindow(NormalRecursion):
    nodes, narrow_in_step = (-8, 8), False
    _in_step = False

    def _step(self, count):
        self._in_step = True
        kernel = super()._step(count)
        self._in_step = False
        return kernel

    def _likely_nodes(self, count):
        return self.nodes if self._in_step == self.narrow_in_step else super()._likely_nodes(count)


class ShortStepDown(NarrowWindow):
    nodes, narrow_in_step = (-8, 40), True


class ShortStepUp(NarrowWindow):
    nodes, narrow_in_step = (-40, 8), True


class RoughDrift(NormalRecursion):
    def __init__(self, *args):
        super().__init__(*args)
        self._drift += arb(0.009, 0.01)


@pytest.mark.parametrize(
    ("kind", "bits"),
    [
        *((NormalRecursion, bits) for bits in (3 - SPARE_BITS, 10 - SPARE_BITS, 1)),
        (WideWindow, 3 - SPARE_BITS),
        *((kind, 10) for kind in (NarrowWindow, ShortStepDown, ShortStepUp, RoughDrift)),
    ],
)
def test_normal_observations(kind, bits):
    assert all(map(arb.contains, masses(kind, bits), true_masses()))


def totals(found):
    return [*map(found.chance, (Action.ACCEPT, Action.REJECT)), found.mean(), found.variance()]


@pytest.mark.parametrize("bits", [1, 3, 10])
@pytest.mark.parametrize("reach", [2, 7])
def test_paths_that_are_still_going_on(bits, reach):
    rule, law = er.sprt(COINS, lower=F(2, 3) ** reach, upper=F(3, 2) ** reach), er.Bernoulli(0.5)
    with precision(100):
        truth = totals(methods.totals_of(rule, law))
        found = methods._enclosed(rule, law).balls(bits)
        assert all(map(arb.contains, totals(found), map(rational_ball, truth)))
        assert found.second_moment.contains(rational_ball(truth[3] + truth[2] ** 2))


def test_paths_that_are_dropped(monkeypatch):
    rule, law = er.sprt(COINS, lower=F(2, 3) ** 3, upper=F(3, 2) ** 3), er.Bernoulli(0.5)
    truth, shed = totals(methods.totals_of(rule, law)), DiscreteRecursion.shed
    monkeypatch.setattr(DiscreteRecursion, "shed", lambda self, _: shed(self, arb(2)))
    monkeypatch.setattr(endless, "SHEDDING_LOOKS", 1)
    with precision(100):
        found = methods._enclosed(rule, law).balls(30)
        assert all(map(arb.contains, totals(found), map(rational_ball, truth)))


def test_the_far_tail_of_a_count():
    rule = er.staged([1], accept=[79], reject=[80])
    with precision(600):
        below = sum(arb(-2).exp() * arb(2) ** k / arb.fac_ui(k) for k in range(80))
        found = methods._enclosed(rule, er.Poisson(2)).balls(8).chance(Action.REJECT)
        assert found.contains(1 - below)
        assert found > 0
