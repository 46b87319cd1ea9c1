"""A sheet of exercises as a Document. No exercise gets on it unless its solution is proved."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from string import ascii_lowercase
from typing import Any

from exactrisk.exact.budget import progress
from exactrisk.exact.errors import InputError, LimitError, Undecided
from exactrisk.explain.derivations.blocks import StepWriter
from exactrisk.explain.derivations.parameters import Parameters
from exactrisk.explain.derivations.worksheet import Worksheet
from exactrisk.explain.document import (
    Block,
    Document,
    Heading,
    Items,
    Paragraph,
    Styled,
    Title,
    led,
)
from exactrisk.explain.exercises.dice import Dice
from exactrisk.explain.exercises.exercise import Exercise, Part
from exactrisk.explain.exercises.series import seed_text, series, topic_named

MOST_EXERCISES = 200  # every topic has at least so many


def sheet(topic: object, seed: object, count: Any, solutions: bool) -> Document:
    subject, text = topic_named(topic), seed_text(seed)
    _check_count(count)
    # Whoever has the seed can print the solutions, so a question sheet has only a code for it.
    blocks: list[Block] = [Title(subject.title + ": solutions" * solutions)]
    code = f"Sheet {Dice(subject.title, text, 'code').below(10**6):06}"
    blocks.append(Paragraph([Styled(code + f", from the seed {text}" * solutions, "faint")]))
    for number, exercise in enumerate(islice(series(subject, text), count), 1):
        progress(f"checking exercise {number} of {count}")
        blocks += [Heading(f"Exercise {number}"), *exercise_blocks(exercise, solutions)]
    return blocks


def _check_count(count: Any) -> None:
    if isinstance(count, bool) or not hasattr(count, "__index__") or count < 1:
        raise InputError(f"the count must be a whole number of at least 1, not {count!r}")
    if count > MOST_EXERCISES:
        raise LimitError(
            f"a topic gives at most {MOST_EXERCISES} different exercises for one seed, "
            f"not {count}; take another seed for more"
        )


def exercise_blocks(exercise: Exercise, solutions: bool) -> list[Block]:
    """Raises Undecided unless every step of the solution is proved, whether or not it is shown."""
    worksheet = Worksheet(Parameters([], []))
    writer = StepWriter(worksheet)
    blocks = list(writer.blocks(exercise.statement, 2))
    if exercise.lines:
        blocks.append(Items(list(map(writer.phrase, exercise.lines)), numbered=True))
    for letter, part in zip(ascii_lowercase, exercise.parts, strict=False):
        blocks.append(
            Paragraph([Styled(f"({letter})", "strong"), " ", *writer.phrase(part.question)])
        )
        answer = list(_written(writer, part))
        blocks += led([Styled("Solution.", "emphasis")], answer) if solutions else ()
    if worksheet.unproved:
        raise Undecided(f"an exercise was withheld for an unproved step, {worksheet.unproved[0]}")
    return blocks


def _written(writer: StepWriter, part: Part) -> Iterator[Block]:
    for step in part.solution:
        yield from [step] if isinstance(step, Block) else writer.blocks([step], 2)
