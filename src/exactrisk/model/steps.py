"""The steps that lead to a result, as data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from exactrisk.terms.term import Expr


@dataclass(frozen=True)
class Calculation:
    """A quantity, worked out: the terms of `working` are all equal to it, the answer last.

    Terms never simplify, so the first can show a formula with its numbers put in.
    """

    reason: str
    quantity: str  # in the claims language, such as "F1(not S)"
    working: Sequence[Expr]


@dataclass(frozen=True)
class Inference:
    """Something that follows, such as the region that a rule takes: conditions, each equivalent."""

    reason: str
    conditions: Sequence[Expr] = ()


@dataclass(frozen=True)
class Listing:
    """A table of words and numbers."""

    reason: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | Expr]]


Step: TypeAlias = Calculation | Inference | Listing
