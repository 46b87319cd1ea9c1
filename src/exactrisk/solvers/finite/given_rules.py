"""Rules as users give them, placed on the sample space of a problem."""

from __future__ import annotations

from dataclasses import replace

from exactrisk.decisions.problem import Problem
from exactrisk.decisions.rule import WrittenRule
from exactrisk.evaluation.values import Region
from exactrisk.exact.errors import InputError
from exactrisk.exact.printing import counted
from exactrisk.laws.outcomes import Outcome
from exactrisk.readers.rules import AnyRule
from exactrisk.solvers.finite import spaces
from exactrisk.solvers.finite.regions import members
from exactrisk.solvers.finite.rules import FiniteRule, Treatment
from exactrisk.solvers.finite.spaces.base import marks


def resolved(problem: Problem, rule: AnyRule) -> FiniteRule:
    """Any rule as one of this problem. Raises if it does not fit."""
    match rule:
        case FiniteRule():
            return rule if rule.problem is problem else _carried_over(problem, rule)
        case WrittenRule():
            return _written(problem, rule)
        case Region() | frozenset():
            return _deciding_first_on(problem, rule)
    raise InputError("this rule belongs to a problem whose laws are not finite")


def _deciding_first_on(problem: Problem, points: Region | frozenset[Outcome]) -> FiniteRule:
    if problem.actions != 2:
        raise InputError(
            f"a set chooses between two actions, but this problem has {problem.actions}; "
            "give each outcome's action, as in rule([1, 3, 2])"
        )
    space, inside = members(problem, Region.of(points).condition)
    return FiniteRule.of_actions(problem, space, marks(inside, 0))


def _written(problem: Problem, rule: WrittenRule) -> FiniteRule:
    space = spaces.by_point(problem)
    if len(rule.choices) != space.size:
        needed = counted(space.size, "outcome" if problem.n == 1 else "sample")
        order = "" if problem.n == 1 else ", in dictionary order"
        given = counted(len(rule.choices), "entry", "entries")
        raise InputError(f"the rule has {given}, but it needs one for each of {needed}{order}")
    available = counted(problem.actions, "action")
    actions, lots = [0] * space.size, {}
    for index, choice in enumerate(rule.choices):
        entry = f"entry {index + 1} of the rule"
        if isinstance(choice, int):
            if choice > problem.actions:
                raise InputError(f"{entry} is action {choice}, but the problem has {available}")
            actions[index] = choice - 1
        elif len(choice) == problem.actions:
            lots[index] = Treatment.by_lot(choice)
        else:
            given = counted(len(choice), "probability", "probabilities")
            raise InputError(f"{entry} has {given}, but the problem has {available}")
    return FiniteRule.of_actions(problem, space, actions, lots)


def _carried_over(problem: Problem, rule: FiniteRule) -> FiniteRule:
    """A rule that was found for other laws or another loss."""
    for noun, own, needed in (
        ("observation", rule.problem.n, problem.n),
        ("action", rule.problem.actions, problem.actions),
    ):
        if own != needed:
            raise InputError(f"the rule is for {counted(own, noun)}, but the problem has {needed}")
    outcomes = spaces.outcomes_of(problem)
    if list(outcomes) != list(rule.space.outcomes):
        if problem.n > 1 or not set(outcomes) <= set(rule.space.outcomes):
            raise InputError("the rule is for other outcomes than those of the problem")
        choice = dict(zip(rule.space.outcomes, rule.choices, strict=True))
        choices = [choice[outcome] for outcome in outcomes]
        return FiniteRule(problem, spaces.by_type(problem), choices, rule.treatments)
    space = spaces.like(rule.space, problem)
    if rule.splits_a_type and space.fineness > rule.space.fineness:
        space = spaces.by_point(problem)
    return replace(rule, problem=problem, threshold=None, pattern=None).refined(space)


def act_alike(first: FiniteRule, second: FiniteRule) -> bool:
    """Whether two rules of one problem treat every sample alike."""
    coarse, fine = sorted((first, second), key=lambda rule: rule.space.fineness)
    if coarse.space.fineness < fine.space.fineness and coarse.splits_a_type:
        fine = fine.refined(spaces.by_point(fine.problem))
    coarse = coarse.refined(fine.space)
    pairs = set(zip(coarse.choices, fine.choices, strict=True))
    return all(coarse.treatments[own] == fine.treatments[other] for own, other in pairs)
