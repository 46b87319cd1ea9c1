"""Which rows of a file are its table: one rule for laws, data and printed tables.

Titles above the header, empty rows, notes after an empty row, and a last row of totals are
skipped. Every other row must be read, or the error names its cell and the option that settles it.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import chain, groupby, islice, pairwise, starmap, takewhile
from statistics import mean, median
from sys import maxsize
from typing import Any

from exactrisk.exact.errors import InputError, Place
from exactrisk.exact.reading import SAVED_INDEX, read_rational, read_simple
from exactrisk.readers.files import located
from exactrisk.readers.layout import (
    SUMMARY,
    TOTAL,
    found_header,
    holds_years,
    is_words,
    underlines,
    without_foot,
)
from exactrisk.readers.sheets import (
    Sheet,
    SheetRow,
    ShownText,
    check_cells,
    is_number,
)
from exactrisk.readers.text_sheets import text_sheet
from exactrisk.syntax.cells import read_cell

END_ROWS = 200  # titles, the header, totals and notes lie this near the ends of a file

_WORKBOOK = re.compile(r"(.*\.xls[xm])(?::(.+))?", re.IGNORECASE | re.DOTALL)
_DECIMAL_COMMA = re.compile(r"[-+−]?(0,[0-9]+|[0-9.]+,([0-9]{1,2}|[0-9]{4,}))\s*%?")
_THREE_PLACES = re.compile(r"[-+−]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_NO_ROWS = "rows= names no row of this table"


def open_sheet(name: str | os.PathLike[str]) -> Sheet:
    """The rows of a CSV, TSV or XLSX file. "book.xlsx:Sheet2" names one sheet of a workbook."""
    if workbook := _WORKBOOK.fullmatch(str(name)):
        from exactrisk.readers.workbooks import workbook_sheet

        return workbook_sheet(located(workbook[1]), workbook[2])
    return text_sheet(located(name))


class SheetTable:
    """The header and the rows of a sheet, as the options `header` and `rows` or the rule give them.

    `name` is a cell that the header is known to have. With `numbered_columns`, a header may hold
    whole numbers, such as years.
    """

    def __init__(
        self,
        sheet: Sheet,
        header: Any = None,
        rows: Any = None,
        *,
        name: str | None = None,
        numbered_columns: bool = True,
    ) -> None:
        self.sheet = sheet
        self._ranges = _read_ranges("1-" if rows is None else rows)
        last = max(each.stop for each in self._ranges)
        top = [row for row in islice(sheet.rows(), END_ROWS) if row.line < last]
        if not top:
            raise InputError("this file is empty" if rows is None else _NO_ROWS, Place(sheet.file))
        if header is None:
            self.header, first = found_header(top, name, numbered_columns, sheet.is_spaced)
        else:
            self.header, first = _given_header(sheet, header), 1
        self._first = self.header.line + 1 if self.header else first if rows is None else 1
        self._is_open_ended = last == maxsize
        self.first_rows = list(islice(self._chosen(), END_ROWS))
        if not self.first_rows:
            cause = "this table has no rows below its header" if rows is None else _NO_ROWS
            raise InputError(cause, Place(sheet.file))
        if header is None and not self.header and holds_years(self.first_rows):
            line = self.first_rows[0].line
            cause = f"this row may be the header or data; give header={line} or header=false"
            raise InputError(cause, Place(sheet.file, line, 1))

    @cached_property
    def has_index(self) -> bool:
        """Whether the first column has no header, as the row names of R and pandas have none."""
        is_unnamed = self.header is not None and self.header.cells[0] in ("", SAVED_INDEX)
        return is_unnamed and bool(self.first_rows[0].cells[0])

    def rows(self) -> Iterator[SheetRow]:
        """The rows below the header."""
        rows = self._chosen()
        end = list(islice(rows, END_ROWS))
        while more := list(islice(rows, END_ROWS)):
            yield from end[: len(more)]
            end = end[len(more) :] + more
        yield from without_foot(end, self._ends_in_total) if self._is_open_ended else end

    def data_rows(self) -> Iterator[SheetRow]:
        """The rows, for a caller with whom a subtotal or a mean would pass for data."""
        rows = self.rows()
        for row in rows if self._is_open_ended else ():
            if self._label(row, SUMMARY):
                self._refuse_summaries()
                yield row
                break
            yield row
        yield from rows

    def with_header(self, rows: Iterator[SheetRow]) -> list[SheetRow]:
        """The header, if there is one, and these rows, within the limit on cells."""
        check_cells(self.sheet.size, self.sheet.file)
        return [*filter(None, [self.header]), *rows]

    def _chosen(self) -> Iterator[SheetRow]:
        rows = self.sheet.rows()
        if self._ranges != [range(1, maxsize)]:
            last = max(each.stop for each in self._ranges)
            rows = takewhile(lambda row: row.line < last, rows)
            rows = (row for row in rows if any(row.line in each for each in self._ranges))
        for row in rows:
            if row.line >= self._first and not (self.header and underlines(row, self.header)):
                return chain([row], rows)
        return iter([])

    def _label(self, row: SheetRow, kind: re.Pattern[str]) -> str:
        """The label of a row if it is of this kind. It may stand beside the name of the row."""
        label = row.cells[0] or next(iter(row.filled), "")
        if self.has_index and not kind.fullmatch(label):
            label = "".join(row.cells[1:2])
        # It may follow the numbers too, unless it is the one entry of a numbered row.
        if row.cells[-1][:1].isalpha() and kind.fullmatch(row.cells[-1]) and self._is_valued(row):
            label = row.cells[-1]
        is_serial = label[-1:].isdigit() and " " not in label  # such as A17, and quickly seen
        return label if not is_serial and kind.fullmatch(label) else ""

    def _is_valued(self, row: SheetRow) -> bool:
        """Whether a row begins with a number, and the first rows are not just counted by it."""
        firsts = [each.cells[0] for each in self.first_rows[:3]]
        has_entries = any(self.first_rows[0].cells[1:])
        is_counted = has_entries and firsts in (["1", "2", "3"], ["0", "1", "2"])
        return is_number(row.cells[0]) and not (is_counted and len(self._numeric_columns(row)) < 2)

    def _numeric_columns(self, row: SheetRow) -> list[int]:
        return [k for k, text in enumerate(row.cells) if k >= self.has_index and is_number(text)]

    def _ends_in_total(self, end: list[SheetRow]) -> bool:
        """The last row equals the sums, and says so: 1, 2, 3 are three observations."""
        *above, last = end
        label, columns = self._label(last, TOTAL), self._numeric_columns(last)
        others = (row for row in (*self.first_rows, *above) if row.line < last.line)
        is_labelled = label and all(label not in row.cells for row in others)  # no category
        is_unlabelled = not last.cells[0] and all(row.cells[0] for row in above) and above[1:]
        if not (above and columns and (is_labelled or is_unlabelled)):
            return False
        sums = dict.fromkeys(columns, Fraction(0))
        for row in takewhile(lambda row: row.line < last.line, self._chosen()):
            for k in columns:
                sums[k] += _number_at(row, k)
        return all(is_sum(_number_at(last, k), sums[k]) for k in columns)

    def _refuse_summaries(self) -> None:
        """Rows labelled Subtotal or Mean are data, unless their values or place say otherwise."""
        runs = [list(run) for _, run in groupby(self.rows(), lambda r: not self._label(r, SUMMARY))]
        blocks = [(a, b[0]) for a, b in pairwise(runs) if self._label(b[0], SUMMARY)]
        *others, row = chain(*runs)
        last, label = row.line, self._label(row, SUMMARY)
        if any(above[1:] for above, _ in blocks) and all(starmap(self._summarises, blocks)):
            row = blocks[0][1]
        elif not (label and others and row.has_number) or any(label in r.cells for r in others):
            return
        label, line = self._label(row, SUMMARY), row.line
        fixes = [f'rows="{self._rows_option(range(line, maxsize))}" to end above it']
        if line < last:
            fixes.append(f'rows="{self._rows_option(range(line, line + 1))}" to leave it out')
        fixes.append(f'rows="{self._rows_option(range(last + 1, maxsize))}" to read it')
        raise InputError(
            f'the row "{label}" may be a summary, but it is no last row of sums; '
            f"give {', or '.join(fixes)}",
            Place(self.sheet.file, line, row.cells.index(label) + 1),
        )

    def _summarises(self, above: list[SheetRow], row: SheetRow) -> bool:
        """Whether a row holds the sums, means or medians of those above, perhaps rounded."""
        statistics: list[Any] = [sum] if self._label(row, TOTAL) else [mean, median]
        columns = self._numeric_columns(row)
        return bool(columns) and any(
            all(_rounds(f([_number_at(r, k) for r in above]), _number_at(row, k)) for k in columns)
            for f in statistics
        )

    def advice(self, line: int) -> str:
        """The end of a message on a faulty row: the options that would settle it."""
        first = self.first_rows[0]
        if not self.sheet.takes_options:
            return ""
        if line < first.line:
            return f" (row {line} is read as the header, unless header= gives another, or false)"
        others = self._rows_option(range(line, line + 1))
        fixes = [f'rows="{others}" leaves out this row'] if others else []
        words = takewhile(lambda row: not row.has_number, self.first_rows)
        may_head = line == first.line and not self.header and not is_number(first.cells[0])
        if may_head or any(row.line == line and is_words(row) for row in words):
            fixes.append(f"header={line} makes it the header")
        return f" ({', and '.join(fixes)})" if fixes else ""

    def _rows_option(self, without: range) -> str:
        """What rows= takes for the rows that are read now, less some."""
        parts = []
        for each in self._ranges:
            start = max(each.start, self.first_rows[0].line)
            parts += [range(start, min(each.stop, without.start))]
            parts += [range(max(start, without.stop), each.stop)]
        return ",".join(map(_range_text, filter(None, parts)))

    def fault(self, cause: str, line: int, column: int) -> InputError:
        return InputError(cause + self.advice(line), Place(self.sheet.file, line, column))

    def number(self, text: str, line: int, column: int, any_float: bool = False) -> Fraction:
        """The number in a cell, whose column is counted from 1."""
        if type(text) is str and text[-4:-3] != "." and (simple := read_simple(text)):
            return simple.value
        plain = self.unambiguous(text, line, column)
        try:
            return _number(plain, any_float)
        except InputError as error:
            if type(error) is not InputError:
                raise error.at(Place(self.sheet.file, line, column)) from None
            raise self.fault(error.cause, line, column) from None

    def unambiguous(self, text: str, line: int, column: int) -> str:
        """Beside 950,5, the cell 1,200 has a decimal comma too, and 1.200 may be a thousand."""
        if type(text) is not str or not (found := _THREE_PLACES.fullmatch(text)):
            return text
        if found[1] == ",":
            return text.replace(",", ".") if column in self._decimal_commas else text
        for other in self._decimal_commas.values():
            raise InputError(
                f"{text} is ambiguous beside {other}, which has a decimal comma; "
                f"write {text.replace('.', '')}, or use decimal points throughout",
                Place(self.sheet.file, line, column),
            )
        return text

    @cached_property
    def _decimal_commas(self) -> dict[int, str]:
        """For each column that has one, a number that is surely written with a decimal comma."""
        return {
            column: text
            for row in self._chosen()
            for column, text in enumerate(row.cells, 1)
            if "," in text and _DECIMAL_COMMA.fullmatch(text)
        }


def _given_header(sheet: Sheet, header: Any) -> SheetRow | None:
    if header is False:
        return None
    if not re.fullmatch("[1-9][0-9]{0,8}", str(header)):
        raise InputError("header= takes the number of a row, counted from 1, or false for none")
    line = int(header)
    row = next((row for row in sheet.rows() if row.line >= line), None)
    if row is None or row.line != line:
        raise InputError(f"header={line} names a row that is empty", Place(sheet.file))
    return row


def _read_ranges(rows: Any) -> list[range]:
    parts = rows.split(",") if isinstance(rows, str) else [""]
    ranges = []
    for part in parts:
        found = re.fullmatch(r"([0-9]{1,9})(?:([-–])([0-9]{0,9}))?", part.replace(" ", ""))
        first = int(found[1]) if found else 0
        if found and first:
            stop = int(found[3]) + 1 if found[3] else maxsize if found[2] else first + 1
            ranges.append(range(first, stop))
    if len(ranges) < len(parts) or not all(ranges):
        raise InputError('rows= takes row numbers, counted from 1, as in "2-9", "2-" or "2-4,6-9"')
    return ranges


def _range_text(rows: range) -> str:
    last = "" if rows.stop == maxsize else rows.stop - 1
    return str(last) if last == rows.start else f"{rows.start}-{last}"


def _number(text: str, any_float: bool) -> Fraction:
    if not text:
        raise InputError("this cell is empty")
    if not isinstance(text, ShownText):
        return read_cell(text).value
    if hasattr(text.stored, "year"):
        raise InputError(f"this cell holds the date {text}; was a fraction turned into it?")
    return read_rational(text.stored, any_float=any_float)


def is_sum(shown: Fraction, exact: Fraction) -> bool:
    """Whether a total is this sum, which a spreadsheet adds up in floating point."""
    return abs(shown - exact) * 10**12 <= abs(exact)


def _rounds(exact: Fraction, shown: Fraction) -> bool:
    scales = (10**places for places in range(12) if 10**places % shown.denominator == 0)
    return is_sum(shown, exact) or any(2 * abs(shown - exact) * scale <= 1 for scale in scales)


def _number_at(row: SheetRow, k: int) -> Fraction:
    return lenient_number(row.cells[k]) if k < len(row.cells) else Fraction(0)


def lenient_number(text: str) -> Fraction:
    """The number in a cell, or 0; only for a sum that tells what a row or a column is."""
    has_comma = "," in text and _THREE_PLACES.fullmatch(text)
    try:
        return _number(text.replace(",", ".") if has_comma else text, any_float=True)
    except InputError:
        return Fraction(0)
