"""A rational problem with any number of laws and actions, in whole numbers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from exactrisk.decisions.problem import Problem
from exactrisk.exact.errors import Undecided
from exactrisk.exact.rationals import over_one_denominator
from exactrisk.solvers.finite import spaces
from exactrisk.solvers.finite.spaces.base import SampleSpace


class PointGroup(NamedTuple):
    """Sample points that no law tells apart, and the actions that are open to them."""

    weights: Sequence[int]  # of one point, under each law
    points: int
    actions: Sequence[int]


class Assignment(NamedTuple):
    """An action that is given to so many points of a type."""

    type: int
    action: int
    points: int


@dataclass(frozen=True)
class Game:
    """A point on which action a is taken adds weights[i]*loss[i][a] to the *cost* under law i.

    The costs start at `spent`, and the risk under law i is its cost divided by units[i].
    """

    groups: Mapping[int, PointGroup]  # by type
    loss: Sequence[Sequence[int]]
    units: Sequence[int]
    spent: Sequence[int]

    @staticmethod
    def of(problem: Problem, space: SampleSpace) -> Game:
        """The types that no law can produce are left out."""
        if not spaces.is_rational(problem):
            raise Undecided(
                "beyond two laws and two actions, this needs rational masses and losses"
            )
        rows = [over_one_denominator(map(Fraction, row)) for row in problem.loss]  # type: ignore[arg-type]
        actions = range(problem.actions)
        points = zip(zip(*space.weights, strict=True), space.counts, strict=True)
        return Game(
            groups={
                t: PointGroup(w, count, actions) for t, (w, count) in enumerate(points) if any(w)
            },
            loss=[row for row, _ in rows],
            units=[total * unit for total, (_, unit) in zip(space.totals, rows, strict=True)],
            spent=[0] * len(rows),
        )

    def cost(self, group: PointGroup, action: int, points: int) -> list[int]:
        return [points * w * row[action] for w, row in zip(group.weights, self.loss, strict=True)]
