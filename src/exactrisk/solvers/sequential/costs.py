"""What a sequential rule costs: its average risk, and Matusita's comparison with a fixed sample."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

from exactrisk.decisions.problem import Problem, zero_one_loss
from exactrisk.decisions.sequential import CostComparison
from exactrisk.exact.errors import InputError
from exactrisk.numbers.number import Number, apply, insist, number, number_text
from exactrisk.readers.rules import read_prior
from exactrisk.solvers.sequential.laws import check_two_actions
from exactrisk.solvers.sequential.operation import Operating, behaviour
from exactrisk.solvers.sequential.rules import read_sequential_rule


def average_risk(rule: Any, prior: Any, cost: Any) -> Number | float:
    """The expected loss, by the problem's loss table, plus `cost` times the expected sample size.

    `prior` is a list, or the mass of F1.
    """
    problem = read_sequential_rule(rule, "average_risk").hypotheses("average_risk")
    check_two_actions(problem, "average_risk")
    price = _read_cost(cost, "the cost")
    risk: Number = Fraction(0)
    for weight, law, loss in zip(
        read_prior(prior, problem), problem.laws, problem.loss, strict=True
    ):
        if _is_zero(weight):
            continue
        result = behaviour(rule, law)
        spent = _times(price, result.mean_n)
        if isinstance(spent, float):
            if weight > 0:
                return math.inf
            continue
        _check_decides(result, "its loss")
        risk += weight * (loss[0] * result.accept + loss[1] * result.reject + spent)
    return risk


def compare_cost(rule: Any, c1: Any, c2: Any, c3: Any) -> CostComparison:
    """Matusita's comparison of a sequential rule with the fixed sample that errs no more often.

    An item costs c1, and inspecting k items at once costs c2*k + c3. `.sequential` is
    (c1 + c2 + c3)*E N under each law. `.fixed_n` is the smallest n whose randomised minimax risk
    is at most the rule's larger error, and `.fixed` is (c1 + c2)*n + c3. The rule is
    `.advantageous` if both of its costs are lower.
    """
    from exactrisk.solvers.sample_size import smallest_n

    laws = read_sequential_rule(rule, "compare_cost").hypotheses("compare_cost").laws
    item, labour, visit = (_read_cost(c, f"c{i}") for i, c in enumerate((c1, c2, c3), 1))
    results = [behaviour(rule, law) for law in laws]
    for result in results:
        _check_decides(result, "a fixed sample of the same risk")
    error = apply("max", rule.error1, rule.error2)
    fixed_n = smallest_n(Problem(laws, 1, zero_one_loss(2)), error, or_equal=True)
    sequential = [_times(item + labour + visit, result.mean_n) for result in results]
    per_item = _times(item + labour, fixed_n)
    fixed = per_item if isinstance(per_item, float) else per_item + visit
    return CostComparison(sequential, fixed_n, fixed, (rule, item, labour, visit))


def _read_cost(value: Any, name: str) -> Number:
    cost = number(value, name)
    insist(cost, ">=", 0, name, "at least 0")
    return cost


def _is_zero(value: Number) -> bool:
    return isinstance(value, Fraction) and value == 0


def _times(price: Number, count: Number | float) -> Number | float:
    """What is free costs nothing, however much of it is taken."""
    if _is_zero(price):
        return price
    if isinstance(count, float):
        return count if price > 0 else Fraction(0)
    return price * count


def _check_decides(result: Operating, what: str) -> None:
    if result.undecided != 0:
        raise InputError(
            f"under {result.law} the rule leaves probability {number_text(result.undecided)} "
            f"undecided, so {what} is not defined; give it a horizon and a final rule"
        )
