"""A number as it is printed in the cell of a table."""

from __future__ import annotations

import re
from fractions import Fraction

from exactrisk.exact.errors import InputError
from exactrisk.exact.reading import Printed, read_printed, read_simple

_SPACING = re.compile(r"\$|\\[(),;! ]|~")
_STYLE = re.compile(r"\\(?:textbf|mathbf|textit|emph|num|text|mathrm)\{((?:[^{}]|\{[^{}]*\})*)\}")
_REWRITES = [
    (re.compile(pattern), plain)
    for pattern, plain in [
        (r"\\[dt]?frac\s*\{([^{}]*)\}\s*\{([^{}]*)\}", r" \1/\2 "),
        (r"\\[dt]?frac\s*([0-9])\s*([0-9])", r" \1/\2 "),
        (r"(?:\\times|\\cdot|[×·])\s*10\^\{?([-+−]?[0-9]+)\}?", r"e\1"),
        (r"\\%", "%"),
        (r"\{,\}", ","),
        (r"(?<=[-−+])\s+|(?<=[0-9])\s+(?=e)", ""),
    ]
]
_RAISED = re.compile(r"\s*[×·]\s*10([⁺⁻]?[⁰¹²³⁴-⁹]+)")
_LOWERED = str.maketrans("⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "+-0123456789")
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．／％－＋", "0123456789./%-+")
_SCALE = re.compile(r"(?:\\?%|(?:\\times|\\cdot|[×·])\s*10\^(?:\{[-+−]?[0-9]+\}|[-+−]?[0-9]+))$")
_MIXED = re.compile(r"([-+−–]?)([0-9]+)\s+([0-9]+/[0-9]+)")
_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?%?")
# Thousands set apart by points before a decimal comma, or by spaces that do not break.
_GROUPED = re.compile(
    r"[-+−]?[1-9][0-9]{0,2}((\.[0-9]{3})+,[0-9]+|([\xa0\u202f\u2009][0-9]{3})+([.,][0-9]+)?)"
)
_DECIMAL_COMMA = re.compile(r"[-+−]?[0-9]+,[0-9]+([eE][-+−]?[0-9]+)?\s*%?")


def read_cell(text: str) -> Printed:
    """Read any form of `read_printed`, a decimal comma, or LaTeX such as `$\\frac{1}{5}$`."""
    if simple := read_simple(text):
        return simple
    plain = text.translate(_FULL_WIDTH)
    plain = _RAISED.sub(lambda raised: "×10^" + raised[1].translate(_LOWERED), plain)
    plain = _STYLE.sub(r"\1", _SPACING.sub("", plain)).strip()
    if re.search(r"/|frac", plain) and (scale := _SCALE.search(plain)):
        # It scales the whole fraction, and must not join the denominator.
        fraction, factor = _read_plain(plain[: scale.start()]), _read_plain(f"1{scale[0]}")
        return Printed(fraction.value * factor.value, None)
    return _read_plain(plain)


def _read_plain(plain: str) -> Printed:
    for pattern, replacement in _REWRITES:
        plain = pattern.sub(replacement, plain)
    plain = plain.strip()
    if mixed := _MIXED.fullmatch(plain):
        parts = (read_printed(mixed[1] + part).value for part in mixed.group(2, 3))
        return Printed(sum(parts, Fraction(0)), None)
    if _GROUPED.fullmatch(plain):
        return read_printed(re.sub(r"\.(?=.*,)|\s", "", plain).replace(",", "."))
    if _THOUSANDS.fullmatch(plain):
        whole = plain.replace(",", "")
        if plain.count(",") == 1 and "." not in plain:
            raise InputError(f"{plain} is ambiguous: write {whole} or {plain.replace(',', '.')}")
        return read_printed(whole)
    return read_printed(plain.replace(",", ".") if _DECIMAL_COMMA.fullmatch(plain) else plain)
