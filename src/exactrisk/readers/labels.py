"""Lists that come with labels, as a dict, a Series or a DataFrame does. No label is passed over."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from exactrisk.exact.errors import InputError
from exactrisk.exact.printing import listed, shortened
from exactrisk.exact.reading import SAVED_INDEX
from exactrisk.numbers.number import entries


def by_law(value: Any, name: str, names: Sequence[str], laws: int) -> list[Any]:
    """The entries in the order of the laws, which labels call by their own names or F1, F2, ..."""
    labels, values = _labelled(value, name)
    if order := _order(labels, names, laws):
        return [values[position] for position in order]
    if not _are_positions(labels):
        known = shortened(listed(list(names) or _default_names(laws)))
        raise InputError(
            f"{name} has the labels {shortened(listed(labels))}, but the laws are {known}; "
            "use those names, or give a list in the order of the laws"
        )
    return values


def by_action(value: Any, name: str, names: Sequence[str], laws: int) -> list[Any]:
    """The entries in the order of the laws if they are labelled by them, and else as they stand."""
    labels, values = _labelled(value, name)
    return [values[position] for position in _order(labels, names, laws) or range(len(values))]


def in_order(value: Any, name: str, what: str) -> list[Any]:
    """The entries of a list that goes by position, where labels could say otherwise."""
    labels, values = _labelled(value, name)
    if not _are_positions(labels):
        raise InputError(
            f"{name} must go by position, but this has the labels {shortened(listed(labels))}; "
            f"give a list in the order of {what}"
        )
    return [
        _by_number(row, name) if isinstance(row, Mapping) and hasattr(value, "columns") else row
        for row in values
    ]


def _by_number(row: Any, name: str) -> list[Any]:
    return by_action(row, name, [str(k) for k in range(1, len(row) + 1)], len(row))


def _labelled(value: Any, name: str) -> tuple[list[str], list[Any]]:
    """The labels, if there are any, and the entries. A row of a DataFrame is a dict."""
    if isinstance(value, Mapping):
        return list(map(str, value)), list(value.values())
    values = entries(value, name)
    if not hasattr(value, "keys"):
        return [], values
    labels = value.index
    if hasattr(value, "columns"):
        labels = value.get(SAVED_INDEX, labels)
        columns = [column for column in value.columns if column != SAVED_INDEX]
        if len(set(columns)) == len(columns) > 1:
            values = [dict(zip(columns, row, strict=True)) for row in values]
    return list(map(str, labels)), values


def _order(labels: list[str], names: Sequence[str], laws: int) -> list[int] | None:
    """Where each law stands among the labels, if they name each law once."""
    position = {label.casefold(): k for k, label in enumerate(labels)}
    exact = {label: k for k, label in enumerate(labels)}
    for known in (names, _default_names(laws)) if labels else ():
        order = [exact.get(name, position.get(name.casefold(), -1)) for name in known]
        if sorted(order) == list(range(len(labels))):
            return order
    return None


def _default_names(laws: int) -> list[str]:
    return [f"F{position}" for position in range(1, laws + 1)]


def _are_positions(labels: list[str]) -> bool:
    """Whether the labels only count the entries, from 0 or from 1."""
    return any(labels == [str(k + first) for k in range(len(labels))] for first in (0, 1))
