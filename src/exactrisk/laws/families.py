"""The named laws with infinitely many outcomes, and the law that is given by its density."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar

from exactrisk.laws.law import Law, Space
from exactrisk.laws.outcomes import OBSERVATION as X
from exactrisk.numbers.number import (
    End,
    Number,
    brief_number,
    insist,
    number,
    number_text,
    term_of,
    tidied,
)
from exactrisk.terms.term import PI, Expr, node, replaced


class Family(Law):
    """A law with a formula: its `density`, a term in x, holds between the ends of its `support`.

    On 0, 1, 2, ... the density is the mass of x.
    """

    space: ClassVar[Space] = Space.CONTINUOUS

    @property
    def support(self) -> tuple[End, End]:
        return -math.inf, math.inf

    @property
    def density(self) -> Expr:
        raise NotImplementedError

    def _read(self, field: str, value: Any, positive: bool = False) -> Number:
        name = f"the {field} of {type(self).__name__}"
        read = tidied(number(value, name))
        if positive:
            insist(read, ">", 0, name, "positive")
        object.__setattr__(self, field, read)
        return read

    def __repr__(self) -> str:
        arguments = (brief_number(getattr(self, field)) for field in self.fields)
        return f"{type(self).__name__}({', '.join(arguments)})"


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Normal(Family):
    """The normal law with this mean and standard deviation."""

    fields: ClassVar[tuple[str, ...]] = ("mean", "sd")
    mean: Number
    sd: Number

    def __init__(self, mean: Any, sd: Any) -> None:
        self._read("mean", mean)
        self._read("sd", sd, positive=True)

    @property
    def density(self) -> Expr:
        z = (X - term_of(self.mean)) / term_of(self.sd)
        return node("exp", -(z**2) / 2) / (term_of(self.sd) * node("sqrt", 2 * PI))


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Exponential(Family):
    """The exponential law on x >= 0, whose mean is 1/rate."""

    fields: ClassVar[tuple[str, ...]] = ("rate",)
    rate: Number

    def __init__(self, rate: Any) -> None:
        self._read("rate", rate, positive=True)

    @property
    def support(self) -> tuple[End, End]:
        return Fraction(0), math.inf

    @property
    def density(self) -> Expr:
        return term_of(self.rate) * node("exp", -(term_of(self.rate) * X))


@dataclass(frozen=True, eq=False, repr=False, init=False)
class _LocationScale(Family):
    fields: ClassVar[tuple[str, ...]] = ("loc", "scale")
    loc: Number
    scale: Number

    def __init__(self, loc: Any, scale: Any) -> None:
        self._read("loc", loc)
        self._read("scale", scale, positive=True)


class Laplace(_LocationScale):
    """The law with density exp(-abs(x - loc)/scale)/(2*scale)."""

    @property
    def density(self) -> Expr:
        distance = node("abs", X - term_of(self.loc)) / term_of(self.scale)
        return node("exp", -distance) / term_of(2 * self.scale)


class Cauchy(_LocationScale):
    """The Cauchy law with median `loc` and quartiles loc - scale and loc + scale."""

    @property
    def density(self) -> Expr:
        scale = term_of(self.scale)
        return scale / (PI * ((X - term_of(self.loc)) ** 2 + term_of(self.scale**2)))


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Uniform(Family):
    """The uniform law on low <= x <= high."""

    fields: ClassVar[tuple[str, ...]] = ("low", "high")
    low: Number
    high: Number

    def __init__(self, low: Any, high: Any) -> None:
        start, end = self._read("low", low), self._read("high", high)
        insist(end, ">", start, "the high of Uniform", f"above its low, {number_text(start)}")

    @property
    def support(self) -> tuple[End, End]:
        return self.low, self.high

    @property
    def density(self) -> Expr:
        return term_of(1 / (self.high - self.low))


@dataclass(frozen=True, eq=False, repr=False)
class Density(Family):
    """A law from `density`, which has checked the formula."""

    fields: ClassVar[tuple[str, ...]] = ("low", "high")
    formula: Expr
    low: End
    high: End

    @property
    def support(self) -> tuple[End, End]:
        return self.low, self.high

    @property
    def density(self) -> Expr:
        return self.formula

    def __repr__(self) -> str:
        return f"density({self.formula}, {brief_number(self.low)}, {brief_number(self.high)})"


class CountingFamily(Family):
    """A named law on 0, 1, 2, ..."""

    space: ClassVar[Space] = Space.COUNTABLE

    @property
    def support(self) -> tuple[End, End]:
        return Fraction(0), math.inf


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Poisson(CountingFamily):
    """The Poisson law on 0, 1, 2, ... with this mean."""

    fields: ClassVar[tuple[str, ...]] = ("mean",)
    mean: Number

    def __init__(self, mean: Any) -> None:
        self._read("mean", mean, positive=True)

    @property
    def density(self) -> Expr:
        mean = term_of(self.mean)
        return node("exp", term_of(-self.mean)) * node("pow", mean, X) / FACTORIAL_OF_X


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Geometric(CountingFamily):
    """The number of failures before a success: k = 0, 1, 2, ... has mass p*(1 - p)^k."""

    fields: ClassVar[tuple[str, ...]] = ("p",)
    p: Number

    def __init__(self, p: Any) -> None:
        insist(self._read("p", p, positive=True), "<=", 1, "the p of Geometric", "at most 1")

    @property
    def density(self) -> Expr:
        return term_of(self.p) * node("pow", term_of(1 - self.p), X)


@dataclass(frozen=True, eq=False, repr=False)
class Trials(CountingFamily):
    """The number of trials up to a success, 1, 2, 3, ...: the law that scipy calls geom."""

    failures: Geometric

    @property
    def support(self) -> tuple[End, End]:
        return Fraction(1), math.inf

    @property
    def density(self) -> Expr:
        return replaced(self.failures.density, {X: X - 1})

    def __repr__(self) -> str:
        return f"1 + {self.failures}"


FACTORIAL_OF_X = node("factorial", X)
