"""Observed data: a list, an array, or a column of a file."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from itertools import islice
from typing import Any

from exactrisk.exact.errors import InputError, Place
from exactrisk.exact.printing import listed
from exactrisk.exact.reading import read_simple
from exactrisk.readers.files import collector_paused
from exactrisk.readers.sheets import (
    TOTAL,
    Line,
    Row,
    TextTable,
    padded,
    read_rows,
    table_in,
    text_table,
)
from exactrisk.syntax.cells import read_cell

END_LINES = 200  # titles, headers, totals and notes lie this near the ends of a file

_SUMMARY = re.compile(r"(mean|median|sd|s\.d\.|std|variance):?", re.IGNORECASE)
_CENSORED = re.compile(r"[<>≤≥]\s*[-+−]?[.,0-9]+")
_DAMAGED = re.compile(rf"{_CENSORED.pattern}|[-+−]?[.,]?[0-9][\w.,*?]*")


@collector_paused()
def read_data(file: Any, column: Any = None) -> list[Fraction | str]:
    """The observations in a CSV, TSV or XLSX file. `column` names one of several columns."""
    if not isinstance(file, str | os.PathLike):
        raise InputError('read_data takes the name of a file, such as "observations.csv"')
    if (table := text_table(file)) and (data := _long_column(table, column)):
        return data
    cells = _cells(read_rows(file), column, str(file))
    if any(cell.is_numeric for cell in cells):
        return [cell.number(any_float=True) for cell in cells]
    return [cell.text or cell.number() for cell in cells]  # an empty cell raises


def _cells(rows: list[Row], column: Any, file: str) -> Row:
    has_numbers = any(cell.is_numeric for row in rows for cell in row)
    if not has_numbers and column is None:
        cause = "where the observations are words, name their header with column="
        raise InputError(cause, Place(file))
    table = table_in(rows) if has_numbers else _from_header(rows, str(column))
    while table[1:] and table[-1][1:] and _SUMMARY.fullmatch(table[-1][0].text):
        table = table[:-1]
    has_header = not any(cell.is_numeric for cell in table[0])
    if has_header:
        _refuse_surplus(table)
    if has_numbers and max(map(len, table)) == 1:
        _refuse_lost_ends(rows, table, is_named=isinstance(column, str))
    rows = padded(table)
    header, body = (rows[0], rows[1:]) if has_header else ([], rows)
    if len(body) == 1 and not header:
        return body[0]
    position = _position(header, len(rows[0]), column, Place(file))
    return [row[position] for row in body]


def _refuse_surplus(table: list[Row]) -> None:
    """A number past the end of the header means that the names do not line up with the columns."""
    width = len(table[0])
    for cell in (cell for row in table for cell in row[width:] if cell.is_numeric):
        cause = "this row has more cells than the header; name every column, and write decimals"
        raise InputError(f"{cause} with points", cell.place)


def _refuse_lost_ends(rows: list[Row], table: list[Row], is_named: bool) -> None:
    """In a single column, a faulty first or last observation would pass for a title or a note."""
    first, last = table[0][0], table[-1][0]
    if not is_named and _CENSORED.fullmatch(first.text):
        first.number()  # raises
    for cell in (cell for row in rows[-END_LINES:] for cell in row if cell.line > last.line):
        if cell.column == last.column and not cell.is_numeric and _DAMAGED.fullmatch(cell.text):
            cell.number()  # raises


def _long_column(table: TextTable, column: Any) -> list[Fraction | str] | None:
    """Find the column from the two ends of a long file, and make no cells of what lies between.

    None unless all that lies between is like the rows beside it.
    """
    lines = table.lines()
    head = list(islice(lines, END_LINES))
    tail = deque(enumerate(lines), maxlen=END_LINES)
    if not tail or not (between := tail[0][0]):
        return None
    rows = table.rows([*head, *(line for _, line in tail)])
    if not any(cell.is_numeric for row in rows for cell in row):
        return None
    cells = _cells(rows, column, table.file)
    last_line, sample = head[-1]
    before = [cell for cell in cells if cell.line <= last_line]
    after = cells[len(before) :]
    if len(before) < END_LINES // 2 or not after or before[-1].line != last_line:
        return None
    if not (before[-1].is_numeric and after[0].is_numeric):
        return None
    first = [cell.number() for cell in before]
    middle = islice(table.lines(), END_LINES, END_LINES + between)
    if (values := _plain_values(middle, sample, before[-1].column - 1)) is None:
        return None
    return [*first, *values, *(cell.number() for cell in after)]


def _plain_values(lines: Iterable[Line], sample: list[str], position: int) -> list[Fraction] | None:
    """The numbers at one position, if each line is filled as the sample is, and is no total."""
    filled = [bool(text.strip()) for text in sample]
    first, values = filled.index(True), []
    full_width = len(filled) if all(filled) else None
    read_short = cache(read_cell)  # such texts recur, and may share one Fraction
    for _, texts in lines:
        if not (len(texts) == full_width and all(texts)) and list(map(bool, texts)) != filled:
            return None
        if first != position and (TOTAL.match(label := texts[first].strip()) or not label):
            return None
        text = texts[position]
        try:
            printed = read_short(text) if len(text) <= 4 else read_simple(text) or read_cell(text)
        except InputError:
            return None
        values.append(printed.value)
    return values


def _from_header(rows: list[Row], name: str) -> list[Row]:
    starts = (i for i, row in enumerate(rows) if name.casefold() in _names(row))
    return rows[next(starts, 0) :]


def _names(header: Row) -> list[str]:
    return [cell.text.casefold() for cell in header]


def _position(header: Row, width: int, column: Any, file: Place) -> int:
    if column is None and width == 1:
        return 0
    if isinstance(column, str) and _names(header).count(column.casefold()) == 1:
        return _names(header).index(column.casefold())
    if isinstance(column, int | Fraction) and column in range(1, width + 1):
        return int(column) - 1
    known = listed([f'"{cell.text}"' for cell in header], "or") or f"a number from 1 to {width}"
    commas = "" if header else " (for one column with decimal commas, write points)"
    raise InputError(f"say which column holds the data: column= takes {known}{commas}", file)
