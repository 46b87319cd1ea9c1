"""Any value of the claims language, and the steps that led to a result."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from exactrisk.analysis.digits import decimal_of
from exactrisk.analysis.number import Parametric, Real, closed_form_text, number_text, tidied
from exactrisk.evaluate.values import Record, value_text
from exactrisk.exact.errors import InputError, Undecided
from exactrisk.exact.printing import SHOWN_DIGITS, exact_text, is_short
from exactrisk.exact.truth import Truth
from exactrisk.explain.document import Block, Document, Equations, Math, Paragraph, Row, Table
from exactrisk.model.rule import Rule
from exactrisk.model.steps import Calculation, Inference, Listing, Step

UNLIMITED_WIDTH = 10**9


def number_cells(value: Any, digits: int = SHOWN_DIGITS, in_full: bool = False) -> list[str]:
    """A number's exact form, where it is short enough to read, and its decimal."""
    value = tidied(value)
    if isinstance(value, Fraction):
        exact = exact_text(value) if in_full or is_short(value) else ""
        return [exact, decimal_of(value, digits)]
    if isinstance(value, Real):
        return [closed_form_text(value) or "", decimal_of(value.term, digits)]
    return [repr(value), ""]


def value_document(value: Any, digits: int, in_full: bool = False) -> Document:
    """A value on one line, or a result as a table of its fields."""
    if not (isinstance(value, Record) and value.fields):
        return [Paragraph([whole_text(value, digits, in_full)])]
    rows = [Row([name, whole_text(field, digits, in_full)]) for name, field in fields_of(value)]
    return [Table([], rows)]


def fields_of(record: Record) -> Iterator[tuple[str, Any]]:
    """The fields that this result has a value for."""
    for name in record.fields:
        try:
            yield name, record.field(name)
        except InputError:
            continue
        except Undecided as open_question:
            yield name, Truth(None, open_question.reason)


def whole_text(value: Any, digits: int, in_full: bool) -> str:
    match value:
        case Truth():
            word = "undecided" if value.holds is None else str(value.holds).lower()
            return f"{word}: {value.detail}" if value.detail else word
        case Rule():
            return value.description(in_full)
        case Parametric():
            return repr(tidied(value))
        case Fraction() if in_full:
            return exact_text(value)
        case Fraction() | Real():
            return number_text(tidied(value), digits)
        case list() | tuple() | range():
            entries = (_entry_text(entry, digits, in_full) for entry in value)
            return f"[{', '.join(entries)}]"
    return value_text(value, digits, UNLIMITED_WIDTH)


def _entry_text(entry: Any, digits: int, in_full: bool) -> str:
    if isinstance(entry, int | Fraction) and is_short(entry):
        return exact_text(entry)
    return whole_text(entry, digits, in_full)


def step_blocks(steps: Iterable[Step]) -> Iterator[Block]:
    for step in steps:
        yield Paragraph([step.reason])
        match step:
            case Calculation():
                yield Equations(step.quantity, step.working)
            case Inference():
                yield from (Paragraph(["    ", Math(each)]) for each in step.conditions)
            case Listing():
                cells = ([c if isinstance(c, str) else Math(c) for c in row] for row in step.rows)
                yield Table(step.header, [Row(row) for row in cells])
