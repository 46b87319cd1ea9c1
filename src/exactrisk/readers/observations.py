"""Observed data in a column of a file."""

from __future__ import annotations

import os
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from statistics import multimode
from typing import Any

from exactrisk.exact.errors import InputError, Place
from exactrisk.exact.printing import counted, listed
from exactrisk.readers.files import collector_paused
from exactrisk.readers.layout import names_in
from exactrisk.readers.sheets import is_number
from exactrisk.readers.tables import SheetTable, open_sheet


@collector_paused()
def read_data(
    file: Any, column: Any = None, header: Any = None, rows: Any = None
) -> list[Fraction | str]:
    """The observations in a CSV, TSV or XLSX file. `column` names one of several columns.

    `header` is the number of the header's row, or false if there is none, and `rows` gives the rows
    to read, as in "3-40". Only an untidy file needs them, and then a message says so.
    """
    if not isinstance(file, str | os.PathLike):
        raise InputError('read_data takes the name of a file, such as "observations.csv"')
    name = column.strip() if isinstance(column, str) else None
    table = SheetTable(open_sheet(file), header, rows, name=name)
    if header is None and name is None and not any(row.has_number for row in table.first_rows):
        cause = "where the observations are words, give column= their header, or header=false"
        raise InputError(cause, Place(table.sheet.file))
    if not any(is_number(text) for text, _, _ in _cells(table, column)):
        return [str(text) or table.number(text, line, k) for text, line, k in _cells(table, column)]
    short: dict[str, Fraction] = {}  # such texts recur, and may share one Fraction
    data: list[Fraction | str] = []
    for text, line, position in _cells(table, column):
        if type(text) is not str or (value := short.get(text)) is None:
            value = table.number(text, line, position, any_float=True)
            if len(text) <= 4 and type(text) is str:
                short[text] = value
        data.append(value)
    return data


def _cells(table: SheetTable, column: Any) -> Iterator[tuple[str, int, int]]:
    """The text, line and column of each observation."""
    first = table.first_rows
    if column is None and not table.header and len(list(islice(table.rows(), 2))) == 1:
        cells = list(enumerate(first[0].cells[: first[0].width], 1))
        yield from ((text, first[0].line, k) for k, text in cells[_margin(table) :])
        return
    lengths = [len(row.cells) for row in ([table.header] if table.header else first)]
    width, position = max(multimode(lengths)), _position(table, column)
    for line, texts, _ in table.data_rows():
        if len(texts) != width or position >= width:
            if table.sheet.is_spaced or any(map(is_number, texts[width:])):
                raise table.fault(
                    _misaligned(table, texts, width), line, min(len(texts), width) + 1
                )
            texts = texts + [""] * (position + 1 - len(texts))
        yield texts[position], line, position + 1


def _misaligned(table: SheetTable, texts: list[str], width: int) -> str:
    model = "the header" if table.header else "the others"
    if len(texts) > width:
        return f"this row has more cells than {model}; name every column, and use decimal points"
    return f"this row has only {counted(len(texts), 'cell')}, unlike {model}; fill in each gap"


def _margin(table: SheetTable) -> int:
    """The number of empty columns to the left of the table."""
    rows = [*filter(None, [table.header]), *table.first_rows]
    return min(row.cells.index(row.filled[0]) if row.filled else 0 for row in rows)


def _position(table: SheetTable, column: Any) -> int:
    header, file = table.header, Place(table.sheet.file)
    if header and isinstance(column, str) and (name := column.strip().casefold()):
        if names_in(header).count(name) == 1:
            return names_in(header).index(name)
        if column in header.cells and header.cells.count(column) == 1:
            return header.cells.index(column)
    numbered = [row for row in table.first_rows if row.has_number]
    width = max(row.width for row in [header or table.first_rows[0], *numbered])
    columns = range(_margin(table) + table.has_index, max(width, 1))
    is_counted = isinstance(column, int | Fraction) and not isinstance(column, bool)
    if len(columns) == 1 and (
        column is None or (is_counted and column in (1, 1 + table.has_index))
    ):
        return columns[0]
    if is_counted and column in range(1, len(columns) + 1) and not table.has_index:
        return columns[int(column) - 1]
    if header and column is None and len(header.filled) == 1:
        return header.width - 1  # its rows say what is wrong with them
    known = [f'"{text}"' for text in (header.filled if header else [])]
    known += [] if table.has_index else [f"a number from 1 to {len(columns)}"]
    cause = f"say which column holds the data: column= takes {listed(known, 'or')}"
    if table.has_index and is_counted:
        cause += ", since a number may or may not count the first column, which names the rows"
    elif not header:
        cause += ' (for one column with decimal commas, begin the file with the line "sep=;")'
    elif column is not None:
        cause += f" (the header is row {header.line}, unless header= gives another)"
    raise InputError(cause, file)
