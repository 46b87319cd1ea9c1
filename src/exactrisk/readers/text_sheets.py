"""A file of separated values, split into cells."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from exactrisk.exact.errors import InputError, Place
from exactrisk.readers.files import read_text
from exactrisk.readers.sheets import Sheet, SheetRow, has_digit, is_number
from exactrisk.syntax.tables import LATEX_ROW_END, RULE

SEPARATORS = "\t;|&, "  # the first is also that of a file with one column
SAMPLED_LINES = 200
SAMPLED_WIDTH = 2_000  # characters

_DECLARED = re.compile(r'"?sep=([^"\n])"?[\t;,]*$', re.IGNORECASE | re.MULTILINE)
_MARKUP = re.compile(rf"^(?:```.*|{RULE})$", re.MULTILINE)
# numpy writes its header as the last comment above the numbers.
_FIRST_COMMENTS = re.compile(r"(?:# (?![^\W\d].*\n *-?[0-9]).*\n)*+(?:# )?")
_LAST_SPACES = re.compile(r" (?<!  ) *+$", re.MULTILINE)
_JOINED = re.compile(r"[0-9][\t;|&, ]++[-−.]?[0-9]|[\t;|&][-−.]?[0-9]|[0-9][\t;|&,]")
_WITH_DECIMAL_COMMA = re.compile(r"[-+−]?[0-9]+(,[0-9]+)?")


def text_sheet(path: Path) -> Sheet:
    file = str(path)
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError("this format is not read; save it as XLSX or CSV", Place(file))
    text = _without_markup(unicodedata.normalize("NFC", read_text(path)))
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(text, file)
    if _lacks_corner(text, separator):
        text = f'""{separator}{text}'
    parts = len(text.split()) if separator == " " else text.count(separator) + text.count("\n")
    return Sheet(file, partial(_rows, text, separator, file), parts, separator == " ")


def _without_markup(text: str) -> str:
    """The same lines, less what Markdown, LaTeX and numpy put around a table."""
    if "&" in text and "\\\\" in text:
        text = re.sub(rf"(?m){LATEX_ROW_END}$|^ *%.*", "", text)
    if any(mark in text for mark in ("```", "\\")) or ("|" in text and "---" in text):
        text = _MARKUP.sub("", text)
    if comments := _FIRST_COMMENTS.match(text):
        text = "\n" * comments[0].count("\n") + text[comments.end() :]
    return _LAST_SPACES.sub("", text)


def _rows(text: str, separator: str, file: str, strict: bool = True) -> Iterator[SheetRow]:
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line, after_empty = 1, False
    has_blanks = not text.isascii() or " " in text or "\t" in text
    try:
        for texts in reader:
            cells = list(map(str.strip, texts)) if has_blanks else texts
            if any(cells) or texts == [""]:  # pandas writes "" for a gap in a single column
                yield SheetRow(line, cells, after_empty)
                after_empty = False
            else:
                after_empty = True
            line = reader.line_num + 1
    except csv.Error as error:
        start = text.split("\n", line)[line - 1]
        if '"' not in start:
            raise InputError(f"this is not a table: {error}", Place(file, line, 1)) from None
        raise InputError(
            "a quotation mark opens a cell in this row, and none closes it at its end; "
            'close it, and write "" for a quotation mark inside a cell',
            Place(file, line, start.count(separator, 0, start.index('"')) + 1),
        ) from None


def _separator(text: str, file: str) -> str:
    lines = [line[0][:SAMPLED_WIDTH] for line in islice(re.finditer(".+", text), SAMPLED_LINES)]
    sample = "\n".join(lines)
    separator = max(SEPARATORS, key=lambda each: _fit(sample, each, file))
    numbers = [line for line in lines if _WITH_DECIMAL_COMMA.fullmatch(line)]
    pairs = [line for line in numbers if "," in line]
    is_plain_grid = len(pairs) == len(lines) > 1
    if separator == "," and sample.count(",") == len(pairs) and not is_plain_grid:
        line = text.split("\n").index(pairs[0]) + 1
        raise InputError(
            f"{pairs[0]} is ambiguous: one number with a decimal comma, or two numbers; "
            'begin the file with the line "sep=;" for one, or "sep=," for two',
            Place(file, line, 1),
        )
    return separator


def _fit(sample: str, separator: str, file: str) -> int:
    """The right separator gives rows of one length, and leaves few numbers joined in one cell."""
    try:
        rows = [row.cells for row in _rows(sample, separator, file, strict=False)]
    except InputError:
        return 0
    with_digits = [row for row in rows if any(map(has_digit, row))]
    telling = with_digits or (rows if separator != " " else [])
    if 2 * sum(len(row) > 1 for row in telling) <= len(telling):
        return 0  # it parts the words of a title at most
    clean = sum(all(map(is_number, filter(_JOINED.search, row))) for row in with_digits)
    return clean + max(Counter(len(row) for row in rows if row[1:]).values())


def _lacks_corner(text: str, separator: str) -> bool:
    """The names of the rows have no header where R writes a table, or R or pandas prints one."""
    is_printed = separator == " " and re.match(r"  .*\n\S", text)
    if not (is_printed or re.match(r'".*"\n"', text)):
        return False
    header, *rows = islice(_rows(text, separator, "", strict=False), 3)
    return {len(row.cells) for row in rows} == {len(header.cells) + 1}
