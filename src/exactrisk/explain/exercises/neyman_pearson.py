"""Most powerful tests, at a level that only a randomised test uses up."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import Any

from exactrisk.decisions.problem import Problem
from exactrisk.decisions.results import NeymanPearson
from exactrisk.explain.derivations.writers.setting import stating
from exactrisk.explain.derivations.writers.subsets import Candidate, candidates
from exactrisk.explain.exercises.dice import Dice
from exactrisk.explain.exercises.exercise import (
    Exercise,
    Part,
    are_tidy,
    drawn_problem,
    has_ties,
    working,
)
from exactrisk.explain.steps import Calculation, Definition, Entry, Listing, Remark, Step
from exactrisk.explain.templates import applied, call, formula, outcome_set, sentence
from exactrisk.numbers.number import Number
from exactrisk.solvers.finite.families import Bernoulli
from exactrisk.solvers.fixed import neyman_pearson
from exactrisk.solvers.problems import problem
from exactrisk.terms.term import Term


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
    words = (
        "We test the null hypothesis `F1` against `F2` at the level `alpha = $1`. A test's size is "
        "its probability of rejecting `F1` when it holds, and may not exceed the level. "
        "Its power is its probability of rejecting `F1` when `F2` holds."
    )
    return [*stating(best.problem), Remark(sentence(words, best.level))]


def _exercise(best: NeymanPearson, second: Part) -> Exercise:
    statement = testing(best)
    first = Part("Find a most powerful test and its power.", working(best, statement))
    return Exercise(statement, [first, second])


def _best_set(best: NeymanPearson, power: Number) -> Iterator[Step]:
    rules = reversed(candidates(best.problem))
    allowed = {rejected(each): each.risks for each in rules if each.risks[0] <= best.level}
    rows = [
        [points, Entry(call("F1", points), size), Entry(call("F2", points), 1 - miss)]
        for points, (size, miss) in allowed.items()
    ]
    reason = "Such a test rejects `F1` on a set. These sets keep within the level."
    yield Listing(reason, ["set", "size", "power"], rows)
    winner = next(points for points in reversed(allowed) if 1 - allowed[points][1] == power)
    words = (
        "It is best to reject on `$1`, with the power `$2`. That is not where the ratio is "
        "smallest: the lemma speaks of sets only when one of that form uses up the level. "
        "The test of (a) does better still, with `$3`."
    )
    backing = [
        formula('neyman_pearson(P, alpha, rules="deterministic").power = $1', power),
        formula('neyman_pearson(P, alpha, rules="ratio").power < F2($1) < result.power', winner),
    ]
    yield Remark(sentence(words, winner, power, best.power), backing)


def rejected(rule: Candidate) -> Term:
    return outcome_set(x for x, action in enumerate(rule.actions, 1) if action)


def _best_bound(best: NeymanPearson) -> Iterator[Step]:
    plain = neyman_pearson(best.problem, best.level, "ratio")
    yield Definition("plain", 'neyman_pearson(P, alpha, rules="ratio")')
    size, power = formula("R1(S1) = $1", plain.size), formula("1 - R2(S1) = $1", plain.power)
    words = (
        "They must accept `F1` on all the ties, so on the set `S1` above. The size is then `$1`, "
        "and the power `$2`."
    )
    yield Remark(sentence(words, size, power), [size, power, "plain.power = 1 - R2(S1)"])
    loss = [applied("sub", best.power, plain.power), best.power - plain.power]
    reason = "Part of the level goes unused, which costs the power"
    yield Calculation(reason, "R2(S1) - R2(delta)", loss)


MAKERS = (one_observation, one_observation, coin_tosses)  # there are far more tables than coins
