"""Sets of sample points: listed, or given by a condition."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from fractions import Fraction
from functools import reduce
from typing import Any

from exactrisk.evaluation.values import Condition, SampleSet
from exactrisk.exact.errors import InputError, Undecided, Undefined
from exactrisk.exact.reading import kind_of
from exactrisk.exact.truth import Truth
from exactrisk.laws.outcomes import Outcome, read_outcome
from exactrisk.numbers.cases import each_case
from exactrisk.numbers.number import Quantity
from exactrisk.terms.term import Kind, Term, Variable, node, replaced
from exactrisk.terms.variables import Parameter, new_serial, refuse_sample_points, sample_point

AnySet = SampleSet | frozenset[Outcome]


class Braces:
    """The names that one pair of braces binds. Each is a variable of its own until they close."""

    def __init__(self, as_parameters: bool = False) -> None:
        self._as_parameters = as_parameters
        self._own: dict[Term, Term] = {}

    def variable(self, standard: Term) -> Term:
        if standard not in self._own:
            make = _parameter if self._as_parameters else sample_point
            self._own[standard] = make(standard)
        return self._own[standard]

    def binds_any(self, variables: Set[Variable]) -> bool:
        return any(own.data in variables for own in self._own.values())

    def closed(self, condition: Term) -> SampleSet:
        """The set, in the variables that solvers know."""
        standard = replaced(condition, {own: name for name, own in self._own.items()})
        assert isinstance(standard, Term)
        refuse_sample_points(standard)  # those of outer braces
        return SampleSet(standard)


def _parameter(standard: Term) -> Term:
    bounds = ((">=", Fraction(0)),) if standard.data.kind is Kind.DENSITY else ()
    return Term("variable", data=Parameter(standard.data.name, Kind.REAL, new_serial(), bounds))


def condition_by_cases(holds: Callable[[], bool]) -> Term:
    """The condition under which a computation that compares parameters gives True."""
    try:
        return Term("or", [Term("and", case.conditions) for case in each_case(holds) if case.value])
    except Undefined as failure:  # perhaps at a number that is no outcome
        hint = "a condition before it can rule that out, as in {x > 0 and ...}"
        raise Undecided(f"in this set, {failure.cause}; {hint}") from None


def is_set(value: Any) -> bool:
    return isinstance(value, SampleSet | frozenset)


def set_of(items: Sequence[Any], braces: Braces) -> AnySet:
    """The value of braces around these items."""
    match items:
        case [Condition(term=condition)] if condition.is_pointwise:
            return braces.closed(condition)
        case [Truth(holds=None) as open_question]:
            raise Undecided(open_question.detail)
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
    conditions = [SampleSet.of(each).condition for each in sets]
    if op == "sub":
        return SampleSet(
            node("and", conditions[0], *(node("not", rest) for rest in conditions[1:]))
        )
    return SampleSet(Term(op, conditions))
