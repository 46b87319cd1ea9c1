"""Sequential rules straight from their definitions, by enumeration of paths."""

import math
from fractions import Fraction
from itertools import product

import exactrisk as er
from exactrisk.laws.markov import MarkovLaw


def random_masses(random, size, zeros=True):
    weights = [random.choice([0, 1, 1, 2, 2, 3, 4, 6][not zeros :]) for _ in range(size)]
    if not any(weights):
        return random_masses(random, size)
    return [Fraction(weight, sum(weights)) for weight in weights]


def random_law(random, size, markov=0.25, zeros=True):
    first, *rows = (random_masses(random, size, zeros) for _ in range(size + 1))
    return er.Markov(first, rows) if random.random() < markov else er.finite(first)


def likelihood(law, path):
    mass, table = Fraction(1), law.start if isinstance(law, MarkovLaw) else law
    for outcome in path:
        place = list(law.outcomes).index(outcome)
        mass *= table.masses[place]
        table = law.rows[place] if isinstance(law, MarkovLaw) else law
    return mass


def minimax_chance(f1, f2, n):
    """P(F1) at a path: fill in ratios from the top until the two errors meet."""

    def ratio(path):
        return likelihood(f1, path) / likelihood(f2, path) if likelihood(f2, path) else math.inf

    paths = list(product(f1.outcomes, repeat=n))
    gap, chances = Fraction(1), {}
    for level in sorted(set(map(ratio, paths)), reverse=True):
        mass = sum(likelihood(f1, p) + likelihood(f2, p) for p in paths if ratio(p) == level)
        chances[level] = min(1, gap / mass) if mass else Fraction(1)
        gap -= chances[level] * mass
    return lambda path: chances[ratio(path)]


def ratio_rule(f1, f2, lower, upper, horizon, group, start, final):
    """The looks, and a function from a path to its chance of F1, or None to go on."""
    last = minimax_chance(f1, f2, horizon) if final == "minimax" else None

    def chance(path):
        l1, l2 = likelihood(f1, path), likelihood(f2, path)
        if len(path) == horizon and last:
            return last(path)
        if l2 == 0 or l1 >= upper * l2:
            return 1
        if l1 <= lower * l2:
            return 0
        return int(l1 >= l2) if len(path) == horizon and final else None

    looks = [k for k in range(start, horizon) if k % group == 0]
    return [*looks, horizon], chance


def enumerated(looks, chance, law):
    accept, reject = ([Fraction(0)] * len(looks) for _ in range(2))
    sizes = dict.fromkeys(looks, Fraction(0))
    for path in product(law.outcomes, repeat=looks[-1]):
        mass = likelihood(law, path)
        for look, n in enumerate(looks):
            if (first := chance(path[:n])) is not None:
                accept[look] += mass * first
                reject[look] += mass * (1 - first)
                break
        sizes[n] += mass
    mean = sum(n * mass for n, mass in sizes.items())
    return {
        "accept": sum(accept),
        "reject": sum(reject),
        "undecided": 1 - sum(accept) - sum(reject),
        "mean_n": mean,
        "var_n": sum((n - mean) ** 2 * mass for n, mass in sizes.items()),
        "accept_by_look": accept,
        "reject_by_look": reject,
        "stop_by_look": list(sizes.values()),
    }


def fields(result, names):
    return {name: getattr(result, name) for name in names}


def action_by_table(boundary, value):
    def holds(span):
        above = value >= span.low if span.has_low else value > span.low
        return above and (value <= span.high if span.has_high else value < span.high)

    (span,) = filter(holds, boundary.spans)
    return span.action.value


def is_near(value, expected, digits):
    low, high = (value, value) if isinstance(value, Fraction) else value.enclose(digits + 2)
    return max(abs(low - Fraction(str(expected))), high - low) < Fraction(1, 10**digits)
