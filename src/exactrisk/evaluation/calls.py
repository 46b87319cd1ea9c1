"""Calling a function of the vocabulary, or one that a `let` defines."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple

from exactrisk.exact.errors import InputError, OutOfTime, Undecided, suggestion
from exactrisk.exact.evidence import Evidence
from exactrisk.exact.printing import counted, listed
from exactrisk.exact.rationals import quotient
from exactrisk.exact.reading import kind_of
from exactrisk.exact.truth import Truth

REMEMBERED_CALLS = 64


class _Remembered(NamedTuple):
    value: Any
    evidence: Evidence
    failure: InputError | Undecided | None


@dataclass
class Memory:
    """Values that are computed once. Each use brings back what the value rests on."""

    capacity: int | None = None
    _kept: dict[Any, _Remembered] = field(default_factory=dict)

    def recall(self, key: Any, compute: Callable[[], Any]) -> Any:
        if (known := self._kept.get(key)) is None:
            value = failure = None
            with Evidence() as evidence:
                try:
                    value = compute()
                except OutOfTime:
                    raise
                except (InputError, Undecided) as error:
                    failure = error
            known = _Remembered(value, evidence, failure)
            if not evidence.cut_short:  # more time may give more than bounds
                self._keep(key, known)
        known.evidence.pass_on()
        if known.failure:
            raise known.failure.with_traceback(None)
        return known.value

    def __contains__(self, key: Any) -> bool:
        return key in self._kept

    def _keep(self, key: Any, known: _Remembered) -> None:
        if len(self._kept) == self.capacity:
            del self._kept[next(iter(self._kept))]
        self._kept[key] = known


@dataclass(eq=False)
class Function:
    """A function that a `let` defines."""

    noun: ClassVar[str] = "a function"

    name: str
    parameters: Sequence[str]
    body: Callable[[Sequence[Any]], Any]
    # Only where the arguments alone decide the value: a function in a theorem has none.
    memory: Memory | None = None

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        values = [language_value(arg) for arg in self._arguments(args, keywords)]
        if self.memory and all(isinstance(value, Fraction | str) for value in values):
            return self.memory.recall(tuple(values), lambda: self.body(values))
        return self.body(values)

    def _arguments(self, args: Sequence[Any], keywords: dict[str, Any]) -> list[Any]:
        rest = self.parameters[len(args) :]
        if len(args) <= len(self.parameters) and keywords.keys() == set(rest):
            return [*args, *(keywords[name] for name in rest)]
        raise _mismatch(self.name, self.parameters, self.parameters, len(args), keywords)

    def __repr__(self) -> str:
        return f"the function {self.name}({', '.join(self.parameters)})"


def call(function: Any, name: str, args: list[Any], keywords: dict[str, Any]) -> Any:
    if not callable(function):
        hint = f"; multiplication is always written: {name}*(...)" if len(args) == 1 else ""
        raise InputError(f"{name} is {kind_of(function)}, not a function{hint}")
    if not isinstance(function, Function):
        keywords = {_KEYWORDS.get(keyword, keyword): value for keyword, value in keywords.items()}
    try:
        return language_value(function(*args, **keywords))
    except TypeError:
        signature = inspect.signature(function)
        try:
            signature.bind(*args, **keywords)
        except TypeError:
            parameters = [p for p in signature.parameters.values() if p.kind != p.VAR_POSITIONAL]
            required = [p.name for p in parameters if p.default is p.empty]
            names = [p.name for p in parameters]
            raise _mismatch(name, names, required, len(args), keywords) from None
        raise


_KEYWORDS = {"epsilon": "eps"}  # so that ε, which reads as epsilon, works too


def _mismatch(
    name: str, known: Sequence[str], required: Sequence[str], given: int, keywords: dict[str, Any]
) -> InputError:
    takes = f"; it takes {listed(known)}" if known else ""
    for keyword in keywords:
        if keyword not in known:
            return InputError(f"{name} has no {keyword}={suggestion(keyword, known) or takes}")
        if keyword in known[:given]:
            return InputError(f"{name} was given {keyword} twice")
    if missing := [each for each in required[given:] if each not in keywords]:
        return InputError(f"{name} needs {listed(missing)}{takes}")
    return InputError(f"{name} cannot take {counted(given, 'argument')}{takes}")


def language_value(value: Any) -> Any:
    """What a Python function returned, as the claims language holds it."""
    if isinstance(value, bool):
        return Truth(value)
    if isinstance(value, int):
        return quotient(value, 1)
    if type(value) in (list, tuple, range):
        return [language_value(entry) for entry in value]
    return frozenset(value) if isinstance(value, set) else value
