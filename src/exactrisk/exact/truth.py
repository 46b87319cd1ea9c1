"""Three-valued truth, with the reason."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, replace
from typing import ClassVar

from exactrisk.exact.errors import Undecided
from exactrisk.exact.evidence import Choice

_SEVERAL_OPTIMA = (
    "but .{} belongs to one optimum, which is not known to be the only one: "
    "use is_optimal(result, x) to ask whether x is an optimum too"
)


@dataclass(frozen=True, eq=False, slots=True)
class Truth:
    """True, false, or undecided (`holds` is None). Using an undecided one as a bool raises."""

    noun: ClassVar[str] = "a truth value"

    holds: bool | None
    reason: str | Callable[[], str] = ""  # a function, where the wording would cost time
    witness: object = None  # what backs the answer: a counterexample, a better rule, a proof
    choices: frozenset[Choice] = frozenset()  # it holds for these, and perhaps for no others
    value: object = None  # where two numbers were compared, that on the left

    @property
    def detail(self) -> str:
        return self.reason if isinstance(self.reason, str) else self.reason()

    def negated(self) -> Truth:
        if self.holds is None:
            return self
        return replace(self, holds=not self.holds).given(self.choices)

    def given(self, choices: Set[Choice]) -> Truth:
        """This truth, found from values of one optimum: that refutes only if there is no other."""
        if not choices or self.holds is None:
            return self
        if self.holds:
            return replace(self, choices=self.choices.union(choices))
        if doubtful := sorted(choice.name for choice in choices if not choice.is_unique()):
            return Truth(None, lambda: f"{self.detail}; {_SEVERAL_OPTIMA.format(doubtful[0])}")
        return replace(self, choices=frozenset())

    def __bool__(self) -> bool:
        if self.holds is None:
            raise Undecided(self.detail)
        return self.holds

    def __eq__(self, other: object) -> bool:
        return bool(self) == bool(other) if isinstance(other, bool | Truth) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.holds)

    def __repr__(self) -> str:
        word = "Undecided" if self.holds is None else str(self.holds)
        return f"{word} ({self.detail})" if self.detail else word


def all_of(parts: Sequence[Truth]) -> Truth:
    return _joined(parts, decisive=False)


def any_of(parts: Sequence[Truth]) -> Truth:
    return _joined(parts, decisive=True)


def _joined(parts: Sequence[Truth], decisive: bool) -> Truth:
    """One decisive part settles the whole; failing that, one undecided part leaves it open."""
    if len(parts) == 1:
        return parts[0]
    for sought in (decisive, None):
        if found := [part for part in parts if part.holds is sought]:
            return min(found, key=lambda part: len(part.choices))
    return Truth(
        not decisive,
        lambda: "; ".join(dict.fromkeys(filter(None, (part.detail for part in parts)))),
        choices=frozenset().union(*(part.choices for part in parts)),
    )
