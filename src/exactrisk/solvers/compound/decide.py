"""The plug-in rule on observed data."""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction
from typing import Any

from exactrisk.decisions.problem import Problem
from exactrisk.exact.errors import InputError
from exactrisk.exact.printing import counted
from exactrisk.numbers.number import Number, apply, entries, rational
from exactrisk.readers.rules import is_collection
from exactrisk.solvers.compound.arguments import components_of, read_component_problem
from exactrisk.solvers.compound.components import Components


def compound_decide(problem: Problem, data: Any, strata: Any = None) -> list[int]:
    """The decisions of the plug-in rule, 1 for F1 or 2 for F2, one for each entry of the data.

    `strata` gives each entry a label, a number or a string, and the rule runs apart on the entries
    of each label. If the problem has several observations, each entry is a list of that many.
    """
    components = components_of(read_component_problem(problem, "compound_decide"))
    rows = entries(data, "the data")
    if not rows:
        raise InputError("the data are empty, so there is no mean to estimate p")
    samples = [_read_sample(components, row, place) for place, row in enumerate(rows, 1)]
    decided: dict[int, int] = {}
    for places in _groups(strata, len(samples)):
        own = [samples[place] for place in places]
        decided.update(zip(places, components.decisions(own, _cut(components, own)), strict=True))
    return [decided[place] for place in range(len(samples))]


def _cut(components: Components, samples: list[list[Number]]) -> Number:
    """The estimate of p, cut to [0, 1]."""
    observations = [x for sample in samples for x in sample]
    estimate = components.estimate(apply("add", *observations) / len(observations))
    return Fraction(0) if estimate <= 0 else Fraction(1) if estimate >= 1 else estimate


def _read_sample(components: Components, row: Any, place: int) -> list[Number]:
    name, size = f"entry {place} of the data", components.problem.n
    sample = entries(row, name) if is_collection(row) else [row]
    if len(sample) != size:
        raise InputError(
            f"{name} has {counted(len(sample), 'observation')}, "
            f"but the problem gives each component {size}"
        )
    name = name if size == 1 else f"an observation in {name}"
    return [components.read_observation(value, name) for value in sample]


def _groups(strata: Any, count: int) -> list[list[int]]:
    """The places in the data of each stratum."""
    if strata is None:
        return [list(range(count))]
    labels = entries(strata, "strata")
    if len(labels) != count or any(map(is_collection, labels)):
        raise InputError(
            f"strata takes one label for each of the {counted(count, 'entry', 'entries')} of the "
            f'data, as in ["a", "a", "b"], but it has {_content(labels)}'
        )
    groups: defaultdict[Any, list[int]] = defaultdict(list)
    for place, label in enumerate(labels):
        is_plain = isinstance(label, str | int)
        groups[label if is_plain else rational(label, f"label {place + 1} of strata")].append(place)
    return list(groups.values())


def _content(labels: list[Any]) -> str:
    return "a list in it" if any(map(is_collection, labels)) else counted(len(labels), "label")
