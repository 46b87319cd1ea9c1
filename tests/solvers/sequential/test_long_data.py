import math
import random
from fractions import Fraction

import pytest

import exactrisk as er
from exactrisk.decisions.sequential import Zones

CHAIN = er.Markov([0.5, 0.5, 0], [[0.2, 0.4, 0.4], [0.5, 0, 0.5], [0.1, 0.3, 0.6]])
PAIRS = [
    ([0.2, 0.2, 0.6], [0.1, 0.4, 0.5]),
    ([0.25, 0.25, 0.5], [0.5, 0.25, 0.25]),  # meets its thresholds exactly
    ([0, 0.5, 0.5], [0, 0, 1]),
    ([0.5, 0.5, 0], [0, 0.5, 0.5]),
    (CHAIN, [0.3, 0.3, 0.4]),
]


def mass(law, previous, outcome):
    if law is CHAIN:
        law = CHAIN.initial if previous is None else CHAIN.transitions[previous - 1]
    return Fraction(str(law[outcome - 1]))


def by_definition(laws, data, group):
    first = second = 1
    for n, step in enumerate(zip([None, *data], data, strict=False), 1):
        first, second = first * mass(laws[0], *step), second * mass(laws[1], *step)
        if n % group == 0 and (first >= 8 * second or 8 * first <= second):
            ratio = first / second if second else math.inf if first else None
            return "F1" if first >= 8 * second else "F2", n, ratio
    return None


@pytest.mark.parametrize("laws", PAIRS)
def test_decisions_are_those_of_the_exact_likelihoods(laws):
    draw = random.Random(0)
    for group in [1, 3] * 20:
        data = [draw.randint(1, 3) for _ in range(300)]
        run = er.decide(er.sprt(er.problem(*laws), eps="1/8", group=group), data)
        found = run.decision, run.n, run.looks[-1].statistic
        assert (found if run.stopped else None) == by_definition(laws, data, group)


@pytest.mark.parametrize("family", [er.Poisson, lambda mean: er.Normal(mean, 1)])
def test_balls_decide_totals_as_terms_do(family, monkeypatch):
    draw = random.Random(0)
    rule = er.sprt(er.problem(family(2), family(1)), eps=er.exp(-2), horizon=6)
    samples = [[draw.randint(0, 3) for _ in range(6)] for _ in range(40)]
    quick = [repr(er.decide(rule, data)) for data in samples]
    monkeypatch.setattr(Zones, "evident_action", lambda *_: None)
    assert quick == [repr(er.decide(rule, data)) for data in samples]
