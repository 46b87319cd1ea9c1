"""The laws once more, in mpmath and without any of exactrisk's methods."""

from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import mpmath

import exactrisk as er

mp = mpmath.mp.clone()
mp.dps = 25


def real(value):
    if isinstance(value, float):
        return mp.mpf(value)
    if isinstance(value, er.Real):
        value = value.enclose(22)[0]
    return mp.mpf(value.numerator) / value.denominator


def close(value, expected, digits=15):
    return abs(real(value) - expected) <= mp.mpf(10) ** -digits * max(1, abs(expected))


class Reference(NamedTuple):
    law: object
    density: object
    cdf: object = None
    marks: tuple = ()  # where the density is not smooth, or has its peak


def _location_scale(family, density, cdf):
    def build(loc, scale):
        a, b = real(loc), real(scale)
        return Reference(
            family(loc, scale), lambda x: density((x - a) / b) / b, lambda x: cdf((x - a) / b), (a,)
        )

    return build


normal = _location_scale(er.Normal, mp.npdf, mp.ncdf)
cauchy = _location_scale(
    er.Cauchy, lambda z: 1 / (mp.pi * (1 + z * z)), lambda z: 0.5 + mp.atan(z) / mp.pi
)
laplace = _location_scale(
    er.Laplace,
    lambda z: mp.exp(-abs(z)) / 2,
    lambda z: mp.exp(z) / 2 if z < 0 else 1 - mp.exp(-z) / 2,
)


def exponential(_, rate):
    b = real(rate)
    return Reference(
        er.Exponential(rate),
        lambda x: b * mp.exp(-b * x) if x > 0 else 0,
        lambda x: 1 - mp.exp(-b * x) if x > 0 else 0,
        (mp.zero,),
    )


def _on_interval(law, density, cdf):
    def build(low, width):
        a, w = real(low), real(width)
        return Reference(
            law(low, width),
            lambda x: density((x - a) / w) / w if a < x < a + w else 0,
            lambda x: cdf(min(1, max(0, (x - a) / w))),
            (a, a + w),
        )

    return build


uniform = _on_interval(lambda a, w: er.Uniform(a, a + w), lambda u: 1, lambda u: u)
arch = _on_interval(
    lambda a, w: er.density(lambda x: 6 * (x - a) * (a + w - x) / w**3, a, a + w),
    lambda u: 6 * u * (1 - u),
    lambda u: u * u * (3 - 2 * u),
)
CONTINUOUS = {
    "normal": normal,
    "cauchy": cauchy,
    "laplace": laplace,
    "exponential": exponential,
    "uniform": uniform,
    "arch": arch,
}


def at_random(family, random):
    return CONTINUOUS[family](
        Fraction(random.randint(-8, 4), 9), Fraction(random.randint(10, 30), 11)
    )


def poisson(mean):
    return Reference(er.Poisson(mean), lambda k: mp.exp(-real(mean)) * real(mean) ** k / mp.fac(k))


def geometric(p):
    return Reference(er.Geometric(p), lambda k: real(p) * real(1 - p) ** k)


def binomial(n, p):
    return Reference(
        er.Binomial(n, p), lambda k: mp.binomial(n, k) * real(p) ** k * real(1 - p) ** (n - k)
    )


def bayes_risk(first, second, a, b):
    """The integral of min(a*f1, b*f2), from the sign changes that a fine grid shows."""

    def lead(x):
        return a * first.density(x) - b * second.density(x)

    nudge = mp.mpf(10) ** -22
    marks = [mark + side * nudge for mark in first.marks + second.marks for side in (-1, 1)]
    grid = sorted([*(mp.sinh(mp.mpf(k) / 40) for k in range(-200, 201)), *marks])
    signs = [lead(x) >= 0 for x in grid]
    points, leads = [-mp.inf], [signs[0]]
    for (low, high), (before, after) in zip(pairwise(grid), pairwise(signs), strict=True):
        if before != after:
            while high - low > 1e-19:
                middle = (low + high) / 2
                low, high = (middle, high) if (lead(middle) >= 0) == before else (low, middle)
            points.append(low)
            leads.append(after)
    return sum(
        b * (second.cdf(high) - second.cdf(low)) if wins else a * (first.cdf(high) - first.cdf(low))
        for (low, high), wins in zip(pairwise([*points, mp.inf]), leads, strict=True)
    )


def chance_of_first_action(rule, reference):
    if reference.cdf is None:
        return sum(
            real(chances[0]) * reference.density(k)
            for low, high, chances in rule.intervals
            for k in range(int(max(low, 0)), int(min(high, 300)))
        )
    return sum(
        real(chances[0]) * (reference.cdf(real(high)) - reference.cdf(real(low)))
        for low, high, chances in rule.intervals
    )


def integral(first, second, integrand):
    """Of integrand(f1, f2), where both are positive."""

    def function(x):
        f, g = first.density(x), second.density(x)
        return integrand(f, g) if f and g else 0

    if first.cdf is None:
        return mp.fsum(map(function, range(300)))
    return mp.quad(function, [-mp.inf, *sorted({*first.marks, *second.marks}), mp.inf])
