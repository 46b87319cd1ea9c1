"""The integrals of f1^s * f2^(1 - s) and of f1*log(f1/f2), on a span where both are positive."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

from exactrisk.calculus import polynomials
from exactrisk.calculus.antiderivatives import antiderivative, of_exponential
from exactrisk.calculus.forms import LogSum, is_rational_function
from exactrisk.calculus.limits import Extended
from exactrisk.calculus.quadrature import Tail, integral_term
from exactrisk.calculus.sums import FactorialSeries
from exactrisk.exact.errors import Undecided
from exactrisk.laws.line import AXIS, X, inner_point, limit_at, monotone_parts
from exactrisk.numbers.assumptions import simplified
from exactrisk.numbers.number import End, Parametric, extended_term, from_term, term_of
from exactrisk.solvers.line.distributions import Piece
from exactrisk.solvers.line.experiments import Span
from exactrisk.solvers.line.integers import at_integer, is_single, line_and_factorial
from exactrisk.solvers.line.ratio import log_ratio
from exactrisk.terms.building import ONE, ZERO, product_of, sum_of
from exactrisk.terms.term import Expr, Term, node, replaced, variable, variables_of

SHARE = variable("#s")  # s, left free between 0 and 1


@dataclass(frozen=True)
class Overlap(ABC):
    low: End
    high: End
    first: Piece
    second: Piece

    @abstractmethod
    def integral(self, share: Expr) -> Expr:
        """Of f1^share * f2^(1 - share)."""

    @abstractmethod
    def information(self) -> Expr | float:
        """The integral of f1*log(f1/f2). Its negative part is always finite."""

    @property
    def ends(self) -> tuple[Extended, Extended]:
        return extended_term(self.low), extended_term(self.high)

    def swapped(self) -> Self:
        return replace(self, first=self.second, second=self.first)

    def mass(self) -> Expr:
        return self.first.mass(self.low, self.high)

    @property
    def log_ratio(self) -> Expr:
        return log_ratio(self.first, self.second)

    @property
    def is_flat(self) -> bool:
        return not AXIS.varies(self.log_ratio)

    def log_mixture(self, share: Expr) -> Expr:
        return share * self.first.log_density + (1 - share) * self.second.log_density


def overlap_on(span: Span, is_discrete: bool) -> Overlap:
    first, second = span.value
    assert first and second
    return (_OnIntegers if is_discrete else _OnLine)(span.low, span.high, first, second)


def _of_true_degree(polynomial: list[Expr]) -> list[Expr]:
    """A coefficient that depends on s is 0 for one s at most, where the integral is continuous."""
    if polynomial and SHARE.data in variables_of(polynomial[-1]):
        return polynomial
    shorter = polynomial and from_term(polynomial[-1]) == 0
    return _of_true_degree(polynomial[:-1]) if shorter else polynomial


class _OnIntegers(Overlap):
    """On one outcome, or on all from 0 or from 1, where a log mass is a + b*k + m*log(k!)."""

    def integral(self, share: Expr) -> Expr:
        if is_single(self.low, self.high):
            return node("exp", term_of(at_integer(self.log_mixture(share), self.low)))
        a, b, m = line_and_factorial(self.log_mixture(share))
        rate = node("exp", b)
        if m == ZERO:
            from_0 = node("exp", a) / (1 - rate)
        else:
            from_0 = node("exp", a + rate) if m == -ONE else FactorialSeries(False)(a, b, -m)
        return from_0 if self.low == 0 else from_0 - node("exp", a)

    def information(self) -> Expr:
        if is_single(self.low, self.high):
            mass, level = (at_integer(f, self.low) for f in (self.first.density, self.log_ratio))
            return term_of(mass * level)
        a, b, m = line_and_factorial(self.first.log_density)
        rate = node("exp", b)
        mean = rate / (1 - rate) if m == ZERO else rate
        start, step, weight = line_and_factorial(self.log_ratio)
        of_factorials = product_of([weight, FactorialSeries(True)(a, b, -m)])
        if self.low == 0:
            return start + step * mean + of_factorials
        # Carried back to 0, the formula of a law that starts at 1 has more mass than 1.
        whole = node("exp", a) / (1 - rate) if m == ZERO else ONE
        return whole * (start + step * mean) + of_factorials - node("exp", a) * start


class _OnLine(Overlap):
    def integral(self, share: Expr) -> Expr:
        parts = LogSum.of(self.log_mixture(share), AXIS)
        if not parts.weights and (found := self._of_exponential(parts.rest)) is not None:
            return found
        if share is not SHARE and (found := self._by_rule(parts.exponential())) is not None:
            return found

        def tail(side: int) -> Tail:  # by Hoelder's inequality
            first, second = self._masses_beyond(side)
            # A free power of a ball around 0 has no enclosure, so then the bound is a weaker one.
            bound = first + second if share is SHARE else first**share * second ** (1 - share)
            return Tail(bound, AXIS.inner_point(*self.ends))

        return integral_term(node("exp", self.log_mixture(share)), X, *self.ends, tail)

    def _of_exponential(self, function: Expr) -> Expr | None:
        if (exponent := polynomials.as_polynomial(function, AXIS)) is None:
            return None
        if len(exponent := _of_true_degree(exponent)) <= 1:
            width = term_of(self.high) - term_of(self.low)
            return node("exp", polynomials.written(exponent, X)) * width
        if len(exponent) == 2 or (len(exponent) == 3 and _is_negative(exponent[2])):
            return of_exponential([ONE], exponent, AXIS).between(*self.ends, AXIS)
        return None

    def _by_rule(self, function: Expr) -> Expr | None:
        if (found := antiderivative(function, *self.ends, AXIS)) is None:
            return None
        start, end = limit_at(found, self.low, 1), limit_at(found, self.high, -1)
        return None if isinstance(start, float) or isinstance(end, float) else term_of(end - start)

    def _masses_beyond(self, side: int) -> list[Term]:
        ends = (Parametric(X), self.high) if side else (self.low, Parametric(X))
        return [node("abs", piece.mass(*ends)) for piece in (self.first, self.second)]

    def information(self) -> Expr | float:
        if self.is_flat:
            return self.mass() * self.log_ratio
        if any(self._diverges_at(end) for end in (self.low, self.high) if isinstance(end, float)):
            return math.inf
        if (found := self._by_rule(self.first.density * self.log_ratio)) is not None:
            return found
        function = self.first.density * (self.first.log_density - self.second.log_density)
        return integral_term(function, X, *self.ends, self._tail_of_information)

    def _diverges_at(self, end: float) -> bool:
        """The log ratio grows like a power of x, and f1 falls no faster than 1/x over that."""
        parts = LogSum.of(self.log_ratio, AXIS)
        if not all(is_rational_function(each, AXIS) for each in parts.weights):
            return False
        growth = polynomials.as_polynomial(parts.rest, AXIS) or []
        side = -1 if end > 0 else 1
        moment = self.first.log_density + len(growth) * node("log", -side * X)
        if len(growth) < 2 or limit_at(moment, end, side) == -math.inf:
            return False
        is_growing = growth == polynomials.of_true_degree(growth, AXIS)
        return is_growing and limit_at(self.log_ratio, end, side) == math.inf

    def _tail_of_information(self, side: int) -> Tail:
        """The negative part of f1*log(f1/f2) is at most 2*sqrt(f1*f2)."""
        first, second = self._masses_beyond(side)
        tails = [self._tail_under(each, side) for each in self._log_majorants(side)]
        bound = sum_of([2 * node("sqrt", first * second), *(tail.bound for tail in tails)])
        return Tail(bound, term_of((max if side else min)(from_term(tail.start) for tail in tails)))

    def _log_majorants(self, side: int) -> list[Expr]:
        """The logarithms of functions that add up to at least f1*log(f1/f2)."""
        own, other = (
            self.first.log_density,
            polynomials.as_polynomial(self.second.log_density, AXIS),
        )
        if other is None or len(other) < 2 or not isinstance((self.low, self.high)[side], float):
            return [node("log", 16) + self.log_mixture(Fraction(17, 16))]  # log(r) <= 16*r^(1/16)
        # log(f1) <= f1, and a polynomial of degree d is at most C*(1 + x^2)^(d/2) in size.
        size = sum_of([node("abs", each) for each in other])
        growth = Fraction(len(other) - 1, 2) * node("log", 1 + X**2)
        return [2 * own, own + node("log", size) + growth]

    def _tail_under(self, log_majorant: Expr, side: int) -> Tail:
        """If G*d^p falls towards an end, then the integral of G beyond x is at most 8*d*G.

        Here d is the distance from that end and p = 7/8, or from a fixed point and p = 9/8.
        """
        end, outward = (self.high, 1) if side else (self.low, -1)
        middle = inner_point(self.low, self.high)
        if isinstance(end, float):
            distance, power = outward * (X - term_of(middle)), Fraction(9, 8)
        else:
            distance, power = outward * (term_of(end) - X), Fraction(7, 8)
        low, high = (middle, end)[::outward]
        last = monotone_parts(log_majorant + power * node("log", distance), low, high)[-side]
        start = last.low if side else last.high
        if last.direction != -outward or isinstance(start, float):
            raise Undecided("no bound was found on the tail of the integral of f1*log(f1/f2)")
        return Tail(8 * distance * node("exp", log_majorant), term_of(start))


def _is_negative(coefficient: Expr) -> bool:
    """For all s between 0 and 1, on which it depends linearly."""
    ends = [from_term(simplified(replaced(coefficient, {SHARE: end}))) for end in (ZERO, ONE)]
    return all(end <= 0 for end in ends) and any(end < 0 for end in ends)
