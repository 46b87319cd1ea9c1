"""Each strategy alone against the listing of all selections, at every pause of its run."""

import pytest

from exactrisk.solvers.finite.knapsack import KnapsackItems, beam, cardinality, core, ties
from exactrisk.solvers.finite.knapsack.state import Search, bundle_sizes
from tests.solvers.finite.knapsack import cases as kinds
from tests.solvers.finite.knapsack.cases import KINDS, Case, cases

SEARCHED_KINDS = [kind for kind in KINDS if kind is not kinds.chain]


def run_alone(strategy, kind, number):
    """Check the bounds throughout. Count the cases that needed a search, and those it finished."""
    searched = finished = 0
    for case in cases(kind, number):
        form, optimum = case.form(), case.optimum()
        search = Search(form.problem)
        assert search.bound <= optimum <= search.value
        if not search.finished():
            list(search.price())
            for _ in strategy(search, form):
                assert search.bound <= optimum <= search.value
            searched += 1
            finished += search.finished()
        assert search.bound <= optimum <= search.value
        assert case.value_of(form.restore(search.recipe())) == search.value
    return searched, finished


def fronts(search, _):
    return core.meet_in_the_middle(search)


def widening_beam(search, _):
    return beam.widening_beam(search)


@pytest.mark.parametrize("kind", SEARCHED_KINDS)
@pytest.mark.parametrize("strategy", [fronts, widening_beam])
def test_a_strategy_proves_the_optimum_alone(strategy, kind):
    searched, finished = run_alone(strategy, kind, 200)
    assert finished == searched >= 30


@pytest.mark.parametrize("kind", SEARCHED_KINDS)
def test_fronts_that_start_again_with_more_bundles(kind, monkeypatch):
    monkeypatch.setattr(core, "_FIRST_BUNDLES", 2)
    monkeypatch.setattr(core, "_BATCH", 3)
    searched, finished = run_alone(fronts, kind, 60)
    assert finished == searched > 0


@pytest.mark.parametrize("kind", [kinds.nearly_equal, kinds.equal, kinds.correlated])
def test_fronts_out_of_memory_leave_true_bounds(kind, monkeypatch):
    monkeypatch.setattr(core, "_FRONT_BYTES", 200)
    searched, finished = run_alone(fronts, kind, 150)
    assert 0 < finished < searched


@pytest.mark.parametrize("kind", [kinds.nearly_equal, kinds.equal, kinds.correlated])
@pytest.mark.parametrize("memory", [0, 2000])
def test_a_beam_out_of_memory_leaves_true_bounds(kind, memory, monkeypatch):
    monkeypatch.setattr(beam, "_BEAM_BYTES", memory)
    searched, finished = run_alone(widening_beam, kind, 100)
    assert 0 < finished < searched


@pytest.mark.parametrize("kind", [kinds.tied, kinds.long_and_tied, kinds.equal, kinds.geometric])
def test_relaxed_ties_give_true_bounds_and_often_the_optimum(kind, monkeypatch):
    monkeypatch.setattr(ties, "_CROWDED_BITS", 0)
    searched, finished = run_alone(lambda s, form: ties.relax_ties(s, form.ties), kind, 300)
    assert 10 < finished < searched


@pytest.mark.parametrize("kind", SEARCHED_KINDS)
def test_the_bound_by_cardinality_is_true(kind, monkeypatch):
    monkeypatch.setattr(cardinality, "_FEES_TRIED", 20)
    searched, finished = run_alone(lambda s, _: cardinality.bound_by_cardinality(s), kind, 100)
    assert finished < searched


@pytest.mark.parametrize("smoothed", ["gains", "costs"])
def test_the_bound_by_cardinality_is_exact_for_a_law_and_its_smoothing(smoothed):
    weights = list(range(10, 30))
    laws = [weight + 7 for weight in weights], weights
    items = KnapsackItems(*(laws if smoothed == "gains" else laws[::-1]), [1] * 20)
    case = Case(items, 0, -205, False)
    search = Search(case.form().problem)
    split_bound = search.bound
    list(cardinality.bound_by_cardinality(search))
    assert split_bound < search.bound == case.optimum()


def test_bundles_rise_and_make_every_number_up_to_their_count():
    for count in range(70):
        bundles, sums = list(bundle_sizes(count)), {0}
        for bundle in bundles:
            sums |= {total + bundle for total in sums}
        assert bundles == sorted(bundles)
        assert sums == set(range(count + 1))


def test_a_chain_needs_no_search():
    searched, _ = run_alone(fronts, kinds.chain, 200)
    assert searched == 0
