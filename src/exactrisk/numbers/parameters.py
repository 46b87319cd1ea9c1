"""Free parameters for Python code."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from exactrisk.algebra.operations import substitute
from exactrisk.exact.errors import InputError, suggestion
from exactrisk.numbers.assumptions import facts_in_force, is_true, require
from exactrisk.numbers.cases import Case, by_cases
from exactrisk.numbers.number import (
    Number,
    Parametric,
    Quantity,
    from_term,
    integer,
    is_infinite,
    number,
    number_text,
    term_of,
    tidied,
)
from exactrisk.terms.term import FALSE, Expr, Kind, Term, Variable
from exactrisk.terms.variables import Parameter

_CLOSED = {False: "", True: "low high", "low": "low", "high": "high", "both": "low high"}


def parameter(
    name: str, low: Any = None, high: Any = None, *, closed: bool | str = False, whole: bool = False
) -> Parametric:
    """A free parameter, which may stand wherever a number may.

    It lies strictly between `low` and `high`, which may hold other parameters. With `closed=True`
    both ends are included, and with "low" or "high" that one. `whole=True` makes it an integer.
    """
    from exactrisk.inequalities.decision import decide

    if not isinstance(name, str) or not name.isidentifier():
        raise InputError(f"a parameter's name is a word such as p, not {name!r}")
    if not isinstance(closed, bool | str) or closed not in _CLOSED:
        raise InputError(f'closed is True, False, "low" or "high", not {closed!r}')
    bounds, is_empty = [], False
    for end, value, relation in ("low", low, ">"), ("high", high, "<"):
        if is_infinite(value):
            is_empty |= (value > 0) == (end == "low")
        elif value is not None:
            bounds.append((relation + "=" * (end in _CLOSED[closed]), term_of(number(value, end))))
    kind = Kind.INTEGER if whole else Kind.REAL
    term = Term("variable", data=Parameter(name, kind, 0, tuple(bounds)))
    if is_empty or decide(FALSE, facts_in_force(term)).holds:
        raise InputError(f"the range of {name} is empty")
    return Parametric(term)


def value_at(quantity: Quantity, values: Mapping[str, Any]) -> Number:
    """The number with exact values in place of some of its parameters, given by name."""
    return tidied(from_term(substitute(quantity.term, _admitted(values, [quantity.term]))))


def case_at(cases: Sequence[Case[Any]], values: Mapping[str, Any]) -> Any:
    """The value in the case that holds at these values. A number has them put in."""
    conditions = [condition for case in cases for condition, _ in case.outcomes]
    numbers = [case.value.term for case in cases if isinstance(case.value, Quantity)]
    put = _admitted(values, [*conditions, *numbers])

    def holds(condition: Term) -> bool:
        there = substitute(condition, put)
        assert isinstance(there, Term)
        return is_true(there)

    def chosen() -> Any:
        matching = (c for c in cases if all(holds(each) == wanted for each, wanted in c.outcomes))
        value = next(matching, cases[-1]).value
        is_number = isinstance(value, Quantity)
        return tidied(from_term(substitute(value.term, put))) if is_number else value

    return by_cases(chosen)


def _admitted(values: Mapping[str, Any], terms: Sequence[Term]) -> dict[Variable, Expr]:
    """The values by variable, each checked against its range."""
    facts = facts_in_force(*terms)
    known = Term("and", [*terms, *facts]).variables
    put: dict[Variable, Expr] = {}
    for name, value in values.items():
        named = [variable for variable in known if variable.name == name]
        if not named:
            hint = suggestion(name, [variable.name for variable in known])
            raise InputError(f"this value has no parameter {name}{hint}")
        if any(variable.kind is Kind.INTEGER for variable in named):
            value = integer(value, name)
        put |= dict.fromkeys(named, term_of(number(value, name)))
    for fact in facts:
        if given := sorted(fact.variables & put.keys(), key=lambda variable: variable.name):
            shown = ", ".join(f"{x.name} = {number_text(from_term(put[x]))}" for x in given)
            condition = substitute(fact, put)
            assert isinstance(condition, Term)
            require(condition, f"{shown} is outside the range {fact}")
    return put
