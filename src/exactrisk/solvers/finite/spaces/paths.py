"""Dependent observations: Markov paths, grouped by type or taken one by one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import lcm, prod
from typing import Any

from flint import fmpz_mat

from exactrisk.exact.budget import in_time
from exactrisk.exact.errors import LimitError
from exactrisk.exact.limits import OUTCOMES
from exactrisk.exact.memory import remembered_property
from exactrisk.exact.printing import counted
from exactrisk.exact.rationals import choose
from exactrisk.laws.markov import MarkovLaw
from exactrisk.solvers.finite.arithmetic import Weight, powers
from exactrisk.solvers.finite.spaces.base import SampleIndices, SampleSpace
from exactrisk.solvers.finite.spaces.types import joint_total, multinomial
from exactrisk.terms.text import outcome_text

_GROUPING_STEPS = 200_000_000


class _Chains(SampleSpace):
    """The weights of Markov laws, with the transitions of each over one denominator."""

    def __init__(self, laws: Sequence[Any], n: int) -> None:
        super().__init__(laws, n)
        self._chains = [MarkovLaw.of(law) for law in laws]
        self._units = [lcm(*{row.total for row in chain.rows}) for chain in self._chains]
        pairs = zip(self._chains, self._units, strict=True)
        self.totals = [chain.start.total * joint_total(unit, n - 1) for chain, unit in pairs]

    def _moves(self, law: int) -> list[Sequence[Weight]]:
        unit = self._units[law]
        return [
            row.weights if row.total == unit else [w * (unit // row.total) for w in row.weights]
            for row in self._chains[law].rows
        ]


class Points(_Chains):
    """Every sample is a type of its own, in dictionary order."""

    fineness = 3
    subject = "the sample"

    def __init__(self, laws: Sequence[Any], n: int) -> None:
        self.size = point_count(laws, n)
        if self.size > OUTCOMES:
            raise LimitError(
                f"this needs a list of {counted(self.size, 'sample')}, "
                "more than the limit of 10 million"
            )
        super().__init__(laws, n)

    def _list_weights(self, law: int) -> Sequence[Weight]:
        weights, moves = self._chains[law].start.weights, self._moves(law)
        for _ in range(self.n - 1):
            weights = [w * move for i, w in enumerate(weights) for move in moves[i % len(moves)]]
        return weights

    def index_of(self, sample: SampleIndices) -> int:
        return sum(x * len(self.outcomes) ** place for place, x in enumerate(reversed(sample)))

    def sample_at(self, index: int) -> SampleIndices:
        return decoded(index, len(self.outcomes), self.n)

    def label(self, index: int) -> str:
        return f"({', '.join(outcome_text(self.outcomes[x]) for x in self.sample_at(index))})"


class ChainSpace(_Chains):
    """A type is a first state, and how often each transition occurs.

    Its key packs these as the digits of one number: the first state, and then in base n the
    count of each transition.
    """

    fineness = 2
    subject = "the first state with the table of transition counts"

    def __init__(self, laws: Sequence[Any], n: int) -> None:
        states = len(laws[0].outcomes)
        # The counts between the first and the last state leave states*(states - 1) free.
        most = states**2 * choose(n - 1 + states * (states - 1), n - 1)
        most = min(most, states ** min(n, most.bit_length()))
        if most > OUTCOMES or most * n > _GROUPING_STEPS:
            raise LimitError(
                f"{counted(n, 'observation')} of a chain with {counted(states, 'state')} have up "
                f"to {counted(most, 'type')}, more than can be listed"
            )
        super().__init__(laws, n)
        self._places = [
            [states * n ** (x * states + y) for y in range(states)] for x in range(states)
        ]
        self._types = self._grouped()
        self.size = len(self._types)

    def _grouped(self) -> list[tuple[int, int, int]]:
        """Each type's key, its number of paths, and the number of its first path."""
        states = len(self.outcomes)
        types = {x: [x, 1, x] for x in range(states)}  # the last state, the paths, the first path
        for _ in in_time(range(self.n - 1)):
            longer: dict[int, list[int]] = {}
            for key, (last, paths, first) in types.items():
                for y, place in enumerate(self._places[last]):
                    if known := longer.get(key + place):
                        known[1] += paths
                    else:
                        longer[key + place] = [y, paths, first * states + y]
            types = longer
        return [(key, paths, first) for key, (_, paths, first) in types.items()]

    def _transitions(self, key: int) -> dict[tuple[int, int], int]:
        return {
            (x, y): count
            for x, places in enumerate(self._places)
            for y, place in enumerate(places)
            if (count := key // place % self.n)
        }

    def _list_counts(self) -> Sequence[int]:
        return [paths for _, paths, _ in self._types]

    def _list_weights(self, law: int) -> Sequence[Weight]:
        start = self._chains[law].start.weights
        raised = [[powers(move, self.n) for move in row] for row in self._moves(law)]
        return [
            prod(
                (raised[x][y][count] for (x, y), count in self._transitions(key).items()),
                start=start[key % len(start)],
            )
            for key, _, _ in self._types
        ]

    @remembered_property
    def _indices(self) -> dict[int, int]:
        return {key: index for index, (key, _, _) in enumerate(self._types)}

    def index_of(self, sample: SampleIndices) -> int:
        return self._indices[sample[0] + sum(self._places[x][y] for x, y in pairwise(sample))]

    def sample_at(self, index: int) -> SampleIndices:
        return decoded(self._types[index][2], len(self.outcomes), self.n)

    def completions(self, index: int, start: SampleIndices) -> int:
        """The paths through the transitions that are left, by the count of their last exits."""
        whole = self.sample_at(index)
        left = Counter(pairwise(whole))
        left.subtract(pairwise(start))
        if start[0] != whole[0] or min(left.values(), default=0) < 0:
            return 0
        states = range(len(self.outcomes))
        exits = [[left[x, y] for y in states] for x in states]
        # The last exits from the other states form a tree that leads to the final state.
        others = [x for x in states if any(exits[x]) and x != whole[-1]]
        laplacian = [[sum(exits[x]) * (x == y) - exits[x][y] for y in others] for x in others]
        trees = int(fmpz_mat(laplacian).det()) if others else 1
        if any(map(any, exits)) and not any(exits[start[-1]]):
            return 0
        return prod(map(multinomial, exits)) * trees // prod(sum(exits[x]) for x in others)

    def label(self, index: int) -> str:
        key, states = self._types[index][0], range(len(self.outcomes))
        counts = self._transitions(key)
        table = [[counts.get((x, y), 0) for y in states] for x in states]
        return f"{self.outcomes[key % len(states)]} with {table}"


def point_count(laws: Sequence[Any], n: int) -> int:
    return joint_total(len(laws[0].outcomes), n)


def decoded(code: int, letters: int, length: int) -> list[int]:
    """The word with this number in dictionary order."""
    word = []
    for _ in range(length):
        code, letter = divmod(code, letters)
        word.append(letter)
    return word[::-1]
