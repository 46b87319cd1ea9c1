"""The recursion for normal observations, with every remainder bounded.

In units of the standard deviation, the statistic is a random walk with drift. The mass alive
after a look is held as a signed measure on a grid of step h. Its convolution with the next
normal step is a mixture of normal densities, and so is that mixture times the step after. Sinc
quadrature integrates such a mixture g up to any point c, from its values on the grid alone:

    integral of g up to c  ~  sum over j of h*g(j*h)*(1/2 + Si(pi*(c/h - j))/pi).

For a normal density of standard deviation s, and z = pi*s/h >= 3, the error is at most
z^2*exp(-z^2/2), wherever c and the mean lie. For the sinc series of g has g's Fourier transform
folded into |w| <= pi/h. With E = exp(-z^2/2), the part outside that band adds at most E/(pi*z^2)
to the integral. Each of the two nearest copies that are folded in has a slope of at most
s*z*E and the value E^4 at 0, so it adds at most z^2*E/pi + 2*E^4; the further ones, less than E.

A true step never lengthens the L1 distance between two densities, so errors only add up.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from operator import mul, sub
from typing import Any, NamedTuple

from flint import arb, arb_poly

from exactrisk.algebra.digits import enclose_within
from exactrisk.decisions.sequential import Action, Zones
from exactrisk.exact.balls import rational_ball
from exactrisk.functions.normal import normal_cdf
from exactrisk.laws.whole_line import Normal
from exactrisk.numbers.number import Number, term_of
from exactrisk.solvers.sequential.pace import Pace

SPARE_BITS = 24  # of accuracy in each look, for the errors of many looks to add up in
NODE_BITS = 8_000  # what a point of the grid costs in memory, with all its weights
WEIGHT_BOUND = Fraction(11, 10)  # on abs(1/2 + Si(x)/pi)


class Kernel(NamedTuple):
    """A normal step on the grid: h times its density, from the node `first` on."""

    first: int
    masses: arb_poly
    omitted: arb  # a bound on the sum over all other nodes


def drift_bits(slope: Number, law: Normal) -> int:
    """The precision that is spent on the whole part of the drift, which must be added."""
    _, most = enclose_within(term_of(abs(law.mean - slope) / law.sd), Fraction(1))
    return math.ceil(most).bit_length()


class NormalRecursion:
    """`zones(n)` divides total - n*slope. Use it at a precision well above bits + drift_bits."""

    def __init__(
        self, zones: Callable[[int], Zones], slope: Number, law: Normal, least_gap: int, bits: int
    ) -> None:
        self._zones_at, self._sd, self._bits = zones, law.sd, bits + SPARE_BITS
        self._pace = Pace()
        self._drift = self._standardised(law.mean - slope, extra_bits=64)
        self._reach = math.sqrt(2 * math.log(2) * self._bits) + 1  # in standard deviations

        narrowest = (arb(least_gap) / 2).sqrt()  # the product of two steps is no narrower
        self._h = arb(math.pi * math.sqrt(least_gap / 2) / self._reach)
        z = arb.pi() * narrowest / self._h
        self._quadrature_error = z * z * (-z * z / 2).exp()
        self._kernel = cache(self._step)

        self._n, self._first, self._masses = 0, 0, [arb(1)]
        self._support = 0, 0  # the nodes between which the true mass lies, but for its tails
        self._error = arb(0)  # in L1, of the density that the masses give at the next look
        self._zones: Zones | None = None
        self._is_over = False

    def look(self, n: int) -> tuple[arb, arb]:
        self._use(self._zones_at(n))
        size = sum(map(abs, self._masses), arb(0))
        first, values, omitted = self._density(n, size)
        weights = self._weights(first, len(values))
        # Each weight is a signed sum of at most one integral for each cut, and the whole one.
        local = size * self._quadrature_error + omitted * rational_ball(WEIGHT_BOUND)
        self._error += (len(self._cuts) + 1) * local
        parts = {action: list(map(mul, values, each)) for action, each in weights.items()}
        accepted, rejected = (
            self._enclosed(parts[action]) if action in parts else arb(0)
            for action in (Action.ACCEPT, Action.REJECT)
        )
        alive = parts.get(Action.CONTINUE, [])
        self._is_over = Action.CONTINUE not in parts
        self._n, self._first, self._masses = n, first, list(map(arb.mid, alive))
        self._error += sum(map(arb.rad, alive), arb(0))
        self._support = max(first, self._hull[0]), min(first + len(values), self._hull[1])
        return accepted, rejected

    def alive(self) -> arb:
        return arb(0) if self._is_over else self._enclosed(self._masses)

    def is_over(self) -> bool:
        return self._is_over

    def _enclosed(self, masses: list[arb]) -> arb:
        return sum(masses, arb(0, self._error.upper()))

    def _density(self, n: int, size: arb) -> tuple[int, list[arb], arb]:
        """h times the density at the nodes that matter, and a bound on all that this leaves out."""
        kernel = self._kernel(n - self._n)
        start = self._first + kernel.first
        values = (arb_poly(self._masses) * kernel.masses).coeffs()
        low, high = self._likely_nodes(n)
        low = max(low, start, self._support[0] + kernel.first)
        high = max(low, min(high, self._support[1] + kernel.first + kernel.masses.length()))
        self._pace.check(n, len(values) * NODE_BITS)
        dropped = values[: low - start] + values[high - start :]
        omitted = sum(map(abs, dropped), size * kernel.omitted)
        return low, values[low - start : high - start], omitted

    def _likely_nodes(self, count: int) -> tuple[int, int]:
        """The nodes outside which the sum of so many observations hardly ever lies."""
        centre, spread = self._drift * count, self._reach * arb(count).sqrt()
        return _floor((centre - spread) / self._h), _floor((centre + spread) / self._h) + 2

    def _step(self, count: int) -> Kernel:
        first, end = self._likely_nodes(count)
        self._pace.check(self._n + count, (end - first) * NODE_BITS)
        sd = arb(count).sqrt()
        scores = [(node * self._h - self._drift * count) / sd for node in range(first, end)]
        peak = self._h / (sd * (2 * arb.pi()).sqrt())
        masses = arb_poly([peak * (-z * z / 2).exp() for z in scores])
        return Kernel(first, masses, normal_cdf(scores[0]) + normal_cdf(-scores[-1]))

    def _use(self, zones: Zones) -> None:
        """Place the cuts on the grid. What is computed for them is kept while they stay."""
        if zones is self._zones:
            return
        self._zones = zones
        self._cuts = [self._standardised(cut.at) / self._h for cut in zones.cuts]
        self._parts = _wide_zones(zones)
        self._below: dict[int, list[arb]] = {}
        self._window: tuple[tuple[int, int], dict[Action, list[arb]]] | None = None
        ends: list[Any] = [-math.inf, *map(_floor, self._cuts), math.inf]
        going_on = [place for place, action in self._parts if action is Action.CONTINUE] or [0]
        self._hull = ends[going_on[0]], ends[going_on[-1] + 1] + 1

    def _weights(self, first: int, count: int) -> dict[Action, list[arb]]:
        """The weights that integrate over the zones of each action."""
        if self._window and self._window[0] == (first, count):
            return self._window[1]
        pi, zero, one = arb.pi(), arb(0), arb(1)
        nodes = range(first, first + count)
        for node in nodes:
            if node not in self._below:
                self._pace.check(self._n)
                inner = ((pi * (cut - node)).si() / pi + 0.5 for cut in self._cuts)
                self._below[node] = [zero, *inner, one]
        weights: dict[Action, list[arb]] = {}
        for place, action in self._parts:
            high, low = ([self._below[node][end] for node in nodes] for end in (place + 1, place))
            low = list(map(sub, low, weights[action])) if action in weights else low
            weights[action] = list(map(sub, high, low))
        self._window = (first, count), weights
        return weights

    def _standardised(self, value: Any, extra_bits: int = 16) -> arb:
        width = Fraction(1, 2 ** (self._bits + extra_bits))
        low, high = enclose_within(term_of(value / self._sd), width)
        return rational_ball(low).union(rational_ball(high))


def _floor(value: arb) -> int:
    return int(value.mid().floor().fmpz())


def _wide_zones(zones: Zones) -> list[tuple[int, Action]]:
    """The place and the action of each zone but those that are a single point."""
    spans = enumerate(zones.spans())
    return [(place, span.action) for place, span in spans if span.low != span.high]
