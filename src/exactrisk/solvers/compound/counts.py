"""Components with two laws on the integers, whose log ratio is linear in the total."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from itertools import accumulate
from typing import Any

from flint import arb, arb_poly, ctx

from exactrisk.exact.balls import precision
from exactrisk.exact.budget import in_time
from exactrisk.exact.errors import InputError
from exactrisk.exact.limits import check_outcomes
from exactrisk.exact.search import first_integer
from exactrisk.laws.law import Law
from exactrisk.numbers.number import Number, apply, from_term, integer
from exactrisk.solvers.compound.components import Components
from exactrisk.solvers.sequential.laws import least_count, mass_balls
from exactrisk.terms.function import Function

GUARD_BITS = 32


@dataclass(frozen=True)
class CountComponents(Components):
    """One observation x has the log ratio constant + gain*x."""

    constant: Number
    gain: Number

    def _decides_first(self, own: Number | int, p: Number) -> bool:
        if not 0 < p < 1:
            return p >= 1
        odds = apply("log", p * self.costs[0] / ((1 - p) * self.costs[1]))
        return odds + self.problem.n * self.constant + own * self.gain >= 0

    def error(self, law: int, n: int, alike: int) -> Number:
        """A greater total, of the component or of all, speaks for the law with the greater mean.

        From some total of all on, the estimate is cut and that law is certain. So the other is
        decided on finitely many pairs of totals. Each total is counted from its least value.
        """
        laws, size, means = self.problem.laws, self.problem.n, self.means
        is_first_higher, least = means[0] > means[1], size * least_count(laws[0])
        certain = math.ceil(n * (size * max(means) - least))  # type: ignore[arg-type]
        check_outcomes(certain)

        def is_lower_at(own: int, top: int, less: int) -> bool:
            mean = Fraction(top - less + n * least, n * size)
            p = (mean - means[1]) / (means[0] - means[1])
            return self._decides_first(own + least, p) != is_first_higher

        room: list[int] = []  # for each own total, how many totals of the others lead to that
        while (own := len(room)) < certain:
            certain -= first_integer(partial(is_lower_at, own, certain - 1), 0, certain - own)
            room.append(certain - own)
        counts = (laws[law], 1), (laws[law], alike), (laws[1 - law], n - 1 - alike)
        totals = tuple(each.total_of(size * count) for each, count in counts if count)
        identities = tuple(total.identity for total in totals)
        lower = from_term(LowTotals(tuple(room), identities, totals)())
        return lower if (law == 0) == is_first_higher else 1 - lower

    def read_observation(self, value: Any, name: str) -> Number:
        law = self.problem.laws[0]
        if (count := integer(value, name, least=least_count(law))) >= law.pieces()[-1].high:
            raise InputError(f"{name} is {count}, which {law} cannot give")
        return Fraction(count)

    def decisions(self, samples: Sequence[Sequence[Number]], p: Number) -> list[int]:
        return [1 if self._decides_first(sum(sample), p) else 2 for sample in in_time(samples)]


@dataclass(frozen=True)
class LowTotals(Function):
    """The chance that a first count x leaves the sum of the other counts below room[x]."""

    room: tuple[int, ...]
    identities: Hashable
    laws: tuple[Law, ...] = field(compare=False)

    def ball(self, args: Sequence[arb]) -> arb:
        length = max(self.room)
        with precision(ctx.prec + GUARD_BITS):
            others = arb_poly([1])
            for law in self.laws[1:]:
                others *= arb_poly(mass_balls(law, length)[:-1])
            below = list(accumulate((others[k] for k in range(length)), initial=arb(0)))
            own = mass_balls(self.laws[0], len(self.room))
            return sum((mass * below[k] for mass, k in zip(own, self.room, strict=False)), arb(0))

    def text(self, args: Sequence[str]) -> str:
        return f"(a chance of the plug-in rule under {self.laws[0]})"
