"""Admissibility, with a rule that no set beats but a randomised rule does."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from exactrisk.decisions.problem import Problem
from exactrisk.explain.derivations.writers.setting import stating_with_loss
from exactrisk.explain.derivations.writers.subsets import Candidate, candidates, listing
from exactrisk.explain.exercises.dice import Dice
from exactrisk.explain.exercises.exercise import (
    Exercise,
    Part,
    are_tidy,
    drawn_problem,
    has_ties,
    ratios_in,
)
from exactrisk.explain.steps import Calculation, Definition, Inference, Remark, Step
from exactrisk.explain.templates import call, formula, product, sentence, total

_NAMES = ("A", "B", "C")


class Mixture(NamedTuple):
    """The rule that uses the wide set with this chance, and otherwise the narrow one."""

    narrow: Candidate
    wide: Candidate
    chance: Any

    def risk(self, law: int) -> Any:
        return (1 - self.chance) * self.narrow.risks[law] + self.chance * self.wide.risks[law]


class RiskSet:
    """The sets of a small problem with no ties, sorted by what can beat them."""

    def __init__(self, setting: Problem) -> None:
        self.setting, self._ratios = setting, ratios_in(setting)
        self.rules = sorted(candidates(setting), key=lambda each: (len(each.inside), each.inside))
        self.by_ratio = [each for each in self.rules if each.is_ratio]
        self.beaten = [each for each in self.rules if self.better(each)]
        others = (each for each in self.rules if each not in (*self.by_ratio, *self.beaten))
        self.beaten_by_lots = [each for each in others if self._is_beaten_tidily(each)]

    def _is_beaten_tidily(self, rule: Candidate) -> bool:
        mixture = self.mixture(rule)
        return are_tidy([mixture.chance], 8) and are_tidy([mixture.risk(1)], 60)

    def better(self, rule: Candidate) -> list[Candidate]:
        first, second = rule.risks
        no_worse = (at for at in self.rules if at.risks[0] <= first and at.risks[1] <= second)
        return [each for each in no_worse if list(each.risks) != list(rule.risks)]

    def mixture(self, rule: Candidate) -> Mixture:
        """The best rule with the same first risk."""
        risk = rule.risks[0]
        narrow, wide = next(pair for pair in pairwise(self.by_ratio) if pair[1].risks[0] <= risk)
        return Mixture(narrow, wide, (narrow.risks[0] - risk) / (narrow.risks[0] - wide.risks[0]))

    def prior(self, rule: Candidate) -> Any:
        """A prior mass of F1 for which a ratio rule is Bayes: that of its lowest ratio."""
        return 1 / (1 + min(self._ratios[t] for t in rule.inside))


def with_a_gap(dice: Dice) -> RiskSet | None:
    setting = drawn_problem(dice, dice.choice([3, 4, 4]), dice.choice([10, 12, 20]))
    if has_ties(setting):
        return None
    risk_set = RiskSet(setting)
    return risk_set if risk_set.beaten_by_lots else None


def three_rules(dice: Dice) -> Exercise | None:
    if (risk_set := with_a_gap(dice)) is None or not risk_set.beaten:
        return None
    # Not always one of each kind, or the last answer could be had by elimination.
    kinds = [risk_set.by_ratio[1:-1], risk_set.beaten, risk_set.beaten_by_lots]
    chosen = dice.shuffled([dice.choice(kind) for kind in (kinds[2], *dice.sample(kinds * 2, 2))])
    if len({rule.term for rule in chosen}) < len(chosen):
        return None
    named = dict(zip(_NAMES, chosen, strict=True))
    return Exercise(
        [
            *stating_with_loss(risk_set.setting),
            *(Definition(name, rule.term) for name, rule in named.items()),
            Remark(
                "One rule beats another if it is no worse under either law, and better under one. "
                "Three rules decide `F1` on the sets `A = ...`, `B = ...` and `C = ...`."
            ),
        ],
        [
            Part(
                "Which of the three does no deterministic rule beat? For each of the others, "
                "name one that does.",
                _among_sets(risk_set, named),
            ),
            Part(
                "Which of the three are admissible when rules may draw lots? Prove it, or give a "
                "better rule.",
                _among_all(risk_set, named),
            ),
        ],
    )


def _among_sets(risk_set: RiskSet, named: Mapping[str, Candidate]) -> Iterator[Step]:
    yield listing(risk_set.setting, risk_set.rules)
    for name, rule in named.items():
        opening = sentence(f"The rule `{name}` has the risks `$1` and `$2`", *rule.risks)
        is_unbeaten = f'admissible(P, {name}, rules="deterministic")'
        backing = [formula(f"risks(P, {name}) = $1", rule.risks)]
        if better := risk_set.better(rule):
            other = better[0].term
            backing += [formula(f"R{law}($1) <= R{law}({name})", other) for law in (1, 2)]
            words = opening + sentence(
                ", so `$1` beats it with `$2` and `$3`.", other, *better[0].risks
            )
            yield Remark(words, [*backing, f"not {is_unbeaten}"])
        else:
            yield Remark(opening + ", and no row beats it.", [*backing, is_unbeaten])


def _among_all(risk_set: RiskSet, named: Mapping[str, Candidate]) -> Iterator[Step]:
    for name, rule in named.items():
        if rule in risk_set.beaten:
            words = f"The rule `{name}` is inadmissible by (a)."
            yield Remark(words, [f"not admissible(P, {name})"])
        elif rule in risk_set.by_ratio:
            prior = risk_set.prior(rule)
            words = (
                f"The rule `{name}` is admissible. It is Bayes when `F1` has the prior probability "
                "`$1`, and since both laws then have weight, a rule that beat it would have "
                "an average risk below the Bayes risk."
            )
            is_bayes = formula(f"is_optimal(bayes(P, $1), {name})", prior)
            yield Remark(sentence(words, prior), [is_bayes, f"admissible(P, {name})"])
        else:
            yield from beating(risk_set, name, rule)


def beating(risk_set: RiskSet, name: str, rule: Candidate) -> Iterator[Step]:
    """The steps define delta, a randomised rule that beats the named set."""
    mixture = risk_set.mixture(rule)
    narrow, wide, chance = mixture
    on = [
        chance * (b == 0) + (1 - chance) * (a == 0)
        for a, b in zip(narrow.actions, wide.actions, strict=True)
    ]
    yield Definition("delta", call("rule", [[share, 1 - share] for share in on]))
    words = (
        f"The risks of `{name}` lie above the line between those of the ratio rules `$1` and `$2`. "
        "Let `delta` use the second with probability `$3`, and otherwise the first. Then"
    )
    reason = sentence(words, narrow.term, wide.term, chance)
    for law in (0, 1):
        mixed = total([product(1 - chance, narrow.risks[law]), product(chance, wide.risks[law])])
        yield Calculation("" if law else reason, f"R{law + 1}(delta)", [mixed, mixture.risk(law)])
    better = [f"R1(delta) = R1({name})", f"R2(delta) < R2({name})"]
    yield Inference(f"So `{name}` is inadmissible, although no set beats it:", better)


MAKERS = (three_rules,)
