"""A worker process as its parent sees it, and the messages that pass between them."""

from __future__ import annotations

import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from exactrisk.claims.verdict import Explainer, Verdict
from exactrisk.exact.inputs import note_read

_START = "import sys; sys.path[:] = sys.argv[1:]; from exactrisk.claims.worker import main; main()"


class Load(NamedTuple):
    """Parse this file. The reply is a list of Planned."""

    name: str
    text: str
    saves_proofs: bool
    explain: Explainer | None
    needed: bool  # whether to try each proved theorem without each of its assumptions


class Planned(NamedTuple):
    pending: Verdict | None
    follows_on: bool  # it needs the verdicts before it, as a later line of a theorem does


class Batch(NamedTuple):
    """Check these tasks of the loaded file. Each gets one reply."""

    indices: Sequence[int]
    proved: Sequence[int]
    seconds: float  # for each


class Progress(NamedTuple):
    text: str


class FileRead(NamedTuple):
    path: str


class Fault(NamedTuple):
    """The reply where there is no verdict, through no fault of the input."""

    reason: str


class WorkerEnded(Exception):
    """The process reached the hard time limit, was killed, or crashed."""


class Worker:
    """A fresh interpreter, so that nothing of the caller's program is forked or run again."""

    def __init__(self) -> None:
        path = [*filter(None, sys.path), str(Path(__file__).parents[2])]
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is for the parent, which then ends its workers
        )

    def send(self, request: Load | Batch) -> None:
        with suppress(OSError, ValueError):  # if it has ended, `receive` says so
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()

    def receive(self, on_progress: Callable[[str], None]) -> Any:
        try:
            while isinstance(reply := pickle.load(self._process.stdout), Progress | FileRead):
                if isinstance(reply, FileRead):
                    note_read(reply.path)
                else:
                    on_progress(reply.text)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            raise WorkerEnded from None
        return reply

    def end(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                pipe.close()
