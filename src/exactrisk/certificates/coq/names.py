"""Users' words in a Coq file: as identifiers that cannot clash, and as comments that stay shut."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from exactrisk.syntax.names import plain_name
from exactrisk.terms.term import Variable

# A name of this form is no keyword, and none that the library or the proof needs. Any other gets
# a prime, which no keyword and no generated name has.
_SAFE = re.compile(
    r"(?![RXZx]\Z)([A-Za-z]|alpha|beta|gamma|delta|eps|epsilon|theta|lambda|mu|rho|sigma|tau)\d*",
    re.ASCII,
)


def identifiers(variables: Iterable[Variable]) -> dict[Variable, str]:
    """A different identifier for each variable, as near to its name as is safe."""
    chosen: dict[Variable, str] = {}
    for variable in variables:
        name = _in_ascii(variable.name)
        name += "" if _SAFE.fullmatch(name) else "'"
        while name in chosen.values():
            name += "'"
        chosen[variable] = name
    return chosen


def theorem_name(title: str) -> str:
    return "_".join(["theorem", *re.findall("[A-Za-z0-9]+", _in_ascii(title))])[:80]


def comment(text: str) -> str:
    """The text as a comment, in which no string or nested comment may open or close."""
    printable = "".join(c if c.isprintable() or c == "\n" else " " for c in text)
    inert = printable.replace('"', "'").replace("(*", "( *").replace("*)", "* )")
    return "(* " + inert.strip().replace("\n", "\n   ") + " *)"


def _in_ascii(name: str) -> str:
    """Greek letters are spelled out, and other characters beyond ASCII are dropped."""
    parts = (plain_name(c) if c.isalpha() else c for c in unicodedata.normalize("NFKD", name))
    spelled = re.sub(r"\W", "_", "".join(filter(str.isascii, parts)))
    return spelled if spelled[:1].isalpha() else f"v{spelled}"
