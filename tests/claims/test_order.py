"""A verdict and its basis do not depend on what was checked before."""

import random
from textwrap import dedent

import pytest

from exactrisk.claims.builtins import parse
from exactrisk.claims.judge import Judge
from exactrisk.exact.budget import time_limit
from exactrisk.exact.errors import InputError

FILE = """
    let undefined = (for all x: sqrt(x) >= 0)
    let rooted = (for all x > 0: sqrt(x) > 0)
    let empty = (for all 1 < x < 0: x > 5)
    let c = 1/(sqrt(2) - 1)
    let third = minimax(problem(Uniform(0, 1), Uniform(0, 2))).risk
    let half(n) = floor(pi*n)/6
    let B = problem(Bernoulli(0.3), Bernoulli(0.6))
    let T = sprt(B, lower=exp(-1), upper=e, horizon=6)
    let W = sprt(problem(Normal(0, 1), Normal(1, 1)), lower=1/3, upper=3, horizon=3)
    let best = minimax(problem([0.2, 0.2, 0.6], [0.1, 0.4, 0.5]), rules="deterministic")
    claim: undefined
    claim: rooted
    claim: empty
    claim: for all a > 0: a > 0 and empty
    claim: for all a > 0: a + c > 2
    claim: c > 2
    claim: third = 1/3
    claim: half(1) = 1/2
    claim: T.error1 < 1
    claim: T.error1 > 0
    claim: operating(T, Bernoulli(0.5)).mean_n > 1
    claim: operating(T, Bernoulli(0.5)).accept < 1
    claim: decide(T, [1, 1, 1]).n = 2
    claim: W.error1 < 1/2
    claim: operating(W, Normal(1/2, 1)).accept > 0.1
    claim: operating(W, Normal(1/2, 1)).mean_n > 1
    claim: best.rule = {2}
    claim: best.risks = [0, 0]
    theorem "with a truth that has no value":
      given real a
      show a^2 >= 0 and undefined
    theorem "with a truth":
      given real a
      show a^2 >= 0 and rooted
    theorem "with a root":
      given real a
      show a^2 + c > 0
    theorem "with a solver":
      given real a
      show a^2 + third > 0
    theorem "with a function":
      given real a
      show a^2 + half(1) > 0
    theorem "with a sequential test":
      given real a
      show a^2 + T.error1 > 0
    theorem "with a compound risk":
      given real a
      show a^2 + compound_risk(B, 6, 1/3) > 0
"""


def judge_of(text):
    return Judge(parse("test.claims", dedent(text)))


def outcome(judge, index):
    try:
        found = judge.verdict(index)
    except InputError as error:
        return "error", error.cause
    return found.verdict, found.basis


def test_any_order_gives_what_each_claim_gets_alone():
    indices = range(len(judge_of(FILE).tasks))
    alone = [outcome(judge_of(FILE), index) for index in indices]
    assert [alone[i][0] for i in (0, 1, 2, 3, 18, 19)] == [
        *("error", "proved", "error", "error", "error", "proved")
    ]
    assert alone[20] == ("proved", "certificate")
    assert alone[24] == ("proved", "exact")  # the certificate trusts the solver
    for seed in range(5):
        judge, order = judge_of(FILE), random.Random(seed).sample(indices, len(indices))
        found = {index: outcome(judge, index) for index in order}
        assert [found[index] for index in indices] == alone


@pytest.mark.parametrize("truth", ["(for all integer 1 <= n <= 9: n > 0)", "(sqrt(2) > 1)"])
def test_what_ran_out_of_time_is_tried_again_with_more(truth):
    judge = judge_of(f"let L = {truth}\nlet M = L\nclaim: M")
    with time_limit(0):
        assert judge.verdict(0).verdict == "undecided"
    assert judge.verdict(0).verdict == "proved"


def test_what_ran_out_of_time_is_not_tried_again_with_none():
    doubling = "".join(f"let L{k + 1} = L{k} and L{k}\n" for k in range(60))
    with time_limit(0):
        found = judge_of(f"let L0 = (sqrt(2) > 1)\n{doubling}claim: L60").verdict(0)
    assert found.verdict == "undecided"
