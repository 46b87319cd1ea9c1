"""Fitting a table to a page: which columns wrap, and where it is split."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from exactrisk.explain.document import Corrected, Math, Phrase, Row, Table, parts_of
from exactrisk.render.fitting import phrase_boxes, width_of
from exactrisk.render.text import plain_text

MOST_ROWS = 20_000
GUTTER = 1.25  # ems between two columns
NARROWEST = 10.5  # to which a column is wrapped before the table is split
NARROWEST_HEADER = 8.5
EMPHASIS = 1.15  # how much wider bold type is

_NUMBER = re.compile(r"(about )?[-+]?[0-9][-+0-9.,/e%]*")


class Column(NamedTuple):
    position: int
    width: float
    wraps: bool


def bounded(table: Table) -> Table:
    """The table with its rows in memory, and no more of them than a document can bear."""
    rows = list(islice(table.rows, MOST_ROWS + 1))
    if len(rows) <= MOST_ROWS:
        return Table(table.header, rows, table.footer)
    notice = f"Only the first {MOST_ROWS:,} rows are shown. "
    return Table(table.header, rows[:-1], [notice, *parts_of(table.footer)])


def column_count(table: Table) -> int:
    return max([1, len(table.header), *(len(row.cells) for row in table.rows)])


def _cells_in(table: Table, column: int, count: int) -> Iterator[Phrase]:
    """The cells that stand in this column alone: the last cell of a short row runs on."""
    for row in table.rows:
        if column < len(row.cells) - (len(row.cells) < count):
            yield row.cells[column]


def numeric_columns(table: Table) -> list[bool]:
    """Which columns hold only numbers, and so are aligned on the right."""
    count = column_count(table)
    filled = ([cell for cell in _cells_in(table, at, count) if cell] for at in range(count))
    return [bool(cells) and all(map(_is_number, cells)) for cells in filled]


def _is_number(cell: Phrase) -> bool:
    first = parts_of(cell)[0]
    return isinstance(first, Corrected) or bool(_NUMBER.fullmatch(plain_text(first)))


def cell_width(cell: Phrase) -> float:
    is_plain = all(isinstance(part, str | Math) for part in parts_of(cell))
    return width_of(phrase_boxes(cell)) * (1 if is_plain else EMPHASIS)


def column_groups(table: Table, width: float) -> list[list[Column]]:
    """The columns of each part of the table. A header wraps sooner than the cells below it."""
    count = column_count(table)
    headed = Table((), [Row(table.header), *table.rows])
    wanted, needed = (
        [max(map(cell_width, _cells_in(each, at, count)), default=0) for at in range(count)]
        for each in (headed, table)
    )
    least = [
        max(min(a, NARROWEST), min(b, NARROWEST_HEADER))
        for a, b in zip(needed, wanted, strict=True)
    ]
    groups = [[0]]
    for column in range(1, count):
        used = sum(least[at] + GUTTER for at in groups[-1])
        if used + least[column] > width and groups[-1][1:]:
            groups.append([0])
        groups[-1].append(column)
    return [_shared(group, least, [needed, wanted], width) for group in groups]


def _shared(
    group: list[int], least: list[float], aims: Sequence[list[float]], width: float
) -> list[Column]:
    """Share what is left of the width evenly, towards one aim and then the next."""
    given = {at: least[at] for at in group}
    for aim in aims:
        short = sorted((at for at in group if aim[at] > given[at]), key=aim.__getitem__)
        for served, at in enumerate(short):
            spare = width - GUTTER * (len(group) - 1) - sum(given.values())
            given[at] = min(aim[at], given[at] + max(0, spare) / (len(short) - served))
    return [Column(at, given[at], given[at] < aims[-1][at]) for at in group]
