"""What the verdicts say of each proof, of each file and of a whole run. It is all plain data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from exactrisk.claims.verdict import Assumption, Verdict
from exactrisk.exact.errors import InputError


@dataclass(frozen=True)
class Feedback:
    """The feedback on one theorem: where its proof first fails, and what its assumptions do."""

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
        """The numbers of claims: all, those that were as expected, the opposite, and neither."""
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


@dataclass(frozen=True)
class Report:
    """The verdicts of a run in file order, and the faults of its input."""

    claims: Sequence[Verdict]
    errors: Sequence[InputError] = ()
    interrupted: bool = False
    files: Sequence[CheckedFile] = ()

    @property
    def feedback(self) -> list[Feedback]:
        """For each theorem: the line at which its proof first fails, and its unused assumptions."""
        return feedback_on(self.claims)

    @property
    def ok(self) -> bool:
        """Whether every claim came out as expected."""
        return self.exit_code == 0

    @property
    def exit_code(self) -> int:
        if self.errors:
            return 2
        if any(claim.failed for claim in self.claims):
            return 1
        return 0 if all(claim.as_expected for claim in self.claims) else 3

    def summary(self) -> str:
        kinds: Counter[tuple[str, bool]] = Counter(
            (claim.verdict, claim.as_expected) for claim in self.claims
        )
        words = {
            ("proved", True): "proved",
            ("refuted", True): "refuted as expected",
            ("refuted", False): "refuted",
            ("proved", False): "proved though expected false",
            ("undecided", False): "undecided",
        }
        parts = [f"{kinds[kind]:,} {word}" for kind, word in words.items() if kind in kinds]
        return ", ".join(parts) or "no verdicts"

    def __iter__(self) -> Iterator[Verdict]:
        return iter(self.claims)

    def __len__(self) -> int:
        return len(self.claims)

    def __getitem__(self, index: int) -> Verdict:
        return self.claims[index]

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return f"Report({self.summary()})"


def _json_of(claim: Verdict | None) -> dict[str, Any] | None:
    return claim.to_json() if claim else None
