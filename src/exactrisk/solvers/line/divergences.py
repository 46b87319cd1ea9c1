"""Affinity, Chernoff information and Kullback-Leibler divergence.

All three come from the overlap I(s), the integral of f1^s * f2^(1 - s) where both are positive,
and from its derivative, in which the integrand is multiplied by log(f1/f2).
"""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from exactrisk.calculus.charts import NoChart
from exactrisk.calculus.forms import is_elementary, logarithm
from exactrisk.calculus.roots import minimum_term
from exactrisk.calculus.stretches import Stretch, merged
from exactrisk.decisions.problem import Problem
from exactrisk.laws.families import Cauchy
from exactrisk.laws.line import AXIS, X, constant, sign_chart, value_at
from exactrisk.numbers.assumptions import simplified
from exactrisk.numbers.number import End, Number, term_of
from exactrisk.solvers.line.cdfs import power
from exactrisk.solvers.line.experiments import one_observation
from exactrisk.solvers.line.overlaps import SHARE, Overlap, overlap_on
from exactrisk.solvers.line.ratio import Ratio
from exactrisk.terms.building import HALF, ONE, ZERO, sum_of
from exactrisk.terms.term import Expr, node, replaced

MOST_SPANS = 2  # with more, the best s has no closed form that is worth a search


def affinity(problem: Problem) -> Number:
    common = _common(problem)
    single = constant(_overlap(common, HALF))
    if problem.n == 1 or not common:
        return single
    return constant(power(term_of(single), Fraction(problem.n)))


def kl(problem: Problem) -> End:
    first, second = problem.laws
    if isinstance(first, Cauchy) and isinstance(second, Cauchy):
        # By Poisson's integral formula, since log((x - a)^2 + b^2) extends to a harmonic function.
        distance = (first.loc - second.loc) ** 2 + (first.scale + second.scale) ** 2
        single = node("log", term_of(distance / (4 * first.scale * second.scale)))
        return constant(problem.n * single)
    spans = one_observation(problem.laws).spans
    if any(mine and not theirs for _, _, (mine, theirs) in spans):
        return math.inf
    return _information(_common(problem), problem.n)


def chernoff(problem: Problem) -> End:
    """-log of the infimum of I(s), which is convex."""
    ratio = Ratio.of(replace(problem, n=1))
    common = _common(problem)
    if not common:
        return math.inf
    least = node("log", _overlap(common, HALF)) if ratio.is_symmetric else _least_log(ratio, common)
    return constant(-problem.n * least)


def _common(problem: Problem) -> list[Overlap]:
    experiment = one_observation(problem.laws)
    return [
        overlap_on(span, experiment.is_discrete) for span in experiment.spans if all(span.value)
    ]


def _overlap(common: list[Overlap], share: Expr) -> Expr:
    return sum_of([part.integral(share) for part in common])


def _information(common: list[Overlap], times: int = 1) -> End:
    """The integral of f1*log(f1/f2) where both are positive, which is I'(1)."""
    parts = [part.information() for part in common]
    finite = [part for part in parts if not isinstance(part, float)]
    return constant(times * sum_of(finite)) if len(finite) == len(parts) else math.inf


def _least_log(ratio: Ratio, common: list[Overlap]) -> Expr:
    """The infimum is at s = 1 if I'(1) <= 0, which needs F1 to have mass where F2 has none;
    and likewise at s = 0."""
    for law, parts in enumerate((common, [part.swapped() for part in common])):
        is_outside = any(p[law] and not p[1 - law] for _, _, p in ratio.experiment.spans)
        if (is_outside or all(part.is_flat for part in parts)) and _information(parts) <= 0:
            return node("log", sum_of([part.mass() for part in parts]))
    overlap = replaced(_overlap(common, SHARE), {SHARE: X})
    if len(common) <= MOST_SPANS and is_elementary(overlap, AXIS):
        # The signs of the factors do not bear on the derivative of the logarithm.
        growth = simplified(AXIS.slope(logarithm(overlap, AXIS)))
        with suppress(NoChart):
            match merged(sign_chart(growth, ZERO, ONE, derivatives=0)):
                case [Stretch(_, best, -1), Stretch(_, _, 1)]:
                    return node("log", term_of(value_at(overlap, best)))
    return minimum_term(node("log", overlap), X)
