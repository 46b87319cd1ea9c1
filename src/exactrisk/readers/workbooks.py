"""The cells of an XLSX workbook, each as its number format shows it."""

from __future__ import annotations

import datetime
import io
import re
import warnings
import zipfile
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction
from pathlib import Path
from typing import Any

import openpyxl

from exactrisk.exact.budget import in_time
from exactrisk.exact.errors import InputError, LimitError, Place, Undecided
from exactrisk.exact.limits import FILE_BYTES
from exactrisk.exact.printing import listed
from exactrisk.exact.reading import FLOAT_DIGITS
from exactrisk.readers.files import read_bytes
from exactrisk.readers.sheets import Row, SheetCell, check_cells, padded

UNPACKED_BYTES = 10 * FILE_BYTES
# openpyxl gives such a cell as an empty one, which a printed table would skip.
_UNCOMPUTED = re.compile(rb'<c r="(\w+)"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def workbook_rows(path: Path, sheet: str | None) -> list[Row]:
    """The rows of the named sheet, or of the only one that holds numbers."""
    place = Place(str(path))
    sheets = _sheets(path)
    if sheet is None:
        filled = [name for name, rows in sheets.items() if _has_numbers(rows)] or list(sheets)[:1]
        if len(filled) != 1:
            cause = f'the sheets {listed(filled)} all hold numbers; name one, as in "{path.name}:'
            raise InputError(f'{cause}{filled[0]}"' if filled else "this file is empty", place)
        sheet = filled[0]
    if sheet not in sheets:
        raise InputError(f"there is no sheet {sheet}, only {listed(list(sheets))}", place)
    return sheets[sheet]


def _has_numbers(rows: list[Row]) -> bool:
    return any(cell.is_numeric for row in rows for cell in row)


def _sheets(path: Path) -> dict[str, list[Row]]:
    content, place = io.BytesIO(read_bytes(path)), Place(str(path))
    try:
        _check_archive(zipfile.ZipFile(content), place)
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            book = openpyxl.load_workbook(content, read_only=True, data_only=True)
            visible = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            return {sheet.title: _rows(sheet, str(path)) for sheet in visible}
    except (InputError, Undecided, MemoryError):
        raise
    except Exception as error:  # a damaged file can fail in any layer of the library
        raise InputError(f"this is not a readable XLSX workbook ({error})", place) from None


def _check_archive(archive: zipfile.ZipFile, place: Place) -> None:
    """Look at the tags of the cells, which is far quicker than reading them."""
    if sum(part.file_size for part in archive.infolist()) > UNPACKED_BYTES:
        raise LimitError("this workbook unpacks to more than the limit of 200 MB", place)
    count = 0
    for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
        sheet = archive.read(name)
        check_cells(count := count + sheet.count(b"<c "), place.file)
        if formula := _UNCOMPUTED.search(sheet):
            raise InputError(
                f"the formula in cell {formula[1].decode()} has no stored value; "
                "open the file in a spreadsheet program and save it again",
                place,
            )


def _rows(sheet: Any, file: str) -> list[Row]:
    sheet.reset_dimensions()  # some programs store a wrong size
    rows: list[Row] = []
    count = 0
    for line, row in enumerate(in_time(sheet.iter_rows()), 1):
        check_cells(count := count + len(row), file)  # with the empty ones, which have no tags
        if any(cell.value is not None for cell in row):
            rows.append([_cell(cell, (file, line, column)) for column, cell in enumerate(row, 1)])
    rows = [row for row in rows if any(cell.text for cell in row)]
    return rows and padded(rows)  # a spreadsheet has no short rows, only empty cells


def _cell(cell: Any, place: tuple[str, int, int]) -> SheetCell:
    value = cell.value
    if isinstance(value, datetime.date):
        return SheetCell(f"the date {value:%Y-%m-%d} (was a fraction turned into it?)", *place)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return SheetCell("" if value is None else str(value).strip(), *place)
    if cell.number_format == "General":
        return SheetCell(str(Decimal(f"{value:.{FLOAT_DIGITS}g}")), *place, value)
    styles = re.sub(r'"[^"]*"|\[[^]]*]|[\\_*].', "", cell.number_format).split(";")
    style = styles[1] if value < 0 and styles[1:] else styles[0]
    if fixed := re.search(r"/([1-9][0-9]*)", style):  # such as quarters, # ?/4
        shown = Fraction(round(value * int(fixed[1])), int(fixed[1]))
        return SheetCell(f"{shown.numerator}/{shown.denominator}", *place, value)
    if fraction := re.search(r"/(\?+)", style):
        shown = Fraction(value).limit_denominator(10 ** len(fraction[1]) - 1)
        is_exact = abs(shown - value) < 1e-14
        return SheetCell(str(shown), *place, None if is_exact else value)
    return SheetCell(_shown(value, style), *place, value)


def _shown(value: float, style: str) -> str:
    """A number as a format such as 0.000, 0.0% or 0.00E+00 prints it."""
    exact = Decimal(f"{value:.{FLOAT_DIGITS}g}")
    digits = re.search(
        r"(?:[0#?]|(?=\.))(?:\.(0*)([#?]*))?(E[-+]0+)?[^0#?]*$", style.replace(" ", "")
    )
    if not digits:
        return str(exact)
    fixed, optional = len(digits[1] or ""), len(digits[2] or "")
    percent = "%" * ("%" in style)
    with localcontext(rounding=ROUND_HALF_UP):
        text = format(
            exact.scaleb(2 * len(percent)), f".{fixed + optional}{'e' if digits[3] else 'f'}"
        )
    if optional and not digits[3]:
        text = (text[:-optional] + text[-optional:].rstrip("0")).rstrip(".")
    return text + percent
