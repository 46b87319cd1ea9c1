"""`exactrisk check`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from exactrisk.claims.checking import check_all
from exactrisk.claims.verdict import Report
from exactrisk.cli import output
from exactrisk.explain.checking import loaded_explainer
from exactrisk.explain.verdicts import conclusion, verdict_listing
from exactrisk.render.files import write_file
from exactrisk.render.text import harmless, text_lines

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="FILE|DIR ...")
@output.json_option
@click.option("--explain", is_flag=True, help="Write out each proof and each counterexample.")
@click.option("--needed", is_flag=True, help="Try each theorem without each of its assumptions.")
@click.option("--report", "out", metavar="OUT", help="Write a report: .tex, .pdf, .html or .md.")
@click.option("--fragment", is_flag=True, help="Make the report a part to put into a larger file.")
@click.option("--certificates", type=_FOLDER, metavar="DIR", help="Save each theorem's proof.")
@click.option("--coq", type=_FOLDER, metavar="DIR", help="Write each proved theorem for Coq.")
@click.option("--jobs", type=click.IntRange(1, 256), metavar="N", help="Worker processes to use.")
@output.time_limit_option("each claim")
@click.option("-v", "--verbose", is_flag=True, help="Give the values behind proved claims too.")
@click.option("-q", "--quiet", is_flag=True, help="List only what did not come out as expected.")
def check(
    paths: tuple[str, ...],
    as_json: bool,
    explain: bool,
    needed: bool,
    out: str | None,
    fragment: bool,
    certificates: Path | None,
    coq: Path | None,
    jobs: int | None,
    seconds: float,
    verbose: bool,
    quiet: bool,
) -> int:
    """Give each claim in some files its verdict: proved, refuted or undecided."""
    if fragment and out is None:
        raise click.UsageError("--fragment goes with --report OUT")
    save_report = None if out is None else _reporting(out, fragment)
    explainer = loaded_explainer() if explain or save_report else None
    with output.showing_progress():
        report = check_all(paths, jobs, seconds, bool(certificates or coq), explainer, needed)
    # For a folder of submissions, the table of files stands in for all that went well.
    is_folder = len(report.files) > len(paths) and not (verbose or explain)
    listing = verdict_listing(
        report,
        all_details=verbose,
        quiet=quiet or is_folder,
        explains=explain,
        advises=needed or not quiet,
    )
    if as_json:
        output.show_json(_as_json(report, explain))
    else:
        output.show(listing)
    for error in report.errors:
        output.complain(error)
    if not as_json and (ending := conclusion(report)):
        click.echo("\n" * bool(listing), nl=False)
        output.show(ending)
    for stem, proof in _saved_proofs(report):
        if certificates:
            write_file(certificates / f"{stem}.json", proof)
        if coq:
            from exactrisk.claims.certificates import coq_source

            write_file(coq / f"{stem}.v", coq_source(proof))
    if save_report:
        save_report(report)
    return output.INTERRUPTED if report.interrupted else report.exit_code


def _as_json(report: Report, explain: bool) -> dict[str, Any]:
    claims = [claim.to_json() for claim in report]
    for claim, entry in zip(report, claims, strict=True) if explain else ():
        entry["explanation"] = "\n".join(text_lines(claim.explanation))
    return {
        "ok": report.ok,
        "claims": claims,
        "errors": [output.error_json(error) for error in report.errors],
        "feedback": [each.to_json() for each in report.feedback],
        "files": [file.to_json() for file in report.files],
    }


def _reporting(out: str, fragment: bool) -> Callable[[Report], None]:
    """What saves a report. Only now is any of this loaded."""
    from exactrisk.explain.report import report_document
    from exactrisk.render.formats import writer

    save = writer(out, fragment)

    def save_report(report: Report) -> None:
        if report.errors or report.interrupted:
            click.echo(f"{harmless(out)} was not written, since the check did not finish", err=True)
        else:
            save(report_document(report))

    return save_report


def _saved_proofs(report: Report) -> Iterator[tuple[str, str]]:
    """Each proof with a name of its own that is safe as a file's, and valid as a Coq module's."""
    taken: Counter[str] = Counter()
    for claim in report:
        if claim.certificate:
            words = f"{Path(claim.file).stem} {claim.label or claim.line}".lower()
            stem = "_".join(re.findall(r"[a-z0-9]+", words))[:80].strip("_")
            stem = stem if stem[:1].isalpha() else f"theorem_{stem}"
            taken[stem] += 1
            yield stem if taken[stem] == 1 else f"{stem}__{taken[stem]}", claim.certificate
