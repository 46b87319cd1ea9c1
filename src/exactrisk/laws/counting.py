"""The families on 0, 1, 2, ..., whose masses are a formula and not a list."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from exactrisk.functions.gamma import FACTORIAL, GAMMA
from exactrisk.laws import cdfs
from exactrisk.laws.cdfs import power
from exactrisk.laws.exponential import NATURAL, ExponentialForm
from exactrisk.laws.family import AT_MOST_ONE, NON_NEGATIVE, POSITIVE, Family, declared
from exactrisk.laws.law import Law, Space
from exactrisk.laws.outcomes import OBSERVATION as X
from exactrisk.laws.pieces import Piece, Tails
from exactrisk.numbers.number import End, term_of
from exactrisk.terms.building import ONE, ZERO, product_of
from exactrisk.terms.term import Expr, node

ETA = NATURAL[0]


class Poisson(Family):
    """The Poisson law on 0, 1, 2, ... with this mean."""

    space = Space.COUNTABLE
    mean = declared(POSITIVE)

    @property
    def density(self) -> Expr:
        mean = term_of(self.mean)
        return node("exp", -mean) * node("pow", mean, X) / FACTORIAL(X)

    def tails(self) -> Tails:
        """Fewer than k events have come by a time exactly when the k-th comes after it."""
        return lambda k: cdfs.gamma_tails(k, term_of(self.mean))[::-1]

    def _mean(self) -> Any:
        return self.mean

    _variance = _mean

    def total_of(self, n: Any) -> Law:
        return Poisson(n * self.mean)

    def exponential_form(self) -> ExponentialForm[Law]:
        return ExponentialForm.of([(node("log", term_of(self.mean)), X, self)], node("exp", ETA))


class NegativeBinomial(Family):
    """The number of failures before the r-th success, where a success has the chance p.

    r need not be whole.
    """

    space = Space.COUNTABLE
    r = declared(POSITIVE)
    p = declared(POSITIVE, AT_MOST_ONE)

    @property
    def density(self) -> Expr:
        r = term_of(self.r)
        ways = ONE if r == ONE else GAMMA(X + r) / (GAMMA(r) * FACTORIAL(X))
        return product_of([ways, power(term_of(self.p), r), node("pow", term_of(1 - self.p), X)])

    def tails(self) -> Tails:
        r, p = term_of(self.r), term_of(self.p)
        return lambda k: cdfs.beta_tails(r, k, p, 1 - p)

    def pieces(self) -> Sequence[Piece]:
        return [Piece.point(0)] if self.p == 1 else super().pieces()

    def _mean(self) -> Any:
        return self.r * (1 - self.p) / self.p

    def _variance(self) -> Any:
        return self.r * (1 - self.p) / self.p**2

    def total_of(self, n: Any) -> Law:
        return NegativeBinomial(n * self.r, self.p)

    def exponential_form(self) -> ExponentialForm[Law] | None:
        if self.p == 1:
            return None
        return ExponentialForm.of(
            [(node("log", term_of(1 - self.p)), X, self)],
            -product_of([term_of(self.r), node("log", 1 - node("exp", ETA))]),
            -ETA,
        )


class Geometric(NegativeBinomial):
    """The number of failures before a success: k = 0, 1, 2, ... has mass p*(1 - p)^k."""

    r = ONE
    p = declared(POSITIVE, AT_MOST_ONE)


class Binomial(Family):
    """The number of successes in n trials, where n is free or too large for a list of masses."""

    space = Space.COUNTABLE
    n = declared(NON_NEGATIVE, whole=True)
    p = declared(NON_NEGATIVE, AT_MOST_ONE)

    @property
    def support(self) -> tuple[End, End]:
        return ZERO, self.n

    @property
    def density(self) -> Expr:
        n, p = term_of(self.n), term_of(self.p)
        ways = FACTORIAL(n) / (FACTORIAL(X) * FACTORIAL(n - X))
        return ways * node("pow", p, X) * node("pow", 1 - p, n - X)

    def tails(self) -> Tails:
        n, p = term_of(self.n), term_of(self.p)
        return lambda k: cdfs.beta_tails(n + 1 - k, k, 1 - p, p)

    def pieces(self) -> Sequence[Piece]:
        if 0 < self.p < 1:
            return super().pieces()
        return [Piece.point(0).moved(ONE, self.n * self.p)]

    def _mean(self) -> Any:
        return self.n * self.p

    def _variance(self) -> Any:
        return self.n * self.p * (1 - self.p)

    def total_of(self, n: Any) -> Law:
        return Binomial(n * self.n, self.p)

    def exponential_form(self) -> ExponentialForm[Law] | None:
        if not 0 < self.p < 1:
            return None
        log_odds = node("log", term_of(self.p / (1 - self.p)))
        log_partition = term_of(self.n) * node("log", 1 + node("exp", ETA))
        return ExponentialForm.of([(log_odds, X, self)], log_partition)
