"""The cells of an XLSX workbook, each as its number format shows it."""

from __future__ import annotations

import datetime
import io
import re
import unicodedata
import warnings
import zipfile
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext
from fractions import Fraction
from operator import eq, ge, gt, le, lt, ne
from pathlib import Path
from typing import Any

import openpyxl

from exactrisk.exact.budget import in_time
from exactrisk.exact.errors import InputError, LimitError, Place, Undecided
from exactrisk.exact.limits import FILE_BYTES
from exactrisk.exact.printing import listed
from exactrisk.exact.reading import FLOAT_DIGITS
from exactrisk.readers.files import read_bytes
from exactrisk.readers.sheets import Sheet, SheetRow, ShownText, check_cells, is_number, padded

UNPACKED_BYTES = 10 * FILE_BYTES
_FORMULA = rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f\b[^>]*(?:/>|>[^<]*</f>)'
# openpyxl gives such a cell as an empty one, which a printed table would skip.
_UNCOMPUTED = re.compile(_FORMULA + rb"(?:<v ?/>|<v></v>)?</c>")
# XlsxWriter stores 0 for every formula, and asks the program that opens the file to compute them.
_UNCOMPUTED_OR_ZERO = re.compile(_FORMULA + rb"(?:<v ?/>|<v>0?</v>)?</c>")
_AWAITS_COMPUTING = re.compile(rb'fullCalcOnLoad="(?:1|true)"')
_CONDITION = re.compile(r"\[([<>=]+)\s*([-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?)]")
_RELATIONS = {"<": lt, "<=": le, ">": gt, ">=": ge, "=": eq, "<>": ne}


def workbook_sheet(path: Path, name: str | None) -> Sheet:
    """The named sheet, or the only one that holds numbers."""
    place = Place(str(path))
    sheets = _sheets(path)
    if name is None:
        filled = [name for name, rows in sheets.items() if _has_numbers(rows)] or list(sheets)[:1]
        if len(filled) != 1:
            cause = f'the sheets {listed(filled)} all hold numbers; name one, as in "{path.name}:'
            raise InputError(f'{cause}{filled[0]}"' if filled else "this file is empty", place)
        name = filled[0]
    rows = {title.casefold(): rows for title, rows in sheets.items()}.get(name.casefold())
    if rows is None:
        raise InputError(f"there is no sheet {name}, only {listed(list(sheets))}", place)
    return Sheet(place.file, rows.__iter__, sum(len(row.cells) for row in rows))


def _has_numbers(rows: list[SheetRow]) -> bool:
    return any(is_number(text) for row in rows for text in row.cells)


def _sheets(path: Path) -> dict[str, list[SheetRow]]:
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
    book = archive.read("xl/workbook.xml") if "xl/workbook.xml" in archive.namelist() else b""
    uncomputed, count = _UNCOMPUTED_OR_ZERO if _AWAITS_COMPUTING.search(book) else _UNCOMPUTED, 0
    for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
        sheet = archive.read(name)
        check_cells(count := count + sheet.count(b"<c "), place.file)
        if formula := uncomputed.search(sheet):
            raise InputError(
                f"the formula in cell {formula[1].decode()} has no stored value: it was never "
                "computed; open the file in a spreadsheet program, recalculate it and save it",
                place,
            )


def _rows(sheet: Any, file: str) -> list[SheetRow]:
    sheet.reset_dimensions()  # some programs store a wrong size
    rows: list[SheetRow] = []
    count = 0
    for line, row in enumerate(in_time(sheet.iter_rows()), 1):
        check_cells(count := count + len(row), file)  # with the empty ones, which have no tags
        if any(cells := [_cell(cell) for cell in row]):
            rows.append(SheetRow(line, cells, bool(rows) and rows[-1].line < line - 1))
    return padded(rows, file)  # a spreadsheet has no short rows, only empty cells


def _cell(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.date):
        return ShownText.of(f"{value:%Y-%m-%d}", value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else unicodedata.normalize("NFC", str(value).strip())
    style = _style_for(value, cell.number_format)
    if fixed := re.search(r"/([1-9][0-9]*)", style):  # such as quarters, # ?/4
        shown = Fraction(round(value * int(fixed[1])), int(fixed[1]))
        return ShownText.of(f"{shown.numerator}/{shown.denominator}", value)
    if fraction := re.search(r"/(\?+)", style):
        shown = Fraction(value).limit_denominator(10 ** len(fraction[1]) - 1)
        return str(shown) if abs(shown - value) < 1e-14 else ShownText.of(str(shown), value)
    return ShownText.of(_shown(value, style), value)


def _style_for(value: float, number_format: str) -> str:
    """The section of a format that applies: by its condition, such as [<0.001], or by sign."""
    if number_format == "General":
        return ""
    sections = re.sub(r'"[^"]*"|[\\_*].', "", number_format).split(";")[:3]
    by_sign = [value > 0, value < 0] if sections[2:] else [value >= 0]
    chosen = sections[-1]
    for section, applies in zip(sections[:-1], by_sign, strict=False):
        condition = _CONDITION.search(section)
        if _RELATIONS[condition[1]](value, float(condition[2])) if condition else applies:
            chosen = section
            break
    return re.sub(r"\[[^]]*]", "", chosen)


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
    thousands = 3 * len(scale[1]) if (scale := re.search(r"[0#?](,+)[^0#?]*$", style)) else 0
    with localcontext(Context(FLOAT_DIGITS, ROUND_HALF_UP, traps=[])):  # and not the user's
        text = format(
            exact.scaleb(2 * len(percent) - thousands),
            f".{fixed + optional}{'e' if digits[3] else 'f'}",
        )
    if optional and not digits[3]:
        text = (text[:-optional] + text[-optional:].rstrip("0")).rstrip(".")
    return text + (f"e{thousands}" if thousands else "") + percent
