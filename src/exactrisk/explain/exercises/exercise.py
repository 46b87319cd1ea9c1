"""What an exercise is, and what the topics share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from exactrisk.decisions.problem import Problem
from exactrisk.decisions.results import Optimum
from exactrisk.explain.derivations.writers import steps_to
from exactrisk.explain.document import Block
from exactrisk.explain.exercises.dice import Dice
from exactrisk.explain.steps import RESULT, Section, Step
from exactrisk.explain.templates import Sentence, Words
from exactrisk.solvers.problems import problem


class Part(NamedTuple):
    question: Words
    # Lazy, so that an exercise which is passed over costs no work. Steps are still to be proved,
    # and blocks come from a verdict.
    solution: Iterable[Step | Block]


@dataclass(frozen=True)
class Exercise:
    statement: Sequence[Step]
    parts: Sequence[Part]
    lines: Sequence[Sentence] = ()  # of an argument to be examined, which need not be true

    @property
    def wording(self) -> str:
        """Two exercises with the same wording are the same to a student."""
        return repr((self.statement, self.lines, [part.question for part in self.parts]))


# It gives None if the numbers that it drew are untidy or miss the point, and is then called again.
Maker: TypeAlias = Callable[[Dice], Exercise | None]


def are_tidy(values: Iterable[Any], largest_denominator: int) -> bool:
    return all(Fraction(value).denominator <= largest_denominator for value in values)


def drawn_problem(dice: Dice, outcomes: int, denominator: int, loss: Any = None) -> Problem:
    """Two laws that give every outcome a positive mass."""
    first, second = (dice.masses(outcomes, denominator) for _ in range(2))
    return problem(first, second, loss=loss)


def masses_in(setting: Problem) -> list[list[Fraction]]:
    return [law.field("masses") for law in setting.laws]


def ratios_in(setting: Problem) -> list[Fraction]:
    return [f1 / f2 for f1, f2 in zip(*masses_in(setting), strict=True)]


def has_ties(setting: Problem) -> bool:
    ratios = ratios_in(setting)
    return len(set(ratios)) < len(ratios)


def working(result: Optimum, known: Iterable[Step]) -> Iterator[Step]:
    """The derivation of a result, less the steps that are known and any digression."""
    skipped, in_digression = list(known), False
    for step in steps_to(result)[1:]:
        if isinstance(step, Section):
            in_digression = step != RESULT
        elif not in_digression and step not in skipped:
            yield step
