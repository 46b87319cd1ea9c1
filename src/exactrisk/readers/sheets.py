"""The rows of a file as texts. Which of them are the table is settled in `tables.py`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from exactrisk.exact.errors import LimitError, Place
from exactrisk.exact.limits import CELLS
from exactrisk.exact.reading import VULGAR_FRACTIONS

_DIGIT = f"[0-9０-９{VULGAR_FRACTIONS}]"
_NUMBER = re.compile(
    rf"!?\s*\$?\(?[-+−–]?\s*(\\[a-z]*frac.*|[.,]?{_DIGIT}({_DIGIT}|[.．,\xa0\u202f])*+"
    r"(\s*/\s*[0-9]+|[eE][-+−]?[0-9]+|\s*(×|\\times).*)?\s*\\?%?)\)?\$?(?<!,)"
    # A missing number is a fault in the table, and must not pass for a title or a note.
    r"|(?i:n/?a|nan|#[a-z/0]+[!?]?|!?\s*\$?[-+−]?(inf|infinity|∞|\\infty)\$?)"
)
# Such as 12.5*, <0.5, 3.O or a date; not a formula such as 1 - p, nor words such as 2024 report.
_DAMAGED_NUMBER = re.compile(
    rf"(\\[a-z]+\{{|[-+−–<>≤≥~≈!$€£('.,\s])*+{_DIGIT}(?!.*([^\W\d]{{3}}|[-+*/^(]\s*+[^\W\d]))"
)


class SheetRow(NamedTuple):
    """A row that is not empty. `line` is its number in an editor or a spreadsheet."""

    line: int
    cells: list[str]
    follows_empty_row: bool = False

    @property
    def has_number(self) -> bool:
        return any(map(resembles_number, self.cells))

    @property
    def filled(self) -> list[str]:
        return [text for text in self.cells if text]

    @property
    def width(self) -> int:
        """The position of the last cell that is filled."""
        return max((k for k, text in enumerate(self.cells, 1) if text), default=0)


@dataclass(frozen=True)
class Sheet:
    """`rows` runs through the file afresh at each call, so a long one need not be held."""

    file: str
    rows: Callable[[], Iterator[SheetRow]]
    size: int  # its cells, or a few more
    is_spaced: bool = False  # spaces part the cells, so an empty cell leaves no trace
    takes_options: bool = True  # a DataFrame takes neither header= nor rows=


class ShownText(str):
    """The text that a cell shows, where it stores a value that may have more digits."""

    __slots__ = ("stored",)
    stored: Any

    @classmethod
    def of(cls, text: str, stored: Any) -> ShownText:
        shown = cls(text)
        shown.stored = stored
        return shown


def is_number(text: str) -> bool:
    """Whether a cell is a number, or a mark for a missing one."""
    return _NUMBER.fullmatch(text) is not None


def resembles_number(text: str) -> bool:
    return is_number(text) or _DAMAGED_NUMBER.match(text) is not None


def has_digit(text: str) -> bool:
    return any(map(str.isnumeric, text))


def padded(rows: list[SheetRow], file: str) -> list[SheetRow]:
    """The rows, made equally long by empty cells."""
    width = max((len(row.cells) for row in rows), default=0)
    check_cells(width * len(rows), file)
    return [
        row._replace(cells=row.cells + [""] * missing)
        if (missing := width - len(row.cells))
        else row
        for row in rows
    ]


def check_cells(count: int, file: str) -> None:
    if count > CELLS:
        raise LimitError("this table has more cells than the limit of 2 million", Place(file))


def are_remarks(texts: list[str], may_be_empty: bool = False) -> bool:
    """Whether the cells of a column are words, among which no number can hide."""
    has_words = may_be_empty or any(map(str.isalpha, "".join(texts)))
    return not any(has_digit(text) or is_number(text) for text in texts) and has_words
