"""The sets, sums and tables of a rule on finitely many sample points."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import Any

from exactrisk.decisions.problem import Problem
from exactrisk.exact.printing import counted
from exactrisk.explain.derivations.writers.regions import RatioSet, Regions, ratio_set
from exactrisk.explain.derivations.writers.setting import NAMED_LAWS, action_words
from exactrisk.explain.notation.trees import symbol
from exactrisk.explain.steps import Entry, Listing, Remark, Step
from exactrisk.explain.templates import (
    applied,
    call,
    compared,
    formula,
    is_writable,
    outcome_set,
    product,
    sentence,
    total,
    written,
)
from exactrisk.numbers.number import Number, tidied
from exactrisk.solvers.finite.arithmetic import complement, dot, share
from exactrisk.solvers.finite.ratio_order import ratio_classes
from exactrisk.solvers.finite.rules import FiniteRule
from exactrisk.solvers.finite.spaces.base import ABOVE, TIED, SampleSpace
from exactrisk.solvers.finite.spaces.totals import TotalSpace
from exactrisk.solvers.finite.spaces.types import Types
from exactrisk.terms.term import Expr

LISTED_TYPES = 16
SUMMED_TYPES = 12
_WRITTEN_OUTCOMES = 100
_LISTED_RUN = 4  # a longer run of whole numbers is written as a range


@dataclass(frozen=True)
class PointRegions(Regions):
    problem: Problem
    rule: FiniteRule

    @property
    def space(self) -> SampleSpace:
        return self.rule.space

    @property
    def risks(self) -> Sequence[Number]:
        return self.rule.risks

    @property
    def chance(self) -> Number | None:
        tied = self.rule.treatments[TIED]
        return None if tied.is_sure or TIED not in self.rule.choices else tied.shares[0]

    @property
    def is_threshold(self) -> bool:
        threshold, treatments = self.rule.threshold, self.rule.treatments
        if threshold is None or not self.has_usual_stakes or 0 not in treatments[ABOVE].shares:
            return False
        return bool(threshold.a >= 0 and threshold.b >= 0 and threshold.a + threshold.b > 0)

    @property
    def threshold(self) -> Number | float | None:
        threshold = self.rule.threshold
        return _ratio(threshold.b, threshold.a) if threshold and self.is_threshold else None

    @property
    def takes_ties(self) -> bool:
        return 0 in self.rule.treatments[TIED].shares

    @property
    def has_ratio_table(self) -> bool:
        return self.space.size <= LISTED_TYPES

    def side(self, with_ties: bool) -> RatioSet:
        inside = (ABOVE, TIED) if with_ties else (ABOVE,)
        weights = self.space.masses_by(self.rule.choices)
        chances = [
            share(sum(weights[side][law] for side in inside if side in weights), whole)
            for law, whole in enumerate(self.space.totals)
        ]
        types = [t for t, side in enumerate(self.rule.choices) if side in inside]
        return RatioSet(set_of_types(self.space, types), risks_of_set(self.problem, chances))

    def first_set(self) -> Expr | None:
        used = {choice: self.rule.treatments[choice] for choice in set(self.rule.choices)}
        if self.problem.actions != 2 or not all(each.is_sure for each in used.values()):
            return None
        first = {choice for choice, each in used.items() if 0 in each.shares}
        return set_of_types(self.space, [t for t, c in enumerate(self.rule.choices) if c in first])

    def whole_rule(self) -> Expr | None:
        if (points := self.first_set()) or self.space.n > 1 or self.space.size > _WRITTEN_OUTCOMES:
            return points
        choices = [self.rule.probabilities([outcome]) for outcome in self.space.outcomes]
        return call("rule", choices) if is_writable(choices) else None

    def risk_formulas(self, law: int) -> list[Any]:
        if self.space.size > SUMMED_TYPES:
            return []
        losses = self.problem.loss[law]
        terms = [
            product(losses[action], chance, masses_of(self.space, [t])[law])
            for t in range(self.space.size)
            for action, chance in self.rule.treatment(t).shares.items()
        ]
        return [total(terms)]

    def ratio_steps(self) -> Iterator[Step]:
        yield from _reduction(self.space)
        if self.has_ratio_table:
            yield ratio_table(self.problem, self.space)

    def posterior_steps(self, prior: Sequence[Number]) -> Iterator[Step]:
        problem, space = self.problem, self.space
        yield from _reduction(space)
        if space.size > LISTED_TYPES or max(len(prior), problem.actions) > NAMED_LAWS:
            return
        sets = [set_of_types(space, [t]) for t in range(space.size)]
        if None in sets:
            yield from [ratio_table(problem, space)] if problem.is_two_by_two else ()
            return
        rows: list[list[Any]] = []
        for t, points in enumerate(sets):
            values = self._posterior_losses(prior, t)
            cells = [Entry(_weighed(problem, a, points), value) for a, value in enumerate(values)]
            rows.append([points, *cells])
        header = ["`A`", *(action_words(problem, action) for action in range(problem.actions))]
        reason = "Each action on a part `A` of the sample space adds this much to the average risk"
        reason += ": `$1` for the first, and `$2` for the second." if problem.is_two_by_two else "."
        yield Listing(
            sentence(reason, *(_weighed(problem, a, symbol("A")) for a in range(problem.actions))),
            header,
            rows,
        )

    def bayes_formula(self, prior: Sequence[Number]) -> list[Any]:
        if self.space.size > SUMMED_TYPES:
            return []
        types = range(self.space.size)
        return [total(applied("min", *self._posterior_losses(prior, t)) for t in types)]

    def _posterior_losses(self, prior: Sequence[Number], index: int) -> list[Number]:
        joint = [dot([p], [f]) for p, f in zip(prior, masses_of(self.space, [index]), strict=True)]
        return [dot(joint, column) for column in zip(*self.problem.loss, strict=True)]


def _weighed(problem: Problem, action: int, points: Any) -> Expr:
    rows = enumerate(problem.loss, 1)
    return written(total(product(row[action], f"pi{i}", call(f"F{i}", points)) for i, row in rows))


def _reduction(space: SampleSpace) -> Iterator[Step]:
    if space.n == 1:
        return
    if _is_by_total(space):
        yield Remark(
            "The likelihood ratios depend on the sample only through its `total`, which takes "
            f"{counted(space.size, 'value')}."
        )
    else:
        kept = "outcome" if isinstance(space, Types) else "transition"
        yield Remark(
            f"The likelihood ratios depend on the sample only through how often each {kept} "
            f"occurs{'' if isinstance(space, Types) else ' and how it starts'}, so the samples "
            f"fall into {counted(space.size, 'type')}."
        )


def ratio_table(problem: Problem, space: SampleSpace) -> Listing:
    """The classes of equal ratio, and the risks of the set that ends with each."""
    classes = ratio_classes(*space.weights)
    has_sets = all(set_of_types(space, types) for types in (*classes, *accumulate(classes)))
    rows: list[list[Any]] = []
    backing = []
    for tied, inside in zip(classes, accumulate(classes), strict=True):
        masses = masses_of(space, tied)
        ratio = _ratio(*masses)
        points, upto = (ratio_set(relation, ratio, written(ratio)) for relation in ("=", ">="))
        row: list[Any] = [
            "`inf`" if isinstance(ratio, float) else Entry(ratio_on(points), ratio),
            *(Entry(call(f"F{law}", points), mass) for law, mass in enumerate(masses, 1)),
        ]
        risks = risks_of_set(problem, masses_of(space, inside))
        row += [Entry(call(f"R{law}", upto), risk) for law, risk in enumerate(risks, 1)]
        if has_sets:
            own, whole = (set_of_types(space, types) for types in (tied, inside))
            backing += [
                formula("apart($1, $2) = 0", *pair) for pair in ((own, points), (whole, upto))
            ]
            row = [own, *row[:3], whole, *row[3:]]
        rows.append(row)
    header = ["`A`", "`f1/f2`", "`F1(A)`", "`F2(A)`", "`S`", "`R1(S)`", "`R2(S)`"]
    reason = (
        "Group the sample points into classes `A` of equal likelihood ratio. By falling ratio, add "
        f"them to the set `S` on which to {action_words(problem, 0)}."
    )
    return Listing(reason, header if has_sets else header[1:4] + header[5:], rows, backing)


def ratio_on(points: Expr) -> Expr:
    return formula("F1($1)/F2($1)", points)


def masses_of(space: SampleSpace, types: Sequence[int]) -> list[Number]:
    pairs = zip(space.masses, space.totals, strict=True)
    return [share(sum(masses[t] for t in types), whole) for masses, whole in pairs]


def risks_of_set(problem: Problem, masses: Sequence[Number]) -> list[Number]:
    pairs = zip(masses, problem.loss, strict=True)
    return [dot([mass, complement(mass)], losses) for mass, losses in pairs]


def _ratio(f1: Number, f2: Number) -> Number | float:
    return math.inf if f2 == 0 else tidied(share(f1, f2))


def set_of_types(space: SampleSpace, types: Sequence[int]) -> Expr | None:
    """Some types as a set of outcomes or a range of totals, if that is brief."""
    if not types:
        return outcome_set([])
    is_numeric = not any(isinstance(x, str) for x in space.outcomes)
    if _is_by_total(space) or (space.n == 1 and is_numeric and len(types) > _LISTED_RUN):
        sums = space.sums
        low, high = min(sums[t] for t in types), max(sums[t] for t in types)
        if sum(low <= each <= high for each in sums) == len(types):
            return _range("x" if space.n == 1 else "total", low, high, min(sums), max(sums))
    if space.n == 1 and len(types) <= LISTED_TYPES:
        return outcome_set(space.outcomes[t] for t in sorted(types))
    return None


def _range(name: str, low: Fraction, high: Fraction, least: Fraction, most: Fraction) -> Expr:
    if low in (high, least):
        return formula("{$1}", compared(name, "=" if low == high else "<=", high))
    return formula("{$3 >= $1}" if high == most else "{$1 <= $3 <= $2}", low, high, symbol(name))


def _is_by_total(space: SampleSpace) -> bool:
    has_two_numbers = len(space.outcomes) == 2 and not any(
        isinstance(x, str) for x in space.outcomes
    )
    return space.n > 1 and (
        isinstance(space, TotalSpace) or (isinstance(space, Types) and has_two_numbers)
    )
