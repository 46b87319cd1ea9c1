"""What is computed from a sequential rule: its costs, a quantile, and its decision on data."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from exactrisk.decisions.sequential import Action, CostComparison, Run
from exactrisk.explain.derivations.steps import (
    Calculation,
    Cells,
    Definition,
    Entry,
    Finding,
    Inference,
    Label,
    Listing,
    Remark,
    Section,
    Step,
    Verbatim,
)
from exactrisk.explain.derivations.writers.sequential import (
    LISTED_LOOKS,
    defining_rule,
    under_a_law,
    under_both_laws,
)
from exactrisk.explain.derivations.writers.setting import in_this_case, problem_text
from exactrisk.explain.derivations.writing import (
    applied,
    outcome_set,
    outcome_word,
    product,
    total,
    written,
)
from exactrisk.laws.law import FiniteLaw
from exactrisk.laws.outcomes import read_outcome
from exactrisk.numbers.assumptions import simplified
from exactrisk.numbers.number import Number, from_term, number, term_of
from exactrisk.readers.rules import read_prior
from exactrisk.solvers.laws import law_of
from exactrisk.solvers.sequential.operation import behaviour
from exactrisk.solvers.sequential.ratio_test import RatioTest
from exactrisk.solvers.sequential.rules import SequentialRule

_ENDINGS = {
    "continue": "The data end before a decision.",
    "undecided": "The rule leaves these data undecided.",
    "randomise": "The rule ends by drawing lots.",
}


def of_average_risk(answer: Any, rule: SequentialRule, prior: Any, cost: Any) -> Iterator[Step]:
    problem = rule.hypotheses("average_risk")
    masses, price = read_prior(prior, 2), number(cost, "the cost")
    yield Section("The average risk of a sequential rule")
    yield from defining_rule(rule)
    yield from under_both_laws(rule)
    yield Section("The average")
    yield from map(Definition, ("pi1", "pi2", "c"), (*masses, price))
    yield Definition("r", "average_risk(T, [pi1, pi2], c)")

    def risk(prior: Sequence[Any], errors: Sequence[Any], price: Any, means: Sequence[Any]) -> Any:
        parts = []
        for law, (row, error) in enumerate(zip(problem.loss, errors, strict=True)):
            right, wrong = product(row[law], applied("sub", 1, error)), product(row[1 - law], error)
            parts.append(product(prior[law], total([right, wrong, product(price, means[law])])))
        return total(parts)

    answer = in_this_case(answer)
    means = [behaviour(rule, law).mean_n for law in problem.laws]
    working = [answer]
    if not any(isinstance(x, float) for x in (answer, *means)):
        named = risk(("pi1", "pi2"), ("alpha", "beta"), "c", ("m1", "m2"))
        working[:0] = named, risk(masses, (rule.error1, rule.error2), price, means)
    reason = (
        f"Under the prior `pi1 = {written(masses[0])}`, `pi2 = {written(masses[1])}`, and at a "
        f"cost of `c = {written(price)}` for each observation, the average risk is"
    )
    yield Calculation(reason, "r", working)
    yield Section("Result")
    yield Finding("The average risk is", Entry("r", answer))


def of_compare_cost(
    result: CostComparison, rule: SequentialRule, *prices: Number
) -> Iterator[Step]:
    problem = rule.hypotheses("compare_cost")
    yield Section("A sequential rule beside a fixed sample")
    yield from defining_rule(rule)
    yield from under_both_laws(rule)
    yield Section("The costs")
    yield from map(Definition, ("c1", "c2", "c3"), prices)
    yield Definition("result", "compare_cost(T, c1, c2, c3)")
    c1, c2, c3 = map(written, prices)
    reason = (
        f"An item costs `c1 = {c1}`, and to inspect `k` items at once costs `c2*k + c3`, with "
        f"`c2 = {c2}` and `c3 = {c3}`. The rule is charged for one inspection an item, so "
        "under the two laws it costs"
    )
    for law, cost in enumerate(result.sequential, 1):
        yield Calculation(reason * (law == 1), f"C{law}", [f"(c1 + c2 + c3)*m{law}", cost], True)
    if isinstance(n := result.fixed_n, float):
        yield Remark("No fixed sample errs so seldom.", ["result.fixed_n = inf"])
    else:
        yield Definition("r(n)", f"minimax({problem_text(problem, n='n')}).risk")
        bracket = f"r({n}) <= max(alpha, beta)" + f" < r({n - 1})" * (n > 1)
        words = f"For its minimax error `r(n)` to be as small, a fixed sample needs `n = {n}`:"
        yield Inference(words, [bracket])
        yield Calculation("That costs", "C0", [f"(c1 + c2)*{n} + c3", result.fixed], True)
        verdict = "cheaper under both laws" if result.advantageous else "no cheaper under some law"
        relation = "<" if result.advantageous else ">="
        yield Inference(f"So the sequential rule is {verdict}:", [f"max(C1, C2) {relation} C0"])
    yield Section("Result")
    yield Finding("The sequential rule costs", Entry("result.sequential", result.sequential))
    yield Finding("The fixed sample costs", Entry("result.fixed", result.fixed))


def of_quantile_n(answer: Any, rule: SequentialRule, law: Any, q: Any) -> Iterator[Step]:
    law, level = law_of(law, "the law"), number(q, "q")
    yield Section("A quantile of the number of observations")
    yield from defining_rule(rule)
    yield from under_a_law(rule, law)
    yield Definition("q", level)
    if isinstance(rule, RatioTest) and not isinstance(answer, float) and answer > 0:
        yield from _reaching(rule, law, level, int(answer))
    yield Section("Result")
    words = f"The smallest `n` by which it stops with probability at least `{written(level)}` is"
    yield Finding(words, Entry("quantile_n(T, truth, q)", answer))


def _reaching(rule: RatioTest, law: Any, level: Number, n: int) -> Iterator[Step]:
    yield Definition("G(n)", "1 - operating(T.up_to(n), truth).undecided")
    sizes = [size for size in (n - 1, n) if size >= rule.first_look]
    reason = "Let `G(n)` be the probability of a decision within `n` observations. Then"
    for size in sizes:
        stopped = 1 - behaviour(rule.up_to(size), law).undecided
        yield Calculation(reason * (size == sizes[0]), f"G({size})", [stopped])
    if n != rule.horizon and sizes:
        bracket = f"G({n - 1}) < " * (len(sizes) > 1) + f"q <= G({n})"
        yield Inference(f"So for `q = {written(level)}`,", [bracket])


def of_decide(run: Run, rule: SequentialRule, data: Sequence[Any]) -> Iterator[Step]:
    seen = [_observation(value) for value in data]
    yield Section("A sequential rule on data")
    yield from defining_rule(rule)
    yield Definition("result", f"decide(T, {_list_text(seen)})")
    rows: list[Cells] = []
    backing = []
    for look in run.looks[-LISTED_LOOKS:]:
        action = run.decision if look.n == run.n else look.action
        backing.append(f'decide(T, {_list_text(seen[: look.n])}).decision = "{action}"')
        words = f"decide `{action}`" if action in (Action.ACCEPT, Action.REJECT) else str(action)
        quantity = _statistic(rule, seen[: look.n])
        value: Label | Entry = ""
        if isinstance(look.statistic, float):
            value = Verbatim(written(look.statistic))
        elif quantity and look.statistic is not None:
            value = Entry(quantity, from_term(simplified(term_of(look.statistic))))
        rows.append([Verbatim(str(look.n)), Verbatim(outcome_word(seen[look.n - 1])), value, words])
    if rows:
        reason = "The data lead to these looks" + ", of which the last are shown" * (
            len(rows) < len(run.looks)
        )
        watched = "`L`" if rule.watched == "ratio" else f"`{rule.watched}`"
        yield Listing(f"{reason}.", ["`n`", "`x_n`", watched, "action"], rows, backing)
    yield Section("Result")
    yield Finding("The number of observations taken is", Entry("result.n", run.n))
    ending = _ENDINGS.get(run.decision) or f"The decision is `{run.decision}`."
    yield Remark(ending, [f'result.decision = "{run.decision}"'])


def _observation(value: Any) -> Any:
    return (
        read_outcome(value) if isinstance(value, str) else number(value, "a value", any_float=True)
    )


def _list_text(values: Sequence[Any]) -> str:
    return written([outcome_word(x) if isinstance(x, str) else x for x in values])


def _statistic(rule: SequentialRule, seen: Sequence[Any]) -> str | None:
    if rule.watched != "ratio":
        summed = f"sum({written(seen)})"
        return {"total": summed}.get(rule.watched) or rule.watched.replace(
            "z", f"{summed}/sqrt({len(seen)})"
        )
    if not (rule.problem and all(isinstance(law, FiniteLaw) for law in rule.problem.laws)):
        return None
    points = {x: outcome_set([x]) for x in seen}
    return "*".join(f"(F1({at})/F2({at}))^{seen.count(x)}" for x, at in points.items())
