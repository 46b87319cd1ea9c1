"""The laws of a problem on one line: that of the observation, or of a sufficient statistic."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

from exactrisk.calculus.stretches import Stretch, overlaid
from exactrisk.decisions.problem import Problem
from exactrisk.exact.errors import Undecided
from exactrisk.exact.printing import listed
from exactrisk.laws.families import (
    Cauchy,
    Exponential,
    Family,
    Geometric,
    Laplace,
    Normal,
    Poisson,
    Trials,
    Uniform,
)
from exactrisk.laws.law import FiniteLaw, Law, Space
from exactrisk.laws.line import X
from exactrisk.laws.outcomes import Outcome
from exactrisk.numbers.number import Number, apply, brief_number, term_of, tidied
from exactrisk.solvers.line import cdfs
from exactrisk.solvers.line.distributions import (
    Distribution,
    Piece,
    distribution,
    of_failures,
    of_finite_law,
    of_pieces,
    of_trials,
)
from exactrisk.terms.building import ZERO
from exactrisk.terms.term import Expr, Kind, Term, node, variable

Span: TypeAlias = Stretch[tuple[Piece | None, ...]]


@dataclass(frozen=True)
class Statistic:
    """A number computed from the sample."""

    name: str
    centre: Expr = ZERO  # from which it measures distances, if it does

    @property
    def symbol(self) -> Term:
        """What stands for it in a formula."""
        return variable(self.name if self.name.isidentifier() else "T", Kind.OBSERVATION)


OBSERVED, SUM = Statistic("x"), Statistic("total")


@dataclass(frozen=True, eq=False)
class Experiment:
    statistic: Statistic
    laws: Sequence[Distribution]
    is_discrete: bool
    strays: Sequence[Outcome] = ()  # outcomes other than 0, 1, 2, ..., placed at -1, -2, ...

    @cached_property
    def spans(self) -> list[Span]:
        """The stretches on which every law keeps to one formula."""
        return overlaid(self.laws)

    @property
    def has_gaps(self) -> bool:
        """Whether no law has mass on an inner stretch, where a rule may cut at any point."""
        return not all(any(span.value) for span in self.spans[1:-1])


class NoStatistic(Undecided):
    """The n observations cannot be reduced to one number."""


def one_observation(laws: Sequence[Law]) -> Experiment:
    finite = [law for law in laws if isinstance(law, FiniteLaw)]
    outcomes = finite[0].outcomes if finite else ()
    strays = tuple(each for each in outcomes if not (isinstance(each, int) and each >= 0))
    distributions = [
        of_finite_law(law, strays) if isinstance(law, FiniteLaw) else distribution(law)
        for law in laws
    ]
    return Experiment(OBSERVED, distributions, laws[0].space is not Space.CONTINUOUS, strays)


def sufficient(problem: Problem) -> Experiment:
    """An experiment with the likelihood ratios of the problem's n observations."""
    laws, n = problem.laws, problem.n
    if problem.is_single:
        return one_observation(laws)
    match laws[0]:
        case _ if any(type(law) is not type(laws[0]) for law in laws):
            pass
        case Exponential() | Poisson() | Geometric() | Trials():
            return of_total(problem)
        case Normal() if _share(laws, "sd"):
            return of_total(problem)
        case Normal() if _share(laws, "mean") or len(laws) == 2:
            return _of_squares(laws, n)
        case Laplace(loc=centre) if _share(laws, "loc"):
            gammas = [_gamma(Fraction(n), 1 / law.field("scale")) for law in laws]
            return _of_distances("abs({})", centre, gammas)
        case Uniform() if _share(laws, "low") or _share(laws, "high"):
            return _of_extreme(laws, n)
        case _ if all(is_alike(law, laws[0]) for law in laws):
            alone = one_observation(laws)
            return Experiment(Statistic("the first x"), alone.laws, alone.is_discrete)
    raise NoStatistic(
        f"no one-dimensional sufficient statistic is known for {brief_number(n)} observations of "
        f"{listed([repr(law) for law in laws], 'against')}, and the law of the likelihood ratio "
        "is not available without one"
    )


def _share(laws: Sequence[Law], field: str) -> bool:
    return all(law.field(field) == laws[0].field(field) for law in laws[1:])


def is_alike(law: Law, other: Law) -> bool:
    """Whether two laws have one formula."""
    return (
        isinstance(law, Family)
        and isinstance(other, Family)
        and (law.density == other.density and law.support == other.support)
    )


def of_total(problem: Problem) -> Experiment:
    """Of the sum of the observations, which is sufficient in one natural exponential family."""
    laws = [_total_of(law, problem.n) for law in problem.laws]
    return Experiment(SUM, laws, problem.laws[0].space is not Space.CONTINUOUS)


def _total_of(law: Law, n: int) -> Distribution:
    match law:
        case Normal():
            return distribution(Normal(n * law.mean, apply("sqrt", n) * law.sd))
        case Cauchy():
            return distribution(Cauchy(n * law.loc, n * law.scale))
        case Poisson():
            return distribution(Poisson(n * law.mean))
        case Exponential():
            return _gamma(Fraction(n), law.rate)
        case Geometric():
            return of_failures(law, n)
        case Trials():
            return of_trials(law, n)
    raise Undecided(f"the law of the total of several observations of {law} is not available")


def _gamma(shape: Fraction, rate: Number, mean: Number = ZERO) -> Distribution:
    """With a Poisson count of this mean added to its shape."""
    b, m = term_of(tidied(rate)), term_of(tidied(mean))
    tails = cdfs.gamma(shape, b) if m == ZERO else cdfs.noncentral_gamma(shape, m, b)
    log_kernel = shape * node("log", b) - m - b * X
    return of_pieces([Piece(ZERO, math.inf, node("exp", log_kernel), log_kernel, *tails)])


def _of_squares(laws: Sequence[Law], n: int) -> Experiment:
    """The log ratio of two normal laws is a parabola, so distances from its vertex suffice."""
    means = [law.field("mean") for law in laws]
    rates = [1 / (2 * law.field("sd") ** 2) for law in laws]
    vertex = means[0]
    if not _share(laws, "mean"):
        vertex = tidied((rates[0] * means[0] - rates[1] * means[1]) / (rates[0] - rates[1]))
    gammas = [
        _gamma(Fraction(n, 2), rate, n * rate * (mean - vertex) ** 2)
        for mean, rate in zip(means, rates, strict=True)
    ]
    return _of_distances("({})^2", vertex, gammas)


def _of_distances(form: str, centre: Number, laws: list[Distribution]) -> Experiment:
    term = term_of(centre)
    if term == ZERO:
        distance = form.format("x").replace("(x)^", "x^")
    else:
        distance = form.format(f"x - {brief_number(centre)}".replace("- -", "+ "))
    return Experiment(Statistic(f"sum({distance})", term), laws, is_discrete=False)


def _of_extreme(laws: Sequence[Law], n: int) -> Experiment:
    is_maximum = _share(laws, "low")
    distributions = []
    for law in laws:
        low, high = law.field("low"), law.field("high")
        if is_maximum:
            tails = cdfs.extreme_of_uniforms(term_of(low), term_of(high), term_of(n))
        else:
            tails = cdfs.extreme_of_uniforms(term_of(high), term_of(low), term_of(n))[::-1]
        log_kernel = -term_of(n) * node("log", term_of(high - low))
        distributions.append(
            of_pieces([Piece(low, high, node("exp", log_kernel), log_kernel, *tails)])
        )
    return Experiment(Statistic("max(x)" if is_maximum else "min(x)"), distributions, False)
