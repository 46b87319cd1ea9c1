"""The values of the claims language, besides numbers, strings, lists and truths.

A set of listed outcomes is a frozenset, as in Python.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, TypeAlias

from exactrisk.analysis.number import Parametric, Real, brief_number, number_text, rational, tidied
from exactrisk.exact.errors import InputError, suggestion
from exactrisk.exact.printing import SHOWN_DIGITS, listed, shortened
from exactrisk.exact.reading import kind_of
from exactrisk.exact.truth import Truth
from exactrisk.terms.term import FALSE, Kind, Term, variable
from exactrisk.terms.text import set_text, term_text

Outcome: TypeAlias = int | Fraction | str

# What the condition of a set may speak of: these, and the densities f1, f2, ...
OBSERVATION = variable("x", Kind.OBSERVATION)
TOTAL = variable("total", Kind.OBSERVATION)


def read_outcome(value: Any) -> Outcome:
    if isinstance(value, str):
        return value
    exact = value if type(value) in (int, Fraction) else rational(value, "an outcome")
    outcome: Outcome = exact.numerator if exact.denominator == 1 else exact
    return outcome


def density_of(law_number: int) -> Term:
    return variable(f"f{law_number}", Kind.DENSITY)


@dataclass(frozen=True, repr=False)
class Condition:
    """A statement whose truth depends on variables."""

    noun: ClassVar[str] = "a condition"
    term: Term

    def __repr__(self) -> str:
        return term_text(self.term)


Statement: TypeAlias = Truth | Condition


@dataclass(frozen=True, repr=False)
class Region:
    """The sample points that satisfy a condition, such as {f1 >= 2*f2}."""

    noun: ClassVar[str] = "a set"
    condition: Term

    @staticmethod
    def of(points: Region | frozenset[Outcome]) -> Region:
        if isinstance(points, Region):
            return points
        return Region(Term("among", [OBSERVATION], points) if points else FALSE)

    def __repr__(self) -> str:
        return f"{{{term_text(self.condition)}}}"


class Record:
    """A value with fields that a claim may read. It can reach no other attribute."""

    noun: ClassVar[str] = "a result"
    fields: ClassVar[tuple[str, ...]] = ()

    def field(self, name: str) -> Any:
        if name not in self.fields:
            known = listed([f".{field}" for field in self.fields]) or "none"
            hint = suggestion(name, self.fields) or f"; it has {known}"
            raise InputError(f"{kind_of(self)} has no field .{name}{hint}")
        return getattr(self, name)


class Equatable(ABC):
    """A value, other than a number or a list, that may stand beside `=`."""

    @abstractmethod
    def equals(self, other: Any) -> bool:
        """Raises InputError if `other` is of no kind that this could equal."""


def value_text(value: Any, digits: int = SHOWN_DIGITS, width: int = 200) -> str:
    """Any value, for a message."""
    if isinstance(value, Fraction | Real | Parametric | float):
        return number_text(tidied(value) if isinstance(value, Real) else value, digits)
    return shortened(_plain_text(value), width)


def _plain_text(value: Any) -> str:
    match value:
        case Fraction() | Real() | Parametric():
            return brief_number(value)
        case list():
            shown = value if len(value) <= 60 else value[:50] + value[-10:]
            return f"[{', '.join(map(_plain_text, shown))}]"
        case frozenset():
            return set_text(value)
        case str():
            return f'"{value}"'
        case Truth(holds=bool(holds)):
            return str(holds).lower()
        case None:
            return "none"
    return repr(value)
