"""A Document as one HTML page that loads nothing and runs nothing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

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
    Styled,
    Table,
    Title,
)
from exactrisk.explain.notation.formulas import punctuated, typeset_parts
from exactrisk.render import columns, fitting
from exactrisk.render.characters import shown
from exactrisk.render.mathml import mathml
from exactrisk.render.text import plain_text

WIDTH = 45.0  # in ems
INLINE_WIDTH = 16.0

_HEAD = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
"""
_TAGS = {"strong": "strong", "emphasis": "em"}


def html_page(document: Document) -> str:
    title = next((block.text for block in document if isinstance(block, Title)), "exactrisk")
    style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    head = f"{_HEAD}<title>{_text(title)}</title>\n<style>\n{style}</style>\n</head>"
    return f"{head}\n<body>\n{html_fragment(document)}</body>\n</html>\n"


def html_fragment(document: Document) -> str:
    return "".join(f"{_block(block)}\n" for block in punctuated(document))


def _text(text: str) -> str:
    return escape(shown(text))


def _phrase(phrase: Phrase) -> str:
    return "".join(map(_inline, typeset_parts(phrase)))


def _inline(part: Inline) -> str:
    match part:
        case str():
            return _text(part)
        case Math():  # a browser breaks a line only between two formulas
            boxes = fitting.low(part)
            if fitting.width_of(boxes) <= INLINE_WIDTH:
                return mathml(boxes)
            return "<wbr>".join(mathml(at.boxes) for at in fitting.chunks(boxes, INLINE_WIDTH))
        case Marked(text, tone):
            return f'<strong class="{tone}">{_text(text)}</strong>'
        case Styled(text, "faint"):
            return f'<span class="faint">{_text(text)}</span>'
        case Styled(text, style):
            return f"<{_TAGS[style]}>{_text(text)}</{_TAGS[style]}>"
        case Corrected(wrong, right):  # as text, since no line is drawn through a formula
            return (
                f"<del>{_text(plain_text(wrong))}</del>&nbsp;<ins>{_text(plain_text(right))}</ins>"
            )
    return _text(part.text)


def _block(block: Block) -> str:
    match block:
        case Title(text):
            return f"<h1>{_text(text)}</h1>"
        case Heading(text, level):
            return f"<h{level + 1}>{_phrase(text)}</h{level + 1}>"
        case Paragraph(parts):
            return f"<p>{_phrase(parts)}</p>"
        case Items(items, numbered):
            tag = "ol" if numbered else "ul"
            return f"<{tag}>{''.join(f'<li>{_phrase(item)}</li>' for item in items)}</{tag}>"
        case Display() | Chain():
            return _aligned(fitting.display_lines(block, WIDTH))
        case Table():
            return _table(columns.bounded(block))
        case Passage(lead, blocks, tone):
            opening = f'<section class="{tone}">' if tone else "<section>"
            return f"{opening}\n<p>{_phrase(lead)}</p>\n{html_fragment(blocks)}</section>"


def _aligned(lines: list[fitting.DisplayLine]) -> str:
    rows = []
    for line in lines:
        cells = f'<td class="right">{mathml(line.left, is_displayed=True)}</td>'
        if not line.remark:
            cells += f"<td>{mathml(line.right, is_displayed=True)}</td>"
        if line.reason or line.remark:
            cells += f'<td class="reason">{mathml(line.reason or line.remark)}</td>'
        rows.append(f"<tr>{cells}</tr>\n")
    opening = '<div class="wide"><table class="steps" role="presentation">\n'
    return f"{opening}{''.join(rows)}</table></div>"


def _table(table: Table) -> str:
    numeric = columns.numeric_columns(table)
    rows = [f"<thead>{_row('th', table.header, numeric)}</thead>"] if table.header else []
    for row in table.rows:
        rows.append(_row("td", row.cells, numeric))
        if row.note:
            note = f'<td class="small" colspan="{len(numeric)}">{_phrase(row.note)}</td>'
            rows.append(f"<tr>{note}</tr>")
    footer = f'\n<p class="small">{_phrase(table.footer)}</p>' if table.footer else ""
    return "\n".join(['<div class="wide"><table class="data">', *rows, f"</table></div>{footer}"])


def _row(tag: str, cells: Sequence[Phrase], numeric: list[bool]) -> str:
    def written() -> Iterator[str]:
        for position, cell in enumerate(cells):
            span = len(numeric) - position if position == len(cells) - 1 else 1
            style = f' colspan="{span}"' if span > 1 else ' class="right"' * numeric[position]
            yield f"<{tag}{style}>{_phrase(cell)}</{tag}>"

    return f"<tr>{''.join(written())}</tr>"
