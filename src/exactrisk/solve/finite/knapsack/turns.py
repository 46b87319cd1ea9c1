"""Running several strategies on one search, since none of them wins on every kind of problem."""

from __future__ import annotations

from exactrisk.solve.finite.knapsack.beam import widening_beam
from exactrisk.solve.finite.knapsack.core import meet_in_the_middle
from exactrisk.solve.finite.knapsack.state import Search, Steps

_TURN = 5_000
_FAVOUR = 5


def solve(search: Search, *others: Steps) -> Steps:
    """Let the strategies take turns until the search is finished, or all of them give up.

    The one that last found a better selection gets most of the work. Work is counted and not
    timed, so that a problem gets the same optimum on every run.
    """
    if search.finished():
        return
    yield from search.price()
    charged = dict.fromkeys([meet_in_the_middle(search), widening_beam(search), *others], 0)
    favourite = None
    while charged and not search.finished():
        strategy, turn, value = min(charged, key=charged.__getitem__), 0, search.value
        for work in strategy:
            turn += work
            if turn >= _TURN or search.finished():
                favourite = strategy if search.value < value else favourite
                charged[strategy] += turn if strategy is favourite else turn * _FAVOUR
                break
        else:
            del charged[strategy]
        yield turn
