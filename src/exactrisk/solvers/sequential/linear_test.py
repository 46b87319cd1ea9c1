"""The ratio test for normal, Poisson and geometric laws, whose log ratio is linear in the total."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb

from exactrisk.algebra.balls import ball
from exactrisk.algebra.digits import enclose_within
from exactrisk.decisions.sequential import Action, Boundary, Cut, Zones
from exactrisk.exact.balls import rational_ball
from exactrisk.exact.errors import InputError
from exactrisk.exact.evidence import Basis, rests_on
from exactrisk.exact.memory import remembered_property
from exactrisk.laws.families import Geometric, Normal, Poisson
from exactrisk.laws.law import FiniteLaw, Law
from exactrisk.numbers.number import Number, apply, integer, term_of, tidied
from exactrisk.solvers.problems import aligned
from exactrisk.solvers.sequential.boundaries import count_spans
from exactrisk.solvers.sequential.laws import check_numeric
from exactrisk.solvers.sequential.ratio_test import RatioTest
from exactrisk.solvers.sequential.rules import TotalRule

POINT_MASS = FiniteLaw([0], [1], 1)


@dataclass(frozen=True, eq=False, repr=False)
class LinearTest(RatioTest, TotalRule):
    """log(L1/L2) = n*constant + total*gain."""

    def __post_init__(self) -> None:
        _ = self._line  # laws of any other kind are refused now, and not at first use

    @remembered_property
    def slope(self) -> Number:
        constant, gain = self._line
        return tidied(-constant / gain) if gain else Fraction(0)

    def zones(self, n: int) -> Zones:
        return self._last if n == self.horizon else self._inner

    def action_at(self, n: int, total: Number) -> Action:
        if isinstance(total, Fraction):
            rests_on(Basis.EXACT if isinstance(self.slope, Fraction) else Basis.ENCLOSURE)
            rough = rational_ball(total) - n * self._rough_slope
            if action := self.zones(n).evident_action(rough):
                return action
        return super().action_at(n, total)

    @remembered_property
    def _rough_slope(self) -> arb:
        return ball(term_of(self.slope))

    def admit(self, law: Law) -> Law:
        aligned([*self.problem.laws, law], ["F1", "F2", "the law"])
        check_numeric(law)
        if isinstance(law, FiniteLaw) and not self._is_normal:
            for outcome in law.outcomes:
                self.observation(outcome, "each outcome of the law")
        is_blind = not (self._inner.cuts or self._last.cuts)
        return POINT_MASS if is_blind else law

    def observation(self, value: Any, name: str) -> Number:
        read = super().observation(value, name)
        return read if self._is_normal else Fraction(integer(read, name, least=0))

    def minimax_ratio(self, n: int) -> Number:
        is_symmetric = self._is_normal or not self._line[1]
        return Fraction(1) if is_symmetric else super().minimax_ratio(n)

    def tie_chance(self) -> Number | None:
        has_no_ties = self._is_normal and self._line[1]
        return None if has_no_ties else super().tie_chance()

    def decisive_sum(self) -> int:
        """With no horizon: a count that ends the test, whichever look it comes before."""
        low, high = self._inner.cuts[0].at, self._inner.cuts[-1].at
        reaches: Any = high + self.first_look * self.slope, high - low + self.group * self.slope
        return max(0, *map(math.ceil, reaches)) + 1

    def boundaries_at(self, sizes: Iterable[int]) -> Iterable[Boundary]:
        walk = self.walk(self.problem.laws[0])
        for n in sizes:
            if self._is_normal:
                yield Boundary(n, "total", self.total_zones(n).spans())
            else:
                yield Boundary(n, "total", count_spans(walk.runs(n, None, 0), math.inf))

    @property
    def _is_normal(self) -> bool:
        return isinstance(self.problem.laws[0], Normal)

    @remembered_property
    def _line(self) -> tuple[Number, Number]:
        match self.problem.laws:
            case Normal() as f1, Normal() as f2 if f1.sd == f2.sd:
                gain = tidied((f1.mean - f2.mean) / f1.sd**2)
                return tidied(-gain * (f1.mean + f2.mean) / 2), gain
            case Poisson() as f1, Poisson() as f2:
                return tidied(f2.mean - f1.mean), _log(f1.mean / f2.mean)
            case Geometric() as f1, Geometric() as f2 if f1.p < 1 and f2.p < 1:
                return _log(f1.p / f2.p), _log((1 - f1.p) / (1 - f2.p))
        raise InputError(
            f"sprt cannot test {self.problem.laws[0]} against {self.problem.laws[1]}; it takes "
            "finite or Markov laws, two Poisson laws, two Geometric laws with p below 1, "
            "or two Normal laws of equal variance"
        )

    @remembered_property
    def _inner(self) -> Zones:
        return self._on_total(self.inner_zones)

    @remembered_property
    def _last(self) -> Zones:
        zones = self._on_total(self.last_zones)
        if self.final != "minimax" or not zones.cuts or self.horizon is None:
            return zones
        if self._is_normal:
            return Zones(zones.actions[::2], zones.cuts[:1])
        # The rule randomises on one total, or on none and then has the nearest as a border.
        drift = self.horizon * self.slope
        tie = zones.cuts[0].at + drift
        nearest = round(enclose_within(term_of(tie), Fraction(1, 8))[0]) - drift
        half = Fraction(1, 2)
        return Zones(zones.actions, (Cut(nearest - half, True), Cut(nearest + half, False)))

    def _on_total(self, zones: Zones) -> Zones:
        gain = self._line[1]
        if not gain:
            return Zones.of(zones.action(Fraction(1)))

        def placed(ratio: Number | float) -> Number | float:
            if isinstance(ratio, float):
                return ratio
            return _log(ratio) / abs(gain) if ratio else -math.inf

        cuts = tuple(cut._replace(at=placed(cut.at)) for cut in zones.cuts)
        rising = Zones(zones.actions, cuts).finite()
        return rising if gain > 0 else rising.reflected()


def _log(ratio: Number) -> Number:
    return apply("log", tidied(ratio))
