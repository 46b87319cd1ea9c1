"""Randomised minimax rules for any number of laws and actions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from flint import fmpq, fmpq_mat

from exactrisk.decisions.problem import Problem
from exactrisk.decisions.results import Minimax
from exactrisk.exact.budget import deadline
from exactrisk.exact.errors import Inconsistent
from exactrisk.numbers.number import Number
from exactrisk.solvers.finite import spaces
from exactrisk.solvers.finite.arithmetic import finished, share, working
from exactrisk.solvers.finite.bayes import confirmed_minimax, posterior_losses
from exactrisk.solvers.finite.game import Game
from exactrisk.solvers.finite.rules import FiniteRule
from exactrisk.solvers.finite.simplex import Saddle, saddle
from exactrisk.solvers.finite.spaces.base import SampleSpace
from exactrisk.solvers.finite.treatments import Treatment


def randomised_minimax(problem: Problem) -> Minimax:
    if (rule := constant_optimum(problem)) is not None:
        worst = rule.risks.index(max(rule.risks))
        prior = [finished(int(law == worst)) for law in range(len(problem.laws))]
    else:
        rule, prior = _by_simplex(problem)
    return confirmed_minimax(rule, prior, partial(_is_unique, rule, prior))


def constant_optimum(problem: Problem) -> FiniteRule | None:
    """The rule that always takes an action that is best under every law, if there is one."""
    least = [min(row) for row in problem.loss]
    for action, column in enumerate(zip(*problem.loss, strict=True)):
        if list(column) == least:
            space = spaces.by_ratio(problem)
            return FiniteRule.of_actions(problem, space, [action] * space.size)
    return None


def _by_simplex(problem: Problem) -> tuple[FiniteRule, list[Number]]:
    space = spaces.by_ratio(problem)
    game = Game.of(problem, space)
    found = saddle(game, deadline())
    masses = [q * unit for q, unit in zip(found.prior, game.units, strict=True)]
    rule = rule_of(problem, space, found)
    if max(rule.risks) != finished(found.value):
        raise Inconsistent("the rule does not have the maximum risk that the simplex found")
    return rule, [share(mass, sum(masses)) for mass in masses]


def rule_of(problem: Problem, space: SampleSpace, found: Saddle) -> FiniteRule:
    actions = [found.keys.get(index, 0) for index in range(space.size)]
    mixtures = {
        index: Treatment.randomised([finished(mixture.get(a, 0)) for a in range(problem.actions)])
        for index, mixture in found.mixtures.items()
    }
    return FiniteRule.of_actions(problem, space, actions, mixtures)


def _is_unique(rule: FiniteRule, prior: Sequence[Number], field: str) -> bool:
    """Every minimax rule fits every least favourable prior. Do the equations leave any freedom?"""
    if not (spaces.is_rational(rule.problem) and rule.space.is_listable):
        return False
    if field == "prior":
        return _is_only_prior(rule)
    # A minimax rule takes only Bayes actions, and has the minimax risk under each law with mass.
    moves, ties = [], []
    for index, losses in enumerate(posterior_losses(rule.problem, rule.space, prior)):
        least = min(losses)
        best = [action for action, loss in enumerate(losses) if loss == least]
        moves += _moves(rule, index, best)
        ties += [index] * (len(best) > 1)
    binding = [law for law, mass in enumerate(prior) if mass > 0]
    rank = _rank([[move[law] for law in binding] for move in moves])
    if field == "risks":
        return rank == _rank(moves)
    return rank == len(moves) and all(
        rule.space.is_single(index) or rule.treatment(index).is_sure for index in ties
    )


def _is_only_prior(rule: FiniteRule) -> bool:
    """Whether only one prior is least favourable.

    It lies on the laws of largest risk, and makes the actions that share a type tie.
    """
    largest = max(rule.risks)
    worst = [law for law, risk in enumerate(rule.risks) if risk == largest]
    moves = [
        move
        for index in range(rule.space.size)
        for move in _moves(rule, index, list(rule.treatment(index).shares))
    ]
    return _rank([[move[law] for law in worst] for move in moves]) == len(worst) - 1


def _moves(rule: FiniteRule, index: int, actions: Sequence[int]) -> list[list[fmpq]]:
    """How the risks change when a point of a type goes from the first action to each other one."""
    if len(actions) == 1:
        return []
    densities = working(*map(share, rule.space.point(index), rule.space.totals))
    rows = [working(*(row[action] for action in actions)) for row in rule.problem.loss]
    return [
        [f * (row[other] - row[0]) for f, row in zip(densities, rows, strict=True)]
        for other in range(1, len(actions))
    ]


def _rank(rows: Sequence[Sequence[fmpq]]) -> int:
    return int(fmpq_mat(rows).rank()) if rows else 0
