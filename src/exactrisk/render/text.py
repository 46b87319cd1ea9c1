"""A Document as lines of text for a terminal."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice, zip_longest
from unicodedata import combining, east_asian_width

from exactrisk.exact.printing import brief_text
from exactrisk.explain.document import (
    Block,
    Chain,
    Corrected,
    Display,
    Document,
    Heading,
    Inline,
    Items,
    Marked,
    Math,
    Paragraph,
    Passage,
    Phrase,
    Row,
    Table,
    Title,
    parts_of,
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
        yield from _block_lines(block, colour)


def _block_lines(block: Block, colour: bool) -> Iterator[str]:
    match block:
        case Title():
            yield from (harmless(block.text), "=" * _width(harmless(block.text)))
        case Heading():
            yield plain_text(block.text)
        case Paragraph():
            yield _painted(block.parts, colour)
        case Items():
            for number, item in enumerate(block.items, 1):
                yield f"  {f'{number}.' if block.numbered else '-'} {_painted(item, colour)}"
        case Display():
            yield f"    {plain_text(block.math)}"
        case Chain():
            yield from _chain_lines(block)
        case Table():
            yield from _table_lines(block, colour)
        case Passage():
            yield _painted(block.lead, colour)
            yield from (line and f"  {line}" for line in text_lines(block.blocks, colour))


def _is_attached(block: Block, previous: Block) -> bool:
    is_introduced = isinstance(block, Items | Display | Chain | Table)
    return (isinstance(previous, Paragraph) and is_introduced) or isinstance(previous, Heading)


def _chain_lines(chain: Chain) -> Iterator[str]:
    left = plain_text(chain.start)
    if not chain.links:
        yield f"    {left}"
    elif len(left) > WIDTH // 3:
        yield f"    {left}"
        left = " "
    for link in chain.links:
        reason = plain_text(link.reason)
        yield f"    {left} {link.relation} {plain_text(link.math)}{reason and f'    ({reason})'}"
        left = " " * _width(left)


def wrapped(text: str, indent: int = 0) -> list[str]:
    lines = textwrap.wrap(text, WIDTH - indent, break_long_words=False, break_on_hyphens=False)
    return [" " * indent + line for line in lines]


def harmless(text: str) -> str:
    """A user's text, made unable to move the cursor or to forge a line."""
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], text)


def plain_text(phrase: Phrase) -> str:
    return harmless(phrase if isinstance(phrase, str) else "".join(map(_plain, parts_of(phrase))))


def _plain(part: Inline) -> str:
    match part:
        case str():
            return part
        case Math(expr):
            if isinstance(expr, Term):
                return term_text(expr, LONGEST_TERM)
            if isinstance(expr, Fraction):
                return brief_text(expr)
            return expr if isinstance(expr, str) else expr.text
        case Corrected():
            return f"{_plain(part.right)} (not {_plain(part.wrong)})"
    return part.text


def _painted(phrase: Phrase, colour: bool) -> str:
    if not colour:
        return plain_text(phrase)
    return "".join(
        f"\x1b[{_COLOURS[part.tone]}m{plain_text(part)}\x1b[0m"
        if isinstance(part, Marked)
        else plain_text(part)
        for part in parts_of(phrase)
    )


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
        used = [[_width(plain_text(cell)) for cell in row.cells[:-1]] for row in piece]
        widths = [max(column) for column in zip_longest(widths, *used, fillvalue=0)]
        for row, sizes in zip(piece, used, strict=True):
            yield _row_line(row.cells, sizes, widths, colour)
            yield from wrapped(plain_text(row.note), indent=8)
        piece = list(islice(rows, ROWS_AT_ONCE))
    if table.footer:
        yield plain_text(table.footer)


def _row_line(cells: Sequence[Phrase], sizes: list[int], widths: list[int], colour: bool) -> str:
    gaps = (
        " " * (width - size + 2) * bool(width) for size, width in zip(sizes, widths, strict=False)
    )
    parts = zip_longest(cells, gaps, fillvalue="")
    return "".join(_painted(cell, colour) + str(gap) for cell, gap in parts).rstrip()
