"""Reading a user's file, within the limit on its size."""

from __future__ import annotations

import gc
import math
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from pathlib import Path

from exactrisk.exact.budget import setting
from exactrisk.exact.errors import InputError, LimitError, Place
from exactrisk.exact.inputs import note_read
from exactrisk.exact.limits import FILE_BYTES

ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # in order of preference

_folder: ContextVar[Path | None] = ContextVar("folder", default=None)


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            note_read(path)
            content = file.read(FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", Place(str(path))) from None
    if len(content) > FILE_BYTES:
        raise LimitError("this file is larger than the limit of 20 MB", Place(str(path)))
    return content


def read_text(path: Path) -> str:
    """The text of a UTF-8, UTF-16 or Windows-1252 file, with a line feed at each line's end."""
    from charset_normalizer import from_bytes

    # Formulas look like noise to the library, whose own ranking would take × in UTF-8 for Ã—.
    texts = from_bytes(
        read_bytes(path), cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    if not texts:
        cause = "this is not UTF-8, UTF-16 or Windows-1252 text; save the file as UTF-8"
        raise InputError(cause, Place(str(path)))
    return with_line_feeds(str(min(texts, key=lambda text: ENCODINGS.index(text.encoding))))


def with_line_feeds(text: str) -> str:
    """Every end of a line that an editor shows must end a comment too."""
    for end in ("\r\n", "\r", "\u2028", "\u2029"):
        text = text.replace(end, "\n")
    return text


@contextmanager
def collector_paused() -> Iterator[None]:
    """Reading a table makes many objects and no cycles, so searching them for garbage is waste."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def reading_below(folder: Path) -> AbstractContextManager[object]:
    """Let the code in a block name only files in this folder or below, as a claims file may."""
    return setting(_folder, folder)


def located(name: str | os.PathLike[str]) -> Path:
    """The path of a file that a user named."""
    folder = _folder.get()
    if folder is None:
        return Path(name)
    path = folder / name
    if "\0" in str(name) or not path.resolve().is_relative_to(folder.resolve()):
        raise InputError(f'"{name}" must lie in the folder of the claims file, or below it')
    return path
