"""How far apart two finite laws are, as joint laws of all n observations."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from exactrisk.analysis.number import Number, apply, tidied
from exactrisk.model.law import FiniteLaw
from exactrisk.model.problem import Problem
from exactrisk.solve.finite import spaces
from exactrisk.solve.finite.arithmetic import finished, share, working
from exactrisk.solve.finite.spaces.base import ABOVE


def total_variation(problem: Problem) -> Number:
    """F1(S) - F2(S) is greatest for S = {f1 > f2}."""
    space = spaces.by_ratio(problem)
    masses = space.masses_by(space.compared(1, 1)).get(ABOVE, [0, 0])
    first, second = working(*map(share, masses, space.totals))
    return finished(first - second)


def affinity(problem: Problem) -> Number:
    laws: Sequence[Any] = problem.laws
    rho = _affinity(*laws)
    return rho if problem.n == 1 else apply("pow", rho, problem.n)


def _affinity(first: FiniteLaw, second: FiniteLaw) -> Number:
    pairs = zip(first.masses, second.masses, strict=True)
    return tidied(apply("add", *(apply("sqrt", x * y) for x, y in pairs)))
