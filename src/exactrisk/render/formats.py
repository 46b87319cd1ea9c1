"""Saving a Document in the format that the file's ending names."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

from exactrisk.exact.errors import InputError, Place
from exactrisk.explain.document import Document
from exactrisk.render.files import ending_of, write_file
from exactrisk.render.html import html_fragment, html_page
from exactrisk.render.latex import latex_file, latex_fragment
from exactrisk.render.markdown import markdown
from exactrisk.render.pdf import compiled, pdflatex

Renderer = Callable[[Document], str | bytes]

_FILES: dict[str, Renderer] = {
    ".tex": latex_file,
    ".pdf": lambda document: compiled(latex_file(document)).pdf,
    ".html": html_page,
    ".md": markdown,
}
_FRAGMENTS: dict[str, Renderer] = {".tex": latex_fragment, ".html": html_fragment, ".md": markdown}


def writer(out: str | os.PathLike[str], fragment: bool = False) -> Callable[[Document], None]:
    """A function that saves a document. Ask for it before any work, since it may be refused."""
    path = Path(out)
    ending = ending_of(path, list(_FILES))
    if ending == ".pdf":
        if fragment:
            raise InputError("a .pdf cannot be a fragment; write a .tex file", Place(str(path)))
        pdflatex()
    render = (_FRAGMENTS if fragment else _FILES)[ending]
    return lambda document: write_file(path, render(document))
