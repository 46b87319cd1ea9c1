"""The best deterministic rules: by search where all is rational, and otherwise by enumeration."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from exactrisk.decisions.problem import Problem
from exactrisk.decisions.results import Minimax, NeymanPearson
from exactrisk.decisions.rule import RuleClass
from exactrisk.exact.errors import Undecided
from exactrisk.exact.evidence import Basis, rests_on
from exactrisk.exact.limits import ENUMERATED_RULES
from exactrisk.numbers.number import Number, Parametric
from exactrisk.solvers.finite import spaces
from exactrisk.solvers.finite.arithmetic import finished
from exactrisk.solvers.finite.exhaustive import (
    best_of_all,
    check_enumerable,
    has_few_rules,
)
from exactrisk.solvers.finite.ratio_rules import is_opposed, level_cut, undominated
from exactrisk.solvers.finite.rules import FiniteRule
from exactrisk.solvers.finite.subsets import GreatestPower, LeastMaximum
from exactrisk.solvers.finite.two_laws import most_powerful

# So many rules can be visited in a moment, to learn whether an optimum is the only one.
_FEW_RULES = 2**17
_FEW_SUBSETS = 2**26


def minimax(problem: Problem) -> Minimax:
    if not spaces.is_rational(problem):
        insist_on_few(problem)
        return minimax_by_enumeration(problem)
    rule, meets_bound = least_maximum(problem)
    if not meets_bound:
        rests_on(Basis.SEARCH)

    def is_unique(field: str) -> bool:
        few = _FEW_SUBSETS if is_opposed(problem) else _FEW_RULES
        return has_few_rules(problem, few) and minimax_by_enumeration(problem).is_unique(field)

    return rule.as_minimax(RuleClass.DETERMINISTIC, is_unique)


def least_maximum(problem: Problem) -> tuple[FiniteRule, bool]:
    """The best rule of a rational problem, and whether it is as good as any randomised one."""
    if not is_opposed(problem):
        from exactrisk.solvers.finite.branching import branch_and_bound

        return branch_and_bound(problem)
    search = LeastMaximum(problem)
    rule = search.best()
    return rule, _may_meet_bound(rule) and max(rule.risks) == max(search.cut.risks())


def _may_meet_bound(rule: FiniteRule) -> bool:
    """Whether the rule might be as good as the randomised optimum.

    Unequal risks can be evened by randomising, unless the larger is the least loss in its row.
    """
    largest = max(rule.risks)
    return min(rule.risks) == largest or any(min(row) == largest for row in rule.problem.loss)


def minimax_by_enumeration(problem: Problem) -> Minimax:
    check_enumerable(problem)
    if not (spaces.is_rational(problem) and is_opposed(problem)):
        best = best_of_all(problem, max)
        return best.rule.as_minimax(RuleClass.DETERMINISTIC, best.is_unique)
    rule, is_alone = LeastMaximum(problem).by_enumeration()
    is_unique = _by_visit(problem, max)
    return rule.as_minimax(
        RuleClass.DETERMINISTIC, lambda field: is_alone or (field != "rule" and is_unique(field))
    )


def neyman_pearson(problem: Problem, level: Number) -> NeymanPearson:
    def error2_within_level(errors: Sequence[Any]) -> Any:
        return errors[1] if finished(errors[0]) <= level else None

    is_unique = _by_visit(problem, error2_within_level)
    if spaces.is_rational(problem) and not isinstance(level, Parametric):
        rule = GreatestPower(problem, level).best()
        # Whatever is left of the level would buy more power by randomising, if there is any to buy.
        may_meet_bound = rule.risks[0] == level or rule.risks[1] == 0
        if not may_meet_bound or rule.risks[1] != undominated(level_cut(problem, level)).risks()[1]:
            rests_on(Basis.SEARCH)
    else:
        insist_on_few(problem)
        best = best_of_all(problem, error2_within_level)
        rule, is_unique = best.rule, best.is_unique
    return most_powerful(rule, level, RuleClass.DETERMINISTIC, is_unique)


def _by_visit(problem: Problem, score: Callable[[Sequence[Any]], Any]) -> Callable[[str], bool]:
    """Whether a field is unique, where a visit of all rules can tell in a moment."""
    best = cache(partial(best_of_all, problem, score))
    return lambda field: has_few_rules(problem, _FEW_RULES) and best().is_unique(field)


def insist_on_few(problem: Problem) -> None:
    if not has_few_rules(problem, ENUMERATED_RULES):
        raise Undecided(
            "where a number is irrational or has a parameter, deterministic rules are enumerated, "
            "and this problem has more than 2^32 of them"
        )
