"""Writing a function in terms of u = K(inner), for a rising function K whose inverse is known."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from exactrisk.calculus.axis import Axis
from exactrisk.calculus.forms import Product, kernels, lcm_of_denominators
from exactrisk.calculus.limits import Extended
from exactrisk.calculus.polynomials import as_polynomial, written
from exactrisk.functions.special import NormalQuantile, Tangent
from exactrisk.terms.building import HALF, ONE, ZERO, raised
from exactrisk.terms.term import PI, Expr, Term, node, replaced, subterms

MOST_POWER = 24  # of u, beyond which a root is hardly ever a closed form


class Substitution(NamedTuple):
    outer: Expr  # the function, with x standing for u
    inner: Expr
    inverse: Callable[[Expr], Expr]  # of K
    range: tuple[Extended, Extended]  # of K
    is_power: bool = False  # then `inner` may be 0, where u is at the very end of its range


def substitution(function: Term, axis: Axis) -> Substitution | None:
    """The function as a rational function of one K(inner), if it is one."""
    if (parts := kernels(function, axis)) == [axis.x]:
        return None
    if all(part.op == "exp" or (part.op == "pow" and axis.varies(part.args[1])) for part in parts):
        return _of_exponentials(function, parts, axis)
    match parts:
        case [Term(op=op, args=(inner,)) as kernel] if op in _INVERSES:
            outer, (inverse, values) = replaced(function, {kernel: axis.x}), _INVERSES[op]
            return Substitution(outer, inner, partial(inverse, axis), values, is_power=op == "sqrt")
        case [Term(op="pow", args=(inner, power)) as kernel] if not axis.varies(power):
            side = axis.sign(power)
            outer = replaced(function, {kernel: axis.x**side if side else ONE})
            return Substitution(
                outer, inner, lambda u: node("pow", u, side / power), _POSITIVE, is_power=side > 0
            )
    return _of_roots(function, parts, axis)


def _of_roots(function: Term, parts: list[Term], axis: Axis) -> Substitution | None:
    """Rational powers of x, which must then be positive, are whole powers of one root."""
    products = [Product.of(part, axis).powers for part in parts]
    powers = [
        each[axis.x]
        for each in products
        if list(each) == [axis.x] and isinstance(each[axis.x], Fraction)
    ]
    if len(powers) < len(parts):
        return None
    degree = lcm_of_denominators([power for power in powers if isinstance(power, Fraction)])
    if degree > MOST_POWER:
        return None
    in_u: dict[Term, Expr] = {
        part: raised(axis.x, degree * power) for part, power in zip(parts, powers, strict=True)
    }
    return Substitution(replaced(function, in_u), axis.x, lambda u: u**degree, _POSITIVE, True)


def _of_exponentials(function: Term, parts: list[Term], axis: Axis) -> Substitution | None:
    """Exponents that are rational multiples of one another, up to constants, share a u."""
    shifts, shapes = zip(
        *(_without_constant(Product.of(p, axis).exponent, axis) for p in parts), strict=True
    )
    ratios = (
        [axis.simplified(shape / shapes[0]) for shape in shapes] if axis.varies(shapes[0]) else []
    )
    multiples = [ratio for ratio in ratios if isinstance(ratio, Fraction)]
    if len(multiples) < len(parts):
        return None
    scale = lcm_of_denominators(multiples)
    if scale * max(map(abs, multiples)) > MOST_POWER:
        return None
    in_u: dict[Term, Expr] = {
        part: node("exp", shift) * raised(axis.x, scale * multiple)
        for part, shift, multiple in zip(parts, shifts, multiples, strict=True)
    }
    return Substitution(
        replaced(function, in_u), shapes[0] / scale, partial(node, "log"), _POSITIVE
    )


def _without_constant(exponent: Expr, axis: Axis) -> tuple[Expr, Expr]:
    if not (coefficients := as_polynomial(exponent, axis)):
        return ZERO, exponent
    return coefficients[0], written([ZERO, *coefficients[1:]], axis.x)


def _undone(
    axis: Axis, op: str, value: Expr, simple: list[Expr], inverse: Callable[[Expr], Expr]
) -> Expr:
    """The inverse at a value: one of a few simple points, or an argument that the value shows."""
    shown = [term.args[0] for term in subterms(value) if term.op == op]
    for point in [*simple, *shown]:
        for proposal in (point, -point):
            if axis.is_zero(node(op, proposal) - value):
                return proposal
    return inverse(value)


def _quantile(axis: Axis, chance: Expr) -> Expr:
    def by_lower_tail(chance: Expr) -> Expr:
        """One quantile serves both tails, and the lower keeps its digits."""
        if isinstance(chance, Fraction) and chance > HALF:
            return -NormalQuantile()(1 - chance)
        return NormalQuantile()(chance)

    return _undone(axis, "Phi", chance, [ZERO], by_lower_tail)


def _tangent(axis: Axis, angle: Expr) -> Expr:
    root2, root3 = node("sqrt", 2), node("sqrt", 3)
    slopes: list[Expr] = [ZERO, ONE, root3, 1 / root3, root2 - 1, root2 + 1, 2 - root3, 2 + root3]
    return _undone(axis, "atan", angle, slopes, Tangent())


_POSITIVE, _LINE = (ZERO, math.inf), (-math.inf, math.inf)
_INVERSES: dict[str, tuple[Callable[[Axis, Expr], Expr], tuple[Extended, Extended]]] = {
    "log": (lambda axis, u: node("exp", u), _LINE),
    "sqrt": (lambda axis, u: u**2, _POSITIVE),
    "tanh": (lambda axis, u: node("atanh", u), (-ONE, ONE)),
    "atanh": (lambda axis, u: node("tanh", u), _LINE),
    "atan": (_tangent, (-PI / 2, PI / 2)),
    "Phi": (_quantile, (ZERO, ONE)),
    "erf": (
        lambda axis, u: _quantile(axis, axis.simplified((1 + u) / 2)) / node("sqrt", 2),
        (-ONE, ONE),
    ),
}
