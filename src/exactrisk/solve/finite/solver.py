"""The fixed-sample functions for finite laws: each chooses the method that suits its problem."""

from __future__ import annotations

from exactrisk.analysis.number import Number
from exactrisk.model.problem import Problem
from exactrisk.model.results import Minimax, NeymanPearson
from exactrisk.model.rule import RuleClass
from exactrisk.readers.rules import AnyRule
from exactrisk.solve.finite import deterministic, two_laws
from exactrisk.solve.finite.bayes import bayes
from exactrisk.solve.finite.deterministic import minimax_by_enumeration
from exactrisk.solve.finite.distances import affinity, total_variation
from exactrisk.solve.finite.given_rules import resolved

__all__ = [
    "affinity",
    "bayes",
    "minimax",
    "minimax_by_enumeration",
    "neyman_pearson",
    "risks",
    "total_variation",
]


def risks(problem: Problem, rule: AnyRule) -> list[Number]:
    return list(resolved(problem, rule).risks)


def minimax(problem: Problem, rules: RuleClass) -> Minimax:
    if rules is RuleClass.DETERMINISTIC:
        return deterministic.minimax(problem)
    if rules is RuleClass.RATIO:
        return two_laws.ratio_minimax(problem)
    return two_laws.randomised_minimax(problem)


def neyman_pearson(problem: Problem, level: Number, rules: RuleClass) -> NeymanPearson:
    if rules is RuleClass.DETERMINISTIC:
        return deterministic.neyman_pearson(problem, level)
    return two_laws.neyman_pearson(problem, level, rules)
