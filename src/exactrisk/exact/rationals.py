"""Rational arithmetic that stays quick at any length, and stops at the limit on digits."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq, fmpz

from exactrisk.exact.limits import BITS, check_bits

# Python's gcd, division and str are quadratic, and str refuses 4,300 digits; flint's are not.
LONG_BITS = 4_000


class _LowestTerms(NamedTuple):
    """Fraction takes a Rational's terms as they are, which skips a second, slower gcd."""

    numerator: int
    denominator: int


numbers.Rational.register(_LowestTerms)


class LongFraction(Fraction):
    """A Fraction that prints at any length."""

    __slots__ = ()

    def __str__(self) -> str:
        return str(to_flint(self))

    def __repr__(self) -> str:
        return f"Fraction({fmpz(self.numerator)}, {fmpz(self.denominator)})"


def to_flint(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def from_flint(value: fmpq) -> Fraction:
    terms: Any = _LowestTerms(int(value.p), int(value.q))
    return LongFraction(terms) if value.height_bits() > LONG_BITS else Fraction(terms)


def quotient(numerator: int | fmpz, denominator: int | fmpz) -> Fraction:
    """The fraction in lowest terms."""
    return from_flint(fmpq(numerator, denominator))


def bit_size(value: Fraction | int) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def power(base: Fraction | int, exponent: int) -> Fraction:
    height = max(abs(base.numerator), base.denominator)
    if height == 1:
        # 0, 1 or -1: only the sign and the parity of the exponent matter, however large it is.
        return Fraction(base) ** (2 - exponent % 2 if exponent else 0)
    check_bits(min(abs(exponent), BITS + 1) * math.log2(height))
    return from_flint(to_flint(base) ** exponent)


def exact_root(value: Fraction, degree: int) -> Fraction | None:
    """The root of a non-negative rational, if it is rational."""
    if value in (0, 1):
        return value
    if degree > bit_size(value):
        return None
    top, bottom = fmpz(value.numerator).root(degree), fmpz(value.denominator).root(degree)
    is_exact = top**degree == value.numerator and bottom**degree == value.denominator
    return quotient(top, bottom) if is_exact else None


def choose(n: int, k: int) -> int:
    """The binomial coefficient, for n >= 0."""
    k = min(k, n - k)
    if k <= 0:
        return int(k == 0)
    check_bits(k)  # the coefficient is at least 2^k
    share = k / n
    tail = (1 - share) * -math.log1p(-share) / share if share else 1.0
    check_bits(k * (math.log(n) - math.log(k) + tail) / math.log(2))  # n times the entropy
    return int(fmpz.bin_uiui(n, k)) if n < 2**63 else math.comb(n, k)


def over_one_denominator(values: Iterable[Fraction | int]) -> tuple[list[int], int]:
    """The numerators of the values over their least common denominator, and that denominator."""
    values = list(values)
    denominators = {value.denominator for value in values}
    common = math.lcm(*denominators)
    check_bits(common.bit_length())
    factor = {denominator: common // denominator for denominator in denominators}
    return [value.numerator * factor[value.denominator] for value in values], common
