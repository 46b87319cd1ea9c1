"""All the zeros of a smooth function of one variable on an open interval.

A polynomial has its roots isolated exactly. For any other sum f, take a part g of it for which
f'g - fg' is simpler than f. Between the zeros of g and of f'g - fg', the quotient f/g is strictly
monotone, so f has at most one zero there, and the values or limits at the two ends tell if it has.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cmp_to_key
from itertools import pairwise
from typing import Any, NamedTuple

from flint import fmpq, fmpq_poly

from exactrisk.algebra.effort import attempt, step
from exactrisk.algebra.polynomials import Polynomial, atoms_of
from exactrisk.algebra.sign import sign
from exactrisk.algebra.signs import NEGATIVE, POSITIVE
from exactrisk.calculus.differentiation import derivative
from exactrisk.calculus.limits import Approach, Extended
from exactrisk.exact.balls import endpoints, precision
from exactrisk.exact.errors import Undecided
from exactrisk.exact.rationals import from_flint
from exactrisk.inequalities.points import Crossing, Point, between, order, sign_at, towards
from exactrisk.inequalities.region import Region
from exactrisk.inequalities.solving import divisor, proposed_zeros
from exactrisk.terms.term import Expr, Term, Variable, term_for

MOST_DERIVATIVES = 16
MOST_TERMS = 300
ISOLATED_DEGREE = 400


class Quotient(NamedTuple):
    """`function/divisor` is strictly monotone between its poles and the zeros of `slope`."""

    function: Expr
    divisor: Expr
    slope: Expr
    turns: list[Point]


class Stretch:
    """An open interval of a real variable, whose ends are known exactly."""

    def __init__(self, variable: Variable, low: Extended, high: Extended, root: Region) -> None:
        self.variable, self.low, self.high = variable, Point(low), Point(high)
        ends = ((low, POSITIVE), (high, NEGATIVE))
        x = term_for(variable)
        self.region = root.rebuilt((x - end, s) for end, s in ends if not isinstance(end, float))
        self.quotients: list[Quotient] = []  # in the order in which their turns were found
        self._zeros: dict[Term, list[Point] | None] = {}
        self._depth = 0

    def zeros(self, expr: Expr) -> list[Point] | None:
        """The zeros in order, or None if the function is zero throughout. Raises Undecided."""
        side, factors = self.region.factors(expr)
        found = [self._zeros_of_factor(atom) for atom, exponent in factors if exponent > 0]
        return merged(filter(None, found)) if side and None not in found else None

    def _zeros_of_factor(self, atom: Term) -> list[Point] | None:
        if atom not in self._zeros:
            step()
            if self._depth > MOST_DERIVATIVES:
                raise Undecided("the derivatives do not become simpler")
            self._depth += 1
            try:
                self._zeros[atom] = self._located(atom)
            finally:
                self._depth -= 1
        return self._zeros[atom]

    def _located(self, atom: Term) -> list[Point] | None:
        if not atom.variables:
            return [] if sign(atom) else None
        if 0 not in self.region.reading(atom):
            return []
        if atom.op in ("log", "atan", "abs"):
            return self.zeros(atom.args[0] - int(atom.op == "log"))
        algebra = self.region.algebra
        polynomial = algebra.expanded(algebra.form(atom))
        if (rational := _as_polynomial(polynomial, term_for(self.variable))) is not None:
            roots = _roots(rational, self.variable, self.region)
            inside = (r for r in roots if order(self.low, r) < 0 and order(r, self.high) < 0)
            return merged([[self._named(r, atom) if r.exact is None else r for r in inside]])
        if len(polynomial) > MOST_TERMS or not any(
            isinstance(part, Term) and part.variables for part in atoms_of(polynomial)
        ):
            raise Undecided("the derivatives grow too long")
        return self._by_rolle(atom, divisor(polynomial, self.variable, algebra))

    def _by_rolle(self, f: Term, g: Expr) -> list[Point] | None:
        x = self.variable
        slope = derivative(f, x) * g - f * derivative(g, x)
        poles, turns = self.zeros(g), self.zeros(slope)
        if poles is None:
            return self.zeros(f - g)
        self.quotients.append(Quotient(f, g, self.region.algebra.reduced(slope), turns or []))
        if turns is None:
            if poles:
                raise Undecided(f"{f} is a multiple of {g} between its zeros")
            return [] if sign_at(f, x, between(self.low, self.high)) else None
        cuts = merged([poles, turns])
        at_cuts = {cut: cut.sign_of(f, x) for cut in cuts}
        found = []
        for left, right in pairwise([self.low, *cuts, self.high]):
            inside = between(left, right)
            after = at_cuts.get(left) or self._sign_near(f, g, left, 1, inside)
            before = after and (at_cuts.get(right) or self._sign_near(f, g, right, -1, inside))
            if after * before < 0:
                found.append(self._crossing(f, left, right, after))
            if at_cuts.get(right) == 0:
                found.append(right)
        return found

    def _sign_near(self, f: Term, g: Expr, end: Point, side: int, inside: Fraction) -> int:
        """The sign of f next to an end; 0 if f/g tends to 0, and so stays clear of it after."""
        if end.exact is None:
            raise Undecided(f"{f} vanishes at a point that has no closed form")
        algebra = self.region.rebuilt([]).algebra
        value = Approach(self.variable, end.exact, side, algebra).limit(f / g)
        of_limit = (1 if value > 0 else -1) if isinstance(value, float) else sign(value)
        return of_limit * sign_at(g, self.variable, inside)

    def _crossing(self, f: Term, left: Point, right: Point, first_sign: int) -> Point:
        x, inside = self.variable, between(left, right)
        low = towards(left, inside, lambda value: sign_at(f, x, value) == first_sign)
        high = towards(right, inside, lambda value: sign_at(f, x, value) == -first_sign)
        zero = Crossing(f, x, low, high)
        zero.refine()
        return self._named(zero, f)

    def _named(self, zero: Point, f: Term) -> Point:
        """The zero, with its closed form if one of the guesses is it."""
        with attempt():
            for guess in proposed_zeros(f, self.variable, self.region.algebra):
                with attempt():
                    if self.region.defines(guess):
                        zero.is_at(guess)
        return zero


def merged(lists: Iterable[list[Point]]) -> list[Point]:
    """All the points in order, each once."""
    points = sorted((point for points in lists for point in points), key=cmp_to_key(order))
    return [point for i, point in enumerate(points) if i == 0 or order(points[i - 1], point)]


def _as_polynomial(polynomial: Polynomial, x: Term) -> fmpq_poly | None:
    degrees = {dict(powers).get(x, 0): value for powers, value in polynomial.items()}
    if atoms_of(polynomial) != {x} or any(d % 1 or not 0 <= d <= ISOLATED_DEGREE for d in degrees):
        return None
    return fmpq_poly([degrees.get(degree, fmpq(0)) for degree in range(int(max(degrees)) + 1)])


def _roots(polynomial: fmpq_poly, variable: Variable, region: Region) -> Iterator[Point]:
    x = term_for(variable)
    for factor, _ in polynomial.factor()[1]:
        values = [from_flint(value) for value in factor.coeffs()]
        expr = Term("add", [value * x**k if k else value for k, value in enumerate(values)])
        if len(values) == 2:
            yield Point(-values[0] / values[1])
        elif len(values) == 3:
            c, b, a = values
            if (discriminant := b * b - 4 * a * c) > 0:
                spread = Term("sqrt", [discriminant])
                yield from (
                    Point(region.algebra.reduced((s * spread - b) / (2 * a))) for s in (-1, 1)
                )
        else:
            with precision(64):
                roots: Any = factor.complex_roots()
            real = [root.real for root, _ in roots if root.imag.is_zero()]
            yield from (Crossing(expr, variable, *endpoints(root)) for root in real)
