"""The mathematical functions of the vocabulary."""

from __future__ import annotations

import builtins
import math
from collections.abc import Callable, Sized
from fractions import Fraction
from typing import Any

from exactrisk.algebra.operations import operate
from exactrisk.exact import rationals
from exactrisk.exact.errors import InputError, LimitError
from exactrisk.exact.reading import kind_of
from exactrisk.numbers import number as numbers
from exactrisk.numbers.assumptions import IN_FORCE, substitute
from exactrisk.numbers.cases import ByCase, by_cases, resolved
from exactrisk.numbers.number import (
    Parametric,
    Quantity,
    Real,
    entries,
    insist,
    integer,
    term_of,
)
from exactrisk.terms.domains import is_whole
from exactrisk.terms.term import FUNCTIONS, PI

NAMES = (*FUNCTIONS, "pi", "e", "inf", "min", "max", "sum", "len", "choose", "diff")

_MOST_FACTORS = 50  # of a binomial coefficient that is written as a polynomial
HIGHEST_ORDER = 1_000  # of a derivative

pi = Real(PI)
e = numbers.apply("exp", 1)
inf = math.inf


def calculate(op: str, *operands: Any) -> Any:
    """An operation on numbers, of which some may be infinite."""
    if set(map(type, operands)) == {Fraction}:
        return numbers.from_term(operate(op, operands, IN_FORCE))
    if any(isinstance(operand, ByCase) for operand in operands):
        return by_cases(lambda: numbers.extended(op, *map(resolved, operands)))
    return numbers.extended(op, *operands)


def _function(name: str, meaning: str) -> Callable[[Any], Any]:
    def function(x: Any) -> Any:
        return calculate(name, x)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = meaning
    return function


sqrt = _function("sqrt", "The square root of x >= 0.")
exp = _function("exp", "e to the power x.")
log = _function("log", "The natural logarithm of x > 0.")
abs = _function("abs", "The absolute value.")
floor = _function("floor", "The greatest integer that is at most x.")
ceil = _function("ceil", "The least integer that is at least x.")
sign = _function("sign", "-1, 0 or 1.")
tanh = _function("tanh", "The hyperbolic tangent.")
atanh = _function("atanh", "The inverse of tanh, for -1 < x < 1.")
atan = _function("atan", "The inverse tangent, between -pi/2 and pi/2.")
erf = _function("erf", "The error function.")
Phi = _function("Phi", "The distribution function of the standard normal law.")


def _operands(name: str, values: tuple[Any, ...]) -> list[Any]:
    is_list = builtins.len(values) == 1 and hasattr(values[0], "__iter__")
    return entries(values[0], f"the argument of {name}") if is_list else list(values)


def _extreme(name: str, values: tuple[Any, ...]) -> Any:
    if not (operands := _operands(name, values)):
        raise InputError(f"{name} needs at least one number")
    return calculate(name, *operands)


def min(*values: Any) -> Any:
    """The least of several numbers, or of one list."""
    return _extreme("min", values)


def max(*values: Any) -> Any:
    """The greatest of several numbers, or of one list."""
    return _extreme("max", values)


def sum(*values: Any) -> Any:
    """The sum of several numbers, or of one list."""
    return calculate("add", *_operands("sum", values) or [0])


def len(collection: Any) -> int:
    """The number of entries of a list, a set of outcomes or a collection of rules."""
    if isinstance(count := getattr(collection, "count", None), int):
        return count  # Python's len stops at 2^63
    if isinstance(collection, Sized):
        return builtins.len(collection)
    raise InputError(f"len takes a list or listed outcomes, not {kind_of(collection)}")


def choose(n: Any, k: Any) -> Any:
    """The binomial coefficient of whole numbers; 0 where k < 0 or k > n."""
    if (
        isinstance(n, Parametric)
        and is_whole(n.term)
        and 0 < (k := integer(k, "k")) <= _MOST_FACTORS
    ):
        insist(n, ">=", 0, "n", "a whole number, at least 0")
        return calculate("mul", *(n - j for j in range(k))) / math.factorial(k)
    return rationals.quotient(rationals.choose(integer(n, "n", least=0), integer(k, "k")), 1)


def diff(expression: Any, x: Any, order: Any = 1) -> Any:
    """The derivative of an expression in the parameter x."""
    if not (isinstance(x, Quantity) and x.term.op == "variable"):
        raise InputError("diff takes the name of a parameter second, as in diff(h(p), p)")

    def function(point: Any) -> Any:
        return numbers.from_term(substitute(term_of(expression), {x.term.data: term_of(point)}))

    return derivative(function, x, order)


def derivative(function: Callable[[Any], Any], point: Any, order: Any) -> Any:
    from exactrisk.numbers.derivative import derivative_at

    if (order := integer(order, "order", least=0)) > HIGHEST_ORDER:
        raise LimitError(f"the order of this derivative is past the limit of {HIGHEST_ORDER:,}")
    return derivative_at(function, numbers.number(point, "x"), order)
