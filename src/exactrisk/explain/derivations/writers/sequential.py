"""Sequential rules: what they are, how often they err, and how long they run.

The rule is called T.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from exactrisk.decisions.sequential import Action
from exactrisk.explain.derivations.writers import induction, walks
from exactrisk.explain.derivations.writers.setting import (
    defining_law,
    in_this_case,
    is_exactly,
    law_words,
    stating,
    stating_loss,
)
from exactrisk.explain.steps import (
    Calculation,
    Conclusion,
    Definition,
    Inference,
    Listing,
    Remark,
    Section,
    Step,
    entries_of,
)
from exactrisk.explain.templates import (
    call,
    formula,
    product,
    sentence,
    total,
    wants_decimals,
    written,
)
from exactrisk.laws.law import Law
from exactrisk.numbers.number import Number
from exactrisk.solvers.sequential.operation import Operating, behaviour
from exactrisk.solvers.sequential.policy import OptimalRule
from exactrisk.solvers.sequential.ratio_test import RatioTest
from exactrisk.solvers.sequential.rules import SequentialRule
from exactrisk.solvers.sequential.stages import StagedRule

LISTED_LOOKS = 12
_CHECKED_LOOKS = 200  # a list by look is checked whole, so a longer one is not shown at all
_CARRYING = (
    "Carry the probability of the paths that have not stopped from each look to the next, and "
    "take out those that pass a boundary."
)
_WITHOUT_END = (
    "The sums over all looks solve a linear system if the ratio takes finitely many values. "
    "Otherwise they are enclosed, with a bound on what the later looks can add."
)
_STATISTICS = {
    "total": "the `total` of the observations so far",
    "z": "`z = total/sqrt(n)`, from the first `n` observations",
    "abs_z": "`abs(z)`, where `z = total/sqrt(n)` for the first `n` observations",
}


def of_sprt(rule: RatioTest) -> Iterator[Step]:
    yield Section("The sequential probability ratio test")
    yield from defining_rule(rule)
    yield from under_both_laws(rule)
    if rule.horizon is None and 0 < rule.lower < rule.upper and not isinstance(rule.upper, float):
        reason = "The ratio has passed a threshold when the test stops, and so"
        yield Section("Wald's bounds")
        yield Inference(reason, ["alpha <= B*(1 - beta)", "beta <= (1 - alpha)/A"])
    yield from _errors(rule)


def of_optimal_sequential(rule: OptimalRule) -> Iterator[Step]:
    yield Section("The optimal sequential rule")
    yield from defining_rule(rule)
    yield from under_both_laws(rule)
    yield from _errors(rule)
    yield Conclusion("The least average risk is", "T.risk", rule.risk)


def of_staged(rule: StagedRule) -> Iterator[Step]:
    yield Section("A rule in stages")
    yield from defining_rule(rule)
    yield Conclusion("The greatest number of observations is", "T.horizon", rule.horizon)


def of_operating(result: Operating) -> Iterator[Step]:
    yield Section("The operating characteristics of a sequential rule")
    yield from defining_rule(result.rule)
    yield from under_a_law(result.rule, result.law)
    for words, field in (
        ("The probability of deciding `F1` is", "accept"),
        ("That of deciding `F2` is", "reject"),
        ("The expected number of observations is", "mean_n"),
    ):
        yield Conclusion(words, f"result.{field}", in_this_case(getattr(result, field)))


def _errors(rule: SequentialRule) -> Iterator[Step]:
    yield Conclusion("The error of the first kind is", "T.error1", rule.error1)
    yield Conclusion("The error of the second kind is", "T.error2", rule.error2)


def defining_rule(rule: SequentialRule) -> Iterator[Step]:
    """The rule in words and numbers. Defines T, which is also the `result`."""
    if rule.problem:
        yield from stating(rule.problem, "We observe, one at a time, values")
    match rule:
        case RatioTest():
            yield from walks.ratio_test(rule)
        case OptimalRule():
            yield from stating_loss(rule.problem)
            yield from induction.backward_induction(rule)
        case StagedRule():
            yield from _stages(rule)
    yield Definition("result", "T")


def _stages(rule: StagedRule) -> Iterator[Step]:
    sizes, lows, highs = ([getattr(s, x) for s in rule.stages] for x in ("n", "accept", "reject"))
    yield Definition("T", call("staged", sizes, accept=lows, reject=highs, on=rule.on))
    reason = f"The rule looks at {_STATISTICS[rule.on]}, and stops when that reaches a bound."
    in_decimals = wants_decimals([lows, highs])
    rows: list[list[Any]] = [
        ["never" if isinstance(x, float) else written(x, in_decimals) for x in row]
        for row in list(zip(sizes, lows, highs, strict=True))[: 4 * LISTED_LOOKS]
    ]
    reason += " These are its first looks." * (len(rows) < len(sizes))
    yield Listing(reason, ["`n`", "decide `F1` at or below", "decide `F2` at or above"], rows)


def under_both_laws(rule: SequentialRule) -> Iterator[Step]:
    """The steps define the errors alpha and beta, and the mean sample sizes m1 and m2."""
    assert rule.problem
    for number, law in enumerate(rule.problem.laws, 1):
        result = behaviour(rule, law)
        yield Section(f"Under `F{number}`")
        yield from _by_look(result, f"law{number}", is_first=number == 1)
        name, action = (("alpha", Action.REJECT), ("beta", Action.ACCEPT))[number - 1]
        yield from _chance(result, f"law{number}", action, name, "The probability of error is")
        yield from _undecided(result, f"law{number}", f"nu{number}")
        yield from _mean(result, f"law{number}", f"m{number}")


def under_a_law(rule: SequentialRule, law: Law) -> Iterator[Step]:
    """The steps define the `result`, of the rule under the law `truth`."""
    result = behaviour(rule, law)
    yield Section("Under a given law")
    yield from defining_law("truth", law)
    yield Definition("result", "operating(T, truth)")
    yield Remark(sentence("Let the law of the observations be $1.", law_words(law)))
    yield from _by_look(result, "truth")
    for action, name in (Action.ACCEPT, "P1"), (Action.REJECT, "P2"):
        reason = f"The probability of deciding `{action}` is"
        yield from _chance(result, "truth", action, name, reason)
    yield from _undecided(result, "truth", "nu")
    yield from _mean(result, "truth", "m")


def _undecided(result: Operating, law: str, name: str) -> Iterator[Step]:
    if not is_exactly(undecided := in_this_case(result.undecided), 0):
        yield Definition(name, f"operating(T, {law}).undecided")
        yield Calculation("That of no decision is", name, [undecided])


def _by_look(result: Operating, law: str, is_first: bool = True) -> Iterator[Step]:
    """The chances of stopping at each look, and the first time how they are found."""
    rule, name = result.rule, formula("T")
    if is_first:
        yield Remark(_CARRYING if rule.horizon else f"{_CARRYING} {_WITHOUT_END}")
    if isinstance(rule, RatioTest) and not 0 < (rule.horizon or 0) <= _CHECKED_LOOKS * rule.group:
        reach = rule.first_look + (LISTED_LOOKS - 1) * rule.group
        rule, name = rule.up_to(reach), formula("T.up_to($1)", reach)
    if len(rule.looks) > _CHECKED_LOOKS:
        return
    cut = behaviour(rule, result.law)
    columns = [
        entries_of(
            formula(f"operating($1, {law}).{field}", name), in_this_case(getattr(cut, field))
        )
        for field in ("accept_by_look", "reject_by_look")
    ]
    rows: list[list[Any]] = [
        [n, *cells]
        for n, *cells in zip(cut.looks, *columns, strict=True)
        if not all(is_exactly(cell.value[cell.place], 0) for cell in cells)
    ]
    is_cut = rule is not result.rule or len(rows) > LISTED_LOOKS
    reason = f"{'The first' if is_cut else 'The'} looks at which it can stop have these chances."
    if rows:
        yield Listing(reason, ["`n`", "stop with `F1`", "stop with `F2`"], rows[:LISTED_LOOKS])


def _chance(result: Operating, law: str, action: Action, name: str, reason: str) -> Iterator[Step]:
    field = "accept" if action is Action.ACCEPT else "reject"
    yield Definition(name, f"operating(T, {law}).{field}")
    working: list[Any] = walks.over_paths(result, action)
    if working:
        reason = f"{reason.removesuffix(' is')} counts the paths to each point of the boundary:"
    elif _has_few_looks(result):
        reason = f"{reason} the sum over the looks:"
        working = [total(in_this_case(getattr(result, f"{field}_by_look")))]
    yield Calculation(reason, name, [*working, in_this_case(getattr(result, field))])


def _mean(result: Operating, law: str, name: str) -> Iterator[Step]:
    yield Definition(name, f"operating(T, {law}).mean_n")
    reason = "The expected number of observations weighs each look by its chance of being the last:"
    working: list[Any] = []
    if _has_few_looks(result):
        stops: list[Number] = in_this_case(result.stop_by_look)
        working = [total(map(product, result.looks, stops))]
    yield Calculation(reason, name, [*working, in_this_case(result.mean_n)])


def _has_few_looks(result: Operating) -> bool:
    rule: Any = result.rule
    return bool(rule.horizon and rule.horizon <= 10**6 and len(rule.looks) <= LISTED_LOOKS)
