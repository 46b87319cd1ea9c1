"""A set that Python code gives as a string, such as "f1 >= 2*f2" or "{total <= 6}"."""

from __future__ import annotations

from functools import partial

from exactrisk.evaluation import functions
from exactrisk.evaluation.evaluator import Evaluator
from exactrisk.evaluation.sets import AnySet, is_set
from exactrisk.evaluation.values import Condition, SampleSet
from exactrisk.exact.reading import kind_of
from exactrisk.syntax.parser import parse_expression
from exactrisk.syntax.scopes import Resolver
from exactrisk.syntax.tree import Program, SetOf, Source


def read_set(text: str) -> AnySet:
    source = Source("<condition>", text)
    written = parse_expression(source)
    # As if between braces, where x, total and the densities have their meaning.
    Resolver(source, functions.NAMES).expression(SetOf(written.start, written.end, [written]))
    value = Evaluator(Program(source, []), partial(getattr, functions)).value(written, {})
    if isinstance(value, Condition):
        return SampleSet(value.term)
    if not is_set(value):
        raise source.error(0, f'expected a condition such as "f1 >= 2*f2", not {kind_of(value)}')
    points: AnySet = value
    return points
