"""The rows of a table: cells separated by |, by tabs, or by & as in LaTeX."""

from __future__ import annotations

import re
from collections.abc import Sequence

from exactrisk.exact.errors import InputError
from exactrisk.exact.printing import counted
from exactrisk.syntax.cells import read_cell
from exactrisk.syntax.lines import STRING
from exactrisk.syntax.parser import parse_expression
from exactrisk.syntax.tree import ClaimTable, Name, Node, Numeral, Source, TableCell

TextSpan = tuple[int, int]

_MARKS = re.compile(rf"{STRING}|[#|&\t]|\\\\")
_LATEX_RULE = r"\\(hline|toprule|midrule|bottomrule|cline\{[^{}]*\})"
_FURTHER_CELLS = re.compile(r"[^#%]*?[&|]")
LATEX_ROW_END = rf"\\\\(\[[^][\n]*])?( *{_LATEX_RULE})* *(%.*)?"
RULE = (
    r"[ \t]*+(\|? *+:?[-=]{3}[-=:|+ \t]*+"
    rf"|({_LATEX_RULE}[ \t]*|\\(begin|end)\{{tabular\}}[^&\n]*+)+(%.*)?)"
)
_NO_ROW = re.compile(rf"{RULE}|\s*%.*")
_LEADING_RULES = re.compile(rf"(\s*{_LATEX_RULE})+")
_BLANK_CELLS = {"", "-", "--", "---", "–", "—"}


def split_lines(source: Source, lines: Sequence[TextSpan]) -> list[list[TextSpan]]:
    """The cells of the lines below `table "T":`."""
    lines = [line for line in lines if not _NO_ROW.fullmatch(source.text, *line)]
    first = source.text[slice(*lines[0])] if lines else ""
    indent = first[: len(first) - len(first.lstrip())]
    is_framed = first.lstrip().startswith("|")  # as in Markdown
    return [_split(source, line, indent, is_framed) for line in lines]


def fill(table: ClaimTable, source: Source, cells: Sequence[list[TextSpan]]) -> None:
    """Read rows of cells, the header first, into a table."""
    if not cells:
        raise source.error(table.start, "this table has no rows; indent them below it")
    header, *rows = cells
    for start, end in header:
        if start == end:
            raise source.error(start, "this column has no header")
    table.header = [parse_expression(source, *span) for span in header]
    table.rows = [_row(source, table.header, row) for row in rows]
    for column, heading in enumerate(table.header):
        if not isinstance(heading, Name):
            _widen_whole_numbers(source, [row[column] for row in table.rows])


def _split(source: Source, line: TextSpan, indent: str, is_framed: bool) -> list[TextSpan]:
    text, (start, end) = source.text, line
    if rules := _LEADING_RULES.match(text, start, end):
        start = rules.end()
    elif text.startswith(indent, start):
        start += len(indent)  # no further, since a tab after the indent ends an empty cell
    found: dict[str, list[int]] = {"|": [], "&": [], "\t": []}
    for mark in _MARKS.finditer(text, start, end):
        if mark[0] in ("#", "\\\\"):
            if mark[0] != "#" and _FURTHER_CELLS.match(text, mark.end(), end):
                raise source.error(mark.end(), "another row begins here; give each row a line")
            end = mark.start()
            break
        found.get(mark[0], []).append(mark.start())
    cuts = next(filter(None, found.values()), [])
    starts, ends = [start, *(cut + 1 for cut in cuts)], [*cuts, end]
    cells = [_trimmed(text, *span) for span in zip(starts, ends, strict=True)]
    if is_framed and cells[0][0] == cells[0][1] and cells[1:]:
        return cells[1:-1] if cells[-1][0] == cells[-1][1] and cells[2:] else cells[1:]
    return cells


def _trimmed(text: str, start: int, end: int) -> TextSpan:
    content = text[start:end].lstrip()
    return end - len(content), end - len(content) + len(content.rstrip())


def _row(source: Source, header: list[Node], spans: list[TextSpan]) -> list[TableCell | None]:
    while len(spans) > len(header) and spans[-1][0] == spans[-1][1]:
        spans = spans[:-1]
    if all(start == end for start, end in spans):
        return [None] * len(header)
    if len(spans) != len(header):
        cause = f"this row has {counted(len(spans), 'cell')}, but the header has {len(header)}"
        if source.text.startswith(("claim", "let ", "table", "theorem"), spans[0][0]):
            cause = "an indented line belongs to the table above; remove the indent"
        raise source.error(spans[0][0], cause)
    return [
        _input(source, *span) if isinstance(heading, Name) else _printed(source, *span)
        for heading, span in zip(header, spans, strict=True)
    ]


def _input(source: Source, start: int, end: int) -> TableCell:
    if start == end:
        raise source.error(start, "this input cell is empty")
    try:
        return TableCell(start, end, _literal(source, start, end))
    except InputError:
        if re.fullmatch(r"[0-9,.]+", source.text[start:end]):
            raise
        return TableCell(start, end, parse_expression(source, start, end))


def _printed(source: Source, start: int, end: int) -> TableCell | None:
    if source.text[start:end] in _BLANK_CELLS:
        return None
    expect_false = source.text.startswith("!", start)
    value = _trimmed(source.text, start + expect_false, end)
    if source.text[slice(*value)].strip("$") in ("inf", "∞", "\\infty"):
        return TableCell(start, end, Name(*value, "inf"), expect_false)
    return TableCell(start, end, _literal(source, *value), expect_false)


def _literal(source: Source, start: int, end: int) -> Numeral:
    try:
        return Numeral(start, end, *read_cell(source.text[start:end]))
    except InputError as error:
        raise error.at(source.place(start)) from None


def _widen_whole_numbers(source: Source, column: list[TableCell | None]) -> None:
    """A whole number has the decimals of the column's longest cell; beside a fraction, all."""
    literals = [cell.value for cell in column if cell and isinstance(cell.value, Numeral)]
    places = [literal.last_place for literal in literals]
    finest = None if None in places else min([0, *filter(None, places)])
    texts = [source.text_of(literal) for literal in literals]
    units = -2 if all("%" in text for text in texts) else 0  # 100% is whole beside 99.5%
    for literal, text in zip(literals, texts, strict=True):
        if literal.last_place == units and not re.search(r"[.,][0-9]*[eE×\\]", text):
            literal.last_place = finest
