"""The steps that lead to a result, as data.

Their mathematics is in the claims language, so that the text which is shown is the text which is
checked. In a reason, a header or a label, such text stands between backquotes.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from exactrisk.terms.term import Term

# Text in the claims language, a term, a number, or a list of terms or numbers.
Formula: TypeAlias = Any


@dataclass(frozen=True)
class Digits:
    """An answer to be given as a decimal, since no known identity would prove its exact form."""

    value: Formula


@dataclass(frozen=True)
class Section:
    """The start of a part. The first one names the whole derivation."""

    title: str


@dataclass(frozen=True)
class Case:
    """The steps up to the next case hold under these conditions on the parameters."""

    conditions: Sequence[Term]


@dataclass(frozen=True)
class Definition:
    """A name for the later steps, such as `F1(S)`. It is not shown: some reason explains it."""

    name: str
    meaning: Formula


@dataclass(frozen=True)
class Remark:
    """Words, which are shown only if the statements that back them are proved."""

    text: str
    backing: Sequence[str] = ()
    over: Sequence[str] = ()


@dataclass(frozen=True)
class Calculation:
    """A quantity, worked out: the formulas of `working` are all equal to it, the answer last.

    Terms never simplify, so one can show a formula with its numbers put in. A formula that is too
    long to read is passed over, and such an answer is given as a decimal.
    """

    reason: str
    quantity: str
    working: Sequence[Formula]
    defines: bool = False  # whether the quantity is a new name, for the first formula
    over: Sequence[str] = ()  # the ranges of its variables, as after `for all`


@dataclass(frozen=True)
class Locus:
    """A new name for a set, and ways to write it that differ only where no law has mass."""

    reason: str
    name: str
    sets: Sequence[str]


@dataclass(frozen=True)
class Inference:
    """Statements that follow."""

    reason: str
    statements: Sequence[str] = ()
    over: Sequence[str] = ()


@dataclass(frozen=True)
class Entry:
    """The value of a quantity. Of a list, which is checked whole, one place may be shown."""

    quantity: str
    value: Formula
    place: int | None = None

    @property
    def shown(self) -> Formula:
        return self.value if self.place is None else self.value[self.place]


@dataclass(frozen=True)
class Listing:
    """A table of labels and values. Statements back what the labels assert."""

    reason: str
    header: Sequence[Label]
    rows: Sequence[Cells]
    backing: Sequence[str] = ()


@dataclass(frozen=True)
class Verbatim:
    """One formula as a label. It may hold the names of outcomes, whatever signs they have."""

    text: str


@dataclass(frozen=True)
class Finding:
    """An answer, as a sentence that ends in its value or in the description of a rule."""

    words: str
    answer: Entry | str
    backing: Sequence[str] = ()


Label: TypeAlias = str | Verbatim
Cells: TypeAlias = list[Label | Entry]
Step: TypeAlias = (
    Section | Case | Definition | Remark | Calculation | Locus | Inference | Listing | Finding
)


def entries_of(quantity: str, values: Sequence[Formula]) -> list[Entry]:
    return [Entry(quantity, values, place) for place in range(len(values))]
