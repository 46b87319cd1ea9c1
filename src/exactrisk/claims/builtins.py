"""The claims language with the whole vocabulary built in."""

from __future__ import annotations

import re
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
from exactrisk.readers.sheets import Row, read_rows, table_in
from exactrisk.solvers.vocabulary import MODULES, look_up
from exactrisk.syntax.program import TableFile, parse_program
from exactrisk.syntax.tree import Program, Source
from exactrisk.terms.term import Term

_SEARCHES = ("minimax", "neyman_pearson")


def parse(name: str, text: str) -> Program:
    """The program of a claims file. `name` is its path, beside which its tables lie."""
    with reading_below(Path(name).parent):
        return parse_program(Source(name, text), MODULES, _table_file)


def _table_file(name: str) -> TableFile:
    table = table_in(read_rows(name))
    remarks = {column for column in range(1, len(table[0])) if _holds_remarks(table, column)}
    rows = [
        [(cell.text, cell.place) for column, cell in enumerate(row) if column not in remarks]
        for row in table
    ]
    has_header = not any(cell.is_numeric for cell in table[0])
    return TableFile(rows[0], rows[1:]) if has_header else TableFile([], rows)


def _holds_remarks(table: list[Row], column: int) -> bool:
    """Whether a column has only words, under a header that no formula is or mentions."""
    header = [cell.text for cell in table[0]]
    title = header.pop(column)
    cells = [row[column] for row in table[1:] if column < len(row)]
    is_used = any(title in re.findall(r"\w+", other) for other in header)
    is_plain = title.replace(" ", "").isalpha() and not is_used
    return is_plain and not any(cell.is_numeric or cell.has_digit for cell in cells)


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
