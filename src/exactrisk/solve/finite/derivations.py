"""What a textbook would show between a finite problem and its answer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import Any

from exactrisk.analysis.number import Number, apply, brief_number, from_term, term_of, tidied
from exactrisk.evaluate.values import density_of
from exactrisk.exact.printing import counted
from exactrisk.model.rule import RuleClass
from exactrisk.model.steps import Calculation, Inference, Listing, Step
from exactrisk.solve.finite import spaces
from exactrisk.solve.finite.arithmetic import complement, dot, share
from exactrisk.solve.finite.exhaustive import has_few_rules
from exactrisk.solve.finite.ratio_order import ratio_classes
from exactrisk.solve.finite.ratio_rules import Cut
from exactrisk.solve.finite.rule_lists import all_rules
from exactrisk.solve.finite.rules import FiniteRule
from exactrisk.solve.finite.spaces.base import SampleSpace
from exactrisk.terms.term import Expr, Term, node, variable

_LISTED_TYPES = 30
_LISTED_RULES = 32
_CHANCE = variable("gamma")


def of_bayes(rule: FiniteRule, prior: Sequence[Number]) -> Iterator[Step]:
    yield from _laws(rule.space)
    yield from _posterior_losses(rule, prior)
    yield from _conclusion("The Bayes rule", rule)
    yield _average("The Bayes risk averages these over the prior.", rule, prior)


def of_randomised_minimax(cut: Cut, rule: FiniteRule, prior: Sequence[Number]) -> Iterator[Step]:
    yield from _laws(rule.space)
    yield from _ratio_sets(cut)
    first, second = (_risk_at(cut, law, _CHANCE) for law in (0, 1))
    if cut.is_sure:
        yield Inference(f"The larger risk is least at the end of the class {_boundary(cut)}.")
    else:
        yield Inference(
            f"The risks cross within the class {_boundary(cut)}. Take it into the set with the "
            "probability gamma that makes them equal.",
            [node("=", first, second), node("=", _CHANCE, term_of(cut.chance))],
        )
    yield from _conclusion("The minimax rule", rule)
    yield _duality(rule, prior)


def of_saddle_point(rule: FiniteRule, prior: Sequence[Number]) -> Iterator[Step]:
    yield from _laws(rule.space)
    yield Listing(
        "The prior that makes the Bayes risk greatest solves a linear programme.",
        [f"F{law}" for law in range(1, len(prior) + 1)],
        [list(map(term_of, prior))],
    )
    yield from _posterior_losses(rule, prior)
    yield from _conclusion("Sharing out the ties so that the largest risk is least, the rule", rule)
    yield _duality(rule, prior)


def of_ratio_minimax(cut: Cut, rule: FiniteRule) -> Iterator[Step]:
    yield from _laws(rule.space)
    yield from _ratio_sets(cut)
    sets = [("without it", cut.with_chance(0)), ("with it", cut.with_chance(1))]
    yield Listing(
        "As the set grows one risk falls and the other rises, so the best set ends just before or "
        f"just after the class {_boundary(cut)}.",
        ["set", "risk under F1", "risk under F2"],
        [[name, *map(term_of, each.risks())] for name, each in sets],
    )
    yield from _conclusion("The best ratio rule", rule)
    yield _maximum(rule)


def of_neyman_pearson(
    cut: Cut, rule: FiniteRule, level: Number, rules: RuleClass
) -> Iterator[Step]:
    yield from _laws(rule.space)
    yield from _ratio_sets(cut)
    reason = (
        "By the Neyman-Pearson lemma the set takes the classes by falling ratio, until error1 is "
        f"within the size. That happens at the class {_boundary(cut)}."
    )
    if rules is RuleClass.RATIO or cut.is_sure:
        yield Inference(reason, [node("<=", term_of(rule.risks[0]), term_of(level))])
    else:
        spent = node("=", _risk_at(cut, 0, _CHANCE), term_of(level))
        yield Inference(
            f"{reason} Taking it with probability gamma uses up the size exactly.",
            [spent, node("=", _CHANCE, term_of(cut.chance))],
        )
    yield from _conclusion("The most powerful rule", rule)
    yield _power(rule)


def of_deterministic_minimax(rule: FiniteRule, is_enumerated: bool) -> Iterator[Step]:
    yield from _laws(rule.space)
    yield from _rivals(rule, is_enumerated)
    yield from _conclusion("The best deterministic rule", rule)
    yield _maximum(rule)


def of_deterministic_test(rule: FiniteRule, level: Number) -> Iterator[Step]:
    yield from _laws(rule.space)
    yield from _rivals(rule, not spaces.is_rational(rule.problem))
    within = node("<=", term_of(rule.risks[0]), term_of(level))
    yield Inference(
        "Of the rules whose error1 is within the size, take the least error2.", [within]
    )
    yield from _conclusion("The most powerful deterministic rule", rule)
    yield _power(rule)


def _laws(space: SampleSpace) -> Iterator[Step]:
    if space.n > 1:
        yield Inference(
            f"The likelihood ratios depend only on {space.subject}, "
            f"so the samples fall into {counted(space.size, 'type')}."
        )
    if space.size <= _LISTED_TYPES:
        yield Listing(
            "The probabilities under each law.",
            [space.subject, *(f"F{law}" for law in range(1, len(space.laws) + 1))],
            [[space.label(t), *map(term_of, _masses(space, [t]))] for t in range(space.size)],
        )


def _masses(space: SampleSpace, types: Sequence[int]) -> list[Number]:
    pairs = zip(space.masses, space.totals, strict=True)
    return [share(sum(masses[t] for t in types), total) for masses, total in pairs]


def _posterior_losses(rule: FiniteRule, prior: Sequence[Number]) -> Iterator[Step]:
    problem, space = rule.problem, rule.space
    reason = "At each point, take the action for which the sum of prior*density*loss is least."
    if rule.threshold:
        sides = (rule.threshold.a, rule.threshold.b)
        left, right = (_product(c, density_of(law)) for law, c in enumerate(sides, 1))
        yield Inference(f"{reason} That is the first action where", [node(">=", left, right)])
    elif space.size > _LISTED_TYPES:
        yield Inference(reason)
    else:
        columns = [
            [dot([p], [c]) for p, c in zip(prior, column, strict=True)]
            for column in zip(*problem.loss, strict=True)
        ]
        yield Listing(
            reason,
            [space.subject, *(f"action {action}" for action in range(1, problem.actions + 1))],
            [
                [space.label(t), *(term_of(dot(column, _masses(space, [t]))) for column in columns)]
                for t in range(space.size)
            ],
        )


def _ratio_sets(cut: Cut) -> Iterator[Step]:
    space = cut.space
    reason = f"Let the set on which action {cut.action + 1} is taken grow by falling f1/f2."
    if space.size > _LISTED_TYPES or not all(law.is_rational for law in space.laws):
        yield Inference(reason)
        return
    rows = []
    classes = ratio_classes(*space.weights)
    for tied, inside in zip(classes, accumulate(classes), strict=True):
        risks = [
            dot([mass, complement(mass)], [losses[cut.action], losses[1 - cut.action]])
            for mass, losses in zip(_masses(space, inside), cut.problem.loss, strict=True)
        ]
        labels = ", ".join(map(space.label, tied))
        rows.append([labels, _ratio(*_masses(space, tied)), *map(term_of, risks)])
    yield Listing(reason, ["added", "f1/f2", "risk under F1", "risk under F2"], rows)


def _ratio(f1: Number, f2: Number) -> str | Expr:
    return "inf" if isinstance(f2, Fraction) and f2 == 0 else term_of(share(f1, f2))


def _boundary(cut: Cut) -> str:
    ratio = _ratio(*cut.densities())
    return f"with f1/f2 = {ratio if isinstance(ratio, str) else brief_number(from_term(ratio))}"


def _risk_at(cut: Cut, law: int, chance: Expr) -> Expr:
    """The risk under a law, if the boundary is taken with this probability."""
    without, within = (cut.with_chance(end).risks()[law] for end in (0, 1))
    change = dot([within, without], [1, -1])
    if isinstance(change, Fraction) and change < 0:
        return node("sub", term_of(without), _product(-change, chance))
    return node("add", term_of(without), _product(change, chance))


def _rivals(rule: FiniteRule, is_enumerated: bool) -> Iterator[Step]:
    problem = rule.problem
    if not has_few_rules(problem, _LISTED_RULES):
        yield Inference(
            "Every deterministic rule is visited."
            if is_enumerated
            else "A search sets aside each family of rules in which even a randomised one could "
            "not beat the best rule found."
        )
        return
    yield Listing(
        "The risks of every deterministic rule.",
        ["rule", *(f"risk under F{law}" for law in range(1, len(problem.laws) + 1))],
        [[each.rule.description(), *map(term_of, each.risks)] for each in all_rules(problem)],
    )


def _conclusion(name: str, rule: FiniteRule) -> Iterator[Step]:
    yield Inference(f"{name} is: {rule.description()}.")
    space = rule.space
    if space.size <= _LISTED_TYPES:
        parts = [(rule.treatment(t), _masses(space, [t])) for t in range(space.size)]
    else:
        grouped = space.masses_by(rule.choices).items()
        parts = [(rule.treatments[c], list(map(share, m, space.totals))) for c, m in grouped]
    for law, (losses, risk) in enumerate(zip(rule.problem.loss, rule.risks, strict=True)):
        terms = [
            _product(losses[action], chance, masses[law])
            for treatment, masses in parts
            for action, chance in treatment.shares.items()
        ]
        reason = f"Its risk under F{law + 1} adds up loss times probability."
        formula = _sum(terms) if len(parts) <= _LISTED_TYPES else term_of(risk)
        yield _calculation(reason, f"R{law + 1}", formula, risk)


def _average(reason: str, rule: FiniteRule, prior: Sequence[Number]) -> Calculation:
    formula = _sum(list(map(_product, prior, rule.risks)))
    return _calculation(reason, "risk", formula, dot(prior, rule.risks))


def _duality(rule: FiniteRule, prior: Sequence[Number]) -> Calculation:
    reason = (
        f"The rule is Bayes for the prior [{', '.join(map(brief_number, prior))}], and its Bayes "
        "risk equals its largest risk. No rule's largest risk is below a Bayes risk, so the rule "
        "is minimax and the prior is least favourable."
    )
    return _average(reason, rule, prior)


def _maximum(rule: FiniteRule) -> Calculation:
    largest = node("max", *map(term_of, rule.risks))
    answer = tidied(apply("max", *rule.risks))
    return _calculation("The minimax risk is the largest of these.", "risk", largest, answer)


def _power(rule: FiniteRule) -> Calculation:
    formula = node("sub", 1, term_of(rule.risks[1]))
    return _calculation("The power is 1 - error2.", "power", formula, complement(rule.risks[1]))


def _calculation(reason: str, quantity: str, formula: Expr, answer: Number) -> Calculation:
    return Calculation(reason, quantity, list(dict.fromkeys((formula, term_of(answer)))))


def _product(*factors: Any) -> Expr:
    """The product as one would write it, without factors 1."""
    terms = [f if isinstance(f, Term) else term_of(f) for f in factors]
    kept = [Fraction(0)] if 0 in terms else [term for term in terms if term != 1]
    return node("mul", *kept) if kept[1:] else kept[0] if kept else Fraction(1)


def _sum(terms: Sequence[Expr]) -> Expr:
    kept = [term for term in terms if term != 0]
    return node("add", *kept) if kept[1:] else kept[0] if kept else Fraction(0)
