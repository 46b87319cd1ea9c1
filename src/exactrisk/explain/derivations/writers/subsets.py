"""Small problems, in which every deterministic rule can be listed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate, product
from typing import NamedTuple

from exactrisk.decisions.problem import Problem
from exactrisk.explain.derivations.steps import (
    Calculation,
    Cells,
    Definition,
    Entry,
    Inference,
    Listing,
    Step,
    Verbatim,
    entries_of,
)
from exactrisk.explain.derivations.writers.points import masses_of
from exactrisk.explain.derivations.writers.setting import NAMED_LAWS, action_words
from exactrisk.explain.derivations.writing import applied, outcome_set, written
from exactrisk.laws.law import Space
from exactrisk.numbers.number import Number, tidied
from exactrisk.solvers.finite import spaces
from exactrisk.solvers.finite.ratio_order import ratio_classes
from exactrisk.solvers.finite.rules import FiniteRule

LISTED_RULES = 32


class Candidate(NamedTuple):
    actions: Sequence[int]
    text: str
    risks: Sequence[Number]

    @property
    def inside(self) -> list[int]:
        return [t for t, action in enumerate(self.actions) if action == 0]

    @property
    def worst(self) -> Number:
        return tidied(max(self.risks))


def candidates(problem: Problem, most: int = LISTED_RULES) -> list[Candidate]:
    """Every deterministic rule if there are so few, the sets by size; otherwise none."""
    is_finite = all(law.space is Space.FINITE for law in problem.laws)
    if not is_finite or not problem.is_single or len(problem.laws) > NAMED_LAWS:
        return []
    space = spaces.by_type(problem)
    if space.size > most or problem.actions**space.size > most or not spaces.is_rational(problem):
        return []
    found = []
    for actions in product(range(problem.actions), repeat=space.size):
        inside = outcome_set(x for x, a in zip(space.outcomes, actions, strict=True) if a == 0)
        text = inside if problem.actions == 2 else f"rule({written([a + 1 for a in actions])})"
        found.append(Candidate(actions, text, FiniteRule.of_actions(problem, space, actions).risks))
    return sorted(found, key=lambda each: len(each.inside)) if problem.actions == 2 else found


def listing(problem: Problem, rules: Sequence[Candidate]) -> Listing:
    laws = range(1, len(problem.laws) + 1)
    header = ["`S`" if problem.actions == 2 else "rule", *(f"`R{law}`" for law in laws), "largest"]
    rows: list[Cells] = [
        [
            Verbatim(each.text),
            *entries_of(f"risks(P, {each.text})", each.risks),
            Entry(f"max(risks(P, {each.text}))", each.worst),
        ]
        for each in rules
    ]
    backing = [f"len(all_rules(P)) = {len(rules)}"]
    if problem.actions != 2:
        reason = f"There are {len(rules)} deterministic rules, each a list of actions by outcome."
        return Listing(reason, header, rows, backing)
    reason = (
        f"A deterministic rule is a set `S` on which to {action_words(problem, 0)}, and there are "
        f"{len(rules)} of them."
    )
    if _has_ratio_rules(problem):
        reason += " The ratio rules are the empty set and the sets `{f1 >= k*f2}`."
        header.append("ratio rule")
        for row, each in zip(rows, rules, strict=True):
            inversion = _inversion(problem, each)
            row.append("no" if inversion else "yes")
            backing += [inversion] if inversion else _ratio_identity(problem, each)
    return Listing(reason, header, rows, backing)


def least_of(reason: str, name: str, rules: Sequence[Candidate]) -> Calculation:
    worst = [each.worst for each in rules]
    return Calculation(reason, name, [applied("min", *worst), min(worst)])


def comparison(problem: Problem, rules: Sequence[Candidate]) -> Iterator[Step]:
    """The best ratio rule beside the best set, whose risk is called r_det."""
    if not _has_ratio_rules(problem):
        return
    by_ratio = [each for each in rules if not _inversion(problem, each)]
    yield Definition("r_ratio", 'minimax(P, rules="ratio").risk')
    yield least_of("Among the ratio rules alone, the least maximum is", "r_ratio", by_ratio)
    best = min(rules, key=lambda each: each.worst)
    if best.worst == min(each.worst for each in by_ratio):
        yield Inference("So a ratio rule is as good as any set:", ["r_ratio = r_det"])
        return
    yield Inference("So no ratio rule is minimax, even among the sets:", ["r_det < r_ratio"])
    (l11, l12), (l21, l22) = problem.loss
    why = "so its risks move in steps that may be too coarse to balance them"
    yield Inference(
        "A ratio rule must take the points by falling ratio, and ties together, "
        f"{why if l12 > l11 and l21 > l22 else 'whatever the losses are'}. The best set does "
        "better by leaving out a point whose ratio is no lower than that of a point inside:",
        [str(_inversion(problem, best))],
    )


def _has_ratio_rules(problem: Problem) -> bool:
    """A point that neither law can give would blur which sets are of that form."""
    space = spaces.by_type(problem)
    return problem.is_two_by_two and all(map(any, zip(*space.weights, strict=True)))


def _inversion(problem: Problem, rule: Candidate) -> str | None:
    """That some point outside the set has a ratio no lower than one inside; None if none has."""
    space = spaces.by_type(problem)
    classes = ratio_classes(*space.weights)
    if not rule.inside or rule.inside in map(sorted, accumulate(classes)):
        return None
    order = [t for tied in classes for t in tied]
    left_out = next(t for t in order if t not in rule.inside)
    taken = next(t for t in reversed(order) if t in rule.inside)
    out, inside = (outcome_set([space.outcomes[t]]) for t in (left_out, taken))
    relation = "=" if any(left_out in tied and taken in tied for tied in classes) else ">"
    if space.weights[1][left_out] and space.weights[1][taken]:
        return f"F1({out})/F2({out}) {relation} F1({inside})/F2({inside})"
    return f"F1({out})*F2({inside}) {relation} F1({inside})*F2({out})"


def _ratio_identity(problem: Problem, rule: Candidate) -> list[str]:
    space = spaces.by_type(problem)
    order = [t for tied in ratio_classes(*space.weights) for t in tied if t in rule.inside]
    if not order:
        return []
    f1, f2 = map(written, masses_of(space, order[-1:]))
    return [f"apart({rule.text}, {{{f2}*f1 >= {f1}*f2}}) = 0"]
