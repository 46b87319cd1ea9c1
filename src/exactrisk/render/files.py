"""Writing an output file."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from exactrisk.exact.errors import InputError, Place
from exactrisk.exact.printing import listed


def ending_of(path: Path, endings: Sequence[str]) -> str:
    """The ending that chooses a file's format. Refuses a path that could not be written."""
    ending = path.suffix.lower()
    if ending not in endings:
        cause = f"the name must end in {listed(endings, 'or')}, which chooses the format"
        raise InputError(cause, Place(str(path)))
    if os.path.isdir(path):
        raise InputError("cannot be written: it is a folder", Place(str(path)))
    return ending


def write_file(path: Path, content: str | bytes) -> None:
    """Write all of a file or none of it, so that a failed run leaves the old one as it was."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", Place(str(path))) from None
    finally:
        with suppress(OSError):
            draft.unlink()
