"""Deterministic minimax rules for any number of laws and actions, by branch and bound.

A node is a game in which some points have been assigned an action. Its randomised optimum is the
bound. The heaviest type that the optimum shares unevenly is branched on: one of its actions gets
exactly j points, for j outward from the optimum's share. The bound is convex in j, so each
direction ends at its first failure.

With few points and many laws that bound is weak and dear, so a sweep takes turns with it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, repeat
from operator import add, le, mul
from time import monotonic

from flint import fmpq

from exactrisk.decisions.problem import Problem
from exactrisk.exact.budget import Deadline, deadline, progress, search_deadline
from exactrisk.exact.errors import Inconsistent, OutOfTime
from exactrisk.exact.printing import bounds_text
from exactrisk.exact.rationals import from_flint
from exactrisk.solvers.finite import spaces
from exactrisk.solvers.finite.exhaustive import assigning
from exactrisk.solvers.finite.game import Assignment, Game, PointGroup
from exactrisk.solvers.finite.many_laws import constant_optimum
from exactrisk.solvers.finite.rules import FiniteRule
from exactrisk.solvers.finite.simplex import Saddle, saddle
from exactrisk.solvers.finite.sweep import Sweep
from exactrisk.solvers.finite.unfinished import unfinished

_SECONDS_PER_REPORT = 1.0
_HEAD_START = 30  # nodes; most problems end before a sweep would have set itself up
_SWEPT_POINTS = 100


@dataclass(frozen=True)
class _Subgame:
    game: Game
    assignments: tuple[Assignment, ...] = ()

    def after(self, assignments: Sequence[Assignment], groups: dict[int, PointGroup]) -> _Subgame:
        """The node in which these assignments are made, and only these groups are left."""
        game, spent = self.game, self.game.spent
        for assignment in assignments:
            spent = list(map(add, spent, game.cost(game.groups[assignment.type], *assignment[1:])))
        return _Subgame(
            replace(game, groups=groups, spent=spent), (*self.assignments, *assignments)
        )


def branch_and_bound(problem: Problem) -> tuple[FiniteRule, bool]:
    """The best deterministic rule, and whether it is as good as any randomised one."""
    if constant := constant_optimum(problem):
        return constant, True
    space = spaces.by_type(problem)
    root, end = _Subgame(Game.of(problem, space)), search_deadline()
    bound = saddle(root.game, deadline())
    search = _BranchAndBound(root, bound, end)
    try:
        search.run(root, bound)
    except OutOfTime:
        raise unfinished("risk", from_flint(bound.value), from_flint(search.value), end) from None
    assignments = [[0] * problem.actions for _ in range(space.size)]
    for assignment in search.assignments:
        assignments[assignment.type][assignment.action] += assignment.points
    rule = assigning(problem, assignments)
    if max(rule.risks) != from_flint(search.value):
        raise Inconsistent("the rule does not have the maximum risk that the search found")
    return rule, search.value == bound.value


class _BranchAndBound:
    """A search in which a better rule has each cost within `caps`, and each risk within `limit`."""

    def __init__(self, root: _Subgame, bound: Saddle, end: Deadline) -> None:
        self.end = end
        self._keep(_rounded(root, bound))

    def _keep(self, leaf: _Subgame) -> None:
        units = leaf.game.units
        self.assignments, self.value = leaf.assignments, max(map(fmpq, leaf.game.spent, units))
        self.caps = [int((self.value * unit).ceil()) - 1 for unit in units]
        self.limit = max(map(fmpq, self.caps, units))

    def run(self, root: _Subgame, bound: Saddle) -> None:
        """Each strategy offers every rule that could be better, so the first to end settles it."""
        reported = monotonic()
        for strategy in cycle([self._branched(root, bound), self._swept(root, bound)]):
            try:
                leaf = next(strategy)
            except StopIteration:
                return
            if leaf and all(map(le, leaf.game.spent, self.caps)):
                self._keep(leaf)
            if bound.value > self.limit:
                return
            if monotonic() > reported + _SECONDS_PER_REPORT:
                between = bounds_text(from_flint(bound.value), from_flint(self.value))
                progress(f"searching for the best deterministic rule: its risk is {between}")
                reported = monotonic()

    def _branched(self, root: _Subgame, bound: Saddle) -> Iterator[_Subgame]:
        path = [self._children(root, bound)]
        while path:
            if child := next(path[-1], None):
                yield _rounded(*child)
                path.append(self._children(*child))
            else:
                path.pop()

    def _swept(self, root: _Subgame, bound: Saddle) -> Iterator[_Subgame | None]:
        if sum(group.points for group in root.game.groups.values()) > _SWEPT_POINTS:
            yield from repeat(None)
        yield from repeat(None, _HEAD_START)
        sweep = Sweep(root.game, list(map(int, bound.prior)), lambda: self.caps)
        for assignments in sweep.candidates():
            yield root.after(assignments, {}) if assignments else None

    def _children(self, node: _Subgame, bound: Saddle) -> Iterator[tuple[_Subgame, Saddle]]:
        uneven = [
            (max(map(fmpq, group.weights, node.game.units)), index, action, chance * group.points)
            for index, mixture in bound.mixtures.items()
            for action, chance in mixture.items()
            if (chance * (group := node.game.groups[index]).points).q != 1
        ]
        if not uneven or (narrowed := self._narrowed(node, bound)) is None:
            return
        _, index, action, points = max(uneven)
        group, below = narrowed.game.groups[index], int(points.floor())
        directions = [(below, -1), (below + 1, 1)]
        if 2 * (points - below) > 1:
            directions.reverse()
        while directions and bound.value <= self.limit:
            assigned, step = directions.pop(0)
            if 0 <= assigned <= group.points:
                child = _assigned(narrowed, Assignment(index, action, assigned))
                if (own := saddle(child.game, self.end)).value <= self.limit:
                    yield child, own
                    directions.append((assigned + step, step))

    def _narrowed(self, node: _Subgame, bound: Saddle) -> _Subgame | None:
        """The node without the actions that, on one point, would lose too much under the prior."""
        game, prior = node.game, list(map(int, bound.prior))
        slack = sum(map(mul, prior, self.caps)) - bound.value * sum(map(mul, prior, game.units))
        if slack < 0:
            return None
        allowance = int(slack.floor())
        columns = [list(map(mul, prior, column)) for column in zip(*game.loss, strict=True)]
        groups, assignments = {}, []
        for index, group in game.groups.items():
            losses = {a: sum(map(mul, columns[a], group.weights)) for a in group.actions}
            most = losses[bound.keys[index]] + allowance
            actions = [action for action, loss in losses.items() if loss <= most]
            if len(actions) == 1:
                assignments.append(Assignment(index, actions[0], group.points))
            else:
                groups[index] = group._replace(actions=actions)
        return node.after(assignments, groups)


def _assigned(node: _Subgame, assignment: Assignment) -> _Subgame:
    """The node in which the action gets exactly so many points of the type."""
    groups = dict(node.game.groups)
    group = groups.pop(assignment.type)
    if assignment.points < group.points:
        others = [action for action in group.actions if action != assignment.action]
        groups[assignment.type] = PointGroup(
            group.weights, group.points - assignment.points, others
        )
    return node.after([assignment], groups)


def _rounded(node: _Subgame, bound: Saddle) -> _Subgame:
    """A deterministic rule near the randomised optimum, and the optimum itself if it is one."""
    assignments = []
    for index, group in node.game.groups.items():
        reached, assigned = fmpq(0), 0
        for action, chance in bound.mixtures.get(index, {bound.keys[index]: 1}).items():
            reached += chance * group.points
            points = int((reached + fmpq(1, 2)).floor()) - assigned
            assignments.append(Assignment(index, action, points))
            assigned += points
    return node.after(assignments, {})
