"""Breaking a formula so that it fits a width. All widths are in ems."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from exactrisk.explain.document import Chain, Corrected, Display, Math, Phrase
from exactrisk.explain.notation.boxes import (
    WIDE_SPACE,
    WORD_SPACE,
    Accent,
    BinomialBox,
    Boxes,
    Cases,
    Fenced,
    Glyph,
    Radical,
    Role,
    Scripts,
    Stack,
    Typeset,
    is_tall,
    role_of,
)
from exactrisk.explain.notation.formulas import formula_of, typeset_parts
from exactrisk.explain.notation.layout import relation_sign, with_slashes
from exactrisk.render.characters import cut, text_width

INDENT = 1.5  # of a line that continues a formula
SMALL = 0.93  # the size of a reason, against that of the text
NARROWEST_REASON = 13.0
MOST_CASES = 12  # more would not fit on a page

_ROOM_AROUND = {Role.OPERATOR: 1.24, Role.RELATION: 1.34, Role.PUNCTUATION: 0.56}
_ROOM_AROUND |= {Role.OPENING: 0.8, Role.CLOSING: 0.8, Role.INTEGRAL: 1.2}
_HALF = (Glyph(Role.NUMBER, "1"), Glyph(Role.SYMBOL, "/"), Glyph(Role.NUMBER, "2"))
_SPACES = {"thin": 0.17, "word": 0.34, "wide": 1.0}
# What a break before or after such an atom costs, in ems of a line left empty.
_BREAK_BEFORE = {Role.CONNECTIVE: -10.0, Role.RELATION: 2.0, Role.OPERATOR: 9.0}
_BREAK_AFTER = {Role.PUNCTUATION: 3.0, Role.SPACE: 25.0}
_FORCED_BREAK = 40.0
LAST_RESORT = 25.0  # a break that costs this much or more parts two factors
_PER_BRACKET = 10.0


def width_of(boxes: Sequence[Typeset]) -> float:
    return sum(map(_width, boxes))


def _width(box: Typeset) -> float:
    match box:
        case Glyph():
            return _atom_width(box)
        case Stack(top, bottom):
            return max(width_of(top), width_of(bottom)) + 0.25
        case BinomialBox(top, bottom):
            return max(width_of(top), width_of(bottom)) + 1.5
        case Radical(inner):
            return width_of(inner) + 1.06
        case Scripts(base, below, above):
            return _width(base) + 0.85 * max(width_of(below), width_of(above)) + 0.06
        case Accent():
            return _width(box.base)
        case Fenced(opening, inner):
            return width_of(inner) + (2.0 if is_tall(inner) else 1.2 if opening == "{" else 0.95)
        case Cases(rows):
            return sum(max(map(width_of, column)) for column in zip(*rows, strict=True)) + 2.4


def _atom_width(atom: Glyph) -> float:
    match atom.role:
        case Role.SPACE:
            return _SPACES[atom.text]
        case Role.LETTER:
            return 1.1 if atom.text in "MWNm" else 0.92 if atom.text.isupper() else 0.66
        case Role.SYMBOL:
            return {".": 0.28, "/": 0.5, "⋯": 1.5, "…": 1.5}.get(atom.text, 1.0)
        case Role.CONNECTIVE:
            return text_width(atom.text) + 0.7
    return _ROOM_AROUND.get(atom.role) or text_width(atom.text) + 0.4 * ("…" in atom.text)


class Chunk(NamedTuple):
    """Boxes that stay on one line, and the cost of a break before them."""

    boxes: Boxes
    cost: float


def chunks(boxes: Boxes, limit: float) -> list[Chunk]:
    """The formula in parts no wider than the limit. A box is opened only if it is too wide."""
    found: list[Chunk] = []
    for (previous, _), (box, depth) in pairwise([(WORD_SPACE, 0), *_opened(boxes, limit, 0)]):
        cost = _break_cost(previous, box)
        if cost is None and found and width_of([*found[-1].boxes, box]) <= limit:
            found[-1] = found[-1]._replace(boxes=(*found[-1].boxes, box))
        else:
            found.append(Chunk((box,), (_FORCED_BREAK if cost is None else cost) + depth))
    return found


def _break_cost(previous: Typeset, box: Typeset) -> float | None:
    if previous == WIDE_SPACE or previous == Glyph(Role.PUNCTUATION, ":"):
        return -8.0
    before, after = role_of(previous), role_of(box)
    if before in _BREAK_BEFORE:
        return None
    return _BREAK_BEFORE.get(after or Role.TEXT, _BREAK_AFTER.get(before or Role.TEXT))


def _opened(boxes: Boxes, limit: float, depth: float) -> Iterator[tuple[Typeset, float]]:
    room = limit - 2.5  # for the operator before it
    for box in with_slashes(boxes, lambda stack: _width(stack) > room):
        if _width(box) <= room:
            yield box, depth
        elif isinstance(box, Glyph):
            yield from (
                (replace(box, text=part), depth) for part in cut(box.text, max(limit - 0.5, 1))
            )
        else:
            yield from _opened(_in_a_row(box), limit, depth + _PER_BRACKET)


def _in_a_row(box: Typeset) -> Boxes:
    """A box as a row of smaller ones, between which a line may end."""
    match box:
        case Fenced(opening, inner, closing):
            tall = is_tall(inner)
            return Glyph(Role.OPENING, opening, tall), *inner, Glyph(Role.CLOSING, closing, tall)
        case Radical(inner):
            return (Scripts(Fenced("(", inner, ")"), above=_HALF),)
        case BinomialBox(top, bottom):
            inner = (*top, Glyph(Role.PUNCTUATION, ","), *bottom)
            return Glyph(Role.WORD, "choose"), Fenced("(", inner, ")")
        case Scripts(Fenced() as base, below, above) if width_of(below + above) < 4:
            *before, last = _in_a_row(base)
            return *before, Scripts(last, below, above)
        case Scripts(base, below, above):
            marked = [("_", below), ("^", above)]
            scripts = ((Glyph(Role.TEXT, mark), Fenced("(", at, ")")) for mark, at in marked if at)
            return base, *(part for script in scripts for part in script)
        case Cases(rows):
            ends = Glyph(Role.PUNCTUATION, ";"), WIDE_SPACE
            listed = [part for value, when in rows for part in (*value, WIDE_SPACE, *when, *ends)]
            return (Fenced("(", tuple(listed[:-2]), ")"),)
    return (box.base,) if isinstance(box, Accent) else (box,)


def lines(boxes: Boxes, width: float) -> list[Boxes]:
    """The formula in lines. Each but the first leaves room for an indent."""
    boxes = tuple(part for box in boxes for part in _without_long_cases(box))
    if width_of(boxes) <= width:
        return [boxes]
    waiting, found = chunks(boxes, width - INDENT), list[Boxes]()
    while waiting:
        count = _best_break(waiting, width - INDENT * bool(found))
        found.append(tuple(box for chunk in waiting[:count] for box in chunk.boxes))
        waiting = waiting[count:]
    return found


def _without_long_cases(box: Typeset) -> Boxes:
    return _in_a_row(box) if isinstance(box, Cases) and len(box.rows) > MOST_CASES else (box,)


def _best_break(waiting: list[Chunk], room: float) -> int:
    """How many chunks go on this line: all, or those before the best joint that fits."""
    costs: dict[int, float] = {}
    for count, chunk in enumerate(waiting):
        costs[count] = chunk.cost + room / 2 if count else float("inf")
        room -= width_of(chunk.boxes)
        if room < 0 and count:
            return min(costs, key=costs.__getitem__)
    return len(waiting)


def low(math: Math) -> Boxes:
    """A formula for a line of text or a cell, where fractions take a slash."""
    return with_slashes(formula_of(math).boxes, lambda _: True)


def phrase_boxes(phrase: Phrase) -> Boxes:
    """Words and mathematics as one formula."""
    boxes: list[Typeset] = []
    for part in typeset_parts(phrase):
        if isinstance(part, Math):
            boxes += low(part)
        elif isinstance(part, Corrected):
            boxes += [*low(part.wrong), WIDE_SPACE, *low(part.right)]
        else:
            words = (part if isinstance(part, str) else part.text).split(" ")
            boxes += [box for word in words for box in (WORD_SPACE, Glyph(Role.TEXT, word))][1:]
    return tuple(box for box in boxes if box != Glyph(Role.TEXT, ""))


class DisplayLine(NamedTuple):
    """A line of an aligned display."""

    left: Boxes = ()
    right: Boxes = ()
    reason: Boxes = ()  # in a column of its own
    remark: Boxes = ()  # a reason that found no room there, below its step


_INDENT: Boxes = (WIDE_SPACE, WORD_SPACE)


def display_lines(block: Display | Chain, width: float) -> list[DisplayLine]:
    if isinstance(block, Chain):
        return _chain_lines(block, width)
    broken = lines(formula_of(block.math).boxes, width)
    return [DisplayLine(right=line) for line in _indented(broken)]


def _indented(broken: list[Boxes]) -> list[Boxes]:
    return [broken[0], *((*_INDENT, *line) for line in broken[1:])]


def _chain_lines(chain: Chain, width: float) -> list[DisplayLine]:
    """The steps aligned at their relations, with the reasons beside them if there is room."""
    formulas = [formula_of(math) for math in (chain.start, *(link.math for link in chain.links))]
    steps = [
        (relation_sign(link.relation, before.is_shortened or after.is_shortened), *after.boxes)
        for link, (before, after) in zip(chain.links, pairwise(formulas), strict=True)
    ]
    left, found = formulas[0].boxes, list[DisplayLine]()
    widest = max(map(width_of, steps), default=width)
    has_reasons = any(link.reason for link in chain.links)
    is_crowded = width_of(left) + widest + NARROWEST_REASON * has_reasons > width
    if width_of(left) > width / 5 and is_crowded:
        left, found = (), display_lines(Display(chain.start), width)
    margin: Boxes = (WIDE_SPACE,) if found else ()
    room = width - width_of(left + margin) - 1
    broken = [[margin + line for line in _indented(lines(step, room))] for step in steps]
    used = [line.right for line in found] + [line for step in broken for line in step]
    beside = room + width_of(margin) - max(map(width_of, used), default=0) - 2.5
    reasons = [phrase_boxes(link.reason) for link in chain.links]
    is_beside = beside >= min(NARROWEST_REASON, max(map(width_of, reasons), default=0))
    for step, reason in zip(broken, reasons, strict=True):
        words = lines(reason, (beside if is_beside else room - 3) / SMALL) if reason else []
        for position in range(max(len(step), len(words) * is_beside)):
            right, note = (each[position : position + 1] or [()] for each in (step, words))
            found.append(DisplayLine(left, right[0], note[0] if is_beside else ()))
            left = ()
        found += [] if is_beside else [DisplayLine(remark=line) for line in words]
    return found or [DisplayLine(right=left)]
