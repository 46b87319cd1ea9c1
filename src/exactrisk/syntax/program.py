"""A whole claims file as a tree."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from exactrisk.exact.errors import InputError, Place
from exactrisk.syntax import tables, tree
from exactrisk.syntax.parser import parse_line
from exactrisk.syntax.scopes import Resolver
from exactrisk.syntax.tree import Node, Program, Source

_FILLED_LINE = re.compile(r"^([^\S\n]*)[^\s#].*", re.MULTILINE)


class TableFile(NamedTuple):
    """The texts and places of the cells in a file that a table names."""

    header: Sequence[tuple[str, Place]]  # empty if it has none
    rows: Sequence[Sequence[tuple[str, Place]]]
    advice: Callable[[int], str]  # what to add to a message on a line of that file


# It takes the file's name, the options, and the number of columns in the written header.
TableReader: TypeAlias = Callable[[str, Mapping[str, Any], int], TableFile]


def parse_program(source: Source, built_in: Collection[str], read_table: TableReader) -> Program:
    """Parse a file and resolve its names. Raises InputError at the first fault."""
    reader, resolver = _Reader(source), Resolver(source, built_in)
    items = list(reader.items())
    for item in items:
        if isinstance(item, tree.ClaimTable) and item.file:
            _fill_from_file(item, item.file, reader.cells[item], source, read_table, resolver)
            continue
        if isinstance(item, tree.ClaimTable):
            tables.fill(item, source, reader.cells[item])
        resolver.item(item)
    return Program(source, items)


def _fill_from_file(
    table: tree.ClaimTable,
    name: tree.Constant,
    written: list[list[tables.TextSpan]],
    source: Source,
    read_table: TableReader,
    resolver: Resolver,
) -> None:
    """Put the rows of the table's file under the written header, or else under their own."""
    if written[1:]:
        raise source.error(written[1][0][0], "a table from a file takes one line, its header")
    try:
        header, body, advice = read_table(str(name.value), table.options, sum(map(len, written)))
    except InputError as error:
        raise error.at(source.place(name.start)) from None
    if not (written or header):
        cause = "this file has no header; write one below this line, or give header= its row"
        raise source.error(name.start, cause)
    rows = body if written else [header, *body]
    spans = iter(source.annex([cell for row in rows for cell in row]))
    try:
        tables.fill(table, source, written + [list(islice(spans, len(row))) for row in rows])
        resolver.item(table)
    except InputError as error:
        if error.place is None or error.place.file == source.name:
            raise
        raise type(error)(error.cause + advice(error.place.line), error.place) from None


class _Reader:
    """Reads line after line. The lines of a block are those indented deeper than its head."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._next = _FILLED_LINE.search(source.text)
        self.cells: dict[tree.ClaimTable, list[list[tables.TextSpan]]] = {}

    def items(self) -> Iterator[tree.Item]:
        while self._next:
            indent = len(self._next[1])
            item = self._parsed(self._next)
            if isinstance(item, tree.ClaimTable):
                rows = [self._taken(line, line.end()) for line in self._block(indent)]
                self.cells[item] = tables.split_lines(self._source, rows)
                item.end = rows[-1][1] if rows else item.end
            elif isinstance(item, tree.Theorem):
                self._fill_theorem(item, indent)
            if not isinstance(item, tree.Item):
                cause = "this line belongs in a theorem; indent it below one"
                raise self._source.error(item.start, cause)
            yield item

    def _block(self, indent: int) -> Iterator[re.Match[str]]:
        while self._next and len(self._next[1]) > indent:
            yield self._next

    def _taken(self, line: re.Match[str], end: int) -> tuple[int, int]:
        self._next = _FILLED_LINE.search(self._source.text, end)
        return line.start(), end

    def _parsed(self, line: re.Match[str]) -> Node:
        parsed, end = parse_line(self._source, line.start())
        self._taken(line, end)
        return parsed

    def _fill_theorem(self, theorem: tree.Theorem, indent: int) -> None:
        shown = False
        for line in map(self._parsed, self._block(indent)):
            if not isinstance(line, tree.TheoremLine):
                cause = "an indented line belongs to the theorem above; remove the indent"
                raise self._source.error(line.start, cause)
            if shown and isinstance(line, tree.Show | tree.Have):
                cause = "a theorem has one show, after its have lines; join statements with and"
                raise self._source.error(line.start, cause)
            shown |= isinstance(line, tree.Show)
            theorem.lines.append(line)
            theorem.end = line.end
        if not shown:
            raise self._source.error(theorem.start, "this theorem has no indented show line")
