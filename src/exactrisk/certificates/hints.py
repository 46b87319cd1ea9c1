"""Guesses at what a proof may need besides the facts: squares, chords, lemmas and case splits.

They are read off the polynomials at hand. A wrong guess costs time and nothing else.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import combinations, permutations
from itertools import product as choices
from typing import NamedTuple

from exactrisk.certificates.algebra import (
    coefficients,
    degree,
    factors,
    from_monomial,
    monic,
    unknowns_of,
)
from exactrisk.certificates.knowledge import Knowledge
from exactrisk.certificates.linear import Floats
from exactrisk.exact.rationals import exact_root
from exactrisk.kernel.facts import Reason, System
from exactrisk.kernel.polynomial import (
    ONE,
    ZERO,
    Constraint,
    Degrees,
    Polynomial,
    constant,
    product,
    total,
    unknown,
)
from exactrisk.terms.term import node, subterms

MOST_SQUARES = 60
MOST_CHORDS = 400


def squares(known: Knowledge) -> list[Polynomial]:
    """Polynomials whose squares may help, the likeliest first."""
    curved = [p for c, p in known.constraints.items() if degree(p) > 1 and _is_stated(known, c)]
    curved = [p for p in curved if len(p.terms) < 200]
    stated = (p for c, p in known.constraints.items() if _is_stated(known, c))
    xs = [unknown(x) for x in sorted(set().union(*map(unknowns_of, stated)))[:6]]
    guesses = [
        *(root for p in curved for root in _completed_squares(p)),
        *map(_half, curved),
        *(product([f] * (k // 2)) for p in curved for f, k in factors(p)),
        *xs,
        *(x - y for x, y in combinations([*xs, ONE], 2)),
        *(root for p in curved for root in _binomials(p)),
        *(x + y for x, y in combinations([*xs, ONE], 2)),
    ]
    return _distinct(guesses)[:MOST_SQUARES]


def _is_stated(known: Knowledge, constraint: Constraint) -> bool:
    """Whether it comes from the statement, as against being true of every cell."""
    return constraint not in known.of_cells


def _distinct(roots: Iterable[Polynomial]) -> list[Polynomial]:
    return list(dict.fromkeys(monic(root) for root in roots if root.value is None))


def _half(polynomial: Polynomial) -> Polynomial:
    """The root of its largest square factor."""
    return product(f for f, power in factors(polynomial) for _ in range(power // 2))


def _completed_squares(polynomial: Polynomial) -> Iterator[Polynomial]:
    """Complete the square in each unknown; for a quadratic form, in one after the other."""
    rest = polynomial
    for x in sorted(unknowns_of(polynomial)):
        if len(parts := coefficients(rest, x)) == 3 and (top := parts[2].value):
            root = unknown(x) + parts[1] * constant(1 / (2 * top))
            rest -= constant(top) * root * root
            yield root
    for x in sorted(unknowns_of(polynomial)):
        if len(parts := coefficients(polynomial, x)) == 3:
            slope = constant(2) * parts[2] * unknown(x) + parts[1]
            yield from (factor for factor, _ in factors(slope))


def _binomials(polynomial: Polynomial) -> Iterator[Polynomial]:
    """m - n for even terms m^2 and n^2, with the weights that the coefficients suggest."""
    terms = dict(polynomial.terms)
    halves = {m[::2]: c for m, c in terms.items() if m[::2] == m[1::2]}
    yield from map(from_monomial, halves)
    for (m, c), (n, d) in combinations(list(halves.items())[:8], 2):
        ratios = [Fraction(-1), Fraction(1)]
        if (ratio := exact_root(abs(d / c), 2)) is not None:
            ratios += [-ratio, ratio]
        if cross := terms.get(tuple(sorted(m + n))):
            ratios += [cross / (2 * c), 2 * d / cross]
        yield from (from_monomial(m) + from_monomial(n, ratio) for ratio in ratios)


def negative_squares(values: Floats) -> list[Polynomial]:
    """Squares with small coefficients that are negative at these values of the monomials."""
    import numpy

    halves = sorted({m[::2] for m in values if m[::2] == m[1::2]}, key=len)
    basis: list[Degrees] = []
    for m in halves[:40]:
        if all(tuple(sorted(m + n)) in values for n in basis):
            basis.append(m)
    if not basis:
        return []
    moments = numpy.array([[values[tuple(sorted(m + n))] for n in basis] for m in basis])
    found = []
    eigenvalues, vectors = numpy.linalg.eigh(moments)
    for eigenvalue, vector in zip(eigenvalues, vectors.T, strict=True):
        if eigenvalue >= -1e-9:
            break
        vector = vector / abs(vector).max()
        for denominator in (1, 2, 3, 4, 6, 12, 100, 10_000):
            rounded = [Fraction(entry).limit_denominator(denominator) for entry in vector]
            floats = numpy.array(rounded, dtype=float)
            if floats @ moments @ floats < -1e-9:
                found.append(Polynomial.of(zip(basis, rounded, strict=True)))
                if denominator > 4:
                    break
    return _distinct(found)


def chords(system: System) -> dict[Constraint, tuple[int, tuple[Polynomial, ...]]]:
    """Integrals of squares such as (u*sqrt(f1) - v*sqrt(f2))^2, each with its cell and weights."""
    count, scalars = len(system.rooted), [ONE, *_scalars(system)[:4]]
    shapes: list[tuple[Polynomial, ...]] = [(ONE, -ONE)]
    shapes += [(u, -v) for u, v in permutations(scalars, 2)]
    shapes.append((ONE, constant(-2), ONE))
    found: dict[Constraint, tuple[int, tuple[Polynomial, ...]]] = {}
    for shape in shapes:
        for places in permutations(range(count), len(shape)):
            weight = dict(zip(places, shape, strict=True))
            weights = tuple(weight.get(place, ZERO) for place in range(count))
            for cell in range(len(system.cells)):
                found.setdefault(system.chord(cell, weights), (cell, weights))
                if len(found) == MOST_CHORDS:
                    return found
    return found


def _scalars(system: System) -> list[Polynomial]:
    """The square roots of reals, and then the real variables."""
    reals = [(term.op, x) for x, term in enumerate(system.unknowns) if not term.is_pointwise]
    return [unknown(x) for wanted in ("sqrt", "variable") for op, x in reals if op == wanted]


def _roots(system: System) -> list[int]:
    return [x for x, t in enumerate(system.unknowns) if t.op == "sqrt" and not t.is_pointwise]


class Guess(NamedTuple):
    constraint: Constraint
    unknowns: set[int]  # the masses that a proof of it should need
    roots: tuple[Polynomial, ...] = ()  # and the squares


def lemmas_on_roots(known: Knowledge) -> Iterator[Guess]:
    """Inequalities that may follow by taking roots."""
    system = known.system
    for fact in system.facts:
        if fact.reason is Reason.SLOPE and isinstance(slope := fact.formula[0], Constraint):
            yield from _roots_of_slope(known, slope.polynomial)
    roots = _roots(system)[:6]
    singles, pairs = list(combinations(roots, 1)), list(combinations(roots, 2))
    for monomial in singles + pairs:
        under = _under(system, monomial)
        for affinity in _affinities(system, under):
            gap = from_monomial(monomial) - affinity
            yield Guess(Constraint(gap, ">="), under | unknowns_of(affinity))
    for m, n in [*combinations(singles, 2), *choices(singles, pairs)]:
        if m[0] not in n and (len(n) == 1 or _is_product(known, m[0], n)):
            gap, under = from_monomial(m) - from_monomial(n), _under(system, m + n)
            yield from (Guess(Constraint(side, ">="), under) for side in (gap, -gap))


def _is_product(known: Knowledge, x: int, others: Degrees) -> bool:
    """Whether sqrt(u) may be sqrt(v)*sqrt(w), to judge by the degrees."""
    degrees = [degree(_radicand(known.system, y)) for y in (x, *others)]
    return degrees[0] == sum(degrees[1:])


def _radicand(system: System, x: int) -> Polynomial:
    equation = system.formula(node("=", system.unknowns[x].args[0], 0))[0]
    return equation.polynomial if isinstance(equation, Constraint) else ZERO


def _roots_of_slope(known: Knowledge, slope: Polynomial) -> Iterator[Guess]:
    """From u*x^2 >= v*y^2 guess x >= y, and s*x >= v*y and u*x >= s*y where s^2 = u*v.

    The mean of u and v may stand for s in the first, since it is at least as large.
    """
    squared = [x for x in sorted(unknowns_of(slope) & known.masses) if degree(slope, [x]) == 2]
    if len(squared) != 2:
        return
    for first, second in permutations(squared):
        x, u = unknown(first), coefficients(slope, first)[2]
        y, v = unknown(second), -coefficients(slope, second)[2]
        if any((side.value or 0) < 0 for side in (u, v)):
            continue
        gaps = [x - y]
        gaps += [gap for s in _square_roots(known, u * v) for gap in (s * x - v * y, u * x - s * y)]
        yield from (Guess(Constraint(gap, ">="), unknowns_of(slope)) for gap in gaps)
        if len(gaps) == 1:
            gap = (u + v) * x - constant(2) * v * y
            yield Guess(Constraint(gap, ">="), unknowns_of(slope), ((u - v) * x,))


def _square_roots(known: Knowledge, square: Polynomial) -> Iterator[Polynomial]:
    """Rational multiples of a polynomial, or of a root in the statement, with this square."""
    half = _half(square)
    bases = [(half, half * half)]
    roots = _roots(known.system)
    for xs in (*combinations(roots, 1), *combinations(roots, 2)):
        root, radicand = from_monomial(xs), product(_radicand(known.system, x) for x in xs)
        bases += [(root, radicand), (root * half, radicand * half * half)]
    for root, its_square in bases:
        if its_square.terms and monic(its_square) == monic(square):
            ratio = square.terms[-1][1] / its_square.terms[-1][1]
            if ratio > 0 and (scale := exact_root(ratio, 2)) is not None:
                yield from (constant(scale) * root, constant(-scale) * root)[: 1 + (root == half)]


def _under(system: System, roots: Degrees) -> set[int]:
    """These roots, the unknowns under them, and the masses that their integrals are made of."""
    inside = {term for x in roots for term in subterms(system.unknowns[x])}
    covered = {x for x, term in enumerate(system.unknowns) if term in inside}
    for fact in system.facts:
        is_inside = fact.reason is Reason.ADDITIVITY and fact.source in inside
        if is_inside and isinstance(additivity := fact.formula[0], Constraint):
            covered |= unknowns_of(additivity.polynomial)
    return covered


def _affinities(system: System, covered: set[int]) -> Iterator[Polynomial]:
    """For each pair of laws, the affinity of the cells whose masses are covered."""
    for f, g in combinations(system.rooted, 2):
        cells = [
            cell
            for cell in range(len(system.cells))
            if unknowns_of(system.mass(cell, f, f) + system.mass(cell, g, g)) <= covered
        ]
        if cells:
            yield total(system.mass(cell, f, g) for cell in cells)


def bounds(known: Knowledge) -> Iterator[Constraint]:
    """The guesses that an integral of the statement lies between 0 and 1, as a chance does."""
    for x in sorted(known.wholes):
        if known.system.unknowns[x].op == "integral":
            yield Constraint(unknown(x), ">")
            yield from (Constraint(side, ">=") for side in (unknown(x), ONE - unknown(x)))


def splits(known: Knowledge) -> list[Constraint]:
    """Constraints that may be worth a case of their own: a = 0, a >= 1, a >= b and the like."""
    stated = [(c, p) for c, p in known.constraints.items() if _is_stated(known, c)]
    on_parameters = [(c, p) for c, p in stated if p.value is None and not degree(p, known.masses)]
    present = set().union(*(unknowns_of(p) for _, p in stated))
    xs = [unknown(x) for x in sorted(present - known.masses)[:5]]
    pivots = [
        *(f for _, p in stated if len(p.terms) < 200 and degree(p) > 1 for f, _ in factors(p)),
        *xs,
        *(x - y for x, y in combinations([*xs, ONE], 2)),
        *(x - constant(Fraction(1, 2)) for x in xs),
    ]
    return [
        *(Constraint(c.polynomial, "=") for c, _ in on_parameters if c.relation == ">="),
        *(Constraint(side, ">") for p in _distinct(pivots) for side in (p, -p)),
        *(Constraint(side, ">=") for p in _distinct(pivots) for side in (p, -p)),
    ]
