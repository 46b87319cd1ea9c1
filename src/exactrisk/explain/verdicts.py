"""The verdicts of a run, as a listing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from exactrisk.claims.feedback import Report, feedback_on
from exactrisk.claims.verdict import Verdict
from exactrisk.exact.printing import counted, shortened
from exactrisk.explain.document import (
    Block,
    Document,
    Heading,
    Inline,
    Marked,
    Paragraph,
    Passage,
    Row,
    Table,
)
from exactrisk.explain.feedback import file_table, remarks


def verdict_listing(
    report: Report,
    *,
    all_details: bool = False,
    quiet: bool = False,
    explains: bool = False,
    advises: bool = True,
) -> Document:
    """A table for each file, and below it the arguments that were asked for, and the feedback.

    If `quiet`, the table has only the claims that did not come out as expected. Unless it
    `advises`, there is feedback only on proofs that fail.
    """
    blocks: list[Block] = []
    for file, group in groupby(report, key=lambda claim: claim.file):
        claims = list(group)
        shown = [claim for claim in claims if not (quiet and claim.as_expected)]
        rows = [_row(claim, all_details) for claim in shown]
        parts = [
            *[Table(["line", "verdict", "basis", "claim"], rows)] * bool(rows),
            *_arguments(shown if explains else ()),
            *_feedback(claims, advises),
        ]
        blocks += [Heading(file), *parts] if parts else []
    return blocks


def conclusion(report: Report) -> Document:
    """The count of the verdicts; below a row for each file, if there are several."""
    faults = f"; {counted(len(report.errors), 'error')} in the input" if report.errors else ""
    total = f"{counted(len(report), 'claim')}: {report.summary()}{faults}"
    if len(report.files) > 1:
        return [file_table(report.files, total)]
    return [Paragraph([total])] if report.claims else []


def _arguments(claims: Sequence[Verdict]) -> Iterator[Block]:
    for claim in claims:
        if claim.explanation:
            name = f"Line {claim.line}" + (f", {claim.label}" if claim.label else "")
            yield Passage(f"{name}: {claim.statement}", claim.explanation)


def _feedback(claims: Sequence[Verdict], advises: bool) -> Iterator[Block]:
    for each in feedback_on(claims):
        if (advises or each.first_failure) and (blocks := remarks(each)):
            name = f'"{each.label}"' if each.label else "the theorem"
            yield Passage(f"On {name}, line {each.line}:", blocks)


def verdict_word(claim: Verdict) -> Marked:
    if claim.verdict == "undecided":
        return Marked("UNDECIDED", "open")
    if claim.as_expected:
        return Marked("proved" if claim.verdict == "proved" else "refuted as expected", "good")
    return Marked("REFUTED" if claim.verdict == "refuted" else "PROVED, expected false", "bad")


def is_routine(claim: Verdict) -> bool:
    return claim.verdict == claim.expected == "proved"


def _row(claim: Verdict, all_details: bool) -> Row:
    name = claim.label or shortened(claim.statement, 100)
    cells: list[Inline] = [str(claim.line), verdict_word(claim), claim.basis or "", name]
    return Row(cells, claim.detail if all_details or not is_routine(claim) else "")
