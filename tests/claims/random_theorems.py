"""Random theorems, each with its truth on every small example, computed without exactrisk."""

from itertools import product
from random import Random
from typing import NamedTuple

import numpy as np

# Every pair of laws on three points in quarters, every two sets, and a few values of a.
_LAWS = [(i / 4, j / 4, (4 - i - j) / 4) for i in range(5) for j in range(5 - i)]
_SETS = list(product([False, True], repeat=3))
f1, f2, S, T, a = map(
    np.array, zip(*product(_LAWS, _LAWS, _SETS, _SETS, [0, 0.5, 1, 2]), strict=True)
)
_a = a[:, None]
_ROUNDING = 1e-9


class Piece(NamedTuple):
    text: str
    values: np.ndarray


_REGIONS = [
    Piece("S", S),
    Piece("T", T),
    Piece("not S", ~S),
    Piece("S and T", S & T),
    Piece("S or T", S | T),
    Piece("T - S", T & ~S),
    Piece("{f1 >= f2}", f1 >= f2),
    Piece("{f1 > 2*f2}", f1 > 2 * f2),
    Piece("{f1 >= a*f2}", f1 >= _a * f2),
    Piece("S and {f1 < a*f2}", S & (f1 < _a * f2)),
]
_MASSES = [
    Piece(f"{law}({region.text})", (f * region.values).sum(axis=1))
    for law, f in (("F1", f1), ("F2", f2))
    for region in _REGIONS
]
_OTHERS = [
    Piece("integral(min(f1, f2))", np.minimum(f1, f2).sum(axis=1)),
    Piece("integral(min(f1, a*f2))", np.minimum(f1, _a * f2).sum(axis=1)),
    Piece("total_variation(problem(F1, F2))", abs(f1 - f2).sum(axis=1) / 2),
    Piece("affinity(problem(F1, F2))", np.sqrt(f1 * f2).sum(axis=1)),
    Piece("integral(max(f1, f2), S)", (np.maximum(f1, f2) * S).sum(axis=1)),
    Piece("1/2", 0.5 + 0 * a),
    Piece("1/4", 0.25 + 0 * a),
]


def _joined(op, x, y):
    operations = {"+": np.add, "*": np.multiply, "min": np.minimum, "max": np.maximum}
    text = f"({x.text} {op} {y.text})" if op in "+*" else f"{op}({x.text}, {y.text})"
    return Piece(text, operations[op](x.values, y.values))


def _number(random, depth=1):
    if depth and random.random() < 0.3:
        return _joined(random.choice(["+", "+", "min", "max"]), *(_number(random, 0) for _ in "xy"))
    x = random.choice(_MASSES if random.random() < 0.75 else _OTHERS)
    return _joined("*", Piece("a", a), x) if random.random() < 0.15 else x


def _compared(x, relation, y):
    gap = np.where(abs(y.values - x.values) < _ROUNDING, 0, y.values - x.values)
    holds = {"<=": gap >= 0, "<": gap > 0, "=": gap == 0}[relation]
    return Piece(f"{x.text} {relation} {y.text}", holds)


class RandomTheorem(NamedTuple):
    text: str
    is_admitted: bool  # some small example meets the assumptions
    is_refuted: bool  # and some such example fails the goal
    needs_both: bool  # it has no small counterexample, but has one without either assumption


def _theorem(first, second, goal):
    text = (
        "theorem:\n  given laws F1, F2\n  given set S, T\n  given real a\n"
        f"  assume a >= 0, {first.text}, {second.text}\n  show {goal.text}\n"
    )
    admitted = first.values & second.values
    is_refuted = bool((admitted & ~goal.values).any())
    is_each_needed = all((each.values & ~goal.values).any() for each in (first, second))
    is_admitted = bool(admitted.any())
    return RandomTheorem(
        text, is_admitted, is_refuted, is_admitted and is_each_needed and not is_refuted
    )


def _candidate(random, is_derived):
    """A derived goal combines the two sides of the assumptions; now and then, slightly wrongly."""
    x, y, u, v = (_number(random) for _ in range(4))
    relations = [random.choice(["<=", "<=", "<=", "<", "="]) for _ in range(3)]
    if not is_derived:
        left, right = _number(random), _number(random)
    elif random.random() < 0.3:
        u, left, right = y, x, v
    else:
        op = random.choice(["+", "+", "min", "max", "*"])
        left, right = _joined(op, x, u), _joined(op, y, v)
    first, second = _compared(x, relations[0], y), _compared(u, relations[1], v)
    return _theorem(first, second, _compared(left, relations[2], right))


def random_theorems(seed, count):
    """Every third one needs both of its assumptions; of the others, half are near misses."""
    random = Random(seed)
    for position in range(count):
        theorem = _candidate(random, is_derived=position % 3 < 2)
        while position % 3 == 0 and not theorem.needs_both:
            theorem = _candidate(random, is_derived=True)
        yield theorem
