"""Any text as LaTeX that shows it and does nothing else, and about how wide it will be."""

from __future__ import annotations

import re
import unicodedata
from functools import cache

from pylatexenc.latexencode import get_builtin_uni2latex_dict

from exactrisk.render.text import harmless

LONGEST_WORD = 5.0  # in ems; a longer run of characters may be broken anywhere

# What pdflatex has fonts for everywhere. Any other character is shown as its code point.
_HAS_GLYPH = re.compile("[ -~\xa0-\u0148\u014a-\u017fΑ-Ωα-ω‐-‗‘-„†-…‰€←-↔⇐-⇔∀-∑−√∞∩∪∫≈≠≡≤≥]")
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307", "`'^~=u.", strict=True))
_ACCENTS |= dict(zip("\u0308\u030a\u030b\u030c\u0323\u0326\u0327", '"rHvdcc', strict=True))
_OWN = {
    '"': r"\textquotedbl",
    "<": r"\textless",
    ">": r"\textgreater",
    "|": r"\textbar",
    "`": r"\textasciigrave",
    "[": "{[}",  # after \\ or \item it would open an argument
    "*": "{*}",
    "\xa0": "~",
    "\xad": "",
    "‑": "-",
}
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=,)(?=,)|(?<=')(?=')")
_WIDTHS = {" ijl.,;:'!|[]": 0.33, "ftr()I-": 0.42, "w": 0.75, "m#%&@+<=>": 0.86, "MW": 1.08}


@cache
def _command(char: str) -> str | None:
    """The LaTeX command for a character; None if there is no glyph to be had."""
    if _HAS_GLYPH.match(char):
        command = _OWN.get(char, get_builtin_uni2latex_dict().get(ord(char), char))
        if command.isascii():
            return f"{command}{{}}" if re.search(r"\\[A-Za-z]+$", command) else command
    letter, *marks = list(unicodedata.normalize("NFD", char))
    if not (marks and letter.isascii() and letter.isalpha() and set(marks) <= _ACCENTS.keys()):
        return None
    for mark in marks:
        letter = f"\\{_ACCENTS[mark]}{{{letter}}}"
    return letter


def _character(char: str) -> str:
    command = _command(char)
    if command is not None:
        return command
    return f"\\unicodetext{{{ord(char):04X}}}{{{char * char.isprintable()}}}"


def shown(text: str) -> str:
    """Text with its control characters spelt out, and its accents joined to their letters."""
    return unicodedata.normalize("NFC", harmless(text).encode(errors="backslashreplace").decode())


def escaped(text: str) -> str:
    return _LIGATURE.sub("{}", "".join(map(_character, shown(text))))


def breakable(text: str) -> str:
    """The same, where a word too long for a narrow column may be broken."""
    words = (cut(word, LONGEST_WORD, 1.6 * LONGEST_WORD) for word in shown(text).split(" "))
    return " ".join("\\penalty500{}".join(map(escaped, parts)) for parts in words)


def cut(text: str, width: float, unless_within: float = 0.0) -> list[str]:
    """Text in stretches of at most this width."""
    if text_width(text) <= max(width, unless_within):
        return [text]
    stretches, used = [""], 0.0
    for char in text:
        if used + _char_width(char) > width and stretches[-1]:
            stretches, used = [*stretches, ""], 0.0
        stretches[-1] += char
        used += _char_width(char)
    return stretches


def text_width(text: str) -> float:
    """The width of a text in ems of Latin Modern Roman, rather too much than too little."""
    return sum(map(_char_width, text))


@cache
def _char_width(char: str) -> float:
    if not char.isprintable():
        return 4.6
    if _command(char) is None:
        return 4.2 if ord(char) <= 0xFFFF else 4.8
    if not char.isascii():
        return 1.15 if char.isupper() or not char.isalpha() else 0.8
    usual = 0.8 if char.isupper() or char == "_" else 0.5 if char in "0123456789aceosz" else 0.56
    return next((width for chars, width in _WIDTHS.items() if char in chars), usual)
