"""The real zeros of a polynomial in x, and its signs between them."""

from __future__ import annotations

import math
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from flint import fmpq_poly

from exactrisk.calculus.axis import Axis
from exactrisk.calculus.limits import Extended
from exactrisk.calculus.polynomials import Coefficients, of_true_degree, quadratic_root, written
from exactrisk.calculus.roots import root_term
from exactrisk.calculus.stretches import Stretch, cut_at
from exactrisk.exact.balls import endpoints, precision
from exactrisk.exact.rationals import simplest, to_flint
from exactrisk.terms.building import ZERO
from exactrisk.terms.term import Expr, node

ISOLATED_DEGREE = 400


class _Zero(NamedTuple):
    point: Expr
    is_crossed: bool = True


def polynomial_chart(
    polynomial: Coefficients, low: Extended, high: Extended, axis: Axis, may_isolate: bool
) -> list[Stretch[int]] | None:
    """The signs of a polynomial; None if its zeros have no closed form and are not isolated."""
    if not (polynomial := of_true_degree(polynomial, axis)):
        return [Stretch(low, high, 0)]
    lead = axis.sign(polynomial[-1])
    zeros = _in_closed_form(polynomial, axis)
    if zeros is None and may_isolate:
        zeros = _isolated(polynomial, lead, axis)
    if zeros is None:
        return None
    signs = [lead]
    for zero in reversed(zeros):
        signs.insert(0, -signs[0] if zero.is_crossed else signs[0])
    return cut_at([zero.point for zero in zeros], signs, low, high, axis.holds)


def _in_closed_form(polynomial: Coefficients, axis: Axis) -> list[_Zero] | None:
    """The zeros, in order, of a polynomial of degree at most 2 in some power of x."""
    power = math.gcd(*(k for k, each in enumerate(polynomial) if each != ZERO)) or 1
    match polynomial[::power]:
        case [_]:
            return []
        case [b, a]:
            zeros = [_Zero(axis.simplified(-b / a))]
        case [c, b, a]:
            spread = axis.sign(axis.simplified((b / (2 * a)) ** 2 - c / a))
            sides = {1: (-1, 1), 0: (0,), -1: ()}[spread]
            zeros = [_Zero(axis.simplified(quadratic_root(c, b, a, s)), s != 0) for s in sides]
        case _:
            return None
    return zeros if power == 1 else _roots_of(zeros, power, axis)


def _roots_of(zeros: list[_Zero], power: int, axis: Axis) -> list[_Zero]:
    """The zeros in x, from those in x^power."""
    below: list[_Zero] = []
    above: list[_Zero] = []
    for point, is_crossed in zeros:
        side = axis.sign(point)
        size = node("pow", side * point, Fraction(1, power))
        if not side:
            above.append(_Zero(ZERO, is_crossed and power % 2 == 1))
        elif power % 2:
            above.append(_Zero(axis.simplified(side * size), is_crossed))
        elif side > 0:
            below.insert(0, _Zero(axis.simplified(-size), is_crossed))
            above.append(_Zero(axis.simplified(size), is_crossed))
    return below + above


def _isolated(polynomial: Coefficients, lead: int, axis: Axis) -> list[_Zero] | None:
    """The zeros, in order, of a polynomial with rational coefficients and no repeated factor."""
    rationals = [to_flint(each) for each in polynomial if isinstance(each, Fraction)]
    if not len(polynomial) == len(rationals) <= ISOLATED_DEGREE + 1:
        return None
    exact = fmpq_poly(rationals)
    if exact.gcd(exact.derivative()).degree() > 0:
        return None
    with precision(64):
        roots: Any = exact.complex_roots()
    spans = sorted(endpoints(root.real) for root, _ in roots if root.imag.is_zero())
    gaps = (after[0] - before[1] for before, after in pairwise(spans))
    margin = min(Fraction(1, 100), *gaps, Fraction(1)) / 3
    function, zeros = written(polynomial, axis.x), []
    for later, (lower, upper) in enumerate(reversed(spans)):
        rising = function if lead * (-1) ** later > 0 else -function
        ends = simplest(lower - margin, lower), simplest(upper, upper + margin)
        zeros.append(_Zero(root_term(rising, axis.x, *ends)))
    return zeros[::-1]
