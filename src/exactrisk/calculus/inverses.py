"""Writing a function in terms of u = K(inner), for a rising function K whose inverse is known."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from exactrisk.calculus.forms import (
    Product,
    X,
    is_identically_zero,
    kernels,
    lcm_of_denominators,
    sign_of,
    varies,
)
from exactrisk.calculus.polynomials import as_polynomial, written
from exactrisk.functions.special import NormalQuantile, Tangent
from exactrisk.numbers.assumptions import simplified
from exactrisk.numbers.number import End, from_term
from exactrisk.terms.building import HALF, ONE, ZERO, raised
from exactrisk.terms.term import PI, Expr, Term, node, replaced, subterms

MOST_POWER = 24  # of u, beyond which a root is hardly ever a closed form


class Substitution(NamedTuple):
    outer: Expr  # the function, with x standing for u
    inner: Expr
    inverse: Callable[[Expr], Expr]  # of K
    range: tuple[End, End]  # of K
    is_power: bool = False  # then `inner` may be 0, where u is at the very end of its range


def substitution(function: Term) -> Substitution | None:
    """The function as a rational function of one K(inner), if it is one."""
    parts = kernels(function)
    if all(part.op == "exp" or (part.op == "pow" and varies(part.args[1])) for part in parts):
        return _of_exponentials(function, parts)
    match parts:
        case [Term(op=op, args=(inner,)) as kernel] if op in _INVERSES:
            outer = replaced(function, {kernel: X})
            return Substitution(outer, inner, *_INVERSES[op], is_power=op == "sqrt")
        case [Term(op="pow", args=(inner, power)) as kernel] if not varies(power):
            side = sign_of(from_term(power))
            outer = replaced(function, {kernel: X**side if side else ONE})
            return Substitution(
                outer, inner, lambda u: node("pow", u, side / power), _POSITIVE, is_power=side > 0
            )
    return _of_roots(function, parts)


def _of_roots(function: Term, parts: list[Term]) -> Substitution | None:
    """Rational powers of x, which must then be positive, are whole powers of one root."""
    products = [Product.of(part).powers for part in parts]
    powers = [each[X] for each in products if list(each) == [X] and isinstance(each[X], Fraction)]
    if len(powers) < len(parts):
        return None
    degree = lcm_of_denominators([power for power in powers if isinstance(power, Fraction)])
    if degree > MOST_POWER:
        return None
    in_u: dict[Term, Expr] = {
        part: raised(X, degree * power) for part, power in zip(parts, powers, strict=True)
    }
    return Substitution(replaced(function, in_u), X, lambda u: u**degree, _POSITIVE, True)


def _of_exponentials(function: Term, parts: list[Term]) -> Substitution | None:
    """Exponents that are rational multiples of one another, up to constants, share a u."""
    shifts, shapes = zip(*(_without_constant(Product.of(p).exponent) for p in parts), strict=True)
    ratios = [simplified(shape / shapes[0]) for shape in shapes] if varies(shapes[0]) else []
    multiples = [ratio for ratio in ratios if isinstance(ratio, Fraction)]
    if len(multiples) < len(parts):
        return None
    scale = lcm_of_denominators(multiples)
    if scale * max(map(abs, multiples)) > MOST_POWER:
        return None
    in_u: dict[Term, Expr] = {
        part: node("exp", shift) * raised(X, scale * multiple)
        for part, shift, multiple in zip(parts, shifts, multiples, strict=True)
    }
    return Substitution(replaced(function, in_u), shapes[0] / scale, *_INVERSES["exp"])


def _without_constant(exponent: Expr) -> tuple[Expr, Expr]:
    if not (coefficients := as_polynomial(exponent)):
        return ZERO, exponent
    return coefficients[0], written([ZERO, *coefficients[1:]])


def _undone(op: str, value: Expr, simple: list[Expr], inverse: Callable[[Expr], Expr]) -> Expr:
    """The inverse at a value: one of a few simple points, or an argument that the value shows."""
    shown = [term.args[0] for term in subterms(value) if term.op == op]
    for point in [*simple, *shown]:
        for proposal in (point, -point):
            if is_identically_zero(node(op, proposal) - value):
                return proposal
    return inverse(value)


def _quantile(chance: Expr) -> Expr:
    def by_lower_tail(chance: Expr) -> Expr:
        """One quantile serves both tails, and the lower keeps its digits."""
        if isinstance(chance, Fraction) and chance > HALF:
            return -NormalQuantile()(1 - chance)
        return NormalQuantile()(chance)

    return _undone("Phi", chance, [ZERO], by_lower_tail)


def _tangent(angle: Expr) -> Expr:
    root2, root3 = node("sqrt", 2), node("sqrt", 3)
    slopes: list[Expr] = [ZERO, ONE, root3, 1 / root3, root2 - 1, root2 + 1, 2 - root3, 2 + root3]
    return _undone("atan", angle, slopes, Tangent())


_POSITIVE, _LINE = (ZERO, math.inf), (-math.inf, math.inf)
_INVERSES: dict[str, tuple[Callable[[Expr], Expr], tuple[End, End]]] = {
    "exp": (lambda u: node("log", u), _POSITIVE),
    "log": (lambda u: node("exp", u), _LINE),
    "sqrt": (lambda u: u**2, _POSITIVE),
    "tanh": (lambda u: node("atanh", u), (-ONE, ONE)),
    "atanh": (lambda u: node("tanh", u), _LINE),
    "atan": (_tangent, (from_term(-PI / 2), from_term(PI / 2))),
    "Phi": (_quantile, (ZERO, ONE)),
    "erf": (lambda u: _quantile(simplified((1 + u) / 2)) / node("sqrt", 2), (-ONE, ONE)),
}
