"""Integers as products of independent parts, found without factoring the large ones.

Numbers that are pairwise coprime, and of which none is a perfect power, do as well as primes:
their logarithms are independent over the rationals, and so are the products of their roots.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from itertools import count

from flint import fmpz

from exactrisk.exact.rationals import SMALL_PRIMES

FACTORED_BITS = 48
SHELF_SIZE = 96


@dataclass
class _Shelf:
    """Some of the parts with their product, so that one gcd can pass over them all."""

    parts: list[fmpz] = field(default_factory=list)
    product: fmpz = field(default_factory=lambda: fmpz(1))


class CoprimeBase:
    """A growing set of independent parts."""

    def __init__(self) -> None:
        self.was_refined = False  # a part was split, so earlier answers are right but coarse
        self._shelves = [_Shelf()]
        self._parts: set[int] = set()
        self._splits: dict[int, list[tuple[int, int]]] = {}

    def factors(self, number: int) -> Counter[int]:
        """The parts of a positive integer, with their exponents."""
        pending = [(number, 1)]
        found: Counter[int] = Counter()
        while pending:
            piece, exponent = pending.pop()
            if piece in self._parts:
                found[piece] += exponent
            elif piece in self._splits:
                pending += [(part, exponent * times) for part, times in self._splits[piece]]
            elif piece > 1:
                self._admit(fmpz(piece))
                pending.append((piece, exponent))
        return found

    def _admit(self, number: fmpz) -> None:
        """Make the number a part, or split it, or split a part that shares a factor with it."""
        pieces = _evident_factors(number)
        if pieces != [(int(number), 1)]:
            self._splits[int(number)] = pieces
        elif (shared := self._sharing(number)) is None:
            if len(self._shelves[-1].parts) >= SHELF_SIZE:
                self._shelves.append(_Shelf())
            self._shelves[-1].parts.append(number)
            self._shelves[-1].product *= number
            self._parts.add(int(number))
        else:
            shelf, part = shared
            common = number.gcd(part)
            if common != number:
                self._splits[int(number)] = [(int(common), 1), (int(number // common), 1)]
            if common != part:
                shelf.parts.remove(part)
                shelf.product //= part
                self._parts.remove(int(part))
                self._splits[int(part)] = [(int(common), 1), (int(part // common), 1)]
                self.was_refined = True

    def _sharing(self, number: fmpz) -> tuple[_Shelf, fmpz] | None:
        for shelf in reversed(self._shelves):
            if number.gcd(shelf.product) > 1:
                return shelf, next(part for part in shelf.parts if number.gcd(part) > 1)
        return None


def _evident_factors(number: fmpz) -> list[tuple[int, int]]:
    if number.bit_length() <= FACTORED_BITS:
        return [(int(prime), times) for prime, times in number.factor()]
    small = number.gcd(SMALL_PRIMES)
    if small > 1:
        pieces = []
        for prime, _ in small.factor():
            number, times = _without(number, prime)
            pieces.append((int(prime), times))
        return [*pieces, (int(number), 1)]
    if number.is_perfect_power():
        degree = next(k for k in count(2) if number.root(k) ** k == number)
        return [(int(number.root(degree)), degree)]
    return [(int(number), 1)]


def _without(number: fmpz, divisor: fmpz) -> tuple[fmpz, int]:
    """Divide as often as possible, by repeated squares."""
    if number % divisor:
        return number, 0
    rest, pairs = _without(number // divisor, divisor * divisor)
    return (rest, 2 * pairs + 1) if rest % divisor else (rest // divisor, 2 * pairs + 2)
