"""A sample space cut into types, and the questions that the solvers ask of it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from operator import add, mul, sub
from typing import Any, ClassVar, TypeAlias

from exactrisk.exact.budget import in_time
from exactrisk.exact.errors import InputError, LimitError
from exactrisk.exact.memory import remembered_property
from exactrisk.exact.printing import counted, shortened
from exactrisk.laws.outcomes import Outcome
from exactrisk.solvers.finite.arithmetic import Weight, are_rational, cleared, dot, working
from exactrisk.solvers.finite.ratio_order import ratio_order
from exactrisk.terms.text import outcome_text

SampleIndices: TypeAlias = Sequence[int]  # each observation as its position among the outcomes

# Where a type lies when a*f1 is compared with b*f2. NULL is a tie because both densities are 0.
ABOVE, BELOW, TIED, NULL = range(4)

LISTING_BYTES = 700_000_000
_BYTES_PER_INT = 40
_BYTES_PER_TYPE = 200


@dataclass(frozen=True)
class RatioClass:
    """A class of types with one ratio f1/f2. Each field is a pair of weights, under F1 and F2."""

    point: Sequence[Weight]  # of one sample point in the class
    above: Sequence[Weight]  # of all the types with a greater ratio
    tied: Sequence[Weight]  # of the whole class


class SampleSpace(ABC):
    """The samples of n observations, in types whose points no law tells apart.

    Type t holds counts[t] points, each with probability weights[i][t]/totals[i] under law i.
    How samples are grouped and ordered does not depend on the laws.
    """

    # Of two spaces for one problem, each type of the finer lies within a type of the other.
    fineness: ClassVar[int]

    def __init__(self, laws: Sequence[Any], n: int) -> None:
        self.laws, self.n = laws, n
        self.outcomes: Sequence[Outcome] = laws[0].outcomes

    size: int
    totals: Sequence[int]
    subject: str  # what the labels are, such as "the total"

    def _list_counts(self) -> Sequence[int]:
        return [1] * self.size

    @abstractmethod
    def _list_weights(self, law: int) -> Sequence[Weight]: ...

    @abstractmethod
    def index_of(self, sample: SampleIndices) -> int:
        """The type of a sample."""

    @abstractmethod
    def sample_at(self, index: int) -> SampleIndices:
        """The first sample of a type, in dictionary order."""

    @abstractmethod
    def label(self, index: int) -> str:
        """A type in a few signs, to follow `subject`."""

    def completions(self, index: int, start: SampleIndices) -> int:
        """How many samples of a type begin in this way."""
        raise NotImplementedError  # only a type of several points can be split

    @remembered_property
    def is_listable(self) -> bool:
        bits = max(total.bit_length() for total in self.totals)
        # A weight and a mass for each law, the count, and the places in the order of the ratios.
        needed = self.size * (2 * len(self.laws) * (_BYTES_PER_INT + bits // 8) + _BYTES_PER_TYPE)
        return self.n == 1 or needed <= LISTING_BYTES  # the laws of one observation are lists

    def check_listable(self) -> None:
        if not self.is_listable:
            raise LimitError(
                f"this needs a list of {counted(self.size, 'type')} of sample with their exact "
                f"probabilities, which would pass the limit of {LISTING_BYTES // 10**6} MB"
            )

    @remembered_property
    def counts(self) -> Sequence[int]:
        self.check_listable()
        return self._list_counts()

    @remembered_property
    def weights(self) -> list[Sequence[Weight]]:
        self.check_listable()
        return [self._list_weights(law) for law in range(len(self.laws))]

    @remembered_property
    def masses(self) -> list[Sequence[Weight]]:
        """The weight of each whole type, under each law."""
        if self.n == 1:
            return self.weights
        return [list(map(mul, self.counts, weights)) for weights in self.weights]

    @remembered_property
    def sums(self) -> Sequence[Any]:
        """The sum of the observations, for each type."""
        if any(isinstance(outcome, str) for outcome in self.outcomes):
            raise InputError("the outcomes are words, so they cannot be added or ordered")
        return self.outcomes if self.n == 1 else self._list_sums(self.outcomes)

    def _list_sums(self, values: Sequence[Any]) -> Sequence[Any]:
        return [sum(values[x] for x in self.sample_at(index)) for index in range(self.size)]

    def count(self, index: int) -> int:
        return self.counts[index]

    def is_single(self, index: int) -> bool:
        """Whether a type is known to hold one sample only."""
        return self.count(index) == 1

    def point(self, index: int) -> list[Weight]:
        """The weight of one point of a type, under each law."""
        return [weights[index] for weights in self.weights]

    def masses_by(self, choices: Sequence[int]) -> dict[int, list[Weight]]:
        """For each value among `choices`, the weight under each law of the types that have it."""
        found: dict[int, list[Weight]] = {}
        if isinstance(choices, bytes) and len(values := set(choices)) <= NULL + 1:
            for value in values:
                chosen = marks(choices, value)
                found[value] = [sum(compress(masses, chosen)) for masses in self.masses]
            return found
        found = {value: [0] * len(self.laws) for value in set(choices)}
        for law, masses in enumerate(self.masses):
            for value, mass in zip(choices, masses, strict=True):
                found[value][law] += mass
        return found

    def compared(self, a: Any, b: Any, laws: tuple[int, int] = (0, 1)) -> bytes:
        """For each type, whether a*f1 is ABOVE, BELOW or TIED with b*f2, or both are NULL."""
        a, b, first, second = working(a, b, *(self.totals[law] for law in laws))
        a, b = cleared(a / first, b / second)
        return self.sides(a, b, laws)

    def sides(self, a: Weight, b: Weight, laws: tuple[int, int] = (0, 1)) -> bytes:
        """The same as `compared`, for weights in place of densities."""
        pairs = zip(self.weights[laws[0]], self.weights[laws[1]], strict=True)
        return bytes([side(a, x, b, y) for x, y in pairs])

    def scores(self, columns: Sequence[Sequence[Weight]]) -> Iterator[list[Weight]]:
        """For each type and each column, the sum over the laws of its entry times the weight."""
        is_whole = all(map(are_rational, columns)) and all(law.is_rational for law in self.laws)
        for weights in in_time(zip(*self.weights, strict=True)):
            yield [sum(map(mul, c, weights)) if is_whole else dot(c, weights) for c in columns]

    def least(self, columns: Sequence[Sequence[Weight]]) -> list[int]:
        """For each type, the first column of least score."""
        return [min(range(len(columns)), key=own.__getitem__) for own in self.scores(columns)]

    def boundary(self, a: Weight, b: Weight, target: Weight) -> RatioClass:
        """The class at which a*(weight under F1) + b*(weight under F2) reaches the target.

        The classes are taken by falling f1/f2. If the target is never reached, it is the last.
        """
        order, ties = ratio_order(*self.weights)

        def weight(start: int, stop: int) -> list[Weight]:
            return [sum(map(masses.__getitem__, order[start:stop])) for masses in self.masses]

        place, last, before = 0, len(order) - 1, [0, 0]
        while place < last:  # bisect, without a list of partial sums as long as the masses
            middle = (place + last) // 2
            first, second = through = list(map(add, before, weight(place, middle + 1)))
            if a * first + b * second >= target:
                last = middle
            else:
                place, before = middle + 1, through
        tie = next((tie for tie in ties if tie.start <= place < tie.stop), slice(place, place + 1))
        above = list(map(sub, before, weight(tie.start, place)))
        return RatioClass(self.point(order[place]), above, weight(tie.start, tie.stop))


def side(a: Weight, x: Weight, b: Weight, y: Weight) -> int:
    left, right = a * x, b * y
    return ABOVE if left > right else BELOW if left < right else TIED if x or y else NULL


def marks(choices: bytes, *values: int) -> bytes:
    """1 where a choice is among the values, and 0 elsewhere."""
    table = bytearray(256)
    for value in values:
        table[value] = 1
    return choices.translate(table)


def positions(outcomes: Sequence[Any], named: Sequence[Any], owner: str) -> list[int]:
    """Where the named outcomes stand among all of them. Raises if one is unknown."""
    places = {outcome: place for place, outcome in enumerate(outcomes)}
    for outcome in named:
        if outcome not in places:
            known = shortened(", ".join(map(outcome_text, [*outcomes[:30], *outcomes[30:][-30:]])))
            raise InputError(
                f"{owner} names {outcome_text(outcome)}, which is not an outcome; "
                f"the outcomes are {known}"
            )
    return [places[outcome] for outcome in named]
