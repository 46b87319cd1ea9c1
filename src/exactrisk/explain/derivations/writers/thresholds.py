"""Two laws and two actions, where the best rule is a threshold on the likelihood ratio.

S0 is the set above the threshold, and S1 is that set with the ties.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from exactrisk.decisions.problem import Problem
from exactrisk.decisions.results import Minimax, NeymanPearson, Optimum
from exactrisk.decisions.rule import RuleClass
from exactrisk.explain.derivations.writers.regions import (
    Naming,
    RatioSet,
    Regions,
    ratio_set,
    risk_name,
    risk_steps,
    rule_steps,
)
from exactrisk.explain.derivations.writers.setting import action_words, is_exactly
from exactrisk.explain.notation.trees import symbol
from exactrisk.explain.steps import (
    Calculation,
    Definition,
    Entry,
    Inference,
    Listing,
    NamedSet,
    Remark,
    Step,
)
from exactrisk.explain.templates import applied, formula, is_writable, product, total
from exactrisk.numbers.number import Number, term_of, tidied

_SIDES = ("S0", "S1")


def of_minimax(result: Minimax, regions: Regions) -> Naming:
    yield from _lemma(result)
    yield from regions.ratio_steps()
    ratio = _threshold(result, regions)
    growth = "As the set grows, `R1` falls and `R2` rises"
    if result.rules is RuleClass.RATIO and regions.threshold is not None:
        sides = yield from _both_sides(regions, ratio, f"{growth}, so the best set ends beside")
        values = applied("min", *(applied("max", *side.risks) for side in sides))
        working = ["min(max(R1(S0), R2(S0)), max(R1(S1), R2(S1)))", values, result.risk]
        reason = "The better of the two has the maximum risk"
        yield Calculation(reason, "r", working, means="result.risk")
        return "delta"
    if regions.chance is None:
        reason = f"{growth}, and we stop where the larger is least."
        if term_of(result.risks[0]) == term_of(result.risks[1]):
            reason = f"{growth}, so the larger is least where they meet."
        return (yield from _whole_set(result, regions, ratio, reason))
    sides = yield from _both_sides(regions, ratio, f"{growth}, and they cross at")
    (w, x), (y, z) = (map(formula, side.risks) for side in sides)
    gap = applied("sub", w, x)
    working = ["(R1(S0) - R2(S0))/(R1(S0) - R2(S0) + R2(S1) - R1(S1))", gap / (gap + z - y)]
    yield from _mixture(result, regions, sides, working, "Its two risks are equal when")
    return "delta"


def of_test(result: NeymanPearson, regions: Regions) -> Naming:
    yield from _lemma(result)
    yield from regions.ratio_steps()
    ratio = regions.threshold
    growth = "As the set grows, `R1` falls and so does the power"
    if regions.chance is None:
        reason = f"{growth}, so it need grow only until `R1` is within the size."
        name = yield from _whole_set(result, regions, ratio, reason)
        if regions.has_closed_risks:
            yield Inference("It keeps within the size:", [f"{risk_name(0, name)} <= alpha"])
        return name
    sides = yield from _both_sides(regions, ratio, f"{growth}. It comes within the size at")
    yield Inference("The size lies between those of the two sets:", ["R1(S1) < alpha < R1(S0)"])
    x, y = (side.risks[0] for side in sides)
    values = applied("sub", x, result.level) / applied("sub", x, y)
    working = ["(R1(S0) - alpha)/(R1(S0) - R1(S1))", values]
    yield from _mixture(result, regions, sides, working, "It uses up the size exactly when")
    return "delta"


def _lemma(result: Minimax | NeymanPearson) -> Iterator[Step]:
    """A deterministic rule gets here only where no point has mass, so a set can replace a lot."""
    if result.rules is RuleClass.RATIO:
        return
    densities = "densities" if result.problem.is_single else "joint densities"
    on_ties = "divide the set" if result.rules is RuleClass.DETERMINISTIC else "draw lots"
    yield Remark(
        "By the Neyman–Pearson lemma, it is enough to consider the rules that "
        f"{action_words(result.problem, 0)} where the ratio `f1/f2` of the {densities} is above a "
        f"threshold, and that may {on_ties} where it equals the threshold."
    )


def _threshold(result: Minimax, regions: Regions) -> Number | float | None:
    """A least favourable prior makes the two actions equally good at the threshold."""
    if regions.threshold is not None or not result.prior or not is_writable(result.prior):
        return regions.threshold
    if any(is_exactly(mass, 0) for mass in result.prior):
        return None
    first, second = _stakes(result.problem)
    return tidied(result.prior[1] * second / (result.prior[0] * first))


def _stakes(problem: Problem) -> tuple[Number, Number]:
    (l11, l12), (l21, l22) = problem.loss
    return tidied(l12 - l11), tidied(l21 - l22)


def _naming_ratio(ratio: Number | float | None, lead: str) -> Iterator[Step]:
    if ratio is None or isinstance(ratio, float):
        yield Remark(f"{lead} {'a threshold' if ratio is None else 'an infinite ratio'}.")
    else:
        yield Calculation(f"{lead} the ratio", "k", [ratio], defines=True)


def _whole_set(result: Optimum, regions: Regions, ratio: Any, reason: str) -> Naming:
    """The steps to a rule that draws no lots."""
    sets = []
    if ratio is None:
        yield Remark(reason)
    else:
        yield from _naming_ratio(ratio, f"{reason} That is at")
        sets = [ratio_set(">=" if regions.takes_ties else ">", ratio)]
        sets += regions.log_sets(symbol("k")) if not isinstance(ratio, float) and ratio != 0 else []
    name = yield from rule_steps(regions, sets)
    yield from risk_steps(regions, name, result.risks)
    return name


def _both_sides(regions: Regions, ratio: Number | float | None, lead: str) -> Any:
    sides = [regions.side(with_ties) for with_ties in (False, True)]
    yield from _naming_ratio(ratio, lead)
    yield from regions.defining_cuts()
    reason = "Without the ties and with them, the set is"
    for name, relation, side in zip(_SIDES, (">", ">="), sides, strict=True):
        sets = [ratio_set(relation, ratio) if ratio is not None else None, side.points]
        if any(sets):
            yield NamedSet(reason, name, list(filter(None, sets)))
        reason = ""
    yield from regions.cut_values()
    if not regions.has_ratio_table:
        rows: list[list[Any]] = [
            [f"`{name}`", *(Entry(risk_name(law, name), x) for law, x in enumerate(side.risks))]
            for name, side in zip(_SIDES, sides, strict=True)
        ]
        yield Listing("They have these risks.", ["set", "`R1`", "`R2`"], rows)
    return sides


def _mixture(
    result: Optimum, regions: Regions, sides: list[RatioSet], working: list[Any], goal: str
) -> Iterator[Step]:
    """The rule that draws lots between the two sides, with the chance that `working` gives."""
    reason = f"Let the rule `delta` use `S1` with probability `gamma`, and otherwise `S0`. {goal}"
    yield Calculation(reason, "gamma", [*working, regions.chance], defines=True)
    yield Definition("delta", "result.rule")
    reason = "Its risks are then"
    for law, risk in enumerate(result.risks):
        named = _mixed("gamma", *(risk_name(law, name) for name in _SIDES))
        values = _mixed(regions.chance, *(side.risks[law] for side in sides))
        forms = [named, values] if isinstance(regions.chance, Fraction) else [named]
        yield Calculation(reason, risk_name(law, "delta"), [*forms, risk])
        reason = ""


def _mixed(chance: Any, narrow: Any, wide: Any) -> Any:
    return total([product(applied("sub", 1, chance), narrow), product(chance, wide)])


def prior_formulas(result: Minimax, regions: Regions) -> list[Any]:
    """The prior under which the two actions are equally good at the ratio k."""
    ratio = _threshold(result, regions) if regions.is_threshold else None
    if isinstance(ratio, float | None) or any(is_exactly(p, 0) for p in result.prior or ()):
        return []
    first, second = _stakes(result.problem)
    weights = [formula(second), product(first, "k")]
    return [[applied("div", weight, total(weights)) for weight in weights]]
