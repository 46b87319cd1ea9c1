"""Rational arithmetic that stays quick at any length, and stops at the limit on digits."""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias, TypeVar

from flint import fmpq, fmpz

from exactrisk.exact.errors import LimitError
from exactrisk.exact.limits import BITS, LAW_BYTES, check_bits

T = TypeVar("T")
Exact: TypeAlias = Fraction | int

# Python's gcd, division and str are quadratic, and str refuses 4,300 digits; flint's are not.
LONG_BITS = 4_000
_WORD_BITS = 128  # up to here, Fraction alone is quickest
SMALL_PRIMES = fmpz.primorial_ui(fmpz(1000))


class _LowestTerms(NamedTuple):
    """Fraction takes a Rational's terms as they are, which skips a second, slower gcd."""

    numerator: int
    denominator: int


numbers.Rational.register(_LowestTerms)


def _in_lowest_terms(numerator: int | fmpz, denominator: int | fmpz) -> Fraction:
    terms: Any = _LowestTerms(int(numerator), int(denominator))
    return LongFraction(terms) if bit_size(terms) > LONG_BITS else Fraction(terms)


def to_flint(value: Exact) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def from_flint(value: fmpq) -> Fraction:
    if value.height_bits() <= _WORD_BITS:
        return Fraction(int(value.p), int(value.q))
    return _in_lowest_terms(value.p, value.q)


def quotient(numerator: int | fmpz, denominator: int | fmpz) -> Fraction:
    """The fraction in lowest terms."""
    if numerator.bit_length() <= _WORD_BITS >= denominator.bit_length():
        return Fraction(int(numerator), int(denominator))
    return from_flint(fmpq(numerator, denominator))


def bit_size(value: Exact) -> int:
    return (abs(value.numerator) | value.denominator).bit_length()


def _terms(value: Exact) -> tuple[fmpz, fmpz]:
    return fmpz(value.numerator), fmpz(value.denominator)


def _check_before_cancelling(bits: int, *pairs: tuple[fmpz, fmpz]) -> None:
    """A gcd at the limit on digits takes seconds, so it is tried only if a factor is in sight."""
    if bits > BITS and all(_seem_coprime(*pair) for pair in pairs):
        check_bits(bits)


def _seem_coprime(a: fmpz, b: fmpz) -> bool:
    return a == 1 or b == 1 or (abs(a) != abs(b) and SMALL_PRIMES.gcd(a).gcd(b) == 1)


def _product_bits(a: fmpz, b: fmpz) -> int:
    return a.bit_length() + b.bit_length() - 1


def _checked(numerator: fmpz, denominator: fmpz) -> Fraction:
    check_bits(max(numerator.bit_length(), denominator.bit_length()))
    return _in_lowest_terms(numerator, denominator)


def _long_sum(x: Exact, y: Exact) -> Fraction:
    (a, b), (c, d) = _terms(x), _terms(y)
    _check_before_cancelling(_product_bits(b, d), (b, d))
    common = b.gcd(d)
    top = a * (d // common) + c * (b // common)
    shared = top.gcd(common)
    return _checked(top // shared, (b // common) * (d // shared))


def _long_product(x: Exact, y: Exact) -> Fraction:
    (a, b), (c, d) = _terms(x), _terms(y)
    _check_before_cancelling(max(_product_bits(a, c), _product_bits(b, d)), (a, d), (c, b))
    first, second = a.gcd(d), c.gcd(b)
    return _checked((a // first) * (c // second), (b // second) * (d // first))


def _long_difference(x: Exact, y: Exact) -> Fraction:
    return _long_sum(x, -y)


def _long_quotient(x: Exact, y: Exact) -> Fraction:
    return _long_product(x, power(y, -1))


_LONG_FORMS: dict[Callable[[Any, Any], Any], Callable[[Exact, Exact], Fraction]] = {
    operator.add: _long_sum,
    operator.sub: _long_difference,
    operator.mul: _long_product,
    operator.truediv: _long_quotient,
}


def combined(operation: Callable[[Any, Any], Any], values: Sequence[Fraction]) -> Fraction:
    """The sum or the product of some values, or the difference or the quotient of two."""

    def of_two(x: Fraction, y: Fraction) -> Fraction:
        is_short = bit_size(x) + bit_size(y) < LONG_BITS
        return operation(x, y) if is_short else _LONG_FORMS[operation](x, y)

    return by_halves(of_two, values)


def by_halves(join: Callable[[T, T], T], values: Sequence[T]) -> T:
    """Join neighbours until one value is left, so that long numbers meet seldom."""
    while len(values) > 2:
        values = [*map(join, values[::2], values[1::2]), *values[len(values) // 2 * 2 :]]
    return join(*values) if len(values) == 2 else values[0]


def _arithmetic(name: str) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """An operator of LongFraction, and its reflection."""
    long_form = _LONG_FORMS[getattr(operator, name)]
    inherited, reflected = getattr(Fraction, f"__{name}__"), getattr(Fraction, f"__r{name}__")
    return (
        lambda x, y: long_form(x, y) if isinstance(y, Exact) else inherited(x, y),
        lambda x, y: long_form(y, x) if isinstance(y, Exact) else reflected(x, y),
    )


def _comparison(name: str) -> Callable[..., Any]:
    relation, inherited = getattr(operator, name), getattr(Fraction, f"__{name}__")

    def method(x: Fraction, y: Any) -> Any:
        if not isinstance(y, Exact) or bit_size(y) <= LONG_BITS:
            return inherited(x, y)
        (a, b), (c, d) = _terms(x), _terms(y)
        return relation(a * d, c * b)

    return method


class LongFraction(Fraction):
    """A Fraction that prints and computes quickly at any length."""

    __slots__ = ()

    __add__, __radd__ = _arithmetic("add")
    __sub__, __rsub__ = _arithmetic("sub")
    __mul__, __rmul__ = _arithmetic("mul")
    __truediv__, __rtruediv__ = _arithmetic("truediv")
    __lt__, __le__, __gt__, __ge__ = map(_comparison, ("lt", "le", "gt", "ge"))

    def __neg__(self) -> Fraction:
        return _in_lowest_terms(-self.numerator, self.denominator)

    def __abs__(self) -> Fraction:
        return -self if self.numerator < 0 else self

    def __floor__(self) -> int:
        return int(fmpz(self.numerator) // self.denominator)

    def __ceil__(self) -> int:
        return -math.floor(-self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _in_lowest_terms, (self.numerator, self.denominator)

    def __str__(self) -> str:
        top, bottom = _terms(self)
        return str(top) if bottom == 1 else f"{top}/{bottom}"

    def __repr__(self) -> str:
        return "Fraction({}, {})".format(*_terms(self))


def power(base: Exact, exponent: int) -> Fraction:
    top, bottom = base.numerator, base.denominator
    if exponent < 0:
        if top == 0:
            raise ZeroDivisionError("zero to a negative power")
        top, bottom, exponent = bottom if top > 0 else -bottom, abs(top), -exponent
    height = max(abs(top), bottom)
    if height == 1:
        exponent = exponent and 2 - exponent % 2  # for 0, 1 or -1, only the parity matters
    if exponent * height.bit_length() <= _WORD_BITS:
        return Fraction(top**exponent, bottom**exponent)
    check_bits(min(exponent, BITS + 1) * math.log2(height))
    return _in_lowest_terms(fmpz(top) ** exponent, fmpz(bottom) ** exponent)


def exact_root(value: Fraction, degree: int) -> Fraction | None:
    """The root of a non-negative rational, if it is rational."""
    if value in (0, 1):
        return value
    if degree > bit_size(value):
        return None
    top, bottom = fmpz(value.numerator).root(degree), fmpz(value.denominator).root(degree)
    is_exact = top**degree == value.numerator and bottom**degree == value.denominator
    return _in_lowest_terms(top, bottom) if is_exact else None


def choose(n: int, k: int) -> int:
    """The binomial coefficient, for n >= 0."""
    k = min(k, n - k)
    if k <= 0:
        return int(k == 0)
    check_bits(k)  # the coefficient is at least 2^k
    share = k / n
    tail = (1 - share) * -math.log1p(-share) / share if share else 1.0
    check_bits(k * (math.log(n) - math.log(k) + tail) / math.log(2))  # n times the entropy
    if n < 2**63:
        return int(fmpz.bin_uiui(n, k))
    return int(fmpz(n - k + 1).rising(k) // fmpz.fac_ui(fmpz(k)))


def multisets(kinds: int, size: int) -> int:
    """The number of frequency tables of so many observations."""
    return choose(size + kinds - 1, size) if size else 1


def rational_gcd(values: Sequence[Fraction]) -> Fraction:
    """The greatest rational of which each value is a whole multiple; 0 if all are 0."""
    above = math.gcd(*(value.numerator for value in values))
    return Fraction(above, math.lcm(*(value.denominator for value in values)))


def over_one_denominator(values: Iterable[Exact]) -> tuple[list[int], int]:
    """The numerators of the values over their least common denominator, and that denominator."""
    values = list(values)
    denominators = {value.denominator for value in values}

    def lcm(a: fmpz, b: fmpz) -> fmpz:
        _check_before_cancelling(_product_bits(a, b), (a, b))
        multiple = a.lcm(b)
        check_bits(multiple.bit_length())
        if multiple.bit_length() * len(values) > 8 * LAW_BYTES:
            raise LimitError(
                f"over their common denominator, these {len(values):,} numbers would pass "
                f"the limit of {LAW_BYTES // 10**6} MB"
            )
        return multiple

    is_short = sum(map(int.bit_length, denominators)) <= LONG_BITS
    common = math.lcm(*denominators) if is_short else by_halves(lcm, [*map(fmpz, denominators)])
    factor = {denominator: int(common // denominator) for denominator in denominators}
    return [value.numerator * factor[value.denominator] for value in values], int(common)


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """A rational strictly between two others: of least denominator, or else a short decimal."""
    if low < 0 < high:
        return Fraction(0)
    if high <= 0:
        return -simplest(-high, -low)
    if (fraction := _least_denominator(low, high, 8)) and fraction.denominator <= 200:
        return fraction
    width = high - low
    places = max(0, (width.denominator.bit_length() - width.numerator.bit_length()) * 3 // 10 - 12)
    while (decimal := Fraction(math.floor(low * 10**places) + 1, 10**places)) >= high:
        places += 1
    finer = _least_denominator(low, high, 40)
    return finer if finer and finer.denominator**2 < decimal.denominator else decimal


def _least_denominator(low: Fraction, high: Fraction, depth: int) -> Fraction | None:
    whole = math.floor(low)
    if whole + 1 < high:
        return Fraction(whole + 1)
    if low == whole:
        return whole + Fraction(1, math.floor(1 / (high - whole)) + 1)
    rest = depth and _least_denominator(1 / (high - whole), 1 / (low - whole), depth - 1)
    return whole + 1 / rest if rest else None
