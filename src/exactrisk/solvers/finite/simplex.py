"""The randomised minimax rule of a game, by a simplex walk over priors, in whole numbers.

The Bayes risk is a concave, piecewise linear function of the prior. At one of its vertices, k - 1
*conditions* hold: a law has no mass, or some type has a tie between its *key* action and another.
So the basis is k by k, however many types there are. Each step gives up one condition and climbs
that edge to its top, changing the key of every type whose tie it passes. Where no edge climbs, the
slopes are the probabilities of a minimax rule.

Ties could make the walk stall, so every loss is raised by a tiny random amount. The last vertex
is then checked without it, and the walk is repeated with smaller amounts if that fails.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from operator import add, mul, sub
from random import Random
from typing import Any, NamedTuple

from flint import fmpq, fmpz, fmpz_mat

from exactrisk.exact.budget import Deadline
from exactrisk.solvers.finite.game import Game

_NOISE_BITS = 40
_NO_GROUP = -1


@dataclass(frozen=True)
class Saddle:
    """A minimax rule with its largest risk, and a least favourable prior."""

    value: fmpq
    prior: Sequence[fmpz]  # the mass of law i is in proportion to prior[i]*units[i]
    keys: dict[int, int]  # an action for each type
    mixtures: dict[int, dict[int, fmpq]]  # for the few types with more, the probability of each


class _ActiveConstraint(NamedTuple):
    """A tie of `action` with a group's key; with no group, that law `action` has least mass."""

    group: int
    action: int


def saddle(game: Game, end: Deadline, floor_bits: int | None = None) -> Saddle:
    """Solve the game. With `floor_bits`, only over priors whose masses are all bounded away from 0.

    The more bits, the lower that bound.
    """
    bits, random = 2 * _NOISE_BITS + max(game.units).bit_length(), Random(0)
    while not (found := _PriorWalk(game, bits, floor_bits, random).climb(end)):
        bits *= 2
    return found


class _PriorWalk:
    """A walk over priors q with sum(q*units) = 1, each held as `det * scale` times its value.

    edges[j]/det is the direction in which condition j alone fails, by 1, and `origin`/det is the
    vertex without noise. Together they are the inverse of the basis.
    """

    def __init__(self, game: Game, bits: int, floor_bits: int | None, random: Random) -> None:
        self.game, self.groups = game, list(game.groups.values())
        units, laws = game.units, range(len(game.units))
        self.floor = fmpz(0 if floor_bits is None else 1 << bits)
        self.scale = fmpz(1 << bits if floor_bits is None else sum(units) << bits + floor_bits)
        self.masses = fmpz_mat(
            len(self.groups), len(units), [p.points * w for p in self.groups for w in p.weights]
        )
        self.noise = [[random.getrandbits(_NOISE_BITS) for _ in game.loss[0]] for _ in self.groups]
        self.det = fmpz(units[0])
        self.origin = [fmpz(i == 0) for i in laws]
        self.conditions = [_ActiveConstraint(_NO_GROUP, law) for law in laws[1:]]
        self.edges = [
            [fmpz(units[0] * (i == j) - units[j] * (i == 0)) for i in laws] for j in laws[1:]
        ]
        self.keys, self.costs = [], list(map(fmpz, game.spent))
        for group, losses, noise in zip(
            self.groups, self._losses(self._prior(True)), self.noise, strict=True
        ):
            self.keys.append(min((losses[a] + self.det * noise[a], a) for a in group.actions)[1])
            self.costs = list(map(add, self.costs, game.cost(group, self.keys[-1], group.points)))

    def climb(self, end: Deadline) -> Saddle | None:
        """The saddle point at the top; None if the noise was unlucky or too large."""
        while True:
            end.check()
            rising = list(self._rising_edges())
            if not rising:
                return self._saddle() if self._holds_without_noise() else None
            _, j, is_key = max(rising)
            if is_key:
                self._exchange_key(j)
            entering = self._top_of_edge(j)
            if entering is None:
                return None
            self._pivot(j, entering)

    def _slope(self, edge: Sequence[fmpz]) -> Any:
        return sum(map(mul, edge, self.costs))

    def _rising_edges(self) -> Iterator[tuple[fmpq, int, bool]]:
        """The steepness of each, a condition to give up, and whether its key is the one to go."""
        for j, edge in enumerate(self.edges):
            if (slope := self._slope(edge)) > 0:
                yield self._steepness(slope, edge), j, False
        tied = {group: j for j, (group, _) in enumerate(self.conditions) if group != _NO_GROUP}
        for group, j in tied.items():
            edge = self._key_edge(group)
            if (slope := self._slope(edge) - self.det) > 0:
                yield self._steepness(slope, edge), j, True

    def _steepness(self, slope: fmpz, edge: Sequence[fmpz]) -> fmpq:
        return fmpq(slope, sum(map(mul, map(abs, edge), self.game.units)))

    def _key_edge(self, group: int) -> list[Any]:
        """The direction in which a group's key falls behind the actions that tie with it."""
        tied = [e for e, c in zip(self.edges, self.conditions, strict=True) if c.group == group]
        return [-sum(entries) for entries in zip(*tied, strict=True)]

    def _exchange_key(self, j: int) -> None:
        group, action = self.conditions[j]
        self.edges[j], self.conditions[j] = (
            self._key_edge(group),
            _ActiveConstraint(group, self.keys[group]),
        )
        self._set_key(group, action)

    def _set_key(self, group: int, action: int) -> None:
        self.costs = list(map(add, self.costs, self._normal(_ActiveConstraint(group, action))))
        self.keys[group] = action

    def _normal(self, condition: _ActiveConstraint) -> list[int]:
        if condition.group == _NO_GROUP:
            return [int(law == condition.action) for law in range(len(self.costs))]
        group, key = self.groups[condition.group], self.keys[condition.group]
        own, keyed = (self.game.cost(group, a, group.points) for a in (condition.action, key))
        return list(map(sub, own, keyed))

    def _prior(self, with_noise: bool) -> list[fmpz]:
        prior = [self.scale * entry for entry in self.origin]
        for (group, action), edge in zip(self.conditions, self.edges, strict=True):
            if group == _NO_GROUP:
                level = self.floor
            else:
                level = fmpz(
                    with_noise * (self.noise[group][self.keys[group]] - self.noise[group][action])
                )
            if level:
                prior = [entry + level * step for entry, step in zip(prior, edge, strict=True)]
        return prior

    def _losses(self, prior: Sequence[fmpz]) -> list[list[fmpz]]:
        """The posterior loss of each action on each group, up to one factor."""
        weighted = [
            [q * entry for entry in row] for q, row in zip(prior, self.game.loss, strict=True)
        ]
        table: list[list[fmpz]] = (self.masses * fmpz_mat(weighted)).tolist()
        return table

    def _top_of_edge(self, j: int) -> _ActiveConstraint | None:
        """Walk along edge j, changing keys, and return the condition at which the climb ends."""
        prior, edge, det = self._prior(True), self.edges[j], self.det
        losses, rates = self._losses(prior), self._losses(edge)
        # Fractions over at most g differ by 1/g^2, so this many binary places keep their order.
        places = 2 * max(rate.bit_length() for row in (*rates, edge) for rate in row) + 2

        def next_tie(x: int) -> tuple[fmpz, int, int] | None:
            """The distance at which another action catches up with the key of group x."""
            loss, rate, noise, key = losses[x], rates[x], self.noise[x], self.keys[x]
            nearest = None
            for a in self.groups[x].actions:
                if (gain := rate[key] - rate[a]) > 0:
                    gap = loss[a] - loss[key] + det * (noise[a] - noise[key])
                    if nearest is None or gap * nearest[1] < nearest[0] * gain:
                        nearest = gap, gain, a
            return nearest and ((nearest[0] << places) // nearest[1], x, nearest[2])

        ahead = list(filter(None, map(next_tie, range(len(self.groups)))))
        ahead += [
            ((mass - det * self.floor << places) // -step, _NO_GROUP, law)
            for law, (mass, step) in enumerate(zip(prior, edge, strict=True))
            if step < 0
        ]
        heapify(ahead)
        if ahead[0][0] <= 0:
            return None
        held = {_NO_GROUP, *(c.group for other, c in enumerate(self.conditions) if other != j)}
        slope = self._slope(edge)
        while True:
            _, x, action = heappop(ahead)
            if x in held or (slope := slope - rates[x][self.keys[x]] + rates[x][action]) <= 0:
                return _ActiveConstraint(x, action)
            self._set_key(x, action)
            if tie := next_tie(x):
                heappush(ahead, tie)

    def _pivot(self, j: int, entering: _ActiveConstraint) -> None:
        """Replace condition j. The division is exact, as in Bareiss's elimination."""
        normal = self._normal(entering)
        along = [-entry for entry in self.edges[j]]  # the entering condition fails backwards
        det = sum(map(mul, normal, along), fmpz(0))

        def updated(column: Sequence[fmpz]) -> list[fmpz]:
            excess = sum(map(mul, normal, column))
            return [(det * x - excess * y) // self.det for x, y in zip(column, along, strict=True)]

        self.origin, self.edges = updated(self.origin), list(map(updated, self.edges))
        self.edges[j], self.conditions[j], self.det = along, entering, det

    def _holds_without_noise(self) -> bool:
        prior = self._prior(False)
        return min(prior) >= self.det * self.floor and all(
            losses[key] <= losses[action]
            for group, key, losses in zip(self.groups, self.keys, self._losses(prior), strict=True)
            for action in group.actions
        )

    def _saddle(self) -> Saddle:
        types = list(self.game.groups)
        mixtures: dict[int, dict[int, fmpq]] = {}
        for (group, action), edge in zip(self.conditions, self.edges, strict=True):
            if group != _NO_GROUP and (chance := fmpq(-self._slope(edge), self.det)):
                mixture = mixtures.setdefault(types[group], {self.keys[group]: fmpq(1)})
                mixture[action] = chance
                mixture[self.keys[group]] -= chance
        value = fmpq(self._slope(self.origin), self.det)
        return Saddle(value, self._prior(False), dict(zip(types, self.keys, strict=True)), mixtures)
