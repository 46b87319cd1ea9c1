"""The plug-in rule: its estimate of p, and the decisions that follow from it."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from exactrisk.decisions.problem import Problem
from exactrisk.explain.derivations.writers.setting import LISTED_OUTCOMES
from exactrisk.explain.steps import Calculation, Definition, Entry, Inference, Listing, Remark, Step
from exactrisk.explain.templates import applied, call, formula, outcome_set, product, total, written
from exactrisk.numbers.number import tidied
from exactrisk.solvers.compound.arguments import Stratum, components_of
from exactrisk.solvers.compound.finite import FiniteComponents
from exactrisk.solvers.compound.normal import NormalComponents
from exactrisk.terms.term import Expr

_WRITTEN_COMPONENTS = 20


def estimate(problem: Problem) -> Iterator[Step]:
    first, second = components_of(problem).means
    yield from map(Definition, ("mu1", "mu2"), (first, second))
    reason = (
        "The two laws have the means `mu1 = ...` and `mu2 = ...`. From "
        "the mean `x_bar` of all observations, the plug-in rule estimates `p` by"
    )
    simplest = tidied(1 / (first - second)), tidied(-second / (first - second))
    working = ["(x_bar - mu2)/(mu1 - mu2)", total([product(simplest[0], "x_bar"), simplest[1]])]
    yield Calculation(reason, "p_hat(x_bar)", working, defines=True, over=["x_bar"])
    yield Inference(
        "It truncates this to the unit interval, and applies the Bayes rule for it to each "
        "component. Before truncation it is unbiased, since for every share `q`",
        ["p_hat(q*mu1 + (1 - q)*mu2) = q"],
        over=["q"],
    )


def decisions(problem: Problem) -> Iterator[Step]:
    components = components_of(problem)
    if isinstance(components, NormalComponents):
        yield from _normal_decisions(components)
    elif isinstance(components, FiniteComponents):
        yield from _finite_decisions(components)


def _normal_decisions(components: NormalComponents) -> Iterator[Step]:
    problem = components.problem
    spread = product(2, components.laws[0].sd)
    distance = applied(
        "div", product("abs(mu1 - mu2)", applied("sqrt", problem.n) if problem.n > 1 else 1), spread
    )
    own = "observation" if problem.n == 1 else "mean"
    reason = (
        f"Shift and scale each component's {own} to `y`, which is `Normal(a, 1)` under `F1` and "
        "`Normal(-a, 1)` under `F2`, with"
    )
    yield Calculation(reason, "a", [distance, components.separation], defines=True)
    tilted = "a*y"
    if not problem.has_zero_one_loss:
        reason = "Half the log ratio of the costs of the two errors is"
        costs = applied("log", applied("div", *components.costs)) / 2
        yield Calculation(reason, "b", [costs, components.tilt(0)], defines=True)
        tilted += " + b"
    yield Inference(
        f"With `t = {tilted}`, the Bayes rule for a share `q` decides `F1` where the left side of "
        "this identity is not negative:",
        ["q*exp(t) - (1 - q)*exp(-t) = (exp(t) + exp(-t))/2*(2*q - 1 + tanh(t))"],
        over=["q", "t"],
    )
    yield Remark(
        "For the estimate, `2*q - 1` is `y_bar/a`. So the rule decides `F1` where "
        f"`y_bar/a + tanh({tilted}) >= 0`, and truncation plays no part. Given a component's "
        "own `y`, that is a bound on the sum of the others, which is normal. Each error is "
        "therefore one integral over `y`, which is enclosed.",
        ["2*p_hat((mu1 + mu2)/2 + (mu1 - mu2)*y_bar/(2*a)) - 1 = y_bar/a"],
        over=["y_bar"],
    )


def _finite_decisions(components: FiniteComponents) -> Iterator[Step]:
    problem, outcomes = components.problem, components.outcomes
    first, second = (product(cost, f"F{law}(A)") for law, cost in enumerate(components.costs, 1))
    if problem.n == 1 and len(outcomes) <= LISTED_OUTCOMES:
        yield Definition("needed(A)", applied("div", second, total([first, second])))
        pair = components.pair
        cells = {
            x: Entry(call("needed", outcome_set([x])), pair.threshold(*weights))
            for x, *weights in zip(outcomes, *pair.weights, strict=True)
            if any(weights)
        }
        reason = "On the outcome `x`, that rule decides `F1` once the estimate reaches a threshold."
        yield Listing(reason, ["`x`", *map(written, cells)], [["threshold", *cells.values()]])
    yield Remark(
        "Given a component's own observations, its decision is a bound on the total of the others, "
        "whose law is a convolution. So an error sums, over its own observations, their "
        "probability times the chance that this total is on the wrong side."
    )


def others(problem: Problem, stratum: Stratum) -> Iterator[Step]:
    """The names that the integrals of normal components use."""
    if not _is_integral(problem, stratum):
        return
    yield Definition("n", stratum.size)
    yield Definition("phi(y)", "exp(-y^2/2)/sqrt(2*pi)")
    yield Remark(
        "Write `phi` for the standard normal density. All the `y` add up to `n*a*(2*p - 1)` on "
        "average. So the sum of the other `n - 1` has that mean less the component's own, "
        "and the variance `n - 1`."
    )


def _is_integral(problem: Problem, stratum: Stratum) -> bool:
    return isinstance(components_of(problem), NormalComponents) and stratum.size != 1


def loss_integral(problem: Problem, stratum: Stratum, law: int) -> Expr | None:
    """The expected loss under the law 1 or 2 as an integral, if the components are normal."""
    if not _is_integral(problem, stratum):
        return None
    tilted = formula("a*y" if problem.has_zero_one_loss else "a*y + b")
    own = formula("y - a" if law == 1 else "y + a")
    lead = formula("($1 + n*a*(2*p - 1 + tanh($2)))/sqrt(n - 1)", own, tilted)
    chance, cost = call("Phi", -lead if law == 1 else lead), components_of(problem).costs[law - 1]
    return formula("integral($1, -inf < y < inf)", product(cost, chance, call("phi", own)))


def loss_formulas(problem: Problem, stratum: Stratum, law: int) -> list[Any]:
    """The expected loss under the law 1 or 2, as a sum where that is short."""
    components, (n, p) = components_of(problem), stratum
    if not (isinstance(components, FiniteComponents) and n and isinstance(p, Fraction)):
        return []
    if n > _WRITTEN_COMPONENTS or len(components.totals.cells) > LISTED_OUTCOMES:
        return []
    firsts = int(n * p) - (law == 1)
    parts = components.error_parts(law - 1, firsts, n - 1 - firsts)
    return [product(components.costs[law - 1], total(product(*part) for part in parts))]
