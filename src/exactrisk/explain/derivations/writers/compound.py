"""Compound risks. R1 and R2 are the expected losses on a component that has F1, and F2."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from exactrisk.decisions.problem import Problem
from exactrisk.exact.rationals import choose
from exactrisk.explain.derivations.steps import (
    Calculation,
    Cells,
    Definition,
    Entry,
    Finding,
    Label,
    Listing,
    Remark,
    Section,
    Step,
    Verbatim,
)
from exactrisk.explain.derivations.writers import plugin
from exactrisk.explain.derivations.writers.optima import bayes_steps, minimax_steps
from exactrisk.explain.derivations.writers.setting import (
    in_this_case,
    is_exactly,
    sample_words,
    stating,
    stating_loss,
)
from exactrisk.explain.derivations.writing import applied, power, product, total, written
from exactrisk.numbers.number import Number, Parametric, number, tidied
from exactrisk.solvers import fixed
from exactrisk.solvers.compound import risks
from exactrisk.solvers.compound.arguments import Stratum, read_size, read_strata, read_truth

LISTED_COUNTS = 10
LISTED_STRATA = 16
_LIMITS = {
    "plugin": "As `n` grows the estimate tends to `p`, and the risk to the Bayes risk under `p`.",
    "oracle": "As `n` grows, the other components add nothing to what `p` tells about one of them "
    "(Hannan and Robbins), so the risk tends to the Bayes risk under `p`.",
}
_TIES = (
    "Between different laws, what the other components suggest falls on each side of `p` half the "
    "time, so in the limit any tie of the Bayes rule goes to each law half the time."
)
_NAMES = {"plugin": "plug-in rule", "simple": "simple rule", "known": "Bayes rule"}


def of_compound_risk(
    answer: Number, problem: Problem, n: Any, p: Any, rule: str = "plugin", under: Any = None
) -> Iterator[Step]:
    size, share = read_size(n), tidied(number(p, "p"))
    yield Section(f"The compound risk of the {_NAMES.get(rule, rule)}")
    yield from _component(problem)
    yield Definition("p", share)
    call = f'compound_risk(P, {_size_text(size)}, p, rule="{rule}"'
    yield Remark(
        f"There are {_how_many(size)} such components, of which the share `p = {written(share)}` "
        "have `F1`. The compound risk `R` is the expected loss, averaged over them."
    )
    if rule == "simple":
        yield Remark("The simple rule uses the minimax rule of one component on each.")
        yield from minimax_steps(fixed.minimax(problem))
    elif rule == "known" or size is None:
        yield from plugin.estimate(problem) if rule == "plugin" else ()
        yield Remark(_LIMITS.get(rule) or "The rule uses the Bayes rule for `p` on each component.")
        yield from bayes_steps(fixed.bayes(problem, share))
    else:
        yield from _by_law(problem, Stratum(size, share), rule, call)
    whole = in_this_case(answer if under is None else risks.compound_risk(problem, n, p, rule))
    yield Definition("R", f"{call})")
    if rule in ("simple", "known") or size is None:
        yield Calculation("So the compound risk is that of one component:", "R", ["r", whole])
    else:
        yield _weighed(problem, Stratum(size, share), rule, whole)
    if under is None:
        yield from _result("R", whole)
    else:
        law = written(number(under, "under"))
        if size is None and rule in _LIMITS:
            yield Remark(_TIES)
        words = f"The expected loss on a component that has `F{law}` is"
        yield from _result(f"{call}, under={law})", in_this_case(answer), words)


def _losses(problem: Problem, stratum: Stratum, rule: str) -> dict[int, Number]:
    """The expected loss under each law that some component has."""
    present = [law for law in (1, 2) if not is_exactly(stratum.p, law - 1)]
    return {law: risks.compound_risk(problem, *stratum, rule, under=law) for law in present}


def _by_law(problem: Problem, stratum: Stratum, rule: str, call: str) -> Iterator[Step]:
    if rule == "plugin":
        yield from plugin.estimate(problem)
        yield from plugin.decisions(problem)
        yield from plugin.others(problem, stratum)
    else:
        yield Remark(
            "The oracle knows `p` but not the order of the laws, so it is the Bayes rule when all "
            "orders are equally likely. On each component it weighs `p*f1` by the chance of the "
            "other observations with one `F1` fewer among them, and `(1 - p)*f2` by their chance "
            "with one `F2` fewer."
        )
    for law, loss in _losses(problem, stratum, rule).items():
        yield Definition(f"R{law}", f"{call}, under={law})")
        working = plugin.loss_formulas(problem, stratum, law) if rule == "plugin" else []
        reason = f"On a component that has `F{law}`, the expected loss is"
        yield Calculation(reason, f"R{law}", [*working, loss])


def _weighed(problem: Problem, stratum: Stratum, rule: str, risk: Number) -> Calculation:
    losses = _losses(problem, stratum, rule)

    def weighed(p: Any, values: dict[int, Any]) -> Any:
        shares = {1: p, 2: applied("sub", 1, p)}
        return total(product(shares[law], value) for law, value in values.items())

    working = [weighed("p", {law: f"R{law}" for law in losses}), weighed(stratum.p, losses), risk]
    return Calculation("Weighting by the share of each law,", "R", working)


def of_empirical_bayes_risk(answer: Number, problem: Problem, n: Any, p: Any) -> Iterator[Step]:
    size, chance, answer = read_size(n), tidied(number(p, "p")), in_this_case(answer)
    yield Section("The empirical Bayes risk of the plug-in rule")
    yield from _component(problem)
    yield Definition("p", chance)
    yield Remark(
        f"There are {_how_many(size)} such components, and each has `F1` with probability "
        f"`p = {written(chance)}`, independently. We seek the expected loss `R` for a component."
    )
    yield from plugin.estimate(problem)
    yield from plugin.decisions(problem) if size else ()
    yield Definition("R", f"empirical_bayes_risk(P, {_size_text(size)}, p)")
    if size is None:
        yield Remark(_LIMITS["plugin"])
        yield from bayes_steps(fixed.bayes(problem, chance))
        yield Calculation("So", "R", ["r", answer])
    else:
        yield from _over_counts(problem, size, chance, answer)
        if not isinstance(chance, Parametric):
            yield Definition("B(p)", "bayes(P, p).risk")
            reason = "One who knew `p` would have the Bayes risk"
            yield Calculation(reason, "B(p)", [fixed.bayes(problem, chance).risk])
    yield from _result("R", answer)


def _over_counts(problem: Problem, n: int, p: Number, answer: Number) -> Iterator[Step]:
    reason = "The count of `F1` is binomial, and `R` averages the compound risks over it:"
    if n > LISTED_COUNTS:
        yield Calculation(reason, "R", [answer])
        return
    yield Definition("C(k)", f"compound_risk(P, {n}, k/{n})")
    counts = range(n + 1)
    given = [Entry(f"C({k})", risks.compound_risk(problem, n, Fraction(k, n))) for k in counts]
    header: list[Label] = ["`k`", *(Verbatim(str(k)) for k in counts)]
    yield Listing(
        "When exactly `k` components have `F1`, the compound risk is `C(k)`.",
        header,
        [["`C(k)`", *given]],
    )
    q = applied("sub", 1, "p")
    terms = (product(choose(n, k), power("p", k), power(q, n - k), f"C({k})") for k in counts)
    yield Calculation(reason, "R", [total(terms), answer])


def of_stratified_risk(
    answer: Number, problem: Problem, strata: Any, n: Any = None
) -> Iterator[Step]:
    read = read_strata(strata, n)
    if read[0][1].size is None:
        call = f"{written([[weight * _common(read), p] for weight, (_, p) in read])}, n=inf"
    else:
        call = written([list(stratum) for _, stratum in read])
    yield Section("The compound risk over strata")
    words = "They fall into strata, and the plug-in rule runs on each of them apart."
    yield from _over_strata(answer, problem, read, f"stratified_risk(P, {call})", words)


def _common(strata: Sequence[tuple[Any, Stratum]]) -> int:
    return math.lcm(*(weight.denominator for weight, _ in strata))


def of_split_risk(
    answer: Number, problem: Problem, truth: Any, splits: Any, n: Any = None
) -> Iterator[Step]:
    pattern = [2 - is_first for is_first in read_truth(truth)]
    halvings = written(number(splits, "splits"))
    length = "" if n is None else f", n={_size_text(read_size(n))}"
    yield Section("The compound risk after splitting")
    words = (
        f"{_laws_in_turn(pattern, n)}They are split by their index modulo `2^{halvings}`, and the "
        "plug-in rule runs on each class apart. Classes that are alike share a row."
    )
    call = f"split_risk(P, {written(pattern)}, {halvings}{length})"
    yield from _over_strata(answer, problem, risks.split_strata(truth, splits, n), call, words)


def _laws_in_turn(pattern: Sequence[int], n: Any) -> str:
    if len(pattern) > 2 * LISTED_STRATA:
        return ""
    repeated = "" if n is None else f", repeated to {_how_many(read_size(n))} components"
    return f"Their laws are, in turn, `{written(pattern)}`{repeated}. "


def _over_strata(
    answer: Number,
    problem: Problem,
    strata: Sequence[tuple[Number, Stratum]],
    call: str,
    words: str,
) -> Iterator[Step]:
    yield from _component(problem)
    yield Remark(
        f"The compound risk `R` is the expected loss, averaged over the components. {words}"
    )
    yield from plugin.estimate(problem)
    yield from plugin.decisions(problem) if strata[0][1].size else [Remark(_LIMITS["plugin"])]
    yield Definition("R", call)
    yield Definition("C(n, p)", "compound_risk(P, n, p)")
    working: list[Any] = [answer := in_this_case(answer)]
    if len(strata) <= LISTED_STRATA:
        rows: list[Cells] = []
        named, values = [], []
        for weight, (size, p) in strata:
            own = Entry(f"C({_size_text(size)}, {written(p)})", _risk_of(problem, size, p))
            rows.append([*map(Verbatim, (written(weight), _size_text(size), written(p))), own])
            named.append(product(weight, own.quantity))
            values.append(product(weight, own.value))
        reason = (
            "A part with `n` components, a share `p` of them with `F1`, has the risk `C(n, p)`."
        )
        yield Listing(reason, ["weight", "`n`", "`p`", "`C(n, p)`"], rows)
        working[:0] = total(named), total(values)
    yield Calculation("Weighting each part by its share of the components,", "R", working)
    yield from _result("R", answer)


def _risk_of(problem: Problem, size: int | None, p: Number) -> Number:
    return in_this_case(risks.compound_risk(problem, math.inf if size is None else size, p))


def _component(problem: Problem) -> Iterator[Step]:
    yield from stating(problem, f"In each component we observe {sample_words(problem, 'm')}")
    yield from stating_loss(problem)


def _size_text(size: int | None) -> str:
    return "inf" if size is None else written(size)


def _how_many(size: int | None) -> str:
    return "ever more" if size is None else f"`n = {written(size)}`"


def _result(quantity: str, answer: Number, words: str = "The risk is") -> Iterator[Step]:
    yield Section("Result")
    yield Finding(words, Entry(quantity, answer))
