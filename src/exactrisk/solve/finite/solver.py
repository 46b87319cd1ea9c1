"""The fixed-sample functions for finite laws: each chooses the method that suits its problem."""

from __future__ import annotations

from dataclasses import replace

from exactrisk.analysis.number import Number
from exactrisk.exact.errors import InputError
from exactrisk.exact.printing import counted
from exactrisk.exact.truth import Truth
from exactrisk.model.problem import Problem
from exactrisk.model.results import Minimax, NeymanPearson
from exactrisk.model.rule import RuleClass
from exactrisk.readers.rules import AnyRule
from exactrisk.solve.finite import admissibility, deterministic, many_laws, two_laws
from exactrisk.solve.finite.bayes import bayes
from exactrisk.solve.finite.chernoff import chernoff
from exactrisk.solve.finite.deterministic import minimax_by_enumeration
from exactrisk.solve.finite.distances import affinity, kl, total_variation
from exactrisk.solve.finite.given_rules import resolved
from exactrisk.solve.finite.ratio_rules import is_opposed
from exactrisk.solve.finite.rule_lists import admissible_rules, all_rules

__all__ = [
    "admissible",
    "admissible_rules",
    "affinity",
    "all_rules",
    "bayes",
    "chernoff",
    "kl",
    "minimax",
    "minimax_by_enumeration",
    "neyman_pearson",
    "risks",
    "total_variation",
]


def risks(problem: Problem, rule: AnyRule) -> list[Number]:
    return list(resolved(problem, rule).risks)


def minimax(problem: Problem, rules: RuleClass) -> Minimax:
    _check_class(problem, rules)
    if rules is RuleClass.DETERMINISTIC:
        return deterministic.minimax(problem)
    if is_opposed(problem):
        is_ratio = rules is RuleClass.RATIO
        return (two_laws.ratio_minimax if is_ratio else two_laws.randomised_minimax)(problem)
    best = many_laws.randomised_minimax(problem)
    # Two laws that favour one action have it taken always, which is a ratio rule too.
    return replace(best, rules=rules, prior=None) if rules is RuleClass.RATIO else best


def neyman_pearson(problem: Problem, level: Number, rules: RuleClass) -> NeymanPearson:
    if rules is RuleClass.DETERMINISTIC:
        return deterministic.neyman_pearson(problem, level)
    return two_laws.neyman_pearson(problem, level, rules)


def admissible(problem: Problem, rule: AnyRule, rules: RuleClass) -> Truth:
    _check_class(problem, rules)
    return admissibility.admissible(problem, resolved(problem, rule).risks, rules)


def _check_class(problem: Problem, rules: RuleClass) -> None:
    if rules is RuleClass.RATIO and not problem.is_two_by_two:
        raise InputError(
            "ratio rules need two laws and two actions, but this problem has "
            f"{counted(len(problem.laws), 'law')} and {counted(problem.actions, 'action')}"
        )
