"""One expression on its own, perhaps with assumptions that declare its free parameters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from exactrisk.analysis import assumptions
from exactrisk.analysis.number import Parametric
from exactrisk.claims.builtins import built_in
from exactrisk.evaluate.comparisons import condition_of
from exactrisk.evaluate.evaluator import Evaluator
from exactrisk.exact.errors import InputError, Place
from exactrisk.solve.vocabulary import MODULES
from exactrisk.syntax import tree
from exactrisk.syntax.parser import parse_assumptions, parse_expression
from exactrisk.syntax.scopes import Resolver
from exactrisk.syntax.tree import Node, Program, Source
from exactrisk.terms.term import FALSE, Kind, Term, variable


@contextmanager
def evaluated(text: str, assumed: Sequence[str] = (), name: str = "<expression>") -> Iterator[Any]:
    """The value of an expression, with the assumptions in force while it is being used.

    Each name in an assumption that is not built in is a parameter.
    """
    parameters: dict[str, Parametric] = {}

    def value_of(source: Source, node: Node, is_statement: bool = False) -> Any:
        # Parameters are bound names, so that one called x or total is not the observation.
        resolver, names = Resolver(source, MODULES), [tree.Name(0, 0, at) for at in parameters]
        resolver.bind(*names)
        resolver.expression(node)
        scope = {each.slot: parameters[each.name] for each in names}
        evaluator = Evaluator(Program(source, []), built_in)
        return evaluator.statement(node, scope) if is_statement else evaluator.value(node, scope)

    with ExitStack() as stack:
        facts: list[Term] = []
        for source in (Source("--assume", each) for each in assumed):
            for is_integer, condition in parse_assumptions(source):
                for new in tree.names_in(condition):
                    if new.name not in MODULES and new.name not in parameters:
                        kind = Kind.INTEGER if is_integer else Kind.REAL
                        parameters[new.name] = Parametric(variable(new.name, kind))
                if not isinstance(condition, tree.Name):
                    facts.append(condition_of(value_of(source, condition, is_statement=True)))
                    stack.enter_context(assumptions.assuming(facts[-1]))
        if facts:
            _check_consistent(facts)
        source = Source(name, text)
        yield value_of(source, parse_expression(source))


def _check_consistent(facts: list[Term]) -> None:
    from exactrisk.analysis.prover.decision import decide

    if decide(FALSE, facts).holds:
        raise InputError("the assumptions contradict each other", Place("--assume"))
