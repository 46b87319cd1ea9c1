"""Reading a user's file, within the limit on its size."""

from __future__ import annotations

from pathlib import Path

from exactrisk.exact.errors import InputError, LimitError, Place
from exactrisk.exact.limits import FILE_BYTES


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", Place(str(path))) from None
    if len(content) > FILE_BYTES:
        raise LimitError("this file is larger than the limit of 20 MB", Place(str(path)))
    return content


def read_text(path: Path) -> str:
    """The text of a UTF-8 file, with a line feed at the end of each line."""
    try:
        text = read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        lines = error.object[: error.start].split(b"\n")
        place = Place(str(path), len(lines), len(lines[-1]) + 1)
        raise InputError("this is not UTF-8 text; save the file as UTF-8", place) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
