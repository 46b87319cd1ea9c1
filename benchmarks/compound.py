"""Compound risks: Robbins's rule for normal components, and exact counts for finite ones."""

from fractions import Fraction

import mpmath

import exactrisk as er
from benchmarks.timing import Job, Timed
from exactrisk.solvers.compound import finite, normal, oracle

DIGITS = 30


def afresh(function):
    """Forget what earlier rounds solved, so that each round does all the work."""

    def run():
        normal.kept_term.cache_clear()
        finite.counted_errors.cache_clear()
        finite.drawn_errors.cache_clear()
        oracle.oracle_errors.cache_clear()
        return function()

    return run


def robbins():
    return er.problem(er.Normal(1, 1), er.Normal(-1, 1))


def by_mpmath(n, p):
    """The same two integrals, cut where the rule turns so that the quadrature can see the step."""

    def error(alike):
        mean, spread = 2 * alike - n + 1, mpmath.sqrt(n - 1)

        def integrand(y):
            return mpmath.npdf(y - 1) * mpmath.ncdf(-(y + n * mpmath.tanh(y) + mean) / spread)

        step = mpmath.atanh(mpmath.mpf(-mean) / n)
        cuts = [-mpmath.inf, step - 8 / spread, step, step + 8 / spread, mpmath.inf]
        return mpmath.quad(integrand, cuts)

    k = int(n * p)
    with mpmath.workdps(DIGITS):
        risk = (k * error(k - 1) + (n - k) * error(n - k - 1)) / n
        return Fraction(mpmath.nstr(risk, DIGITS))


def against_mpmath(n, p):
    return Job(
        f"h({p}, {n:,}) to {DIGITS} proved digits",
        afresh(lambda: er.compound_risk(robbins(), n, p).enclose(DIGITS)),
        lambda: by_mpmath(n, p),
        "mpmath.quad",
        10,
        agree=lambda ours, theirs: abs(ours[0] - theirs) < Fraction(1, 10 ** (DIGITS - 5)),
    )


def coins(n, rule):
    return er.compound_risk(er.problem(er.Bernoulli(0.8), er.Bernoulli(0.3)), n, 0.3, rule)


def three_outcomes(n, rule):
    return er.compound_risk(er.problem([0.2, 0.3, 0.5], [0.6, 0.3, 0.1]), n, 0.3, rule)


JOBS = [
    against_mpmath(100, Fraction(1, 10)),
    against_mpmath(1000, Fraction(2, 5)),
    against_mpmath(10**9, Fraction(3, 10)),
    Timed(
        f"Empirical Bayes risk, normal, n = 10^9, to {DIGITS} proved digits",
        afresh(lambda: er.empirical_bayes_risk(robbins(), 10**9, 0.1).enclose(DIGITS)),
        1,
    ),
    Timed("Compound risk, Bernoulli, n = 1,000", afresh(lambda: coins(1000, "plugin")), 1),
    Timed("Compound oracle, Bernoulli, n = 1,000", afresh(lambda: coins(1000, "oracle")), 1),
    Timed(
        "Compound risk, 3 outcomes, n = 10,000", afresh(lambda: three_outcomes(10**4, "plugin")), 6
    ),
    Timed("Compound oracle, 3 outcomes, n = 300", afresh(lambda: three_outcomes(300, "oracle")), 6),
]
