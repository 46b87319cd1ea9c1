"""How much work one question may take, and how a method gives up."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass

from exactrisk.algebra.polynomials import NoForm
from exactrisk.exact.budget import deadline, progress, setting
from exactrisk.exact.errors import InputError, OutOfTime, Undecided


class Exhausted(Exception):
    """The steps have run out."""


@dataclass
class _Effort:
    allowed: int
    taken: int = 0


_effort: ContextVar[_Effort | None] = ContextVar("effort", default=None)


@contextmanager
def spending(steps: int) -> Iterator[None]:
    """Run a block that is left, without an error, once it has taken so many steps."""
    with setting(_effort, _Effort(steps)), suppress(Exhausted, RecursionError):
        yield


def step() -> None:
    deadline().check()
    if effort := _effort.get():
        effort.taken += 1
        if effort.taken > effort.allowed:
            raise Exhausted
        if effort.taken % 500 == 0:
            progress(f"{effort.taken} steps towards a proof")


@contextmanager
def attempt() -> Iterator[None]:
    """Run a block that may fail without harm, since another method can follow."""
    try:
        yield
    except OutOfTime:
        raise
    except (Undecided, NoForm, InputError):
        return
