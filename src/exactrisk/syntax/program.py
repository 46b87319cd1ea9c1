"""A whole claims file as a tree."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from exactrisk.syntax import tables, tree
from exactrisk.syntax.parser import parse_line
from exactrisk.syntax.scopes import Resolver
from exactrisk.syntax.tree import Node, Program, Source

_FILLED_LINE = re.compile(r"^([^\S\n]*)[^\s#].*", re.MULTILINE)


def parse_program(source: Source, built_in: Collection[str]) -> Program:
    """Parse a file and resolve its names. Raises InputError at the first fault."""
    resolver = Resolver(source, built_in)
    items = []
    for item in _Reader(source).items():
        resolver.item(item)
        items.append(item)
    return Program(source, items)


class _Reader:
    """Reads line after line. The lines of a block are those indented deeper than its head."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._next = _FILLED_LINE.search(source.text)

    def items(self) -> Iterator[tree.Item]:
        while self._next:
            indent = len(self._next[1])
            item = self._parsed(self._next)
            if isinstance(item, tree.Table) and item.file is None:
                rows = [self._taken(line, line.end()) for line in self._block(indent)]
                tables.fill(item, self._source, rows)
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
