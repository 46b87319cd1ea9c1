"""`for all` over real ranges, and over integer ranges that cannot be gone through one by one."""

from __future__ import annotations

from functools import partial
from itertools import chain, islice

from exactrisk.evaluation.comparisons import condition_of
from exactrisk.evaluation.values import Condition, Evaluating, Scope, Statement
from exactrisk.exact.budget import deadline, setting
from exactrisk.exact.errors import EmptyRange, InputError, LimitError, OutOfTime, Undecided
from exactrisk.exact.printing import counted
from exactrisk.exact.truth import Truth
from exactrisk.inequalities.decision import Argument, decide, example, examples
from exactrisk.inequalities.witnesses import Witness, witness_text
from exactrisk.numbers.assumptions import assuming, current_path, facts_in_force
from exactrisk.numbers.cases import each_case
from exactrisk.numbers.number import Parametric, from_term
from exactrisk.syntax import tree
from exactrisk.terms.term import FALSE, Kind, Term, node
from exactrisk.terms.variables import fresh_variable

TRIED_POINTS = 24


def for_all(evaluator: Evaluating, statement: tree.ForAll, scope: Scope) -> Truth:
    """The truth of the statement. Raises InputError if it is undefined at an admitted point.

    If it holds, the witness is an Argument; if it fails, the values of its variables by name.
    """
    return _Quantified(evaluator, statement, scope).truth()


class _Quantified:
    def __init__(self, evaluator: Evaluating, statement: tree.ForAll, scope: Scope) -> None:
        self._evaluator, self._statement, self._outer_scope = evaluator, statement, scope
        self._names = {
            bound.name.slot: fresh_variable(
                bound.name.name, Kind.INTEGER if bound.is_integer else Kind.REAL
            )
            for bound in statement.bounds
        }
        self._scope = {**scope, **{slot: Parametric(x) for slot, x in self._names.items()}}
        self._is_nested = bool(facts_in_force()) or current_path.get() is not None

    def truth(self) -> Truth:
        # The outer cases stand as facts: a comparison of the new variables must not split them.
        with assuming(*facts_in_force()), setting(current_path, None):
            conditions = self._range()
            with assuming(*conditions):
                facts = facts_in_force()
                is_inhabited = example(facts) is not None
                if not is_inhabited and decide(FALSE, facts).holds:
                    if self._is_nested:
                        return Truth(None, "the inner range is empty for some outer values")
                    raise EmptyRange
                found = self._argued()
            if not found.holds:
                return self._refutation(found, facts)
        if is_inhabited:
            return found
        return Truth(None, "it holds on the range, but no point of the range was found")

    def _range(self) -> list[Term]:
        """The conditions of the bounds. Each may rely on those before it to be defined."""
        conditions = [node("=", x, x) for x in self._names.values()]
        for bound in self._statement.bounds:
            if bound.condition:
                with assuming(*conditions):
                    conditions.append(
                        condition_of(self._evaluator.statement(bound.condition, self._scope))
                    )
        return conditions

    def _argued(self) -> Truth:
        """Decide the statement in each case that evaluating it tells apart."""
        arguments, open_question = [], None
        try:
            # All are evaluated first: a statement that is undefined anywhere is an error.
            evaluated = list(
                each_case(partial(self._evaluator.statement, self._statement.body, self._scope))
            )
        except OutOfTime:
            raise
        except Undecided as failure:
            return Truth(None, failure.reason)
        for case in evaluated:
            truth = _decided(case.value, case.facts)
            if truth.holds is False:
                return truth
            if isinstance(truth.witness, Argument):
                arguments.append(truth.witness)
            elif open_question is None:
                open_question = truth
        if open_question is not None:
            return open_question
        whole = Argument([finding for argument in arguments for finding in argument.findings])
        cases = f", in each of {counted(len(arguments), 'case')}" if len(arguments) > 1 else ""
        return Truth(True, lambda: f"{whole}{cases}", whole)

    def _refutation(self, found: Truth, facts: tuple[Term, ...]) -> Truth:
        """A point counts only once the statement, evaluated on plain numbers, fails there."""
        own = {x.data for x in self._names.values()}
        proposed = [found.witness] if isinstance(found.witness, dict) else []
        for point in chain(proposed, islice(examples(facts), TRIED_POINTS)):
            deadline().check()
            here = {x: value for x, value in point.items() if x in own}
            if (truth := self._at(here)).holds is False:
                return _failing_at(here, truth)
        if not proposed:
            return found
        where = f"at {witness_text(proposed[0])}"
        if self._is_nested:
            return Truth(None, f"an inner for all fails {where}")
        if outer := [x.name for x in proposed[0] if x not in own]:
            reason = f"a `for all` inside a theorem cannot use what is assumed of {min(outer)}"
            return Truth(None, f"{reason}; declare its names with given")
        return Truth(None, f"it seems to fail {where}, but {self._at(proposed[0]).detail}")

    def _at(self, point: Witness) -> Truth:
        """The statement at a point; true if the point is not in the range."""
        values = {slot: from_term(point[x.data]) for slot, x in self._names.items()}
        scope = {**self._outer_scope, **values}
        try:
            for bound in self._statement.bounds:
                admitted = bound.condition and self._evaluator.statement(bound.condition, scope)
                if isinstance(admitted, Condition) or (admitted is not None and not admitted):
                    return Truth(True, "that point is not in the range")
            statement = self._evaluator.statement(self._statement.body, scope)
        except EmptyRange:
            return Truth(True, "an inner range is empty there")
        except OutOfTime:
            raise
        except Undecided as failure:
            return Truth(None, failure.reason)
        except LimitError as error:  # the user did not ask for this point
            return Truth(None, error.cause)
        except InputError as error:
            raise type(error)(f"{error.cause}, at {witness_text(point)}", error.place) from None
        return statement if isinstance(statement, Truth) else Truth(None, f"it needs {statement}")


def _failing_at(point: Witness, truth: Truth) -> Truth:
    def reason() -> str:
        return ": ".join(filter(None, [f"at {witness_text(point)}", truth.detail]))

    return Truth(False, reason, {x.name: from_term(value) for x, value in point.items()})


def _decided(statement: Statement, facts: tuple[Term, ...]) -> Truth:
    if isinstance(statement, Truth) and statement.holds is None:
        is_impossible = decide(FALSE, facts, briefly=True)
        return is_impossible if is_impossible.holds else statement
    return decide(condition_of(statement), facts)
