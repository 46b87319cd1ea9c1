"""Problems whose number of observations is a free parameter.

The three distances of independent observations follow from those of one. Where the laws share
a deviation or an end, their sufficient statistic has one formula for every n, and the solver for
continuous laws takes the problem as it stands.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from exactrisk.decisions.problem import OpenProblem, Problem
from exactrisk.laws.families import Normal, Uniform
from exactrisk.laws.markov import MarkovLaw
from exactrisk.numbers.number import apply, is_infinite, tidied

_DISTANCES = ("affinity", "chernoff", "kl")
_SHARING = ((Normal, "sd"), (Uniform, "low"), (Uniform, "high"))


def solver_for(
    function: str, problem: OpenProblem, solver: Callable[..., Any]
) -> Callable[..., Any]:
    """The solver of a definite n, fitted to a free one. Raises Undecided if it cannot be."""
    laws = problem.laws
    if function in _DISTANCES and not any(isinstance(law, MarkovLaw) for law in laws):
        return partial(_distance, function, solver)
    for family, field in _SHARING:
        shared = [law.field(field) for law in laws if isinstance(law, family)]
        if len(shared) == len(laws) and all(value == shared[0] for value in shared):
            return solver
    raise problem.refusal(function)


def _distance(function: str, solver: Callable[..., Any], problem: OpenProblem) -> Any:
    single = solver(Problem(problem.laws, 1, problem.loss))
    if is_infinite(single):
        return single
    return tidied(apply("pow" if function == "affinity" else "mul", single, problem.n))
