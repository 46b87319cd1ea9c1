"""A Document in a Python session."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any

from exactrisk.claims.checking import check_all, finished
from exactrisk.exact.limits import CLAIM_SECONDS
from exactrisk.explain.displays import document_of
from exactrisk.explain.document import Document
from exactrisk.explain.report import explanation
from exactrisk.render.formats import writer
from exactrisk.render.html import html_page
from exactrisk.render.latex import latex_file, latex_fragment
from exactrisk.render.markdown import markdown
from exactrisk.render.text import text_lines


@dataclass(frozen=True, eq=False, repr=False)
class Published:
    """A document that prints as text, displays as mathematics in Jupyter, and can be saved."""

    document: Document

    def save(self, out: str | os.PathLike[str], fragment: bool = False) -> None:
        """Write a .tex, .pdf, .html or .md file; with `fragment`, a part for a larger one."""
        writer(out, fragment)(self.document)

    def latex(self, fragment: bool = True) -> str:
        """LaTeX to paste into a paper, or else a complete file."""
        return (latex_fragment if fragment else latex_file)(self.document)

    def html(self) -> str:
        """One page that needs no network."""
        return html_page(self.document)

    def markdown(self) -> str:
        """Markdown, with mathematics between dollars."""
        return markdown(self.document)

    _repr_markdown_ = markdown

    def __repr__(self) -> str:
        return "\n".join(text_lines(self.document))


def typeset(value: Any) -> Published:
    """A number, a result, a verdict or a report of `check`, as a document.

    It displays in Jupyter, gives LaTeX with `.latex()`, and is written to a file with `.save(out)`.
    """
    return value if isinstance(value, Published) else Published(document_of(value))


def report(
    *paths: str | os.PathLike[str], jobs: int | None = None, time_limit: float = CLAIM_SECONDS
) -> Published:
    """Check claims files, and give the report that `exactrisk check --report` writes.

    Unlike `typeset(check(...))`, it has the proofs written out.
    """
    return typeset(finished(check_all(paths, jobs, time_limit, explain=explanation)))
