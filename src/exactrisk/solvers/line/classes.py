"""The best rule of a narrower class, from the best randomised cut."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction

from exactrisk.calculus.stretches import Chart, Stretch, mapped, merged, overlaid
from exactrisk.laws.line import X, constant, rising_root
from exactrisk.numbers.number import Parametric, term_of
from exactrisk.solvers.line.ratio import Ratio
from exactrisk.solvers.line.rules import Chances
from exactrisk.solvers.line.thresholds import LevelCut
from exactrisk.terms.building import ONE, ZERO


def choices_of(cut: LevelCut) -> list[Stretch[Chances]]:
    tied = (cut.share, constant(term_of(1 - cut.share)))
    return mapped(cut.chart, {1: (ONE, ZERO), 0: tied, -1: (ZERO, ONE)}.__getitem__)


def is_mixed(ratio: Ratio, cut: LevelCut) -> bool:
    """Whether the cut needs chance on a set that has mass."""
    return ratio.has_ties(cut.chart) and 0 < cut.share < 1


def with_share(ratio: Ratio, cut: LevelCut, share: Fraction) -> LevelCut:
    return replace(cut, share=share, errors=ratio.errors(cut.chart, share))


def is_ratio_set(ratio: Ratio, cut: LevelCut) -> bool:
    """Whether a cut that takes all of its ties, or none, is {f1 >= a*f2} or empty, up to no mass.

    Otherwise it is only a limit of such sets, since the ratio comes arbitrarily close to its level.
    """
    sloping = [cell.ratio for cell in ratio.cells if cell.ratio.direction]
    if cut.level == math.inf:
        is_empty = cut.share == 0 or not ratio.has_ties(cut.chart)
        return is_empty or all(part.levels[1] < math.inf for part in sloping)
    if cut.share == 1 or not ratio.has_ties(cut.chart):
        return True
    if ratio.experiment.is_discrete:  # only an endless falling sequence comes ever closer
        endless = (part for part in sloping if part.high == math.inf and part.direction < 0)
        return not any(part.levels[0] == cut.level for part in endless)
    return not any(part.levels[0] <= cut.level < part.levels[1] for part in sloping)


def purified(ratio: Ratio, cut: LevelCut) -> LevelCut:
    """The cut with the same errors and no chance, for continuous laws: F1 gets the left ties."""
    law = ratio.experiment.laws[cut.level == -math.inf]
    tied = mapped(cut.chart, lambda sign: ZERO if sign else ONE)
    wanted = constant(term_of(cut.share) * law.mean_of_steps(tied))
    chart: Chart = []
    for low, high, (sign, piece) in overlaid([cut.chart, law.stretches]):
        if sign or not piece:
            chart.append(Stretch(low, high, sign or 1))
            continue
        mass = constant(piece.mass(low, high))
        if 0 < wanted < mass:
            point = rising_root(piece.mass(low, Parametric(X)) - term_of(wanted), low, high)
            chart += [Stretch(low, point, 1), Stretch(point, high, -1)]
        else:
            chart.append(Stretch(low, high, 1 if wanted > 0 else -1))
        wanted -= mass
    return replace(cut, chart=merged(chart), share=ONE)
