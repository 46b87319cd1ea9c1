"""Whether a value is shown exactly or as a decimal."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from exactrisk.algebra.digits import decimal_of
from exactrisk.exact.printing import SHOWN_DIGITS
from exactrisk.exact.rationals import bit_size
from exactrisk.exact.reading import read_rational
from exactrisk.explain.derivations.parameters import has_parameters
from exactrisk.explain.notation.trees import digits
from exactrisk.explain.steps import Digits
from exactrisk.explain.templates import formula, is_writable, wants_decimals, written
from exactrisk.terms.term import Expr, Term, subterms, variables_of
from exactrisk.terms.text import term_text

LONGEST_FORMULA = 420  # characters
LONGEST_ANSWER = 120
LONGEST_CELL = 16
READABLE_BITS = 44  # a fraction whose terms have more than 13 digits tells a reader nothing
MOST_SUBTERMS = 300


def exactly(
    value: Any, longest: int = LONGEST_FORMULA, in_decimals: bool | None = None
) -> Expr | None:
    """The value as it is written, if a reader can take that in.

    A value with parameters has no decimal to stand in for it, so it may be longer.
    """
    if isinstance(value, list | tuple):
        in_decimals = in_decimals or wants_decimals(value)
        return _listed([exactly(entry, longest, in_decimals) for entry in value])
    if isinstance(value, float):
        return written(value)
    if isinstance(value, Digits) or not (_is_small(formula(value)) and is_writable(value)):
        return None
    term = written(value, in_decimals)
    limit = LONGEST_FORMULA if has_parameters(term) else longest
    return term if len(term_text(term)) <= limit else None


def rounded(value: Any) -> Expr | None:
    """Digits for the right side of `~`, if the value is a definite number or a list of them."""
    if isinstance(value, list | tuple):
        return _listed(list(map(rounded, value)))
    value = value.value if isinstance(value, Digits) else value
    if isinstance(value, float) or variables_of(term := formula(value)):
        return None
    if isinstance(term, Fraction) and term.denominator == 1 and _is_small(term):
        return term
    decimal = decimal_of(term, SHOWN_DIGITS)
    return None if decimal.startswith("between") else digits(decimal)


def decimal_links(value: Any) -> list[tuple[str, Expr]]:
    """The relation and the decimal that follow an exact value, where they add something."""
    if isinstance(value, list | tuple) or (decimal := rounded(value)) is None:
        return []
    if not isinstance(term := formula(value), Fraction):
        return [("~", decimal)]
    if term.denominator == 1 or wants_decimals(term):
        return []
    return [("=" if read_rational(term_text(decimal)) == term else "~", decimal)]


def _listed(entries: list[Any]) -> Term | None:
    return None if None in entries else Term("list", entries)


def _is_small(term: Expr) -> bool:
    if not isinstance(term, Term):
        return bit_size(term) <= READABLE_BITS
    for count, each in enumerate(subterms(term)):
        constants = (arg for arg in each.args if isinstance(arg, Fraction))
        if count > MOST_SUBTERMS or not all(map(_is_small, constants)):
            return False
    return True
