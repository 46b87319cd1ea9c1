"""Sums over all paths of a chain, by powers of a matrix whose entries may be of any kind."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from exactrisk.exact.budget import deadline

T = TypeVar("T")


def carried(
    vector: Sequence[T],
    matrix: Sequence[Sequence[T]],
    steps: int,
    dot: Callable[[Sequence[T], Sequence[T]], T],
) -> Sequence[T]:
    """vector * matrix^steps. The matrix is squared for as long as that saves work."""
    end = deadline()

    def times(row: Sequence[T]) -> list[T]:
        end.check()
        return [dot(row, column) for column in zip(*matrix, strict=True)]

    while steps:
        if steps % 2 or steps <= 2 * len(matrix):
            vector, steps = times(vector), steps - 1
        else:
            matrix, steps = [times(row) for row in matrix], steps // 2
    return vector
