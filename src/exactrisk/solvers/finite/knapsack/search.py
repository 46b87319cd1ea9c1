"""The two knapsack problems behind deterministic rules."""

from __future__ import annotations

from time import monotonic

from exactrisk.exact.budget import Deadline, progress
from exactrisk.exact.errors import InputError
from exactrisk.solvers.finite.knapsack.items import KnapsackItems, Selection
from exactrisk.solvers.finite.knapsack.runs import StandardForm
from exactrisk.solvers.finite.knapsack.state import Search
from exactrisk.solvers.finite.knapsack.ties import relax_ties
from exactrisk.solvers.finite.knapsack.turns import solve

_SECONDS_PER_REPORT = 1.0


def balance(items: KnapsackItems, missed: int, spent: int, deadline: Deadline) -> Selection:
    """Take copies of the items so that max(missed - their gain, spent + their cost) is least.

    If time or the memory set aside for the search runs out, the selection is the best one found,
    and its `bound` is a proved lower bound on the optimum.
    """
    return _optimum(StandardForm(items, missed, spent, balanced=True), deadline)


def pack(items: KnapsackItems, capacity: int, deadline: Deadline) -> Selection:
    """Take copies of the items so that their gain is greatest, at a cost of at most `capacity`.

    If time or the memory set aside for the search runs out, the selection is the best one found,
    and its `bound` is a proved upper bound on the optimum.
    """
    if capacity < 0:
        raise InputError("no selection fits a negative capacity")
    least = _optimum(StandardForm(items, 0, -capacity, balanced=False), deadline)
    return Selection(least.taken, -least.value, -least.bound)


def _optimum(form: StandardForm, deadline: Deadline) -> Selection:
    search = Search(form.problem)
    first_gap, reported = search.value - search.bound, monotonic()
    for _ in solve(search, relax_ties(search, form.ties)):
        if deadline.passed():
            break
        if monotonic() > reported + _SECONDS_PER_REPORT:
            closed = 100 - 100 * (search.value - search.bound) // first_gap
            progress(f"searching for the best deterministic rule: {closed}% of the gap is closed")
            reported = monotonic()
    return Selection(form.restore(search.conclude()), int(search.value), int(search.bound))
