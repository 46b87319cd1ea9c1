"""How far apart two finite laws are, as joint laws of all n observations."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from exactrisk.decisions.problem import Problem
from exactrisk.exact.budget import in_time
from exactrisk.exact.limits import BITS, check_bits
from exactrisk.laws.law import FiniteLaw
from exactrisk.laws.markov import MarkovLaw
from exactrisk.numbers.number import Number, Quantity, apply, tidied
from exactrisk.solvers.finite import spaces
from exactrisk.solvers.finite.arithmetic import finished, share, working
from exactrisk.solvers.finite.spaces.base import ABOVE
from exactrisk.solvers.finite.transfer import carried

_ZERO, _ONE = Fraction(0), Fraction(1)
_EXPANDED_POWERS = 100_000
_TIDIED_TERMS = 40  # a longer sum gains nothing from a normal form, which needs factors


def total_variation(problem: Problem) -> Number:
    """The greatest F1(S) - F2(S), which is reached at S = {f1 > f2}."""
    space = spaces.by_ratio(problem)
    masses = space.masses_by(space.compared(1, 1)).get(ABOVE, [0, 0])
    first, second = working(*map(share, masses, space.totals))
    return finished(first - second)


def affinity(problem: Problem) -> Number:
    if chains := chains_of(problem):
        return _chain_affinity(*chains, problem.n)
    first, second = _laws_of(problem)
    if first.is_rational and second.is_rational:
        products = Counter(x * y for x, y in zip(first.weights, second.weights, strict=True))
        whole = first.total * second.total
        roots = [
            _product(Fraction(k), apply("sqrt", share(xy, whole)))
            for xy, k in in_time(products.items())
        ]
    else:
        roots = _roots(first, second)
    rho = short_sum(roots)
    if problem.n == 1:
        return rho
    if len(roots) <= _TIDIED_TERMS and problem.n <= _EXPANDED_POWERS and problem.n % 2 == 0:
        square = tidied(_product(rho, rho))  # a power of rho is rational only if this is
        if isinstance(square, Fraction):
            return apply("pow", square, problem.n // 2)
    return apply("pow", rho, problem.n)


def _chain_affinity(first: MarkovLaw, second: MarkovLaw, n: int) -> Number:
    start = _roots(first.start, second.start)
    if first.has_transitions_of(second):
        return short_sum(start)
    matrix = [_roots(*rows) for rows in zip(first.rows, second.rows, strict=True)]
    joint = _sum(carried(start, matrix, n - 1, _dot))
    return tidied(joint) if len(start) ** 2 * n <= _TIDIED_TERMS else joint


def _roots(first: FiniteLaw, second: FiniteLaw) -> list[Number]:
    return [apply("sqrt", _product(x, y)) for x, y in zip(first.masses, second.masses, strict=True)]


def kl(problem: Problem) -> Number | float:
    """The chain rule: each observation adds the divergence of its law given the one before."""
    if not (chains := chains_of(problem)):
        return _weighted_kl([(Fraction(problem.n), *_laws_of(problem))])
    first, second = chains
    parts: list[tuple[Number, FiniteLaw, FiniteLaw]] = [(_ONE, first.start, second.start)]
    if not first.has_transitions_of(second):
        parts += zip(_visits(first, problem.n - 1), first.rows, second.rows, strict=True)
    return _weighted_kl(parts)


def _visits(chain: MarkovLaw, n: int) -> Sequence[Number]:
    """How often each state is expected among the first n, kept beside the law of the next."""
    check_bits(min(n, BITS + 1) * math.log2(math.lcm(*(row.total for row in chain.rows))))
    states = len(chain.rows)
    identity = [[Fraction(i == j) for j in range(states)] for i in range(states)]
    zeros: list[Number] = [_ZERO] * states
    matrix = [[*row, *own] for row, own in zip(chain.transitions, identity, strict=True)]
    matrix += [[*zeros, *own] for own in identity]
    return carried([*chain.initial, *zeros], matrix, n, _dot)[states:]


def _weighted_kl(parts: Iterable[tuple[Number, FiniteLaw, FiniteLaw]]) -> Number | float:
    terms, logarithms = [], 0
    for weight, first, second in parts:
        if weight == 0:
            continue
        pairs = [(x, y) for x, y in zip(first.masses, second.masses, strict=True) if x != 0]
        if any(y == 0 for _, y in pairs):
            return math.inf
        logs = [_product(x, apply("log", share(x, y))) for x, y in in_time(pairs)]
        terms.append(_product(weight, _sum(logs)))
        logarithms += len(logs)
    return tidied(_sum(terms)) if logarithms <= _TIDIED_TERMS else _sum(terms)


def chains_of(problem: Problem) -> tuple[MarkovLaw, MarkovLaw] | None:
    """The two laws as chains, unless both are of independent observations."""
    laws: Sequence[Any] = problem.laws
    if any(isinstance(law, MarkovLaw) for law in laws):
        return MarkovLaw.of(laws[0]), MarkovLaw.of(laws[1])
    return None


def _laws_of(problem: Problem) -> tuple[FiniteLaw, FiniteLaw]:
    laws: Sequence[Any] = problem.laws
    return laws[0], laws[1]


def short_sum(terms: Sequence[Number]) -> Number:
    """The sum, in normal form if it is short."""
    return tidied(_sum(terms)) if len(terms) <= _TIDIED_TERMS else _sum(terms)


def _sum(terms: Iterable[Number]) -> Number:
    kept = [term for term in terms if isinstance(term, Quantity) or term]
    return apply("add", *kept) if kept[1:] else kept[0] if kept else _ZERO


def _product(x: Number, y: Number) -> Number:
    """A factor 0 or 1 leaves no trace, so that what is rational stays a Fraction."""
    for factor, other in ((x, y), (y, x)):
        if isinstance(factor, Fraction) and factor in (0, 1):
            return other if factor else _ZERO
    return apply("mul", x, y)


def _dot(first: Sequence[Number], second: Sequence[Number]) -> Number:
    return _sum(map(_product, first, second))
