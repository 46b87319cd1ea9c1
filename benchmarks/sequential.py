"""Sequential rules, beside a recursion in Fractions over the counts of the outcomes."""

from collections import defaultdict
from fractions import Fraction
from functools import partial

import exactrisk as er
from benchmarks.timing import Job, Timed

EPS = Fraction(1, 20)
COINS = [Fraction(1, 2), Fraction(1, 2)], [Fraction(9, 20), Fraction(11, 20)]
AKAIKE = [Fraction(k, 10) for k in (2, 2, 6)], [Fraction(k, 10) for k in (1, 4, 5)]


def errors(laws, horizon):
    rule = er.sprt(er.problem(*laws), eps=EPS, horizon=horizon)
    return rule.error1, rule.error2


def errors_by_counts(laws, horizon):
    """Each vector of counts that has not stopped holds its probability under both laws."""
    alive = {(0,) * len(laws[0]): (Fraction(1), Fraction(1))}
    error1 = error2 = Fraction(0)
    for n in range(1, horizon + 1):
        reached = defaultdict(lambda: (0, 0))
        for counts, (p1, p2) in alive.items():
            for i, (f1, f2) in enumerate(zip(*laws, strict=True)):
                after = (*counts[:i], counts[i] + 1, *counts[i + 1 :])
                q1, q2 = reached[after]
                reached[after] = q1 + p1 * f1, q2 + p2 * f2
        alive = {}
        for counts, (p1, p2) in reached.items():
            if EPS * p1 >= p2 or (n == horizon and p1 >= p2):
                error2 += p2
            elif p1 <= EPS * p2 or n == horizon:
                error1 += p1
            else:
                alive[counts] = p1, p2
    return error1, error2


def long_horizon():
    laws = er.Bernoulli(0.5), er.Bernoulli(0.51)
    rule = er.sprt(er.problem(*laws), eps=EPS, horizon=10_000)
    results = [er.operating(rule, law) for law in laws]
    return [(each.accept, each.reject, each.mean_n, each.var_n) for each in results]


def normal_looks(on):
    rule = er.staged(range(1, 101), reject=1.96, on=on)
    return er.operating(rule, er.Normal(0, 1)).reject.enclose(12)


def beside_counts(name, laws, horizon, target):
    ours, peer = (partial(method, laws, horizon) for method in (errors, errors_by_counts))
    return Job(name, ours, peer, "a Fraction recursion over counts", target)


JOBS = [
    beside_counts("SPRT, Bernoulli 1/2 against 11/20, horizon 1,000, both laws", COINS, 1000, 100),
    beside_counts("SPRT, Akaike's pair, horizon 300, both laws", AKAIKE, 300, 25),
    Timed("SPRT, Bernoulli 1/2 against 51/100, horizon 10,000, both laws", long_horizon, 15),
    Timed("100 two-sided normal looks, 12 digits", partial(normal_looks, "abs_z"), 15),
    Timed("100 one-sided normal looks, 12 digits", partial(normal_looks, "z"), 15),
]
