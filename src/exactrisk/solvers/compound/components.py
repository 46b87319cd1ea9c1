"""What the compound functions ask of a component problem."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from exactrisk.decisions.problem import Problem
from exactrisk.numbers.number import Number

# The error of a component that has F1, and of one that has F2.
ComponentErrors: TypeAlias = tuple[Number, Number]


@dataclass(frozen=True)
class Components(ABC):
    """Copies of one problem whose laws differ in mean, under the plug-in rule.

    The rule estimates the share p of F1 from the mean of all observations, cuts the estimate to
    [0, 1], and applies the Bayes rule for it to each component. Ties go to F1.
    """

    problem: Problem

    @property
    def costs(self) -> tuple[Number, Number]:
        """The cost of a wrong decision under each law."""
        return self.problem.loss[0][1], self.problem.loss[1][0]

    @property
    def means(self) -> tuple[Number, Number]:
        """The mean of one observation under each law."""
        return self.problem.laws[0].mean, self.problem.laws[1].mean

    def estimate(self, mean: Number) -> Number:
        """The unbiased estimate of p, not yet cut."""
        first, second = self.means
        return (mean - second) / (first - second)

    @abstractmethod
    def error(self, law: int, n: int, alike: int) -> Number:
        """The chance of a wrong decision on a component with law 0 or 1, among n in all.

        `alike` of the other components have the same law.
        """

    def drawn_errors(self, n: int, p: Number) -> ComponentErrors | None:
        """The same when each other component has F1 with probability p, for 0 < p < 1.

        None where the average over the count of F1 is the better way, or the only one.
        """
        return None

    @abstractmethod
    def read_observation(self, value: Any, name: str) -> Number:
        """Read one observation of the data."""

    @abstractmethod
    def decisions(self, samples: Sequence[Sequence[Number]], p: Number) -> list[int]:
        """The Bayes decision under p, 1 or 2, on each component's observations."""
