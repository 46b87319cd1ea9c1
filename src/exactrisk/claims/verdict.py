"""The verdict on one claim. It is plain data, which can cross processes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Answer = Literal["proved", "refuted", "undecided"]
# From a program, a task and its truth, it writes out what is behind the verdict, as plain data.
# The layers above supply it, and a worker process gets it by name.
Explainer = Callable[[Any, Any, Any], Sequence[Any]]
AssumptionRole = Literal["unused", "needed", "defining", "removable", "undecided"]


class Position(NamedTuple):
    """Where a line stands in its theorem."""

    theorem: int  # the line on which the theorem starts
    label: str | None
    step: int  # from 1
    steps: int  # the number of `have` lines; `show` is the step after them


@dataclass(frozen=True, slots=True)
class Assumption:
    """One assumption of a proved theorem, or one link of a chain, and the part that it plays.

    "unused": the kernel accepts every proved line without it and the other unused ones.
    "needed": without it the conclusion is false. "defining": without it there is no value.
    "removable": the conclusion has another proof, which does without it.
    """

    statement: str
    line: int
    role: AssumptionRole
    detail: str = ""  # the counterexample, or why the question is undecided
    explanation: Sequence[Any] = field(default=(), repr=False)

    def to_json(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("statement", "line", "role", "detail")}


@dataclass(frozen=True, slots=True)
class Verdict:
    """What came of one claim, one cell of a table, or one line of a theorem."""

    file: str
    line: int
    label: str | None
    statement: str  # as it was read
    expected: Literal["proved", "refuted"]
    verdict: Answer = "undecided"
    basis: str | None = None
    detail: str = ""
    certificate: str | None = field(default=None, repr=False)  # a saved proof, if one was asked for
    offset: int = field(default=0, repr=False)  # where it starts in the text that was checked
    correction: str | None = field(default=None, repr=False)  # what a wrong cell should hold
    explanation: Sequence[Any] = field(default=(), repr=False)  # blocks of a report, if asked for
    position: Position | None = field(default=None, repr=False)  # for a line of a theorem
    assumptions: Sequence[Assumption] = field(default=(), repr=False)  # for a proved `show`

    @property
    def as_expected(self) -> bool:
        return self.verdict == self.expected

    @property
    def failed(self) -> bool:
        return not self.as_expected and self.verdict != "undecided"

    def to_json(self) -> dict[str, Any]:
        keys = ("file", "line", "label", "verdict", "expected", "basis", "detail", "statement")
        return {key: getattr(self, key) for key in keys}
