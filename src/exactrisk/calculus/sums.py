"""Sums without a closed form, with proved bounds on the terms that are left out."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from flint import arb, ctx

from exactrisk.calculus.limits import Extended
from exactrisk.calculus.quadrature import Tail, refined
from exactrisk.calculus.roots import OfFunction
from exactrisk.exact.balls import precision
from exactrisk.exact.budget import in_time
from exactrisk.exact.search import first_integer
from exactrisk.terms.binding import Lambda, slot
from exactrisk.terms.term import Expr, Term

PASSES = 12  # each with a finer tolerance, for a sum that turns out to be tiny
MOST_TERMS = 10**6
FARTHEST = 2**200


@dataclass(frozen=True)
class EnclosedSum(OfFunction):
    """The sum over the integers from a low end on, and short of a high one if it has that.

    The last arguments are the low end, the point from which `above` holds, and the high end.
    """

    below: Lambda | None  # at k, it bounds the sum of the terms before k
    above: Lambda | None  # and this one the sum of those from k on

    def ball(self, args: Sequence[arb]) -> arb:
        bits = ctx.prec
        low, start, *high = args[self.function.arity - 1 :]
        found = [end.unique_fmpz() for end in (low, start.upper().ceil(), *high)]
        if len(ends := [int(end) for end in found if end is not None]) < len(found):
            return arb.nan()
        with precision(bits + self._guard_bits):
            return refined(lambda tolerance: self._within(tolerance, args, *ends), bits, PASSES)

    def _within(
        self, tolerance: arb, args: Sequence[arb], low: int, start: int, high: float = math.inf
    ) -> arb:
        """The searches only propose where to cut: the bounds are read at the points they give."""

        def rest(bound: Lambda | None, k: int) -> arb:
            return self._on_balls(bound, args)(arb(k)).abs_upper() if bound else arb.pos_inf()

        stop = min(high, start + FARTHEST)
        last = first_integer(lambda k: rest(self.above, k) <= tolerance, max(start, low + 1), stop)
        first = first_integer(lambda k: not rest(self.below, k) <= tolerance, low + 1, last) - 1
        if last - first > MOST_TERMS:
            return arb.nan()
        omitted = rest(self.below, first) if first > low else arb(0)
        omitted += rest(self.above, last) if last < high else arb(0)
        term = self._on_balls(self.function, args)
        terms = (term(arb(k)) for k in in_time(range(first, last)))
        return sum(terms, arb(0, omitted.abs_upper()))

    def text(self, args: Sequence[str]) -> str:
        low, _, *high = args[self.function.arity - 1 :]
        where = f"{low} <= k < {high[0]}" if high else f"k >= {low}"
        # The index is shown as a further argument, so that it is not the t of an outer root.
        in_k = self.function(*map(slot, range(1, self.function.arity + 1)))
        body = self._shown(Lambda(in_k, self.function.arity + 1), ["k", *args])
        return f"sum({body}, integer {where})"


def series_term(
    function: Expr, x: Term, low: Expr, high: Extended, below: Tail | None, above: Tail | None
) -> Term:
    """The sum for low <= x < high. The bound `below` holds throughout, `above` from its start."""
    bounds = [tail.bound if tail else function for tail in (below, above)]
    body, lower, upper = Lambda.each_of([function, *bounds], x)
    definition = EnclosedSum(body.closed, below and lower.closed, above and upper.closed)
    ends = [low, above.start if above else low] + ([] if isinstance(high, float) else [high])
    return Term("implicit", [*body.free, *ends], definition)
