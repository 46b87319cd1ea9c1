"""The plain spelling of a name: α is alpha, Φ is Phi and F₁ is F1."""

import unicodedata
from functools import lru_cache

_OTHER_FORMS = {"µ": "mu", "ϵ": "epsilon", "ϑ": "theta", "ϕ": "phi", "ϱ": "rho", "∞": "inf"}


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    return name if name.isascii() else "".join(map(_plain_letter, name))


def _plain_letter(letter: str) -> str:
    match unicodedata.name(letter, "").replace("LAMDA", "LAMBDA").split():
        case ["GREEK", "SMALL", "LETTER", word]:
            return word.lower()
        case ["GREEK", "CAPITAL", "LETTER", word]:
            return word.capitalize()
        case ["SUBSCRIPT", _]:
            return str(unicodedata.digit(letter, 0))
    return _OTHER_FORMS.get(letter, letter)
