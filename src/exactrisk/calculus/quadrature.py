"""Integrals without a closed form, by Gauss-Legendre quadrature with proved remainders."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from flint import acb, arb, ctx

from exactrisk.algebra.balls import ball
from exactrisk.calculus.forms import varies, whole_exponent
from exactrisk.calculus.roots import OfFunction, closed_over, slot
from exactrisk.exact.balls import precision, quadrature
from exactrisk.numbers.number import End, Number, term_of
from exactrisk.terms.term import Expr, Term, Variable, subterms, variables_of

GROWTH = 4  # of the steps towards an end that is never reached
PASSES = 5  # each with a finer tolerance, for an integral that turns out to be tiny
MOST_EVALUATIONS = 10**6


class Tail(NamedTuple):
    """From any x between `start` and the end, `bound` bounds the integral to the end."""

    bound: Expr
    start: Number


@dataclass(frozen=True)
class Integral(OfFunction):
    """From ends[0] to ends[1]. Quadrature reaches such an end itself unless it has a Tail."""

    ends: tuple[Expr | float, Expr | float]
    bounds: tuple[Expr | None, Expr | None]
    starts: tuple[Expr, Expr]

    def ball(self, args: Sequence[arb]) -> arb:
        bits, total = ctx.prec, arb.nan()
        # Near a finite end, a point must have many more digits than its distance from that end.
        is_delicate = any(
            b and not isinstance(e, float) for b, e in zip(self.bounds, self.ends, strict=True)
        )
        with precision((4 if is_delicate else 1) * bits + self._guard_bits):
            tolerance = arb(2) ** -(bits + 4)
            for _ in range(PASSES):
                total = self._within(tolerance, bits, args)
                size = total.abs_upper()
                if not total.is_finite() or tolerance * 2 ** (bits - 8) <= size:
                    break
                tolerance = (size * 2.0**-8 * arb(2) ** -bits).mid()
                tolerance = tolerance**2 if total.contains(arb(0)) else tolerance
        return total

    def _within(self, tolerance: arb, bits: int, args: Sequence[arb]) -> arb:
        at = {slot(index).data: arg for index, arg in enumerate(args)}
        (left, left_rest), (right, right_rest) = (
            self._towards_end(side, tolerance, args, at) for side in (0, 1)
        )
        integrand = complex_function(self.function, at)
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
            return [ball(end, at)], arb(0)
        points, rest_from = [ball(self.starts[side], at)], self._filled(bound, args)
        step = arb(1 if side else -1)
        for _ in range(16 * ctx.prec):
            if isinstance(end, float):
                points.append(points[0] + step)
                step *= GROWTH
            else:
                points.append(points[-1] + (ball(end, at) - points[-1]) * (1 - 1 / arb(GROWTH)))
            if (rest := rest_from(points[-1]).abs_upper()) <= tolerance:
                break
        return points, rest

    def text(self, args: Sequence[str]) -> str:
        low, high = (str(e) if isinstance(e, float) else self._shown(args, e) for e in self.ends)
        return f"integral({self._shown(args, self.function)}, {low} < t < {high})"


def integral_term(function: Expr, low: End, high: End, tail: Callable[[int], Tail]) -> Term:
    """The integral of a smooth function. `tail(side)` bounds it near an end that is not regular."""
    tails = [
        None if _is_regular_at(function, end) else tail(side)
        for side, end in enumerate((low, high))
    ]
    finite = [term_of(end) for end in (low, high) if not isinstance(end, float)]
    present = [each for found in tails if found for each in (found.bound, term_of(found.start))]
    originals = [function, *finite, *present]
    closed, args = closed_over(originals)
    slotted = dict(zip(originals, closed, strict=True))
    ends = [end if isinstance(end, float) else slotted[term_of(end)] for end in (low, high)]
    bounds = [slotted[found.bound] if found else None for found in tails]
    starts = [slotted[term_of(found.start)] if found else Fraction(0) for found in tails]
    definition = Integral(
        slotted[function], (ends[0], ends[1]), (bounds[0], bounds[1]), (starts[0], starts[1])
    )
    return Term("implicit", args, definition)


def _is_regular_at(function: Expr, point: End) -> bool:
    """Whether to integrate right up to a point. No value depends on it: parameters are 1/2."""
    if isinstance(point, float):
        return False
    with precision(128):
        at = dict.fromkeys(variables_of(function) | variables_of(term_of(point)), arb(0.5))
        return bool(complex_function(function, at)(acb(ball(term_of(point), at)), True).is_finite())


def complex_function(function: Expr, at: Mapping[Variable, arb]) -> Callable[[acb, bool], acb]:
    """The function on complex balls. If asked to, it gives nan wherever it may not be analytic."""
    program = [term for term in subterms(function, lambda term: not varies(term)) if varies(term)]
    parts = [function, *(arg for term in program for arg in term.args)]
    constants = {part: acb(ball(part, at)) for part in parts if not varies(part)}
    places = {part: place for place, part in enumerate([*constants, *program])}
    steps = [(_operation(term), [places[arg] for arg in term.args]) for term in program]
    start = list(constants.values())

    def evaluate(x: acb, analytic: bool) -> acb:
        values = start.copy()
        for operation, args in steps:
            values.append(operation(analytic, *[values[arg] for arg in args]) if args else x)
        return values[-1]

    return evaluate


def _operation(term: Term) -> Callable[..., acb]:
    """A function of the flag `analytic` and of the term's arguments."""
    if (power := whole_exponent(term)) is not None:
        return lambda analytic, base, _: base**power
    if term.op in _BRANCHED:
        return _BRANCHED[term.op]
    if (function := _MEROMORPHIC.get(term.op)) is None:
        return lambda analytic, *args: acb("nan")
    # flint finds some functions of nan bounded, which would hide a singularity.
    return lambda analytic, z, *others: function(z, *others) if z.is_finite() else z


def _atan(analytic: bool, z: acb) -> acb:
    is_on_cut = z.real.contains(arb(0)) and not abs(z.imag) < 1
    return acb("nan") if not z.is_finite() or (analytic and is_on_cut) else z.atan()


_BRANCHED: dict[str, Callable[..., acb]] = {
    "pow": lambda analytic, base, power: base.pow(power, analytic=analytic),
    "sqrt": lambda analytic, z: z.sqrt(analytic=analytic),
    "log": lambda analytic, z: z.log(analytic=analytic),
    "atan": _atan,
}
_MEROMORPHIC: dict[str, Callable[..., acb]] = {
    "add": lambda *terms: reduce(operator.add, terms),
    "mul": lambda *factors: reduce(operator.mul, factors),
    "sub": operator.sub,
    "div": operator.truediv,
    "neg": operator.neg,
    "exp": acb.exp,
    "tanh": acb.tanh,
    "erf": acb.erf,
    "Phi": lambda z: (-z / arb(2).sqrt()).erfc() / 2,
}
