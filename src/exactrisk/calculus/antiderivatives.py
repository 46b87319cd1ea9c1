"""Integrals in closed form. Each rule is a line of the usual table."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from exactrisk.calculus import polynomials
from exactrisk.calculus.axis import Axis
from exactrisk.calculus.forms import Product, summands
from exactrisk.calculus.limits import Extended
from exactrisk.calculus.polynomials import Coefficients, as_polynomial, true_polynomial, written
from exactrisk.functions.gamma import GAMMA
from exactrisk.functions.tails import GAMMA_LOWER
from exactrisk.terms.building import HALF, ONE, ZERO, product_of, raised, sum_of
from exactrisk.terms.term import PI, Expr, Term, node, subterms


def antiderivative(function: Expr, low: Extended, high: Extended, axis: Axis) -> Expr | None:
    """A function with this derivative that is smooth between the ends, if a rule gives one."""
    # The rules take b^x to be exp(x*log(b)), which 0^x is not.
    bases = (t.args[0] for t in subterms(function) if t.op == "pow" and axis.varies(t.args[1]))
    if any(axis.varies(base) or axis.sign(base) <= 0 for base in bases):
        return None
    parts, inside = [], axis.inner_point(low, high)
    for summand in summands(function, axis):
        if (part := _of_product(Product.of(summand, axis), inside, axis)) is None:
            return None
        parts.append(part)
    return sum_of(parts)


def _of_product(product: Product, inside: Expr, axis: Axis) -> Expr | None:
    """The antiderivative of a polynomial times an exponential, one other power, and its log."""
    weight: Coefficients = [product.coefficient]
    others: list[tuple[Term, Expr]] = []
    for base, power in product.powers.items():
        is_whole = isinstance(power, Fraction) and power.denominator == 1 and power > 0
        if is_whole and (factor := as_polynomial(raised(base, power), axis)) is not None:
            weight = polynomials.times(weight, factor)
        else:
            others.append((base, power))
    others.sort(key=lambda factor: factor[0].op == "log")
    weight, exponent = polynomials.reduced(weight, axis), true_polynomial(product.exponent, axis)
    if exponent is None or len(exponent) > 3:
        return None
    if not weight:
        return ZERO
    if is_constant := len(exponent) <= 1:
        weight = polynomials.times(weight, [node("exp", written(exponent, axis.x))])
    match others:
        case [] if is_constant:
            return written(polynomials.integrated(weight, axis), axis.x)
        case [] if len(exponent) == 2 or axis.sign(exponent[2]) < 0:
            return of_exponential(weight, exponent, axis).function
        case [(Term(op="log", args=(argument,)), 1)] if is_constant:
            return _of_logarithm(weight, argument, inside, axis)
        case [(base, power), (Term(op="log", args=(argument,)), 1)] if argument is base:
            return _of_power_and_logarithm(weight, base, power, axis) if is_constant else None
        case [(base, power)] if (inner := true_polynomial(base, axis)) is not None:
            return _of_power(weight, inner, power, exponent, inside, axis)
    return None


class ByParts(NamedTuple):
    """An antiderivative of polynomial*exp(polynomial): decaying + height*Phi(argument)."""

    decaying: Expr
    height: Expr = ZERO
    argument: Expr = ZERO

    @property
    def function(self) -> Expr:
        return sum_of([self.decaying, product_of([self.height, node("Phi", self.argument)])])

    def between(self, low: Extended, high: Extended, axis: Axis) -> Expr:
        """The integral, if it is known to converge."""

        def at(end: Extended) -> Expr:
            if isinstance(end, float):
                return self.height if end > 0 else ZERO
            return axis.at(self.function, end)

        return at(high) - at(low)


def of_exponential(weight: Coefficients, exponent: Coefficients, axis: Axis) -> ByParts:
    """The antiderivative by parts, for an exponent that is linear, or quadratic and concave."""
    rate = polynomials.differentiated(exponent, axis)
    found: Coefficients = []
    while len(weight) >= len(rate):
        part, remainder = polynomials.divided(weight, rate, axis)
        found = polynomials.plus(found, part)
        lost = polynomials.times([-ONE], polynomials.differentiated(part, axis))
        weight = polynomials.reduced(polynomials.plus(remainder, lost), axis)
    decaying = product_of([written(found, axis.x), node("exp", written(exponent, axis.x))])
    if not weight:
        return ByParts(decaying)
    c, b, a = exponent
    height = weight[0] * node("sqrt", -PI / a) * node("exp", c - b**2 / (4 * a))
    return ByParts(decaying, height, (axis.x + b / (2 * a)) * node("sqrt", -2 * a))


def _of_logarithm(weight: Coefficients, argument: Expr, inside: Expr, axis: Axis) -> Expr | None:
    """The antiderivative by parts. The factor before the logarithm has its argument's zero."""
    if (inner := true_polynomial(argument, axis)) is None:
        return None
    front = polynomials.integrated(weight, axis)
    if len(inner) == 2:
        front = polynomials.plus(front, [-axis.at(written(front, axis.x), -inner[0] / inner[1])])
    rest = polynomials.reduced(
        polynomials.times(front, polynomials.differentiated(inner, axis)), axis
    )
    correction = _of_power(rest, inner, -ONE, [], inside, axis)
    return (
        None if correction is None else written(front, axis.x) * node("log", argument) - correction
    )


def _of_power_and_logarithm(weight: Coefficients, u: Term, power: Expr, axis: Axis) -> Expr | None:
    """The antiderivative of weight * u^power * log(u), for a linear u."""
    line = true_polynomial(u, axis) or []
    if len(line) != 2:
        return None
    parts: list[Expr] = []
    for k, each in enumerate(polynomials.shifted(weight, -line[0] / line[1], 1 / line[1], axis)):
        shape, logarithm = axis.simplified(power + k + 1), node("log", u)
        if axis.sign(shape) == 0:
            parts.append(each * logarithm**2 / 2)
        else:
            parts.append(each * raised(u, shape) * (logarithm - 1 / shape) / shape)
    return sum_of(parts) / line[1]


def _of_power(
    weight: Coefficients,
    base: Coefficients,
    power: Expr,
    exponent: Coefficients,
    inside: Expr,
    axis: Axis,
) -> Expr | None:
    if len(base) == 2 and len(exponent) <= 2:
        origin, unit = -base[0] / base[1], 1 / base[1]  # x = origin + unit*u, where u is the base
        rate = polynomials.shifted(exponent, origin, unit, axis) if len(exponent) == 2 else None
        parts = []
        for k, each in enumerate(polynomials.shifted(weight, origin, unit, axis)):
            if each != ZERO:
                part = _of_monomial(
                    axis.simplified(power + k + 1), written(base, axis.x), rate, inside, axis
                )
                if part is None:
                    return None
                parts.append(unit * each * part)
        return sum_of(parts)
    if len(base) == 3 and len(exponent) <= 1 and isinstance(power, Fraction):
        return _of_quadratic(weight, base, power, axis)
    return None


def _of_monomial(
    shape: Expr, u: Expr, exponent: Coefficients | None, inside: Expr, axis: Axis
) -> Expr | None:
    """The antiderivative of u^(shape - 1), or of that times exp(a - rate*u), in u."""
    if exponent is None:
        if axis.sign(shape) != 0:
            return raised(u, shape) / shape
        return node("log", u if axis.sign(axis.at(u, inside)) > 0 else -u)
    a, rate = exponent[0], -exponent[1]
    if not all(axis.sign(each) > 0 for each in (shape, rate, axis.at(u, inside))):
        return None
    if isinstance(shape, Fraction) and shape.denominator == 2:
        # u = v^2 leaves v^(2*shape - 1)*exp(-rate*v^2).
        weight: Coefficients = [*[ZERO] * int(2 * shape - 1), 2 * ONE]
        return axis.at(of_exponential(weight, [a, ZERO, -rate], axis).function, node("sqrt", u))
    whole = node("exp", a) * GAMMA(shape) / raised(rate, shape)
    return whole * GAMMA_LOWER(shape, rate * u)


def _of_quadratic(
    weight: Coefficients, base: Coefficients, power: Fraction, axis: Axis
) -> Expr | None:
    """The antiderivative for a quadratic without zeros, to a negative multiple of 1/2."""
    c, b, a = base
    u = axis.x + b / (2 * a)
    width = axis.simplified(c / a - (b / (2 * a)) ** 2)  # base = a*(u^2 + width)
    if power > 0 or power.denominator > 2 or not (axis.sign(a) > 0 and axis.sign(width) > 0):
        return None
    square = u**2 + width

    def of(k: int, p: Fraction) -> Expr:
        """The antiderivative of u^k*(u^2 + width)^p."""
        if k >= 2:
            return of(k - 2, p + 1) - width * of(k - 2, p)
        if k == 1:
            return node("log", square) / 2 if p == -1 else raised(square, p + 1) / (2 * p + 2)
        if p == -1:
            return node("atan", u / node("sqrt", width)) / node("sqrt", width)
        if p == -HALF:
            return node("log", u + node("sqrt", square))
        if p > -HALF:
            lower = 2 * p * width * of(0, p - 1) if p else ZERO
            return (u * raised(square, p) + lower) / (2 * p + 1)
        higher = (2 * p + 3) * of(0, p + 1) if 2 * p + 3 else ZERO
        return (higher - u * raised(square, p + 1)) / ((2 * p + 2) * width)

    in_u = polynomials.shifted(weight, -b / (2 * a), ONE, axis)
    parts = [each * of(k, power) for k, each in enumerate(in_u) if each != ZERO]
    return raised(a, power) * sum_of(parts)
