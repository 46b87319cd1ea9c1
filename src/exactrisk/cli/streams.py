"""Standard output and error, made so that a failure to print never stops a command."""

from __future__ import annotations

import errno
import io
import os
import sys
from typing import Any

_CLOSED_PIPE = errno.EINVAL if os.name == "nt" else errno.EPIPE


class ForgivingFile(io.FileIO):
    """An open file that remembers its first failure, and drops all that is written after it."""

    failure: OSError | None = None

    def write(self, data: Any, /) -> int:
        if self.failure is None:
            try:
                return super().write(data)
            except OSError as error:
                self.failure = error
        return len(data)


def guard_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream and stream.isatty():  # a Windows console is no plain file
            stream.reconfigure(errors="backslashreplace")
            continue
        file = ForgivingFile(stream.fileno() if stream else os.devnull, "w", closefd=not stream)
        guarded = io.TextIOWrapper(
            io.BufferedWriter(file),
            encoding=stream.encoding if stream else "utf-8",
            errors="backslashreplace",
            line_buffering=name == "stderr",
        )
        setattr(sys, name, guarded)


def output_failure() -> OSError | None:
    """Why some of standard output was lost. A reader that has seen enough is no failure."""
    sys.stdout.flush()
    failure: OSError | None = getattr(getattr(sys.stdout.buffer, "raw", None), "failure", None)
    return failure if failure and failure.errno not in (errno.EPIPE, _CLOSED_PIPE) else None
