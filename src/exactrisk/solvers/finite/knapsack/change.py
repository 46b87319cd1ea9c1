"""Exact change: copies of given sizes that add up to an amount.

Both methods are heuristics of bounded effort. What they find is right, but a failure proves
nothing.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator
from heapq import heapify, heappop, heappush, merge
from itertools import accumulate
from math import gcd
from operator import mul

from exactrisk.solvers.finite.knapsack.state import bundle_sizes

Attempt = Generator[int, None, list[int] | None]
"""Steps that end with the copies of each size, or with None."""

_DEAD_ENDS = 100
_DIFFERENCED_BITS = 2**26
_TABLE_BITS = 2**27


def make_change(sizes: list[int], counts: list[int], amount: int) -> Attempt:
    """Take at most counts[i] copies of sizes[i], for a total of `amount`."""
    sizes, counts, amount = list(map(int, sizes)), list(map(int, counts)), int(amount)
    total = sum(map(mul, sizes, counts))
    if amount in (0, total):
        return counts if amount else [0] * len(counts)
    many_copies = 2 * counts.count(1) < len(counts)
    if many_copies and (taken := (yield from by_congruences(sizes, counts, amount))):
        return taken
    bundles, bits = sum(map(int.bit_length, counts)), max(total.bit_length(), 64)
    # With many copies a failure is more likely a matter of congruence than of effort.
    for left in (16,) if many_copies else (12, 20, 28, 36):
        if bundles * bits > _DIFFERENCED_BITS or bits << left // 2 > _TABLE_BITS:
            break
        taken = yield from by_differences(sizes, counts, amount, left)
        if taken or bundles < left:
            return taken
    return None


def by_congruences(sizes: list[int], counts: list[int], amount: int) -> Attempt:
    """Largest first, leave the smaller sizes a multiple of their gcd, well within their total.

    This suits the many copies of products such as 2^a 3^b, whose gcd grows as they get fewer.
    """
    order = sorted(range(len(sizes)), key=sizes.__getitem__)
    totals = [0, *accumulate(sizes[i] * counts[i] for i in order)]
    units = [sizes[order[0]], *accumulate((sizes[i] for i in order), gcd)]

    def choices(k: int, amount: int) -> Iterator[int]:
        size, count, unit = sizes[order[k]], counts[order[k]], units[k + 1]
        low, high = max(0, -((totals[k] - amount) // size)), min(count, amount // size)
        share = (2 * amount * count // totals[k + 1] + 1) // 2
        share, step = max(low, min(high, share)), units[k] // unit
        below = share - (share - amount // unit * pow(size // unit, -1, step)) % step
        fewer, more = range(min(below, high), low - 1, -step), range(below + step, high + 1, step)
        return merge(fewer, more, key=lambda copies: abs(copies - share))

    if amount % units[-1]:
        return None
    taken, path, dead_ends = [0] * len(sizes), [(amount, choices(len(order) - 1, amount))], 0
    while path and dead_ends < _DEAD_ENDS:
        yield 40
        k, (amount, untried) = len(order) - len(path), path[-1]
        if (copies := next(untried, None)) is None:
            path.pop()
            dead_ends += 1
            continue
        taken[order[k]] = copies
        if k == 0:
            return taken
        amount -= copies * sizes[order[k]]
        path.append((amount, choices(k - 1, amount)))
    return None


def by_differences(sizes: list[int], counts: list[int], amount: int, left: int) -> Attempt:
    """Split the copies into two sides that differ by total - 2*amount (Karmarkar and Karp).

    The two largest numbers go to opposite sides and are replaced by their difference, until so few
    are `left` that all their splits can be tried. This suits many unrelated sizes.
    """
    bundles = [(i, copies) for i, count in enumerate(counts) for copies in bundle_sizes(count)]
    numbers = [sizes[i] * copies for i, copies in bundles]
    surplus = sum(numbers) - 2 * amount
    queue = [(-number, k) for k, number in enumerate([*numbers, abs(surplus)])]
    heapify(queue)
    opposites = []
    while len(queue) > left:
        (larger, k), (smaller, opposite) = heappop(queue), heappop(queue)
        heappush(queue, (larger - smaller, k))
        opposites.append((k, opposite))
        yield 10
    split = yield from _even_split([-number for number, _ in queue])
    if split is None:
        return None
    side = {k: split >> place & 1 for place, (_, k) in enumerate(queue)}
    for k, opposite in reversed(opposites):
        side[opposite] = 1 - side[k]
    taken, taken_side = [0] * len(counts), side[len(bundles)] ^ (surplus < 0)
    for k, (i, copies) in enumerate(bundles):
        taken[i] += copies * (side[k] == taken_side)
    return taken


def _even_split(numbers: list[int]) -> Generator[int, None, int | None]:
    """A subset, as bits, that holds half of the total. The total is even."""
    half, middle = sum(numbers) // 2, len(numbers) // 2
    first, wanted = [0], [half]
    for number in numbers[:middle]:
        first += [total + number for total in first]
        yield len(first) // 4
    for number in numbers[middle:]:
        wanted += [total - number for total in wanted]
        yield len(wanted) // 2
    for total in set(first).intersection(wanted):
        return first.index(total) | wanted.index(total) << middle
    return None
