"""A referee's report: a summary, and then each claim as it was read, with what came of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from exactrisk.claims.builtins import parse
from exactrisk.claims.checking import TYPED
from exactrisk.claims.feedback import CheckedFile, Report
from exactrisk.claims.tasks import Task
from exactrisk.exact.errors import InputError, Undecided
from exactrisk.exact.evidence import Evidence
from exactrisk.exact.printing import counted, shortened
from exactrisk.exact.truth import Truth
from exactrisk.explain.document import (
    Block,
    Document,
    Heading,
    Items,
    Math,
    Paragraph,
    Phrase,
    Prose,
    Row,
    Styled,
    Table,
    Title,
)
from exactrisk.explain.feedback import file_table
from exactrisk.explain.notation.formulas import portable
from exactrisk.explain.report_items import FileReport, claim_passage, outcome
from exactrisk.explain.verdicts import is_routine
from exactrisk.syntax.tree import Program

MOST_FINDINGS = 100

_BASES = {
    "certificate": "a proof that the kernel accepted",
    "exact": "rational or algebraic arithmetic, enumeration, or a duality check",
    "enclosure": "ball arithmetic, with every remainder bounded",
    "lemma": "a certificate that uses named lemmas, which are proved in Coq",
    "search": "the pruning of an exact search",
    "algebra": "listed rewrites and derivative arguments, each with its side condition proved",
}


def report_document(report: Report) -> Document:
    names = [Path(source.name).name for source in report.files]
    if names == [TYPED]:
        return _claims(report.files[0])
    subject = names[0] if len(names) == 1 else counted(len(names), "claims file")
    blocks = [Title(f"Report on {subject}"), *_summary(report)]
    for source in report.files:
        if source.claims:
            blocks += [Heading(source.name if names[1:] else "The claims"), *_claims(source)]
    return blocks


def _summary(report: Report) -> Iterator[Block]:
    yield Heading("Summary")
    yield Paragraph([f"{counted(len(report), 'claim')}: {report.summary()}."])
    if len(report.files) > 1:
        yield file_table(report.files)
    yield from _findings(report)
    if bases := [basis for basis in _BASES if any(claim.basis == basis for claim in report)]:
        yield Paragraph(["Each verdict names its basis:"])
        yield Items([[Styled(basis, "emphasis"), f": {_BASES[basis]}."] for basis in bases])
    if any("~" in claim.statement or "≈" in claim.statement for claim in report):
        meaning = "x is within half a unit of the last digit shown, both ends included"
        yield Paragraph([Prose(f"A statement such as x ~ 0.125 says that {meaning}.")])


def _findings(report: Report) -> Iterator[Block]:
    """All but the claims that were proved as expected; first those that were not expected."""
    found = [claim for claim in report if not is_routine(claim)]
    found.sort(key=lambda claim: (not claim.failed, claim.as_expected))
    has_files = len({claim.file for claim in report}) > 1
    rows = []
    for claim in found[:MOST_FINDINGS]:
        place = f"{Path(claim.file).name}:{claim.line}" if has_files else str(claim.line)
        text = shortened(claim.label or claim.statement, 200)
        name: Phrase = text if claim.label else Math(text)
        rows.append(Row([place, name, outcome(claim)]))
    rest = len(found) - len(rows)
    if rows:
        yield Table(["line", "claim", "verdict"], rows, f"{rest:,} more follow." if rest else "")


def _claims(source: CheckedFile) -> Sequence[Block]:
    try:
        program = parse(source.name, source.text)
    except InputError:  # a table's file has gone since the check
        return [claim_passage(claim) for claim in source.claims]
    return list(FileReport(program, source.claims).passages())


def explanation(program: Program, task: Task, truth: Truth) -> list[Block]:
    """The proof or the counterexample behind a verdict. A worker process calls this."""
    from exactrisk.explain.proofs import written_out

    try:
        with Evidence(private=True):
            return portable(written_out(program, task, truth))
    except (Undecided, InputError) as obstacle:
        cause = str(obstacle)
    except Exception as fault:  # asking for a report must never cost a claim its verdict
        cause = f"exactrisk failed at that, which is its own fault: {fault!r:.200}"
    apology = Styled(f"The argument is not written out: {cause}.", "faint")
    return [Paragraph([apology]), *[Paragraph([Prose(truth.detail)])] * bool(truth.detail)]
