"""The sign of a term on a bounded region, by halving boxes until a ball on each shows it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from exactrisk.inequalities.findings import Finding, Method
from exactrisk.inequalities.region import Region, in_order
from exactrisk.kernel.intervals import WHOLE
from exactrisk.kernel.ranges.judgements import SignFact
from exactrisk.kernel.ranges.moving import Box, Cover, halves
from exactrisk.kernel.signs import Signs
from exactrisk.terms.term import Expr, Term, term_for

MOST_BOXES = 20_000
MOST_HALVINGS = 40  # of each side
BITS = 96


class Bisection(NamedTuple):
    """A cover by boxes, as the kernel's rule takes it."""

    expr: Expr
    box: Box
    constraints: Sequence[SignFact]
    halvings: str
    bits: int


def bisected(expr: Expr, region: Region, wanted: Signs) -> Finding | None:
    """A finding that the term has the wanted signs, unless the boxes run out first."""
    if not isinstance(expr, Term) or not expr.variables:
        return None
    box = []
    for x in map(term_for, in_order(expr.variables)):
        (low, _), (high, _) = region.intervals.get(x, WHOLE)
        if isinstance(low, float) or isinstance(high, float):
            return None
        box.append((x, low, high))
    constraints = [
        SignFact(*c) for c in region.constraints.items() if c[0].variables <= expr.variables
    ]
    cover = covered(expr, tuple(box), constraints, wanted)
    return cover and Finding(expr, wanted, region, Method.BISECTION, note=cover)


def covered(
    expr: Expr,
    whole: Box,
    constraints: Sequence[SignFact],
    wanted: Signs,
    bits: int = BITS,
    most: int = MOST_BOXES,
) -> Bisection | None:
    cover, waiting, halvings = Cover(expr, constraints, bits), [(whole, 0)], ""
    while waiting:
        box, depth = waiting.pop()
        if len(halvings) >= most or depth > MOST_HALVINGS * len(box):
            return None
        is_open = not cover.signs(box) <= wanted
        if is_open and all(low == high for _, low, high in box):
            return None
        halvings += str(int(is_open))
        waiting += ((half, depth + 1) for half in halves(box, depth)) if is_open else ()
    return Bisection(expr, whole, constraints, halvings, bits)
