"""What is behind a verdict, written out for a report."""

from __future__ import annotations

from collections.abc import Iterator

from exactrisk.claims.tasks import Task
from exactrisk.exact.truth import Truth
from exactrisk.explain.document import Block, Math, Row, Table
from exactrisk.syntax.tree import Program, Theorem


def written_out(program: Program, task: Task, truth: Truth) -> Iterator[Block]:
    """The laws and tests of a theorem's counterexample, point by point."""
    if truth.holds or not isinstance(task.item, Theorem):
        return
    given = getattr(truth.witness, "given", {})
    if functions := {name: at for name, at in given.items() if isinstance(at, list)}:
        points = range(1, len(next(iter(functions.values()))) + 1)
        rows = [Row([Math(name), *map(Math, values)]) for name, values in functions.items()]
        yield Table(["point", *map(str, points)], rows)
