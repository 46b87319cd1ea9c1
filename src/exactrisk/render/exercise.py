"""Exercises in a Python session."""

from __future__ import annotations

from exactrisk.explain.exercises.sheet import sheet
from exactrisk.render.published import Published


def exercise(topic: str, seed: str | int = 1, count: int = 1, solutions: bool = False) -> Published:
    """A sheet of `count` different exercises, with worked solutions if they are asked for.

    The topics are bayes, minimax, neyman-pearson, admissibility, sprt, compound and
    find-the-error. A seed, which may be any text, gives the same exercises everywhere, and a
    larger count only adds to them. Every solution is proved first, even if it is not shown. The
    sheet prints as text, displays in Jupyter, and has `.latex()` and `.save(out)`.
    """
    return Published(sheet(topic, seed, count, bool(solutions)))
