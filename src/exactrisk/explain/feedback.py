"""Feedback on the proof of a theorem, and the table with a row for each file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from os.path import commonpath, relpath
from pathlib import Path
from textwrap import shorten

from exactrisk.claims.feedback import CheckedFile, Feedback
from exactrisk.claims.verdict import Assumption, Verdict
from exactrisk.exact.printing import shortened
from exactrisk.explain.document import (
    Block,
    Display,
    Inline,
    Marked,
    Math,
    Paragraph,
    Phrase,
    Prose,
    Row,
    Table,
    joined,
)


def remarks(feedback: Feedback) -> list[Block]:
    """Nothing for a proof that holds and uses all that it assumes."""
    failures = list(_failures(feedback)) if feedback.steps else []
    return [*failures, *_assumptions(feedback.assumptions)]


def _failures(feedback: Feedback) -> Iterator[Block]:
    first, false, conclusion = feedback.first_failure, feedback.first_false, feedback.conclusion
    faulty, opening = feedback.faulty_steps[:1], "The proof first fails at "
    if faulty and not (first and first.position and first.position.step < faulty[0]):
        name, first = _step_name(faulty[0], feedback.steps), None
        yield Paragraph([opening, name, ", which has an ", Marked("error", "bad"), "."])
    elif first is None:
        return
    elif first is false:
        yield Paragraph([opening, _place(first), ", which is ", Marked("false", "bad"), ":"])
    else:
        doubt = Marked("could not be decided", "open")
        yield Paragraph([opening, _place(first), ", which ", doubt, " and may still be true:"])
    if first:
        yield Display(Math(first.statement))
    if false and false is not first:
        yield Paragraph(
            ["The first line that is ", Marked("false", "bad"), f" is {_place(false)}:"]
        )
        yield Display(Math(false.statement))
    if conclusion and conclusion.verdict == "proved":
        yield Paragraph(["The conclusion is true all the same: it was proved without such lines."])
    elif conclusion and conclusion.verdict == "refuted" and conclusion is not false:
        yield Paragraph(["The conclusion is false too, so no repair of the steps can prove it."])


def _step_name(step: int, steps: int) -> str:
    return f"step {step}" if step <= steps else "the conclusion"


def _place(line: Verdict) -> str:
    assert line.position
    return f"{_step_name(line.position.step, line.position.steps)} (line {line.line})"


def _assumptions(assumptions: Sequence[Assumption]) -> Iterator[Block]:
    if unused := [Math(each.statement) for each in assumptions if each.role == "unused"]:
        noun = "assumptions" if unused[1:] else "assumption"
        yield Paragraph([f"The proof does not use the {noun} ", *joined(unused), "."])
    for each in assumptions:
        if each.role != "unused":
            yield Paragraph(["The assumption ", Math(each.statement), *_role(each), "."])
            yield from each.explanation


def _role(assumption: Assumption) -> list[Inline]:
    detail = Prose(assumption.detail)
    match assumption.role:
        case "needed" if assumption.explanation:
            return [" is needed: without it, the conclusion is false"]
        case "needed":
            return [" is needed: without it, the conclusion ", detail]
        case "defining":
            return [" keeps the statement defined. Without it: ", detail]
        case "removable":
            return [" is not needed: the conclusion has a proof without it"]
    return [" may or may not be needed; that is ", Marked("undecided", "open"), ": ", detail]


def file_table(files: Sequence[CheckedFile], footer: str = "") -> Table:
    """Names are given from the folder that holds them all."""
    paths = [Path(file.name).absolute() for file in files]
    folder = commonpath([path.parent for path in paths])
    rows = [
        Row([relpath(path, folder), *(f"{n:,}" for n in file.counts.values()), _trouble(file)])
        for path, file in zip(paths, files, strict=True)
    ]
    header = ["file", "claims", "as expected", "failed", "undecided", "first failure"]
    return Table(header, rows, footer)


def _trouble(file: CheckedFile) -> Phrase:
    claim = file.first_failure
    for error in file.errors[:1]:
        line = error.place.line if error.place and error.place.file == file.name else 0
        if not claim or line <= claim.line:
            where = f"line {line}: " * bool(line)
            return [
                where,
                Marked("error", "bad"),
                f": {shorten(error.cause, 60, placeholder=' ...')}",
            ]
    if claim is None:
        return Marked("none", "good")
    word = Marked(claim.verdict, "bad" if claim.failed else "open")
    name = shortened(claim.label or claim.statement, 60)
    also = "; it also has an error" * bool(file.errors)
    return [
        f"line {claim.line}: ",
        word,
        " though expected false" * (claim.verdict == "proved"),
        f": {name}{also}",
    ]
