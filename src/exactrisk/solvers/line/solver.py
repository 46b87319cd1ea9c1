"""The fixed-sample functions for continuous and countable laws."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction

from exactrisk.algebra.digits import enclose
from exactrisk.calculus.stretches import overlaid
from exactrisk.decisions.problem import Problem, zero_one_loss
from exactrisk.decisions.results import Bayes, Minimax, NeymanPearson
from exactrisk.decisions.rule import RuleClass
from exactrisk.exact.errors import InputError, Undecided
from exactrisk.numbers.number import Number, Parametric, apply, number_text, term_of, tidied
from exactrisk.readers.rules import AnyRule
from exactrisk.solvers.distances import affinity
from exactrisk.solvers.line.admissibility import admissible as admissible
from exactrisk.solvers.line.bayes import bayes_rule
from exactrisk.solvers.line.divergences import chernoff as chernoff
from exactrisk.solvers.line.divergences import kl as kl
from exactrisk.solvers.line.divergences import overlap as overlap
from exactrisk.solvers.line.experiments import NoStatistic
from exactrisk.solvers.line.minimax import minimax_rule
from exactrisk.solvers.line.rules import IntervalRule, applied
from exactrisk.solvers.line.testing import most_powerful
from exactrisk.terms.building import HALF, ONE, ZERO


def risks(problem: Problem, rule: AnyRule) -> list[Number]:
    return applied(problem, rule).risks()


def randomises(problem: Problem, rule: AnyRule) -> bool:
    """Whether the rule leaves the action to chance on a set that has mass."""
    if not isinstance(rule, IntervalRule):
        return False
    own = applied(problem, rule)
    stretches = overlaid([own.intervals, own.experiment.spans])
    return any(any(pieces) and 1 not in chances for _, _, (chances, pieces) in stretches)


def bayes(problem: Problem, prior: list[Number]) -> Bayes:
    with _offering_affinity(problem, prior):
        return bayes_rule(problem, prior)


def minimax(problem: Problem, rules: RuleClass) -> Minimax:
    with _offering_affinity(problem, None):
        return minimax_rule(problem, rules)


def minimax_by_enumeration(problem: Problem) -> Minimax:
    raise InputError("these laws have infinitely many outcomes, so subsets cannot be enumerated")


def neyman_pearson(problem: Problem, level: Number, rules: RuleClass) -> NeymanPearson:
    with _offering_affinity(problem, None, is_risk=False):
        return most_powerful(problem, level, rules)


def total_variation(problem: Problem) -> Number:
    """It is 1 less the least sum of the two errors."""
    testing = replace(problem, loss=zero_one_loss(2))
    with _offering_affinity(testing, None, is_risk=False):
        return tidied(1 - 2 * bayes_rule(testing, [HALF, HALF]).risk)


@contextmanager
def _offering_affinity(
    problem: Problem, prior: list[Number] | None, is_risk: bool = True
) -> Iterator[None]:
    """Without a sufficient statistic, the affinity rho of the sample still bounds the risk.

    min(a, b) lies between a*b/(a + b) and sqrt(a*b), so the Bayes risk of the prior (p, q) lies
    between p*q*rho^2 and sqrt(p*q)*rho. For {f1 >= f2} the two errors add up to at most rho.
    """
    try:
        yield
    except NoStatistic as missing:
        if len(problem.laws) != 2:
            raise
        rho = affinity(problem)
        reason = (
            f"{missing.reason}; the errors of {{f1 >= f2}} add up to at most affinity(P), "
            f"which is {number_text(rho)}"
        )
        if not (is_risk and problem.has_zero_one_loss):
            raise Undecided(reason) from None
        spread = prior[0] * prior[1] if prior else Fraction(1, 4)
        lower, upper = spread * rho**2, (apply("sqrt", spread) if prior else ONE) * rho
        if isinstance(upper, Parametric):
            raise Undecided(reason) from None
        least, most = max(ZERO, enclose(term_of(lower), 15)[0]), enclose(term_of(upper), 15)[1]
        raise Undecided(reason, least, most, "risk") from None
