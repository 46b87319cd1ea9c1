"""Finite problems beside their peers. Building the problem is part of each job."""

from fractions import Fraction
from functools import partial
from itertools import product
from math import comb, isclose
from random import Random

import lea
import pyscipopt
import z3

import exactrisk as er
from benchmarks.timing import Job, Timed

AKAIKE = [0.2, 0.2, 0.6], [0.1, 0.4, 0.5]
TIME_LIMIT = 60


def random_weights(laws, outcomes, low=1, high=10**6):
    random = Random(outcomes)
    return [[random.randint(low, high) for _ in range(outcomes)] for _ in range(laws)]


def close_weights(outcomes):
    """Two laws whose weights differ by at most 3 at each outcome."""
    random, [first] = Random(3), random_weights(1, outcomes, low=4)
    return first, [weight + random.randint(-3, 3) for weight in first]


def minimax(weights, *options, n=1):
    return er.minimax(er.problem(*map(er.counts, weights), n=n), *options).risk


def scip_minimax(weights):
    """The exact risk of the set that SCIP calls optimal."""
    first, second = weights
    model = pyscipopt.Model()
    model.hideOutput()
    chosen, risk = [model.addVar(vtype="B") for _ in first], model.addVar()
    inside = [
        pyscipopt.quicksum(w * x for w, x in zip(law, chosen, strict=True)) for law in weights
    ]
    model.addCons(sum(first) - inside[0] <= sum(first) * risk)
    model.addCons(inside[1] <= sum(second) * risk)
    model.setObjective(risk)
    model.optimize()
    taken = [model.getVal(x) > 0.5 for x in chosen]
    return larger_error(*map(masses, weights), taken)


def masses(weights):
    total = sum(weights)
    return [Fraction(weight, total) for weight in weights]


def larger_error(first, second, taken):
    error1 = sum(mass for mass, inside in zip(first, taken, strict=True) if not inside)
    return max(error1, sum(mass for mass, inside in zip(second, taken, strict=True) if inside))


def is_no_worse(ours, theirs):
    """SCIP works to a tolerance, so its set may be a little worse than the optimum."""
    return ours <= theirs and isclose(ours, theirs, rel_tol=1e-3)


def every_subset(weights):
    first, second = map(masses, weights)
    return min(larger_error(first, second, taken) for taken in product((0, 1), repeat=len(first)))


def bayes(laws, n):
    return er.bayes(er.problem(*laws, n=n), 0.5).risk


def lea_bayes(n):
    laws = [dict(lea.binom(n, Fraction(p, 10), "r").pmf_tuple()) for p in (3, 6)]
    return sum(min(law[k] for law in laws) for k in range(n + 1)) / 2


def bayes_over_types(n):
    laws = [[Fraction(str(mass)) for mass in law] for law in AKAIKE]
    return (
        sum(
            comb(n, i) * comb(n - i, j) * min(a**i * b**j * c ** (n - i - j) for a, b, c in laws)
            for i in range(n + 1)
            for j in range(n - i + 1)
        )
        / 2
    )


def z3_minimax(weights):
    solver, risk = z3.Optimize(), z3.Real("risk")
    chances = [z3.RealVector(f"p{x}", len(weights)) for x in range(len(weights[0]))]
    for lot in chances:
        solver.add(z3.Sum(lot) == 1, *(p >= 0 for p in lot))
    for i, law in enumerate(weights):
        right = z3.Sum([z3.Q(w, sum(law)) * lot[i] for w, lot in zip(law, chances, strict=True)])
        solver.add(1 - right <= risk)
    solver.minimize(risk)
    solver.check()
    return solver.model()[risk].as_fraction()


def bernoulli_minimax(n):
    problem = er.problem(er.Bernoulli(0.3), er.Bernoulli(0.6), n=n)
    return [er.minimax(problem, rules).risk for rules in ("ratio", "deterministic", "randomised")]


def beside_scip(name, weights, target):
    ours, peer = partial(minimax, weights, "deterministic"), partial(scip_minimax, weights)
    return Job(f"deterministic minimax, {name}", ours, peer, "SCIP", target, is_no_worse)


JOBS = [
    beside_scip("1,000 outcomes", random_weights(2, 1000), 50),
    Job(
        "deterministic minimax, 100,000 outcomes",
        partial(minimax, random_weights(2, 100_000), "deterministic"),
        partial(minimax, random_weights(2, 10_000), "deterministic"),
        "itself on 10,000",
        1 / 20,
        agree=lambda ours, theirs: isclose(ours, theirs, rel_tol=0.05),  # both are near 1/3
    ),
    beside_scip("40 close outcomes", close_weights(40), 10),
    beside_scip("100 close outcomes", close_weights(100), 10),
    Job(
        "every subset of 20 outcomes",
        partial(minimax, random_weights(2, 20), "deterministic", "enumerate"),
        partial(every_subset, random_weights(2, 20)),
        "itertools",
        1000,
    ),
    Timed(
        "deterministic minimax, Akaike's pair, n = 500",
        partial(minimax, [[2, 2, 6], [1, 4, 5]], "deterministic", n=500),
        TIME_LIMIT / 10,
    ),
    Job(
        "Bayes risk, Bernoulli, n = 1,000",
        lambda: bayes([er.Bernoulli(0.3), er.Bernoulli(0.6)], 1000),
        partial(lea_bayes, 1000),
        "lea",
        50,
    ),
    Job(
        "Bayes risk, 3 outcomes, n = 200",
        partial(bayes, AKAIKE, 200),
        partial(bayes_over_types, 200),
        "a Fraction sum",
        100,
    ),
    Job(
        "randomised minimax, 5 laws, 50 outcomes",
        partial(minimax, random_weights(5, 50)),
        partial(z3_minimax, random_weights(5, 50)),
        "z3",
        200,
    ),
    Timed(
        "all three minimax rules, Bernoulli, n = 100,000",
        partial(bernoulli_minimax, 100_000),
        TIME_LIMIT / 4,
    ),
    Timed(
        "randomised minimax, 10 laws, 500 outcomes",
        partial(minimax, random_weights(10, 500)),
        TIME_LIMIT / 4,
    ),
    Timed(
        "deterministic minimax, tied ratios, n = 100",
        partial(minimax, [[1, 2, 3, 4], [2, 4, 1, 3]], "deterministic", n=100),
        TIME_LIMIT / 4,
    ),
]
