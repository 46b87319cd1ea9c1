"""Derivatives and one-sided limits in x."""

from __future__ import annotations

from exactrisk.analysis.balls import ball, precision
from exactrisk.analysis.differentiation import derivative
from exactrisk.analysis.limits import limit
from exactrisk.analysis.number import term_of
from exactrisk.model.families import End
from exactrisk.solve.continuous.calculus.functions import X, constant, term_at, varies
from exactrisk.terms.term import Expr, variables_of


def slope(function: Expr) -> Expr:
    return derivative(function, X.data)


def limit_at(function: Expr, end: End, side: int) -> End:
    """Of a smooth function, from above (`side` 1) or from below (-1)."""
    if not varies(function):
        return constant(function)
    if not isinstance(end, float) and _is_seen_defined(value := term_at(function, end)):
        return constant(value)
    found = limit(function, X.data, end if isinstance(end, float) else term_of(end), side)
    return found if isinstance(found, float) else constant(found)


def _is_seen_defined(value: Expr) -> bool:
    if variables_of(value):
        return False
    with precision(64):
        return ball(value).is_finite()
