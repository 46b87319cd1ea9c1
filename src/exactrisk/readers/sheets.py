"""The table in a CSV, TSV or XLSX file, without the titles, notes and totals around it."""

from __future__ import annotations

import csv
import io
import math
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice

from exactrisk.exact.errors import InputError, Place
from exactrisk.exact.reading import VULGAR_FRACTIONS, read_rational
from exactrisk.readers.files import located, read_text
from exactrisk.syntax.cells import read_cell

SEPARATORS = "\t;|&, "
SAMPLED_ROWS = 200

_NUMERIC = re.compile(
    rf"!?\s*\$?\(?[-+−–]?\s*(\\[a-z]*frac.*|[.,]?[0-9{VULGAR_FRACTIONS}][0-9{VULGAR_FRACTIONS}.,]*"
    r"(\s*/\s*[0-9]+|[eE][-+−]?[0-9]+|\s*(×|\\times).*)?\s*\\?%?)\)?\$?"
)
_TOTAL = re.compile(r"(grand |column |row |sub-?)?(totals?|sums?|Σ|∑)\s*:?", re.IGNORECASE)
_UNIT = re.compile(r"[-–—]*|\(-\)|\[-]")  # a rule, or "no unit", below the header
_WORKBOOK = re.compile(r"(.*\.xls[xm])(?::(.+))?", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True, slots=True)
class SheetCell:
    text: str  # as it is shown
    place: Place
    stored: float | None = None  # a spreadsheet's own number, which may have more digits

    @property
    def is_numeric(self) -> bool:
        return bool(_NUMERIC.fullmatch(self.text))

    @property
    def has_digit(self) -> bool:
        return any(map(str.isnumeric, self.text))

    @property
    def is_total(self) -> bool:
        return bool(_TOTAL.fullmatch(self.text))

    def number(self, any_float: bool = False) -> Fraction:
        try:
            if not self.text:
                raise InputError("this cell is empty")
            if self.stored is None:
                return read_cell(self.text).value
            return read_rational(self.stored, any_float=any_float)
        except InputError as error:
            raise error.at(self.place) from None


Row = list[SheetCell]


def read_rows(name: str | os.PathLike[str]) -> list[Row]:
    """The rows that are not empty. "book.xlsx:Sheet2" names one sheet of a workbook."""
    if workbook := _WORKBOOK.fullmatch(str(name)):
        from exactrisk.readers.workbooks import workbook_rows

        path = located(workbook[1])
        rows = workbook_rows(path, workbook[2])
    else:
        path = located(name)
        if path.suffix.lower() in (".xls", ".ods", ".numbers"):
            raise InputError("this format is not read; save it as XLSX or CSV", Place(str(path)))
        rows = _text_rows(str(path), read_text(path))
    rows = [row for row in rows if any(cell.text for cell in row)]
    if not rows:
        raise InputError("this file is empty", Place(str(path)))
    return rows


def _text_rows(file: str, text: str) -> list[Row]:
    try:
        separator = max(
            SEPARATORS, key=lambda each: _fit(islice(_split(file, text, each), SAMPLED_ROWS))
        )
        return list(_split(file, text, separator))
    except csv.Error as error:
        raise InputError(f"this is not a table: {error}", Place(file)) from None


def _split(file: str, text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    for texts in reader:
        if texts and not texts[0].lstrip().startswith(("# ", "sep=")):
            yield [
                SheetCell(
                    cell.strip().removesuffix("\\\\").strip(), Place(file, reader.line_num, column)
                )
                for column, cell in enumerate(texts, 1)
            ]


def _fit(rows: Iterator[Row]) -> float:
    """The right separator gives many numbers, and leaves few digits stuck in other text."""
    with_digits = [row for row in rows if any(cell.has_digit for cell in row)]
    if 2 * sum(len(row) > 1 for row in with_digits) <= len(with_digits):
        return -math.inf  # it parts the words of a title at most
    cells = (cell for row in with_digits for cell in row if cell.has_digit)
    return sum(1 if cell.is_numeric else -1 for cell in cells)


def table_in(rows: Sequence[Row]) -> list[Row]:
    """The rows of the table itself, its header first if it has one, without empty columns."""
    rows = [row for row in rows if not all(_UNIT.fullmatch(cell.text) for cell in row)] or rows
    numeric = [i for i, row in enumerate(rows) if any(cell.is_numeric for cell in row)]
    if not numeric:
        raise InputError("this file has no numbers", Place(rows[0][0].place.file))
    widest = max(_filled(rows[i]) for i in numeric)

    def is_title(i: int) -> bool:
        """Such as "Year, 2024" above the header."""
        has_header_below = any(
            j not in numeric and _filled(rows[j]) >= widest - 1 and j < numeric[-1]
            for j in range(i + 1, min(i + 10, len(rows)))
        )
        return _filled(rows[i]) < widest and has_header_below and not _first(rows[i]).is_numeric

    start = next(i for i in numeric if not is_title(i))
    end = numeric[-1] + 1
    while end < len(rows) and _filled(rows[end]) >= max(widest, 2):
        end += 1  # a full row below the numbers is a faulty row, not a note
    if start > 0 and _filled(rows[start - 1]) >= min(widest, max(widest - 1, 2)):
        start -= 1
    table = [row for row in rows[start:end] if not _first(row).is_total]
    texts = [cell.text for cell in table[0]] if start not in numeric[:1] and table else None
    table = table[:1] + [row for row in table[1:] if [cell.text for cell in row] != texts]
    if not table:
        raise InputError("this file has totals only", rows[start][0].place)
    used = sorted({column for row in table for column, cell in enumerate(row) if cell.text})
    return [[row[column] for column in used if column < len(row)] for row in table]


def padded(table: Sequence[Row]) -> list[Row]:
    """The rows, made equally long by empty cells."""
    width = max(map(len, table))
    return [
        row + [SheetCell("", replace(row[0].place, column=k + 1)) for k in range(len(row), width)]
        if row
        else row
        for row in table
    ]


def _filled(row: Row) -> int:
    return sum(bool(cell.text) for cell in row)


def _first(row: Row) -> SheetCell:
    return next(cell for cell in row if cell.text)
