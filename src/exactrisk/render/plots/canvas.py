"""A figure in the style of a journal, made and saved without pyplot."""

from __future__ import annotations

import os
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from exactrisk.exact.errors import InputError
from exactrisk.exact.printing import shortened
from exactrisk.numbers.number import Parametric, brief_number
from exactrisk.render.characters import shown
from exactrisk.render.files import ending_of, write_file

# Okabe and Ito's colours, which readers who are colour-blind can tell apart.
BLUE, RED, GREEN, ORANGE, PURPLE = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7"
COLOURS = (BLUE, RED, GREEN, ORANGE, PURPLE)
DASHES = ("-", "--", "-.", ":")
GREY, SHADE = "#666666", "#DCE9F2"

_FONT = "STIXGeneral"
_UNDATED: dict[str, dict[str, Any]] = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
_UNDATED[".png"] = {}


class Plot(Figure):
    """A Figure that Jupyter shows even if pyplot was never loaded."""

    def _repr_png_(self) -> bytes:
        return _image(self, ".png", dpi=110)


def drawn(draw: Callable[[Axes], None]) -> Plot:
    figure = Plot(figsize=(6.4, 4.2), layout="constrained")
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    draw(axes)
    if axes.get_legend() is None and (names := axes.get_legend_handles_labels()[1]):
        per_row = 4 if len("".join(names)) <= 90 else 2
        figure.legend(loc="outside lower center", ncols=per_row, frameon=False, columnspacing=1.5)
    axes.tick_params(which="both", labelfontfamily=_FONT)
    for text in figure.findobj(Text):
        text.set(fontfamily=_FONT, math_fontfamily="stix", usetex=False)
    return figure


def saver(out: str | os.PathLike[str]) -> Callable[[Figure], None]:
    """A function that saves a figure. Ask for it before any work, since it may be refused."""
    path = Path(out)
    ending = ending_of(path, list(_UNDATED))
    return lambda figure: write_file(path, _image(figure, ending, dpi=200))


def _image(figure: Figure, ending: str, dpi: int) -> bytes:
    """The same figure gives the same bytes, and its fonts are those that journals ask for."""
    image = BytesIO()
    with rc_context({"svg.hashsalt": "exactrisk", "pdf.fonttype": 42}):
        figure.savefig(
            image, format=ending[1:], dpi=dpi, metadata=_UNDATED[ending], bbox_inches="tight"
        )
    return image.getvalue()


def label(text: object, width: int = 40) -> str:
    """A user's words as a label: never mathematics, and with code points for missing glyphs."""
    font = get_font(findfont(FontProperties(family=[_FONT])))
    chars = shortened(shown(str(text)), width).replace("$", r"\$")
    return "".join(at if font.get_char_index(ord(at)) else f"[U+{ord(at):04X}]" for at in chars)


def whole_ticks(axes: Axes) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))


def position(value: Any) -> float:
    """Where a number is drawn."""
    if isinstance(value, Parametric):
        raise InputError(f"this plot needs definite numbers, but one is {brief_number(value)}")
    try:
        return float(value)
    except OverflowError:
        return float("inf") if value > 0 else float("-inf")


def value_label(value: Any) -> str:
    """A short fraction as it is, and any other number marked as rounded."""
    exact = brief_number(value)
    is_short = len(exact) <= 9 and exact.lstrip("-").replace("/", "").isdigit()
    return f"= {exact}" if is_short else f"≈ {position(value):#.4g}".rstrip(".")
