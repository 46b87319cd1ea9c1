"""An antiderivative of a function that a user wrote: by rule, or else proposed and checked."""

from __future__ import annotations

import math
from functools import lru_cache

from exactrisk.calculus.antiderivatives import antiderivative
from exactrisk.calculus.axis import Axis
from exactrisk.calculus.charts import Charter
from exactrisk.calculus.limits import Extended
from exactrisk.exact.errors import Undecided
from exactrisk.functions.catalogue import side_condition
from exactrisk.terms.term import Expr, Term, node, replaced, subterms, term_for, variables_of
from exactrisk.terms.text import term_text


def primitive(function: Expr, low: Extended, high: Extended, axis: Axis) -> Expr:
    """An antiderivative that is smooth between the two ends."""
    if (found := antiderivative(function, low, high, axis)) is not None:
        return found
    found = _in_logarithm(function, axis) or _proposed(function, axis.x)
    if found is not None and not _has_its_constants(found, axis):
        # A generic answer fails at a special value of a parameter, where the function is simpler.
        values = {y: axis.facts.solved(y) for y in map(term_for, variables_of(function))}
        if (special := replaced(function, values)) is not function:
            return primitive(axis.simplified(special), low, high, axis)
    elif (
        found is not None
        and axis.is_zero(axis.slope(found) - function)
        and [part.value for part in Charter(axis, low, high).defined_parts(found)] == [True]
    ):
        return found
    raise Undecided(
        f"no antiderivative of {term_text(function, width=80)} was found, "
        "so its integral is not known exactly"
    )


def _has_its_constants(function: Expr, axis: Axis) -> bool:
    """Whether the parts without x are defined, as 1/a is not at a = 0."""
    needed = filter(None, map(side_condition, subterms(function)))
    return all(axis.facts.holds(each) for each, _ in needed if not axis.varies(each))


def _in_logarithm(function: Expr, axis: Axis) -> Expr | None:
    """An antiderivative by the substitution x = exp(u), as for a lognormal density."""
    logarithm, exponential = node("log", axis.x), node("exp", axis.x)
    if logarithm not in subterms(function):
        return None
    in_u = replaced(function, {logarithm: axis.x, axis.x: exponential}) * exponential
    found = antiderivative(axis.simplified(in_u), -math.inf, math.inf, axis)
    return None if found is None else axis.at(found, logarithm)


@lru_cache(maxsize=256)
def _proposed(function: Expr, x: Term) -> Expr | None:
    """sympy's antiderivative, if the term language can write it. It is not to be trusted."""
    import sympy

    from exactrisk.algebra.closed_form import from_sympy, to_sympy

    variables = {each.name: term_for(each) for each in variables_of(function)}
    formula = to_sympy(function)
    if formula is None or len(variables) < len(variables_of(function)):
        return None
    try:
        found = sympy.integrate(formula, sympy.Symbol(x.data.name), conds="none", meijerg=False)
        return from_sympy(found, variables)
    except (KeyError, NotImplementedError, sympy.PolynomialError):
        return None
