"""Slow and obviously right: every sample point listed, every rule tried, and z3 for the rest."""

from fractions import Fraction
from itertools import pairwise, product
from math import prod

import z3

import exactrisk as er
from exactrisk.laws.markov import MarkovLaw


def random_law(random, outcomes, top=4):
    """Small weights, so that zeros, ties and equal laws are common."""
    weights = [random.randint(0, top) for _ in range(outcomes)]
    return er.counts(weights) if any(weights) else random_law(random, outcomes, top)


def random_chain(random, states):
    rows = [random_law(random, states, 3) for _ in range(states)]
    return er.Markov(random_law(random, states), rows)


def random_loss(random, laws, actions):
    entries = [-1, 0, 0, 1, 1, 2, 3, Fraction(1, 2)]
    return [[random.choice(entries) for _ in range(actions)] for _ in range(laws)]


def random_problem(random, laws=2, actions=2, most_rules=512):
    """Of every kind: one observation or several, chains, and any loss."""
    shapes = [(m, n) for m in range(1, 7) for n in (1, 2, 3) if actions ** (m**n) <= most_rules]
    outcomes, n = random.choice(shapes)
    make = random_chain if n > 1 and random.random() < 0.3 else random_law
    first = make(random, outcomes)
    others = [random.choice([make, random_law])(random, outcomes) for _ in range(laws - 1)]
    is_plain = laws == actions > 1 and random.random() < 0.4
    return er.problem(
        first, *others, n=n, loss=None if is_plain else random_loss(random, laws, actions)
    )


def samples(problem):
    return list(product(problem.laws[0].outcomes, repeat=problem.n))


def density(law, sample):
    if isinstance(law, MarkovLaw):
        moves = (law.transitions[x - 1][y - 1] for x, y in pairwise(sample))
        return law.initial[sample[0] - 1] * prod(moves)
    return prod(law.masses[list(law.outcomes).index(x)] for x in sample)


def densities(problem):
    """For each sample point, its probability under each law."""
    return [[density(law, sample) for law in problem.laws] for sample in samples(problem)]


def risks_of(problem, chances, table=None):
    """`chances` has the probability of each action at each sample point."""
    points = list(zip(table or densities(problem), chances, strict=True))
    return [
        sum(f[i] * p * loss for f, lot in points for p, loss in zip(lot, row, strict=True))
        for i, row in enumerate(problem.loss)
    ]


def applied(rule):
    return [rule.probabilities(list(sample)) for sample in samples(rule.problem)]


def deterministic_rules(problem):
    """Each rule's actions, and its risks."""
    rules = {(): [0] * len(problem.laws)}
    for f in densities(problem):
        rules = {
            (*actions, a): [
                r + x * row[a] for r, x, row in zip(risks, f, problem.loss, strict=True)
            ]
            for actions, risks in rules.items()
            for a in range(problem.actions)
        }
    return rules


def ratio_rules(problem):
    table = densities(problem)
    ratios = {f1 / f2 for f1, f2 in table if f2}
    levels = {0, *ratios, 1 + max(ratios)}
    sets = {tuple(int(f1 < a * f2) for f1, f2 in table) for a in levels} | {(1,) * len(table)}
    return {each: risks_of(problem, [(1 - a, a) for a in each], table) for each in sets}


def beats(first, second):
    return all(x <= y for x, y in zip(first, second, strict=True)) and first != second


def as_z3(value):
    return z3.Q(value.numerator, value.denominator)


class RandomisedRules:
    """All randomised rules of a problem, as z3's unknowns."""

    def __init__(self, problem):
        table = densities(problem)
        self.chances = [z3.RealVector(f"p{x}", problem.actions) for x in range(len(table))]
        self.facts = [z3.Sum(lot) == 1 for lot in self.chances]
        self.facts += [p >= 0 for lot in self.chances for p in lot]
        self.risks = [
            z3.Sum(
                [
                    as_z3(f[i] * loss) * p
                    for f, lot in zip(table, self.chances, strict=True)
                    for p, loss in zip(lot, row, strict=True)
                ]
            )
            for i, row in enumerate(problem.loss)
        ]

    def allow(self, *conditions):
        return is_possible(*self.facts, *conditions)


def is_possible(*conditions):
    solver = z3.SimpleSolver()
    solver.add(*conditions)
    return solver.check() == z3.sat


def differs(unknowns, values):
    return z3.Or([x != as_z3(value) for x, value in zip(unknowns, values, strict=True)])
