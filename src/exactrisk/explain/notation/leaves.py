"""Names, numbers and outcomes."""

from __future__ import annotations

import re
import unicodedata
from fractions import Fraction

from exactrisk.exact.printing import decimal_text, exact_text, is_short
from exactrisk.explain.notation import layout
from exactrisk.explain.notation.boxes import Accent, Glyph, Role, Scripts, Typeset
from exactrisk.explain.notation.layout import Subformula, atom
from exactrisk.syntax.names import plain_name
from exactrisk.terms.text import Binding

SHORTENED_DIGITS = 8
LONGEST_FIGURES = 64

GREEK = {plain_name(letter): letter for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"}
_LETTERS = GREEK | {"eps": "ε", "epsilon": "ϵ"}
_NAME = re.compile(r"([A-Za-z]+)(?:_(hat|bar|tilde))?(?:([0-9]+)|_([A-Za-z0-9]+))??(_star)?")


def name(text: str) -> Subformula:
    """F1 gets a subscript, rho its Greek letter, and p_hat its hat. Longer names are upright."""
    if text == "inf":
        return atom(Role.SYMBOL, "∞")
    parts = _NAME.fullmatch(text)
    if parts is None:
        return atom(Role.WORD, text)
    stem, accent, number, index, star = parts.groups()
    letter = _letter(stem)
    if letter.role is Role.WORD and (accent or index or star):
        return atom(Role.WORD, text)
    box: Typeset = Accent(accent, letter) if accent else letter
    below = (_letter(number or index),) if number or index else ()
    if below or star:
        box = Scripts(box, below, (Glyph(Role.SYMBOL, "∗"),) if star else ())
    size = 1 + len(letter.text + (number or index or "")) // 3
    return Subformula((box,), Binding.POWER if star else Binding.ATOM, size)


def _letter(word: str) -> Glyph:
    if word.isdigit():
        return Glyph(Role.NUMBER, word)
    letter = _LETTERS.get(word, word)
    return Glyph(Role.LETTER if len(letter) == 1 else Role.WORD, letter)


def rational(value: Fraction | int) -> Subformula:
    """A fraction; or if that is long, its first digits and dots, which no rounding has touched."""
    if value < 0:
        return layout.negative(rational(-value))
    if not is_short(value):
        below, above = (decimal_text(value, SHORTENED_DIGITS, way) for way in ("down", "up"))
        return decimal(below, goes_on=below != above)._replace(is_shortened=below != above)
    top, bottom = (atom(Role.NUMBER, exact_text(part)) for part in value.as_integer_ratio())
    return top if value.denominator == 1 else layout.quotient(top, bottom)


def decimal(text: str, goes_on: bool = False) -> Subformula:
    """Digits such as "-1.50e-7"."""
    if text.startswith("-"):
        return layout.negative(decimal(text[1:], goes_on))
    figures, _, exponent = text.partition("e")
    if len(figures) > LONGEST_FIGURES:
        whole, point, decimals = figures.partition(".")
        if len(whole) > LONGEST_FIGURES // 2:
            exponent = str(int(exponent or 0) + len(whole) - 1)
            whole, point, decimals = whole[0], ".", whole[1:]
        figures, goes_on = f"{whole}{point}{decimals}"[: LONGEST_FIGURES - 8], True
    digits = atom(Role.NUMBER, figures + "…" * goes_on)
    if not exponent:
        return digits
    scale = layout.power(atom(Role.NUMBER, "10"), decimal(exponent))
    times = Glyph(Role.OPERATOR, "×")
    return scale if figures == "1" else layout.run([digits, times, scale], Binding.PRODUCT)


def quoted(text: str) -> Subformula:
    return atom(Role.TEXT, f"“{unicodedata.normalize('NFC', text)}”")


def outcome(value: int | Fraction | str) -> Subformula:
    return quoted(value) if isinstance(value, str) else rational(value)


def outcome_set(outcomes: list[Subformula]) -> Subformula:
    return layout.listing("{", outcomes, "}") if outcomes else atom(Role.SYMBOL, "∅")
