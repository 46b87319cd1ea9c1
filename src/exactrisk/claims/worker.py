"""The program that a worker process runs: source text in, verdicts out."""

from __future__ import annotations

import faulthandler
import gc
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from threading import Thread
from typing import Any, BinaryIO

from exactrisk.claims.builtins import parse
from exactrisk.claims.judge import Judge
from exactrisk.claims.verdict import Verdict
from exactrisk.claims.workers import Batch, Fault, FileRead, Load, Planned, Progress
from exactrisk.exact.budget import reporting_to, time_limit
from exactrisk.exact.errors import InputError, failure_text
from exactrisk.exact.inputs import reporting_reads_to
from exactrisk.syntax.tree import Theorem


def main() -> None:
    sys.setrecursionlimit(10_000)
    gc.set_threshold(50_000)  # a long file is many small objects and little garbage
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not mix with the replies
    # On Windows, loading numpy deadlocks while another thread waits on standard input.
    pipe = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    requests: SimpleQueue[Load | Batch] = SimpleQueue()
    Thread(target=_listen, args=[pipe, requests], daemon=True).start()

    def reply(message: object) -> None:
        pickle.dump(message, replies)
        replies.flush()

    judge: Judge | None = None

    def load(request: Load) -> list[Planned]:
        nonlocal judge
        program = parse(request.name, request.text)
        judge = Judge(program, request.saves_proofs, request.explain, request.needed)
        return list(_plan(judge))

    with (
        reporting_to(lambda text: reply(Progress(text))),
        reporting_reads_to(lambda path: reply(FileRead(path))),
    ):
        while True:
            request = requests.get()
            if isinstance(request, Load):
                reply(_caught(load, request))
            elif judge:
                for outcome in _outcomes(judge, request):
                    reply(outcome)


def _listen(pipe: BinaryIO, requests: SimpleQueue[Load | Batch]) -> None:
    """Pass requests on, and end the process as soon as its parent is gone."""
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        os._exit(0)


def _plan(judge: Judge) -> Iterator[Planned]:
    previous = None
    for task in judge.tasks:
        yield Planned(task.pending, task.item is previous and isinstance(previous, Theorem))
        previous = task.item


def _outcomes(judge: Judge, batch: Batch) -> Iterator[object]:
    proved = set(batch.proved)
    for index in batch.indices:
        # This watchdog is a thread in C, so it ends the process even if a library holds the GIL.
        faulthandler.dump_traceback_later(batch.seconds, exit=True)
        # Searches stop a little earlier, so that there is time to report their bounds.
        with time_limit(batch.seconds - min(3.0, batch.seconds / 4)):
            outcome = _caught(judge.verdict, index, proved)
        faulthandler.cancel_dump_traceback_later()
        if isinstance(outcome, Verdict) and outcome.verdict == "proved":
            proved.add(index)
        yield outcome


def _caught(function: Callable[..., Any], *args: Any) -> Any:
    try:
        return function(*args)
    except InputError as error:
        return error
    except Exception as error:  # one claim's trouble must not cost the others their verdicts
        return Fault(failure_text(error))
