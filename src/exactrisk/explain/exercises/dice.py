"""Seeded draws. They come from SHA-256, since `random` may change between Python versions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from hashlib import sha256
from itertools import pairwise
from typing import TypeVar

T = TypeVar("T")


class Dice:
    def __init__(self, *key: object) -> None:
        self._state = "\0".join(map(str, key)).encode("utf-8", "surrogatepass")

    def below(self, count: int) -> int:
        self._state = sha256(self._state).digest()
        return int.from_bytes(self._state) % count

    def between(self, low: int, high: int) -> int:
        """Both ends are included."""
        return low + self.below(high - low + 1)

    def choice(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def sample(self, options: Iterable[T], count: int) -> list[T]:
        left = list(options)
        return [left.pop(self.below(len(left))) for _ in range(count)]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return self.sample(items, len(items))

    def share(self, *denominators: int) -> Fraction:
        """A fraction strictly between 0 and 1, over one of these denominators."""
        denominator = self.choice(denominators)
        return Fraction(self.between(1, denominator - 1), denominator)

    def parts(self, whole: int, count: int) -> list[int]:
        """Some positive whole numbers that add up to `whole`."""
        cuts = sorted(self.sample(range(1, whole), count - 1))
        return [right - left for left, right in pairwise([0, *cuts, whole])]

    def masses(self, outcomes: int, denominator: int) -> list[Fraction]:
        return [Fraction(part, denominator) for part in self.parts(denominator, outcomes)]
