"""The fixed-sample functions for finite laws: each chooses the method that suits its problem."""

from __future__ import annotations

from dataclasses import replace
from importlib import import_module
from typing import Any

from exactrisk.decisions.problem import Problem
from exactrisk.decisions.results import Minimax, NeymanPearson
from exactrisk.decisions.rule import RuleClass
from exactrisk.exact.errors import InputError
from exactrisk.exact.printing import counted
from exactrisk.exact.truth import Truth
from exactrisk.numbers.number import Number
from exactrisk.readers.rules import AnyRule
from exactrisk.solvers.finite import two_laws
from exactrisk.solvers.finite.ratio_rules import is_opposed
from exactrisk.solvers.finite.rules import resolved

# The functions that have one method only, and their modules. Each is loaded on first use.
_MODULES = {
    "admissible_rules": "rule_lists",
    "all_rules": "rule_lists",
    "bayes": "bayes",
    "chernoff": "chernoff",
    "kl": "distances",
    "minimax_by_enumeration": "deterministic",
    "overlap": "distances",
    "total_variation": "distances",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(import_module(f"{__package__}.{_MODULES[name]}"), name)


def risks(problem: Problem, rule: AnyRule) -> list[Number]:
    return list(resolved(problem, rule).risks)


def randomises(problem: Problem, rule: AnyRule) -> bool:
    return resolved(problem, rule).randomises


def minimax(problem: Problem, rules: RuleClass) -> Minimax:
    _check_class(problem, rules)
    if rules is RuleClass.DETERMINISTIC:
        from exactrisk.solvers.finite import deterministic

        return deterministic.minimax(problem)
    if is_opposed(problem):
        is_ratio = rules is RuleClass.RATIO
        return (two_laws.ratio_minimax if is_ratio else two_laws.randomised_minimax)(problem)
    from exactrisk.solvers.finite import many_laws

    best = many_laws.randomised_minimax(problem)
    # Two laws that favour one action have it taken always, which is a ratio rule too.
    return replace(best, rules=rules, prior=None) if rules is RuleClass.RATIO else best


def neyman_pearson(problem: Problem, level: Number, rules: RuleClass) -> NeymanPearson:
    if rules is RuleClass.DETERMINISTIC:
        from exactrisk.solvers.finite import deterministic

        return deterministic.neyman_pearson(problem, level)
    return two_laws.neyman_pearson(problem, level, rules)


def admissible(problem: Problem, rule: AnyRule, rules: RuleClass) -> Truth:
    from exactrisk.solvers.finite import admissibility

    _check_class(problem, rules)
    return admissibility.admissible(problem, risks(problem, rule), rules)


def _check_class(problem: Problem, rules: RuleClass) -> None:
    if rules is RuleClass.RATIO and not problem.is_two_by_two:
        raise InputError(
            "ratio rules need two laws and two actions, but this problem has "
            f"{counted(len(problem.laws), 'law')} and {counted(problem.actions, 'action')}"
        )
