"""Verdicts, and the report that holds those of a run. Plain data, which can cross processes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from exactrisk.claims.feedback import Assumption, CheckedFile, Feedback, Position, feedback_on
from exactrisk.exact.errors import InputError

Answer = Literal["proved", "refuted", "undecided"]
# From a program, a task and its truth, it writes out what is behind the verdict, as plain data.
# The layers above supply it, and a worker process gets it by name.
Explainer = Callable[[Any, Any, Any], Sequence[Any]]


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
