"""Rationals as text, at any length."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Literal

from flint import fmpz

from exactrisk.exact.rationals import LongFraction, bit_size

Rounding = Literal["nearest", "down", "up"]

SHOWN_DIGITS = 6
SHORT_BITS = 120  # about 36 digits: a fraction with longer terms is shown as a decimal


def exact_text(value: Fraction | int) -> str:
    """The whole value, such as "23/55"."""
    return str(value if is_short(value) else LongFraction(value))


def decimal_text(
    value: Fraction | int,
    digits: int = SHOWN_DIGITS,
    rounding: Rounding = "nearest",
    times_ten_to: int = 0,
) -> str:
    """The value to so many significant digits. Trailing zeros are dropped only if it is exact."""
    if value == 0:
        return "0"
    leading = leading_place(value)
    top, bottom = _shifted(value, digits - 1 - leading)
    rounded, rest = divmod(top, bottom)
    if rounding == "nearest":
        rounded += 2 * rest >= bottom
    elif rest and (rounding == "up") == (value > 0):
        rounded += 1
    figures = str(rounded)
    leading += len(figures) - digits + times_ten_to  # 9.99 may have been carried to 10.0
    figures = figures.rstrip("0") if rest == 0 else figures[:digits]
    return "-" * (value < 0) + _place_point(figures, leading, digits)


def _shifted(value: Fraction | int, places: int) -> tuple[fmpz, fmpz]:
    """The two terms of |value| * 10^places. Reducing them would cost more than all the rest."""
    top, bottom = fmpz(abs(value.numerator)), fmpz(value.denominator)
    scale = fmpz(10) ** abs(places)
    return (top * scale, bottom) if places >= 0 else (top, bottom * scale)


def printed_text(value: Fraction, last_place: int) -> str:
    """A multiple of 10^last_place, with its trailing zeros down to that place."""
    top, bottom = _shifted(value, -last_place)
    figures = str(top // bottom)
    leading = len(figures) - 1 + last_place
    return "-" * (value < 0) + _place_point(figures, leading, max(len(figures), 1))


def _place_point(figures: str, leading: int, digits: int) -> str:
    """Write significant figures, the first of which stands for 10^leading."""
    if not -5 <= leading < digits:
        return f"{figures[0]}.{figures[1:]}".rstrip(".") + f"e{fmpz(leading)}"
    if leading < 0:
        return "0." + "0" * (-leading - 1) + figures
    figures = figures.ljust(leading + 1, "0")
    return f"{figures[: leading + 1]}.{figures[leading + 1 :]}".rstrip(".")


def leading_place(value: Fraction | int) -> int:
    """The k with 10^k <= |value| < 10^(k + 1)."""
    estimate = math.log10(abs(value.numerator)) - math.log10(value.denominator)
    nearest = round(estimate)
    if abs(estimate - nearest) > 1e-4:  # far more than the floats can be off
        return math.floor(estimate)
    top, bottom = _shifted(value, -nearest)
    return nearest - (top < bottom)


def is_short(value: Fraction | int) -> bool:
    return bit_size(value) <= SHORT_BITS


def brief_text(value: Fraction | int, digits: int = 12) -> str:
    """The fraction if it is short, and otherwise a decimal that is marked where it is rounded."""
    if is_short(value):
        return exact_text(value)
    decimal = decimal_text(value, digits)
    top, bottom = _shifted(value, digits - 1 - leading_place(value))
    return f"about {decimal}" if top % bottom else decimal


def bounds_text(lower: Fraction, upper: Fraction) -> str:
    """Two bounds, rounded outwards to enough digits to show where they part."""
    size = max(abs(lower), abs(upper))
    shared = leading_place(size) - leading_place(upper - lower) if upper > lower else 0
    digits = min(40, max(SHOWN_DIGITS, shared + 3))
    return f"between {decimal_text(lower, digits, 'down')} and {decimal_text(upper, digits, 'up')}"


def shortened(text: str, width: int = 60) -> str:
    """Text on one line, cut in the middle if it is long."""
    if len(text) > 4 * width:
        text = text[: 2 * width] + " ... " + text[-2 * width :]
    text = " ".join(text.split())
    return text if len(text) <= width else f"{text[: width - 20]} ... {text[-15:]}"


def listed(words: Sequence[str], conjunction: str = "and") -> str:
    """Words joined as in a sentence: "a, b and c"."""
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if words[1:] else "".join(words)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    number = f"{count:,}" if is_short(count) else brief_text(count, 3)
    return f"{number} {noun if count == 1 else plural or noun + 's'}"
