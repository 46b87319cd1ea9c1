"""The claims language with the whole vocabulary built in."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, wraps
from pathlib import Path
from typing import Any, ClassVar

from exactrisk.algebra.bounded import Bounded
from exactrisk.evaluation.evaluator import Evaluator
from exactrisk.exact.errors import OutOfTime, Undecided
from exactrisk.exact.evidence import Basis, notes, rests_on
from exactrisk.exact.records import Record
from exactrisk.numbers.number import Real
from exactrisk.readers.files import reading_below
from exactrisk.readers.printed_tables import read_printed_table
from exactrisk.solvers.vocabulary import MODULES, look_up
from exactrisk.syntax.program import parse_program
from exactrisk.syntax.tree import Program, Source
from exactrisk.terms.term import Term

_SEARCHES = ("minimax", "neyman_pearson")


def parse(name: str, text: str) -> Program:
    """The program of a claims file. `name` is its path, beside which its tables lie."""
    with reading_below(Path(name).parent):
        return parse_program(Source(name, text), MODULES, read_printed_table)


def evaluator_for(program: Program) -> Evaluator:
    return Evaluator(program, built_in)


@cache
def built_in(name: str) -> Any:
    if name == "is_optimal":
        from exactrisk.solvers.fixed import optimality

        return _once_finished(optimality)
    return _with_bounds(look_up(name)) if name in _SEARCHES else look_up(name)


@dataclass(frozen=True)
class UnfinishedSearch(Record):
    """An optimum of which only bounds are known, which may still decide a claim."""

    noun: ClassVar[str] = "an unfinished search"

    reason: str
    sought: str
    value: Real

    def field(self, name: str) -> Real:
        if name != self.sought:
            raise Undecided(self.reason)
        return self.value


def _once_finished(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def of_result(result: Any, *args: Any, **keywords: Any) -> Any:
        if isinstance(result, UnfinishedSearch):
            raise Undecided(result.reason)
        return function(result, *args, **keywords)

    return of_result


def _with_bounds(search: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(search)
    def bounded_search(*args: Any, **keywords: Any) -> Any:
        try:
            return search(*args, **keywords)
        except Undecided as stop:
            notes().cut_short |= isinstance(stop, OutOfTime)
            if stop.field is None or stop.lower is None or stop.upper is None:
                raise
            rests_on(Basis.SEARCH)
            value = Real(Term("implicit", data=Bounded(stop.lower, stop.upper, stop.reason)))
            return UnfinishedSearch(stop.reason, stop.field, value)

    return bounded_search
