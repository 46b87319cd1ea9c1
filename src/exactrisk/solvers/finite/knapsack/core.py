"""Meet in the middle, among the changes to the base that have the least penalties.

The changes come in bundles, which join one of two fronts by rising penalty. A front lists the
sums of subsets of its bundles. A selection is the base with one sum from each front. Left out are:

- A sum whose penalties exceed the slack. Penalties are never negative, so it cannot recover.
- A sum that misses no less and spends no less than another of its front. That other can take its
  place in any selection, since no later bundle depends on how a sum was made.
- Every further bundle, once the next one's penalty exceeds the slack. The search is then complete.

This wins where many items have much the same size.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from heapq import heappop, heappush
from typing import NamedTuple

from exactrisk.solvers.finite.knapsack.state import Search, Steps, bundle_sizes

_FRONT_BYTES = 64_000_000
_FIRST_BUNDLES = 120
_BATCH = 2**14


class Bundle(NamedTuple):
    """Some copies of an item, negative if the base gives them back."""

    penalty: int
    item: int
    copies: int


class Layout:
    """A sum of bundles as one int, which takes a third of the time and memory of a tuple.

    The fields, from the top: spent; missed, raised by `reach` to keep it positive; penalty; a bit
    for each bundle. Each has room for the total of two sums, and ints sort by the fields in turn.
    """

    def __init__(self, reach: int, slack: int, most_bundles: int) -> None:
        self.penalty_at = most_bundles
        self.missed_at = self.penalty_at + (2 * slack).bit_length()
        self.spent_at = self.missed_at + (4 * reach).bit_length()
        self.below_missed = (1 << self.missed_at) - 1
        self.missed_field = (1 << self.spent_at) - 1 - self.below_missed
        self.empty = reach << self.missed_at
        self.bits = 2 * self.spent_at - self.missed_at

    def pack(self, missed: int, spent: int, penalty: int) -> int:
        return int(
            (spent << self.spent_at) + (missed << self.missed_at) + (penalty << self.penalty_at)
        )


class Front:
    """Sums of bundles. The `sums` are undominated: as they rise they spend more and miss less."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.sums = [layout.empty]
        self.pending: list[int] = []  # not yet among the sums
        self.growing = self.sums  # all that could afford the last bundle, and what it made of them

    def __len__(self) -> int:
        return len(self.sums) + len(self.pending)

    def is_full(self) -> bool:
        return len(self) * (40 + self.layout.bits // 7) > _FRONT_BYTES

    def extend(self, bundle: int, spare: int) -> Steps:
        """Add the bundle to each sum whose penalty is at most `spare`, which never rises."""
        below_missed, limit = self.layout.below_missed, self.layout.pack(0, 0, spare + 1)
        growing, longer = [], []
        for batch in _batches(self.growing):
            able = [s for s in batch if s & below_missed < limit]
            growing += able
            longer += [s + bundle for s in able]
            yield len(batch) // 2
        self.growing = growing + longer
        self.pending += longer

    def absorb(self, slack: int) -> Steps:
        """Merge the pending sums, and keep those that are undominated and within the slack."""
        below_missed, missed_field = self.layout.below_missed, self.layout.missed_field
        kept, least, limit = [], missed_field + 1, self.layout.pack(0, 0, slack + 1)
        for batch in _batches(sorted(self.sums + self.pending)):
            for s in batch:
                if (missed := s & missed_field) < least and s & below_missed < limit:
                    least = missed
                    kept.append(s)
            yield len(batch)
        self.sums, self.growing, self.pending = kept, kept, []


def _batches(sums: list[int]) -> Iterator[list[int]]:
    return (sums[start : start + _BATCH] for start in range(0, len(sums), _BATCH))


def meet_in_the_middle(search: Search) -> Steps:
    """Search until the optimum is proved, or the fronts outgrow their memory."""
    # Each bundle lengthens every sum, so a few are tried before many.
    most_bundles = _FIRST_BUNDLES
    search.prove_penalty(0)
    while not search.finished():
        meeting = FrontPair(search, most_bundles)
        for work in meeting.run():
            yield work * (1 + meeting.layout.bits // 1000)
        if len(meeting.bundles) < most_bundles:
            return
        most_bundles *= 8


class FrontPair:
    """Two fronts that share out the first `most_bundles` of the bundles."""

    def __init__(self, search: Search, most_bundles: int) -> None:
        problem = search.problem
        self.search, self.most_bundles, self.items = search, most_bundles, search.free_items()
        reach = sum([problem.counts[i] * problem.gains[i] for i in self.items])
        self.layout = Layout(int(reach), int(search.slack()), most_bundles)
        self.fronts = Front(self.layout), Front(self.layout)
        self.bundles: list[Bundle] = []
        self.joined = [0, 0]  # each front's sums of the bundles before this one have been joined

    def run(self) -> Steps:
        search, problem = self.search, self.search.problem
        untried = search.slack() + 1  # the least penalty of a bundle that is left out
        for bundle in _bundles(search, self.items):
            side = int(len(self.fronts[1]) < len(self.fronts[0]))
            front, spare = self.fronts[side], search.slack() - bundle.penalty
            if spare < 0 or len(self.bundles) == self.most_bundles or front.is_full():
                untried = bundle.penalty
                break
            gain, cost = (
                bundle.copies * problem.gains[bundle.item],
                bundle.copies * problem.costs[bundle.item],
            )
            packed = self.layout.pack(-gain, cost, bundle.penalty) + (1 << len(self.bundles))
            self.bundles.append(bundle)
            yield from front.extend(packed, spare)
            if 2 * len(front.pending) >= len(front.sums):
                yield from self._join(side)
        yield from self._join(0)
        yield from self._join(1)
        search.prove_penalty(untried)

    def _join(self, side: int) -> Steps:
        """Absorb a front's pending sums, and give each its best partner from the other front."""
        front, partners = self.fronts[side], self.fronts[1 - side].sums
        if not front.pending:
            return
        yield from front.absorb(self.search.slack())
        new_bundles = (1 << len(self.bundles)) - (1 << self.joined[side])
        self.joined[side] = len(self.bundles)
        spent_field, missed_field = -1 << self.layout.spent_at, self.layout.missed_field
        for batch in _batches(front.sums):
            too_spent, too_missed = self._limits()
            for s in batch:
                # Of the partners that spend little enough, the last misses least.
                while (
                    s & new_bundles
                    and (place := bisect_left(partners, too_spent - (s & spent_field)))
                    and (both := s + partners[place - 1]) & missed_field < too_missed
                ):
                    self._offer(both)
                    too_spent, too_missed = self._limits()
            yield 2 * len(batch)

    def _limits(self) -> tuple[int, int]:
        """The least spent and the least missed that put a pair of sums outside the corner."""
        search, layout = self.search, self.layout
        missed, spent = search.corner[0] - search.missed, search.corner[1] - search.spent
        return layout.pack(0, spent + 1, 0), layout.pack(missed + 1, 0, 0) + 2 * layout.empty

    def _offer(self, both: int) -> None:
        search, layout = self.search, self.layout
        missed = (both & layout.missed_field) - 2 * layout.empty >> layout.missed_at
        chosen = both & (1 << layout.penalty_at) - 1
        recipe = partial(_taken, search, self.bundles, chosen)
        search.offer(search.missed + missed, search.spent + (both >> layout.spent_at), recipe)


def _taken(search: Search, bundles: list[Bundle], chosen: int) -> list[int]:
    taken = search.base()
    for k, bundle in enumerate(bundles):
        taken[bundle.item] += bundle.copies * (chosen >> k & 1)
    return taken


def _bundles(search: Search, items: list[int]) -> Iterator[Bundle]:
    """The bundles of these items, by rising penalty and then by rising number of copies."""
    # Among equal penalties, the distance from the critical item alternates taking and giving back.
    items = sorted(items, key=lambda i: abs(i - search.critical))
    items.sort(key=search.penalties.__getitem__)
    later: list[tuple[int, int, Bundle, Iterator[Bundle]]] = []

    def queue_next(bundles: Iterator[Bundle]) -> None:
        if bundle := next(bundles, None):
            heappush(later, (bundle.penalty, abs(bundle.copies), bundle, bundles))

    def queued_below(penalty: int) -> Iterator[Bundle]:
        while later and later[0][0] < penalty:
            *_, bundle, bundles = heappop(later)
            yield bundle
            queue_next(bundles)

    for item in items:
        penalty, held = search.penalties[item], search.held(item)
        yield from queued_below(penalty)
        for sign, spare in (-1, held), (1, search.problem.counts[item] - held):
            if spare:
                bundles = _bundles_of(item, penalty, sign, spare)
                yield next(bundles)
                queue_next(bundles)
    yield from queued_below(search.slack() + 1)


def _bundles_of(item: int, penalty: int, sign: int, spare: int) -> Iterator[Bundle]:
    return (Bundle(copies * penalty, item, sign * copies) for copies in bundle_sizes(spare))
