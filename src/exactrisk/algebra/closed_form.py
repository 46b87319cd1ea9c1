"""A term as a sympy expression, and back. It is built node by node: sympy never sees text."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any

import sympy

from exactrisk.algebra.facts import Facts
from exactrisk.algebra.operations import operate
from exactrisk.exact.errors import InputError
from exactrisk.exact.reading import read_rational
from exactrisk.functions.catalogue import FUNCTIONS, function_of
from exactrisk.terms.term import PI, Expr, Term, fold, node, variables_of

_BUILDERS: dict[str, Callable[..., Any]] = {
    "add": sympy.Add,
    "mul": sympy.Mul,
    "sub": operator.sub,
    "div": operator.truediv,
    "neg": operator.neg,
    "pow": sympy.Pow,
    "min": sympy.Min,
    "max": sympy.Max,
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
_OPERATIONS = {name: name.lower() for name in ("Add", "Mul", "Pow", "Min", "Max")} | {
    each.spelling.sympy: name
    for name, each in FUNCTIONS.items()
    if isinstance(each.spelling.sympy, str)
}
_READERS = {name: read for each in FUNCTIONS.values() for name, read in each.spelling.from_sympy}
_CONSTANTS = {"Pi": PI, "Exp1": node("exp", 1)}


def to_sympy(expr: Expr) -> Any | None:
    """The closed form, or None if some part has none."""
    names = Counter(x.name for x in variables_of(expr))
    # Two parameters of one name would be one symbol, and their difference 0.
    symbols = {
        x: (sympy.Dummy if names[x.name] > 1 else sympy.Symbol)(x.name) for x in variables_of(expr)
    }
    return fold(
        expr,
        _rational,
        lambda term, args: symbols[term.data] if term.op == "variable" else _build(term, args),
    )


def piecewise(branches: Iterable[tuple[Expr | float, Term]]) -> Any | None:
    """Of (value, condition) pairs, whose values may be infinite."""
    pairs = [
        (sympy.Float(value) if isinstance(value, float) else to_sympy(value), to_sympy(condition))
        for value, condition in branches
    ]
    return None if any(part is None for pair in pairs for part in pair) else sympy.Piecewise(*pairs)


def from_sympy(
    formula: Any, variables: Mapping[str, Term], apply: Callable[..., Expr] = node
) -> Expr:
    """The term of a sympy expression. Raises KeyError for what has none."""
    if formula.is_Rational or formula.is_Float:
        return read_rational(formula)
    if formula.is_Symbol:
        return variables[formula.name]
    name = type(formula).__name__
    if name in _CONSTANTS:
        return _CONSTANTS[name]
    args = [from_sympy(arg, variables, apply) for arg in formula.args]
    return _READERS[name](apply, *args) if name in _READERS else apply(_OPERATIONS[name], *args)


def read_sympy(number: Any, facts: Facts, /, **variables: Term) -> Expr:
    """An exact sympy number, such as sqrt(2)/2, or a formula in these variables."""
    try:
        return from_sympy(number, variables, lambda op, *args: operate(op, args, facts))
    except KeyError as part:
        raise InputError(
            f"{number} is not a number that exactrisk can write: it has {part}"
        ) from None


def _rational(value: Fraction) -> Any:
    return sympy.Rational(value.numerator, value.denominator)


def _build(term: Term, args: list[Any]) -> Any | None:
    if any(arg is None for arg in args):
        return None
    if function := function_of(term):
        return function.sympy(args)
    return _BUILDERS[term.op](*args) if term.op in _BUILDERS else None
