"""Observed data: a list, an array, or a column of a file."""

from __future__ import annotations

import os
from fractions import Fraction
from typing import Any

from exactrisk.exact.errors import InputError, Place
from exactrisk.exact.printing import listed
from exactrisk.readers.sheets import Row, padded, read_rows, table_in


def read_data(file: Any, column: Any = None) -> list[Fraction | str]:
    """The observations in a CSV, TSV or XLSX file. `column` names one of several columns."""
    if not isinstance(file, str | os.PathLike):
        raise InputError('read_data takes the name of a file, such as "observations.csv"')
    rows = read_rows(file)
    has_numbers = any(cell.is_numeric for row in rows for cell in row)
    if not has_numbers and column is None:
        cause = "where the observations are words, name their header with column="
        raise InputError(cause, Place(str(file)))
    rows = padded(table_in(rows) if has_numbers else _from_header(rows, str(column)))
    has_header = not any(cell.is_numeric for cell in rows[0])
    header, body = (rows[0], rows[1:]) if has_header else ([], rows)
    if len(body) == 1 and not header:
        cells = body[0]
    else:
        position = _position(header, len(rows[0]), column, Place(str(file)))
        cells = [row[position] for row in body]
    if any(cell.is_numeric for cell in cells):
        return [cell.number(any_float=True) for cell in cells]
    return [cell.text or cell.number() for cell in cells]  # an empty cell raises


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
