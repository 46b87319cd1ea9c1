"""What all laws have in common, and the finite law."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, ClassVar

from exactrisk.exact.budget import in_time
from exactrisk.exact.printing import counted
from exactrisk.exact.rationals import quotient
from exactrisk.exact.records import Record
from exactrisk.laws.outcomes import Outcome
from exactrisk.numbers.number import Number, brief_number
from exactrisk.terms.text import outcome_text

SHOWN_OUTCOMES = 12


class Space(StrEnum):
    """The kind of sample space that a law lives on."""

    FINITE = "finite"
    COUNTABLE = "countable"  # 0, 1, 2, ...
    CONTINUOUS = "continuous"
    ABSTRACT = "abstract"  # any at all, as in a theorem


class Law(Record):
    """A probability distribution."""

    noun: ClassVar[str] = "a law"
    space: ClassVar[Space]


@dataclass(frozen=True, eq=False, repr=False)
class FiniteLaw(Law):
    """The mass of outcomes[i] is weights[i]/total.

    The weights are ints. Where some mass is irrational or has a parameter, they are the masses
    themselves and the total is 1.
    """

    space: ClassVar[Space] = Space.FINITE
    fields: ClassVar[tuple[str, ...]] = ("masses", "outcomes")

    outcomes: Sequence[Outcome]
    weights: Sequence[Any]
    total: int
    is_named: bool = True  # False for a bare list, whose outcomes 1, 2, ... nobody chose
    name: str | None = None  # such as "Binomial(12, 1/2)"

    @property
    def is_rational(self) -> bool:
        return isinstance(self.weights[0], int)

    @cached_property
    def masses(self) -> list[Number]:
        if self.is_rational:
            return [quotient(weight, self.total) for weight in in_time(self.weights)]
        return list(self.weights)

    def __repr__(self) -> str:
        if self.name:
            return self.name
        if len(self.outcomes) > SHOWN_OUTCOMES:
            return f"a law on {counted(len(self.outcomes), 'outcome')}"
        masses = ", ".join(map(brief_number, self.masses))
        if not self.is_named:
            return f"[{masses}]"
        return f"finite([{masses}], outcomes=[{', '.join(map(outcome_text, self.outcomes))}])"
