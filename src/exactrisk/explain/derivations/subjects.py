"""What a derivation is asked of: a result, a call, or an expression that is made of calls."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from exactrisk.claims.builtins import UnfinishedSearch
from exactrisk.claims.expressions import evaluated
from exactrisk.evaluation.comparisons import is_number
from exactrisk.evaluation.values import Condition
from exactrisk.exact.errors import InputError, Undecided
from exactrisk.exact.printing import listed
from exactrisk.exact.reading import kind_of
from exactrisk.exact.truth import Truth
from exactrisk.explain.derivations.numbers import LONGEST_CELL, exact_text
from exactrisk.explain.derivations.parameters import Parameters, edited
from exactrisk.explain.derivations.steps import (
    Calculation,
    Definition,
    Entry,
    Finding,
    Section,
    Step,
)
from exactrisk.explain.derivations.writers import DERIVED, in_each_case, steps_of, steps_to
from exactrisk.explain.derivations.writers.setting import in_this_case
from exactrisk.explain.derivations.writing import PARAMETER_MARK, Unwritable
from exactrisk.numbers.number import tidied
from exactrisk.solvers.vocabulary import look_up
from exactrisk.syntax import tree
from exactrisk.syntax.parser import parse_expression
from exactrisk.syntax.tree import Node, Source

SOURCE_NAME = "<expression>"


@dataclass(frozen=True)
class Subject:
    parameters: Parameters
    parts: Sequence[Sequence[Step]]  # each with a title of its own
    statement: str | None = None  # with the marks of `written` on its parameters


def of_result(result: Any) -> Subject:
    if isinstance(result, UnfinishedSearch):
        raise Undecided(result.reason)
    if not hasattr(result, "found_by"):
        raise InputError(
            f"{kind_of(result)} keeps no record of where it came from; give the function and its "
            "arguments, as in derive(affinity, P), or an expression as text"
        )
    return Subject(Parameters.of(result), [steps_to(result)])


def of_call(function: Callable[..., Any], args: Sequence[Any], keywords: dict[str, Any]) -> Subject:
    name = getattr(function, "__name__", "this function")
    if name not in DERIVED or look_up(name) is not function:
        raise InputError(f"{name} has no derivation; {_offer()}")
    answer = function(*args, **keywords)
    parameters = Parameters.of([answer, *args, *keywords.values()])
    return Subject(parameters, [_steps(name, answer, lambda: (args, keywords))])


def of_text(text: str, assumed: Sequence[str]) -> Subject:
    """Each call that has a derivation gets a part, and a last one puts their values together."""
    whole = tree.ungrouped(parse_expression(Source(SOURCE_NAME, text)))
    with evaluated(text, assumed) as value:
        reading = _Reading(text, assumed, whole, value)
        uses = list(_uses(whole))
        calls = {reading.text_of(_call_in(use)): _call_in(use) for use in uses}
        parts = [reading.steps(call) for call in calls.values()]
        parameters = Parameters.of([value, *reading.values.values()])
        marked = reading.marked(whole, parameters)
        if isinstance(value, Truth | Condition):
            return Subject(parameters, parts, marked)
        if not parts:
            raise InputError(f"this is {kind_of(value)}, with no call to derive; {_offer()}")
        if uses != [whole]:
            parts.append(reading.arithmetic(uses, parameters))
        elif isinstance(whole, tree.Field):
            parts = [[*parts[0], *_field_steps(whole.name, value, parts[0])]]
        return Subject(parameters, parts)


def _offer() -> str:
    return f"derive takes statements, and what these return: {listed(sorted(DERIVED))}"


def _steps(name: str, answer: Any, arguments: Callable[[], Any]) -> Sequence[Step]:
    if hasattr(answer, "found_by") or isinstance(answer, UnfinishedSearch):
        return of_result(answer).parts[0]
    args, keywords = arguments()
    return steps_of(name, answer, *args, **keywords)


def _uses(node: Node) -> Iterator[Node]:
    """The outermost calls that have a derivation, each with the field that is read from it."""
    match node.owner if isinstance(node, tree.Field) else node:
        case tree.Call(function=tree.Name(name=name)) if name in DERIVED:
            yield node
        case tree.ForAll() | tree.Smallest() | tree.SetOf():
            return  # a call in these has no one value
        case _:
            for child in tree.children(node):
                yield from _uses(child)


def _call_in(use: Node) -> tree.Call:
    call = use.owner if isinstance(use, tree.Field) else use
    assert isinstance(call, tree.Call)
    return call


def _field_steps(name: str, value: Any, steps: Sequence[Step]) -> list[Step]:
    """A last sentence for a field that the findings do not give already."""
    answers = (step.answer for step in steps if isinstance(step, Finding))
    if any(isinstance(each, Entry) and each.quantity.endswith(f".{name}") for each in answers):
        return []
    if not (is_number(value) or (isinstance(value, list) and all(map(is_number, value)))):
        return []
    words = f"The value of its field {name} is"
    steps = in_each_case(
        lambda: [Section(""), Finding(words, Entry(f"result.{name}", in_this_case(value)))]
    )
    return steps[1:]


class _Reading:
    """An expression, and the values of those of its parts that have been needed."""

    def __init__(self, text: str, assumed: Sequence[str], whole: Node, value: Any) -> None:
        self._text, self._assumed, self._whole = text, assumed, whole
        self.values = {self.text_of(whole): value}

    def text_of(self, node: Node) -> str:
        return self._text[node.start : node.end]

    def value(self, node: Node) -> Any:
        if (text := self.text_of(node)) not in self.values:
            with evaluated(text, self._assumed) as value:
                self.values[text] = value
        return self.values[text]

    def steps(self, call: tree.Call) -> Sequence[Step]:
        def arguments() -> Any:
            keywords = {keyword.name: self.value(keyword.value) for keyword in call.keywords}
            return list(map(self.value, call.args)), keywords

        return _steps(self.text_of(call.function), self.value(call), arguments)

    def marked(self, node: Node, parameters: Parameters, put: Sequence[Any] = ()) -> str:
        """The text as one logical line, with its parameters marked and some stretches replaced."""
        names = (name for name in tree.names_in(node) if name.name in parameters.names)
        marks = [(name.start, name.end, name.name + PARAMETER_MARK) for name in names]
        outside = [mark for mark in marks if not any(a <= mark[0] < b for a, b, _ in put)]
        text = edited(self._text[: node.end], [*outside, *put])[node.start :]
        return f"({text})" if "\n" in text else text

    def arithmetic(self, uses: Sequence[Node], parameters: Parameters) -> list[Step]:
        """The whole expression in the letters z1, z2, ..., which stand for the values above."""
        whole = self._whole
        names = {text: f"z{i}" for i, text in enumerate(dict.fromkeys(map(self.text_of, uses)), 1)}

        values = {self.text_of(use): self.value(use) for use in uses}  # before any case is entered

        def with_parts(part: Callable[[Node], str]) -> str:
            return self.marked(whole, parameters, [(use.start, use.end, part(use)) for use in uses])

        def steps() -> Iterator[Step]:
            yield Section("The whole expression")
            reason = "The values above are, in turn,"
            for text, use in {self.text_of(use): use for use in uses}.items():
                name, value = names[text], in_this_case(values[text])
                yield from _naming(reason, name, self.marked(use, parameters), value)
                reason = ""
            value = tidied(in_this_case(self.value(whole)))
            quantity = with_parts(lambda use: names[self.text_of(use)])
            yield Calculation("Hence", quantity, [*self._substituted(with_parts), value])
            yield Section("Result")
            yield Finding("The value is", Entry(quantity, value))

        return in_each_case(steps)

    def _substituted(self, with_parts: Callable[[Callable[[Node], str]], str]) -> list[str]:
        def part(use: Node) -> str:
            if (text := exact_text(in_this_case(self.value(use)), LONGEST_CELL)) is None:
                raise Unwritable("this value is too long to put in")
            return text if text.isdigit() or text.isidentifier() else f"({text})"

        try:
            return [with_parts(part)]
        except Unwritable:
            return []


def _naming(reason: str, name: str, meaning: str, value: Any) -> Iterator[Step]:
    yield Definition(name, meaning)
    if is_number(value) or (isinstance(value, list) and all(map(is_number, value))):
        yield Calculation(reason, name, [value])
