"""Sets of sample points: listed, or given by a condition."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

from exactrisk.evaluation.values import Condition, Region
from exactrisk.exact.errors import InputError
from exactrisk.exact.reading import kind_of
from exactrisk.exact.truth import Truth
from exactrisk.laws.outcomes import Outcome, read_outcome
from exactrisk.numbers.number import Quantity
from exactrisk.terms.term import Term, node

AnySet = Region | frozenset[Outcome]


def is_set(value: Any) -> bool:
    return isinstance(value, Region | frozenset)


def set_of(items: Sequence[Any]) -> AnySet:
    """The value of braces around these items."""
    match items:
        case [Condition(term=condition)] if condition.is_pointwise:
            return Region(condition)
        case [Condition() | Truth()]:
            raise InputError(
                "this condition does not depend on the sample point; it needs x, total or a "
                "density such as f1, and a name of your own may be hiding the one you mean"
            )
    return frozenset(map(_outcome, items))


def _outcome(item: Any) -> Outcome:
    if not isinstance(item, str | Fraction | Quantity):
        hint = "; join conditions with and" if isinstance(item, Condition) else ""
        raise InputError(f"an outcome is a number or a string, not {kind_of(item)}{hint}")
    return read_outcome(item)


def combined(op: str, sets: Sequence[AnySet]) -> AnySet:
    """The complement ("not"), intersection ("and"), union ("or") or difference ("sub")."""
    listed = [each for each in sets if isinstance(each, frozenset)]
    if op == "or" and len(listed) == len(sets):
        return frozenset().union(*listed)
    if op in ("and", "sub") and len(listed) == len(sets):
        return reduce(frozenset.__and__ if op == "and" else frozenset.__sub__, listed)
    conditions = [Region.of(each).condition for each in sets]
    if op == "sub":
        return Region(node("and", conditions[0], *(node("not", rest) for rest in conditions[1:])))
    return Region(Term(op, conditions))
