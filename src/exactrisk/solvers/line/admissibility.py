"""Admissibility for two laws: a rule is admissible if no cut of the ratio has smaller errors."""

from __future__ import annotations

import math
from dataclasses import replace

from exactrisk.decisions.problem import Problem, zero_one_loss
from exactrisk.decisions.rule import RuleClass
from exactrisk.exact.errors import Undecided
from exactrisk.exact.truth import Truth
from exactrisk.readers.rules import AnyRule
from exactrisk.solvers.line.ratio import Ratio
from exactrisk.solvers.line.rules import applied
from exactrisk.solvers.line.thresholds import Target, cut_for
from exactrisk.terms.building import ONE, ZERO


def admissible(problem: Problem, rule: AnyRule, rules: RuleClass) -> Truth:
    loss = problem.loss
    if not problem.is_two_by_two or not (loss[0][0] < loss[0][1] and loss[1][1] < loss[1][0]):
        raise Undecided(
            "for continuous and countable laws, admissible is available for two laws and two "
            "actions, where a wrong decision costs more than the right one"
        )
    error1, error2 = applied(replace(problem, loss=zero_one_loss(2)), rule).risks()
    ratio = Ratio.of(problem)
    cut = cut_for(ratio, Target(ONE, ZERO, error1))
    if isinstance(cut.level, float):  # where one law alone has mass, it is the one to decide for
        cut = cut.with_share(ONE if cut.level == math.inf else ZERO)
    if cut.errors.second == error2 and (cut.level < math.inf or cut.errors.first == error1):
        return Truth(
            True, "no rule has a smaller error under one law and no larger under the other"
        )
    is_in_class = rules is RuleClass.RANDOMISED or not cut.is_mixed
    if rules is RuleClass.RATIO:
        is_in_class = is_in_class and cut.is_ratio_set
    elif not is_in_class and not ratio.experiment.is_discrete:
        cut, is_in_class = cut.purified(), True
    if not is_in_class:
        return Truth(None, f"a randomised rule beats it, but no {rules} one is known to")
    better = cut.rule(problem)
    return Truth(False, f"it is beaten by the rule to {better}", better)
