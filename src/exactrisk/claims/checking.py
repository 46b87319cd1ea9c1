"""Checking claims files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from exactrisk.claims.schedule import FileRun, Schedule
from exactrisk.claims.verdict import CheckedText, Explainer, Report, Verdict
from exactrisk.claims.workers import Load
from exactrisk.exact.errors import InputError, Place
from exactrisk.exact.limits import CLAIM_SECONDS
from exactrisk.readers.files import read_text

LONGEST_TIME_LIMIT = 1e6


def check(
    *paths: str | os.PathLike[str], jobs: int | None = None, time_limit: float = CLAIM_SECONDS
) -> Report:
    """Check claims files, or every .claims file below a folder.

    The result lists the verdicts in file order, and `.ok` says whether each came out as
    expected. Each claim gets `time_limit` seconds. Bad input raises InputError.
    """
    return finished(check_all(paths, jobs, time_limit))


def finished(report: Report) -> Report:
    """The report, if every claim got its verdict; otherwise raise what stood in the way."""
    if report.interrupted:
        raise KeyboardInterrupt
    if report.errors:
        raise report.errors[0]
    return report


def check_all(
    paths: Iterable[str | os.PathLike[str]],
    jobs: int | None = None,
    seconds: float = CLAIM_SECONDS,
    saves_proofs: bool = False,
    explain: Explainer | None = None,
) -> Report:
    """Check all that can be checked: neither bad input nor Ctrl-C costs a finished verdict."""
    if not seconds > 0:
        raise InputError(f"the time limit must be a positive number of seconds, not {seconds}")
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    files = [_opened(Load(str(path), "", saves_proofs, explain)) for path in _files(paths)]
    if not files:
        raise InputError("name a claims file or a folder to check")
    readable = [file for file in files if not file.error]
    interrupted = False
    try:
        Schedule(readable, jobs or _cores(), min(seconds, LONGEST_TIME_LIMIT)).run()
    except KeyboardInterrupt:
        interrupted = True
    outcomes = {file: list(_outcomes(file)) for file in files}
    # A faulty `let` fails each claim that uses it, but it is one fault.
    errors: dict[Place | None, InputError] = {}
    for error in chain.from_iterable(outcomes.values()):
        if isinstance(error, InputError):
            errors.setdefault(error.place, error)
    sources = [
        CheckedText(file.load.name, file.load.text, [at for at in its if isinstance(at, Verdict)])
        for file, its in outcomes.items()
    ]
    claims = [claim for source in sources for claim in source.claims]
    return Report(claims, list(errors.values()), interrupted, sources)


def _cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return min(8, len(allowed(0)) if allowed else os.cpu_count() or 1)


def _files(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """An empty folder stays in the list, to be reported in its turn."""
    found: list[Path] = []
    for path in map(Path, paths):
        below = (file for file in path.rglob("*") if _is_claims_file(file.relative_to(path)))
        found += sorted(file for file in below if not file.is_dir()) or [path]
    return list(dict.fromkeys(found))


def _is_claims_file(path: Path) -> bool:
    is_hidden = any(part.startswith(".") for part in path.parts)
    return path.suffix.lower() == ".claims" and not is_hidden


def _opened(load: Load) -> FileRun:
    path = Path(load.name)
    try:
        if path.is_dir():
            raise InputError("this folder has no .claims files", Place(str(path)))
        return FileRun(load._replace(text=read_text(path)))
    except InputError as error:
        return FileRun(load, error=error)


def _outcomes(file: FileRun) -> Iterator[Verdict | InputError | None]:
    yield file.error
    for index, (pending, _) in enumerate(file.plan or ()):
        if index in file.outcomes:
            yield file.outcomes[index]
        elif pending:
            yield replace(pending, detail="the run ended before this was checked")
