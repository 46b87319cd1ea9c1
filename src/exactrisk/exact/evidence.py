"""What an answer rests on.

A risk is a plain Fraction, so it cannot carry its own history. Instead, each method notes
itself here as it runs, and whoever gives the verdict reads the notes.
"""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import StrEnum


class Basis(StrEnum):
    """The grounds for a verdict, which names the last of them that was used."""

    CERTIFICATE = "certificate"
    EXACT = "exact"
    ENCLOSURE = "enclosure"
    LEMMA = "lemma"
    SEARCH = "search"
    ALGEBRA = "algebra"


@dataclass(frozen=True, eq=False, slots=True)
class Choice:
    """A value that belongs to one optimum of possibly several."""

    name: str
    is_unique: Callable[[], bool]


@dataclass(eq=False, slots=True)
class Evidence:
    """The notes taken inside a `with` block. They pass on to the enclosing block as it ends."""

    bases: set[Basis] = field(default_factory=set)
    choices: set[Choice] = field(default_factory=set)
    rule_classes: set[str] = field(default_factory=set)  # those that `minimax` ran over
    proofs: list[object] = field(default_factory=list)  # those over ranges, which can be saved
    cut_short: bool = False  # a search gave bounds in place of its optimum
    ran_out_of_time: bool = False  # with more time, something might have gone otherwise
    private: bool = False  # for work on the side, whose notes must not pass on
    _outer: Evidence | None = None

    @property
    def basis(self) -> Basis:
        return next((basis for basis in reversed(Basis) if basis in self.bases), Basis.EXACT)

    def pass_on(self) -> None:
        """Add these notes to the open block, as when a stored value is used again."""
        has_notes = self.bases or self.choices or self.rule_classes
        if (has_notes or self.cut_short or self.ran_out_of_time) and (outer := _open.get()):
            outer.bases |= self.bases
            outer.choices |= self.choices
            outer.proofs += (proof for proof in self.proofs if proof not in outer.proofs)
            outer.rule_classes |= self.rule_classes
            outer.cut_short |= self.cut_short
            outer.ran_out_of_time |= self.ran_out_of_time

    def __enter__(self) -> Evidence:
        self._outer = _open.get()
        _open.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _open.set(self._outer)
        if self._outer and self.ran_out_of_time:  # work on the side may have decided the course
            self._outer.ran_out_of_time = True
        self._outer = None
        if not self.private:
            self.pass_on()


_open: ContextVar[Evidence | None] = ContextVar("evidence", default=None)


def notes() -> Evidence:
    """The open block's notes; outside any block, ones that nobody reads."""
    return _open.get() or Evidence()


def rests_on(basis: Basis) -> None:
    notes().bases.add(basis)
