"""The verdicts of a run, as a listing."""

from __future__ import annotations

from itertools import groupby

from exactrisk.claims.verdict import Report, Verdict
from exactrisk.exact.printing import counted, shortened
from exactrisk.explain.document import (
    Block,
    Document,
    Heading,
    Inline,
    Marked,
    Paragraph,
    Row,
    Table,
)


def verdict_listing(report: Report, *, all_details: bool = False, quiet: bool = False) -> Document:
    """A table for each file. If `quiet`, only the claims that did not come out as expected."""
    shown = [claim for claim in report if not (quiet and claim.as_expected)]
    blocks: list[Block] = []
    for file, claims in groupby(shown, key=lambda claim: claim.file):
        rows = [_row(claim, all_details) for claim in claims]
        blocks += [Heading(file), Table(["line", "verdict", "basis", "claim"], rows)]
    if report.claims:
        faults = f"; {counted(len(report.errors), 'error')} in the input" if report.errors else ""
        blocks.append(Paragraph([f"{counted(len(report), 'claim')}: {report.summary()}{faults}"]))
    return blocks


def verdict_word(claim: Verdict) -> Marked:
    if claim.verdict == "undecided":
        return Marked("UNDECIDED", "open")
    if claim.as_expected:
        return Marked("proved" if claim.verdict == "proved" else "refuted as expected", "good")
    return Marked("REFUTED" if claim.verdict == "refuted" else "PROVED, expected false", "bad")


def _row(claim: Verdict, all_details: bool) -> Row:
    is_routine = claim.as_expected and claim.verdict == "proved"
    name = claim.label or shortened(claim.statement, 100)
    cells: list[Inline] = [str(claim.line), verdict_word(claim), claim.basis or "", name]
    return Row(cells, claim.detail if all_details or not is_routine else "")
