"""A rule on a finite sample space, and its risks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate
from typing import Any

from exactrisk.decisions.problem import Problem
from exactrisk.decisions.rule import Rule
from exactrisk.exact.budget import deadline
from exactrisk.exact.errors import Inconsistent, InputError
from exactrisk.exact.memory import remembered_property
from exactrisk.exact.printing import counted, shortened
from exactrisk.laws.outcomes import read_outcome
from exactrisk.numbers.number import Number, entries
from exactrisk.readers.rules import is_collection, read_rule
from exactrisk.solvers.finite.arithmetic import dot, share
from exactrisk.solvers.finite.spaces.base import Sample, SampleSpace
from exactrisk.terms.text import outcome_text

_ONE = Fraction(1)


@dataclass(frozen=True)
class Treatment:
    """What a rule does on a type: the share of it that each action gets, counting from 0.

    The shares are probabilities, unless there are `counts`: then the samples of the type are dealt
    out in dictionary order, so many to each action in turn.
    """

    shares: Mapping[int, Number]
    counts: Sequence[int] | None = None

    @staticmethod
    def sure(action: int) -> Treatment:
        return Treatment({action: _ONE})

    @staticmethod
    def by_lot(probabilities: Sequence[Number]) -> Treatment:
        return Treatment({action: p for action, p in enumerate(probabilities) if p != 0})

    @staticmethod
    def dealt(counts: Sequence[int]) -> Treatment:
        shares = {action: share(c, sum(counts)) for action, c in enumerate(counts) if c}
        return Treatment(shares, tuple(counts) if len(shares) > 1 else None)

    @property
    def is_sure(self) -> bool:
        return len(self.shares) == 1

    def at_rank(self, rank: int) -> Treatment:
        """The treatment of the sample that has so many of its type before it."""
        if self.counts is None:
            return self
        return Treatment.sure(sum(dealt <= rank for dealt in accumulate(self.counts)))


@dataclass(frozen=True)
class Threshold:
    """A ratio rule acts on whether a*f1 is above, below or tied with b*f2."""

    a: Number
    b: Number


@dataclass(frozen=True, eq=False, repr=False)
class FiniteRule(Rule):
    """The rule that gives type t the treatment treatments[choices[t]].

    With a `threshold`, the choices are the sides of it. A rule without one may name a `pattern`:
    a ratio rule from which it differs on few types, and by which it is best described.
    """

    problem: Problem
    space: SampleSpace
    choices: Sequence[int]
    treatments: Sequence[Treatment]
    threshold: Threshold | None = None
    pattern: Callable[[], FiniteRule] | None = None

    @staticmethod
    def of_actions(
        problem: Problem,
        space: SampleSpace,
        actions: Sequence[int],
        exceptions: Mapping[int, Treatment] | None = None,
    ) -> FiniteRule:
        """The rule that takes one action on each type, but for the types with an exception."""
        treatments = [Treatment.sure(action) for action in range(problem.actions)]
        if exceptions:
            actions = list(actions)
            for index, treatment in exceptions.items():
                actions[index] = len(treatments)
                treatments.append(treatment)
        return FiniteRule(
            problem, space, bytes(actions) if len(treatments) <= 256 else actions, treatments
        )

    @remembered_property
    def risks(self) -> list[Number]:
        """The expected loss under each law, from nothing but the rule's own treatments."""
        masses = self.space.masses_by(self.choices)
        used = [self.treatments[choice].shares for choice in masses]
        risks = []
        for law, losses in enumerate(self.problem.loss):
            costs = [
                losses[next(iter(shares))]
                if len(shares) == 1
                else dot(shares.values(), [losses[action] for action in shares])
                for shares in used
            ]
            risks.append(
                dot(costs, [mass[law] for mass in masses.values()], self.space.totals[law])
            )
        return risks

    def confirm(self, claimed: Sequence[Number]) -> list[Number]:
        """The risks, provided that they are those that a solver worked out on its way."""
        if self.risks != list(claimed):
            raise Inconsistent("the rule does not have the risks that the solver found")
        return self.risks

    def treatment(self, index: int) -> Treatment:
        return self.treatments[self.choices[index]]

    def probabilities(self, observations: Any) -> list[Number]:
        """The probability of each action, given the n observed outcomes in their order."""
        sample = self._read_sample(observations)
        index = self.space.index_of(sample)
        treatment = self.treatment(index)
        if treatment.counts:
            earlier = ([*sample[:i], x] for i, seen in enumerate(sample) for x in range(seen))
            rank = sum(self.space.completions(index, start) for start in earlier)
            treatment = treatment.at_rank(rank)
        return [treatment.shares.get(action, Fraction(0)) for action in range(self.problem.actions)]

    def _read_sample(self, observations: Any) -> Sample:
        given = (
            entries(observations, "the sample") if is_collection(observations) else [observations]
        )
        if len(given) != self.problem.n:
            wanted = counted(self.problem.n, "observation")
            raise InputError(f"the rule is for {wanted}, but the sample has {len(given)}")
        return positions(self.space.outcomes, list(map(read_outcome, given)), "the sample")

    def refined(self, finer: SampleSpace) -> FiniteRule:
        """The same rule on a space at least as fine: that of single points, if it splits a type."""
        if finer.fineness == self.space.fineness:
            return replace(self, space=finer)
        seen, end = Counter[int](), deadline()
        actions, exceptions = [0] * finer.size, {}
        for index in range(finer.size):
            end.check()
            coarse = self.space.index_of(finer.sample_at(index))
            treatment = self.treatment(coarse).at_rank(seen[coarse])
            seen[coarse] += 1
            if treatment.is_sure:
                [actions[index]] = treatment.shares
            else:
                exceptions[index] = treatment
        return FiniteRule.of_actions(self.problem, finer, actions, exceptions)

    @property
    def splits_a_type(self) -> bool:
        return any(treatment.counts for treatment in self.treatments)

    @property
    def randomises(self) -> bool:
        """Whether it leaves the action to chance on a type that has mass."""
        by_chance = {
            i for i, each in enumerate(self.treatments) if not (each.is_sure or each.counts)
        }
        if by_chance.isdisjoint(self.choices):
            return False
        masses = self.space.masses_by(self.choices)
        return any(any(masses.get(choice, ())) for choice in by_chance)

    def equals(self, other: Any) -> bool:
        from exactrisk.solvers.finite.given_rules import act_alike, resolved

        return act_alike(self, resolved(self.problem, read_rule(other)))

    def description(self, in_full: bool = False) -> str:
        from exactrisk.solvers.finite.wording import described

        return described(self, in_full)


def positions(outcomes: Sequence[Any], named: Sequence[Any], owner: str) -> list[int]:
    """Where the named outcomes stand among all of them. Raises if one is unknown."""
    places = {outcome: place for place, outcome in enumerate(outcomes)}
    for outcome in named:
        if outcome not in places:
            known = shortened(", ".join(map(outcome_text, [*outcomes[:30], *outcomes[30:][-30:]])))
            raise InputError(
                f"{owner} names {outcome_text(outcome)}, which is not an outcome; "
                f"the outcomes are {known}"
            )
    return [places[outcome] for outcome in named]
