"""The antiderivative of a density that a user wrote: by rule, or else proposed and checked."""

from __future__ import annotations

import math
from functools import lru_cache

from exactrisk.calculus.antiderivatives import antiderivative
from exactrisk.calculus.charts import defined_parts
from exactrisk.calculus.ends import slope
from exactrisk.calculus.forms import X, composed, is_identically_zero
from exactrisk.exact.errors import Undecided
from exactrisk.numbers.assumptions import simplified
from exactrisk.numbers.number import End
from exactrisk.terms.term import Expr, Term, node, replaced, subterms, variables_of
from exactrisk.terms.text import term_text


def primitive(function: Expr, low: End, high: End) -> Expr:
    """An antiderivative that is smooth between the two ends."""
    if (found := antiderivative(function, low, high)) is not None:
        return found
    found = _in_logarithm(function) or _proposed(function)
    if (
        found is not None
        and is_identically_zero(slope(found) - function)
        and [part.value for part in defined_parts(found, low, high)] == [True]
    ):
        return found
    raise Undecided(
        f"no antiderivative of {term_text(function, width=80)} was found, "
        "so its integral is not known exactly"
    )


def _in_logarithm(function: Expr) -> Expr | None:
    """By the substitution x = exp(u), as for a lognormal density."""
    logarithm, exponential = node("log", X), node("exp", X)
    if logarithm not in subterms(function):
        return None
    in_u = simplified(replaced(function, {logarithm: X, X: exponential}) * exponential)
    found = antiderivative(in_u, -math.inf, math.inf)
    return None if found is None else composed(found, logarithm)


@lru_cache(maxsize=256)
def _proposed(function: Expr) -> Expr | None:
    """sympy's antiderivative, if the term language can write it. It is not to be trusted."""
    import sympy

    from exactrisk.algebra.closed_form import from_sympy, to_sympy

    variables = {each.name: Term("variable", data=each) for each in variables_of(function)}
    formula = to_sympy(function)
    if formula is None or len(variables) < len(variables_of(function)):
        return None
    x = sympy.Symbol(X.data.name)
    try:
        return from_sympy(sympy.integrate(formula, x, conds="none", meijerg=False), variables)
    except (KeyError, NotImplementedError, sympy.PolynomialError):
        return None
