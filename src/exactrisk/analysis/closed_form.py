"""A term as a sympy expression. It is built node by node: sympy never sees text."""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy

from exactrisk.terms.term import Expr, Term, fold

_BUILDERS: dict[str, Callable[..., Any]] = {
    "add": sympy.Add,
    "mul": sympy.Mul,
    "sub": operator.sub,
    "div": operator.truediv,
    "neg": operator.neg,
    "pow": sympy.Pow,
    "min": sympy.Min,
    "max": sympy.Max,
    "abs": sympy.Abs,
    "ceil": sympy.ceiling,
    **{name: getattr(sympy, name) for name in ("sqrt", "exp", "log", "sign", "floor")},
    **{name: getattr(sympy, name) for name in ("tanh", "atanh", "atan", "erf")},
    "Phi": lambda x: sympy.erfc(-x / sympy.sqrt(2)) / 2,
    "pi": lambda: sympy.pi,
    "=": sympy.Eq,
    "!=": sympy.Ne,
    "<": sympy.Lt,
    "<=": sympy.Le,
    ">": sympy.Gt,
    ">=": sympy.Ge,
    "and": sympy.And,
    "or": sympy.Or,
    "not": sympy.Not,
    "cases": lambda *args: sympy.Piecewise(*zip(args[1::2], args[::2], strict=True)),
}


def to_sympy(expr: Expr) -> Any | None:
    """The closed form, or None if some part has none."""
    return fold(expr, _rational, _build)


def _rational(value: Fraction) -> Any:
    return sympy.Rational(value.numerator, value.denominator)


def _build(term: Term, args: list[Any]) -> Any | None:
    if any(arg is None for arg in args):
        return None
    if term.op == "variable":
        return sympy.Symbol(term.data.name)
    if term.op == "implicit":
        return term.data.sympy(args)
    return _BUILDERS[term.op](*args) if term.op in _BUILDERS else None
