"""Running a theorem's own text on an example, which confirms what a search has proposed.

The laws are finite here, so `affinity`, `bayes` and `sprt` run the solvers that any claim would.
Nothing that the kernel or the search made of the theorem takes part.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from exactrisk.algebra.sign import truth_of
from exactrisk.certificates.example import Example
from exactrisk.claims.builtins import built_in
from exactrisk.claims.theorem_statement import GivenName, Question
from exactrisk.evaluation.evaluator import Evaluator
from exactrisk.evaluation.values import SampleSet, Scope
from exactrisk.exact.errors import InputError, Undecided
from exactrisk.exact.evidence import Choice
from exactrisk.exact.truth import Truth
from exactrisk.laws.law import FiniteLaw
from exactrisk.laws.outcomes import Outcome
from exactrisk.numbers.assumptions import substitute
from exactrisk.numbers.number import Number, Parametric, Real, apply, from_term, term_of, tidied
from exactrisk.readers.laws import finite
from exactrisk.syntax import tree
from exactrisk.terms.term import Expr, Kind, Term, Variable, variables_of
from exactrisk.terms.text import set_text, term_text


@dataclass(frozen=True)
class Values:
    """What each given name stands for in an example, and the sets that the `let`s then define.

    A law or a test is a list with an entry for each of the points 1, 2, ...
    """

    given: Mapping[str, Number | list[Fraction] | frozenset[Outcome]]
    sets: Mapping[str, frozenset[Outcome]]
    example: Example

    def __str__(self) -> str:
        given, sets = (
            ", ".join(f"{name} = {written(value)}" for name, value in values.items())
            for values in (self.given, self.sets)
        )
        return f"{given} (so {sets})" if sets else given


def written(value: Number | list[Fraction] | frozenset[Outcome]) -> str:
    """A value of an example in the claims language, exactly."""
    if isinstance(value, list):
        return f"[{', '.join(map(written, value))}]"
    return set_text(value) if isinstance(value, frozenset) else term_text(term_of(value))


class Trial(Evaluator):
    """An evaluator in which the given names of a theorem have the values of an example."""

    def __init__(self, question: Question, example: Example) -> None:
        super().__init__(question.program, self._function)
        self._question, self._example = question, example
        self._points = range(1, example.points + 1)
        self._space = _Space(example, question.outer_densities)
        self.scope: Scope = dict(each for given in question.givens for each in self._bound(given))
        self.faults: list[InputError] = []  # one for each line that has turned out undefined
        self.choices: set[Choice] = set()  # the optima that its lets and assumptions read
        self._is_complete = True
        for let in question.lets:
            try:
                self.scope = self.define(let, self.scope)
            except (InputError, Undecided) as failure:
                self.scope = {**self.scope, let.name.slot: failure}
                if isinstance(failure, InputError):
                    self.faults.append(failure)
                else:
                    self._is_complete = False

    @property
    def values(self) -> Values:
        lets = ((let.name.name, self.scope[let.name.slot]) for let in self._question.lets)
        return Values(
            {given.name.name: self._value_of(given.variable) for given in self._question.givens},
            {name: value for name, value in lets if isinstance(value, frozenset)},
            self._example,
        )

    def is_admitted(self) -> bool:
        """Whether every assumption holds, or else is undefined and listed among the faults."""
        for assumption in self._question.assumptions:
            faults = len(self.faults)
            if not self.truth(assumption).holds and len(self.faults) == faults:
                return False
        return self._is_complete

    def truth(self, statement: tree.Node) -> Truth:
        """The truth of a statement. Where it has no value it is undecided, and that is a fault."""
        try:
            truth = self.statement(statement, self.scope)
        except InputError as fault:
            self.faults.append(fault)
            return Truth(None, fault.cause)
        except Undecided as open_question:
            return Truth(None, open_question.reason)
        return truth if isinstance(truth, Truth) else Truth(None, f"{truth.term} has no value")

    def value(self, node: tree.Node, scope: Scope) -> Any:
        value = super().value(node, scope)
        if isinstance(value, InputError | Undecided):  # from a `let` that failed
            raise value
        is_own = isinstance(value, SampleSet) and self._space.is_own(value.condition)
        # With only numbers in scope, as in an outer `let`, a set is not one of the example's.
        if is_own and not all(isinstance(each, Fraction | Real | str) for each in scope.values()):
            return self._space.members(value)
        return value

    def _function(self, name: str) -> Any:
        return self._space.integral if name == "integral" else built_in(name)

    def _value_of(self, x: Variable) -> Any:
        if not x.is_pointwise:
            return from_term(self._example.reals[x])
        values = self._example.functions[x]
        if x.kind is Kind.SET:
            return frozenset(point for point in self._points if values[point - 1])
        return list(values)

    def _bound(self, given: GivenName) -> Iterator[tuple[int, Any]]:
        value = self._value_of(given.variable)
        if given.density:
            law = finite(value)
            yield given.density.slot, Parametric(given.term)
            value = _CallableLaw(law.outcomes, law.weights, law.total, space_of=self._space)
        elif given.variable.kind is Kind.TEST:
            value = Parametric(given.term)
        yield given.name.slot, value


class _Space:
    """The points of an example, with the value of each density and test at each."""

    def __init__(self, example: Example, aliases: Mapping[Term, Term]) -> None:
        self._outer = {alias.data: own.data for alias, own in aliases.items()}
        names = {x: x for x in example.functions} | self._outer
        self._at: dict[int, dict[Variable, Expr]] = {
            point: {name: example.functions[x][point - 1] for name, x in names.items()}
            for point in range(1, example.points + 1)
        }

    def is_own(self, condition: Term) -> bool:
        """A set in the f1 of an outer `let` stays as it is, for `risks` to read by position."""
        densities = {x for x in condition.variables if x.kind is Kind.DENSITY}
        return densities <= self._at[1].keys() - self._outer.keys()

    def members(self, points: SampleSet | frozenset[Outcome]) -> frozenset[int]:
        return frozenset(p for p in self._at if self._holds(SampleSet.of(points).condition, p))

    def integral(self, integrand: Any, over: Any = None) -> Number:
        points = self._at if over is None else sorted(self.members(over))
        parts = (from_term(substitute(term_of(integrand), self._at[point])) for point in points)
        return tidied(apply("add", Fraction(0), *parts))

    def _holds(self, condition: Any, point: int) -> bool:
        parts = (self._holds(part, point) for part in condition.args)
        match condition.op:
            case "among":
                return point in condition.data
            case "and":
                return all(parts)
            case "or":
                return any(parts)
            case "not":
                return not next(parts)
        settled: Any = substitute(condition, self._at[point])
        if variables_of(settled):
            raise Undecided(f"{condition} has no value on an example")
        return bool(truth_of(settled))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _CallableLaw(FiniteLaw):
    space_of: _Space

    def __call__(self, points: SampleSet | frozenset[Outcome]) -> Fraction:
        weight = sum(self.weights[point - 1] for point in self.space_of.members(points))
        return Fraction(weight, self.total)
