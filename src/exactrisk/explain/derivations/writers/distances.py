"""Affinity, total variation, Kullback-Leibler divergence and Chernoff information."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from exactrisk.decisions.problem import Problem, zero_one_loss
from exactrisk.explain.derivations.writers import overlaps
from exactrisk.explain.derivations.writers.intervals import log_ratio_steps
from exactrisk.explain.derivations.writers.optima import regions_of
from exactrisk.explain.derivations.writers.regions import rule_steps
from exactrisk.explain.derivations.writers.setting import in_this_case, problem_call, stating
from exactrisk.explain.steps import (
    Calculation,
    Conclusion,
    Definition,
    Inference,
    Remark,
    Section,
    Step,
)
from exactrisk.explain.templates import applied, call, is_writable, power, product
from exactrisk.laws.markov import MarkovLaw
from exactrisk.numbers.number import Number, Parametric, apply, tidied
from exactrisk.solvers import distances, fixed
from exactrisk.terms.building import HALF


def of_affinity(answer: Number, problem: Any, other: Any = None) -> Iterator[Step]:
    problem = distances.read_pair(problem, other, "affinity")
    yield Section("The affinity of two laws")
    yield from stating(problem)
    answer = in_this_case(answer)
    if _are_dependent(problem):
        yield from _chain_affinity(answer, problem)
    else:
        yield from single_affinity(problem, _of_one(distances.affinity, problem, answer))
        if not problem.is_single:
            reason = "The joint densities are products, so the affinity of the sample is"
            yield Calculation(
                reason, "rho_n", [power("rho", problem.n), answer], means="affinity(P)"
            )
    yield Conclusion("The affinity is", "rho" if problem.is_single else "affinity(P)", answer)


def single_affinity(problem: Problem, rho: Number) -> Iterator[Step]:
    """The steps define rho, the affinity of one observation."""
    yield Definition("rho", call("affinity", problem_call(problem, n=1)))
    reason = f"The affinity of one observation is the {overlaps.summing(problem)} of `sqrt(f1*f2)`"
    yield from overlaps.worked(problem, "affinity", reason, "rho", rho)


def _of_one(distance: Callable[[Problem], Any], problem: Problem, answer: Any) -> Any:
    """The distance for one observation, given the answer for all."""
    return answer if problem.is_single else in_this_case(distance(replace(problem, n=1)))


def _chain_affinity(answer: Number, problem: Problem) -> Iterator[Step]:
    first, second = (MarkovLaw.of(law) for law in problem.laws)  # type: ignore[arg-type]
    yield Definition("rho", "affinity(P)")
    reason = (
        "The affinity sums `sqrt(f1*f2)` over all paths. Each term is a product along its path, so "
        "the sum is carried from one step to the next by the roots of the products of the "
        "transition probabilities."
    )
    yield Calculation(reason, "rho", [*overlaps.along_paths(first, second, problem.n), answer])


def of_total_variation(answer: Number, problem: Any, other: Any = None) -> Iterator[Step]:
    problem = distances.read_pair(problem, other, "total_variation")
    testing = replace(problem, loss=zero_one_loss(2))
    yield Section("The total variation between two laws")
    yield from stating(testing)
    yield Definition("result", "bayes(P, 1/2)")
    yield Definition("d", "total_variation(P)")
    yield Remark(
        "The total variation `d` is the greatest value of `F1(S) - F2(S)` over all sets. To decide "
        "`F1` on `S` has the errors `R1(S) = F1(not S)` and `R2(S) = F2(S)`."
    )
    best = in_this_case(fixed.bayes(testing, HALF))
    regions = regions_of(testing, best.rule)
    yield from regions.ratio_steps()
    yield from rule_steps(
        regions, ["{f1 >= f2}"], "A point adds to `F1(S) - F2(S)` where `f1 > f2`, so take"
    )
    masses = [tidied(1 - best.risks[0]), best.risks[1]]
    answer = in_this_case(answer)
    yield Calculation("Then", "d", ["F1(S) - F2(S)", applied("sub", *masses), answer])
    yield Conclusion("The total variation is", "d", answer)


def of_kl(answer: Number | float, problem: Any, other: Any = None) -> Iterator[Step]:
    problem = distances.read_pair(problem, other, "kl")
    yield Section("The Kullback–Leibler divergence")
    yield from stating(problem)
    answer = in_this_case(answer)
    yield Definition("K_n", "kl(P)")
    mean = "the mean of `log(f1/f2)` under `F1`"
    if isinstance(answer, float):
        yield Remark(f"The divergence is {mean}, and here that mean is infinite.", ["K_n = inf"])
    elif _are_dependent(problem):
        reason = (
            f"The divergence is {mean}. By the chain rule, it is that of the first state, plus "
            "that of each row of transitions times the expected number of steps from its state."
        )
        yield Calculation(reason, "K_n", [answer])
    else:
        yield Definition("K", call("kl", problem_call(problem, n=1)))
        single = _of_one(distances.kl, problem, answer)
        yield from log_ratio_steps(problem)
        reason = f"The divergence of one observation is {mean}"
        yield from overlaps.worked(problem, "kl", reason, "K", single)
        yield from _added_up(problem, "K", answer)
    yield Conclusion("The divergence is", "kl(P)", answer)


def of_chernoff(answer: Number | float, problem: Any, other: Any = None) -> Iterator[Step]:
    problem = distances.read_pair(problem, other, "chernoff")
    yield Section("The Chernoff information")
    yield from stating(problem)
    answer = in_this_case(answer)
    yield Definition("C_n", "chernoff(P)")
    yield Remark(
        f"Let `I(s)` be the {overlaps.summing(problem)} of `f1^s*f2^(1 - s)`. The Chernoff "
        "information `C` is minus the logarithm of its infimum over `0 < s < 1`."
    )
    if isinstance(answer, float):
        yield Remark("The laws share no point, so `I(s)` is 0.", ["affinity(P) = 0"])
    elif _are_dependent(problem):
        yield Calculation("For all the observations, it is", "C_n", [answer])
    else:
        yield Definition("C", call("chernoff", problem_call(problem, n=1)))
        yield from _least_overlap(problem, _of_one(distances.chernoff, problem, answer))
        yield from _added_up(problem, "C", answer)
    yield Conclusion("The Chernoff information is", "chernoff(P)", answer)


def _least_overlap(problem: Problem, information: Any) -> Iterator[Step]:
    rho = in_this_case(distances.affinity(replace(problem, n=1)))
    yield Definition("rho", call("affinity", problem_call(problem, n=1)))
    overlap = overlaps.overlap(problem)
    if overlap is not None:
        yield Calculation("For one observation,", "I(s)", [overlap], defines=True)
        yield Calculation("At the middle it is the affinity:", "I(1/2)", ["rho", rho])
    if is_writable(information) and tidied(information + apply("log", rho)) == 0:
        reason = "It is convex, and least at the middle. So"
        yield Calculation(reason, "C", ["-log(rho)", information])
        return
    if overlap is None or isinstance(information, Parametric):
        yield Calculation("It is convex, and its least value gives", "C", [information])
    else:
        yield from overlaps.near_least(overlap, information)
    yield Inference("The affinity gives a lower bound:", ["-log(rho) <= C"])


def _added_up(problem: Problem, name: str, answer: Any) -> Iterator[Step]:
    if not problem.is_single:
        reason = "It adds up over independent observations:"
        yield Calculation(reason, f"{name}_n", [product(problem.n, name), answer])


def _are_dependent(problem: Problem) -> bool:
    return not problem.is_single and problem.is_dependent
