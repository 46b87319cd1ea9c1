"""The sums and integrals behind the distances: term by term, or by the formula of a family."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from exactrisk.decisions.problem import Problem
from exactrisk.explain.derivations.writers.setting import LISTED_OUTCOMES, is_exactly
from exactrisk.explain.notation.trees import symbol
from exactrisk.explain.steps import Calculation, Definition, Digits, Remark, Step
from exactrisk.explain.templates import (
    applied,
    formula,
    is_writable,
    plain,
    power,
    product,
    sentence,
    total,
    written,
)
from exactrisk.laws.families import Family
from exactrisk.laws.law import FiniteLaw, Space
from exactrisk.laws.markov import MarkovLaw
from exactrisk.numbers.assumptions import substitute
from exactrisk.numbers.number import Number, from_term, term_of
from exactrisk.terms.building import HALF
from exactrisk.terms.term import Expr, Term, replaced

S = symbol("s")
_WRITTEN_STEPS = 3
_GRID = 1000
_sqrt, _exp, _log = (partial(applied, function) for function in ("sqrt", "exp", "log"))


def summing(problem: Problem) -> str:
    return "integral" if problem.laws[0].space is Space.CONTINUOUS else "sum"


def worked(problem: Problem, kind: str, reason: str, name: str, value: Any) -> Iterator[Step]:
    """The "affinity" or the "kl" of one observation: formula, substitution, value."""
    if pairs := _masses(problem):
        terms = (
            applied("sqrt", product(x, y)) if kind == "affinity" else _information(x, y)
            for x, y in pairs
        )
        yield Calculation(f"{reason}:", name, [total(terms), value])
    elif family := _family(problem):
        yield Remark(f"{reason}.")
        yield from map(Definition, family.values, family.values.values())
        general = getattr(family, kind)
        working = [general, replaced(general, family.values), value]
        yield Calculation(f"{family.method[kind]} With {family.legend}, it is", name, working)
    else:
        yield Calculation(f"{reason}:", name, [value], integral=_integral(problem, kind))


def _integral(problem: Problem, kind: str) -> Expr | None:
    """The integral over the stretch where both densities hold; elsewhere the integrand is 0."""
    laws = [law for law in problem.laws if isinstance(law, Family)]
    if len(laws) != 2 or summing(problem) != "integral":
        return None
    (low1, high1), (low2, high2) = (law.support for law in laws)
    low, high = max(low1, low2), min(high1, high2)
    f1, f2 = (plain(law.density) for law in laws)
    integrand = _sqrt(product(f1, f2)) if kind == "affinity" else _information(f1, f2)
    is_shown = low < high and is_writable([integrand, low, high])
    return formula("integral($1, $2 < x < $3)", integrand, low, high) if is_shown else None


def _information(x: Any, y: Any) -> Expr:
    return product(x, applied("log", applied("div", x, y)))


def _masses(problem: Problem) -> list[tuple[Number, Number]]:
    """The masses of the outcomes that both laws can give, if the laws are small and finite."""
    match [law.start if isinstance(law, MarkovLaw) else law for law in problem.laws]:
        case [FiniteLaw() as first, FiniteLaw() as second] if (
            len(first.outcomes) <= LISTED_OUTCOMES
        ):
            pairs = zip(first.masses, second.masses, strict=True)
            return [(x, y) for x, y in pairs if not (is_exactly(x, 0) or is_exactly(y, 0))]
    return []


def overlap(problem: Problem) -> Expr | None:
    """The integral of f1^s * f2^(1 - s) for one observation, as a term in s."""
    if pairs := _masses(problem):
        return total(product(power(x, S), power(y, 1 - S)) for x, y in pairs)
    family = _family(problem)
    return None if family is None else replaced(family.overlap, family.values)


def near_least(function: Expr, information: Any) -> Iterator[Step]:
    """The steps find where the convex I(s) is least. Floats propose, and neighbours prove."""

    def exponent(place: int) -> Any:
        there = substitute(function, {S.data: Fraction(place, _GRID)})
        return from_term(-applied("log", there))

    places = range(_GRID)
    best = bisect_left(places, True, key=lambda i: float(exponent(i + 1)) <= float(exponent(i)))
    low, s, high = (written(Fraction(place, _GRID), True) for place in (best - 1, best, best + 1))
    beside = [low] * (best > 0) + [high] * (best < _GRID)
    words = sentence(
        "It is convex, and its infimum lies within `$1` of `s = $2`.", Fraction(1, _GRID), s
    )
    yield Remark(words, [formula("I($1) <= I($2)", s, place) for place in beside])
    yield Calculation("The exponent is", formula("-log(I($1))", s), [Digits(exponent(best))])
    yield Calculation("At the infimum it is", "C", [information])


def along_paths(first: MarkovLaw, second: MarkovLaw, n: int) -> list[Any]:
    """The affinity of two short chains, nested as the steps of a path are."""
    if n > _WRITTEN_STEPS or len(first.outcomes) > _WRITTEN_STEPS:
        return []

    def onward(mine: FiniteLaw, theirs: FiniteLaw, steps: int) -> Expr:
        rows = zip(mine.masses, theirs.masses, first.rows, second.rows, strict=True)
        return total(
            product(applied("sqrt", product(x, y)), onward(a, b, steps - 1) if steps > 1 else 1)
            for x, y, a, b in rows
        )

    return [onward(first.start, second.start, n)]


class _Formulas(NamedTuple):
    """The distances of two laws of one family, in letters that stand for their parameters."""

    legend: str
    values: dict[Term, Expr]
    affinity: Expr
    kl: Expr
    overlap: Expr
    method: dict[str, str]


def _family(problem: Problem) -> _Formulas | None:
    first, second = problem.laws
    name = type(first).__name__
    if not isinstance(first, Family) or type(second) is not type(first) or name not in _FAMILIES:
        return None
    letters, write, by_affinity = _FAMILIES[name]
    values = {
        symbol(f"{letter}{number}"): term_of(law.field(field))
        for letter, field in zip(letters, first.fields, strict=True)
        for number, law in enumerate(problem.laws, 1)
    }
    if name == "Geometric" and Fraction(1) in values.values():
        return None
    legend = ", ".join(f"`{letter} = ...`" for letter in values)
    by_moments = "It needs only the mean" + " and variance" * (name == "Normal") + " of `F1`."
    affinity, kl, overlap = write(*values)
    method = {"affinity": by_affinity, "kl": by_moments}
    return _Formulas(legend, values, affinity, kl, overlap, method)


def _normal(m1: Term, m2: Term, s1: Term, s2: Term) -> tuple[Expr, Expr, Expr]:
    spread, gap, mixed = s1**2 + s2**2, (m1 - m2) ** 2, S * s2**2 + (1 - S) * s1**2
    return (
        _sqrt(2 * s1 * s2 / spread) * _exp(-gap / (4 * spread)),
        _log(s2 / s1) + (s1**2 + gap) / (2 * s2**2) - HALF,
        s1 ** (1 - S) * s2**S / _sqrt(mixed) * _exp(-S * (1 - S) * gap / (2 * mixed)),
    )


def _exponential(a: Term, b: Term) -> tuple[Expr, Expr, Expr]:
    return (
        2 * _sqrt(a * b) / (a + b),
        _log(a / b) + b / a - 1,
        a**S * b ** (1 - S) / (S * a + (1 - S) * b),
    )


def _poisson(a: Term, b: Term) -> tuple[Expr, Expr, Expr]:
    return (
        _exp(-((_sqrt(a) - _sqrt(b)) ** 2) / 2),
        a * _log(a / b) + b - a,
        _exp(a**S * b ** (1 - S) - S * a - (1 - S) * b),
    )


def _geometric(p: Term, q: Term) -> tuple[Expr, Expr, Expr]:
    return (
        _sqrt(p * q) / (1 - _sqrt((1 - p) * (1 - q))),
        _log(p / q) + (1 - p) / p * _log((1 - p) / (1 - q)),
        p**S * q ** (1 - S) / (1 - (1 - p) ** S * (1 - q) ** (1 - S)),
    )


_FAMILIES: dict[str, tuple[tuple[str, ...], Callable[..., tuple[Expr, Expr, Expr]], str]] = {
    "Normal": (("mu", "sigma"), _normal, "Completing the square leaves a normal density."),
    "Exponential": (("lambda",), _exponential, "The integrand is an exponential function."),
    "Poisson": (("mu",), _poisson, "The sum is an exponential series."),
    "Geometric": (("p",), _geometric, "The sum is a geometric series."),
}
