"""A derivation in a Python session."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from exactrisk.exact.errors import InputError, Place
from exactrisk.exact.truth import Truth
from exactrisk.explain.derivations import subjects
from exactrisk.explain.derivations.assembly import checked
from exactrisk.explain.document import Paragraph
from exactrisk.render.files import ending_of, write_file
from exactrisk.render.formats import writer
from exactrisk.render.published import Published
from exactrisk.render.text import plain_text, text_lines, wrapped

ENDINGS = (".tex", ".pdf", ".html", ".md", ".claims")


@dataclass(frozen=True, eq=False, repr=False)
class Derivation(Published):
    """The steps from a problem to its answer, each of which has been proved.

    `omitted` lists the relations that were left out because they could not be proved. For a
    statement, `truth` says whether it holds.
    """

    _claims: str
    omitted: list[str]
    truth: Truth | None

    def claims(self) -> str:
        """The steps as the text of a claims file, which `exactrisk check` proves."""
        return self._claims

    def save(self, out: str | os.PathLike[str], fragment: bool = False) -> None:
        """Write a .tex, .pdf, .html, .md or .claims file; with `fragment`, a part for another."""
        saver(out, fragment)(self)

    def __repr__(self) -> str:
        """The derivation as text, with its sentences wrapped but not its formulas and tables."""
        prose = {plain_text(block.parts) for block in self.document if isinstance(block, Paragraph)}
        lines = text_lines(self.document)
        return "\n".join("\n".join(wrapped(line)) if line in prose else line for line in lines)


def saver(out: str | os.PathLike[str], fragment: bool = False) -> Callable[[Derivation], None]:
    """A function that saves a derivation. Ask for it before any work, since it may be refused."""
    path = Path(out)
    if ending_of(path, ENDINGS) != ".claims":
        save = writer(path, fragment)
        return lambda derivation: save(derivation.document)
    if fragment:
        raise InputError("a claims file cannot be a fragment", Place(str(path)))
    return lambda derivation: write_file(path, derivation.claims())


def derive(
    subject: Any, /, *args: Any, assume: str | Sequence[str] = (), **keywords: Any
) -> Derivation:
    """The derivation of a result, of an expression as text, or of a function on its arguments.

    `derive(minimax(P))`, `derive(affinity, P)` and `derive("bayes(..., p)", assume="0 < p < 1")`
    state the problem and go step by step to the answer. Each relation is proved before it is
    shown, and a false one raises `Undecided`. The derivation prints as text and displays in
    Jupyter. It has `.latex()`, `.claims()` and `.save(out)`.
    """
    assumed = [assume] if isinstance(assume, str) else list(assume)
    if assumed and not isinstance(subject, str):
        raise InputError("assume= goes with an expression as text; elsewhere, use parameter(...)")
    if callable(subject):
        found = subjects.of_call(subject, args, keywords)
    elif args or keywords:
        raise InputError("further arguments go with a function, as in derive(affinity, P)")
    elif isinstance(subject, str):
        found = subjects.of_text(subject, assumed)
    else:
        found = subjects.of_result(subject)
    done = checked(found)
    return Derivation(done.document, done.claims, done.omitted, done.truth)
