"""A document, apart from any format. A plain str in it is always text, never markup."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from exactrisk.terms.term import Expr


@dataclass(frozen=True)
class Math:
    expr: Expr


@dataclass(frozen=True)
class Marked:
    """Text that stands out as good news, bad news, or neither."""

    text: str
    tone: Literal["good", "bad", "open"]


Inline: TypeAlias = str | Math | Marked


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    parts: Sequence[Inline]


@dataclass(frozen=True)
class Equations:
    """A quantity, followed by terms that are each equal to it."""

    quantity: str
    terms: Sequence[Expr]


@dataclass(frozen=True)
class Row:
    cells: Sequence[Inline]
    note: str = ""  # a remark below the row, as wide as it needs


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Iterable[Row]  # perhaps lazy, and longer than memory could hold
    footer: str = ""


Block: TypeAlias = Heading | Paragraph | Equations | Table
Document: TypeAlias = Sequence[Block]
