"""What lies around a table in a file: titles, the header, totals and notes."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import pairwise
from statistics import multimode

from exactrisk.readers.sheets import SheetRow, is_number, resembles_number

_SUM = r"(sub-?)?total[es]?|sum(s|me|a)?|somme|totaal|gesamt"
TOTAL = re.compile(rf"(\w+ )?({_SUM})\b.*|(all|overall|Σ|∑)\s*:?", re.IGNORECASE)
SUMMARY = re.compile(rf"{TOTAL.pattern}|(mean|average|avg|median|variance|std)\b.*", re.IGNORECASE)
_NOTE = re.compile(r"(notes?|sources?)\s*:", re.IGNORECASE)
_FOOTNOTE = re.compile(rf"{_NOTE.pattern}|[*†#] ", re.IGNORECASE)
_YEAR = re.compile(r"(19|20)[0-9]{2}")
_MISSING = re.compile(r"[-–—?.*]*|n\.?[ad]\.?|missing", re.IGNORECASE)


def is_words(row: SheetRow) -> bool:
    """Whether a row can be a title, a header or a note. Marks for missing values cannot."""
    return not row.has_number and not all(map(_MISSING.fullmatch, row.cells))


def found_header(
    top: list[SheetRow], name: str | None, numbered_columns: bool, is_spaced: bool
) -> tuple[SheetRow | None, int]:
    """The header is the first row that is as wide as the table, unless the numbers begin there.

    The second value is the line at which a table without a header begins.
    """
    numbered = [row for row in top if row.has_number]
    width = max(multimode(row.width for row in numbered or top))
    start = next((row for row in numbered if _begins_numbers(row, width)), None)
    above = [row for row in top if start is None or row.line < start.line]
    header = _widest(above, width, is_spaced)
    if header is None and start and numbered_columns and _names_columns(start, top):
        header = start
    if name is not None and (header is None or name.casefold() not in names_in(header)):
        possible = (row for row in top if row is start or row in above or not row.has_number)
        header = next((row for row in possible if name.casefold() in names_in(row)), header)
    return header, next((row for row in top if not is_words(row)), top[0]).line


def _begins_numbers(row: SheetRow, width: int) -> bool:
    """A short row that begins with a word, such as "Year, 2024", may be a title."""
    return row.width >= width or is_number(row.filled[0])


def _widest(above: list[SheetRow], width: int, is_spaced: bool) -> SheetRow | None:
    words = [row for row in above if is_words(row)]
    if all(len(row.filled) == 1 for row in words):  # only an empty row can set a title apart
        apart = [b for a, b in pairwise(above) if b.follows_empty_row or not a.filled]
        begins = max((row.line for row in apart if row in words), default=0)
        words = [row for row in words if row.line >= begins]
    full = [row for row in words if row.width == width or (row.width > width and not is_spaced)]
    short = [row for row in words[-1:] if len(row.filled) >= max(2, width - 1)]
    return next(iter(full + short), None)


def _names_columns(row: SheetRow, top: list[SheetRow]) -> bool:
    """Whether a row with numbers is a header, as "id, 2024" is above "1, 7", and pandas's ",0"."""
    below = [each for each in top if each.line > row.line][:2]
    if not below or not all(text.isdigit() for text in row.cells if resembles_number(text)):
        return False
    if row.cells == ["", *map(str, range(len(row.cells) - 1))]:
        return all(each.cells[0] for each in below)
    words = [k for k, text in enumerate(row.cells) if text.isidentifier() and not is_number(text)]
    return any(all(any(map(is_number, each.cells[k : k + 1])) for each in below) for k in words)


def holds_years(rows: list[SheetRow]) -> bool:
    """Whether the first row has a word and years, and the next has no year."""
    first, second = [*rows, rows[0]][:2]
    numbers = list(filter(is_number, first.cells))
    are_years = bool(numbers) and all(map(_YEAR.fullmatch, numbers)) and numbers != first.filled
    return are_years and not any(map(_YEAR.fullmatch, second.cells))


def underlines(row: SheetRow, header: SheetRow) -> bool:
    """Dashes across a table, just below its header, are a rule or say "no unit"."""
    are_dashes = not "".join(row.cells).strip("-–—=:")
    return are_dashes and row.line == header.line + 1 and len(header.filled) > 1


def without_foot(end: list[SheetRow], is_total: Callable[[list[SheetRow]], bool]) -> list[SheetRow]:
    """The last rows of a file, less the totals and the notes.

    Notes are words that do not fill a row, after an empty row or the totals; or "Note: ...".
    """
    width = max(multimode(row.width for row in end if row.has_number), default=0)
    kept = len(end)
    for position, row in reversed(list(enumerate(end))[1:]):
        start = "".join(row.filled[:1])
        is_short = width > 0 and 0 < len(row.filled) < max(width, 2) and is_words(row)
        if not (is_short or _FOOTNOTE.match(start)):
            break
        if is_total(end[:position]):
            return end[: position - 1]
        if row.follows_empty_row or (_NOTE.match(start) and not row.has_number):
            kept = position
    return end[:-1] if is_total(end) else end[:kept]


def names_in(header: SheetRow) -> list[str]:
    return [text.casefold() for text in header.cells]
