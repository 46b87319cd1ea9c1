"""A claims file that grows line by line, and keeps a claim only once it is proved."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from exactrisk.claims.builtins import evaluator_for
from exactrisk.exact.budget import deadline, time_limit
from exactrisk.exact.errors import Inconsistent, InputError, Undecided
from exactrisk.exact.evidence import Evidence
from exactrisk.exact.printing import shortened
from exactrisk.exact.truth import Truth
from exactrisk.explain.derivations.parameters import Parameters, has_parameters
from exactrisk.solvers.vocabulary import MODULES
from exactrisk.syntax import tree
from exactrisk.syntax.names import plain_name
from exactrisk.syntax.parser import parse_expression, parse_line
from exactrisk.syntax.scopes import Resolver
from exactrisk.syntax.tree import Program, Source
from exactrisk.terms.term import Expr, Term, fold, variables_of
from exactrisk.terms.text import term_text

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
        self._meanings: dict[Term, Expr] = {}
        self._functions: set[Expr] = set()  # the names that take the parameters
        self._settled: dict[str, bool] = {}  # the claims since the last definition

    def comment(self, text: str) -> None:
        self._lines.append(_Line(f"\n# {' '.join(text.split())}"))

    def define(self, head: Term, body: Expr) -> None:
        """Add a `let`. Its head is a name, perhaps with variables, as in `F1(S)`."""
        name, *local = head.args if head.op == "call" else [head]
        parameters = self.parameters
        parameters.shared.discard(str(name))
        if body in parameters.terms and plain_name(str(body)) == str(head):
            parameters.shared.add(str(name))
            self._functions.discard(name)
            return
        self._meanings[head] = body
        body, is_parametric = self._resolved(body, local)
        takes = [*local, *parameters.terms * is_parametric]
        head = Term("call", [name, *takes]) if takes else head
        line = self._parsed(f"let {self._text(head)} = {self._text(body)}")
        assert isinstance(line.item, tree.Let)
        self._program.lets[line.item.name.slot] = line.item
        self._lines.append(line)
        self._functions = self._functions - {name} | ({name} if is_parametric else set())
        self._settled.clear()

    def definition(self, name: Term) -> Term:
        """The equation that defines a name. One that stands for its own parameter needs none."""
        is_shared = str(name) in self.parameters.shared
        return name if is_shared else Term("=", [name, self._meanings[name]])

    def proves(self, step: Expr, over: Sequence[Term] = ()) -> bool:
        """Whether a step is proved. A refuted one is a fault, and raises Inconsistent."""
        statement = self._text(self._quantified(step, over))
        if statement not in self._settled:
            claim, truth = self._attempt(statement)
            brief = shortened(statement, 160)
            if truth.holds is False:
                raise Inconsistent(f"the step {brief} is false: {truth.detail}")
            if truth.holds:
                self._lines.append(_Line(f"claim: {statement}", claim))
            else:
                self.unproved.append(f"{brief}: {truth.detail}")
            self._settled[statement] = bool(truth.holds)
        return self._settled[statement]

    def judges(self, statement: str) -> tuple[Program, tree.Claim, Truth]:
        """The verdict on a user's statement, which is kept unless it is undecided."""
        names = {name.name for name in tree.names_in(parse_expression(Source("", statement)))}
        if names & set(self.parameters.names):
            bounds = ", ".join(map(term_text, self.parameters.bounds(())))
            statement = f"for all {bounds}: {statement}"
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

    def _quantified(self, step: Expr, over: Sequence[Term]) -> Expr:
        """The step for all values of its own variables, and of the parameters in this case."""
        local = [x.args[len(x.args) - 2] if x.args else x for x in over]  # the x of a < x < b
        parts = [self._resolved(each, local) for each in (step, *over)]
        step, *bounds = (each for each, _ in parts)
        if any(is_parametric for _, is_parametric in parts):
            bounds = [*self.parameters.bounds(self.case), *bounds]
        return Term("for all", [*bounds, step]) if bounds else step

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

    def _text(self, expr: Expr) -> str:
        return term_text(self.parameters.shown(expr))

    def _resolved(self, expr: Expr, local: Collection[Expr]) -> tuple[Expr, bool]:
        """The term with the parameters handed on, and whether it depends on them."""
        if not self.parameters.names:
            return expr, False
        functions = self._functions - set(local)

        def handed_on(term: Term, args: list[Expr]) -> Expr:
            if term in functions or (term.op == "call" and term.args[0] in functions):
                own = [term.args[0], *args[1:]] if args else [term]
                return Term("call", [*own, *self.parameters.terms])
            return Term(term.op, args, term.data)

        expr = fold(expr, lambda constant: constant, handed_on)
        is_shared = any(x.name in self.parameters.shared for x in variables_of(expr))
        return expr, is_shared or has_parameters(expr)
