"""A point at which a theorem can be evaluated: finite laws, sets, tests and reals."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from exactrisk.terms.term import Expr, Variable


@dataclass(frozen=True)
class Example:
    """Values of the variables, on a sample space of a few points."""

    points: int
    reals: Mapping[Variable, Expr]
    # At each point: a law's mass, a test's value, or 1 inside a set and 0 outside.
    functions: Mapping[Variable, tuple[Fraction, ...]]
