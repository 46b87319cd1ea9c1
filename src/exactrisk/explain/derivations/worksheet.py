"""A claims file that grows line by line, and keeps a claim only once it is proved."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from exactrisk.claims.builtins import evaluator_for
from exactrisk.exact.budget import deadline, time_limit
from exactrisk.exact.errors import Inconsistent, InputError, Undecided
from exactrisk.exact.evidence import Evidence
from exactrisk.exact.printing import shortened
from exactrisk.exact.truth import Truth
from exactrisk.explain.derivations.parameters import Parameters, edited
from exactrisk.explain.derivations.writing import PARAMETER_MARK
from exactrisk.solvers.vocabulary import MODULES
from exactrisk.syntax import tree
from exactrisk.syntax.parser import parse_expression, parse_line
from exactrisk.syntax.scopes import Resolver
from exactrisk.syntax.tree import Program, Source
from exactrisk.terms.term import Term

SHARE_OF_TIME = 0.5  # of what is left, for any one claim


@dataclass(frozen=True)
class _Line:
    text: str
    item: tree.Let | tree.Claim | None = None  # None for a comment


class Worksheet:
    """A top-level `let` can have no free parameter, so one that needs them is their function."""

    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters
        self.case: Sequence[Term] = ()
        self.unproved: list[str] = []  # each with the reason
        self._program = Program(Source("<derivation>", ""), [])
        self._resolver = Resolver(self._program.source, MODULES)
        self._evaluator = evaluator_for(self._program)
        self._lines: list[_Line] = []
        self._functions: set[str] = set()  # the names that take the parameters
        self._settled: dict[str, bool] = {}  # the claims since the last definition

    def comment(self, text: str) -> None:
        self._lines.append(_Line(f"\n# {' '.join(text.split())}"))

    def define(self, head: str, body: str) -> None:
        """`head` is a name, perhaps with variables, as in `F1(S)`."""
        name, _, rest = head.partition("(")
        self.parameters.shared.discard(name)
        if body == head + PARAMETER_MARK:
            self.parameters.shared.add(name)
            self._functions.discard(name)
            return
        local = [word.strip() for word in rest.rstrip(")").split(",") if word]
        body, is_parametric = self._resolved(body, local)
        takes = [*map(self.parameters.spared, local), *self.parameters.names * is_parametric]
        head = self.parameters.spared(name) + (f"({', '.join(takes)})" if takes else "")
        line = self._parsed(f"let {head} = {body}")
        assert isinstance(line.item, tree.Let)
        self._program.lets[line.item.name.slot] = line.item
        self._lines.append(line)
        self._functions = self._functions - {name} | ({name} if is_parametric else set())
        self._settled.clear()

    def proves(self, statement: str, over: Sequence[str] = ()) -> bool:
        """Whether a step is proved. A refuted one is a fault, and raises Inconsistent."""
        statement = self._quantified(statement, over)
        if statement not in self._settled:
            claim, truth = self._attempt(statement)
            step = shortened(statement, 160)
            if truth.holds is False:
                raise Inconsistent(f"the step {step} is false: {truth.detail}")
            if truth.holds:
                self._lines.append(_Line(f"claim: {statement}", claim))
            else:
                self.unproved.append(f"{step}: {truth.detail}")
            self._settled[statement] = bool(truth.holds)
        return self._settled[statement]

    def judges(self, statement: str) -> tuple[Program, tree.Claim, Truth]:
        """The verdict on a user's statement, which is kept unless it is undecided."""
        statement = self._quantified(statement)
        claim = self._claim(statement)
        truth = self._truth(claim)
        if truth.holds is not None:
            expected = "" if truth.holds else " expect false"
            self._lines.append(_Line(f"claim{expected}: {statement}", claim))
        return self._program, claim, truth

    def claims(self) -> str:
        """The claims that were proved, with the definitions that they need."""
        needed: set[int] = set()
        kept: list[str] = []
        for line in reversed(self._lines):
            if isinstance(line.item, tree.Let) and line.item.name.slot not in needed:
                continue
            if line.item is None and not kept:  # a heading with nothing below it
                continue
            needed |= line.item.uses if line.item else set()
            kept.append(line.text)
        return "\n".join(reversed(kept)).strip() + "\n"

    def _quantified(self, statement: str, over: Sequence[str] = ()) -> str:
        """The statement for all values of its own variables, and of the parameters in this case."""
        local = [self._bound_name(bound) for bound in over]
        parts = [self._resolved(text, local) for text in (statement, *over)]
        statement, *bounds = (text for text, _ in parts)
        if any(is_parametric for _, is_parametric in parts):
            bounds = [*self.parameters.bounds(self.case), *bounds]
        return f"for all {', '.join(bounds)}: {statement}" if bounds else statement

    def _attempt(self, statement: str) -> tuple[tree.Claim | None, Truth]:
        """A step may pass a limit that its result kept to. It is then left unproved."""
        end = deadline()
        end.check()
        try:
            claim = self._claim(statement)
            with time_limit(end.remaining() * SHARE_OF_TIME):
                return claim, self._truth(claim)
        except InputError as obstacle:
            return None, Truth(None, obstacle.cause)

    def _claim(self, statement: str) -> tree.Claim:
        claim = self._parsed(f"claim: {statement}").item
        assert isinstance(claim, tree.Claim)
        return claim

    def _truth(self, claim: tree.Claim) -> Truth:
        try:
            with Evidence(private=True):
                truth = self._evaluator.statement(claim.statement, {})
        except Undecided as open_question:
            return Truth(None, open_question.reason)
        if not isinstance(truth, Truth):
            raise InputError(f"this depends on the sample point: {truth}")
        return truth

    def _parsed(self, text: str) -> _Line:
        source = self._program.source
        start = len(source.text)
        source.text += text + "\n"
        item, _ = parse_line(source, start)
        assert isinstance(item, tree.Let | tree.Claim)
        self._resolver.item(item)
        self._program.items.append(item)
        return _Line(text, item)

    def _bound_name(self, bound: str) -> str:
        match parse_expression(Source("", bound)):
            case tree.Comparison(operands=[_, tree.Name() as name, _] | [tree.Name() as name, _]):
                return name.name
        return bound

    def _resolved(self, text: str, local: Collection[str]) -> tuple[str, bool]:
        """The text as the file has it, and whether it depends on the parameters."""
        if not self.parameters.names:
            return text, False
        node = parse_expression(Source("", text))
        edits = list(self._handing_on(node, self._functions - set(local)))
        is_shared = any(name.name in self.parameters.shared for name in tree.names_in(node))
        is_parametric = bool(edits) or is_shared or PARAMETER_MARK in text
        return edited(text, [*self.parameters.renamings(node), *edits]), is_parametric

    def _handing_on(self, node: tree.Node, functions: set[str]) -> Iterator[tuple[int, int, str]]:
        """Edits that give the parameters to each name that takes them."""
        listed = ", ".join(self.parameters.names)
        children = tree.children(node)
        match node:
            case tree.Call(function=tree.Name(name=name)) if name in functions:
                yield node.end - 1, node.end - 1, f", {listed}"
                children = children[1:]
            case tree.Name(name=name) if name in functions:
                yield node.end, node.end, f"({listed})"
        for child in children:
            yield from self._handing_on(child, functions)
