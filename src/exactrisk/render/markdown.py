"""A Document as Markdown with mathematics between dollars, as Jupyter and GitHub read it."""

from __future__ import annotations

import re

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
from exactrisk.render.tex_math import TexMath
from exactrisk.render.text import plain_text

WIDTH = 44.0  # in ems

_MARKUP = re.compile(r"[\\`*_\[\]#|~!]|^[-+=]|(?<=[0-9])[.)](?=\s|$)")
# A viewer looks for mathematics before it reads escapes, and for links after.
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "$": "<span>&#36;</span>"}
_ENTITIES |= {"\\": "&#92;", "[": "&#91;", "]": "&#93;"}
# No escape inside \text{} works in every viewer, so these leave it and stand as signs.
_AS_SIGNS = {"\\": r"\backslash", "{": r"\lbrace", "}": r"\rbrace", "[": r"\lbrack"}
_AS_SIGNS |= {"]": r"\rbrack", "<": r"\lt", ">": r"\gt", "|": r"\vert", "*": r"\ast"}
_AS_SIGNS |= {"^": r"\wedge", "~": r"\sim", "`": r"\backprime", "$": r"\text{＄}"}
_AS_SIGNS |= {sign: f"\\{sign}" for sign in "#%&_"}
_SIGN = re.compile(f"([{re.escape(''.join(_AS_SIGNS))}])")


def _text_in_math(text: str) -> str:
    parts = filter(None, _SIGN.split(shown(text)))
    return "".join(f"{{{_AS_SIGNS[at]}}}" if at in _AS_SIGNS else f"\\text{{{at}}}" for at in parts)


_SIGNS = {"{": r"\lbrace", "}": r"\rbrace", "<": r"\lt", ">": r"\gt", "|": r"\vert"}
_MATH = TexMath(_text_in_math, _SIGNS | {"thin": r"\thinspace"})


def markdown(document: Document) -> str:
    return "\n\n".join(filter(None, map(_block, punctuated(document)))) + "\n"


def _escaped(text: str) -> str:
    parts = re.split(r"([&<>$\\\[\]])", shown(text))
    return "".join(_ENTITIES.get(part) or _MARKUP.sub(r"\\\g<0>", part) for part in parts)


def _phrase(phrase: Phrase) -> str:
    return "".join(map(_inline, typeset_parts(phrase))).strip()


def _inline(part: Inline) -> str:
    match part:
        case str():
            return _escaped(part)
        case Math():
            written = _MATH.written(fitting.low(part)).strip()
            return written and f"${written}$"
        case Marked(text) | Styled(text, "strong"):
            return _between("**", text)
        case Styled(text, "emphasis"):
            return _between("*", text)
        case Corrected(wrong, right):
            return f"~~{_escaped(plain_text(wrong))}~~ {_inline(right)}"
    return _escaped(part.text)


def _between(mark: str, text: str) -> str:
    """The text between marks of emphasis, which work only if they touch a word."""
    return re.sub(r"\S(.*\S)?", lambda words: f"{mark}{words[0]}{mark}", _escaped(text))


def _block(block: Block) -> str:
    match block:
        case Title(text):
            return f"# {_escaped(text)}"
        case Heading(text, level):
            return f"{'#' * (level + 1)} {_phrase(text)}"
        case Paragraph(parts):
            return _phrase(parts)
        case Items(items, numbered):
            marks = (f"{number}." if numbered else "-" for number in range(1, len(items) + 1))
            return "\n".join(f"{mark} {_phrase(at)}" for mark, at in zip(marks, items, strict=True))
        case Display() | Chain():
            return _aligned(fitting.display_lines(block, WIDTH))
        case Table():
            return _table(columns.bounded(block))
        case Passage(lead, blocks):
            return f"{_phrase(lead)}\n\n{markdown(blocks)}".strip()


def _aligned(lines: list[fitting.DisplayLine]) -> str:
    if len(lines) == 1 and not lines[0].reason:
        return f"$$\n{_MATH.written(lines[0].left + lines[0].right).strip()}\n$$"
    rows = " \\\\\n".join(_MATH.aligned(lines, lambda reason: f"{{\\small {reason}}}"))
    return f"$$\n\\begin{{aligned}}\n{rows}\n\\end{{aligned}}\n$$"


def _table(table: Table) -> str:
    """A cell cannot span columns here, so notes get a column of their own."""
    numeric = columns.numeric_columns(table)
    has_notes = any(row.note for row in table.rows)

    def line(cells: list[str], note: str = "") -> str:
        filled = cells + [""] * (len(numeric) - len(cells)) + [note] * has_notes
        return f"| {' | '.join(filled)} |"

    lines = [
        line([_phrase(cell) for cell in table.header]),
        line(["--:" if is_numeric else ":--" for is_numeric in numeric], ":--"),
        *(line([_phrase(cell) for cell in row.cells], _phrase(row.note)) for row in table.rows),
    ]
    return "\n".join([*lines, "", _phrase(table.footer)]).rstrip()
