"""The thresholds of a ratio test, and the test for the laws at hand."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

from exactrisk.decisions.problem import Problem
from exactrisk.exact.errors import InputError
from exactrisk.numbers.number import Number, insist, integer, is_infinite, number, number_text
from exactrisk.solvers.sequential.laws import (
    Tabulated,
    check_definite,
    check_no_parameter,
)
from exactrisk.solvers.sequential.linear_test import linear_test_for
from exactrisk.solvers.sequential.ratio_test import RatioTest, TabulatedTest


def ratio_test(
    problem: Problem,
    lower: Any,
    upper: Any,
    horizon: Any,
    group: Any,
    start: Any,
    final: str | None,
) -> RatioTest:
    """The test for two definite laws."""
    for name, law in zip(("F1", "F2"), problem.laws, strict=True):
        check_no_parameter(law, name)
    check_definite([lower, upper], "a threshold")
    _check_order(lower, upper)
    is_tabulated = all(isinstance(law, Tabulated) for law in problem.laws)
    return (TabulatedTest if is_tabulated else linear_test_for(*problem.laws))(
        problem,
        lower,
        upper,
        None if horizon is None else integer(horizon, "the horizon", least=1),
        integer(group, "group", least=1),
        integer(start, "start", least=1),
        final,
    )


def read_thresholds(**given: Any) -> tuple[Number, Number | float]:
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
