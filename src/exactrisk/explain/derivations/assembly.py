"""A whole derivation: its parts in turn, the verdict on a statement, and the claims behind them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from exactrisk.claims.tasks import Task
from exactrisk.exact.errors import Undecided
from exactrisk.exact.printing import counted
from exactrisk.exact.truth import Truth
from exactrisk.explain.derivations.blocks import StepWriter
from exactrisk.explain.derivations.subjects import Subject
from exactrisk.explain.derivations.worksheet import Worksheet
from exactrisk.explain.document import (
    Block,
    Display,
    Document,
    Heading,
    Inline,
    Marked,
    Math,
    Paragraph,
    Prose,
    Styled,
    Title,
)
from exactrisk.explain.report import explanation
from exactrisk.syntax import tree
from exactrisk.syntax.tree import Program

_PARAGRAPH = 420  # characters, of which a formula counts as so many:
_FORMULA = 8
_UNWRITTEN = "the claims language has no short formula for it; give each parameter a value"

_VERDICTS = {
    True: Marked("This is proved", "good"),
    False: Marked("This is refuted", "bad"),
    None: Marked("This is undecided", "open"),
}


@dataclass(frozen=True)
class Checked:
    document: Document
    claims: str
    omitted: list[str]  # the steps that could not be proved, each with the reason
    truth: Truth | None  # of the statement, if that is what was asked about


def checked(subject: Subject) -> Checked:
    """Raises Inconsistent if a step is false, and Undecided if no answer could be proved."""
    sheet = Worksheet(subject.parameters)
    writer = StepWriter(sheet)
    # The statement comes first on the sheet, where no name of the steps can hide one of its own.
    judged = sheet.judges(subject.statement) if subject.statement else None
    is_alone = len(subject.parts) == 1 and judged is None
    blocks: list[Block] = [] if is_alone else [Title("Derivation")]
    for steps in subject.parts:
        blocks += writer.blocks(steps, level=0 if is_alone else 1)
    if subject.parameters.names:
        blocks.insert(1, Paragraph(writer.phrase(subject.parameters.in_words())))
    if judged:
        blocks += _verdict(*judged)
    elif not writer.conclusions:
        reason = sheet.unproved[-1] if sheet.unproved else _UNWRITTEN
        raise Undecided(f"the answer could not be checked: {reason}")
    if sheet.unproved:
        left_out = counted(len(sheet.unproved), "relation")
        blocks.append(Paragraph([Styled(f"Left out, for want of a proof: {left_out}.", "faint")]))
    return Checked(_flowing(blocks), sheet.claims(), sheet.unproved, judged[2] if judged else None)


def _flowing(blocks: Sequence[Block]) -> list[Block]:
    """Short paragraphs in a row become one."""
    joined: list[Block] = []
    for block in blocks:
        match joined[-1:], block:
            case [Paragraph(before)], Paragraph(parts) if _length([*before, *parts]) <= _PARAGRAPH:
                joined[-1] = Paragraph([*before, " ", *parts])
            case _:
                joined.append(block)
    return joined


def _length(parts: Sequence[Inline]) -> int:
    return sum(len(part) if isinstance(part, str) else _FORMULA for part in parts)


def _verdict(program: Program, claim: tree.Claim, truth: Truth) -> Iterator[Block]:
    yield Heading("The statement")
    yield Display(Math(program.source.text_of(claim.statement)))
    detail: list[Inline] = [": ", Prose(truth.detail)] if truth.detail else []
    yield Paragraph([_VERDICTS[truth.holds], *detail, "."])
    if truth.holds is not None:
        yield from explanation(program, Task(claim, claim.statement, None), truth)
