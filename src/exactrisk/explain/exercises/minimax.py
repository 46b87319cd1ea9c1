"""Minimax rules, where ratio rules, sets and randomised rules reach three different risks."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from exactrisk.decisions.problem import Problem
from exactrisk.explain.derivations.writers.setting import stating_with_loss
from exactrisk.explain.exercises.dice import Dice
from exactrisk.explain.exercises.exercise import Exercise, Part, are_tidy, has_ties, working
from exactrisk.explain.steps import Inference, Step
from exactrisk.explain.templates import formula
from exactrisk.solvers.fixed import minimax
from exactrisk.solvers.problems import problem

_DENOMINATORS = (15, 18, 20, 24, 25, 30, 40, 50)
_CLASSES = ("randomised", "deterministic", "ratio")


def separating(dice: Dice) -> Problem | None:
    """Such problems are rare, so the randomised rule is drawn first and the laws are fitted to it.

    The rule decides F1 on the outcomes above a pivot, and on the pivot with a given chance.
    """
    whole, chance = dice.choice(_DENOMINATORS), dice.share(2, 3, 4, 5, 6, 8)
    pivot = (dice.between(2, whole - 3), dice.between(2, whole - 3))
    above_first = dice.between(1, whole - pivot[0] - 1)
    above_second = whole - above_first - chance * sum(pivot)  # makes the two risks equal
    if above_second.denominator > 1 or not 0 < above_second < whole - pivot[1]:
        return None
    above = (above_first, int(above_second))
    below = (whole - pivot[0] - above[0], whole - pivot[1] - above[1])
    outcomes = [pivot, *_divided(dice, *dice.shuffled([above, below]))]
    ratio, risk = Fraction(*pivot), (above[1] + chance * pivot[1]) / whole
    if ratio == 1 or not Fraction(*below) < ratio < Fraction(*above):
        return None
    if not (are_tidy([risk], 60) and are_tidy([1 / (1 + ratio)], 20)):
        return None
    laws = zip(*dice.shuffled(outcomes), strict=True)
    setting = problem(*([Fraction(weight, whole) for weight in law] for law in laws))
    by_sets = minimax(setting, "deterministic").risk
    is_apart = risk < by_sets < minimax(setting, "ratio").risk
    # Dividing an outcome may have spoilt the order, and then the rule that was drawn is not best.
    return setting if is_apart and minimax(setting).risk == risk and not has_ties(setting) else None


def _divided(dice: Dice, one: tuple[int, int], other: tuple[int, int]) -> list[tuple[int, int]]:
    """Two outcomes, of which the first is mostly divided, since that gives far more problems."""
    if min(one) < 2 or dice.below(8) == 0:
        return [one, other]
    return [*zip(dice.parts(one[0], 2), dice.parts(one[1], 2), strict=True), other]


def three_values(dice: Dice) -> Exercise | None:
    if (setting := separating(dice)) is None:
        return None
    statement = stating_with_loss(setting)
    return Exercise(
        statement,
        [
            Part(
                "List the deterministic rules with their risks. Find the least maximum risk among "
                "them, and among the ratio rules, which decide `F1` on a set `{f1 >= k*f2}`.",
                working(minimax(setting, "deterministic"), statement),
            ),
            Part(
                "Now allow randomised rules. Find a minimax rule, its risk and a least favourable "
                "prior, and show that no rule does better.",
                working(minimax(setting), statement),
            ),
            Part("Compare the three risks, and explain what you see.", _comparison(setting)),
        ],
    )


def _comparison(setting: Problem) -> Iterator[Step]:
    values = formula("$1 < $2 < $3", *(minimax(setting, rules).risk for rules in _CLASSES))
    yield Inference(
        "Each class of rules holds the next, so the risks cannot fall. Here they rise: no set "
        "of the form `{f1 >= k*f2}` has equal risks, and only drawing lots can balance them "
        "without leaving the order of the ratios.",
        ["r < r_det < r_ratio", values],
    )


MAKERS = (three_values,)
