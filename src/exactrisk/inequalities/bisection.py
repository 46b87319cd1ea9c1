"""The sign of a term on a bounded region, by halving boxes until a ball on each shows it."""

from __future__ import annotations

from fractions import Fraction

from flint import arb

from exactrisk.algebra.balls import ball
from exactrisk.algebra.effort import attempt
from exactrisk.algebra.signs import Signs, of_ball
from exactrisk.calculus.differentiation import derivative, provisos
from exactrisk.exact.balls import precision, rational_ball
from exactrisk.exact.budget import deadline
from exactrisk.inequalities.findings import Finding, Method
from exactrisk.inequalities.intervals import WHOLE
from exactrisk.inequalities.region import Region, in_order
from exactrisk.terms.term import Expr, Term, Variable, term_for

MOST_BOXES = 20_000
MOST_HALVINGS = 40  # of each side

Rectangle = dict[Variable, tuple[Fraction, Fraction]]


def bisected(expr: Expr, region: Region, wanted: Signs) -> Finding | None:
    """A finding that the term has the wanted signs, unless the boxes run out first."""
    if not isinstance(expr, Term) or not expr.variables:
        return None
    whole: Rectangle = {}
    for variable in in_order(expr.variables):
        (low, _), (high, _) = region.intervals.get(term_for(variable), WHOLE)
        if isinstance(low, float) or isinstance(high, float):
            return None
        whole[variable] = low, high
    constraints = [(t, s) for t, s in region.constraints.items() if t.variables <= expr.variables]
    enclosure, end = _Enclosure(expr), deadline()
    waiting, found = [(whole, 0)], frozenset[int]()
    for count in range(MOST_BOXES):
        if not waiting:
            return Finding(expr, found, region.conditions, Method.BISECTION, note=count)
        end.check()
        box, depth = waiting.pop()
        with precision(96):
            at = {x: rational_ball(a).union(rational_ball(b)) for x, (a, b) in box.items()}
            if not all(of_ball(ball(term, at)) & signs for term, signs in constraints):
                continue
            signs = enclosure.signs(at)
        if signs <= wanted:
            found |= signs
        elif depth > MOST_HALVINGS * len(box):
            break
        else:
            x, (a, b) = list(box.items())[depth % len(box)]
            waiting += [
                (box | {x: half}, depth + 1) for half in ((a, (a + b) / 2), ((a + b) / 2, b))
            ]
    return None


class _Enclosure:
    """A plain ball, and where the term is smooth the mean value form, which shrinks faster."""

    def __init__(self, expr: Term) -> None:
        self._expr = expr
        self._slopes = {}
        with attempt():
            self._provisos = [p for x in expr.variables for p in provisos(expr, x)]
            self._slopes = {x: derivative(expr, x) for x in expr.variables}

    def signs(self, at: dict[Variable, arb]) -> Signs:
        signs = of_ball(ball(self._expr, at))
        if len(signs) == 1 or not self._slopes:
            return signs
        if not all(of_ball(ball(argument, at)) <= needed for argument, needed in self._provisos):
            return signs
        value = ball(self._expr, {x: span.mid() for x, span in at.items()})
        for x, slope in self._slopes.items():
            value += ball(slope, at) * (at[x] - at[x].mid())
        return signs & of_ball(value)
