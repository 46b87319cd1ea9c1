from exactrisk.solvers.finite.knapsack import KnapsackItems
from exactrisk.solvers.finite.knapsack.runs import StandardForm
from tests.solvers.finite.knapsack.cases import totals


def test_a_run_is_one_item_that_makes_every_multiple_of_its_unit():
    items = KnapsackItems([18, 3, 6, 3], [12, 2, 4, 2], [2, 1, 2, 1])
    form = StandardForm(items, 0, 0, balanced=True)
    assert (form.problem.gains, form.problem.costs, form.problem.counts) == ([3], [2], [18])
    for units in range(19):
        taken = form.restore([units])
        assert totals(items, taken) == (3 * units, 2 * units)
        assert all(t <= count for t, count in zip(taken, items.counts, strict=True))


def test_sizes_that_leave_a_gap_stay_apart_as_a_tie():
    form = StandardForm(KnapsackItems([1, 4, 9], [1, 4, 1], [2, 1, 1]), 0, 0, balanced=True)
    assert form.problem.counts == [1, 1, 2]
    assert form.ties == [range(1, 3)]


def test_what_is_free_is_taken_and_what_is_useless_is_not():
    form = StandardForm(
        KnapsackItems([5, 0, 0, 7], [0, 4, 0, 11], [2, 2, 2, 2]), 0, -10, balanced=False
    )
    assert (form.problem.counts, form.problem.missed) == ([], -10)
    assert form.restore([]) == [2, 0, 0, 0]
