"""A rule's stopping boundaries, in the form that a person runs it from."""

from __future__ import annotations

import math
from fractions import Fraction

from exactrisk.decisions.sequential import Span
from exactrisk.laws.outcomes import Outcome
from exactrisk.solvers.sequential.walks import Runs, clipped
from exactrisk.terms.text import outcome_text


def count_name(counted: Outcome, other: Outcome) -> str:
    return "total" if (other, counted) == (0, 1) else f"count of {outcome_text(counted)}"


def count_spans(runs: Runs, most: int | float, least: int = 0) -> list[Span]:
    """The runs of a count from `least` to `most`, the outer ones left open."""
    return [
        Span(
            action,
            Fraction(first) if first > least else -math.inf,
            Fraction(end - 1) if end <= most and end < math.inf else math.inf,
        )
        for first, end, action in clipped(runs, least, most + 1)
    ]
