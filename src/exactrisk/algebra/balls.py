"""Ball arithmetic: a rigorous enclosure of a term at a given precision."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any
from weakref import WeakKeyDictionary

from flint import arb, ctx

from exactrisk.exact.balls import rational_ball
from exactrisk.terms.term import Expr, Term, Variable, fold

FAR_TAIL = 100

_implicit_balls: WeakKeyDictionary[Term, tuple[int, arb]] = WeakKeyDictionary()


def ball(expr: Expr, at: Mapping[Variable, arb] | None = None) -> arb:
    """A ball that holds each value of the expression where it is defined, or else nan.

    The variables range over the balls in `at`. Call it inside `precision`.
    """

    def combine(term: Term, args: list[Any]) -> Any:
        match term.op:
            case "variable":
                return (at or {})[term.data]
            case "pow":
                return _power(args[0], args[1], term.args[1])
            case "implicit":
                return arb.nan() if any(arg.is_nan() for arg in args) else _implicit(term, args)
        operation = _OPERATIONS.get(term.op)
        # flint finds some functions of nan bounded, such as atan; that would hide a gap.
        if operation is None or any(arg.is_nan() for arg in args):
            return arb.nan()
        return operation(*args)

    result: arb = fold(expr, rational_ball, combine)
    return result


def normal_cdf(x: arb) -> arb:
    """Phi, through erfc, which keeps its relative accuracy far into the lower tail."""
    z = -x / arb(2).sqrt()
    if not z > FAR_TAIL:
        return z.erfc() / 2
    # Out here flint bounds the effect of the radius too coarsely, so we use the slope ourselves.
    spread = 2 * z.rad() * (-(z.lower() ** 2)).exp()
    return (z.mid().erfc() + spread.union(-spread)) / 2


def _root(x: arb, degree: int = 2) -> arb:
    """The root of the non-negative part of a ball: the rest is outside the domain."""
    if x > 0 or not x.is_finite():
        return x.sqrt() if degree == 2 else x ** (1 / arb(degree))
    top = x.upper()
    return _root(top, degree).union(arb(0)) if top > 0 else arb(0)


def _power(base: arb, exponent: arb, exact_exponent: Expr) -> arb:
    if not (base.is_finite() and exponent.is_finite()):
        return arb.nan()
    if base > 0 or isinstance(exact_exponent, Term):
        return base**exponent
    if exact_exponent.denominator > 1:
        base = _root(base, exact_exponent.denominator)
    whole = exact_exponent.numerator
    if whole > 0 and base.contains(arb(0)):
        # flint gives nan here, even for a square.
        reach = base.abs_upper() ** whole
        return reach.union(-reach if whole % 2 else arb(0))
    return base**whole if whole else arb(1)


def _implicit(term: Term, args: list[arb]) -> arb:
    """An integral or a root is dear, so the best ball of a closed one is kept."""
    if term.variables:
        enclosure: arb = term.data.ball(args)
        return enclosure
    if term not in _implicit_balls or _implicit_balls[term][0] < ctx.prec:
        _implicit_balls[term] = ctx.prec, term.data.ball(args)
    return _implicit_balls[term][1]


_OPERATIONS: dict[str, Callable[..., arb]] = {
    "add": lambda *xs: sum(xs[1:], xs[0]),
    "mul": lambda *xs: math.prod(xs[1:], start=xs[0]),
    "sub": arb.__sub__,
    "div": arb.__truediv__,
    "neg": arb.__neg__,
    "min": lambda *xs: reduce(arb.min, xs),
    "max": lambda *xs: reduce(arb.max, xs),
    "abs": arb.__abs__,
    "sign": arb.sgn,
    "floor": arb.floor,
    "ceil": arb.ceil,
    "sqrt": _root,
    "exp": arb.exp,
    "log": arb.log,
    "tanh": arb.tanh,
    "atanh": arb.atanh,
    "atan": arb.atan,
    "erf": arb.erf,
    "Phi": normal_cdf,
    "pi": arb.pi,
}
