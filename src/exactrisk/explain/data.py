"""Values as JSON data. Exact numbers are strings, such as "23/55"."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from exactrisk.algebra.digits import decimal_of
from exactrisk.exact.errors import Undecided
from exactrisk.exact.printing import exact_text
from exactrisk.exact.records import Record
from exactrisk.exact.truth import Truth
from exactrisk.explain.values import fields_of, whole_text
from exactrisk.numbers.number import Parametric, Real, closed_form_text, tidied

JSON_DIGITS = 15


def number_data(value: Any, digits: int = JSON_DIGITS) -> dict[str, str | None]:
    """`exact` is a rational or null; the true value lies between `lower` and `upper`."""
    value = tidied(value)
    if isinstance(value, float):
        return dict.fromkeys(("exact", "decimal", "lower", "upper", "form"), str(value))
    if isinstance(value, Parametric):
        return dict.fromkeys(("exact", "decimal", "lower", "upper")) | {"form": repr(value)}
    if isinstance(value, Fraction):
        exact = exact_text(value)
        decimal = decimal_of(value, digits)
        return {"exact": exact, "decimal": decimal, "lower": exact, "upper": exact, "form": exact}
    return {
        "exact": None,
        "decimal": decimal_of(value.term, digits),
        "lower": decimal_of(value.term, digits + 2, "down"),
        "upper": decimal_of(value.term, digits + 2, "up"),
        "form": closed_form_text(value, longest=2000),
    }


def value_data(value: Any, digits: int = JSON_DIGITS) -> Any:
    """A rational is a string, any other number an object as from `number_data`."""
    match value:
        case None | str() | bool():
            return value
        case int() | Fraction():
            return exact_text(value)
        case Real() | Parametric() | float():
            data = number_data(value, digits)
            return data["exact"] or data
        case Truth():
            return {"holds": value.holds, "detail": value.detail}
        case list() | tuple() | range():
            return [value_data(entry, digits) for entry in value]
        case Record() if value.fields:
            return {name: value_data(field, digits) for name, field in fields_of(value)}
    return whole_text(value, digits, in_full=True)


def undecided_data(open_question: Undecided) -> dict[str, Any]:
    lower, upper = value_data([open_question.lower, open_question.upper])
    reason = open_question.reason
    return {"exact": None, "decimal": None, "lower": lower, "upper": upper, "undecided": reason}
