"""Whether some rule beats a given one.

Lower each law's losses by the given rule's risk under it. A rule is then at least as good exactly
when its maximum risk is at most 0, so the minimax solvers answer the question.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil
from typing import Any

from exactrisk.decisions.problem import Problem
from exactrisk.decisions.rule import RuleClass
from exactrisk.exact.budget import deadline
from exactrisk.exact.errors import OutOfTime, Undecided
from exactrisk.exact.evidence import Basis, rests_on
from exactrisk.exact.truth import Truth
from exactrisk.numbers.number import Number, brief_list
from exactrisk.solvers.finite import deterministic, spaces
from exactrisk.solvers.finite.arithmetic import are_rational, cleared, dot, finished, share, working
from exactrisk.solvers.finite.bayes import bayes_rule
from exactrisk.solvers.finite.exhaustive import best_of_all
from exactrisk.solvers.finite.game import Game
from exactrisk.solvers.finite.many_laws import constant_optimum, rule_of
from exactrisk.solvers.finite.ratio_rules import (
    cut_where,
    equalising_cut,
    favoured_action,
    is_opposed,
    undominated,
)
from exactrisk.solvers.finite.rules import FiniteRule
from exactrisk.solvers.finite.simplex import saddle

_FIRST_FLOOR_BITS = 16


def admissible(problem: Problem, risks: Sequence[Number], rules: RuleClass) -> Truth:
    better = _better(problem, risks, rules)
    if better is None:
        return Truth(True, lambda: f"no {rules} rule beats the risks {brief_list(risks)}")
    return Truth(
        False,
        lambda: f"the risks {brief_list(risks)} are beaten by {brief_list(better.risks)}: {better}",
        witness=better,
    )


def _better(problem: Problem, risks: Sequence[Number], rules: RuleClass) -> FiniteRule | None:
    rivals = (replace(rival, problem=problem) for rival in _RIVALS[rules](problem, risks))
    return next((rival for rival in rivals if _beats(rival.risks, risks)), None)


def _beats(first: Sequence[Number], second: Sequence[Number]) -> bool:
    return all(x <= y for x, y in zip(first, second, strict=True)) and list(first) != list(second)


def _lowered(problem: Problem, amounts: Sequence[Number]) -> Problem:
    rows = zip(problem.loss, amounts, strict=True)
    loss = [[dot([entry, amount], [1, -1]) for entry in row] for row, amount in rows]
    return replace(problem, loss=loss)


# Each function below gives rules of its class, among which is a better one if there is any.


def _randomised_rivals(problem: Problem, risks: Sequence[Number]) -> Iterator[FiniteRule]:
    lowered = _lowered(problem, risks)
    if constant := constant_optimum(problem):
        yield constant
    elif is_opposed(problem):
        yield undominated(equalising_cut(lowered, favoured_action(problem))).rule()
    else:
        yield from _bayes_rivals(lowered)


def _bayes_rivals(lowered: Problem) -> Iterator[FiniteRule]:
    """The Bayes rules that may dominate a rule.

    On a finite space, a rule is admissible exactly when it is Bayes for a positive prior.
    """
    space, end, bits = spaces.by_ratio(lowered), deadline(), _FIRST_FLOOR_BITS
    game = Game.of(lowered, space)
    while True:
        found = saddle(game, end, floor_bits=bits)
        rule = rule_of(lowered, space, found)
        prior = [q * unit for q, unit in zip(found.prior, game.units, strict=True)]
        if dot(prior, bayes_rule(lowered, list(map(finished, prior))).risks) == 0:
            return
        yield rule
        bits *= 2


def _ratio_rivals(problem: Problem, risks: Sequence[Number]) -> Iterator[FiniteRule]:
    """The sets at which either risk comes to the given one, the empty set, and the whole space."""
    for law, losses in enumerate(problem.loss if is_opposed(problem) else ()):
        risk, inside, outside = working(risks[law], *losses)
        cut = cut_where(problem, 0, 1 - law, law, (risk - outside) / (inside - outside))
        yield from (cut.with_chance(chance).rule() for chance in (0, 1))
    space = spaces.by_ratio(problem)
    yield from (FiniteRule.of_actions(problem, space, [a] * space.size) for a in (0, 1))


def _deterministic_rivals(problem: Problem, risks: Sequence[Number]) -> Iterator[FiniteRule]:
    if not (spaces.is_rational(problem) and are_rational(risks)):
        yield _by_enumeration(problem, risks)
    elif _better(problem, risks, RuleClass.RANDOMISED):
        for law in range(len(risks)):
            yield from _better_under(law, problem, risks)
        rests_on(Basis.SEARCH)


def _by_enumeration(problem: Problem, risks: Sequence[Number]) -> FiniteRule:
    def score(own: Sequence[Any]) -> tuple[bool, Any]:
        is_worse = any(finished(x) > y for x, y in zip(own, risks, strict=True))
        return is_worse, 0 if is_worse else sum(own)

    deterministic.insist_on_few(problem)
    return best_of_all(problem, score).rule


def _better_under(law: int, problem: Problem, risks: Sequence[Any]) -> Iterator[FiniteRule]:
    """The deterministic rules that may do better under this law.

    Deterministic risks are multiples of a unit, so "less" is "at most the multiple before".
    """
    unit = spaces.by_type(problem).totals[law] * cleared(*problem.loss[law], 1)[-1]
    caps = list(risks)
    caps[law] = share(ceil(risks[law] * unit) - 1, unit)
    try:
        yield deterministic.least_maximum(_lowered(problem, caps))[0]
    except Undecided as error:
        if error.lower is None or error.lower <= 0:
            reason = "the search for a better deterministic rule could not be finished"
            raise (OutOfTime if isinstance(error, OutOfTime) else Undecided)(reason) from None


_RIVALS = {
    RuleClass.RANDOMISED: _randomised_rivals,
    RuleClass.RATIO: _ratio_rivals,
    RuleClass.DETERMINISTIC: _deterministic_rivals,
}
