"""Side conditions: where each operation is defined."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from exactrisk.terms.term import Expr, Kind, Term, node, subterms


class SideCondition(NamedTuple):
    condition: Term
    failure: str  # what has happened where the condition is false


def arithmetic_condition(term: Term) -> SideCondition | None:
    """What a quotient or a power needs of its arguments."""
    match term.op, term.args:
        case "div", (_, divisor):
            return SideCondition(node("!=", divisor, 0), "division by zero")
        case "pow", (base, exponent):
            return _power_condition(base, exponent)
    return None


def _power_condition(base: Expr, exponent: Expr) -> SideCondition | None:
    """0^0 is 1, and a negative base takes whole exponents only."""
    if is_whole(exponent):
        nonzero = node("!=", base, 0)
        if isinstance(exponent, Term):
            nonzero = node("or", nonzero, node(">=", exponent, 0))
        elif exponent >= 0:
            return None
        return SideCondition(nonzero, "zero to a negative power")
    failure = "a fractional power of a negative number, or a negative power of zero"
    if isinstance(exponent, Fraction):
        return SideCondition(node(">=" if exponent > 0 else ">", base, 0), failure)
    whole = node("=", exponent, node("floor", exponent))  # as n*(n + 1)/2 is, but not by its form
    if isinstance(base, Fraction) and base < 0:
        return SideCondition(whole, failure)
    allowed = [node(">", base, 0), node("and", node(">=", base, 0), node(">=", exponent, 0))]
    if isinstance(base, Term):
        allowed.append(node("and", node("<", base, 0), whole))
    return SideCondition(node("or", *allowed), failure)


def is_whole(expr: Expr) -> bool:
    """Whether the form of the expression alone makes it an integer."""
    if isinstance(expr, Fraction):
        return expr.denominator == 1
    return all(_keeps_whole(term) for term in subterms(expr, is_leaf=_rounds))


def _rounds(term: Term) -> bool:
    return term.op in ("floor", "ceil", "sign")


def _keeps_whole(term: Term) -> bool:
    if term.op == "variable":
        return term.data.kind is Kind.INTEGER
    if term.op == "pow":
        is_closed = isinstance(term.args[1], Fraction) and term.args[1] >= 0
    else:
        is_closed = term.op in ("add", "sub", "mul", "neg", "abs", "min", "max")
    constants = (arg for arg in term.args if isinstance(arg, Fraction))
    return _rounds(term) or (is_closed and all(arg.denominator == 1 for arg in constants))
