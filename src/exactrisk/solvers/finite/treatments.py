"""What a rule does on each type of a finite sample space."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from exactrisk.decisions.problem import Problem
from exactrisk.numbers.number import Number
from exactrisk.solvers.finite.arithmetic import share
from exactrisk.solvers.finite.spaces.base import SampleSpace
from exactrisk.terms.building import ONE


@dataclass(frozen=True)
class Treatment:
    """What a rule does on a type: the share of it that each action gets, counting from 0.

    The shares are probabilities, unless there are `counts`: then the samples of the type are shared
    out in dictionary order, so many to each action in turn.
    """

    shares: Mapping[int, Number]
    counts: Sequence[int] | None = None

    @staticmethod
    def sure(action: int) -> Treatment:
        return Treatment({action: ONE})

    @staticmethod
    def randomised(probabilities: Sequence[Number]) -> Treatment:
        return Treatment({action: p for action, p in enumerate(probabilities) if p != 0})

    @staticmethod
    def split(counts: Sequence[int]) -> Treatment:
        shares = {action: share(c, sum(counts)) for action, c in enumerate(counts) if c}
        return Treatment(shares, tuple(counts) if len(shares) > 1 else None)

    @property
    def is_sure(self) -> bool:
        return len(self.shares) == 1

    def at_rank(self, rank: int) -> Treatment:
        """The treatment of the sample that has so many of its type before it."""
        if self.counts is None:
            return self
        return Treatment.sure(sum(end <= rank for end in accumulate(self.counts)))


@dataclass(frozen=True)
class Threshold:
    """A ratio rule acts on whether a*f1 is above, below or tied with b*f2."""

    a: Number
    b: Number


@dataclass(frozen=True, eq=False, repr=False)
class TreatmentTable:
    """The table that gives type t the treatment treatments[choices[t]].

    With a `threshold`, the choices are the sides of it.
    """

    problem: Problem
    space: SampleSpace
    choices: Sequence[int]
    treatments: Sequence[Treatment]
    threshold: Threshold | None = None
