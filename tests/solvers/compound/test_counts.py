"""The plug-in rule for laws on the integers, against a sum over all samples."""

import numpy
import pytest
from scipy import stats

import exactrisk as er


@pytest.mark.parametrize(
    "laws",
    [
        (stats.poisson(1), stats.poisson(3)),
        (stats.nbinom(2, 0.5, loc=-1), stats.nbinom(2, 0.75, loc=-1)),
        (stats.geom(0.5), stats.geom(0.75)),
    ],
)
@pytest.mark.parametrize("firsts", [0, 1, 3])
def test_three_components(laws, firsts):
    truth, costs = [0] * firsts + [1] * (3 - firsts), (2, 1)
    counts = numpy.meshgrid(*[numpy.arange(45) + laws[0].support()[0]] * 3, sparse=True)
    chance = numpy.prod(
        numpy.broadcast_arrays(*(laws[t].pmf(x) for t, x in zip(truth, counts, strict=True))), 0
    )
    first, second = (law.mean() for law in laws)
    p = numpy.clip((sum(counts) / 3 - second) / (first - second), 0, 1)
    risk = 0
    for law, x in zip(truth, counts, strict=True):
        is_first = p * costs[0] * laws[0].pmf(x) >= (1 - p) * costs[1] * laws[1].pmf(x) * (1 - 1e-9)
        risk += costs[law] * (chance * (is_first == law)).sum() / 3
    problem = er.problem(*laws, loss=[[0, costs[0]], [costs[1], 0]])
    assert float(er.compound_risk(problem, 3, f"{firsts}/3")) == pytest.approx(risk, abs=1e-9)


def test_data_are_decided_by_the_estimated_share():
    problem = er.problem(er.Poisson(1), er.Poisson(3))
    assert er.compound_decide(problem, [0, 1, 2, 5]) == [1, 1, 2, 2]
    assert er.compound_decide(problem, [0, 9]) == [2, 2]
