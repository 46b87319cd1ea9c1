"""A depth-first search for a deterministic rule within caps, pruned by many priors at once.

Under any prior, each point's action costs a *penalty* beyond its Bayes action, and a rule within
the caps has penalties that add up to at most that prior's *slack*. The sums for some hundreds of
priors lie side by side in the lanes of one long integer, so a step is a few operations. Penalties
are rounded down, which can only keep too much.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from operator import mul, sub
from random import Random

from exactrisk.solvers.finite.game import Assignment, Game

_PRIORS = 250
_SLACK_BITS = 20
_LANE_BYTES = 3
_TOP = 1 << 23  # stays set in a lane for as long as the penalties are within the slack
_STEPS_PER_TURN = 1_000


class Sweep:
    """A search within `caps`, the greatest cost under each law, which may fall as it goes on."""

    def __init__(self, game: Game, prior: Sequence[int], caps: Callable[[], Sequence[int]]) -> None:
        self._game, self._caps = game, caps
        self._priors = list(_priors_near(prior, game.units))
        heaviest_first = sorted(
            game.groups, key=lambda t: sum(map(mul, prior, game.groups[t].weights)), reverse=True
        )
        losses = {t: self._losses(t) for t in heaviest_first}
        least = {t: list(map(min, zip(*losses[t].values(), strict=True))) for t in losses}
        self._floors = [
            sum(game.groups[t].points * least[t][lane] for t in least)
            + sum(map(mul, q, game.spent))
            for lane, q in enumerate(self._priors)
        ]
        self._shifts = [max(0, slack.bit_length() - _SLACK_BITS) for slack in self._slacks()]
        self._points: list[tuple[int, list[tuple[int, int]]]] = []
        for t, by_action in losses.items():
            # The last is tried first, and the first lane is that of the given prior.
            actions = sorted(by_action, key=by_action.__getitem__, reverse=True)
            options = [(a, self._packed(list(map(sub, by_action[a], least[t])))) for a in actions]
            self._points += [(t, options)] * game.groups[t].points

    def _losses(self, index: int) -> dict[int, list[int]]:
        """The loss of each action on one point of a type, under each prior."""
        group = self._game.groups[index]
        costs = {action: self._game.cost(group, action, 1) for action in group.actions}
        return {a: [sum(map(mul, q, cost)) for q in self._priors] for a, cost in costs.items()}

    def _slacks(self) -> list[int]:
        caps, pairs = self._caps(), zip(self._priors, self._floors, strict=True)
        return [sum(map(mul, q, caps)) - floor for q, floor in pairs]

    def _packed(self, amounts: Sequence[int]) -> int:
        scaled = (
            min(x >> shift, 1 << _SLACK_BITS)
            for x, shift in zip(amounts, self._shifts, strict=True)
        )
        return int.from_bytes(b"".join(x.to_bytes(_LANE_BYTES) for x in scaled))

    def candidates(self) -> Iterator[list[Assignment] | None]:
        """Every rule within the caps, and a few near misses. None marks a pause."""
        tops = int.from_bytes(_TOP.to_bytes(_LANE_BYTES) * len(self._priors))
        points, chosen = self._points, [0] * len(self._points)
        # An entry has the points assigned, their penalties, and the last option.
        stack, caps = [(0, 0, -1)], None
        while stack:
            if caps is not self._caps():
                caps, slacks = self._caps(), self._slacks()
                if min(slacks) < 0:
                    return
                room = tops + self._packed(slacks)
            found = None
            for _ in range(_STEPS_PER_TURN):
                if not stack or found:
                    break
                depth, used, option = stack.pop()
                chosen[depth - 1] = option
                if depth == len(points):
                    found = [
                        Assignment(t, own[i][0], 1)
                        for (t, own), i in zip(points, chosen, strict=True)
                    ]
                    continue
                # The points of one type are alike, so they take their options in one order only.
                first = option if depth and points[depth - 1] is points[depth] else 0
                left, options = room - used, points[depth][1]
                for i in range(first, len(options)):
                    if (left - options[i][1]) & tops == tops:
                        stack.append((depth + 1, used + options[i][1], i))
            yield found


def _priors_near(prior: Sequence[int], units: Sequence[int]) -> Iterator[Sequence[int]]:
    """The prior itself, each law alone, and the prior with its masses disturbed or removed."""
    random, laws = Random(0), range(len(units))
    whole = sum(map(mul, prior, units))
    masses = [max(q * unit / whole, 0.1 / len(units)) for q, unit in zip(prior, units, strict=True)]
    yield prior
    yield from ([int(law == alone) for law in laws] for alone in laws)
    for _ in range(_PRIORS):
        spread, dropped = random.choice([0.05, 0.15, 0.4]), random.choice([0, 0.3, 0.5])
        factors = [(random.random() > dropped) * random.lognormvariate(0, spread) for _ in laws]
        yield [int(masses[law] * factors[law] * 2**16) * max(units) // units[law] for law in laws]
