"""Free parameters for Python code."""

from __future__ import annotations

from typing import Any

from exactrisk.exact.errors import InputError
from exactrisk.numbers.assumptions import facts_in_force
from exactrisk.numbers.number import (
    Parametric,
    is_infinite,
    number,
    term_of,
)
from exactrisk.terms.term import FALSE, Kind, Term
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
