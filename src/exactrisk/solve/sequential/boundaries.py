"""A rule's stopping boundaries, in the form that a person runs it from."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby

from exactrisk.analysis.number import Number, Real, number_text
from exactrisk.evaluate.values import Outcome
from exactrisk.model.sequential import Boundary, Span
from exactrisk.model.steps import Listing
from exactrisk.solve.sequential.walks import Runs, clipped
from exactrisk.terms.text import outcome_text


def count_name(counted: Outcome, other: Outcome) -> str:
    return "total" if (other, counted) == (0, 1) else f"count of {outcome_text(counted)}"


def count_spans(runs: Runs, most: int | float) -> list[Span]:
    """The runs of a count from 0 to `most`, the outer ones left open."""
    return [
        Span(
            action,
            Fraction(first) if first > 0 else -math.inf,
            Fraction(end - 1) if end <= most and end < math.inf else math.inf,
        )
        for first, end, action in clipped(runs, 0, most + 1)
    ]


def boundary_listing(
    boundaries: Sequence[Boundary], horizon: int | None, toss: Number | None
) -> Listing:
    """One row for each stretch of looks that are alike."""
    has_given = any(boundary.given for boundary in boundaries)

    def cells(boundary: Boundary) -> list[str]:
        return [boundary.given] * has_given + [boundary.accept_when, boundary.reject_when]

    rows = []
    for shared, alike in groupby(boundaries, cells):
        sizes = [boundary.n for boundary in alike]
        rows.append([_sizes_text(sizes), *shared])
    header = ["n", *["if"] * has_given, "decide F1", "decide F2"]
    return Listing(_instructions(boundaries, horizon, toss), header, rows)


def _sizes_text(sizes: list[int]) -> str:
    if len(sizes) > 2 and sizes == list(range(sizes[0], sizes[-1] + 1, sizes[1] - sizes[0])):
        sizes_between = ", " + str(sizes[1]) + ", ..., " if sizes[1] > sizes[0] + 1 else " to "
        return f"{sizes[0]}{sizes_between}{sizes[-1]}"
    return ", ".join(map(str, sizes))


def _instructions(boundaries: Sequence[Boundary], horizon: int | None, toss: Number | None) -> str:
    words = "After n observations, stop and decide as the table says, and otherwise go on."
    if horizon is None:
        words += " The rule has no horizon, and these are its first looks."
    elif toss is not None:
        words += f" Failing both at the last look, decide F1 with probability {number_text(toss)}."
    ends = (end for each in boundaries for span in each.spans for end in (span.low, span.high))
    if any(isinstance(end, Real) for end in ends):
        words += " Irrational bounds are rounded."
    return words
