"""Bayes rules: on each type, the action of least posterior loss."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain

from exactrisk.decisions.problem import Problem
from exactrisk.decisions.results import Bayes, Minimax
from exactrisk.decisions.rule import RuleClass
from exactrisk.exact.errors import Inconsistent
from exactrisk.numbers.number import Number, Parametric
from exactrisk.solvers.finite import spaces
from exactrisk.solvers.finite.arithmetic import Weight, cleared, dot, finished, working
from exactrisk.solvers.finite.rules import FiniteRule
from exactrisk.solvers.finite.spaces.base import NULL, TIED, SampleSpace
from exactrisk.solvers.finite.treatments import Threshold, Treatment


def bayes(problem: Problem, prior: list[Number]) -> Bayes:
    rule = bayes_rule(problem, prior)
    return Bayes(
        problem=problem,
        prior=prior,
        rule=rule,
        risks=rule.risks,
        risk=dot(prior, rule.risks),
        is_unique=partial(_is_unique, rule, prior),
    )


def bayes_rule(problem: Problem, prior: Sequence[Number]) -> FiniteRule:
    """The Bayes rule for a prior. Ties go to the first action."""
    space = spaces.by_ratio(problem)
    # Asking also for ties would split the parameters into needless cases.
    if not problem.is_two_by_two or _has_parameters(problem, space, prior):
        return FiniteRule.of_actions(problem, space, space.least(_columns(problem, space, prior)))
    p1, p2, l11, l12, l21, l22 = working(*prior, *problem.loss[0], *problem.loss[1])
    threshold = Threshold(finished(p1 * (l12 - l11)), finished(p2 * (l21 - l22)))
    first, second = Treatment.sure(0), Treatment.sure(1)
    sides = space.compared(threshold.a, threshold.b)
    return FiniteRule(problem, space, sides, [first, second, first, first], threshold)


def _has_parameters(problem: Problem, space: SampleSpace, prior: Sequence[Number]) -> bool:
    weights = [] if all(law.is_rational for law in space.laws) else space.weights
    return any(isinstance(value, Parametric) for value in chain(prior, *problem.loss, *weights))


def confirmed_minimax(
    rule: FiniteRule, prior: list[Number], is_unique: Callable[[str], bool]
) -> Minimax:
    """Check that the prior's Bayes risk is the rule's maximum risk, which proves both optimal."""
    found = rule.as_minimax(RuleClass.RANDOMISED, is_unique, prior)
    is_prior = all(mass >= 0 for mass in prior) and dot(prior, [1] * len(prior)) == 1
    if not is_prior or dot(prior, bayes_rule(rule.problem, prior).risks) != found.risk:
        raise Inconsistent("the Bayes risk of the least favourable prior is not the minimax risk")
    return found


def posterior_losses(
    problem: Problem, space: SampleSpace, prior: Sequence[Number]
) -> Iterator[list[Weight]]:
    """For each type, numbers in proportion to the posterior loss of each action."""
    return space.scores(_columns(problem, space, prior))


def _columns(problem: Problem, space: SampleSpace, prior: Sequence[Number]) -> list[list[Weight]]:
    """For each action, what each law's weight is multiplied by in its posterior loss."""
    factors = cleared(
        *(
            dot([mass], [loss], total)
            for column in zip(*problem.loss, strict=True)
            for mass, loss, total in zip(prior, column, space.totals, strict=True)
        )
    )
    return [factors[start : start + len(prior)] for start in range(0, len(factors), len(prior))]


def _is_unique(rule: FiniteRule, prior: Sequence[Number], field: str) -> bool:
    """A tie gives another rule, and other risks too unless the tied actions cost alike."""
    problem, space = rule.problem, rule.space
    if rule.threshold:
        return TIED not in rule.choices and (field != "rule" or NULL not in rule.choices)
    if not space.is_listable:
        return False
    for index, losses in enumerate(posterior_losses(problem, space, prior)):
        chosen = rule.choices[index]
        rivals = [a for a, loss in enumerate(losses) if a != chosen and loss == losses[chosen]]
        if rivals and field == "rule":
            return False
        rows = zip(problem.loss, space.point(index), strict=True)
        if any(weight and row[a] != row[chosen] for row, weight in rows for a in rivals):
            return False
    return True
