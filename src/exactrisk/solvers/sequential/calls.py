"""The two functions that take the laws of a theorem as well as definite ones."""

from __future__ import annotations

from typing import Any

from exactrisk.exact.errors import InputError
from exactrisk.laws.law import Space
from exactrisk.numbers.number import is_infinite
from exactrisk.readers.rules import read_option
from exactrisk.solvers.laws import read_any_law
from exactrisk.solvers.sequential.laws import read_hypotheses
from exactrisk.solvers.sequential.operation import behaviour
from exactrisk.solvers.sequential.rules import SequentialRule, read_sequential_rule
from exactrisk.solvers.sequential.thresholds import ratio_test, read_thresholds


def sprt(
    problem: Any,
    lower: Any = None,
    upper: Any = None,
    horizon: Any = None,
    group: Any = 1,
    start: Any = 1,
    final: Any = "ratio",
    *,
    eps: Any = None,
    alpha: Any = None,
    beta: Any = None,
) -> Any:
    """The sequential probability ratio test, with its exact `.error1` and `.error2`.

    It looks after k observations when k >= start and `group` divides k, and at the horizon. It
    decides F1 when L1 >= upper*L2, and otherwise F2 when L1 <= lower*L2. In place of the two
    thresholds, `eps` gives Matusita's, eps and 1/eps, and `alpha` with `beta` gives Wald's,
    alpha/(1 - beta) and (1 - alpha)/beta.

    What is left at the horizon is F1 when L1 >= L2 and otherwise F2, or with `final=None`,
    undecided. With `final="minimax"`, the last look is the randomised minimax rule alone.
    """
    problem = read_hypotheses(problem, "sprt")
    lower, upper = read_thresholds(lower=lower, upper=upper, eps=eps, alpha=alpha, beta=beta)
    if final is not None:
        final = read_option(final, "final, unless it is none,", ["ratio", "minimax"])
    horizon = None if is_infinite(horizon) and horizon > 0 else horizon
    if horizon is None and final == "minimax":
        raise InputError('final="minimax" is the rule at the horizon, so it needs horizon=')
    if any(law.space is Space.ABSTRACT for law in problem.laws):
        from exactrisk.solvers.sequential.abstract import stopping_rule

        return stopping_rule(problem, lower, upper, horizon, group, start, final)

    return ratio_test(problem, lower, upper, horizon, group, start, final)


def operating(rule: Any, law: Any) -> Any:
    """How a sequential rule behaves when the observations have this law, which may be any.

    The values are rational for finite and Markov laws, and polynomials where the masses have a
    free parameter. They are rigorously enclosed for other laws on the integers, for normal laws,
    and for gamma laws of whole shape. A single look takes any law whose total has a known law.
    """
    law = read_any_law(law, "the law")
    if not isinstance(rule, SequentialRule):
        from exactrisk.solvers.sequential import abstract

        if isinstance(rule, abstract.AbstractRule):
            return abstract.operating(rule, law)
    return behaviour(read_sequential_rule(rule, "operating"), law)
