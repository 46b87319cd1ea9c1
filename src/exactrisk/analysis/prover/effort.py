"""How much work one question may take, and how a method gives up."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from exactrisk.analysis.algebra.polynomials import NoForm
from exactrisk.exact.budget import deadline, progress, setting
from exactrisk.exact.errors import InputError, OutOfTime, Undecided

if TYPE_CHECKING:
    from exactrisk.analysis.prover.region import Region


class Exhausted(Exception):
    """The steps have run out."""


@dataclass
class Effort:
    steps: int
    visited: dict[Region, None] = field(default_factory=dict)  # where counterexamples may hide


_effort: ContextVar[Effort | None] = ContextVar("effort", default=None)


@contextmanager
def spending(steps: int) -> Iterator[Effort]:
    """Run a block that is left, without an error, once it has taken so many steps."""
    effort = Effort(steps)
    with setting(_effort, effort):
        try:
            yield effort
        except (Exhausted, RecursionError):
            effort.steps = 0


def step(region: Region | None = None, size: int = 1) -> None:
    deadline().check()
    if effort := _effort.get():
        if effort.steps // 500 != (effort.steps - size) // 500 and effort.visited:
            progress(f"{len(effort.visited)} ranges examined")
        effort.steps -= size
        if effort.steps < 0:
            raise Exhausted
        if region is not None:
            effort.visited[region] = None


@contextmanager
def attempt() -> Iterator[None]:
    """Run a block that may fail without harm, since another method can follow."""
    try:
        yield
    except OutOfTime:
        raise
    except (Undecided, NoForm, InputError):
        return
