"""Pieces from the formula of a density, and the ratio of two pieces."""

from __future__ import annotations

from exactrisk.calculus.forms import LogSum, is_rational_function
from exactrisk.calculus.polynomials import as_polynomial, written
from exactrisk.calculus.primitives import primitive
from exactrisk.exact.errors import InputError, Undefined
from exactrisk.laws.line import AXIS, X, defined_parts, limit_at, logarithms, smooth_parts
from exactrisk.laws.pieces import Piece
from exactrisk.numbers.assumptions import simplified
from exactrisk.numbers.number import End, brief_number, extended_term, term_of
from exactrisk.terms.building import product_of, sum_of
from exactrisk.terms.term import Expr, Term, node


def integrated(density: Expr, low: End, high: End) -> list[Piece]:
    """The pieces by antiderivatives. Raises InputError where the formula is no density."""
    pieces = []
    for start, end, formula in smooth_parts(density, low, high):
        for part in defined_parts(formula, start, end):
            if not part.value:
                raise Undefined(f"the density {density} is undefined {place_text(*part[:2])}")
            for left, right, (sign, log_density) in logarithms(formula, part.low, part.high):
                if sign < 0:
                    raise InputError(f"the density {density} is negative {place_text(left, right)}")
                if sign > 0:
                    pieces.append(_piece(left, right, formula, log_density))
    return pieces


def place_text(low: End, high: End) -> str:
    return f"for x between {brief_number(low)} and {brief_number(high)}"


def _piece(low: End, high: End, density: Expr, log_density: Expr) -> Piece:
    function = primitive(density, extended_term(low), extended_term(high), AXIS)
    start, end = limit_at(function, low, 1), limit_at(function, high, -1)
    if isinstance(start, float) or isinstance(end, float):
        raise InputError(f"the density {density} has an infinite integral {place_text(low, high)}")

    def tails(x: Expr) -> tuple[Expr, Expr]:
        return AXIS.at(function, x) - term_of(start), term_of(end) - AXIS.at(function, x)

    return Piece(low, high, density, tails, simplified(term_of(end) - term_of(start)), log_density)


def log_ratio(first: Piece, second: Piece) -> Expr:
    """log(f1/f2), with what the two share cancelled."""
    difference = first.log_density - second.log_density
    if first.is_point or second.is_point:  # there may be thousands, each needed at one x only
        return difference
    return collected(difference)


def collected(function: Expr) -> Expr:
    """A sum of logarithms with like terms gathered, and the rest as a polynomial if it is one."""
    parts = LogSum.of(function, AXIS)
    rest, weights = parts.rest, dict[Term, Expr]()
    for g, weight in parts.weights.items():
        # Two polynomials may be one, written in two ways.
        kin = (h for h in weights if is_rational_function(g / h, AXIS))
        if like := next((h for h in kin if not AXIS.varies(simplified(g / h))), None):
            rest += weight * node("log", simplified(g / like))
            weights[like] = simplified(weights[like] + weight)
        else:
            weights[g] = weight
    polynomial = as_polynomial(rest, AXIS)
    if polynomial is None:
        polynomial = as_polynomial(simplified(rest), AXIS)
    logs = [product_of([weight, node("log", g)]) for g, weight in weights.items()]
    return sum_of([rest if polynomial is None else written(polynomial, X), *logs])
