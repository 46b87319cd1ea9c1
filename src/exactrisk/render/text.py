"""A Document as lines of text for a terminal."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from unicodedata import combining, east_asian_width

from exactrisk.exact.printing import brief_text
from exactrisk.explain.document import (
    Document,
    Equations,
    Heading,
    Inline,
    Marked,
    Math,
    Paragraph,
    Row,
    Table,
)
from exactrisk.terms.term import Term
from exactrisk.terms.text import term_text

WIDTH = 100
LONGEST_TERM = 400
ROWS_AT_ONCE = 20_000  # a longer table is laid out piece by piece

_COLOURS = {"good": 32, "bad": 31, "open": 33}
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e]")


def text_lines(document: Document, colour: bool = False) -> Iterator[str]:
    previous = None
    for block in document:
        if previous and not _is_attached(block, previous):
            yield ""
        previous = block
        match block:
            case Heading():
                yield harmless(block.text)
            case Paragraph():
                yield "".join(_painted(part, colour) for part in block.parts)
            case Equations():
                for position, term in enumerate(block.terms):
                    left = " " * len(block.quantity) if position else harmless(block.quantity)
                    yield f"    {left} = {_plain(Math(term))}"
            case Table():
                yield from _table_lines(block, colour)


def _is_attached(block: object, previous: object) -> bool:
    introduces = isinstance(previous, Paragraph) and not isinstance(block, Paragraph | Heading)
    return introduces or isinstance(previous, Heading)


def harmless(text: str) -> str:
    """Users' text stays text: it cannot move the cursor or forge a line."""
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], text)


def _plain(part: Inline) -> str:
    if isinstance(part, Math):
        expr = part.expr
        part = term_text(expr, LONGEST_TERM) if isinstance(expr, Term) else brief_text(expr)
    return harmless(part if isinstance(part, str) else part.text)


def _painted(part: Inline, colour: bool) -> str:
    if colour and isinstance(part, Marked):
        return f"\x1b[{_COLOURS[part.tone]}m{_plain(part)}\x1b[0m"
    return _plain(part)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if combining(char) else 1 + (east_asian_width(char) in "WF") for char in text)


def _table_lines(table: Table, colour: bool) -> Iterator[str]:
    rows = iter(table.rows)
    piece = [Row(table.header)] * bool(table.header) + list(islice(rows, ROWS_AT_ONCE))
    widths: list[int] = []
    while piece:
        # A row's last cell may run on, so that one header can span the columns after it.
        used = [[_width(_plain(cell)) for cell in row.cells[:-1]] for row in piece]
        widths = [max(column) for column in zip_longest(widths, *used, fillvalue=0)]
        for row, sizes in zip(piece, used, strict=True):
            yield _row_line(row.cells, sizes, widths, colour)
            indent = " " * 8
            yield from textwrap.wrap(
                harmless(row.note),
                WIDTH,
                initial_indent=indent,
                subsequent_indent=indent,
                break_long_words=False,
                break_on_hyphens=False,
            )
        piece = list(islice(rows, ROWS_AT_ONCE))
    if table.footer:
        yield harmless(table.footer)


def _row_line(cells: Sequence[Inline], sizes: list[int], widths: list[int], colour: bool) -> str:
    gaps = (
        " " * (width - size + 2) * bool(width) for size, width in zip(sizes, widths, strict=False)
    )
    parts = zip_longest(cells, gaps, fillvalue="")
    return "".join(_painted(cell, colour) + str(gap) for cell, gap in parts).rstrip()
