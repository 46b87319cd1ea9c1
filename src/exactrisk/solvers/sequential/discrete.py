"""The recursion for discrete laws: the mass in each state of a rule's walk, look by look."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeAlias

from exactrisk.decisions.sequential import Action
from exactrisk.laws.outcomes import Outcome
from exactrisk.solvers.sequential.pace import Pace
from exactrisk.solvers.sequential.rings import MassRing
from exactrisk.solvers.sequential.sampling import Context, Sampling
from exactrisk.solvers.sequential.walks import Walk

# The masses of a row are the coefficients of a polynomial, the first at the given position.
StateRow: TypeAlias = tuple[int, Any]
Rows: TypeAlias = dict[Context, dict[int, StateRow]]  # by context, and then by key
Stopped: TypeAlias = dict[Action, Any]

ROW_BITS = 3_000  # what Python spends on a row beside its key and its masses


class DiscreteRecursion:
    def __init__(
        self, walk: Walk, sampling: Sampling, ring: MassRing, previous: Outcome | None = None
    ) -> None:
        self.walk, self.ring, self._sampling = walk, ring, sampling
        self._has_rows = sampling.has_rows
        self._pace, self._given_bits = Pace(), 0
        self.restart(0, Context(previous, walk.resumed(previous)), 0)

    def restart(self, n: int, context: Context, key: int) -> None:
        """Put all the mass in one state, as if after n observations."""
        one = self.ring.one
        mass = self.ring.polynomial([one]) if self._has_rows and self.ring.polynomial else one
        self._n = n
        self._rows: Rows = {context: {key: (0, mass)}}

    def look(self, n: int) -> tuple[Any, Any]:
        while self._n < n:
            self._observe(self._sampling.stride(self._rows, n - self._n))
        stopped = dict.fromkeys(Action, self.ring.one * 0)
        sift = self._sift_rows if self._has_rows else self._sift_states
        alive = {context: sift(rows, context.mode, stopped) for context, rows in self._rows.items()}
        self._rows = {context: rows for context, rows in alive.items() if rows}
        self._given_bits += 2 * self.ring.bits(n)
        return stopped[Action.ACCEPT], stopped[Action.REJECT]

    def alive(self) -> Any:
        rows = (masses for rows in self._rows.values() for _, masses in rows.values())
        return sum(map(self._mass, rows), self.ring.one * 0)

    def is_over(self) -> bool:
        return not self._rows

    def states(self) -> Iterator[tuple[Context, int, Any]]:
        """Each state that has mass, with its position folded into its key."""
        for context, rows in self._rows.items():
            for key, (offset, masses) in rows.items():
                for at, mass in enumerate(masses.coeffs() if self._has_rows else [masses], offset):
                    if not mass.is_zero():
                        yield context, key + at * self.walk.spacing, mass

    def shed(self, negligible: Any) -> Any:
        """Drop each row that holds less than this, and say how much that was in all."""
        dropped = self.ring.one * 0
        for rows in self._rows.values():
            for key, (_, masses) in list(rows.items()):
                if (mass := self._mass(masses)) < negligible:
                    dropped += mass
                    del rows[key]
        return dropped

    def _sift_rows(
        self, rows: dict[int, StateRow], mode: Any, stopped: Stopped
    ) -> dict[int, StateRow]:
        """What goes on of these rows. The mass of the rest is added to `stopped`."""
        kept: dict[int, StateRow] = {}
        n, runs, go_on, zero = self._n, self.walk.runs, Action.CONTINUE, self.ring.one * 0
        for key, (offset, masses) in rows.items():
            at, length, first = 0, masses.length(), None
            for end, action in runs(n, mode, key):
                end -= offset
                if action is not go_on:
                    while at < end and at < length:  # in place, as copying a row is dear
                        stopped[action] += masses[at]
                        masses[at] = zero
                        at += 1
                elif at < end:
                    at, first = end, at if first is None else first
            if masses.length():
                kept[key] = (
                    (offset + first, masses.right_shift(first)) if first else (offset, masses)
                )
        return kept

    def _sift_states(
        self, rows: dict[int, StateRow], mode: Any, stopped: Stopped
    ) -> dict[int, StateRow]:
        """The same, where each row is the one state at position 0."""
        kept: dict[int, StateRow] = {}
        for key, row in rows.items():
            action = next(action for end, action in self.walk.runs(self._n, mode, key) if end > 0)
            if action is Action.CONTINUE:
                kept[key] = row
            else:
                stopped[action] += row[1]
        return kept

    def _mass(self, masses: Any) -> Any:
        return masses(self.ring.one) if self._has_rows else masses

    def _observe(self, count: int) -> None:
        self._n += count
        mass_bits, held_bits = self.ring.bits(self._n), self._given_bits
        self._pace.check(self._n, held_bits + mass_bits * count)
        reached: Rows = {}
        for context, rows in self._rows.items():
            for target, key_gain, offset_gain, weights in self._sampling.moves(context, count):
                arrivals = reached.setdefault(target, {})
                before = len(arrivals)
                for key, (offset, masses) in rows.items():
                    key, offset, masses = key + key_gain, offset + offset_gain, masses * weights
                    there = arrivals.get(key)
                    arrivals[key] = (
                        (offset, masses) if there is None else _added(there, offset, masses)
                    )
                if new_rows := len(arrivals) - before:
                    width = masses.length() if self._has_rows else 1
                    row_bits = ROW_BITS + key.bit_length() + width * mass_bits
                    held_bits += 2 * new_rows * row_bits  # the rows before are still held too
                self._pace.check(self._n, held_bits)
        self._rows = reached


def _added(row: StateRow, offset: int, masses: Any) -> StateRow:
    start, others = row
    if start == offset:
        return start, others + masses
    if start < offset:
        return start, others + masses.left_shift(offset - start)
    return offset, masses + others.left_shift(start - offset)
