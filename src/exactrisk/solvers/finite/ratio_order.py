"""The order of ratios gain/cost, on which Neyman-Pearson rules and knapsack bounds rest.

Floats propose the order. Correct rounding is monotone, so two ratios whose floats differ are in
their true order, and only those with equal floats need to be cross-multiplied.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cmp_to_key
from itertools import compress, count, groupby, islice
from math import frexp, gcd, inf
from operator import eq
from sys import float_info
from typing import Any

_FLOAT_BITS = 1000  # a ratio of ints no longer than this is within the range of floats


def ratio_classes(gains: Sequence[Any], costs: Sequence[Any]) -> list[list[int]]:
    """The indices by falling gain/cost, with equal ratios grouped and each group rising.

    Cost 0 comes first and 0/0 is left out. The weights are non-negative: ints of any length,
    or any other numbers that have `*` and `<`, among themselves and with 0.
    """
    order, ties = ratio_order(gains, costs)
    classes, done = [], 0
    for tie in ties:
        classes += [[i] for i in order[done : tie.start]]
        classes.append(order[tie])
        done = tie.stop
    return classes + [[i] for i in order[done:]]


def ratio_order(gains: Sequence[Any], costs: Sequence[Any]) -> tuple[list[int], list[slice]]:
    """The indices of `ratio_classes` in one list, and the slices of it that hold a tie."""
    if {*map(type, gains), *map(type, costs)} <= {int}:
        order, doubts = _proposed(gains, costs)
        settle = _settled
    else:
        pairs = enumerate(zip(gains, costs, strict=True))
        order = [i for i, (gain, cost) in pairs if 0 < gain or 0 < cost]  # noqa: SIM300
        doubts, settle = [slice(0, len(order))], _cross_multiplied
    ties = []
    for doubt in doubts:
        start = doubt.start
        for tied in settle(order[doubt], gains, costs):
            place = slice(start, start + len(tied))
            order[place], start = tied, place.stop
            if len(tied) > 1:
                ties.append(place)
    return order, ties


def _proposed(gains: Sequence[int], costs: Sequence[int]) -> tuple[list[int], list[slice]]:
    """The order of the rounded ratios, and the slices of it in which they are equal."""
    pairs = zip(gains, costs, strict=True)
    if max(max(gains, default=0), max(costs, default=0)).bit_length() <= _FLOAT_BITS:
        rounded = [gain / cost if cost else inf if gain else -inf for gain, cost in pairs]
    else:
        rounded = [_magnitude(gain, cost) for gain, cost in pairs]
    order = sorted(range(len(rounded)), key=rounded.__getitem__, reverse=True)
    while order and rounded[order[-1]] == -inf:
        order.pop()
    falling = [rounded[i] for i in order]
    doubts: list[slice] = []
    for k in compress(count(), map(eq, falling, islice(falling, 1, None))):
        start = doubts.pop().start if doubts and doubts[-1].stop > k else k
        doubts.append(slice(start, k + 2))
    return order, doubts


def _magnitude(gain: int, cost: int) -> float:
    """Exponent plus mantissa of the rounded ratio, which itself may be beyond a float's range."""
    if not cost:
        return inf if gain else -inf
    if not gain:
        return -float_info.max
    shift = gain.bit_length() - cost.bit_length()
    if abs(shift) < _FLOAT_BITS:
        mantissa, exponent = frexp(gain / cost)
        return exponent + mantissa
    mantissa, exponent = frexp(gain / (cost << shift) if shift > 0 else (gain << -shift) / cost)
    return (exponent + shift) + mantissa


def _settled(indices: list[int], gains: Sequence[int], costs: Sequence[int]) -> list[list[int]]:
    """The classes of equal ratio among types whose ratios are equal as floats.

    Equal floats nearly always mean one class, which its lowest terms confirm cheaply.
    """
    gain, cost = gains[indices[0]], costs[indices[0]]
    common = gcd(gain, cost)
    gain, cost = gain // common, cost // common
    if all(gains[i] * cost == costs[i] * gain for i in indices):
        return [indices]
    return _cross_multiplied(indices, gains, costs)


def _cross_multiplied(
    indices: list[int], gains: Sequence[Any], costs: Sequence[Any]
) -> list[list[int]]:
    """The classes of these indices, none of which is 0/0."""

    def compare(i: int, j: int) -> int:
        left, right = gains[i] * costs[j], gains[j] * costs[i]
        return -1 if right < left else 1 if left < right else 0

    key = cmp_to_key(compare)
    return [list(tied) for _, tied in groupby(sorted(indices, key=key), key)]
