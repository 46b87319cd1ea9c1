"""The chance that the plug-in rule misses a normal component that has F1, rigorously enclosed.

In units of the deviation, the laws are N(a, 1) and N(-a, 1). With y the component's observation,
let t = a*y + b be half the log of its likelihood ratio, weighted by the costs. The rule decides F1
when mean(y)/a + tanh(t) >= 0. The mean holds y too, so y is integrated out:

    error = the integral of phi(own(t)) P(Z < -lead(t)) dt/a,

where own(t) = y - a, and Z is the standardised sum of the other observations. Both `own` and
`lead` rise with t, which bounds the two tails. What is left between them narrows as n grows,
just as fast as the integrand steepens, so the cost hardly depends on n.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from flint import acb, arb, ctx

from exactrisk.exact.balls import quadrature
from exactrisk.functions.normal import normal_cdf
from exactrisk.solvers.compound.others import EntireCdf, Others

Ball = TypeVar("Ball", arb, acb)
STEEP = 8  # a depth into the normal tail from which its slope is worth more care


@dataclass(frozen=True)
class Miss:
    """The event that a component with F1 is taken for one with F2."""

    n: int
    a: arb
    b: arb
    others: Others

    def own(self, t: Ball) -> Ball:
        return (t - self.b) / self.a - self.a

    def lead(self, t: Ball) -> Ball:
        """The number of spreads by which the others must fall below their mean for an error."""
        # The terms of size n cancel first, so that the radius of a is not multiplied by n.
        rest = self.n * t.tanh() + self.others.mean
        return (rest + (t - self.b) / (self.a * self.a)) / self.others.spread

    def chance(self, bits: int, floor: arb | None = None) -> arb:
        """An enclosure that aims at so many bits of the chance, or of the floor if that is more."""
        depth = self._depth() if floor is None else self._depth().min(-2 * floor.log()).mid()
        tolerance = (-depth / 2).exp().mid() / arb(2) ** (bits + 2) / (1 + depth.sqrt().mid())
        low, high, beyond = self._window((depth + 1.4 * bits + 4).sqrt())
        left = normal_cdf(self.own(low)) * (1 - self.others.tail(-self.lead(low))).union(arb(1))
        right = self._mass(high, beyond) * self.others.tail(self.lead(high))
        right += normal_cdf(-self.own(beyond)) * self.others.tail(self.lead(beyond))
        inside = self._mass(low, high)
        if not inside > tolerance:
            return left + arb(0).union(inside + right)
        farthest = self.lead(low).abs_upper().max(self.lead(high).abs_upper())
        cdf = self.others.cdf(farthest, tolerance / inside)
        unit = self.a * (2 * arb.pi()).sqrt()

        def integrand(t: acb, is_off_the_line: bool) -> acb:
            # Off the real line flint needs only a bound, which is cheaper than a value.
            if is_off_the_line:
                return acb(arb(0, 1), arb(0, 1)) * self._bound(cdf, t)
            own = self.own(t.real)
            return acb((own * own / -2).exp() * cdf.at(-self.lead(t.real)))

        aims = {"rel_tol": arb(2) ** -bits, "abs_tol": tolerance * unit}
        middle = quadrature(integrand, low, high, **aims) / unit
        return left + middle + arb(0, (cdf.slack * inside).upper()) + arb(0).union(right)

    def _mass(self, low: arb, high: arb) -> arb:
        """A bound on the chance that t lies between two points."""
        return normal_cdf(self.own(high)).min(normal_cdf(-self.own(low))).upper()

    def _bound(self, cdf: EntireCdf, t: acb) -> arb:
        """A bound on the integrand's modulus over a complex ball; nan around a pole of tanh."""
        own, lead = self.own(t), self.lead(t)
        if not lead.is_finite():
            return arb.nan()
        near, height = own.real.abs_lower(), own.imag.abs_upper()
        bound = (((height * height - near * near) / 2).exp() * cdf.bound(-lead)).upper()
        if not (cdf.is_normal and lead.real > STEEP):
            return bound
        # One factor rises as steeply as the other falls. Their product is at most
        # exp(-Re(own^2 + lead^2)/2), and the mean value form lets the two slopes cancel.
        centre = t.mid()
        squares = self.own(centre) ** 2 + self.lead(centre) ** 2
        exponent = squares / 2 + self._half_slope(t) * (t - centre)
        return bound.min((-exponent.real.lower()).exp().upper())

    def _half_slope(self, t: Ball) -> Ball:
        """The derivative of (own^2 + lead^2)/2."""
        sech = t.sech()
        steepness = (self.n * sech * sech + 1 / (self.a * self.a)) / self.others.spread
        return self.own(t) / self.a + self.lead(t) * steepness

    # What follows only plans the work: a poor plan widens the enclosure, and cannot falsify it.

    def _at(self, own: arb | int) -> arb:
        return (self.b + self.a * (self.a + own)).mid()

    def _resolution(self, reach: arb) -> arb:
        """A step in t that moves neither `own` nor `lead` by more than 1/reach."""
        steepest = 1 / self.a + (self.n + 1 / (self.a * self.a)) / self.others.spread
        return (1 / (steepest * reach)).mid()

    def _depth(self) -> arb:
        """About -2 log(chance): the least own^2 + lead^2 on the edge of the event.

        It is reached where the rule turns on the component's own observation, or, when the laws
        are far apart, where the others pull the estimate of p down to 0.
        """
        centre = self._at(0)
        reach = self.lead(centre).mid()
        if not reach > 0:
            return arb(0)
        low, width = self._at(-reach), self._resolution(1 + reach)
        step = turning_point(lambda t: self.lead(t).mid() > 0, low, centre, width).mid()
        trough = turning_point(lambda t: self._half_slope(t).mid() > 0, step, centre, width).mid()
        return min(self._squares(t, -1, 1) for t in (step, trough))

    def _squares(self, t: arb, own_side: int, lead_side: int) -> arb:
        """The sum of the squares of `own` and `lead`, each counted only on the given side of 0."""
        own, lead = (own_side * self.own(t)).mid(), (lead_side * self.lead(t)).mid()
        return sum((x * x for x in (own, lead) if x > 0), arb(0)).mid()

    def _window(self, reach: arb) -> tuple[arb, arb, arb]:
        """The two ends of the quadrature, and a point that parts the upper tail in two.

        Outside the ends, the integral is known to within about exp(-reach^2/2).
        """
        ends, far = (self._at(-reach), self._at(reach), self._resolution(reach)), reach * reach
        low = turning_point(lambda t: self._squares(t, -1, -1) < far, *ends).lower()
        beyond = turning_point(lambda t: self._squares(t, 1, 1) > far, *ends).upper()
        rest = (far - self._squares(beyond, -1, 0)).abs_upper().sqrt()
        high = turning_point(lambda t: self.lead(t).mid() > rest, low, beyond, ends[2]).upper()
        return low, high.max(low), beyond.max(high).max(low)


def lone_miss(a: arb, b: arb) -> arb:
    """The chance for n = 1, where the rule is a cut at the root of y/a + tanh(a*y + b)."""

    def balance(y: arb) -> arb:
        return y / a + (a * y + b).tanh()

    # The slope is at least 1/a everywhere, which bounds the distance to the root.
    width = (a / arb(2) ** ctx.prec).mid()
    guess = turning_point(lambda y: balance(y).mid() > 0, -a, a, width).mid()
    return normal_cdf(arb(guess, (a * balance(guess)).abs_upper()) - a)


def turning_point(has_turned: Callable[[arb], bool], low: arb, high: arb, width: arb) -> arb:
    """A ball of about this width in which a test turns true, if it does so between the ends."""
    low, high = low.lower(), high.upper()
    while high - low > width and low < (middle := ((low + high) / 2).mid()) < high:
        low, high = (low, middle) if has_turned(middle) else (middle, high)
    return low.union(high)
