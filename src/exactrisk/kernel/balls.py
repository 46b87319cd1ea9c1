"""Ball arithmetic: a rigorous enclosure of a term at a given precision."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any
from weakref import WeakKeyDictionary

from flint import arb, ctx

from exactrisk.exact.balls import rational_ball
from exactrisk.functions.catalogue import FUNCTIONS, function_of
from exactrisk.functions.elementary import root_ball
from exactrisk.terms.function import Function
from exactrisk.terms.term import Expr, Term, Variable, fold

_best_balls: WeakKeyDictionary[Term, tuple[int, arb]] = WeakKeyDictionary()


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
        # flint finds some functions of nan bounded; that would hide a gap.
        if any(arg.is_nan() for arg in args):
            return arb.nan()
        if operation := _OPERATIONS.get(term.op):
            return operation(*args)
        function = function_of(term)
        return arb.nan() if function is None else _dear(function, term, args)

    result: arb = fold(expr, rational_ball, combine)
    return result


def _power(base: arb, exponent: arb, exact_exponent: Expr) -> arb:
    if not (base.is_finite() and exponent.is_finite()):
        return arb.nan()
    if base > 0 or isinstance(exact_exponent, Term):
        return base**exponent
    if exact_exponent.denominator > 1:
        base = root_ball(base, exact_exponent.denominator)
    whole = exact_exponent.numerator
    if whole > 0 and base.contains(arb(0)):
        # flint gives nan here, even for a square.
        reach = base.abs_upper() ** whole
        return reach.union(-reach if whole % 2 else arb(0))
    return base**whole if whole else arb(1)


def _dear(function: Function, term: Term, args: list[arb]) -> arb:
    """An integral or a special function is dear, so the best ball of a closed one is kept."""
    if term.variables:
        enclosure: arb = function.ball(args)
        return enclosure
    if term not in _best_balls or _best_balls[term][0] < ctx.prec:
        _best_balls[term] = ctx.prec, function.ball(args)
    return _best_balls[term][1]


_OPERATIONS: dict[str, Callable[..., arb]] = {
    "add": lambda *xs: sum(xs[1:], xs[0]),
    "mul": lambda *xs: math.prod(xs[1:], start=xs[0]),
    "sub": arb.__sub__,
    "div": arb.__truediv__,
    "neg": arb.__neg__,
    "min": lambda *xs: reduce(arb.min, xs),
    "max": lambda *xs: reduce(arb.max, xs),
    "pi": arb.pi,
    **{name: each.enclosure for name, each in FUNCTIONS.items() if each.is_elementary},
}
