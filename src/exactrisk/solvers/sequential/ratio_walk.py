"""The likelihood ratio of finite or Markov laws as a walk.

A ratio is a product of powers of a few coprime generators. One integer holds all the exponents
as its digits, so that multiplying ratios is adding integers, and equal ratios meet in one state.
Its top digit is the logarithm in fixed point, whose error is bounded: it settles every comparison
but a near tie, and exact arithmetic settles that.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise, repeat
from operator import mul, sub
from typing import Any, NamedTuple, TypeAlias

from exactrisk.algebra.digits import enclose_within
from exactrisk.algebra.integers import CoprimeBase
from exactrisk.decisions.sequential import Action, Cut, Zones
from exactrisk.exact.balls import trial_precision
from exactrisk.exact.budget import in_time
from exactrisk.exact.rationals import bit_size
from exactrisk.kernel.balls import ball
from exactrisk.laws.outcomes import Outcome
from exactrisk.numbers.number import Number, from_term, term_of
from exactrisk.solvers.sequential.walks import Runs, Shift, Walk
from exactrisk.terms.term import Expr, node

Vector: TypeAlias = tuple[int, ...]
# For each previous outcome that the laws remember, f1/f2 at each outcome; inf wherever f2 = 0.
Factors: TypeAlias = Mapping[Outcome | None, Mapping[Outcome, Number | float]]
Marks: TypeAlias = list[tuple[int | float, Cut, Action]]

ENDLESS_STEPS = 2**40  # more than any computation lives to see
GUARD_BITS = 64
LATTICE_STATES = 20_000
OTHER_STATES = 200
REMEMBERED_ROWS = 30_000


class Mode(NamedTuple):
    previous: Outcome | None = None
    stuck_at: float | None = None  # the ratio, once a likelihood is 0; inf for 0/0


class RatioWalk(Walk):
    start = Mode()

    def __init__(self, factors: Factors, inner: Zones, last: Zones, horizon: int | None) -> None:
        self._factors, self._horizon = factors, horizon
        ordinary = (ratio for row in factors.values() for ratio in row.values())
        ratios = [term_of(r) for r in ordinary if not isinstance(r, float) and r != 0]
        self._generators, vectors = _factored(ratios)

        # The slack bounds each exponent, and so also the error of each logarithm.
        longest = max((sum(map(abs, vector)) for vector in vectors.values()), default=0)
        self._slack = (horizon or ENDLESS_STEPS) * longest + 3
        self._digit_bits = self._slack.bit_length() + 2
        self._point = self._digit_bits + 2 * GUARD_BITS
        self._top = self._digit_bits * len(self._generators)
        self._logs = [self._fixed_log(generator) for generator in self._generators]

        # In a chain, a path can trade one repeated state for another and change nothing else.
        repeats = (row.get(x, math.inf) for x, row in factors.items() if x is not None)
        loops = {vectors.get(term_of(r)) for r in repeats if not isinstance(r, float)}
        tradable = [vector for vector in loops if vector is not None]
        direction = self._direction(tradable if tradable[1:] else list(vectors.values()))
        self.spacing, self._rise = self._packed(direction), self._log(direction)
        self._shifts = {ratio: self._split(vector, direction) for ratio, vector in vectors.items()}
        self._is_lattice = all(_are_parallel(vector, direction) for vector in vectors.values())
        self._inner, self._last = (self._marked(zones) for zones in (inner, last))
        self._known_runs: dict[int, Runs] = {}  # by key, for all inner looks and all laws

    def step(self, mode: Mode, outcome: Outcome) -> Shift:
        ratio = self._factors[mode.previous].get(outcome, math.inf)
        previous = outcome if outcome in self._factors else None
        if isinstance(ratio, float) or mode.stuck_at == math.inf:
            return Shift(Mode(None, math.inf))
        if mode.stuck_at == 0 or term_of(ratio) not in self._shifts:
            return Shift(Mode(previous, 0.0))
        return Shift(Mode(previous), *self._shifts[term_of(ratio)])

    def resumed(self, previous: Outcome | None) -> Hashable:
        return Mode(previous if previous in self._factors else None)

    def states_to_search(self, is_two_sided: bool) -> int:
        return LATTICE_STATES if self._is_lattice and is_two_sided else OTHER_STATES

    def runs(self, n: int, mode: Mode, key: int) -> Runs:
        zones, marks = self._last if n == self._horizon else self._inner
        if mode.stuck_at is not None:
            return [(math.inf, zones.action(mode.stuck_at or Fraction(0)))]
        if n == self._horizon or len(self._known_runs) > REMEMBERED_ROWS:
            return self._runs(key, marks, zones.actions[-1])
        if (runs := self._known_runs.get(key)) is None:
            runs = self._known_runs[key] = self._runs(key, marks, zones.actions[-1])
        return runs

    def _runs(self, key: int, marks: Marks, top_action: Action) -> Runs:
        log, slack, rise = key >> self._top, self._slack, self._rise
        runs: list[tuple[Any, Action]] = []
        for mark, cut, action in marks:
            if isinstance(mark, float):
                runs.append((mark, action))
                continue
            below, rest = divmod(mark - log, rise)
            if slack < rest < rise - slack:
                runs.append((below + 1, action))
            else:
                near = below + (rest > slack)
                is_past = cut.is_passed_by(self._ratio(key + near * self.spacing))
                runs.append((near + (not is_past), action))
        runs.append((math.inf, top_action))
        return runs

    def _marked(self, zones: Zones) -> tuple[Zones, Marks]:
        """Each action but the last with the cut that ends it, and the logarithm of that cut."""
        pairs = zip(zones.cuts, zones.actions, strict=False)
        return zones, [(self._mark(cut.at), cut, action) for cut, action in pairs]

    def _mark(self, ratio: Number | float) -> int | float:
        if isinstance(ratio, float):
            return ratio
        return -math.inf if ratio == 0 else self._fixed_log(term_of(ratio))

    def _fixed_log(self, ratio: Expr) -> int:
        """The logarithm times 2^point, to within 1."""
        if not isinstance(ratio, Fraction):
            return round(enclose_within(node("log", ratio) * 2**self._point, Fraction(1, 2))[0])
        with trial_precision(self._point + bit_size(ratio).bit_length() + GUARD_BITS):
            return int(((ball(ratio).log() * 2 ** (self._point + 1) + 1) / 2).mid().floor().fmpz())

    def _log(self, vector: Vector) -> int:
        total: int = sum(map(mul, vector, self._logs))
        return total

    def _packed(self, vector: Vector) -> int:
        digits = (
            power << (self._digit_bits * place) for place, power in enumerate(vector) if power
        )
        return sum(digits) + (self._log(vector) << self._top)

    def _ratio(self, packed: int) -> Number:
        ratio: Number = Fraction(1)
        half = 1 << (self._digit_bits - 1)
        for generator in self._generators:
            packed, digit = divmod(packed + half, 2 * half)
            if digit != half:
                ratio = ratio * from_term(generator) ** (digit - half)
        return ratio

    def _direction(self, vectors: list[Vector]) -> Vector:
        """The step along a row: the least gap between two factors, since it gives long rows."""
        rising = sorted(vectors, key=self._log)
        gaps = [tuple(map(sub, high, low)) for low, high in pairwise(rising)]
        clear = [gap for gap in gaps if self._log(gap) > self._slack << GUARD_BITS]
        if not clear:  # there are no rows to speak of, so any rising step will do
            return (1, *[0] * (len(self._generators) - 1))
        least = min(clear, key=self._log)
        multiples = [math.gcd(*gap) for gap in clear if _are_parallel(gap, least)]
        return tuple(power * math.gcd(*multiples) // math.gcd(*least) for power in least)

    def _split(self, vector: Vector, direction: Vector) -> tuple[int, int]:
        """A key and a position. Ratios that differ by whole steps get the same key."""
        _, pivot = min((abs(power), place) for place, power in enumerate(direction) if power)
        position = vector[pivot] // direction[pivot]
        return self._packed(vector) - position * self.spacing, position


def _are_parallel(u: Vector, v: Vector) -> bool:
    pivot = next(place for place, power in enumerate(v) if power)
    return all(a * v[pivot] == b * u[pivot] for a, b in zip(u, v, strict=True))


def _factored(ratios: Sequence[Expr]) -> tuple[list[Expr], dict[Expr, Vector]]:
    """Generators, the first of which is a rational above 1, and each ratio's exponents."""
    base = CoprimeBase()

    def powers(ratio: Expr) -> Mapping[Any, int]:
        if not isinstance(ratio, Fraction):
            return {ratio: 1}
        found = base.factors(ratio.numerator)
        found.subtract(base.factors(ratio.denominator))
        return found

    factored = {ratio: powers(ratio) for ratio in in_time(ratios)}
    while base.was_refined:
        base.was_refined = False
        factored = {ratio: powers(ratio) for ratio in in_time(factored)}
    parts = dict.fromkeys(part for found in factored.values() for part in found)
    whole = sorted(part for part in parts if isinstance(part, int)) or [2]
    irrationals = [part for part in parts if not isinstance(part, int)]
    generators = [*whole, *irrationals]
    return [*map(Fraction, whole), *irrationals], {
        ratio: tuple(map(found.get, generators, repeat(0))) for ratio, found in factored.items()
    }
