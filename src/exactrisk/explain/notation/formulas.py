"""The mathematics of a Document as formulas: laid out, and plain data."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import is_dataclass, replace
from functools import lru_cache
from itertools import zip_longest
from typing import Any

from exactrisk.exact.printing import brief_text, shortened
from exactrisk.explain.document import (
    Block,
    Chain,
    Display,
    Inline,
    Math,
    Paragraph,
    Phrase,
    Prose,
    parts_of,
)
from exactrisk.explain.notation.boxes import Formula, Glyph, Role
from exactrisk.explain.notation.prose import split_prose
from exactrisk.explain.notation.terms import LONGEST_TEXT, term_piece, text_piece
from exactrisk.explain.notation.trees import Notation
from exactrisk.syntax.tree import Let, Node, Source
from exactrisk.terms.term import Expr, Term
from exactrisk.terms.text import term_text


def formula_of(math: Math) -> Formula:
    expr = math.expr
    if isinstance(expr, Formula):
        return expr
    if isinstance(expr, str):
        return Formula(text_piece(expr).boxes, expr)
    piece = term_piece(expr)
    text = term_text(expr, LONGEST_TEXT) if isinstance(expr, Term) else brief_text(expr)
    return Formula(piece.boxes, text, piece.is_shortened)


@lru_cache(maxsize=256)  # names and small numbers recur
def laid_out(expr: Expr) -> Math:
    """A formula that is already in its reader's names, with all of its text."""
    piece = term_piece(expr)
    return Math(Formula(piece.boxes, term_text(expr), piece.is_shortened))


def as_read(node: Node, source: Source, notation: Notation) -> Math:
    """A part of a claims file, which keeps its own text."""
    text = source.text[node.name.start if isinstance(node, Let) else node.start : node.end]
    return Math(Formula(term_piece(notation.term(node)).boxes, shortened(text, LONGEST_TEXT)))


def typeset_parts(phrase: Phrase) -> Iterator[Inline]:
    """The parts of a phrase, with its prose split into words and mathematics."""
    for part in parts_of(phrase):
        yield from split_prose(part.text) if isinstance(part, Prose) else [part]


def punctuated(blocks: Sequence[Block]) -> Iterator[Block]:
    """The blocks, with a comma or a full stop after each display that is part of a sentence."""
    is_in_sentence = False
    for block, following in zip_longest(blocks, blocks[1:]):
        if not isinstance(block, Display | Chain):
            is_in_sentence = isinstance(block, Paragraph)
        elif is_in_sentence:
            block = _ended(block, "," if _carries_on(following) else ".")
        yield block


def _carries_on(block: Block | None) -> bool:
    match block:
        case Paragraph([str(words) | Prose(words), *_]):
            return words[:1].islower()
    return isinstance(block, Display | Chain)


def _ended(block: Display | Chain, mark: str) -> Block:
    def marked(math: Math) -> Math:
        formula = formula_of(math)
        return Math(formula._replace(boxes=(*formula.boxes, Glyph(Role.PUNCTUATION, mark))))

    if isinstance(block, Display):
        return Display(marked(block.math))
    last = [replace(link, math=marked(link.math)) for link in block.links[-1:]]
    return Chain(block.start, [*block.links[:-1], *last])


def portable(blocks: Iterable[Block]) -> list[Block]:
    """The same blocks with no term left in them, so that a worker process can send them."""
    return list(map(_portable, blocks))


def _portable(part: Any) -> Any:
    if isinstance(part, Math):
        return Math(formula_of(part))
    if isinstance(part, Iterable) and not isinstance(part, str):
        return list(map(_portable, part))
    if is_dataclass(type(part)):
        return type(part)(**{name: _portable(each) for name, each in vars(part).items()})
    return part
