"""Finding the mathematics in a sentence such as "F1(not S) is 2/5, not 0.3"."""

from __future__ import annotations

import re
from collections.abc import Iterator

from exactrisk.explain.document import Math
from exactrisk.explain.notation.boxes import Formula
from exactrisk.explain.notation.leaves import GREEK
from exactrisk.explain.notation.terms import term_piece
from exactrisk.explain.notation.trees import Notation, parsed

_OPERATOR = re.compile(r"[<>!]?=|[-+<>~]")
_MARK = re.compile(r'"[^"]*"|[(\[{]|[)\]}]|[,;:.]?(?:\s+|$)')
_SURELY_MATH = re.compile(r".*[0-9(\[{^*].*|[B-HJ-Zb-z]|[A-Za-z]_\w+|[A-Za-z]\.\w+|inf|eps", re.S)
# "0-1" and "2-sided" are no differences, "e.g" is no field, and a remark is no group.
_SURELY_WORDS = re.compile(r"[\w']+(-[\w']+)+|[A-Za-z]\.[a-z]|\([^()]*\)|.*[#%].*", re.S)


def split_prose(text: str) -> list[str | Math]:
    """Stretches that are surely in the claims language become Math; all else stays as it is."""
    words = list(_words(text))
    parts: list[str | Math] = []
    start = 0
    while start < len(words):
        end = start
        while end + 2 < len(words) and _goes_on(words, end):
            end += 2
        stretch = " ".join(word for word, _ in words[start : end + 1])
        parts += [*_typeset(stretch, is_joined=end > start), words[end][1]]
        start = end + 1
    return [part for part in parts if part]


def _words(text: str) -> Iterator[tuple[str, str]]:
    """Each word with the punctuation and space after it. Brackets and quotes hold one together."""
    start = depth = 0
    for mark in _MARK.finditer(text):
        if mark[0] in ("(", "[", "{"):
            depth += 1
        elif mark[0] in (")", "]", "}"):
            depth = max(0, depth - 1)
        elif not mark[0].startswith('"') and (depth == 0 or mark.end() == len(text)):
            yield text[start : mark.start()], mark[0]
            start = mark.end()


def _goes_on(words: list[tuple[str, str]], at: int) -> bool:
    (word, gap), (operator, next_gap), (following, _) = words[at : at + 3]
    if not (gap == next_gap == " " and _OPERATOR.fullmatch(operator)):
        return False
    # In "write ~ for =" the signs are only mentioned.
    return any(len(side) == 1 or _is_math(side) for side in (word, following))


def _is_math(word: str) -> bool:
    return word in GREEK or bool(_SURELY_MATH.fullmatch(word) and not _SURELY_WORDS.fullmatch(word))


def _typeset(stretch: str, is_joined: bool) -> list[str | Math]:
    if (is_joined or _is_math(stretch)) and (node := parsed(stretch)):
        return [Math(Formula(term_piece(Notation().term(node)).boxes, stretch))]
    if stretch.startswith("(") and stretch.endswith(")") and not stretch.startswith("(("):
        return ["(", *split_prose(stretch[1:-1]), ")"]
    return [stretch]
