"""Compound decisions, where the plug-in rule wins on one truth and loses on another."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product as tuples
from math import prod
from typing import Any

from exactrisk.decisions.problem import Problem
from exactrisk.explain.derivations.writers.regions import described
from exactrisk.explain.derivations.writers.setting import stating
from exactrisk.explain.exercises.dice import Dice
from exactrisk.explain.exercises.exercise import Exercise, Part, are_tidy, has_ties, masses_in
from exactrisk.explain.steps import Calculation, Definition, Entry, Inference, Listing, Remark, Step
from exactrisk.explain.templates import (
    call,
    formula,
    in_turn,
    outcome_set,
    product,
    sentence,
    shown,
    total,
)
from exactrisk.numbers.number import Number
from exactrisk.readers.laws import finite
from exactrisk.solvers.compound.arguments import components_of
from exactrisk.solvers.compound.decide import compound_decide
from exactrisk.solvers.compound.risks import compound_risk
from exactrisk.solvers.fixed import minimax
from exactrisk.solvers.problems import problem
from exactrisk.terms.building import ONE, ZERO

# Components, outcomes and a denominator of the masses, such that all samples can be listed
_SHAPES = [*((2, 3, whole) for whole in (6, 8, 10, 12, 15, 20)), (3, 2, 10), (3, 2, 12)]


def pooling(dice: Dice) -> Exercise | None:
    n, size, whole = dice.choice(_SHAPES)
    outcomes = sorted(dice.sample(range(-2, 5), size))
    setting = problem(*(finite(dice.masses(size, whole), outcomes=outcomes) for _ in range(2)))
    if setting.laws[0].mean == setting.laws[1].mean or has_ties(setting):
        return None
    truths = [[dice.between(1, 2)] * n, [1, *[dice.between(1, 2)] * (n - 2), 2]]
    risks = [compound_risk(setting, n, _share(truth)) for truth in truths]
    simple = minimax(setting).risk
    if not (risks[0] < simple < risks[1] and are_tidy(risks, 400) and are_tidy([simple], 30)):
        return None
    samples = list(tuples(outcomes, repeat=n))
    if not are_tidy([_estimate(setting, sample) for sample in samples], 12):
        return None
    cases = f"are {_laws(truths[0])}, and when they are {_laws(truths[1])}"
    return Exercise(
        _statement(setting, n),
        [
            Part(
                "Find the plug-in rule's decisions on every sample.", _decisions(setting, samples)
            ),
            Part(
                f"Find its risk when the laws of the components {cases}.",
                _risks(setting, samples, truths),
            ),
            Part(
                "Find the risk of using the minimax rule of one component on each. Does either "
                "rule beat the other?",
                _beside_minimax(setting),
            ),
        ],
    )


def _outcomes(setting: Problem) -> list[Any]:
    return list(setting.laws[0].field("outcomes"))


def _estimate(setting: Problem, sample: Sequence[int]) -> Number:
    unbiased = components_of(setting).estimate(Fraction(sum(sample), len(sample)))
    return min(max(unbiased, ZERO), ONE)


def _share(truth: Sequence[int]) -> Fraction:
    return Fraction(truth.count(1), len(truth))


def _laws(laws: Sequence[int]) -> str:
    return ", ".join(f"`F{law}`" for law in laws)


def _statement(setting: Problem, n: int) -> list[Step]:
    return [
        *stating(setting, f"Each of {n} independent components gives one value `x`"),
        Remark(
            "We must name the law of each, and the loss is the share named wrongly. An unknown "
            "share `p` of the components have `F1`. The plug-in rule estimates it by "
            "`q = (x_bar - mu2)/(mu1 - mu2)`, cut to lie between 0 and 1. Here `x_bar` is the "
            "mean of all the values, and `mu1` and `mu2` are the means of the laws. It then "
            "decides `F1` for a component if `q*f1(x) >= (1 - q)*f2(x)`, and otherwise `F2`."
        ),
    ]


def _decisions(setting: Problem, samples: Sequence[Sequence[int]]) -> Iterator[Step]:
    outcomes = _outcomes(setting)
    for law in (1, 2):
        yield Definition(
            f"mu{law}", total(product(x, call(f"F{law}", outcome_set([x]))) for x in outcomes)
        )
    means = [formula(f"mu{i} = $1", law.mean) for i, law in enumerate(setting.laws, 1)]
    yield Inference("The means are", means)
    turns = [
        Entry(formula("F2({$1})/(F1({$1}) + F2({$1}))", x), f2 / (f1 + f2))
        for x, f1, f2 in zip(outcomes, *masses_in(setting), strict=True)
    ]
    yield Listing(
        "A value `x` leads to `F1` when `q` is at least `f2(x)/(f1(x) + f2(x))`.",
        ["`x`", *outcomes],
        [["least `q`", *turns]],
    )
    rows: list[list[Any]] = []
    backing = []
    for sample in samples:
        decisions = compound_decide(setting, sample)
        estimate = formula("min(max((sum($1)/$2 - mu2)/(mu1 - mu2), 0), 1)", sample, len(sample))
        values = in_turn(list(map(shown, sample)), ", ")
        rows.append([values, Entry(estimate, _estimate(setting, sample)), _laws(decisions)])
        backing.append(formula("compound_decide(P, $1) = $2", sample, decisions))
    yield Listing("That gives these decisions.", ["values", "`q`", "decisions"], rows, backing)


def _risks(
    setting: Problem, samples: Sequence[Sequence[int]], truths: Sequence[Sequence[int]]
) -> Iterator[Step]:
    masses = [dict(zip(_outcomes(setting), law, strict=True)) for law in masses_in(setting)]
    for name, truth in zip(("r1", "r2"), truths, strict=True):
        n, terms = len(truth), []
        for sample in samples:
            decisions = compound_decide(setting, sample)
            wrong = sum(said != law for said, law in zip(decisions, truth, strict=True))
            chance = prod(masses[law - 1][x] for law, x in zip(truth, sample, strict=True))
            terms.append(product(wrong, chance))
        yield Definition(name, formula("compound_risk(P, $1, $2)", n, _share(truth)))
        reason = (
            "Go down the table, and weigh each sample's probability by its number of wrong "
            "decisions. " * (name == "r1") + f"For {_laws(truth)} the risk is"
        )
        risk = compound_risk(setting, n, _share(truth))
        yield Calculation(reason, name, [product(Fraction(1, n), total(terms)), risk])


def _beside_minimax(setting: Problem) -> Iterator[Step]:
    best = minimax(setting)
    yield Definition("r", "minimax(P).risk")
    prior, risk = (best.prior or [])[0], best.risk
    yield described(
        "Take the outcomes by falling ratio `f1/f2` until the two errors are equal. The minimax "
        "rule of one component is to",
        best.rule,
    )
    words = (
        "It errs with probability `r = $1` under either law, and is Bayes when `F1` has the "
        "prior probability `$2`. On each component in turn, it has the risk `r` for any `p`."
    )
    backing = formula("minimax(P).risks = [r, r] and bayes(P, $2).risk = r = $1", risk, prior)
    yield Remark(sentence(words, risk, prior), [backing])
    yield Inference(
        "So neither rule beats the other. Pooling the values helps when the components are "
        "alike, and misleads when they are mixed:",
        ["r1 < r < r2"],
    )


MAKERS = (pooling,)
