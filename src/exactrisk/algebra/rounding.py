"""A closed term as a float or in a format, rounded once.

Digits that are worked out first settle the rounding, unless they end on a tie. Then the term
itself is compared with the tie.
"""

from __future__ import annotations

import re
from contextlib import AbstractContextManager, suppress
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_EVEN, Context, Decimal, localcontext
from fractions import Fraction
from math import isfinite

from exactrisk.algebra.digits import decimal_of, enclose
from exactrisk.algebra.sign import sign, tightening
from exactrisk.exact.balls import endpoints
from exactrisk.exact.errors import Undecided
from exactrisk.exact.evidence import Evidence
from exactrisk.exact.reading import read_rational
from exactrisk.terms.term import Term

BITS_FOR_A_FLOAT = 96  # a first try, which nearly always settles it
DIGITS_FOR_A_FLOAT = 24
FORMAT_MARGIN = 40  # digits that are worked out beyond those that a format asks for


def nearest_float(term: Term) -> float:
    with Evidence(private=True):
        enclosure = next(tightening(term, BITS_FOR_A_FLOAT))
    if 1e-300 < abs(enclosure) < 1e300:
        below, above = map(float, endpoints(enclosure))
        if below == above:
            return below
    decimal = decimal_of(term, DIGITS_FOR_A_FLOAT)
    if decimal.startswith("between"):  # as for an unproved 0
        return float(sum(enclose(term, DIGITS_FOR_A_FLOAT)) / 2)
    with _own_context(DIGITS_FOR_A_FLOAT):
        if (value := Decimal(decimal)).is_nan():  # its exponent is beyond a Decimal's
            return float(decimal)
        below, above = float(value.next_minus()), float(value.next_plus())
        if below != above and isfinite(below) and isfinite(above):
            tie = (Fraction(below) + Fraction(above)) / 2
            with suppress(Undecided):  # what cannot be told from the tie is as near to either
                return (float(tie), above, below)[_side(term, tie)]
        return float(value)


def formatted(term: Term, spec: str) -> str:
    """The value in a format of `Decimal`. A true tie goes to the even digit, as for a Fraction."""
    places = re.search(r"\.([0-9]+)[a-zA-Z%]?$", spec)
    digits = FORMAT_MARGIN + (int(places[1]) if places else 0)
    value = _decimal(term, digits)
    if spec[-1] in "fF%" and value.adjusted() > 0:  # these count places after the point
        value = _decimal(term, digits := digits + value.adjusted())
    with _own_context(digits + 1):
        text = format(value, spec)
        if not (places and value):
            return text
        below, above = format(value.next_minus(), spec), format(value.next_plus(), spec)
    return below if below == above else (text, above, below)[_side(term, read_rational(value))]


def _decimal(term: Term, digits: int) -> Decimal:
    if (decimal := decimal_of(term, digits)).startswith("between"):
        raise Undecided(f"the digits of this value are in doubt: it is {decimal_of(term)}")
    with _own_context(digits):
        if (value := Decimal(decimal)).is_nan():
            raise Undecided(f"{decimal_of(term)} has too long an exponent for a format")
    return value


def _side(term: Term, tie: Fraction) -> int:
    with Evidence(private=True):
        return sign(term - tie)


def _own_context(digits: int) -> AbstractContextManager[Context]:
    """The user's decimal context must play no part."""
    return localcontext(Context(digits, ROUND_HALF_EVEN, MIN_EMIN, MAX_EMAX, 1, 0, [], []))
