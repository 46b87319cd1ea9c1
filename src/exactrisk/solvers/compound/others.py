"""The law of the sum of the other n - 1 observations, as one normal component sees it.

Each is its sign (1 under F1, -1 under F2) plus normal noise of deviation 1/a. The sum is
`mean + spread*Z`, and the error of the plug-in rule is an integral over the cdf of Z.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar

from flint import acb, acb_poly, arb, arb_poly, ctx

from exactrisk.exact.balls import precision
from exactrisk.exact.budget import in_time
from exactrisk.exact.errors import Undecided
from exactrisk.functions.normal import normal_cdf

MOST_HARMONICS = 50_000


class EntireCdf(ABC):
    """An entire function within `slack` of the cdf of Z, on the range that was asked for."""

    slack: arb
    is_normal: ClassVar[bool] = False

    @abstractmethod
    def at(self, z: arb) -> arb:
        """The value of the cdf on the real line."""

    @abstractmethod
    def bound(self, z: acb) -> arb:
        """A bound on its modulus over a complex ball."""


class Others(ABC):
    mean: arb
    spread: arb

    @abstractmethod
    def tail(self, z: arb) -> arb:
        """A bound on both P(Z >= z) and P(Z <= -z)."""

    @abstractmethod
    def cdf(self, farthest: arb, tolerance: arb) -> EntireCdf:
        """The cdf of Z for abs(z) <= farthest, to about this tolerance."""


class CountedOthers(Others, EntireCdf):
    """Exactly `alike` of the others have F1, so Z is standard normal."""

    is_normal: ClassVar[bool] = True

    def __init__(self, others: int, alike: int, a: arb) -> None:
        self.mean = arb(2 * alike - others)
        self.spread = arb(others).sqrt() / a
        self.slack = arb(0)

    def tail(self, z: arb) -> arb:
        return normal_cdf(-z)

    def cdf(self, farthest: arb, tolerance: arb) -> EntireCdf:
        return self

    def at(self, z: arb) -> arb:
        return normal_cdf(z)

    def bound(self, z: acb) -> arb:
        # Phi(x + iy) is the integral of phi(s + iy) over s < x, and abs(phi) grows by exp(y^2/2).
        height = z.imag.abs_upper()
        return (height * height / 2).exp() * normal_cdf(z.real.upper())


class DrawnOthers(Others):
    """Each of the others has F1 with probability p, so Z is a binomial mixture of normals.

    The spread is such that Z is sub-Gaussian with variance 1, by Hoeffding's lemma.
    """

    def __init__(self, others: int, p: arb, a: arb) -> None:
        self.others, self.p = others, p
        self.mean = others * (2 * p - 1)
        self.spread = (others * (1 + 1 / (a * a))).sqrt().upper()
        self.noise_variance = others / (a * a * self.spread * self.spread)

    def tail(self, z: arb) -> arb:
        return (-z * z / 2).exp() if z > 0 else arb(1)

    def characteristic(self, t: arb) -> acb:
        """E exp(i t Z)."""
        p, angle = self.p, 2 * t / self.spread
        one_sign = p * acb(0, angle * (1 - p)).exp() + (1 - p) * acb(0, -angle * p).exp()
        if one_sign.contains(acb(0)):  # a power of a ball around 0 need not be finite
            return acb(arb(0, 1), arb(0, 1)) * one_sign.abs_upper() ** self.others
        return one_sign**self.others * (-self.noise_variance * t * t / 2).exp()

    def cdf(self, farthest: arb, tolerance: arb) -> EntireCdf:
        """Expand sign(Z - z) as a square wave, which is right while abs(Z - z) < period."""
        margin = (2 * (2 / tolerance).log()).sqrt().upper()
        step = 2 * arb.pi() / (farthest + margin).upper()
        coefficients, omitted = self._harmonics(step, margin)
        return FourierCdf(step, coefficients, 2 * self.tail(margin) + omitted)

    def _harmonics(self, step: arb, margin: arb) -> tuple[list[acb], arb]:
        """The coefficients that matter, and a bound on the sum of the others' moduli."""
        # The noise alone damps the harmonics from `last` on faster than a geometric series.
        noise = self.noise_variance.lower()
        last = int((margin / (step * noise.sqrt())).upper().ceil().fmpz()) if noise > 0 else 0
        edge = last * step
        omitted = (-noise * edge * edge / 2).exp() / -(-noise * edge * step).expm1()
        # Up to a quarter turn the signs damp them steadily too, and often much sooner.
        is_falling = edge / self.spread < arb.pi() / 2
        negligible = self.tail(margin) / max(last, 1)
        coefficients: list[acb] = []
        for j in in_time(range(last)):
            if j == MOST_HARMONICS or (last > MOST_HARMONICS and not is_falling):
                raise Undecided("the laws are too far apart for this empirical Bayes risk")
            term = self.characteristic((2 * j + 1) * step / 2) * 2 / ((2 * j + 1) * arb.pi())
            if is_falling and term.abs_upper() < negligible:
                return coefficients, omitted + (last - j) * term.abs_upper()
            coefficients.append(term)
        return coefficients, omitted


class FourierCdf(EntireCdf):
    """1/2 - the sum over j of Im(c_j exp(-i (j + 1/2) step z))."""

    def __init__(self, step: arb, coefficients: list[acb], slack: arb) -> None:
        self.step, self.slack = step, slack
        self.moduli = arb_poly([term.abs_upper() for term in coefficients])
        self.steepest = 2 * self.moduli.derivative()(arb(1)) + self.moduli(arb(1))
        # Each turn of a rectangular ball costs half a bit, which only guard bits can pay. So
        # the series is summed at exact numbers, and their radii are added afterwards.
        self.bits = ctx.prec + len(coefficients) // 2
        self.centres = acb_poly([term.mid() for term in coefficients])
        self.blur = sum((term.rad() for term in coefficients), arb(0))

    def at(self, z: arb) -> arb:
        angle = -self.step * z / 2
        with precision(self.bits):
            turn = acb(0, angle.mid()).exp()
            wave = (turn * self.centres(turn * turn)).imag
        radius = self.blur + self.steepest * angle.rad()
        return arb(0.5, radius.upper()) - wave

    def bound(self, z: acb) -> arb:
        growth = (self.step * z.imag.abs_upper()).exp()
        return 1 + growth * self.moduli(growth)
