"""Naming a rule, and working out its risks."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from typing import Any, TypeAlias

from exactrisk.decisions.problem import Problem
from exactrisk.explain.derivations.writers.points import PointRegions
from exactrisk.explain.derivations.writers.regions import Regions
from exactrisk.explain.derivations.writers.setting import NAMED_LAWS, action_words
from exactrisk.explain.steps import Calculation, Definition, Digits, NamedSet, Remark, Step
from exactrisk.explain.templates import formula, is_writable, product, sentence, total
from exactrisk.numbers.number import Number
from exactrisk.solvers.finite.rules import FiniteRule

Naming: TypeAlias = Generator[Step, None, str]  # steps that end in the name of a rule


def regions_of(problem: Problem, rule: object) -> Regions:
    if isinstance(rule, FiniteRule):
        return PointRegions(problem, rule)
    # Finite problems need none of the calculus that these load.
    from exactrisk.explain.derivations.writers.intervals import IntervalRegions
    from exactrisk.solvers.line.rules import IntervalRule

    assert isinstance(rule, IntervalRule)
    return IntervalRegions(problem, rule)


def risk_name(law: int, rule: str) -> str:
    return f"R{law + 1}({rule})"


def rule_steps(regions: Regions, sets: Sequence[Any] = (), reason: str = "") -> Naming:
    """The steps name the rule: as the set S, of which some forms are given, or else as delta."""
    points = regions.first_set()
    reason = reason or f"The rule is to {action_words(regions.problem, 0)} on"
    yield from regions.defining_cuts()
    if sets and points and not regions.has_closed_risks:
        # Roots that are found apart cannot be proved equal, so this stays a description.
        yield Remark(sentence(f"{reason} `$1`.", formula(sets[0])))
        sets, reason = [], "On the line, that is"
    sets = [*sets, *filter(None, [points])]
    if sets:
        yield NamedSet(reason, "S", sets)
        if not points and regions.has_named_cuts:
            yield regions.describing("That is to")
            if regions.has_closed_risks:
                return "S"
    else:
        yield Definition("delta", "result.rule")
        yield regions.describing("The rule, `delta`, is to")
    yield from regions.cut_values()
    return "S" if sets else "delta"


def risk_steps(regions: Regions, name: str, risks: Sequence[Number]) -> Iterator[Step]:
    if len(risks) > NAMED_LAWS:
        yield Calculation("Its risks are", f"risks(P, {name})", [list(risks)])
        return
    reason = "Its risks are"
    for law, (losses, risk) in enumerate(zip(regions.problem.loss, risks, strict=True)):
        working: list[Any] = [*filter(is_writable, regions.risk_formulas(law)), risk]
        if name != "delta":
            parts = (f"F{law + 1}({name})", f"F{law + 1}(not {name})")
            working.insert(0, total(map(product, losses, parts)))
        if not regions.has_closed_risks:
            working[-1] = Digits(risk)
        yield Calculation(reason, risk_name(law, name), working)
        reason = ""
