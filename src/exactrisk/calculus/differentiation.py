"""The derivative of a term, and the conditions under which it is one."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from exactrisk.algebra.signs import NOT_ZERO, POSITIVE, Signs
from exactrisk.exact.errors import Undecided
from exactrisk.terms.term import PI, Expr, Term, Variable, node, subterms, variables_of

_ZERO, _ONE = Fraction(0), Fraction(1)
_SMOOTH = ("variable", "add", "sub", "mul", "neg", "exp", "tanh", "atan", "erf", "Phi", "implicit")


class Proviso(NamedTuple):
    """A term is smooth where `argument` has one of these signs."""

    argument: Expr
    signs: Signs


def derivative(expr: Expr, variable: Variable) -> Expr:
    """The derivative by the usual rules, not simplified. It holds where `provisos` do.

    Raises Undecided for a function whose derivative is not known.
    """
    slopes: dict[Expr, Expr] = {}
    for term in _varying(expr, variable):
        parts = [
            _times(_partial(term, index), slopes[arg])
            for index, arg in enumerate(term.args)
            if variable in variables_of(arg)
        ]
        slopes[term] = Term("add", parts) if len(parts) > 1 else parts[0] if parts else _ONE
    return slopes.get(expr, _ZERO)


def provisos(expr: Expr, variable: Variable) -> Iterator[Proviso]:
    """What makes the term smooth in the variable, for its inner parts first."""
    for term in _varying(expr, variable):
        for proviso in own_provisos(term):
            if term.op != "div" or variable in variables_of(proviso.argument):
                yield proviso


def own_provisos(term: Term) -> list[Proviso]:
    """What makes the term's own operation smooth. Raises Undecided if nothing is known to."""
    match term.op, term.args:
        case ("div", (_, x)) | ("abs" | "sign", (x,)):
            return [Proviso(x, NOT_ZERO)]
        case "pow", (x, Fraction() as exponent) if exponent.denominator == 1:
            return [Proviso(x, NOT_ZERO)] if exponent < 0 else []
        case "sqrt" | "log" | "pow", (x, *_):
            return [Proviso(x, POSITIVE)]
        case "atanh", (x,):
            return [Proviso(1 - x * x, POSITIVE)]
        case op, _ if op in _SMOOTH:
            return []
    raise Undecided(f"{term.op} has no derivative that holds throughout")


def _varying(expr: Expr, variable: Variable) -> Iterator[Term]:
    terms = subterms(expr, lambda term: variable not in term.variables)
    return (term for term in terms if variable in term.variables)


def _times(left: Expr, right: Expr) -> Expr:
    return right if left == 1 else left if right == 1 else left * right


def _partial(term: Term, index: int) -> Expr:
    x = term.args[0]
    match term.op, index:
        case ("add", _) | ("sub", 0):
            return _ONE
        case ("neg", _) | ("sub", 1):
            return -_ONE
        case "mul", _:
            return node("mul", *term.args[:index], *term.args[index + 1 :] or [1])
        case "div", 0:
            return node("div", 1, term.args[1])
        case "div", 1:
            return -term / term.args[1]
        case "pow", 0:
            exponent = term.args[1]
            return exponent * node("pow", x, exponent - 1) if exponent != 0 else _ZERO
        case "pow", 1:
            return term * node("log", x)
        case "sqrt", _:
            return 1 / (2 * term)
        case "exp", _:
            return term
        case "log", _:
            return 1 / x
        case "tanh", _:
            return 1 - term**2
        case "atanh", _:
            return 1 / (1 - x * x)
        case "atan", _:
            return 1 / (1 + x * x)
        case "erf", _:
            return 2 * node("exp", -x * x) / node("sqrt", PI)
        case "Phi", _:
            return node("exp", -x * x / 2) / node("sqrt", 2 * PI)
        case "abs", _:
            return x / term
        case "sign", _:
            return _ZERO
        case "implicit", _ if (known := term.data.partial(index, term.args)) is not None:
            partial: Expr = known
            return partial
    raise Undecided(f"the derivative of {term} is not known")
