"""The distribution functions of the named laws, and of their sufficient statistics.

Each law has two formulas: the chance of a value below x, and of one that is at least x.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import TypeAlias

from exactrisk.algebra.sign import evident_sign
from exactrisk.exact.rationals import bit_size
from exactrisk.functions.powers import LongPower
from exactrisk.functions.tails import (
    BETA_LOWER,
    GAMMA_LOWER,
    GAMMA_UPPER,
    NONCENTRAL_GAMMA_LOWER,
    NONCENTRAL_GAMMA_UPPER,
)
from exactrisk.terms.building import ONE, ZERO, raised, sum_of
from exactrisk.terms.term import Expr, Term, node, variables_of

Tails: TypeAlias = tuple[Callable[[Expr], Expr], Callable[[Expr], Expr]]

# A tail that is a finite sum is written out if it has so few terms, or is a rational so short.
WRITTEN_TERMS = 12
EXACT_BITS = 20_000


def symmetric(standard: Callable[[Expr], Expr], centre: Expr, scale: Expr) -> Tails:
    def score(above: Expr, below: Expr) -> Expr:
        gap = above if below == ZERO else -below if above == ZERO else node("sub", above, below)
        return gap if scale == ONE else node("div", gap, scale)

    return lambda x: standard(score(x, centre)), lambda x: standard(score(centre, x))


def extreme_of_uniforms(start: Expr, end: Expr, n: Expr) -> Tails:
    """Of the one among n uniform observations that is farthest from `start`, as seen from there."""

    def nearer(x: Expr) -> Expr:
        return raised(node("sub", x, start) / (end - start), n)

    return nearer, lambda x: 1 - nearer(x)


def gamma(shape: Fraction, rate: Expr) -> Tails:
    return lambda x: gamma_tails(shape, rate * x)[0], lambda x: gamma_tails(shape, rate * x)[1]


def noncentral_gamma(shape: Fraction, mean: Expr, rate: Expr) -> Tails:
    def tails(x: Expr) -> tuple[Expr, Expr]:
        lower, upper = (
            tail(shape, mean, rate * x) for tail in (NONCENTRAL_GAMMA_LOWER, NONCENTRAL_GAMMA_UPPER)
        )
        return _by_smaller(lower, upper, shape + mean - rate * x)

    return lambda x: tails(x)[0], lambda x: tails(x)[1]


def poisson(mean: Expr) -> Tails:
    """Fewer than k events have come by a time exactly when the k-th comes after it."""
    return lambda k: gamma_tails(k, mean)[1], lambda k: gamma_tails(k, mean)[0]


def gamma_tails(shape: Expr, z: Expr) -> tuple[Expr, Expr]:
    if isinstance(shape, Fraction) and shape.denominator == 1 and _is_short(shape, z):
        terms: list[Expr] = [ONE]
        for k in range(1, int(shape)):
            terms.append(terms[-1] * z / k)
        upper = node("exp", -z) * _total(terms)
        return 1 - upper, upper
    return _by_smaller(GAMMA_LOWER(shape, z), GAMMA_UPPER(shape, z), shape - z)


def negative_binomial(n: int, p: Expr) -> Tails:
    """Of the failures before the n-th success."""

    def tails(k: Expr) -> tuple[Expr, Expr]:
        if n == 1 or (isinstance(k, Fraction) and _is_short(k + n, p)):
            upper = _too_few_successes(n, k, p)
            return 1 - upper, upper
        lower, upper = BETA_LOWER(Fraction(n), k, p), BETA_LOWER(k, Fraction(n), 1 - p)
        return _by_smaller(lower, upper, n * (1 - p) - k * p)

    return lambda k: tails(k)[0], lambda k: tails(k)[1]


def _too_few_successes(n: int, failures: Expr, p: Expr) -> Expr:
    """The chance of fewer than n successes in n + failures - 1 trials."""
    trials = failures + (n - 1)
    terms: list[Expr] = [ONE]
    for k in range(1, n):
        terms.append(terms[-1] * (trials - (k - 1)) * p / (k * (1 - p)))
    return power(1 - p, trials) * _total(terms)


def power(base: Expr, exponent: Expr) -> Expr:
    """For a positive base. A long rational power is never written out."""
    if isinstance(base, Fraction) and isinstance(exponent, Fraction):
        if exponent * bit_size(base) > EXACT_BITS:
            return LongPower()(base, exponent)
        return base**exponent.numerator
    return node("pow", base, exponent)


def _is_short(count: Fraction, z: Expr) -> bool:
    if isinstance(z, Fraction):
        return count * (bit_size(z) + bit_size(count)) <= EXACT_BITS // 4
    return count <= WRITTEN_TERMS


def _total(terms: list[Expr]) -> Expr:
    return sum(terms, ZERO) if all(isinstance(term, Fraction) for term in terms) else sum_of(terms)


def _by_smaller(lower: Term, upper: Term, mean_less_x: Expr) -> tuple[Expr, Expr]:
    """Both tails in terms of the smaller, so that algebra can see that they add up to 1."""
    if variables_of(mean_less_x):
        return lower, upper
    return (lower, 1 - lower) if evident_sign(mean_less_x) == 1 else (1 - upper, upper)
