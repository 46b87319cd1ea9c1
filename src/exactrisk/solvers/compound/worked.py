"""A risk together with the errors that it is made of."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeAlias

from exactrisk.numbers.number import Number, apply, from_term, term_of, tidied
from exactrisk.terms.building import product_of, sum_of
from exactrisk.terms.term import Term

Parts: TypeAlias = Sequence[tuple[Number, Number]]  # a weight and a value in each


@dataclass(frozen=True, eq=False)
class DecomposedRisk:
    risk: Number
    losses: Mapping[int, Number] = field(default_factory=dict)  # on a component with law 0 or 1
    parts: Parts = ()  # the errors that it is a weighted sum of, if it was built from them


def mixture(risks: Sequence[tuple[Number, DecomposedRisk]]) -> Number:
    """A weighted sum of risks, as one sum of their errors."""
    return weighted_sum(
        [
            (tidied(share * weight), error)
            for share, worked in risks
            for weight, error in worked.parts or [(Fraction(1), worked.risk)]
        ]
    )


def weighted_sum(parts: Parts) -> Number:
    """The sum, with like terms gathered and in a fixed order, so that equal sums are one term."""
    rational: list[Number] = [Fraction(0)]
    weights: dict[Term, Number] = {}
    for weight, value in parts:
        if isinstance(value, Fraction):
            rational.append(apply("mul", weight, value))
        else:
            weights[value.term] = weights[value.term] + weight if value.term in weights else weight
    summands = [product_of([term_of(weights[term]), term]) for term in sorted(weights, key=repr)]
    return from_term(sum_of([*summands, term_of(apply("add", *rational))]))
