"""A document, apart from any format. A plain str in it is always text, never markup."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

from exactrisk.terms.term import Expr

if TYPE_CHECKING:
    from exactrisk.explain.notation.boxes import Formula

Tone: TypeAlias = Literal["good", "bad", "open"]


@dataclass(frozen=True)
class Math:
    """A term, text in the claims language such as "F1(not S)", or a formula already laid out."""

    expr: Expr | str | Formula


@dataclass(frozen=True)
class Prose:
    """A sentence of exactrisk's own, whose stretches of the claims language are typeset.

    A user's label is a plain str, never Prose.
    """

    text: str


@dataclass(frozen=True)
class Styled:
    text: str
    style: Literal["strong", "emphasis", "faint"]


@dataclass(frozen=True)
class Marked:
    """Text that stands out as good news, bad news, or neither."""

    text: str
    tone: Tone


@dataclass(frozen=True)
class Corrected:
    """A wrong value, struck out, and the right one."""

    wrong: Math
    right: Math


Inline: TypeAlias = str | Math | Prose | Styled | Marked | Corrected
Phrase: TypeAlias = Inline | Sequence[Inline]


def parts_of(phrase: Phrase) -> Sequence[Inline]:
    return [phrase] if isinstance(phrase, Inline) else phrase


def joined(phrases: Sequence[Phrase], last: str = " and ", joint: str = ", ") -> list[Inline]:
    """The phrases as a sentence lists them: a, b and c."""
    joints = [joint] * (len(phrases) - 2) + [last] * bool(phrases[1:]) + [""]
    pairs = zip(phrases, joints, strict=False)
    return [part for phrase, joint in pairs for part in (*parts_of(phrase), joint)][:-1]


@dataclass(frozen=True)
class Title:
    text: str


@dataclass(frozen=True)
class Heading:
    text: Phrase
    level: Literal[1, 2] = 1


@dataclass(frozen=True)
class Paragraph:
    parts: Sequence[Inline]


@dataclass(frozen=True)
class Items:
    """A list, with bullets or numbers."""

    items: Sequence[Phrase]
    numbered: bool = False


@dataclass(frozen=True)
class Display:
    """A formula on a line of its own, or on several if it is long."""

    math: Math


@dataclass(frozen=True)
class Link:
    relation: str  # one of = != < <= > >= ~
    math: Math
    reason: Phrase = ""


@dataclass(frozen=True)
class Chain:
    """Aligned steps. An = beside a number that had to be shortened is shown as approximate."""

    start: Math
    links: Sequence[Link]


@dataclass(frozen=True)
class Row:
    cells: Sequence[Phrase]  # if there are too few, the last runs on
    note: Phrase = ""  # a remark below the row, as wide as it needs


@dataclass(frozen=True)
class Table:
    """A table that is too wide for the page is split, and each part repeats the first column."""

    header: Sequence[Phrase]
    rows: Iterable[Row]  # perhaps lazy, and longer than memory could hold
    footer: Phrase = ""


@dataclass(frozen=True)
class Passage:
    """Blocks that belong together under a lead line, as a claim, a theorem or an exercise does."""

    lead: Phrase
    blocks: Sequence[Block]
    tone: Tone | None = None


Block: TypeAlias = Title | Heading | Paragraph | Items | Display | Chain | Table | Passage
Document: TypeAlias = Sequence[Block]


def led(lead: list[Inline], blocks: list[Block]) -> list[Block]:
    """The blocks after an opening sentence, which runs into their first if that is a paragraph."""
    match blocks:
        case [Paragraph(parts), *rest] if lead:
            return [Paragraph([*lead, " ", *parts]), *rest]
    return [Paragraph(lead), *blocks] if lead else blocks
