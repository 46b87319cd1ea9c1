"""Whether a value is shown exactly or as a decimal."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from exactrisk.algebra.digits import decimal_of
from exactrisk.exact.printing import SHOWN_DIGITS
from exactrisk.exact.rationals import bit_size
from exactrisk.exact.reading import read_rational
from exactrisk.explain.derivations.steps import Digits
from exactrisk.explain.derivations.writers.integrals import Integral
from exactrisk.explain.derivations.writing import (
    PARAMETER_MARK,
    is_writable,
    wants_decimals,
    written,
)
from exactrisk.numbers.number import Quantity
from exactrisk.terms.term import Term, subterms

LONGEST_FORMULA = 420  # characters
LONGEST_ANSWER = 120
LONGEST_CELL = 16
READABLE_BITS = 44  # a fraction whose terms have more than 13 digits tells a reader nothing
MOST_SUBTERMS = 300


def exact_text(
    value: Any, longest: int = LONGEST_FORMULA, in_decimals: bool | None = None
) -> str | None:
    """The value in the claims language, if a reader can take that in.

    A value with parameters has no decimal to stand in for it, so it may be longer.
    """
    if isinstance(value, Digits):
        return None
    if isinstance(value, str | float):
        return written(value)
    if isinstance(value, Integral):
        return value.text
    if isinstance(value, list | tuple):
        parts = [
            exact_text(entry, longest, in_decimals or wants_decimals(value)) for entry in value
        ]
        return None if None in parts else written(parts)
    if not (_is_small(_term(value)) and is_writable(value)):
        return None
    text = written(value, in_decimals)
    limit = LONGEST_FORMULA if PARAMETER_MARK in text else longest
    return text if len(text.replace(PARAMETER_MARK, "")) <= limit else None


def rounded_text(value: Any) -> str | None:
    """Digits for the right side of `~`, if the value is a definite number or a list of them."""
    if isinstance(value, list | tuple):
        parts = list(map(rounded_text, value))
        return None if None in parts else written(parts)
    term = _term(value)
    if not (isinstance(term, Fraction) or (isinstance(term, Term) and not term.variables)):
        return None
    if isinstance(term, Fraction) and term.denominator == 1 and _is_small(term):
        return written(term)
    digits = decimal_of(term, SHOWN_DIGITS)
    return None if digits.startswith("between") else digits


def decimal_link(value: Any) -> tuple[str, str] | None:
    """The relation and the decimal that follow an exact value, where they add something."""
    if isinstance(value, list | tuple) or not (digits := rounded_text(value)):
        return None
    term = _term(value)
    if not isinstance(term, Fraction):
        return "~", digits
    if term.denominator == 1 or wants_decimals(term):
        return None
    return "=" if read_rational(digits) == term else "~", digits


def _term(value: Any) -> Any:
    if isinstance(value, Digits):
        return _term(value.value)
    if isinstance(value, int):
        return Fraction(value)
    return value.term if isinstance(value, Quantity) else value


def _is_small(term: Any) -> bool:
    if not isinstance(term, Term):
        return bit_size(term) <= READABLE_BITS
    for count, each in enumerate(subterms(term)):
        constants = (arg for arg in each.args if isinstance(arg, Fraction))
        if count > MOST_SUBTERMS or not all(map(_is_small, constants)):
            return False
    return True
