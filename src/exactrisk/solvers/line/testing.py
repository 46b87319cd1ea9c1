"""The most powerful test of a given size: the cut of the ratio whose error1 is that size."""

from __future__ import annotations

import math

from exactrisk.decisions.problem import Problem
from exactrisk.decisions.results import NeymanPearson
from exactrisk.decisions.rule import RuleClass
from exactrisk.exact.errors import Undecided
from exactrisk.numbers.number import Number, tidied
from exactrisk.solvers.line.ratio import Ratio
from exactrisk.solvers.line.subsets import power_bounds
from exactrisk.solvers.line.thresholds import Target, cut_for
from exactrisk.terms.building import ONE, ZERO


def most_powerful(problem: Problem, level: Number, rules: RuleClass) -> NeymanPearson:
    ratio = Ratio.of(problem)
    cut = cut_for(ratio, Target(ONE, ZERO, level))
    size, is_determined = level, not isinstance(cut.level, float)
    # At power 1, to reject where F2 has no mass would only raise the size.
    has_full_power = cut.level == math.inf and level < 1
    if has_full_power or (rules is RuleClass.RATIO and (cut.is_mixed or not cut.is_ratio_set)):
        cut = cut.with_share(ONE)
        size = cut.errors.first
    elif cut.level == -math.inf and rules is not RuleClass.RATIO:
        cut = cut.with_share(ZERO)  # where F1 has no mass, it costs nothing to reject
    if rules is RuleClass.RATIO and not cut.is_ratio_set:
        raise Undecided("no ratio rule is best: their powers come ever closer to a limit")
    mixed = cut.is_mixed
    if rules is RuleClass.DETERMINISTIC and mixed:
        if ratio.experiment.is_discrete:
            raise power_bounds(problem, cut, level)
        cut = cut.purified()
    is_free = mixed or ratio.experiment.has_gaps
    risks, power = [size, cut.errors.second], tidied(1 - cut.errors.second)
    rule = cut.rule(problem, risks)

    return NeymanPearson(
        problem=problem,
        rules=rules,
        rule=rule,
        risks=risks,
        level=level,
        power=power,
        size=size,
        is_unique=lambda field: is_determined and not (field == "rule" and is_free),
    )
