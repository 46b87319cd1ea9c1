"""Integrals without a closed form, by Gauss-Legendre quadrature with proved remainders."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from flint import acb, arb, ctx

from exactrisk.calculus.forms import whole_exponent
from exactrisk.calculus.limits import Extended
from exactrisk.calculus.roots import OfFunction, by_slot
from exactrisk.exact.balls import precision, quadrature
from exactrisk.functions.catalogue import function_of
from exactrisk.kernel.balls import ball
from exactrisk.terms.binding import Lambda, slot
from exactrisk.terms.building import ZERO
from exactrisk.terms.term import Expr, Term, Variable, subterms, variables_of

GROWTH = 4  # of the steps towards an end that is never reached
PASSES = 5  # each with a finer tolerance, for an integral that turns out to be tiny
MOST_EVALUATIONS = 10**6


class Tail(NamedTuple):
    """From any x between `start` and the end, `bound` bounds the integral to the end."""

    bound: Expr
    start: Expr


def refined(within: Callable[[arb], arb], bits: int, passes: int) -> arb:
    """An enclosure to an absolute tolerance, which is made finer if the value turns out tiny."""
    total, tolerance = arb.nan(), arb(2) ** -(bits + 4)
    for _ in range(passes):
        total = within(tolerance)
        size = total.abs_upper()
        if not total.is_finite() or tolerance * 2 ** (bits - 8) <= size:
            break
        tolerance = (size * arb(2) ** -(bits + 8)).mid()
        tolerance = tolerance**2 if total.contains(arb(0)) else tolerance
    return total


@dataclass(frozen=True)
class Integral(OfFunction):
    """The integral between two ends. Quadrature reaches an end itself, unless that has a Tail."""

    ends: tuple[Lambda | float, ...]
    bounds: tuple[Lambda | None, ...]
    starts: tuple[Lambda, ...]

    def ball(self, args: Sequence[arb]) -> arb:
        bits = ctx.prec
        with precision(self._working_bits(bits, args)):
            return refined(lambda tolerance: self._within(tolerance, bits, args), bits, PASSES)

    def _working_bits(self, bits: int, args: Sequence[arb]) -> int:
        """Near a singular end, a point needs the more digits the slower the tail there falls."""
        at, most = by_slot(args), 1
        for side, (end, bound) in enumerate(zip(self.ends, self.bounds, strict=True)):
            if bound is None or isinstance(end, float):
                continue
            for times in () if end.code == ZERO else (4, 16, 64):  # a ball near 0 keeps its digits
                with precision(times * bits + self._guard_bits):
                    near = ball(end.code, at) + (-1) ** side * arb(2) ** -(times * bits)
                    if self._on_balls(bound, args)(near).abs_upper() <= arb(2) ** -(bits + 8):
                        most = max(most, times)
                        break
            most = max(most, 4)
        return most * bits + self._guard_bits

    def _within(self, tolerance: arb, bits: int, args: Sequence[arb]) -> arb:
        at = by_slot(args)
        (left, left_rest), (right, right_rest) = (
            self._towards_end(side, tolerance, args, at) for side in (0, 1)
        )
        integrand = complex_function(self.function.code, slot(0).data, at)
        total = arb(0, (left_rest + right_rest).abs_upper())
        for start, stop in pairwise([*reversed(left), *right]):
            total += quadrature(
                integrand,
                start,
                stop,
                rel_tol=arb(2) ** -(bits + 4),
                abs_tol=tolerance,
                eval_limit=MOST_EVALUATIONS,
                depth_limit=4 * ctx.prec,
            )
            if not total.is_finite():
                break
        return total

    def _towards_end(
        self, side: int, tolerance: arb, args: Sequence[arb], at: Mapping[Variable, arb]
    ) -> tuple[list[arb], arb]:
        """Points that lead to one end, and a bound on the integral beyond the last."""
        end, bound = self.ends[side], self.bounds[side]
        if bound is None:
            assert not isinstance(end, float)
            return [ball(end.code, at)], arb(0)
        points, rest_from = [ball(self.starts[side].code, at)], self._on_balls(bound, args)
        goal = None if isinstance(end, float) else ball(end.code, at)
        for steps in range(16 * ctx.prec):
            stride = arb(GROWTH) ** steps
            if goal is None:
                points.append(points[0] + (stride if side else -stride))
            else:
                points.append(goal + (points[0] - goal) / (GROWTH * stride))
            rest = rest_from(points[-1]).abs_upper()
            if rest <= tolerance or (goal is not None and points[-1].overlaps(goal)):
                break
        return points, rest

    def text(self, args: Sequence[str]) -> str:
        low, high = (str(e) if isinstance(e, float) else self._shown(e, args) for e in self.ends)
        return f"integral({self._shown(self.function, args)}, {low} < t < {high})"


def integral_term(
    function: Expr, x: Term, low: Extended, high: Extended, tail: Callable[[int], Tail]
) -> Term:
    """The integral of a smooth function. `tail(side)` bounds it near an end that is not regular."""
    ends = low, high
    tails = [None if _is_regular_at(function, x, end) else tail(s) for s, end in enumerate(ends)]
    parts = [function, ZERO, *(end for end in ends if not isinstance(end, float))]
    parts += (each for found in tails if found for each in found)
    bound = Lambda.each_of(parts, x)
    closed = {part: each.closed for part, each in zip(parts, bound, strict=True)}
    definition = Integral(
        closed[function],
        tuple(end if isinstance(end, float) else closed[end] for end in ends),
        tuple(closed[found.bound] if found else None for found in tails),
        tuple(closed[found.start if found else ZERO] for found in tails),
    )
    return Term("implicit", bound[0].free, definition)


def _is_regular_at(function: Expr, x: Term, point: Extended) -> bool:
    """Whether to integrate right up to a point. No value depends on it: parameters are 1/2."""
    if isinstance(point, float):
        return False
    with precision(128):
        at = dict.fromkeys(variables_of(function) | variables_of(point), arb(0.5))
        return bool(complex_function(function, x.data, at)(acb(ball(point, at)), True).is_finite())


def complex_function(
    function: Expr, x: Variable, at: Mapping[Variable, arb]
) -> Callable[[acb, bool], acb]:
    """The function on complex balls. If asked to, it gives nan wherever it may not be analytic."""

    def varies(expr: Expr) -> bool:
        return x in variables_of(expr)

    program = [term for term in subterms(function, lambda term: not varies(term)) if varies(term)]
    parts = [function, *(arg for term in program for arg in term.args)]
    constants = {part: acb(ball(part, at)) for part in parts if not varies(part)}
    places = {part: place for place, part in enumerate([*constants, *program])}
    steps = [(_operation(term), [places[arg] for arg in term.args]) for term in program]
    start = list(constants.values())

    def evaluate(z: acb, analytic: bool) -> acb:
        values = start.copy()
        for operation, args in steps:
            values.append(operation(analytic, *[values[arg] for arg in args]) if args else z)
        return values[-1]

    return evaluate


def _operation(term: Term) -> Callable[..., acb]:
    """A function of the flag `analytic` and of the term's arguments."""
    if (power := whole_exponent(term)) is not None:
        return lambda analytic, base, _: base**power
    if term.op == "pow":
        return lambda analytic, base, power: base.pow(power, analytic=analytic)
    if arithmetic := _ARITHMETIC.get(term.op):
        return lambda analytic, *args: arithmetic(*args)
    function = function_of(term)

    def enclosure(analytic: bool, *args: acb) -> acb:
        # flint finds some functions of nan bounded, which would hide a singularity.
        is_finite = all(map(acb.is_finite, args))
        found = function.complex_ball(args, analytic) if function and is_finite else None
        return acb("nan") if found is None else found

    return enclosure


_ARITHMETIC: dict[str, Callable[..., acb]] = {
    "add": lambda *terms: reduce(operator.add, terms),
    "mul": lambda *factors: reduce(operator.mul, factors),
    "sub": operator.sub,
    "div": operator.truediv,
    "neg": operator.neg,
}
