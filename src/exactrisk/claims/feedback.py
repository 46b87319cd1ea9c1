"""What the verdicts say of each proof and of each file. Plain data, like the verdicts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from exactrisk.exact.errors import InputError

if TYPE_CHECKING:
    from exactrisk.claims.verdict import Verdict

Role = Literal["unused", "needed", "defining", "removable", "undecided"]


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
    role: Role
    detail: str = ""  # the counterexample, or why the question is undecided
    explanation: Sequence[Any] = field(default=(), repr=False)

    def to_json(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("statement", "line", "role", "detail")}


@dataclass(frozen=True)
class Feedback:
    """On one theorem: where its proof first fails, and what its assumptions do."""

    lines: Sequence[Verdict] = field(repr=False)  # those that have a verdict
    file: str
    line: int
    label: str | None
    steps: int  # the number of `have` lines

    @property
    def conclusion(self) -> Verdict | None:
        """The verdict on `show`; None if that line has an error."""
        return self._by_step.get(self.steps + 1)

    @property
    def first_failure(self) -> Verdict | None:
        """The first line that was not proved, be it false or undecided."""
        return next(self._failures(), None)

    @property
    def first_false(self) -> Verdict | None:
        """The first line that was refuted. Its `detail` is the counterexample."""
        return next((line for line in self._failures() if line.verdict == "refuted"), None)

    @property
    def faulty_steps(self) -> list[int]:
        """The numbers of the lines that have an error in place of a verdict."""
        return [step for step in range(1, self.steps + 2) if step not in self._by_step]

    @property
    def assumptions(self) -> Sequence[Assumption]:
        """The unused ones; or all of them, if it was asked which are needed."""
        return self.conclusion.assumptions if self.conclusion else ()

    @property
    def unused(self) -> list[str]:
        return [each.statement for each in self.assumptions if each.role == "unused"]

    def to_json(self) -> dict[str, Any]:
        return {
            **{key: getattr(self, key) for key in ("file", "line", "label", "steps", "unused")},
            "first_failure": _json_of(self.first_failure),
            "first_false": _json_of(self.first_false),
            "faulty_steps": self.faulty_steps,
            "assumptions": [each.to_json() for each in self.assumptions],
        }

    @property
    def _by_step(self) -> dict[int, Verdict]:
        return {line.position.step: line for line in self.lines if line.position}

    def _failures(self) -> Iterator[Verdict]:
        return (each for each in self.lines if each.verdict != "proved" and not each.as_expected)


def feedback_on(claims: Sequence[Verdict]) -> list[Feedback]:
    found = []
    for (file, _), group in groupby(claims, lambda v: (v.file, v.position and v.position.theorem)):
        lines = list(group)
        if at := lines[0].position:
            found.append(Feedback(lines, file, at.theorem, at.label, at.steps))
    return found


class CheckedFile(NamedTuple):
    """A claims file as it was when it was checked, and what came of it."""

    name: str
    text: str
    claims: Sequence[Verdict]
    errors: Sequence[InputError] = ()

    @property
    def ok(self) -> bool:
        """Whether it has no error, and every claim came out as expected."""
        return not self.errors and self.first_failure is None

    @property
    def first_failure(self) -> Verdict | None:
        """The first claim that did not come out as expected."""
        return next((claim for claim in self.claims if not claim.as_expected), None)

    @property
    def counts(self) -> dict[str, int]:
        """Of the claims: all, those that came out as expected, the opposite, and neither."""
        kinds = Counter((claim.as_expected, claim.failed) for claim in self.claims)
        return {
            "claims": len(self.claims),
            "as_expected": kinds[True, False],
            "failed": kinds[False, True],
            "undecided": kinds[False, False],
        }

    def to_json(self) -> dict[str, Any]:
        return {
            "file": self.name,
            "ok": self.ok,
            **self.counts,
            "first_failure": _json_of(self.first_failure),
            "error": str(self.errors[0]) if self.errors else None,
        }

    def __repr__(self) -> str:
        counts = ", ".join(f"{name}={count}" for name, count in self.counts.items())
        return f"CheckedFile({self.name!r}, {counts}, errors={len(self.errors)})"


def _json_of(claim: Verdict | None) -> dict[str, Any] | None:
    return claim.to_json() if claim else None
