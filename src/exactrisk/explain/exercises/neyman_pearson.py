"""Most powerful tests, at a level that only a randomised test uses up."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import Any

from exactrisk.decisions.problem import Problem
from exactrisk.decisions.results import NeymanPearson
from exactrisk.explain.derivations.steps import (
    Calculation,
    Definition,
    Entry,
    Label,
    Listing,
    Remark,
    Step,
    Verbatim,
)
from exactrisk.explain.derivations.writers.setting import stating
from exactrisk.explain.derivations.writers.subsets import Candidate, candidates
from exactrisk.explain.derivations.writing import applied, outcome_set, written
from exactrisk.explain.exercises.dice import Dice
from exactrisk.explain.exercises.exercise import (
    Exercise,
    Part,
    are_tidy,
    drawn_problem,
    has_ties,
    shown,
    working,
)
from exactrisk.numbers.number import Number
from exactrisk.solvers.finite.families import Bernoulli
from exactrisk.solvers.fixed import neyman_pearson
from exactrisk.solvers.problems import problem


def needing_lots(setting: Problem, level: Fraction) -> NeymanPearson | None:
    """The best test, if it rejects for sure somewhere and draws lots with a tidy chance."""
    best, plain = neyman_pearson(setting, level), neyman_pearson(setting, level, "ratio")
    if not 0 < plain.size < level:
        return None
    rule: Any = best.rule
    samples = product(setting.laws[0].field("outcomes"), repeat=setting.n)
    chances = (rule.probabilities(list(sample))[0] for sample in samples)
    return best if are_tidy(chances, 10) and are_tidy([best.power], 400) else None


def on_a_table(dice: Dice) -> NeymanPearson | None:
    setting = drawn_problem(dice, dice.between(4, 5), dice.choice([10, 12, 20]))
    level = dice.share(5, 10, 20) / 2
    best = None if has_ties(setting) or not are_tidy([level], 20) else needing_lots(setting, level)
    return best if best and are_tidy([best.power], 60) else None


def one_observation(dice: Dice) -> Exercise | None:
    """The best test without lots is no ratio test."""
    if (best := on_a_table(dice)) is None:
        return None
    by_set, by_ratio = (
        neyman_pearson(best.problem, best.level, rules).power
        for rules in ("deterministic", "ratio")
    )
    if not by_ratio < by_set < best.power:
        return None
    question = (
        "Find the most powerful test of this level among those that draw no lots. Does it reject "
        "`F1` where `f1/f2` is smallest?"
    )
    return _exercise(best, Part(question, _best_set(best, by_set)))


def coin_tosses(dice: Dice) -> Exercise | None:
    first, second = (dice.share(2, 3, 4, 5, 6, 8, 10) for _ in range(2))
    setting = problem(Bernoulli(first), Bernoulli(second), n=dice.between(2, 5))
    level = dice.share(8, 9, 10, 12, 16, 18, 20, 24, 25, 27, 32, 36, 40, 50, 64, 100)
    if (
        first == second
        or level > Fraction(2, 5)
        or not are_tidy([first**setting.n, second**setting.n], 256)
    ):
        return None
    if (best := needing_lots(setting, level)) is None:
        return None
    question = (
        "Someone will not draw lots, and rejects `F1` only when the total passes a fixed bound. "
        "What are the size and the power of their best test of this level?"
    )
    return _exercise(best, Part(question, _best_bound(best)))


def testing(best: NeymanPearson) -> list[Step]:
    return [
        *stating(best.problem),
        Remark(
            "We test the null hypothesis `F1` against `F2` at the level "
            f"`alpha = {written(best.level)}`. A test's size is its probability of rejecting `F1` "
            "when it holds, and may not exceed the level. "
            "Its power is its probability of rejecting `F1` when `F2` holds."
        ),
    ]


def _exercise(best: NeymanPearson, second: Part) -> Exercise:
    statement = testing(best)
    first = Part("Find a most powerful test and its power.", working(best, statement))
    return Exercise(statement, [first, second])


def _best_set(best: NeymanPearson, power: Number) -> Iterator[Step]:
    allowed = [each for each in candidates(best.problem) if each.risks[0] <= best.level]
    rows: list[list[Label | Entry]] = [
        [
            Verbatim(rejected(each)),
            Entry(f"F1({rejected(each)})", each.risks[0]),
            Entry(f"F2({rejected(each)})", 1 - each.risks[1]),
        ]
        for each in reversed(allowed)
    ]
    reason = "Such a test rejects `F1` on a set. These sets keep within the level."
    yield Listing(reason, ["set", "size", "power"], rows)
    winner = rejected(next(each for each in allowed if 1 - each.risks[1] == power))
    yield Remark(
        f"It is best to reject on `{winner}`, with the power {shown(power)}. That is not where the "
        "ratio is smallest: the lemma speaks of sets only when one of that form uses up the level. "
        f"The test of (a) does better still, with {shown(best.power)}.",
        [
            f'neyman_pearson(P, alpha, rules="deterministic").power = {written(power)}',
            f'neyman_pearson(P, alpha, rules="ratio").power < F2({winner}) < result.power',
        ],
    )


def rejected(rule: Candidate) -> str:
    return outcome_set(x for x, action in enumerate(rule.actions, 1) if action)


def _best_bound(best: NeymanPearson) -> Iterator[Step]:
    plain = neyman_pearson(best.problem, best.level, "ratio")
    yield Definition("plain", 'neyman_pearson(P, alpha, rules="ratio")')
    yield Remark(
        "They must accept `F1` on all the ties, so on the set `S1` above. The size is then "
        f"`R1(S1) = {written(plain.size)}`, and the power `1 - R2(S1) = {written(plain.power)}`.",
        [f"R1(S1) = {written(plain.size)}", f"plain.power = 1 - R2(S1) = {written(plain.power)}"],
    )
    loss = [applied("sub", best.power, plain.power), best.power - plain.power]
    yield Calculation(
        "Part of the level goes unused, which costs the power", "R2(S1) - R2(delta)", loss
    )


MAKERS = (one_observation, one_observation, coin_tosses)  # there are far more tables than coins
