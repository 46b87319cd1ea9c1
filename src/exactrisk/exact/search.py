"""The search for the first integer at which something holds."""

from __future__ import annotations

import math
from collections.abc import Callable

from exactrisk.exact.budget import deadline


def first_integer(
    holds: Callable[[int], bool],
    low: int,
    high: float = math.inf,
    guess: Callable[[], int | None] | None = None,
) -> int:
    """The first k from `low` on where something holds that then stays true; or else `high`.

    The search doubles its stride, and then bisects. `guess` may propose a better trial, which
    bears on speed alone.
    """
    end, start, is_bracketed = deadline(), low, False
    while low < high:
        end.check()
        trial = (low + int(high)) // 2 if is_bracketed else 2 * low - start
        if guess and (better := guess()) is not None:
            trial = better
        trial = int(max(low, min(trial, high - 1)))
        if holds(trial):
            high, is_bracketed = trial, True
        else:
            low = trial + 1
    return low
