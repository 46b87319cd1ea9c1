"""A printed table in a file of its own, for `table "T" from "file.csv"`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from exactrisk.exact.errors import Place
from exactrisk.readers.sheets import are_remarks
from exactrisk.readers.tables import SheetTable, open_sheet
from exactrisk.syntax.program import TableFile


def read_printed_table(name: str, options: Mapping[str, Any], headings: int) -> TableFile:
    """`headings` counts the columns of the header in the claims file; it is 0 without one."""
    # A first row such as "pi, 1" must be checked, so it cannot be taken for a header.
    table = SheetTable(open_sheet(name), **options, numbered_columns=False)
    rows, file = table.with_header(table.data_rows()), table.sheet.file
    filled = {k for row in rows for k, text in enumerate(row.cells) if text}
    spare = {0} if table.has_index else set()
    if table.header:
        for k, title in enumerate(table.header.cells):
            below = [row.cells[k] for row in rows[1:] if row.cells[k:]]
            if _is_unused_word(title, table.header.cells) and are_remarks(below, may_be_empty=True):
                spare.add(k)
    kept = filled if len(filled) == headings else filled - spare
    cells = [
        [
            (table.unambiguous(text, row.line, k + 1), Place(file, row.line, k + 1))
            for k, text in enumerate(row.cells)
            if k in kept
        ]
        for row in rows
    ]
    header = cells.pop(0) if table.header else []
    return TableFile(header, [row for row in cells if row], table.advice)


def _is_unused_word(title: str, header: list[str]) -> bool:
    """Whether a heading is no formula, and no other heading mentions it."""
    uses = sum(title in re.findall(r"\w+", other) for other in header if other != title)
    return title.replace(" ", "").isalpha() and not uses
