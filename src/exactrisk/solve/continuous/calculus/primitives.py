"""The antiderivative of a density that a user has written: by rule, or else proposed and checked."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from typing import Any

from exactrisk.exact.errors import Undecided
from exactrisk.model.families import End
from exactrisk.solve.continuous.calculus.antiderivatives import antiderivative
from exactrisk.solve.continuous.calculus.charts import sign_chart
from exactrisk.solve.continuous.calculus.functions import X, is_identically_zero, varies
from exactrisk.solve.continuous.calculus.limits import slope
from exactrisk.solve.continuous.calculus.stretches import Stretch
from exactrisk.terms.term import PI, Expr, Term, node, subterms, variables_of
from exactrisk.terms.text import term_text

_SAME_NAMES = ("exp", "log", "tanh", "atanh", "atan", "erf")


def primitive(function: Expr, low: End, high: End) -> Expr:
    """An antiderivative that is smooth between the two ends."""
    if (found := antiderivative(function, low, high)) is not None:
        return found
    found = _proposed(function)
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


def defined_parts(function: Expr, low: End, high: End) -> list[Stretch[bool]]:
    """Stretches without a singularity inside, and whether the function is defined on each."""
    parts = [Stretch(low, high, True)]
    for term in subterms(function):  # inner ones first, so each guard is defined where it is read
        for guarded, signs in _guards(term) if varies(term) else []:
            parts = [
                Stretch(start, end, sign in signs)
                for part in parts
                for start, end, sign in (
                    sign_chart(guarded, part.low, part.high) if part.value else [part]
                )
            ]
    return parts


def _guards(term: Term) -> list[tuple[Expr, tuple[int, ...]]]:
    match term.op, term.args:
        case "div", (_, divisor):
            return [(divisor, (-1, 1))]
        case "pow", (base, Fraction(denominator=1) as power):
            return [] if power >= 0 else [(base, (-1, 1))]
        case "pow" | "sqrt" | "log", (argument, *_):
            return [(argument, (1,))]
        case "atanh", (argument,):
            return [(1 - argument**2, (1,))]
    return []


@lru_cache(maxsize=256)
def _proposed(function: Expr) -> Expr | None:
    """sympy's antiderivative, if the term language can write it. It is not to be trusted."""
    import sympy

    from exactrisk.analysis.closed_form import to_sympy

    variables = {each.name: Term("variable", data=each) for each in variables_of(function)}
    formula = to_sympy(function)
    if formula is None or len(variables) < len(variables_of(function)):
        return None
    x = sympy.Symbol(X.data.name)
    try:
        return _from_sympy(sympy.integrate(formula, x, conds="none", meijerg=False), variables)
    except (KeyError, NotImplementedError, sympy.PolynomialError):
        return None


def _from_sympy(formula: Any, variables: dict[str, Term]) -> Expr:
    """Raises KeyError for what has no term."""
    if formula.is_Rational:
        return Fraction(int(formula.p), int(formula.q))
    if formula.is_Symbol:
        return variables[formula.name]
    args = [_from_sympy(arg, variables) for arg in formula.args]
    name = type(formula).__name__
    if name == "erfc":
        return 1 - node("erf", *args)
    operations = {"Add": "add", "Mul": "mul", "Pow": "pow"} | {op: op for op in _SAME_NAMES}
    constants = {"Pi": PI, "Exp1": node("exp", 1)}
    return constants[name] if name in constants else node(operations[name], *args)
