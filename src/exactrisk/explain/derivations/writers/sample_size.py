"""How many observations are enough."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from exactrisk.decisions.problem import Problem
from exactrisk.exact.errors import Undecided
from exactrisk.explain.derivations.writers.distances import single_affinity
from exactrisk.explain.derivations.writers.optima import minimax_steps
from exactrisk.explain.derivations.writers.setting import (
    defining,
    problem_call,
    stating,
    stating_loss,
)
from exactrisk.explain.notation.trees import symbol
from exactrisk.explain.steps import (
    Calculation,
    Conclusion,
    Definition,
    Digits,
    Inference,
    Remark,
    Section,
    Step,
)
from exactrisk.explain.templates import applied, call, formula, sentence
from exactrisk.numbers.number import Number, Parametric, apply, number
from exactrisk.solvers import fixed
from exactrisk.solvers.distances import affinity


def of_sample_size(answer: Any, problem: Problem, risk: Any, by: str = "minimax") -> Iterator[Step]:
    single, bound = Problem(problem.laws, 1, problem.loss), number(risk, "risk")
    measure = "affinity" if by == "affinity" else "minimax risk"
    yield Section(f"The sample size for a given {measure}")
    yield from stating(single)
    yield from stating_loss(single) if by == "minimax" else ()
    yield Definition("eps", bound)
    yield Definition("enough", formula("sample_size(P, eps, by=$1)", by))
    yield Remark(
        f"We seek the smallest number `n` of such observations whose {measure} is below "
        f"`eps = ...`. The {measure} never rises with `n`."
    )
    if isinstance(answer, float):
        yield Remark("But its limit is not below `eps`, so no `n` is enough.", ["enough = inf"])
    elif isinstance(answer, Parametric):
        raise Undecided("the derivation of a sample size needs definite numbers")
    elif by == "minimax":
        yield from _by_minimax(single, int(answer))
    elif problem.is_dependent:
        yield Definition("rho(n)", call("affinity", problem_call(single, n=symbol("n"))))
        values = {n: affinity(replace(single, n=n)) for n in _around(int(answer))}
        yield from _crossing("For dependent observations it is no power, and is", "rho($1)", values)
    else:
        yield from _by_affinity(single, bound, int(answer))
    yield Conclusion("The smallest sample size is", "enough", answer)


def _by_affinity(single: Problem, bound: Number, n: int) -> Iterator[Step]:
    rho = affinity(single)
    yield from single_affinity(single, rho)
    if n > 1:
        quotient = Digits(applied("div", apply("log", bound), apply("log", rho)))
        words = "That of `n` independent observations is `rho^n`"
        words += ", which is below `eps` exactly when `n` is above"
        yield Calculation(words, "log(eps)/log(rho)", [quotient])
        values = {size: Digits(applied("pow", rho, size)) for size in _around(n)}
        yield from _crossing("Indeed,", "rho^$1", values)
    else:
        yield Inference("So one observation is enough:", ["rho < eps"])


def _by_minimax(single: Problem, n: int) -> Iterator[Step]:
    loss = None if single.has_zero_one_loss else single.loss
    yield Definition("r(n)", formula("minimax($1).risk", problem_call(single, loss, symbol("n"))))
    results = {size: fixed.minimax(replace(single, n=size)) for size in _around(n)}
    reason = "So it is enough to find where the risk `r(n)` passes `eps`:"
    yield from _crossing(reason, "r($1)", {size: each.risk for size, each in results.items()})
    yield Section(sentence("The minimax rule for `n = $1`", n))
    yield from defining(results[n].problem)
    yield from minimax_steps(results[n])


def _around(n: int) -> range:
    return range(max(1, n - 1), n + 1)


def _crossing(reason: str, quantity: str, values: dict[int, Any]) -> Iterator[Step]:
    for n, value in values.items():
        yield Calculation(reason, formula(quantity, n), [value])
        reason = ""
    enough, *short = (formula(quantity, n) for n in reversed(values))
    yield Inference("Hence", [formula("$1 < eps <= $2" if short else "$1 < eps", enough, *short)])
