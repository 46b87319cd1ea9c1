"""The record of the user's files that have been read, so that no output replaces one."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar

from exactrisk.exact.budget import setting

files_read: set[str] = set()  # by this process and its workers, as absolute paths

_listener: ContextVar[Callable[[str], None]] = ContextVar("listener", default=files_read.add)


def note_read(path: str | os.PathLike[str]) -> None:
    _listener.get()(os.path.realpath(path))


def reporting_reads_to(listener: Callable[[str], None]) -> AbstractContextManager[object]:
    """A worker tells its parent of each file at once, since it may be ended at any moment."""
    return setting(_listener, listener)
