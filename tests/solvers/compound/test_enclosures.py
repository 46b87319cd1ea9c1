"""Each bound on a tail or a remainder is needed by some enclosure here, and is enough for it.

A poor plan must only widen an enclosure, so the plans are spoilt until one bound matters most.
"""

import math
from fractions import Fraction as F
from functools import cache

import pytest
from flint import acb, arb

from exactrisk.exact.balls import precision
from exactrisk.functions.normal import normal_cdf
from exactrisk.solvers.compound import integral
from exactrisk.solvers.compound.definitions import CountedError, DrawnError
from exactrisk.solvers.compound.integral import Miss, lone_miss
from exactrisk.solvers.compound.others import CountedOthers, DrawnOthers, FourierCdf

A, B, P = arb(1), arb(0.25), arb(0.25)


@pytest.fixture(autouse=True)
def _working_precision():
    with precision(100):
        yield


@cache
def counted(n, alike, a=1):
    return CountedError(n, alike).chance(arb(a), B, 50)


def binomial(n, p):
    return [math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)]


def drawn(n, p, a=1):
    return sum(mass * counted(n, k, a) for k, mass in enumerate(binomial(n - 1, p)))


def mixture_cdf(others, a, z):
    total = others.mean + z * others.spread
    masses, sd = binomial(others.others, others.p), arb(others.others).sqrt() / a
    return sum(m * normal_cdf((total - 2 * k + others.others) / sd) for k, m in enumerate(masses))


@pytest.mark.parametrize("bits", [1, 3, 8, 20])
def test_few_bits(bits):
    for n, alike in (2, 0), (5, 2), (5, 4), (400, 40):
        assert CountedError(n, alike).chance(A, B, bits).contains(counted(n, alike))
    assert DrawnError(5, F(1, 4)).chance(A, B, bits).contains(drawn(5, P))


@pytest.mark.parametrize(
    "window",
    [
        (0.5, 15, 20),
        (-15, -0.5, 20),
        (-15, -0.5, -0.5),
        (0, 0, 0),
        (-0.2, 0.2, 1),
        (15, 15, 15),
        (-15, -15, -15),
    ],
)
def test_what_lies_outside_the_window(monkeypatch, window):
    truth = counted(5, 2)
    monkeypatch.setattr(Miss, "_window", lambda *_: tuple(map(arb, window)))
    assert CountedError(5, 2).chance(A, B, 30).contains(truth)


def test_a_window_that_is_left_out(monkeypatch):
    truth = counted(5, 2)
    monkeypatch.setattr(Miss, "_depth", lambda _: arb(0))
    monkeypatch.setattr(Miss, "_window", lambda *_: (arb(-15), arb(15), arb(15)))
    assert CountedError(5, 2).chance(A, B, -4).contains(truth)


def test_a_rough_cdf(monkeypatch):
    truth, cdf = drawn(5, P), DrawnOthers.cdf
    monkeypatch.setattr(DrawnOthers, "cdf", lambda self, far, _: cdf(self, far, arb(0.01)))
    assert Miss(5, A, B, DrawnOthers(4, P, A)).chance(40).contains(truth)


@pytest.mark.parametrize(("tolerance", "reach"), [(0.1, 9), (1e-9, 1)])
def test_a_short_period_or_a_short_series(monkeypatch, tolerance, reach):
    others, harmonics = DrawnOthers(4, P, A), DrawnOthers._harmonics
    monkeypatch.setattr(
        DrawnOthers, "_harmonics", lambda s, step, _: harmonics(s, step, arb(reach))
    )
    cdf = others.cdf(arb(2), arb(tolerance))
    for z in map(arb, (-2, 0, 2)):
        assert abs(cdf.at(z) - mixture_cdf(others, A, z)) < cdf.slack


@pytest.mark.parametrize(("count", "a", "margin"), [(4, 1, 1), (4, 3, 2), (200, 3, 4)])
def test_the_harmonics_that_are_left_out(monkeypatch, count, a, margin):
    monkeypatch.setattr(DrawnOthers, "tail", lambda *_: arb(1))  # so that much seems negligible
    others, step = DrawnOthers(count, P, arb(a)), arb(0.5)
    kept, omitted = others._harmonics(step, arb(margin))
    odd = range(2 * len(kept) + 1, 2 * len(kept) + 400, 2)
    assert sum(abs(others.characteristic(j * step / 2)) * 2 / (j * arb.pi()) for j in odd) < omitted


def test_a_series_holds_the_radii_of_its_terms_and_of_its_argument():
    def at(first, z):
        return FourierCdf(arb(1), [acb(first), acb(0.25)], arb(0)).at(z)

    assert at(arb(0.5, 0.1), arb(1)).contains(at(arb(0.59), arb(1)))
    assert at(arb(0.5), arb(0, 0.1)).contains(at(arb(0.5), arb(0.09)))


def test_counts_that_are_left_out(monkeypatch):
    errors = [arb(1) / (k + 1) for k in range(40)]
    monkeypatch.setattr(CountedError, "chance", lambda self, *_: errors[self.alike])
    truth = sum(mass * error for mass, error in zip(binomial(39, P), errors, strict=True))
    found = DrawnError(40, F(1, 4))._sum_over_counts(P, A, B, 4)
    assert found.contains(truth)
    assert found.rad() > 1e-9


def test_a_root_that_is_guessed_badly(monkeypatch):
    truth = lone_miss(A, B)
    monkeypatch.setattr(integral, "turning_point", lambda *_: arb(0.125))
    assert lone_miss(A, B).contains(truth)


@pytest.mark.parametrize("t", [acb(0.2, 0.6), acb(-1, 1), acb(2, 0.3), acb(1, 0.05), acb(1.25, 3)])
def test_the_bounds_off_the_real_line(t):
    def size(miss, cdf, point):
        return abs((miss.own(point) ** 2 / -2).exp() * cdf(-miss.lead(point)))

    series = DrawnOthers(4, P, A).cdf(arb(3), arb(1e-6))

    def wave(z):
        terms = enumerate(series.centres.coeffs())
        turns = ((c, (acb(0, -(j + 0.5)) * series.step * z).exp()) for j, c in terms)
        return 0.5 - sum((c * turn - c.conjugate() / turn) / acb(0, 2) for c, turn in turns)

    def normal(z):
        return (-z / arb(2).sqrt()).erfc() / 2

    box = t + acb(arb(0, 0.1), arb(0, 0.1))
    corners = [t + acb(x, y) for x in (-0.099, 0.099) for y in (-0.099, 0.099)]
    for n, others in (5, CountedOthers(4, 2, A)), (90, CountedOthers(89, 60, A)):
        miss = Miss(n, A, B, others)
        assert all(size(miss, normal, corner) < miss._bound(others, box) for corner in corners)
    miss = Miss(5, A, B, DrawnOthers(4, P, A))
    assert all(size(miss, wave, corner) < miss._bound(series, box) for corner in corners)
