"""What there is to check in a file: each claim, each filled cell, each step of each theorem."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from exactrisk.claims.verdict import Position, Verdict
from exactrisk.exact.errors import InputError, Place
from exactrisk.syntax import tree
from exactrisk.syntax.tree import Node, Program, Source


@dataclass(frozen=True, slots=True)
class Task:
    """One thing to check. A `let` that no claim uses is one too, since it may be at fault."""

    item: tree.Item
    node: Node  # the statement; in a theorem, the have or show line
    pending: Verdict | None  # its verdict before any work; None for a let
    inputs: dict[int, Node] = field(default_factory=dict)  # a table row's, by slot


def tasks_of(program: Program) -> list[Task]:
    source = program.source
    used = set().union(*(item.uses for item in program.items))
    tasks: list[Task] = []
    for item in program.items:
        match item:
            case tree.Let() if item.name.slot not in used:
                tasks.append(Task(item, item.name, None))
            case tree.Claim():
                text = source.text_of(item.statement)
                pending = _pending(source, item, item.label, text, item.expect_false)
                tasks.append(Task(item, item.statement, pending))
            case tree.ClaimTable():
                tasks += _cells(source, item)
            case tree.Theorem():
                tasks += _steps(source, item)
    if not any(task.pending for task in tasks):
        raise InputError("this file has no claims", Place(source.name, 1, 1))
    return tasks


def _pending(source: Source, at: Node, label: str | None, text: str, is_false: bool) -> Verdict:
    place = source.place(at.start)
    statement = " ".join(text.split())
    expected: Literal["refuted", "proved"] = "refuted" if is_false else "proved"
    return Verdict(place.file, place.line, label, statement, expected, offset=at.start)


def _cells(source: Source, table: tree.ClaimTable) -> list[Task]:
    tasks = []
    for row in table.rows:
        filled = [(head, cell) for head, cell in zip(table.header, row, strict=True) if cell]
        inputs = [(head, cell) for head, cell in filled if isinstance(head, tree.Name)]
        values = {head.slot: cell.value for head, cell in inputs}
        at = ", ".join(f"{source.text_of(head)} = {source.text_of(cell)}" for head, cell in inputs)
        for head, cell in filled:
            if isinstance(head, tree.Name):
                continue
            is_rounded = isinstance(cell.value, tree.Numeral) and cell.value.last_place is not None
            relation = "~" if is_rounded else "="
            statement = tree.Comparison(cell.start, cell.end, [head, cell.value], [relation])
            where = f"{source.text_of(head)} at {at}" if at else source.text_of(head)
            label = f"{table.label}: {where}" if table.label else where
            text = f"{source.text_of(head)} {relation} {source.text_of(cell.value)}"
            pending = _pending(source, cell, label, text, cell.expect_false)
            tasks.append(Task(table, statement, pending, values))
    if not tasks:
        raise source.error(table.start, "this table has no filled cell below an expression")
    return tasks


def _steps(source: Source, theorem: tree.Theorem) -> Iterator[Task]:
    steps = [line for line in theorem.lines if isinstance(line, tree.Have | tree.Show)]
    start = source.place(theorem.start).line
    for number, step in enumerate(steps, 1):
        text = source.text_of(step.statement)
        if isinstance(step, tree.Have):
            pending = _pending(
                source, step, f"{theorem.label or 'theorem'}, step {number}", text, False
            )
        else:
            pending = _pending(source, step, theorem.label, text, theorem.expect_false)
        position = Position(start, theorem.label, number, len(steps) - 1)
        yield Task(theorem, step, replace(pending, position=position))
