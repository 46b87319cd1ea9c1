"""A decision problem."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar

from exactrisk.exact.errors import LimitError, Undecided
from exactrisk.exact.records import Record
from exactrisk.laws.law import Law, Space
from exactrisk.laws.markov import MarkovLaw
from exactrisk.numbers.number import Number, brief_list, brief_number

LossTable = Sequence[Sequence[Number]]

MOST_LAWS = 3_000
_RIGHT, _WRONG = (Fraction(0),), (Fraction(1),)


def zero_one_loss(laws: int) -> LossTable:
    if laws > MOST_LAWS:
        raise LimitError(f"this problem has more laws than the limit of {MOST_LAWS:,}")
    return tuple(_WRONG * i + _RIGHT + _WRONG * (laws - i - 1) for i in range(laws))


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
    names: tuple[str, ...] = ()  # the user's own for the laws, by which a prior may list them

    @property
    def actions(self) -> int:
        return len(self.loss[0])

    @property
    def is_single(self) -> bool:
        """Whether there is one observation."""
        return isinstance(self.n, int) and self.n == 1

    @property
    def is_dependent(self) -> bool:
        """Whether an observation may depend on the one before it."""
        return any(isinstance(law, MarkovLaw) for law in self.laws)

    @property
    def is_finite(self) -> bool:
        return all(law.space is Space.FINITE for law in self.laws)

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
        if not self.is_single:
            parts.append(f"n={brief_number(self.n)}")
        if not self.has_zero_one_loss:
            parts.append(f"loss=[{', '.join(map(brief_list, self.loss))}]")
        return f"problem({', '.join(parts)})"


@dataclass(frozen=True, eq=False, repr=False)
class OpenProblem(Problem):
    """A problem whose number of observations has free parameters. Few functions take one."""

    n: Any

    def refusal(self, function: str) -> Undecided:
        return Undecided(
            f"{function} needs a definite number of observations for these laws, "
            f"but {self.n} is free"
        )
