"""Anything that may stand for a law, scipy's frozen laws among them."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from exactrisk.exact.errors import InputError
from exactrisk.exact.limits import check_outcomes
from exactrisk.exact.printing import listed
from exactrisk.laws.families import Geometric, Trials
from exactrisk.laws.law import FiniteLaw, Law
from exactrisk.numbers.number import Number, apply, insist, integer, number
from exactrisk.readers.laws import counts, finite, read_law
from exactrisk.solvers.vocabulary import look_up


def law_of(value: Any, name: str) -> Law:
    """A law, a collection of masses, or a frozen scipy law. `name` begins any message."""
    if not type(getattr(value, "dist", value)).__module__.startswith("scipy.stats"):
        return read_law(value, name)
    try:
        return _from_scipy(value)
    except InputError as error:
        raise error.of(name) from None


def _from_scipy(frozen: Any) -> Law:
    """scipy itself is never imported: the object says what it is."""
    family = getattr(frozen, "dist", frozen)
    kind = type(family).__name__.removesuffix("_gen")
    if kind in ("Normal", "StandardNormal"):
        return _named("Normal", frozen.mean(), frozen.standard_deviation())
    if kind != "rv_sample" and (kind not in _CONTINUOUS | _DISCRETE or family is frozen):
        known = listed([*_CONTINUOUS, *_DISCRETE])
        raise InputError(
            f"scipy's {kind} is not read; its frozen {known} are, as in norm(0, 1), "
            "and any other density can be given by density(f, low, high)"
        )
    names = [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]
    given = dict(zip(names, getattr(frozen, "args", ()), strict=False))
    given = {"loc": 0, "scale": 1} | given | getattr(frozen, "kwds", {})
    *shapes, loc, scale = (number(given[name], name) for name in names)
    if kind in _CONTINUOUS:
        insist(scale, ">", 0, "scale", "positive")
        return _CONTINUOUS[kind](loc, scale)
    law = finite(family.pk, family.xk) if kind == "rv_sample" else _DISCRETE[kind](*shapes)
    return _shifted(law, integer(loc, "loc") + (kind == "geom"), kind)


def _named(name: str, *args: Any) -> Law:
    law: Law = look_up(name)(*args)
    return law


def _exponential(loc: Number, scale: Number) -> Law:
    if loc == 0:
        return _named("Exponential", 1 / scale)
    return _named("density", lambda x: apply("exp", (loc - x) / scale) / scale, loc, math.inf)


def _integers(low: Fraction, high: Fraction) -> Law:
    outcomes = range(integer(low, "low"), integer(high, "high"))
    check_outcomes(outcomes.stop - outcomes.start)
    return counts([1] * len(outcomes), outcomes)


def _shifted(law: Law, shift: int, kind: str) -> Law:
    if shift == 0:
        return law
    if isinstance(law, Geometric) and shift == 1:
        return Trials(law)
    if isinstance(law, FiniteLaw):
        outcomes: list[Any] = list(law.outcomes)
        return replace(law, outcomes=tuple(outcome + shift for outcome in outcomes), name=None)
    raise InputError(
        f"this {kind} law is moved to start at {shift}, which is not supported; "
        "leave out loc, and subtract it from each observation"
    )


_CONTINUOUS: dict[str, Callable[[Number, Number], Law]] = {
    "norm": lambda loc, scale: _named("Normal", loc, scale),
    "expon": _exponential,
    "laplace": lambda loc, scale: _named("Laplace", loc, scale),
    "cauchy": lambda loc, scale: _named("Cauchy", loc, scale),
    "uniform": lambda loc, scale: _named("Uniform", loc, loc + scale),
}
_DISCRETE: dict[str, Callable[..., Law]] = {
    "bernoulli": lambda p: _named("Bernoulli", p),
    "binom": lambda n, p: _named("Binomial", n, p),
    "hypergeom": lambda *sizes: _named("Hypergeometric", *sizes),
    "randint": _integers,
    "poisson": lambda mean: _named("Poisson", mean),
    "geom": lambda p: _named("Geometric", p),  # scipy counts the trials, not the failures
}
