"""Two laws and two actions, where the best randomised rules are thresholds on f1/f2.

The set S on which a rule takes the first action grows by falling ratio, and the risks move along
the lower edge of the risk set. Each solver finds the class of equal ratio at which to stop.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from exactrisk.decisions.problem import Problem
from exactrisk.exact.errors import Inconsistent
from exactrisk.numbers.number import Number
from exactrisk.solvers.finite import spaces
from exactrisk.solvers.finite.arithmetic import cleared, complement, finished, share, working
from exactrisk.solvers.finite.rules import FiniteRule
from exactrisk.solvers.finite.spaces.base import NULL, TIED, RatioClass, SampleSpace
from exactrisk.solvers.finite.treatments import Threshold, Treatment


@dataclass(frozen=True)
class RatioCut:
    """The rule that takes `action` above a boundary, and on it with probability `chance`."""

    problem: Problem
    space: SampleSpace
    boundary: RatioClass
    action: int
    chance: Number

    def with_chance(self, chance: int) -> RatioCut:
        return replace(self, chance=Fraction(chance))

    @property
    def is_sure(self) -> bool:
        return self.chance == 0 or self.chance == 1

    @property
    def is_free(self) -> bool:
        """Whether one law gives the boundary no mass, so that it can be moved at no cost to it."""
        return not all(self.boundary.point)

    def risks(self) -> list[Number]:
        found = []
        for law, losses in enumerate(self.problem.loss):
            chance, above, tied, total, inside, outside = working(
                self.chance,
                self.boundary.above[law],
                self.boundary.tied[law],
                self.space.totals[law],
                losses[self.action],
                losses[1 - self.action],
            )
            found.append(finished(outside + (inside - outside) * (above + chance * tied) / total))
        return found

    def densities(self) -> list[Number]:
        """f1 and f2 at a point of the boundary."""
        return list(map(share, self.boundary.point, self.space.totals))

    def rule(self) -> FiniteRule:
        inside, outside = Treatment.sure(self.action), Treatment.sure(1 - self.action)
        chances = [self.chance, complement(self.chance)]
        tied = Treatment.randomised(chances[::-1] if self.action else chances)
        # The null points lie in every set {f1 >= a*f2}, but not in the empty set.
        null = inside if any(self.boundary.above) or self.chance != 0 else outside
        sides = self.space.sides(self.boundary.point[1], self.boundary.point[0])
        f1, f2 = self.densities()
        treatments = [inside, outside, tied, null]
        rule = FiniteRule(self.problem, self.space, sides, treatments, Threshold(f2, f1))
        if rule.risks != self.risks():
            raise Inconsistent("the rule does not have the risks that the solver found")
        return rule

    def is_only_rule(self, rule: FiniteRule) -> bool:
        """Whether no other rule has the same risks, given that these lie on the lower edge."""
        if NULL in rule.choices:
            return False
        if self.is_sure:
            return True
        return rule.choices.count(TIED) == 1 and self.space.is_single(rule.choices.index(TIED))


def stakes(problem: Problem) -> tuple[Any, Any]:
    """What the wrong action costs beyond the right one, under F1 and under F2."""
    l11, l12, l21, l22 = working(*problem.loss[0], *problem.loss[1])
    return finished(l12 - l11), finished(l21 - l22)


def is_opposed(problem: Problem) -> bool:
    """Whether there are two laws and two actions, and each law favours another."""
    if not problem.is_two_by_two:
        return False
    a, b = stakes(problem)
    return bool((a > 0 and b > 0) or (a < 0 and b < 0))


def favoured_action(problem: Problem) -> int:
    """The action that F1 favours, where F2 favours the other."""
    return 0 if stakes(problem)[0] > 0 else 1


def cut_where(problem: Problem, action: int, a: Any, b: Any, target: Any) -> RatioCut:
    """The cut with a*F1(S) + b*F2(S) = target, or as near to it as any."""
    space = spaces.by_ratio(problem)
    a, b, target, first, second = working(a, b, target, *space.totals)
    a, b, target = cleared(a / first, b / second, target)
    boundary = space.boundary(a, b, target)
    a, b, target, *masses = working(a, b, target, *boundary.above, *boundary.tied)
    lacking, at_hand = target - a * masses[0] - b * masses[1], a * masses[2] + b * masses[3]
    chance = 0 if lacking <= 0 else 1 if lacking >= at_hand else lacking / at_hand
    return RatioCut(problem, space, boundary, action, finished(chance))


def equalising_cut(problem: Problem, action: int) -> RatioCut:
    """The cut at which the two risks meet. The laws favour different actions."""
    a, b, first, second = working(*stakes(problem), *(row[1 - action] for row in problem.loss))
    if (a > 0) != (action == 0):
        first, second = second, first  # the risk under F1 rises as the set grows
    return cut_where(problem, action, *((a, b) if a > 0 else (-a, -b)), first - second)


def level_cut(problem: Problem, level: Number) -> RatioCut:
    """The cut whose error1 is the level."""
    return cut_where(problem, 0, 1, 0, complement(level))


def undominated(cut: RatioCut) -> RatioCut:
    """Take the whole boundary if F2 gives it no mass, and none of it if F1 gives it none."""
    return cut.with_chance(int(not cut.boundary.point[1])) if cut.is_free else cut
