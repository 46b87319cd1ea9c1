"""Derivatives and one-sided limits in x."""

from __future__ import annotations

from exactrisk.algebra.balls import ball
from exactrisk.calculus.differentiation import derivative
from exactrisk.calculus.forms import X, constant, term_at, varies
from exactrisk.calculus.limits import limit
from exactrisk.exact.balls import precision
from exactrisk.numbers.assumptions import IN_FORCE
from exactrisk.numbers.number import End, term_of
from exactrisk.terms.term import Expr, variables_of


def slope(function: Expr) -> Expr:
    return derivative(function, X.data)


def limit_at(function: Expr, end: End, side: int) -> End:
    """Of a smooth function, from above (`side` 1) or from below (-1)."""
    if not varies(function):
        return constant(function)
    if not isinstance(end, float) and _is_seen_defined(value := term_at(function, end)):
        return constant(value)
    found = limit(function, X.data, end if isinstance(end, float) else term_of(end), side, IN_FORCE)
    return found if isinstance(found, float) else constant(found)


def _is_seen_defined(value: Expr) -> bool:
    if variables_of(value):
        return False
    with precision(64):
        return ball(value).is_finite()
