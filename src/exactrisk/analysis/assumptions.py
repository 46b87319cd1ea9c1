"""What is assumed of the free parameters while a value is being computed."""

from __future__ import annotations

from exactrisk.analysis.sign import truth_of
from exactrisk.exact.errors import Undecided, Undefined
from exactrisk.terms.term import Term


def is_true(condition: Term) -> bool:
    """Whether a condition holds, for code that branches on it. Raises Undecided otherwise."""
    if not condition.variables:
        return bool(truth_of(condition))
    raise Undecided(f"whether {condition} depends on the parameters")


def require(condition: Term, failure: str) -> None:
    """Insist on a side condition. Raises Undefined, saying `failure`, where it is false."""
    if not condition.variables and not truth_of(condition):
        raise Undefined(failure)
