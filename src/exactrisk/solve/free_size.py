"""Problems whose number of observations is a free parameter.

The three distances of independent observations follow from those of one. Normal laws with one
deviation have a normal total, so the solver for continuous laws takes any n as it stands.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from exactrisk.analysis.number import apply, is_infinite, tidied
from exactrisk.model.families import Normal
from exactrisk.model.markov import MarkovLaw
from exactrisk.model.problem import OpenProblem, Problem

_DISTANCES = ("affinity", "chernoff", "kl")


def solver_for(
    function: str, problem: OpenProblem, solver: Callable[..., Any]
) -> Callable[..., Any]:
    """The solver of a definite n, fitted to a free one. Raises Undecided if it cannot be."""
    laws = problem.laws
    if function in _DISTANCES and not any(isinstance(law, MarkovLaw) for law in laws):
        return partial(_distance, function, solver)
    deviations = [law.sd for law in laws if isinstance(law, Normal)]
    if len(deviations) == len(laws) and all(sd == deviations[0] for sd in deviations):
        return solver
    raise problem.refusal(function)


def _distance(function: str, solver: Callable[..., Any], problem: OpenProblem) -> Any:
    single = solver(Problem(problem.laws, 1, problem.loss))
    if is_infinite(single):
        return single
    return tidied(apply("pow" if function == "affinity" else "mul", single, problem.n))
