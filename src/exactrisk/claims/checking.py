"""Checking claims files."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from exactrisk.claims.feedback import CheckedFile, Report
from exactrisk.claims.schedule import FileRun, Schedule
from exactrisk.claims.verdict import Explainer, Verdict
from exactrisk.claims.workers import Load
from exactrisk.exact.errors import InputError, Place
from exactrisk.exact.limits import CLAIM_SECONDS
from exactrisk.readers.files import read_text, with_line_feeds

LONGEST_TIME_LIMIT = 1e6
BYTES_FOR_A_JOB = 250_000_000
TYPED = "<text>"  # the name of claims that come from no file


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
    needed: bool = False,
    text: str | None = None,
    watch: Callable[[], None] = lambda: None,
) -> Report:
    """Check all that can be checked: neither bad input nor Ctrl-C costs a finished verdict.

    `text` is checked as one more file. `watch` may end the run by raising an error: it is called
    once the claims files are read, now and then during the work, and at the end.
    """
    if not seconds > 0:
        raise InputError(f"the time limit must be a positive number of seconds, not {seconds}")
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    load = Load(TYPED, with_line_feeds(text or ""), saves_proofs, explain, needed)
    files = [_opened(load._replace(name=str(path))) for path in claims_files(paths)]
    files += [FileRun(load)] * (text is not None)
    if not files:
        raise InputError("name a claims file or a folder to check")
    readable = [file for file in files if not file.error]
    interrupted = False
    try:
        Schedule(
            readable, min(jobs or _cores(), _room_for_jobs()), min(seconds, LONGEST_TIME_LIMIT)
        ).run(watch)
    except KeyboardInterrupt:
        interrupted = True
    checked = [_checked(file) for file in files]
    claims = [claim for file in checked for claim in file.claims]
    return Report(
        claims, [error for file in checked for error in file.errors], interrupted, checked
    )


def _checked(file: FileRun) -> CheckedFile:
    outcomes = list(_outcomes(file))
    # A faulty `let` fails each claim that uses it, but it is one fault.
    errors: dict[Place | None, InputError] = {}
    for error in outcomes:
        if isinstance(error, InputError):
            errors.setdefault(error.place, error)
    claims = [outcome for outcome in outcomes if isinstance(outcome, Verdict)]
    return CheckedFile(file.load.name, file.load.text, claims, list(errors.values()))


def _room_for_jobs() -> int:
    """Each job has a thread here, for which the C library reserves much address space."""
    if os.name != "posix":
        return sys.maxsize
    import resource

    room = resource.getrlimit(resource.RLIMIT_AS)[0]
    return sys.maxsize if room == resource.RLIM_INFINITY else max(1, room // BYTES_FOR_A_JOB)


def _cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return min(8, len(allowed(0)) if allowed else os.cpu_count() or 1)


def claims_files(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """The files that the paths stand for. An empty folder stays, to be reported in its turn."""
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
