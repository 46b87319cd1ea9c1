"""Components with two finite laws: exact plug-in risks, through the law of the total."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from flint import fmpz

from exactrisk.exact.errors import InputError
from exactrisk.exact.memory import remembered_property
from exactrisk.exact.rationals import over_one_denominator, quotient
from exactrisk.numbers.number import Number, brief_list, number, number_text, tidied
from exactrisk.solvers.compound.cells import ComponentCell, Pair, polynomial
from exactrisk.solvers.compound.components import ComponentErrors, Components
from exactrisk.solvers.compound.powers import CountPolynomial, Power, expansion, whole_weight


@dataclass(frozen=True)
class CountLaws:
    """Two finite laws on whole numbers from 0, of which F1 has the greater mean."""

    pair: Pair
    values: tuple[int, ...]

    @remembered_property
    def cells(self) -> list[ComponentCell]:
        return self.pair.cells(self.values)

    def law(self, law: int) -> CountPolynomial:
        return polynomial(self.cells, law, (cell.total for cell in self.cells))

    def errors(self, others: Sequence[Power]) -> tuple[Fraction, Fraction]:
        """A component's error under each law, beside others whose totals have these laws."""
        cases = self.shortfalls(others)  # first, as it refuses what is too large
        whole = whole_weight(others)
        missed = sum(first * below for (first, _), below in cases)
        taken = sum(second * (whole - below) for (_, second), below in cases)
        wholes = self.pair.wholes
        return quotient(missed, wholes[0] * whole), quotient(taken, wholes[1] * whole)

    def shortfalls(self, others: Sequence[Power]) -> list[tuple[Sequence[Any], fmpz]]:
        """The weights of each cell, and that of the others' totals beside which it gets F2."""
        n = 1 + sum(times for _, times in others)
        high, low = (self.pair.size * _mean(self.values, weights) for weights in self.pair.weights)
        # The cut estimate reaches a threshold of 0 always, and any other when the uncut one does.
        needs = [
            math.ceil(n * (low + cell.threshold * (high - low))) - cell.total
            if cell.threshold
            else 0
            for cell in self.cells
        ]
        short = _weights_below(others, needs)
        return [(cell.weights, short[need]) for cell, need in zip(self.cells, needs, strict=True)]


def _mean(values: Sequence[Fraction | int], weights: Sequence[int]) -> Fraction:
    return Fraction(
        sum(x * weight for x, weight in zip(values, weights, strict=True)), sum(weights)
    )


def _weights_below(others: Sequence[Power], needs: Sequence[int]) -> dict[int, fmpz]:
    """The weight of the others' totals that fall short of each need."""
    waiting, below = sorted(set(needs), reverse=True), {}
    so_far = fmpz(0)
    for total, weight in expansion(others, "total"):
        while waiting and waiting[-1] <= total:
            below[waiting.pop()] = so_far
        if not waiting:
            break
        so_far += weight
    return below | dict.fromkeys(waiting, so_far)


@lru_cache(maxsize=512)
def counted_errors(totals: CountLaws, firsts: int, seconds: int) -> ComponentErrors:
    return totals.errors([(totals.law(0), firsts), (totals.law(1), seconds)])


@lru_cache(maxsize=64)
def drawn_errors(totals: CountLaws, n: int, p: Fraction) -> ComponentErrors:
    first, second = totals.law(0), totals.law(1)
    wholes = totals.pair.wholes
    mixed = {
        total: p * first.get(total, 0) / wholes[0] + (1 - p) * second.get(total, 0) / wholes[1]
        for total in {*first, *second}
    }
    weights, _ = over_one_denominator(mixed.values())
    return totals.errors([(dict(zip(mixed, weights, strict=True)), n - 1)])


@dataclass(frozen=True)
class FiniteComponents(Components):
    pair: Pair
    outcomes: Sequence[Fraction | int]

    @remembered_property
    def means(self) -> tuple[Fraction, Fraction]:
        first, second = (_mean(self.outcomes, weights) for weights in self.pair.weights)
        return first, second

    @remembered_property
    def totals(self) -> CountLaws:
        """The estimate of p is the same after any change of origin, unit and direction."""
        side = 1 if self.means[0] > self.means[1] else -1
        values, _ = over_one_denominator(side * outcome for outcome in self.outcomes)
        lowest = min(values)
        unit = math.gcd(*(value - lowest for value in values))
        return CountLaws(self.pair, tuple((value - lowest) // unit for value in values))

    def error(self, law: int, n: int, alike: int) -> Number:
        firsts = n - 1 - alike if law else alike
        return counted_errors(self.totals, firsts, n - 1 - firsts)[law]

    def error_parts(self, law: int, firsts: int, seconds: int) -> list[tuple[Fraction, Fraction]]:
        """For each cell, its probability and that of a wrong decision on it, beside such others."""
        others = [(self.totals.law(0), firsts), (self.totals.law(1), seconds)]
        whole = whole_weight(others)
        return [
            (
                quotient(own[law], self.pair.wholes[law]),
                quotient(whole - below if law else below, whole),
            )
            for own, below in self.totals.shortfalls(others)
        ]

    def drawn_errors(self, n: int, p: Number) -> ComponentErrors | None:
        return drawn_errors(self.totals, n, p) if isinstance(p, Fraction) else None

    @remembered_property
    def _weights_of(self) -> dict[Any, tuple[int, int]]:
        """The weights of each outcome that can occur."""
        rows = zip(self.outcomes, *self.pair.weights, strict=True)
        return {outcome: (first, second) for outcome, first, second in rows if first or second}

    def read_observation(self, value: Any, name: str) -> Number:
        read = tidied(number(value, name, any_float=True))
        if not isinstance(read, Fraction) or read not in self._weights_of:
            raise InputError(f"{name} is {number_text(read)}, which neither law can give")
        return read

    def decisions(self, samples: Sequence[Sequence[Number]], p: Number) -> list[int]:
        @cache
        def decision(*sample: Number) -> int:
            first, second = map(
                math.prod, zip(*map(self._weights_of.__getitem__, sample), strict=True)
            )
            if not (first or second):
                raise InputError(
                    f"neither law can give the observations {brief_list(sample)} together"
                )
            return 1 if p >= self.pair.threshold(first, second) else 2

        return [decision(*sample) for sample in samples]
