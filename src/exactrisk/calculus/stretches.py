"""Step functions on the line: neighbouring stretches, each with one value."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from exactrisk.terms.term import RELATIONS

T = TypeVar("T")
U = TypeVar("U")
T_co = TypeVar("T_co", covariant=True)
# Numbers compare by themselves, and terms by their Axis. Either may be infinite.
Point: TypeAlias = Any
PointOrder: TypeAlias = Callable[[str, Point, Point], bool]


class Stretch(NamedTuple, Generic[T_co]):
    """An interval and what holds on it.

    On the line its ends do not count; on the integers it has low, and not high.
    """

    low: Point
    high: Point
    value: T_co


Chart: TypeAlias = list[Stretch[int]]  # the sign of a function on each stretch


def _of_numbers(relation: str, left: Point, right: Point) -> bool:
    return bool(RELATIONS[relation](left, right))


def cut_at(
    points: Sequence[Point],
    values: Sequence[T],
    low: Point,
    high: Point,
    holds: PointOrder = _of_numbers,
) -> list[Stretch[T]]:
    """From low to high, the function that takes its next value at each of the rising points."""
    stretches: list[Stretch[T]] = []
    for point, value in zip(points, values, strict=False):
        if holds("<=", point, low):
            continue
        if holds(">=", point, high):
            return [*stretches, Stretch(low, high, value)]
        stretches.append(Stretch(low, point, value))
        low = point
    return [*stretches, Stretch(low, high, values[-1])]


def overlaid(
    functions: Sequence[Sequence[Stretch[Any]]], holds: PointOrder = _of_numbers
) -> list[Stretch[tuple[Any, ...]]]:
    """The values of several step functions on one interval, side by side."""
    places = [0] * len(functions)
    low = functions[0][0].low
    stretches: list[Stretch[tuple[Any, ...]]] = []
    while True:
        current = [function[place] for function, place in zip(functions, places, strict=True)]
        values = tuple(stretch.value for stretch in current)
        moving = [i for i, function in enumerate(functions) if places[i] + 1 < len(function)]
        if not moving:
            return [*stretches, Stretch(low, current[0].high, values)]
        first = moving[:1]
        for i in moving[1:]:
            if holds("<", current[i].high, current[first[0]].high):
                first = [i]
            elif holds("=", current[i].high, current[first[0]].high):
                first.append(i)
        stretches.append(Stretch(low, current[first[0]].high, values))
        low = stretches[-1].high
        for i in first:
            places[i] += 1


def mapped(stretches: Iterable[Stretch[T]], change: Callable[[T], U]) -> list[Stretch[U]]:
    return [Stretch(low, high, change(value)) for low, high, value in stretches]


def merged(stretches: Iterable[Stretch[Any]]) -> list[Stretch[Any]]:
    """The same step function, with equal neighbours joined."""
    joined: list[Stretch[Any]] = []
    for stretch in stretches:
        if joined and joined[-1].value == stretch.value:
            joined[-1] = joined[-1]._replace(high=stretch.high)
        else:
            joined.append(stretch)
    return joined
