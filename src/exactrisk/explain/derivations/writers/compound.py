"""Compound risks. R1 and R2 are the expected losses on a component that has F1, and F2."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from exactrisk.decisions.problem import Problem
from exactrisk.exact.rationals import choose
from exactrisk.explain.derivations.writers import plugin
from exactrisk.explain.derivations.writers.optima import bayes_steps, minimax_steps
from exactrisk.explain.derivations.writers.setting import (
    in_this_case,
    is_exactly,
    sample_words,
    stating_with_loss,
)
from exactrisk.explain.notation.trees import symbol
from exactrisk.explain.steps import (
    Calculation,
    Conclusion,
    Definition,
    Entry,
    Listing,
    Remark,
    Section,
    Step,
)
from exactrisk.explain.templates import (
    Sentence,
    Words,
    applied,
    call,
    formula,
    power,
    product,
    sentence,
    total,
    written,
)
from exactrisk.numbers.number import Number, Parametric, number, tidied
from exactrisk.solvers import fixed
from exactrisk.solvers.compound import risks
from exactrisk.solvers.compound.arguments import Stratum, read_size, read_strata, read_truth
from exactrisk.terms.term import Expr, Term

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
    risk = partial(call, "compound_risk", symbol("P"), size or math.inf, symbol("p"), rule=rule)
    yield Remark(
        "There are " + _how_many(size) + " such components, of which the share `p = ...` have "
        "`F1`. The compound risk `R` is the expected loss, averaged over them."
    )
    if rule == "simple":
        yield Remark("The simple rule uses the minimax rule of one component on each.")
        yield from minimax_steps(fixed.minimax(problem))
    elif rule == "known" or size is None:
        yield from plugin.estimate(problem) if rule == "plugin" else ()
        yield Remark(_LIMITS.get(rule) or "The rule uses the Bayes rule for `p` on each component.")
        yield from bayes_steps(fixed.bayes(problem, share))
    else:
        yield from _by_law(problem, Stratum(size, share), rule, risk)
    whole = in_this_case(answer if under is None else risks.compound_risk(problem, n, p, rule))
    yield Definition("R", risk())
    if rule in ("simple", "known") or size is None:
        yield Calculation("So the compound risk is that of one component:", "R", ["r", whole])
    else:
        yield _weighed(problem, Stratum(size, share), rule, whole)
    if under is None:
        yield Conclusion("The risk is", "R", whole)
    else:
        law = number(under, "under")
        if size is None and rule in _LIMITS:
            yield Remark(_TIES)
        words = f"The expected loss on a component that has `F{law}` is"
        yield Conclusion(words, risk(under=law), in_this_case(answer))


def _losses(problem: Problem, stratum: Stratum, rule: str) -> dict[int, Number]:
    """The expected loss under each law that some component has."""
    present = [law for law in (1, 2) if not is_exactly(stratum.p, law - 1)]
    return {law: risks.compound_risk(problem, *stratum, rule, under=law) for law in present}


def _by_law(
    problem: Problem, stratum: Stratum, rule: str, risk: Callable[..., Term]
) -> Iterator[Step]:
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
        working = plugin.loss_formulas(problem, stratum, law) if rule == "plugin" else []
        reason = f"On a component that has `F{law}`, the expected loss is"
        integral = plugin.loss_integral(problem, stratum, law) if rule == "plugin" else None
        yield Calculation(
            reason, f"R{law}", [*working, loss], means=risk(under=law), integral=integral
        )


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
        "There are " + _how_many(size) + " such components, and each has `F1` with probability "
        "`p = ...`, independently. We seek the expected loss `R` for a component."
    )
    yield from plugin.estimate(problem)
    yield from plugin.decisions(problem) if size else ()
    yield Definition("R", formula("empirical_bayes_risk(P, $1, p)", size or math.inf))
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
    yield Conclusion("The risk is", "R", answer)


def _over_counts(problem: Problem, n: int, p: Number, answer: Number) -> Iterator[Step]:
    reason = "The count of `F1` is binomial, and `R` averages the compound risks over it:"
    if n > LISTED_COUNTS:
        yield Calculation(reason, "R", [answer])
        return
    yield Definition("C(k)", formula("compound_risk(P, $1, k/$1)", n))
    counts = range(n + 1)
    given = [Entry(f"C({k})", risks.compound_risk(problem, n, Fraction(k, n))) for k in counts]
    words = "When exactly `k` components have `F1`, the compound risk is `C(k)`."
    yield Listing(words, ["`k`", *counts], [["`C(k)`", *given]])
    q = applied("sub", 1, "p")
    terms = (product(choose(n, k), power("p", k), power(q, n - k), f"C({k})") for k in counts)
    yield Calculation(reason, "R", [total(terms), answer])


def of_stratified_risk(
    answer: Number, problem: Problem, strata: Any, n: Any = None
) -> Iterator[Step]:
    read: Any = read_strata(strata, n)
    if read[0][1].size is None:
        common = math.lcm(*(weight.denominator for weight, _ in read))
        risk = formula("stratified_risk(P, $1, n=inf)", [[w * common, p] for w, (_, p) in read])
    else:
        risk = formula("stratified_risk(P, $1)", [stratum for _, stratum in read])
    yield Section("The compound risk over strata")
    words = "They fall into strata, and the plug-in rule runs on each of them apart."
    yield from _over_strata(answer, problem, read, risk, words)


def of_split_risk(
    answer: Number, problem: Problem, truth: Any, splits: Any, n: Any = None
) -> Iterator[Step]:
    pattern, halvings = [2 - is_first for is_first in read_truth(truth)], number(splits, "splits")
    length = {} if n is None else {"n": read_size(n) or math.inf}
    yield Section("The compound risk after splitting")
    repeated = "" if n is None else ", repeated to " + _how_many(read_size(n)) + " components"
    words = "Their laws are, in turn, `$1`$2. " * (len(pattern) <= 2 * LISTED_STRATA) + (
        "They are split by their index modulo `2^$3`, and the plug-in rule runs on each class "
        "apart. Classes that are alike share a row."
    )
    risk = call("split_risk", symbol("P"), pattern, halvings, **length)
    strata = risks.split_strata(truth, splits, n)
    yield from _over_strata(
        answer, problem, strata, risk, sentence(words, pattern, repeated, halvings)
    )


def _over_strata(
    answer: Number,
    problem: Problem,
    strata: Sequence[tuple[Any, Stratum]],
    risk: Expr,
    words: Words,
) -> Iterator[Step]:
    yield from _component(problem)
    yield Remark(
        "The compound risk `R` is the expected loss, averaged over the components. " + words
    )
    yield from plugin.estimate(problem)
    yield from plugin.decisions(problem) if strata[0][1].size else [Remark(_LIMITS["plugin"])]
    yield Definition("R", risk)
    yield Definition("C(n, p)", "compound_risk(P, n, p)")
    working: list[Any] = [answer := in_this_case(answer)]
    if len(strata) <= LISTED_STRATA:
        rows: list[list[Any]] = []
        named, values = [], []
        for weight, (size, p) in strata:
            n = size or math.inf
            own = Entry(call("C", n, p), in_this_case(risks.compound_risk(problem, n, p)))
            rows.append([*map(written, (weight, n, p)), own])
            named.append(product(weight, own.quantity))
            values.append(product(weight, own.value))
        reason = (
            "A part with `n` components, a share `p` of them with `F1`, has the risk `C(n, p)`."
        )
        yield Listing(reason, ["weight", "`n`", "`p`", "`C(n, p)`"], rows)
        working[:0] = total(named), total(values)
    yield Calculation("Weighting each part by its share of the components,", "R", working)
    yield Conclusion("The risk is", "R", answer)


def _component(problem: Problem) -> list[Step]:
    return stating_with_loss(problem, "In each component we observe " + sample_words(problem, "m"))


def _how_many(size: int | None) -> Sentence:
    return sentence("ever more" if size is None else "`n = $1`", size)
