"""Minimax and Neyman-Pearson rules for two laws, among randomised rules and among ratio rules."""

from __future__ import annotations

from collections.abc import Callable

from exactrisk.decisions.problem import Problem
from exactrisk.decisions.results import Minimax, NeymanPearson
from exactrisk.decisions.rule import RuleClass
from exactrisk.exact.errors import Inconsistent
from exactrisk.numbers.number import Number
from exactrisk.solvers.finite.arithmetic import complement, finished, working
from exactrisk.solvers.finite.bayes import confirmed_minimax
from exactrisk.solvers.finite.ratio_rules import (
    RatioCut,
    equalising_cut,
    favoured_action,
    level_cut,
    stakes,
    undominated,
)
from exactrisk.solvers.finite.rules import FiniteRule
from exactrisk.solvers.finite.spaces.base import NULL


def randomised_minimax(problem: Problem) -> Minimax:
    """An admissible minimax rule, for laws that favour different actions."""
    cut = undominated(equalising_cut(problem, favoured_action(problem)))
    rule = cut.rule()
    first, second = rule.risks
    are_equal = first == second
    prior = (
        _prior_at(cut)
        if are_equal
        else [finished(int(first > second)), finished(int(second > first))]
    )

    def is_unique(field: str) -> bool:
        if field == "prior":
            return not (are_equal and cut.is_sure)  # a corner of the risk set has many tangents
        return (are_equal or not cut.is_free) and (field == "risks" or cut.is_only_rule(rule))

    return confirmed_minimax(rule, prior, is_unique)


def _prior_at(cut: RatioCut) -> list[Number]:
    """The prior under which the two actions are equally good on the boundary."""
    a, b, f1, f2 = working(*stakes(cut.problem), *cut.densities())
    first, second = b * f2, a * f1
    return [finished(first / (first + second)), finished(second / (first + second))]


def ratio_minimax(problem: Problem) -> Minimax:
    """The best ratio set, which is beside the cut, since one risk falls as the other rises."""
    cut = equalising_cut(problem, 0)
    neighbours = [cut.with_chance(0), cut.with_chance(1)]
    narrow, wide = (sorted(neighbour.risks(), reverse=True) for neighbour in neighbours)
    rule = neighbours[wide < narrow].rule()

    def is_unique(field: str) -> bool:
        is_strict = favoured_action(problem) == 0 and narrow[0] != wide[0]
        return is_strict and (field == "risks" or NULL not in rule.choices)

    return rule.as_minimax(RuleClass.RATIO, is_unique)


def neyman_pearson(problem: Problem, level: Number, rules: RuleClass) -> NeymanPearson:
    """Decide F1 by falling f1/f2 until what is left of F1 is within the level."""
    exact = level_cut(problem, level)
    is_whole = rules is RuleClass.RATIO
    cut = undominated(exact.with_chance(int(exact.chance != 0)) if is_whole else exact)
    rule = cut.rule()

    def is_unique(field: str) -> bool:
        # At power 1, what is left of the level can be spent where f2 = 0.
        if cut.is_free and (exact.chance == 0 if is_whole else exact.chance < 1):
            return False
        return field != "rule" or cut.is_only_rule(rule)

    return most_powerful(rule, level, rules, is_unique)


def most_powerful(
    rule: FiniteRule,
    level: Number,
    rules: RuleClass,
    is_unique: Callable[[str], bool],
) -> NeymanPearson:
    size, error2 = rule.risks
    if size > level:
        raise Inconsistent("the rule's error1 is above the size that was asked for")
    return NeymanPearson(
        problem=rule.problem,
        rules=rules,
        level=level,
        rule=rule,
        risks=rule.risks,
        size=size,
        power=complement(error2),
        is_unique=is_unique,
    )
