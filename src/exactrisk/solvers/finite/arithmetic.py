"""One arithmetic for every ordered field, which is flint's when all is rational.

A *weight* is an int where its law is rational, and otherwise any number.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from itertools import accumulate, repeat
from operator import mul
from typing import Any, TypeAlias

from flint import fmpq, fmpz

from exactrisk.exact.rationals import from_flint, to_flint
from exactrisk.numbers.number import Number, Quantity, tidied

Weight: TypeAlias = Any


def working(*values: Any) -> list[Any]:
    """The values in a form in which they can be mixed freely, and quickly at any length."""
    if are_rational(values):
        return [value if isinstance(value, fmpq) else to_flint(value) for value in values]
    return [value if isinstance(value, Quantity) else finished(value) for value in values]


def finished(value: Any) -> Number:
    """A working value or a weight as users meet it."""
    if isinstance(value, Quantity | Fraction):
        return tidied(value)  # type: ignore[arg-type]
    return from_flint(value if isinstance(value, fmpq) else fmpq(value))


def are_rational(values: Iterable[Any]) -> bool:
    return not any(isinstance(value, Quantity) for value in values)


def share(part: Any, whole: Any) -> Number:
    part, whole = working(part, whole)
    return finished(part / whole)


def complement(probability: Number) -> Number:
    return finished(1 - working(probability)[0])


def dot(first: Iterable[Any], second: Iterable[Any], over: int = 1) -> Number:
    """The sum of the products, divided by `over`."""
    divisor, *values = working(over, *first, *second)
    half = len(values) // 2
    return finished(sum(map(mul, values[:half], values[half:])) / divisor)


def cleared(*values: Any) -> list[Weight]:
    """Ints in the same proportion as the values, if these are rational; otherwise the values."""
    values_at_work = working(*values)
    if not are_rational(values_at_work):
        return values_at_work
    common = fmpz(1)
    for value in values_at_work:
        common = common.lcm(value.q)
    return [int(value.p * (common // value.q)) for value in values_at_work]


def powers(base: Weight, highest: int) -> list[Weight]:
    """base^0, ..., base^highest."""
    return [1, *accumulate(repeat(base, highest), mul)]
