"""Running pdflatex."""

from __future__ import annotations

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from exactrisk.exact.errors import InputError, LimitError
from exactrisk.render.files import write_file

SECONDS = 300
MOST_PASSES = 3

_OPTIONS = ("-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error")
_PARANOID = {"openin_any": "p", "openout_any": "p", "max_print_line": "1000"}
_ADVICE = (
    "install TeX Live or MiKTeX (on Debian: texlive-latex-recommended and lmodern), "
    "or write a .tex, .html or .md file"
)


class Compiled(NamedTuple):
    pdf: bytes
    log: str


def pdflatex() -> str:
    program = shutil.which("pdflatex")
    if program is None:
        raise InputError(f"a .pdf needs pdflatex, which was not found: {_ADVICE}")
    return program


def compiled(source: str) -> Compiled:
    """Typeset a complete LaTeX file in a folder of its own, with no access to the shell."""
    try:
        scratch = TemporaryDirectory(prefix="exactrisk-")
    except OSError as error:
        raise InputError(f"no folder could be made for pdflatex: {error.strerror}") from None
    with scratch as name:
        folder = Path(name)
        write_file(folder / "document.tex", source)
        for _ in range(MOST_PASSES):
            log = _run(folder)
            if "Table widths have changed" not in log:
                break
        return Compiled((folder / "document.pdf").read_bytes(), log)


def _run(folder: Path) -> str:
    try:
        done = subprocess.run(
            [pdflatex(), *_OPTIONS, "document.tex"],
            cwd=folder,
            env=os.environ | _PARANOID,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise LimitError(f"pdflatex took longer than {SECONDS} s; write .html instead") from None
    except OSError as error:
        raise InputError(f"pdflatex could not be run: {error.strerror}; {_ADVICE}") from None
    log = done.stdout.decode(errors="replace")
    if done.returncode or not (folder / "document.pdf").exists():
        cause = next((line[1:].strip() for line in log.splitlines() if line[:1] == "!"), "no PDF")
        raise InputError(f"pdflatex failed: {cause.rstrip('.')}; {_ADVICE}")
    return log
