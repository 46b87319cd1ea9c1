"""The order of ratios gain/cost, on which Neyman-Pearson rules and knapsack bounds rest."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cmp_to_key
from itertools import groupby
from math import frexp, inf
from typing import Any


def ratio_classes(gains: Sequence[Any], costs: Sequence[Any]) -> list[list[int]]:
    """The indices by falling gain/cost, with equal ratios grouped and each group rising.

    Cost 0 comes first and 0/0 is left out. The weights are non-negative: ints of any length,
    or any other numbers that have `*` and `<`, among themselves and with 0.
    """
    if {*map(type, gains), *map(type, costs)} <= {int}:
        return _integer_classes(gains, costs)
    present = [i for i, pair in enumerate(zip(gains, costs, strict=True)) if _is_present(*pair)]
    return _cross_multiplied(present, gains, costs)


def _is_present(gain: Any, cost: Any) -> bool:
    return bool(0 < gain or 0 < cost)  # noqa: SIM300


def _integer_classes(gains: Sequence[int], costs: Sequence[int]) -> list[list[int]]:
    """Rounding is monotone, so floats that differ are in the true order. The rest are settled."""
    rounded = _rounded_ratios(gains, costs)
    order = sorted(range(len(rounded)), key=rounded.__getitem__, reverse=True)
    while order and rounded[order[-1]] == -inf:
        order.pop()
    if len(set(rounded)) == len(rounded):
        return [[i] for i in order]
    classes = []
    for _, run in groupby(order, rounded.__getitem__):
        close = list(run)
        if len(close) == 1:
            classes.append(close)
        else:
            classes += _cross_multiplied(close, gains, costs)
    return classes


def _rounded_ratios(gains: Sequence[int], costs: Sequence[int]) -> list[float]:
    """Floats that never fall as the ratio rises, with -inf for 0/0 alone."""
    pairs = zip(gains, costs, strict=True)
    if max(gains, default=0).bit_length() < 1000 > max(costs, default=0).bit_length():
        # Python rounds the quotient of two ints correctly, however long they are.
        return [gain / cost if cost else inf if gain else -inf for gain, cost in pairs]
    return [_magnitude(gain, cost) for gain, cost in pairs]


def _magnitude(gain: int, cost: int) -> float:
    """Exponent plus mantissa of the rounded ratio, which itself may be beyond a float's range."""
    if not cost:
        return inf if gain else -inf
    if not gain:
        return -1e300
    shift = gain.bit_length() - cost.bit_length()
    if -1000 < shift < 1000:
        mantissa, exponent = frexp(gain / cost)
        return exponent + mantissa
    mantissa, exponent = frexp(gain / (cost << shift) if shift > 0 else (gain << -shift) / cost)
    return (exponent + shift) + mantissa


def _cross_multiplied(
    indices: list[int], gains: Sequence[Any], costs: Sequence[Any]
) -> list[list[int]]:
    def compare(i: int, j: int) -> int:
        left, right = gains[i] * costs[j], gains[j] * costs[i]
        return -1 if right < left else 1 if left < right else 0

    key = cmp_to_key(compare)
    return [list(tied) for _, tied in groupby(sorted(indices, key=key), key)]
