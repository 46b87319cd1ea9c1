"""The steps that the solvers show. They only write down what was found, and compare nothing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

from exactrisk.analysis.number import Number, term_of
from exactrisk.evaluate.values import density_of
from exactrisk.model.families import End, Family
from exactrisk.model.problem import Problem
from exactrisk.model.steps import Calculation, Inference, Listing, Step
from exactrisk.solve.continuous.calculus.functions import composed
from exactrisk.solve.continuous.experiments import OBSERVED, Experiment
from exactrisk.solve.continuous.ratio import Errors, Ratio
from exactrisk.solve.continuous.rules import IntervalRule, certainly
from exactrisk.solve.continuous.thresholds import Cut
from exactrisk.terms.term import Expr, node

SHOWN_SPANS = 12


def setting(problem: Problem, experiment: Experiment) -> Iterator[Step]:
    """The densities, and the statistic that the observations come down to."""
    rows = [
        [f"F{number}", repr(law), law.density if isinstance(law, Family) else "its masses"]
        for number, law in enumerate(problem.laws, 1)
    ]
    yield Listing("The densities of one observation", ["law", "name", "density"], rows)
    if (statistic := experiment.statistic) != OBSERVED:
        name = (
            statistic.name if str(statistic.symbol) == statistic.name else f"T = {statistic.name}"
        )
        yield Inference(f"The likelihood ratio of the sample depends on it only through {name}")


def the_ratio(ratio: Ratio) -> Iterator[Step]:
    symbol = ratio.experiment.statistic.symbol
    rows = [
        [_end(low), _end(high), str(f) if isinstance(f, float) else composed(f, symbol)]
        for (low, high, pieces), f in ratio.on_spans()
        if any(pieces)
    ]
    match rows:
        case [[_, _, function]] if not isinstance(function, str):
            yield Calculation("The logarithm of the likelihood ratio", "log(f1/f2)", [function])
        case _ if len(rows) <= SHOWN_SPANS:
            header = [f"{symbol} from", "to", "log(f1/f2)"]
            yield Listing("The logarithm of the likelihood ratio", header, rows)


def _end(end: End) -> str | Expr:
    return str(end) if isinstance(end, float) else term_of(end)


def the_cut(rule: IntervalRule, cut: Cut, reason: str) -> Iterator[Step]:
    """The threshold, the region that it gives, and the two errors."""
    f1, f2 = density_of(1), density_of(2)
    if isinstance(cut.level, float):
        conditions = [node("=", f2, 0) if cut.level > 0 else node(">", f1, 0)]
    else:
        yield Calculation(reason, "t", [term_of(cut.level)])
        conditions = [node(">=", node("log", f1 / f2), term_of(cut.level))]
    if any(sign == 0 for _, _, sign in cut.chart) and term_of(cut.share) != Fraction(1):
        yield Inference("The ratio equals the threshold on a set of positive mass, which is shared")
        conditions = []
    yield Inference(f"So {rule.description()}", [*conditions, *region(rule)])


def region(rule: IntervalRule) -> list[Expr]:
    return [] if rule.experiment.strays else [rule.condition(certainly(0, rule.problem.actions))]


def the_errors(errors: Errors) -> Iterator[Step]:
    for number, (formula, value) in enumerate(zip(errors.formulas, errors[:2], strict=True), 1):
        reason = f"From the distribution function of F{number}"
        yield Calculation(reason, f"error{number}", worked(formula, value))


def the_risks(formulas: Sequence[Expr], risks: Sequence[Number]) -> Iterator[Step]:
    for number, (formula, risk) in enumerate(zip(formulas, risks, strict=True), 1):
        reason = f"From the distribution function of F{number}"
        yield Calculation(reason, f"risk{number}", worked(formula, risk))


def worked(formula: Expr, value: Number) -> list[Expr]:
    return list(dict.fromkeys([formula, term_of(value)]))
