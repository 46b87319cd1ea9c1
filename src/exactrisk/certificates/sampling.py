"""Proposing examples: thousands of small rational ones are tried at once, in floats.

Small rationals hit the ties and the null sets on which false statements tend to fail, and they
read well. The generator is seeded, so the same statement always gets the same proposals.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from exactrisk.certificates.example import Example
from exactrisk.exact.budget import deadline
from exactrisk.exact.errors import InputError, OutOfTime, Undecided
from exactrisk.functions.catalogue import FUNCTIONS
from exactrisk.kernel.lemmas import is_chance
from exactrisk.terms.function import Declaration, Function
from exactrisk.terms.term import RELATIONS, Kind, Term, Variable, fold, subterms

PROPOSALS_A_ROUND = 4
_TIE = 1e-12


class Round(NamedTuple):
    points: int
    denominator: int  # the largest
    rows: int
    costly_rows: int  # how many of them may run a sequential rule


BRIEF = (Round(2, 3, 600, 12), Round(2, 6, 1000, 12), Round(3, 6, 2000, 0))
THOROUGH = (
    Round(2, 6, 3000, 150),
    Round(3, 8, 20_000, 150),
    Round(2, 20, 20_000, 150),
    Round(4, 12, 20_000, 0),
    Round(3, 100, 30_000, 150),
    Round(5, 100, 30_000, 0),
)


def proposals(
    variables: Sequence[Variable], conditions: Sequence[Term], rounds: Sequence[Round]
) -> Iterator[Example]:
    """Examples that seem to meet all of the conditions, the simplest of each round first."""
    generator = np.random.RandomState(0)
    cheap = [each for each in conditions if not _is_costly(each)]
    for each in rounds:
        deadline().check()
        with np.errstate(all="ignore"):
            sample = _drawn(variables, conditions, each, generator).where(cheap)
            if len(cheap) < len(conditions):
                sample = sample.rows(np.arange(min(each.costly_rows, sample.size)))
                sample = sample.where(conditions)
        simplest = np.argsort(sample.lengths(), kind="stable")
        yield from map(sample.example, simplest[:PROPOSALS_A_ROUND])


def _is_costly(condition: Term) -> bool:
    return any(term.op == "implicit" and term.variables for term in subterms(condition))


class _Sample(NamedTuple):
    """Numerators and denominators, with a row for each example and a column for each point."""

    size: int
    points: int
    ratios: dict[Variable, tuple[Any, Any]]

    def rows(self, chosen: Any) -> _Sample:
        ratios = {x: (p[chosen], q[chosen]) for x, (p, q) in self.ratios.items()}
        return _Sample(len(chosen), self.points, ratios)

    def where(self, conditions: Sequence[Term]) -> _Sample:
        holds = fold(Term("and", conditions), _float, self._value)
        return self.rows(np.flatnonzero(np.broadcast_to(holds, (self.size, 1))))

    def lengths(self) -> Any:
        """Roughly how long each example is to write down; a minus sign counts for a little."""
        sizes = (np.log(abs(p) + q + (p < 0)).sum(axis=1) for p, q in self.ratios.values())
        return sum(sizes, np.zeros(self.size))

    def example(self, row: int) -> Example:
        values = {
            x: tuple(Fraction(int(numerator), int(q[row, 0])) for numerator in p[row])
            for x, (p, q) in self.ratios.items()
        }
        reals = {x: value[0] for x, value in values.items() if not x.is_pointwise}
        return Example(self.points, reals, {x: v for x, v in values.items() if x.is_pointwise})

    def _value(self, term: Term, args: list[Any]) -> Any:
        if term.op in RELATIONS:
            left, right = args
            is_tie = np.abs(left - right) <= _TIE * (1e-2 + np.abs(left) + np.abs(right))
            return RELATIONS[term.op](np.where(is_tie, 0.0, left - right), 0)
        match term.op:
            case "variable":
                values = np.divide(*self.ratios[term.data])
                return values > 0 if term.data.kind is Kind.SET else values
            case "integral":
                parts = np.where(args[1], args[0], np.zeros((self.size, self.points)))
                return parts.sum(axis=1, keepdims=True)
            case "cases":
                return np.select(args[::2], args[1::2], np.nan)
            case "implicit":
                columns = [np.broadcast_to(arg, (self.size, 1))[:, 0] for arg in args]
                rows = range(self.size if term.variables else min(self.size, 1))
                values = [self._implicit(term, row, [c[row] for c in columns]) for row in rows]
                return np.array(values).reshape(-1, 1)
        return _OPERATIONS[term.op](*args)

    def _implicit(self, term: Term, row: int, args: list[float]) -> float:
        if not all(map(math.isfinite, args)):
            return math.nan
        try:
            if not is_chance(term):
                return _by_ball(term.data, *args)
            exact = [Fraction(arg).limit_denominator(10**6) for arg in args]
            functions = self.example(row).functions.items()
            masses = {Term("variable", data=x): list(values) for x, values in functions}
            return float(term.data.value(masses, exact))
        except OutOfTime:
            raise
        except (InputError, Undecided):
            return math.nan


def _float(value: Fraction) -> Any:
    return np.float64(float(value) if abs(value) < 1e300 else 1e300 if value > 0 else -1e300)


def _folded(operation: Callable[[Any, Any], Any], *start: Any) -> Callable[..., Any]:
    return lambda *args: reduce(operation, args, *start)


def _by_ball(function: Function, *args: float) -> float:
    is_finite = all(map(math.isfinite, args))
    return float(function.ball([arb(float(x)) for x in args]).mid()) if is_finite else math.nan


def _on_arrays(function: Declaration) -> Any:
    name = function.spelling.numpy
    return getattr(np, name) if name else np.vectorize(partial(_by_ball, function), otypes=[float])


_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: _on_arrays(function) for name, function in FUNCTIONS.items()},
    "add": _folded(operator.add),
    "mul": _folded(operator.mul),
    "min": _folded(np.minimum),
    "max": _folded(np.maximum),
    "and": _folded(np.logical_and, True),
    "or": _folded(np.logical_or, False),
    "not": np.logical_not,
    "sub": np.subtract,
    "div": np.divide,
    "pow": np.power,
    "neg": np.negative,
    "sqrt": lambda x: np.sqrt(np.where(np.abs(x) < _TIE / 100, 0.0, x)),
    "pi": lambda: np.float64(math.pi),
}


def _drawn(
    variables: Sequence[Variable], conditions: Sequence[Term], size: Round, generator: Any
) -> _Sample:
    ratios = {}
    for x in variables:
        shape = (size.rows, size.points)
        denominators = generator.randint(1, size.denominator + 1, (size.rows, 1))
        if x.kind is Kind.SET:
            ratios[x] = generator.randint(0, 2, shape), np.ones_like(denominators)
        elif x.kind is Kind.TEST:
            ratios[x] = generator.randint(0, denominators + 1, shape), denominators
        elif x.kind is Kind.DENSITY:
            cuts = np.sort(generator.randint(0, denominators + 1, (size.rows, size.points - 1)))
            ratios[x] = np.diff(cuts, prepend=0, append=denominators), denominators
        else:
            pool = _pool(x, conditions, size)
            ratios[x] = pool.rows(generator.randint(0, pool.size, size.rows)).ratios[x]
    return _Sample(size.rows, size.points, ratios)


def _pool(x: Variable, conditions: Sequence[Term], size: Round) -> _Sample:
    """The values to try for a real: those, if any, that the conditions on it alone admit."""
    most = min(size.denominator, 12)
    values = [Fraction(k) for k in (*range(-2, 5), *range(5, most + 1))]
    if x.kind is Kind.REAL:
        values += [Fraction(p, q) for q in range(2, most + 1) for p in (*range(-1, q + 2), 1)]
        extremes = (Fraction(size.denominator) ** k for k in (-2, -1, 1, 2))
        values += [y for z in extremes for y in (z, 1 - z, -z)]
    own = [each for each in conditions if each.variables == {x}]
    terms = subterms(Term("and", own))
    bounds = [c for term in terms for c in term.args if isinstance(c, Fraction)]
    steps = (-1, 0, 1) if x.kind is Kind.INTEGER else (-1, Fraction(-1, 10), 0, Fraction(1, 10), 1)
    values += [c + step for c in bounds for step in steps]
    values = [y for y in values if x.kind is Kind.REAL or y.denominator == 1]
    pairs = [y.as_integer_ratio() for y in values if abs(y.numerator) + y.denominator < 10**15]
    table = np.array(pairs, dtype=np.int64)
    pool = _Sample(len(pairs), size.points, {x: (table[:, :1], table[:, 1:])})
    admitted = pool.where([each for each in own if not _is_costly(each)])
    return admitted if admitted.size else pool
