"""The table in a CSV, TSV or XLSX file, without the titles, notes and totals around it."""

from __future__ import annotations

import csv
import io
import math
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from operator import attrgetter
from pathlib import Path

from exactrisk.exact.errors import InputError, LimitError, Place
from exactrisk.exact.limits import CELLS
from exactrisk.exact.reading import VULGAR_FRACTIONS, read_rational
from exactrisk.readers.files import located, read_text
from exactrisk.syntax.cells import read_cell

SEPARATORS = "\t;|&, "
SAMPLED_ROWS = 200
SAMPLED_WIDTH = 2_000  # characters

_NUMERIC = re.compile(
    rf"!?\s*\$?\(?[-+−–]?\s*(\\[a-z]*frac.*|[.,]?[0-9{VULGAR_FRACTIONS}][0-9{VULGAR_FRACTIONS}.,]*"
    r"(\s*/\s*[0-9]+|[eE][-+−]?[0-9]+|\s*(×|\\times).*)?\s*\\?%?)\)?\$?(?<!,)"
    # A missing number is a fault in the table, and must not pass for a title or a note.
    r"|(?i:n/?a|nan|#[a-z/0]+[!?]?|!?\s*\$?[-+−]?(inf|∞|\\infty)\$?)"
)
TOTAL = re.compile(r"(grand |column |row |sub-?)?(totals?|sums?|Σ|∑)\s*:?", re.IGNORECASE)
_UNIT = re.compile(r"[-–—]*|\(-\)|\[-]")  # a rule, or "no unit", below the header
_WORKBOOK = re.compile(r"(.*\.xls[xm])(?::(.+))?", re.IGNORECASE | re.DOTALL)


class SheetCell:
    """`text` is as shown. `stored` is a spreadsheet's own number, perhaps with more digits."""

    __slots__ = ("column", "file", "is_numeric", "line", "stored", "text")

    def __init__(
        self, text: str, file: str, line: int, column: int, stored: float | None = None
    ) -> None:
        self.text, self.stored = text, stored
        self.file, self.line, self.column = file, line, column
        self.is_numeric = _NUMERIC.fullmatch(text) is not None

    @property
    def place(self) -> Place:
        return Place(self.file, self.line, self.column)

    @property
    def has_digit(self) -> bool:
        return any(map(str.isnumeric, self.text))

    @property
    def is_total(self) -> bool:
        return not self.is_numeric and bool(TOTAL.fullmatch(self.text))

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
Line = tuple[int, list[str]]  # its number, and its texts

_text, _is_numeric = attrgetter("text"), attrgetter("is_numeric")


class TextTable:
    """A file of separated values, whose lines are split only when they are asked for."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() in (".xls", ".ods", ".numbers"):
            raise InputError("this format is not read; save it as XLSX or CSV", Place(str(path)))
        self.file, self._text = str(path), read_text(path)
        filled = islice(re.finditer(r".+", self._text), 2 * SAMPLED_ROWS)
        sample = "\n".join(line[0][:SAMPLED_WIDTH] for line in filled)
        self._separator = max(
            SEPARATORS,
            key=lambda each: _fit(self.rows(islice(self._split(sample, each), SAMPLED_ROWS))),
        )

    def lines(self) -> Iterator[Line]:
        return self._split(self._text, self._separator)

    def _split(self, text: str, separator: str) -> Iterator[Line]:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            for texts in reader:
                if texts and not texts[0].lstrip().startswith(("# ", "sep=")):
                    yield reader.line_num, texts
        except csv.Error as error:
            raise InputError(f"this is not a table: {error}", Place(self.file)) from None

    def rows(self, lines: Iterable[Line]) -> list[Row]:
        """Those of the lines that are not empty, as cells."""
        rows = (
            [
                SheetCell(text.strip().removesuffix("\\\\").strip(), self.file, line, column)
                for column, text in enumerate(texts, 1)
            ]
            for line, texts in lines
        )
        return [row for row in rows if any(map(_text, row))]

    def all_rows(self) -> list[Row]:
        text, separator = self._text, self._separator
        while separator == " " and "  " in text:
            text = text.replace("  ", " ")
        check_cells(text.count(separator) + text.count("\n"), self.file)
        return self.rows(self.lines())


def check_cells(count: int, file: str) -> None:
    if count > CELLS:
        raise LimitError("this table has more cells than the limit of 2 million", Place(file))


def text_table(name: str | os.PathLike[str]) -> TextTable | None:
    """None for a workbook."""
    return None if _WORKBOOK.fullmatch(str(name)) else TextTable(located(name))


def read_rows(name: str | os.PathLike[str]) -> list[Row]:
    """The rows that are not empty. "book.xlsx:Sheet2" names one sheet of a workbook."""
    if workbook := _WORKBOOK.fullmatch(str(name)):
        from exactrisk.readers.workbooks import workbook_rows

        path = located(workbook[1])
        rows = workbook_rows(path, workbook[2])
    else:
        path = located(name)
        rows = TextTable(path).all_rows()
    if not rows:
        raise InputError("this file is empty", Place(str(path)))
    return rows


def _fit(rows: Sequence[Row]) -> float:
    """The right separator gives many numbers, and leaves few digits stuck in other text."""
    with_digits = [row for row in rows if any(cell.has_digit for cell in row)]
    if 2 * sum(len(row) > 1 for row in with_digits) <= len(with_digits):
        return -math.inf  # it parts the words of a title at most
    cells = (cell for row in with_digits for cell in row if cell.has_digit)
    return sum(1 if cell.is_numeric else -1 for cell in cells)


def table_in(rows: Sequence[Row]) -> list[Row]:
    """The rows of the table itself, its header first if it has one, without empty columns."""
    rows = [row for row in rows if _has_number(row) or not _is_rule(row)] or rows
    numeric = [i for i, row in enumerate(rows) if _has_number(row)]
    if not numeric:
        raise InputError("this file has no numbers", Place(rows[0][0].file))
    widest = max(_filled(rows[i]) for i in numeric)

    def is_title(i: int) -> bool:
        """Such as "Year, 2024" above the header."""
        has_header_below = any(
            not _has_number(rows[j]) and _filled(rows[j]) >= widest - 1 and j < numeric[-1]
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
    if start != numeric[0] and table:  # a long table may repeat its header
        header = list(map(_text, table[0]))
        table[1:] = [row for row in table[1:] if list(map(_text, row)) != header]
    if not table:
        raise InputError("this file has totals only", rows[start][0].place)
    used = {column for row in table for column, cell in enumerate(row) if cell.text}
    if len(used) == max(map(len, table)):
        return table
    return [[cell for column, cell in enumerate(row) if column in used] for row in table]


def padded(table: Sequence[Row]) -> list[Row]:
    """The rows, none of which is empty, made equally long by empty cells."""
    width, file = max(map(len, table)), table[0][0].file
    check_cells(width * len(table), file)
    return [
        row
        if len(row) == width
        else row + [SheetCell("", file, row[0].line, k + 1) for k in range(len(row), width)]
        for row in table
    ]


def _has_number(row: Row) -> bool:
    return any(map(_is_numeric, row))


def _is_rule(row: Row) -> bool:
    return all(_UNIT.fullmatch(cell.text) for cell in row)


def _filled(row: Row) -> int:
    return len(list(filter(_text, row)))


def _first(row: Row) -> SheetCell:
    return row[0] if row[0].text else next(filter(_text, row))
