"""Solutions of problems with definite numbers, each with a slip of its own kind."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, pairwise
from operator import mul

from exactrisk.decisions.problem import Problem
from exactrisk.decisions.results import Bayes
from exactrisk.explain.derivations.writers.setting import stating, stating_with_loss
from exactrisk.explain.derivations.writers.subsets import Candidate
from exactrisk.explain.exercises import admissibility, bayes, minimax, neyman_pearson, sprt
from exactrisk.explain.exercises.arguments import Assertion, Slip, flawed_solution, in_fractions
from exactrisk.explain.exercises.dice import Dice
from exactrisk.explain.exercises.exercise import (
    Exercise,
    Maker,
    are_tidy,
    drawn_problem,
    has_ties,
    masses_in,
    ratios_in,
    working,
)
from exactrisk.explain.notation.trees import symbol
from exactrisk.explain.steps import Calculation, Definition, Inference, Remark, Step
from exactrisk.explain.templates import (
    applied,
    formula,
    outcome_set,
    product,
    sentence,
    total,
    written,
)
from exactrisk.solvers import fixed
from exactrisk.terms.term import Expr, Term

_WITH_RISKS = "R1($1) = $2 and R2($1) = $3"
# The place of each among the lines, and what went wrong
_BAYES_MISTAKES = {
    "threshold": (0, "The ratio is upside down: a likelier `F1` needs less evidence, not more."),
    "complement": (2, "Under `F1` the rule errs off `S`, and not on it."),
    "weights": (3, "Each risk has been weighed by the prior mass of the other law."),
}


def _opening(dice: Dice, setting: Problem) -> list[Assertion]:
    """Up to two true lines, so that the place of the slip tells nothing."""
    ratios, lines = ratios_in(setting), []
    extremes = [("greatest", max(ratios)), ("least", min(ratios))]
    for word, ratio in dice.sample(extremes, dice.below(3)):
        at = outcome_set([ratios.index(ratio) + 1])
        lines.append(Assertion(f"The {word} likelihood ratio is", "F1($1)/F2($1) = $2", at, ratio))
    return lines


def _likelier(setting: Problem) -> Term:
    return outcome_set(x for x, ratio in enumerate(ratios_in(setting), 1) if ratio >= 1)


def ratio_rules_only(dice: Dice) -> Exercise | None:
    """Akaike's point."""
    if (setting := minimax.separating(dice)) is None:
        return None
    by_ratio = admissibility.RiskSet(setting).by_ratio
    best = min(by_ratio, key=lambda rule: rule.worst)
    least = applied("min", *(rule.worst for rule in by_ratio))
    lines = [
        *_opening(dice, setting),
        Assertion(
            "One of the sets `{f1 >= k*f2}` is `$1`, with",
            _WITH_RISKS,
            best.term,
            *map(written, best.risks),
        ),
        Assertion("The least maximum risk of these sets is", "$1 = $2", least, best.worst),
        Slip("By the Neyman–Pearson lemma, no other set is better, so", "r_det = $1", best.worst),
        Assertion("Drawing lots cannot hurt, so", "r <= r_det"),
        Assertion("Hence", "r <= $1", best.worst),
    ]
    statement = [
        *stating_with_loss(setting),
        Definition("r_det", 'minimax(P, rules="deterministic").risk'),
        Definition("r", "minimax(P).risk"),
        Remark(
            "A set stands for the rule that decides `F1` on it. The least maximum risk is `r_det` "
            "among sets, and `r` among randomised rules."
        ),
    ]
    why = (
        "The lemma says that no set beats a ratio rule under both laws at once. A set that is "
        "better under one law and worse under the other can still have a smaller maximum."
    )
    true = working(fixed.minimax(setting, "deterministic"), statement)
    return flawed_solution(statement, lines, why, true)


def even_prior_for_least_favourable(dice: Dice) -> Exercise | None:
    if (setting := minimax.separating(dice)) is None:
        return None
    even = fixed.bayes(setting, "1/2")
    opening = "The Bayes rule for the even prior decides `F1` on `$1`, with"
    lines = [
        Assertion(opening, _WITH_RISKS, _likelier(setting), *map(written, even.risks)),
        Assertion("So the Bayes risk of that prior is", "B(1/2) = $1", even.risk),
        Assertion("No maximum risk is below a Bayes risk, so", "r >= $1", even.risk),
        Slip("The two errors cost the same, so the even prior is the worst:", "r = B(1/2)"),
        Assertion("Hence", "r = $1", even.risk),
    ]
    statement = [
        *stating_with_loss(setting),
        Definition("B(p)", "bayes(P, p).risk"),
        Definition("r", "minimax(P).risk"),
        Remark(
            "Let `B(p)` be the Bayes risk when `F1` has the prior probability `p`, and `r` the "
            "minimax risk among randomised rules."
        ),
    ]
    why = "Equal costs do not make the problem symmetric, for the laws are not."
    return flawed_solution(statement, lines, why, working(fixed.minimax(setting), statement))


def _bayes_by_hand(mistake: str) -> Maker:
    """The same five lines each time, with one of them wrong and the rest carried on from it."""

    def make(dice: Dice) -> Exercise | None:
        if (result := bayes.two_laws(dice)) is None:
            return None
        statement = [
            *stating_with_loss(result.problem),
            Definition("r", formula("bayes(P, $1).risk", result.prior[0])),
            Definition("k", formula("(1 - $1)/$1", result.prior[0])),
            Definition("S", "{f1 >= k*f2}"),
            Remark(
                sentence("The prior gives `F1` the probability `$1`. ", result.prior[0])
                + "The Bayes rule decides `F1` on a set `S = ...`, and has the average risk `r`."
            ),
        ]
        right, wrong = _bayes_lines(result, ""), _bayes_lines(result, mistake)
        place, why = _BAYES_MISTAKES[mistake]
        if wrong[-1].statement is right[-1].statement:
            return None
        lines = [
            *right[:place],
            Slip(wrong[place].reason, wrong[place].statement),
            *wrong[place + 1 :],
        ]
        mended = Inference("The line should read", [right[place].statement])
        return flawed_solution(statement, lines, why, chain([mended], working(result, statement)))

    return make


def _bayes_lines(result: Bayes, mistake: str) -> list[Assertion]:
    p, q = result.prior
    k = p / q if mistake == "threshold" else q / p
    ratios, (first, second) = ratios_in(result.problem), masses_in(result.problem)
    inside = [t for t, ratio in enumerate(ratios) if ratio >= k]
    outside = [t for t in range(len(ratios)) if t not in inside]
    missed = inside if mistake == "complement" else outside
    errors = [sum(first[t] for t in missed), sum(second[t] for t in inside)]
    weights = (q, p) if mistake == "weights" else (p, q)
    average = total(map(product, weights, ("R1(S)", "R2(S)")))

    def chance(law: int, points: list[int]) -> Expr:
        named = outcome_set(t + 1 for t in points)
        return formula(f"R{law}(S) = F{law}($1) = $2", named, errors[law - 1])

    return [
        Assertion("The threshold is the ratio of the prior masses:", "k = $1", k),
        Assertion(
            "Comparing each ratio `f1/f2` with it, the error under `F2` is", chance(2, inside)
        ),
        Assertion("The error under `F1` is", chance(1, missed)),
        Assertion("Averaging over the prior,", "r = $1", average),
        Assertion("Hence", "r = $1", written(sum(map(mul, weights, errors)))),
    ]


def level_left_unused(dice: Dice) -> Exercise | None:
    if (best := neyman_pearson.on_a_table(dice)) is None:
        return None
    plain = fixed.neyman_pearson(best.problem, best.level, "ratio")
    by_ratio = admissibility.RiskSet(best.problem).by_ratio
    narrow, wide = next(
        (before, rule) for before, rule in pairwise(by_ratio) if rule.risks[0] == plain.size
    )
    rejected, more = neyman_pearson.rejected(wide), neyman_pearson.rejected(narrow)
    lines = [
        *_opening(dice, best.problem),
        Assertion(
            "The ratio `f1/f2` is smallest on `$1`. Rejecting there has the size",
            "F1($1) = $2 <= alpha",
            rejected,
            plain.size,
        ),
        Assertion(
            "With the next outcome the size would be", "F1($1) = $2 > alpha", more, narrow.risks[0]
        ),
        Slip("So the first test is the most powerful:", "b = F2($1)", rejected),
        Assertion("Hence", "b = $1", plain.power),
    ]
    statement = [
        *neyman_pearson.testing(best),
        Definition("alpha", best.level),
        Definition("b", "neyman_pearson(P, alpha).power"),
        Remark("Let `b` be the greatest power of any test, randomised or not."),
    ]
    why = "That test is the most powerful of its own size. It leaves a part of the level unused."
    return flawed_solution(statement, lines, why, working(best, statement))


def size_for_a_posterior(dice: Dice) -> Exercise | None:
    setting = drawn_problem(dice, dice.between(3, 4), dice.choice([10, 20]))
    p = dice.share(4, 5, 10)
    if has_ties(setting):
        return None
    rule = admissibility.RiskSet(setting).by_ratio[-2]
    rejected, size, power = neyman_pearson.rejected(rule), rule.risks[0], 1 - rule.risks[1]
    chance = p * size + (1 - p) * power
    if not are_tidy([posterior := p * size / chance], 20) or posterior <= size or 5 * size > 1:
        return None
    joint = product(p, formula("F1($1)", rejected))
    marginal = total([joint, product(1 - p, formula("F2($1)", rejected))])
    sound = [Assertion("The probability of a rejection is", "$1 = $2", marginal, chance)]
    lines = [
        *dice.sample(sound, dice.below(2)),
        Assertion("The test has the size", "F1($1) = $2", rejected, size),
        Slip("That is the probability that a rejection is wrong, so", "w = $1", size),
        Assertion("So a rejection is right with the probability", "1 - w = $1", 1 - size),
    ]
    statement = [
        *stating(setting),
        Definition("w", applied("div", joint, marginal)),
        Remark(
            sentence(
                "The law is `F1` with the prior probability `$1`. A test rejects `F1` on "
                "`$2`. Let `w` be the probability that `F1` holds, given that it is rejected.",
                p,
                rejected,
            )
        ),
    ]
    why = "The size is the probability of rejection given `F1`, and `w` has the condition reversed."
    quotient = applied("div", product(p, size), chance)
    true = Calculation("By Bayes's formula,", "w", [quotient, posterior])
    return flawed_solution(statement, lines, why, [true])


def sets_only(dice: Dice) -> Exercise | None:
    if (risk_set := admissibility.with_a_gap(dice)) is None:
        return None
    rule = dice.choice(risk_set.beaten_by_lots)
    first, second = rule.risks
    rivals = [each for each in risk_set.rules if each.risks[0] <= first]
    least = applied("min", *(each.risks[1] for each in rivals))
    lines = [
        *_opening(dice, risk_set.setting),
        Assertion("The rule has", _WITH_RISKS, symbol("A"), *map(written, rule.risks)),
        Assertion(
            "Of the sets with `R1 <= $1`, it has the least `R2`:", "$2 = $3", first, least, second
        ),
        Slip("A randomised rule only averages the risks of sets, so", "b = $1", second),
        Assertion(
            "So no rule can gain on `A` under `F2` without losing under `F1`:", "R2(A) - b = 0"
        ),
    ]
    statement = [
        *stating_with_loss(risk_set.setting),
        Definition("A", rule.term),
        Definition("b", "1 - neyman_pearson(P, R1(A)).power"),
        Remark(
            "A rule decides `F1` on the set `A = ...`. Let `b` be the least `R2` of all "
            "rules, randomised or not, whose `R1` is at most that of `A`."
        ),
    ]
    why = "An average can keep within the bound on `R1` although one of its sets does not."
    return flawed_solution(statement, lines, why, _least_second_risk(risk_set, rule))


def _least_second_risk(risk_set: admissibility.RiskSet, rule: Candidate) -> Iterator[Step]:
    yield from admissibility.beating(risk_set, "A", rule)
    least = in_fractions("b = R2(delta) = $1", risk_set.mixture(rule).risk(1))
    yield Inference("By the Neyman–Pearson lemma no rule does better than `delta`, so", [least])


def approximation_for_the_truth(dice: Dice) -> Exercise | None:
    if (walk := sprt.overshooting(dice)) is None:
        return None
    lower, upper = walk.test.lower, walk.test.upper
    sound = [
        Assertion("Summing over the paths that decide `F2`,", "e1 <= $1*(1 - e2)", lower),
        Assertion("Summing over the paths that decide `F1`,", "1 - e1 >= $1*e2", upper),
    ]
    lines = [
        *dice.sample(sound, dice.between(0, 2)),
        Slip(
            "The test stops as soon as a threshold is reached, so",
            "e1 = $1*(1 - e2) and 1 - e1 = $2*e2",
            lower,
            upper,
        ),
        Assertion("Solving these equations,", "e1 = $1 and e2 = $2", walk.alpha, walk.beta),
    ]
    why = "The ratio moves in jumps, and passes a threshold without landing on it."
    return flawed_solution(walk.test.statement(), lines, why, sprt.exact_errors(walk))


MAKERS = (
    ratio_rules_only,
    even_prior_for_least_favourable,
    *map(_bayes_by_hand, _BAYES_MISTAKES),
    level_left_unused,
    size_for_a_posterior,
    sets_only,
    approximation_for_the_truth,
)
