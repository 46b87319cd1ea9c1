"""The Coq library that ships with the package, as the head of a self-contained file."""

from __future__ import annotations

import re
from collections.abc import Iterable
from importlib.resources import files

_HEADER = """\
Require Import Bool List Reals Lra Lia ZArith FunctionalExtensionality Classical_Prop.
Open Scope R_scope.
Unset Lia Cache.
Unset Nia Cache.
Unset Nra Cache.
"""
_REQUIREMENT = re.compile(r"^From ExactRisk Require Import (.*)\.\n", re.MULTILINE)
_IN_THE_HEADER = re.compile(r"^(From ExactRisk Require|Require|Open Scope) .*\n", re.MULTILINE)


def library(parts: Iterable[str]) -> str:
    """The text of these parts, each after the parts that it requires."""
    texts: dict[str, str] = {}

    def include(part: str) -> None:
        if part not in texts:
            text = files(__package__).joinpath(f"{part}.v").read_text(encoding="utf-8")
            for required in " ".join(_REQUIREMENT.findall(text)).split():
                include(required)
            texts[part] = re.sub(r"\n{3,}", "\n\n", _IN_THE_HEADER.sub("", text))

    for part in sorted(parts):
        include(part)
    return "\n".join([_HEADER, *texts.values()])
