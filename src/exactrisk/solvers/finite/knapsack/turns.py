"""Running several strategies on one search, since none of them wins on every kind of problem."""

from __future__ import annotations

from exactrisk.solvers.finite.knapsack.beam import widening_beam
from exactrisk.solvers.finite.knapsack.cardinality import bound_by_cardinality
from exactrisk.solvers.finite.knapsack.core import meet_in_the_middle
from exactrisk.solvers.finite.knapsack.state import Search, Steps

_TURN = 5_000
_FAVOUR = 5


def solve(search: Search, *preferred: Steps) -> Steps:
    """Let the strategies take turns until the search is finished, or all of them give up.

    Most of the work goes to those preferred and to the one that last narrowed the gap. Work is
    counted and not timed, so that a problem gets the same optimum on every run.
    """
    if search.finished():
        return
    yield from search.price()
    general = meet_in_the_middle(search), widening_beam(search), bound_by_cardinality(search)
    charged = dict.fromkeys([*general, *preferred], 0)
    favourite = None
    while charged and not search.finished():
        strategy, turn = min(charged, key=charged.__getitem__), 0
        gap = search.value - search.bound
        for work in strategy:
            turn += work
            if turn >= _TURN or search.finished():
                favourite = strategy if search.value - search.bound < gap else favourite
                charged[strategy] += turn if strategy in (favourite, *preferred) else turn * _FAVOUR
                break
        else:
            del charged[strategy]
        yield turn
