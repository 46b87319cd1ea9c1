"""The coefficients of a product of powers of polynomials: the law of a total, in integers.

A polynomial maps exponents, which may be far apart, to positive coefficients.
"""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from flint import fmpz, fmpz_poly

from exactrisk.exact.budget import deadline, progress
from exactrisk.exact.errors import LimitError
from exactrisk.exact.limits import check_bits
from exactrisk.exact.printing import counted
from exactrisk.exact.rationals import multisets, power

CountPolynomial: TypeAlias = Mapping[int, int]
Power: TypeAlias = tuple[CountPolynomial, int]
Terms: TypeAlias = Iterator[tuple[int, fmpz]]

MOST_STEPS = 30_000_000  # a step is one product and one sum of short integers
MOST_DENSE_BITS = 2**30  # of a polynomial that is held whole
BITS_PER_STEP = 8_000  # a product with an integer this long takes one step more
DENSE_BITS_PER_STEP = 150


def expansion(powers: Sequence[Power], noun: str) -> Terms:
    """The non-zero terms of the product, by rising exponent, through the cheaper method.

    Raises LimitError at once if there are too many; `noun` is what an exponent stands for.
    """
    powers = [(polynomial, times) for polynomial, times in powers if times]
    lowest = sum(times * min(polynomial) for polynomial, times in powers)
    shifted = ((_shifted_to_zero(polynomial), times) for polynomial, times in powers)
    powers = [(polynomial, times) for polynomial, times in shifted if polynomial != {0: 1}]
    found = _cheaper_method(powers, noun)
    return ((lowest + exponent, coefficient) for exponent, coefficient in found)


def _cheaper_method(powers: Sequence[Power], noun: str) -> Terms:
    if len(powers) == 1 and powers[0][1] == 1:
        return ((exponent, fmpz(weight)) for exponent, weight in sorted(powers[0][0].items()))
    once = [(polynomial, 1) for polynomial, _ in powers]
    terms, bits = _most_terms(powers), _bits(powers)
    long_steps = bits * (1 + _bits(once) // 128) // BITS_PER_STEP
    steps = terms * (_most_terms(once) + 2) * (1 + long_steps)
    dense_bits = _length(powers) * (bits + DENSE_BITS_PER_STEP)
    is_dense = dense_bits <= min(MOST_DENSE_BITS, steps * DENSE_BITS_PER_STEP)
    if steps > MOST_STEPS and not is_dense:
        digits = counted(bits * 3 // 10 + 1, "digit")
        raise too_many(f"{counted(terms, noun)}, each with a chance of about {digits}")
    check_bits(bits)
    return _by_multiplication(powers) if is_dense else _by_recurrence(powers, terms)


def too_many(cases: str) -> LimitError:
    return LimitError(
        f"the exact risk is a sum over up to {cases}, which is past the limit for counting; "
        "take fewer components or outcomes, or n=inf for the limit"
    )


def whole_weight(powers: Sequence[Power]) -> fmpz:
    """The sum of all coefficients of the product."""
    factors = (fmpz(int(power(sum(polynomial.values()), times))) for polynomial, times in powers)
    return math.prod(factors, start=fmpz(1))


def _shifted_to_zero(polynomial: CountPolynomial) -> CountPolynomial:
    lowest = min(polynomial)
    return {exponent - lowest: weight for exponent, weight in polynomial.items()}


def _length(powers: Sequence[Power]) -> int:
    return 1 + sum(times * max(polynomial) for polynomial, times in powers)


def _bits(powers: Sequence[Power]) -> int:
    """A bound on the length of a coefficient of the product."""
    return sum(times * (sum(polynomial.values()) - 1).bit_length() for polynomial, times in powers)


def _most_terms(powers: Sequence[Power]) -> int:
    """A bound on the number of terms: each needs an exponent, and a frequency table to give it."""
    exponents = len({exponent for polynomial, _ in powers for exponent in polynomial})
    together = multisets(exponents, sum(times for _, times in powers))
    apart = math.prod(multisets(len(polynomial), times) for polynomial, times in powers)
    return min(_length(powers), together, apart)


def _by_multiplication(powers: Sequence[Power]) -> Terms:
    product = fmpz_poly([1])
    for polynomial, times in powers:
        product *= fmpz_poly([polynomial.get(e, 0) for e in range(max(polynomial) + 1)]) ** times
    return ((e, coefficient) for e in range(len(product)) if (coefficient := product[e]))


def _by_recurrence(powers: Sequence[Power], expected: int) -> Terms:
    """Each coefficient from a few earlier ones, so only those are held and gaps cost nothing.

    The product Q satisfies D x Q' = N Q, where D is the product of the polynomials and N is
    the sum of times * x P' D/P. So e D[0] Q[e] is the sum over d > 0 of
    (N[d] - (e - d) D[d]) Q[e - d].
    """
    denominator: CountPolynomial = {0: 1}
    numerator: CountPolynomial = {}
    for polynomial, times in powers:
        slope = {exponent: times * exponent * weight for exponent, weight in polynomial.items()}
        numerator = _sum_of_products((numerator, polynomial), (denominator, slope))
        denominator = _sum_of_products((denominator, polynomial))
    links = [(d, numerator[d], weight) for d, weight in denominator.items() if d]
    exponent = 0
    coefficient = whole_weight([({0: polynomial[0]}, times) for polynomial, times in powers])
    owed: dict[int, fmpz] = {}
    waiting: list[int] = []
    end, done = deadline(), 0
    while True:
        if coefficient:
            yield exponent, coefficient
            for d, rise, fall in links:
                later, share = exponent + d, coefficient * (rise - exponent * fall)
                if later in owed:
                    owed[later] += share
                else:
                    owed[later] = share
                    heapq.heappush(waiting, later)
            end.check()
            if (done := done + 1) % 20_000 == 0:
                progress(f"counted {done:,} of at most {expected:,} cases")
        if not waiting:
            return
        exponent = heapq.heappop(waiting)
        coefficient = owed.pop(exponent) // (exponent * denominator[0])


def _sum_of_products(*pairs: tuple[CountPolynomial, CountPolynomial]) -> CountPolynomial:
    total: defaultdict[int, int] = defaultdict(int)
    for left, right in pairs:
        for exponent, weight in left.items():
            for other_exponent, other_weight in right.items():
                total[exponent + other_exponent] += weight * other_weight
    return dict(total)
