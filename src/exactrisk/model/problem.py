"""A decision problem."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar

from exactrisk.analysis.number import Number, brief_number
from exactrisk.evaluate.values import Record
from exactrisk.model.law import Law

LossTable = Sequence[Sequence[Number]]


def zero_one_loss(laws: int) -> LossTable:
    return tuple(tuple(Fraction(i != j) for j in range(laws)) for i in range(laws))


@dataclass(frozen=True, eq=False, repr=False)
class Problem(Record):
    """Choose an action from n observations of one of the laws. The first law is the null.

    Finite laws are aligned: they have the same outcomes in the same order.
    """

    noun: ClassVar[str] = "a problem"
    fields: ClassVar[tuple[str, ...]] = ("laws", "n", "loss")

    laws: tuple[Law, ...]
    n: int
    loss: LossTable  # a row for each law and a column for each action

    @property
    def actions(self) -> int:
        return len(self.loss[0])

    @property
    def is_two_by_two(self) -> bool:
        return len(self.laws) == self.actions == 2

    @property
    def has_rational_loss(self) -> bool:
        return all(isinstance(entry, Fraction) for row in self.loss for entry in row)

    @property
    def has_zero_one_loss(self) -> bool:
        return self.loss == zero_one_loss(len(self.laws))

    def __repr__(self) -> str:
        parts = [repr(law) for law in self.laws]
        if self.n != 1:
            parts.append(f"n={brief_number(self.n)}")
        if not self.has_zero_one_loss:
            rows = (f"[{', '.join(map(brief_number, row))}]" for row in self.loss)
            parts.append(f"loss=[{', '.join(rows)}]")
        return f"problem({', '.join(parts)})"
