"""Small problems, in which every deterministic rule can be listed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate, product
from typing import Any, NamedTuple

from exactrisk.decisions.problem import Problem
from exactrisk.explain.derivations.writers.points import masses_of, ratio_on
from exactrisk.explain.derivations.writers.setting import NAMED_LAWS, action_words
from exactrisk.explain.steps import Calculation, Entry, Inference, Listing, Step, entries_of
from exactrisk.explain.templates import applied, call, compared, formula, outcome_set
from exactrisk.numbers.number import Number, tidied
from exactrisk.solvers.finite import spaces
from exactrisk.solvers.finite.ratio_order import ratio_classes
from exactrisk.solvers.finite.rules import FiniteRule
from exactrisk.terms.term import Expr, Term

LISTED_RULES = 32


class Candidate(NamedTuple):
    actions: Sequence[int]
    inside: list[int]  # the outcomes, by place, on which it takes the first action
    term: Expr
    risks: Sequence[Number]
    is_ratio: bool  # whether its set is empty or {f1 >= k*f2}

    @property
    def worst(self) -> Number:
        return tidied(max(self.risks))


def candidates(problem: Problem, most: int = LISTED_RULES) -> list[Candidate]:
    """Every deterministic rule if there are so few, the sets by size; otherwise none."""
    if not problem.is_finite or not problem.is_single or len(problem.laws) > NAMED_LAWS:
        return []
    space = spaces.by_type(problem)
    if space.size > most or problem.actions**space.size > most or not spaces.is_rational(problem):
        return []
    classes = ratio_classes(*space.weights) if problem.is_two_by_two else []
    ratio_sets, found = [[], *map(sorted, accumulate(classes))], []
    for actions in product(range(problem.actions), repeat=space.size):
        inside = [t for t, action in enumerate(actions) if action == 0]
        points = outcome_set(space.outcomes[t] for t in inside)
        term = points if problem.actions == 2 else call("rule", [a + 1 for a in actions])
        risks = FiniteRule.of_actions(problem, space, actions).risks
        found.append(Candidate(actions, inside, term, risks, inside in ratio_sets))
    return sorted(found, key=lambda each: len(each.inside)) if problem.actions == 2 else found


def listing(problem: Problem, rules: Sequence[Candidate]) -> Listing:
    laws = range(1, len(problem.laws) + 1)
    header = ["`S`" if problem.actions == 2 else "rule", *(f"`R{law}`" for law in laws), "largest"]
    rows: list[list[Any]] = [
        [
            each.term,
            *entries_of(formula("risks(P, $1)", each.term), each.risks),
            Entry(formula("max(risks(P, $1))", each.term), each.worst),
        ]
        for each in rules
    ]
    backing = [formula("len(all_rules(P)) = $1", len(rules))]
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
            row.append("yes" if each.is_ratio else "no")
            backing += _identity(problem, each) if each.is_ratio else [_inversion(problem, each)]
    return Listing(reason, header, rows, backing)


def _least(reason: str, name: str, rules: Sequence[Candidate], kind: str) -> Calculation:
    worst, risk = [each.worst for each in rules], formula("minimax(P, rules=$1).risk", kind)
    return Calculation(reason, name, [applied("min", *worst), min(worst)], means=risk)


def comparison(problem: Problem, rules: Sequence[Candidate]) -> Iterator[Step]:
    """The table of all rules, and the best of them beside the best ratio rule."""
    yield listing(problem, rules)
    yield _least("The least of their largest risks is", "r_det", rules, "deterministic")
    if not _has_ratio_rules(problem):
        return
    by_ratio = [each for each in rules if each.is_ratio]
    yield _least("Among the ratio rules alone, the least maximum is", "r_ratio", by_ratio, "ratio")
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
        [_inversion(problem, best)],
    )


def _has_ratio_rules(problem: Problem) -> bool:
    """A point that neither law can give would blur which sets are of that form."""
    space = spaces.by_type(problem)
    return problem.is_two_by_two and all(map(any, zip(*space.weights, strict=True)))


def _inversion(problem: Problem, rule: Candidate) -> Term:
    """A statement that a point outside the set has a ratio no lower than one inside."""
    space = spaces.by_type(problem)
    classes = ratio_classes(*space.weights)
    order = [t for tied in classes for t in tied]
    left_out = next(t for t in order if t not in rule.inside)
    taken = next(t for t in reversed(order) if t in rule.inside)
    out, inside = (outcome_set([space.outcomes[t]]) for t in (left_out, taken))
    relation = "=" if any(left_out in tied and taken in tied for tied in classes) else ">"
    if space.weights[1][left_out] and space.weights[1][taken]:
        return compared(ratio_on(out), relation, ratio_on(inside))
    crossed = "F1($1)*F2($2)"
    return compared(formula(crossed, out, inside), relation, formula(crossed, inside, out))


def _identity(problem: Problem, rule: Candidate) -> list[Expr]:
    space = spaces.by_type(problem)
    order = [t for tied in ratio_classes(*space.weights) for t in tied if t in rule.inside]
    if not order:
        return []
    return [formula("apart($1, {$3*f1 >= $2*f2}) = 0", rule.term, *masses_of(space, order[-1:]))]
