"""Bayes rules, where the prior and the loss overrule the likelihood."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from operator import mul
from typing import Any

from exactrisk.decisions.results import Bayes
from exactrisk.exact.printing import listed
from exactrisk.explain.derivations.writers.setting import stating_with_loss
from exactrisk.explain.exercises.dice import Dice
from exactrisk.explain.exercises.exercise import (
    Exercise,
    Part,
    are_tidy,
    drawn_problem,
    has_ties,
    masses_in,
    ratios_in,
    working,
)
from exactrisk.explain.steps import Calculation, Definition, Inference, Remark, Step
from exactrisk.explain.templates import applied, formula, in_turn, product, sentence, shown, total
from exactrisk.numbers.number import Number
from exactrisk.readers.rules import rule
from exactrisk.solvers.finite.arithmetic import dot
from exactrisk.solvers.fixed import bayes, risks
from exactrisk.solvers.problems import problem


def two_laws(dice: Dice, costs: Sequence[int] = (1, 1)) -> Bayes | None:
    """A Bayes rule that looks at the observation, has no ties, and is not {f1 >= f2}."""
    loss = [[0, costs[0]], [costs[1], 0]]
    setting = drawn_problem(dice, dice.between(4, 5), dice.choice([10, 12, 20]), loss)
    p, ratios = dice.share(3, 4, 5, 10), ratios_in(setting)
    threshold = (1 - p) * costs[1] / (p * costs[0])
    if (
        has_ties(setting)
        or {1, threshold} & set(ratios)
        or not min(ratios) < threshold < max(ratios)
    ):
        return None
    if all((ratio > 1) == (ratio > threshold) for ratio in ratios):
        return None
    result = bayes(setting, p)
    return result if are_tidy([result.risk], 100) else None


def unequal_stakes(dice: Dice) -> Exercise | None:
    costs = dice.choice([(1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (2, 3), (3, 2)])
    if (result := two_laws(dice, costs)) is None:
        return None
    ratios = ratios_in(result.problem)
    # The prior mass of F1 at which an outcome changes sides
    turns = [costs[1] / (costs[1] + costs[0] * ratio) for ratio in ratios]
    p = result.prior[0]
    low, high = max(t for t in turns if t < p), min(t for t in turns if t > p)
    if not are_tidy([low, high], 20):
        return None
    likeliest = frozenset(x for x, ratio in enumerate(ratios, 1) if ratio > 1)
    return Exercise(
        _statement(result),
        [
            _rule_part(result),
            Part(
                "Someone decides for the law under which `x` is the more likely. By how much is "
                "their average risk greater?",
                _excess(result, likeliest, "`F1` on `$1`"),
            ),
            Part(
                "For which prior probabilities of `F1` is the rule of (a) a Bayes rule?",
                _range_of_priors(costs, ratios, turns, [low, high]),
            ),
        ],
    )


def abstaining(dice: Dice) -> Exercise | None:
    """A third action at a fixed price. Each action is taken on some outcome."""
    price, p = (
        dice.choice([Fraction(1, 5), Fraction(1, 4), Fraction(3, 10), Fraction(1, 3)]),
        dice.share(3, 4, 5),
    )
    setting = drawn_problem(dice, 4, dice.choice([10, 12, 20]), [[0, 1, price], [1, 0, price]])
    result = bayes(setting, p)
    forced = bayes(problem(*setting.laws), p)
    if not (_uses_every_action(result) and are_tidy([result.risk, result.risk - forced.risk], 100)):
        return None
    meaning = Remark(
        "Action 1 is to decide `F1`, action 2 to decide `F2`, and action 3 to abstain."
    )
    question = (
        "What is the option to abstain worth, that is, by how much does it lower the Bayes risk?"
    )
    return Exercise(
        _statement(result, meaning),
        [_rule_part(result), Part(question, _worth_of_abstaining(result, forced))],
    )


def three_laws(dice: Dice) -> Exercise | None:
    denominator, outcomes = dice.choice([10, 12]), dice.between(3, 4)
    masses = [dice.masses(outcomes, denominator) for _ in range(3)]
    result = bayes(problem(*masses), dice.masses(3, dice.choice([4, 5, 6, 10])))
    likeliest = _least([[-mass for mass in column] for column in zip(*masses, strict=True)])
    if not (likeliest and _uses_every_action(result) and are_tidy([result.risk], 100)):
        return None
    if likeliest == _actions(result):
        return None
    question = (
        "Someone decides for the law under which `x` is most likely. By how much is their "
        "average risk greater?"
    )
    decides = listed([f"`F{law}`" for law in likeliest])
    excess = _excess(result, rule(likeliest), decides + " on the outcomes in turn")
    return Exercise(_statement(result), [_rule_part(result), Part(question, excess)])


def _least(rows: Sequence[Sequence[Any]]) -> list[int]:
    """The place of the least entry in each row, from 1; nothing if a row has a tie."""
    if any(row.count(min(row)) > 1 for row in rows):
        return []
    return [row.index(min(row)) + 1 for row in rows]


def _actions(result: Bayes) -> list[int]:
    losses = list(zip(*result.problem.loss, strict=True))
    return _least([[dot(joint, loss) for loss in losses] for joint in _joint_masses(result)])


def _joint_masses(result: Bayes) -> list[list[Number]]:
    """For each outcome, the chance of it and of each law together."""
    columns = zip(*masses_in(result.problem), strict=True)
    return [list(map(mul, result.prior, column)) for column in columns]


def _uses_every_action(result: Bayes) -> bool:
    return len(set(_actions(result))) == result.problem.actions


def _statement(result: Bayes, *remarks: Step) -> list[Step]:
    masses = [shown(p) + f" to `F{law}`" for law, p in enumerate(result.prior, 1)]
    prior = Remark(sentence("The prior gives probability $1.", in_turn(masses)))
    return [*stating_with_loss(result.problem), *remarks, prior]


def _rule_part(result: Bayes) -> Part:
    question = "Find a Bayes rule, its risk under each law, and the Bayes risk `r`."
    return Part(question, working(result, stating_with_loss(result.problem)))


def _excess(result: Bayes, other: Any, decides: str) -> Iterator[Step]:
    its_risks = risks(result.problem, other)
    laws = range(1, len(its_risks) + 1)
    yield Definition("d", other)
    yield Remark(sentence(f"Their rule `d` decides {decides}.", other))
    yield Inference("Its risks are", [formula(f"R{i}(d) = $1", its_risks[i - 1]) for i in laws])
    average = dot(result.prior, its_risks)
    yield Calculation(
        "It ignores the prior and the loss, and so its average risk exceeds the Bayes risk by",
        applied("sub", total(f"pi{i}*R{i}(d)" for i in laws), "r"),
        [
            applied("sub", total(map(product, result.prior, its_risks)), result.risk),
            average - result.risk,
        ],
    )


def _range_of_priors(
    costs: Sequence[int],
    ratios: Sequence[Fraction],
    turns: Sequence[Fraction],
    ends: Sequence[Fraction],
) -> Iterator[Step]:
    for_first, for_second = product(costs[0], "p", "f1"), product(costs[1], "(1 - p)", "f2")
    reason = (
        "With prior probability `p` for `F1`, an outcome may be in the set while `$1 >= $2`. "
        "As `p` falls, the first outcome to leave is"
    )
    for name, end in zip(("p_low", "p_high"), ends, strict=True):
        at = turns.index(end)
        turn = applied("div", costs[1], total([costs[1], product(costs[0], ratios[at])]))
        words = sentence(f"{reason} `x = $3`, at", for_first, for_second, at + 1)
        yield Calculation(words, name, [turn, end], defines=True)
        reason = "As `p` rises, the first outcome to join is"
    # The Bayes risk is concave in p and that of S is linear, so the ends settle the whole range.
    inside = [f"is_optimal(bayes(P, {p}), S)" for p in ("p_low", "p_high")]
    outside = [f"not is_optimal(bayes(P, {p}), S)" for p in ("p_low - 1/10^6", "p_high + 1/10^6")]
    yield Remark(
        sentence("So the rule is Bayes exactly when `$1 <= p <= $2`.", *ends), [*inside, *outside]
    )


def _worth_of_abstaining(result: Bayes, forced: Bayes) -> Iterator[Step]:
    yield Definition("r0", "bayes(problem(law1, law2), pi1).risk")
    terms = [applied("min", *joint) for joint in _joint_masses(result)]
    reason = "Without it, each outcome adds the smaller of the first two entries in its row above."
    yield Calculation(reason, "r0", [total(terms), forced.risk])
    saving = [applied("sub", forced.risk, result.risk), forced.risk - result.risk]
    yield Calculation("So the option is worth", "r0 - r", saving)


MAKERS = (unequal_stakes, abstaining, three_laws)
