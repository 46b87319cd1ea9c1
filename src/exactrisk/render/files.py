"""Writing an output file. Every file that exactrisk gives to a user is written here."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from exactrisk.exact.errors import InputError, Place
from exactrisk.exact.inputs import files_read
from exactrisk.exact.printing import listed

# A session may save a file, check it, and save it again: that loses nothing of the user's.
_last_written: dict[Path, int] = {}  # the hash of the content


def ending_of(path: Path, endings: Sequence[str]) -> str:
    """The ending that chooses a file's format. Refuses a path that could not be written."""
    ending = path.suffix.lower()
    if ending not in endings:
        cause = f"the name must end in {listed(endings, 'or')}, which chooses the format"
        raise InputError(cause, Place(str(path)))
    require_writable(path)
    return ending


def require_writable(path: Path, is_folder: bool = False) -> None:
    """Raise InputError if it is known already that the path must not, or cannot, be written."""
    with _blaming(path):
        target = Path(os.path.realpath(path))
        found = _status(path)
        if found and stat.S_ISDIR(found.st_mode) != is_folder:
            raise refusal(path, "it is not a folder" if is_folder else "it is a folder")
        if found and _is_read_only(path):
            raise refusal(path, "it is read-only")
        if found and not stat.S_ISREG(found.st_mode):
            return
        if found and _is_input(target):
            raise refusal(path, "it was read as input; choose another name")
        if _is_read_only(next(filter(Path.exists, target.parents), target)):
            raise refusal(path, "its folder is read-only")


def write_file(path: Path, content: str | bytes) -> None:
    """Write all of a file or none of it. Its mode stays, and so do the links to it."""
    require_writable(path)
    with _blaming(path):
        data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
        target, old = Path(os.path.realpath(path)), _status(path)
        if old and not stat.S_ISREG(old.st_mode):  # a device or a pipe must not be replaced
            with suppress(BrokenPipeError):
                path.write_bytes(data)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".exactrisk-{os.urandom(8).hex()}.part")
        try:
            draft.touch(exist_ok=False)
            if old:
                _copy_permissions(old, draft)
            draft.write_bytes(data)
            if old and old.st_nlink > 1:
                draft.unlink()  # it has shown that there is room; a rename would cut hard links
                target.write_bytes(data)
            else:
                draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
        _last_written[target] = hash(data)


def remove_file(path: Path, new_name: Path | None = None) -> None:
    """Delete an outdated output, or move it to a new name, unless it must not be written."""
    require_writable(path)
    with _blaming(path):
        if new_name:
            path.rename(new_name)
        else:
            path.unlink(missing_ok=True)


def identity(file: str | Path | int) -> tuple[int, int] | None:
    """What all the names of one file share, be they links or spellings; None if there is none."""
    try:
        found = os.stat(file)
    except (OSError, ValueError):
        return None
    return found.st_dev, found.st_ino


def refusal(path: Path, why: str) -> InputError:
    return InputError(f"cannot be written: {why}", Place(str(path)))


def _is_input(target: Path) -> bool:
    is_read = identity(target) in map(identity, list(files_read))  # other threads add to the set
    return is_read and _last_written.get(target) != hash(target.read_bytes())


def _is_read_only(path: Path) -> bool:
    """The system lets root write anything, so the mode is asked too."""
    is_windows_folder = os.name == "nt" and path.is_dir()  # there the flag does not protect it
    return not (os.access(path, os.W_OK) and (is_windows_folder or path.stat().st_mode & 0o200))


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except FileNotFoundError:
        return None


def _copy_permissions(old: os.stat_result, draft: Path) -> None:
    if hasattr(os, "chown"):
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):  # only root may give a file away
                os.chown(draft, owner, group)
    with suppress(PermissionError):  # some disks have no modes
        draft.chmod(stat.S_IMODE(old.st_mode))


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    if "\0" in str(path):
        raise refusal(path, "its name has a null character")
    try:
        yield
    except OSError as error:
        raise refusal(path, error.strerror or str(error)) from None
