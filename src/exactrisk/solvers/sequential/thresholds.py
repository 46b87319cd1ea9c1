"""`sprt`: its arguments, and the test for the laws at hand."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

from exactrisk.exact.errors import InputError
from exactrisk.laws.law import Space
from exactrisk.numbers.number import Number, insist, integer, is_infinite, number, number_text
from exactrisk.readers.rules import read_option
from exactrisk.solvers.sequential.laws import (
    Tabulated,
    check_definite,
    check_no_parameter,
    read_hypotheses,
)
from exactrisk.solvers.sequential.linear_test import LinearTest
from exactrisk.solvers.sequential.ratio_test import TabulatedTest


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
    lower, upper = _thresholds(lower=lower, upper=upper, eps=eps, alpha=alpha, beta=beta)
    if final is not None:
        final = read_option(final, "final, unless it is none,", ["ratio", "minimax"])
    horizon = None if is_infinite(horizon) and horizon > 0 else horizon
    if horizon is None and final == "minimax":
        raise InputError('final="minimax" is the rule at the horizon, so it needs horizon=')
    if any(law.space is Space.ABSTRACT for law in problem.laws):
        from exactrisk.solvers.sequential.abstract import stopping_rule

        return stopping_rule(problem, lower, upper, horizon, group, start, final)

    for name, law in zip(("F1", "F2"), problem.laws, strict=True):
        check_no_parameter(law, name)
    check_definite([lower, upper], "a threshold")
    _check_order(lower, upper)
    is_tabulated = all(isinstance(law, Tabulated) for law in problem.laws)
    return (TabulatedTest if is_tabulated else LinearTest)(
        problem,
        lower,
        upper,
        None if horizon is None else integer(horizon, "the horizon", least=1),
        integer(group, "group", least=1),
        integer(start, "start", least=1),
        final,
    )


def _thresholds(**given: Any) -> tuple[Number, Number | float]:
    names = [name for name, value in given.items() if value is not None]
    match names:
        case ["lower", "upper"]:
            upper = given["upper"]
            is_endless = is_infinite(upper) and upper > 0
            return number(given["lower"], "lower"), upper if is_endless else number(upper, "upper")
        case ["eps"]:
            eps = number(given["eps"], "eps")
            insist(eps, ">", 0, "eps", "positive")
            insist(eps, "<=", 1, "eps", "at most 1, so that the thresholds are in order")
            return eps, 1 / eps
        case ["alpha", "beta"]:
            return _walds(*(number(given[name], name) for name in names))
    has = f"it has {' and '.join(names)}" if names else "it has none"
    raise InputError(f"sprt takes its thresholds as lower and upper, eps, or alpha and beta; {has}")


def _walds(alpha: Number, beta: Number) -> tuple[Number, Number | float]:
    for name, error in (("alpha", alpha), ("beta", beta)):
        insist(error, ">=", 0, name, "at least 0 and below 1")
        insist(error, "<", 1, name, "at least 0 and below 1")
    insist(alpha + beta, "<=", 1, "alpha + beta", "at most 1, so that the thresholds are in order")
    is_endless = isinstance(beta, Fraction) and beta == 0
    return alpha / (1 - beta), math.inf if is_endless else (1 - alpha) / beta


def _check_order(lower: Number, upper: Number | float) -> None:
    insist(lower, ">=", 0, "lower", "at least 0, as it bounds a likelihood ratio and not its log")
    if not isinstance(upper, float):
        insist(lower, "<=", upper, "lower", f"at most upper, which is {number_text(upper)}")
        insist(upper, ">", 0, "upper", "positive")
