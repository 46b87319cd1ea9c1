"""Gives the tasks of one file their verdicts, in this process."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from typing import Any

from exactrisk.claims.builtins import built_in, evaluator_for
from exactrisk.claims.tasks import Task, tasks_of
from exactrisk.claims.verdict import Assumption, Explainer, Verdict
from exactrisk.decisions.rule import RuleClass
from exactrisk.evaluation.evaluator import Evaluator
from exactrisk.exact.budget import brief_searches, deadline, time_limit
from exactrisk.exact.errors import InputError, LimitError, Undecided
from exactrisk.exact.evidence import Evidence
from exactrisk.exact.printing import printed_text
from exactrisk.exact.rationals import power
from exactrisk.exact.truth import Truth
from exactrisk.numbers.number import Real, brief_number, is_infinite
from exactrisk.readers.files import reading_below
from exactrisk.syntax import tree
from exactrisk.syntax.tree import Program

# The bounds of a short search settle most inequalities, so that is tried before a long one.
BRIEF_SEARCH_SECONDS = 1.0
HINT_SECONDS = 1.0


class Judge:
    def __init__(
        self,
        program: Program,
        saves_proofs: bool = False,
        explain: Explainer | None = None,
        needed: bool = False,
    ) -> None:
        self._explain, self._needed = explain, needed
        self._witnesses: dict[tree.Node, Any] = {}  # of the theorem at hand, for its feedback
        self.tasks = tasks_of(program)
        self._program = program
        self._folder = Path(program.source.name).parent
        self._saves_proofs = saves_proofs
        self._evaluator = evaluator_for(program)
        self._evaluator_over = cache(self._new_evaluator_over)

    def verdict(self, index: int, proved: Collection[int] = ()) -> Verdict | None:
        """The verdict of a task, given the tasks that are proved; None for an unused `let`."""
        task = self.tasks[index]
        with self._blaming(task), reading_below(self._folder):
            if task.pending is None:
                with suppress(Undecided), time_limit(BRIEF_SEARCH_SECONDS):
                    self._evaluator.value(task.node, {})
                return None
            truth, evidence = self._truth(task, proved)
            if truth.holds is None:
                return replace(task.pending, detail=truth.detail)
            return replace(
                task.pending,
                verdict="proved" if truth.holds else "refuted",
                basis=str(evidence.basis),
                detail=self._detail(task, truth, evidence),
                certificate=self._saved_proof(task, truth, evidence),
                correction=_correction(task, truth),
                explanation=self._explanation(task, truth),
                assumptions=list(self._assumptions(task, truth, proved)),
            )

    def _explanation(self, task: Task, truth: Truth) -> Sequence[Any]:
        return self._explain(self._program, task, truth) if self._explain else ()

    def _assumptions(
        self, task: Task, truth: Truth, proved: Collection[int]
    ) -> Iterator[Assumption]:
        """The role of each assumption, if the task is the proved conclusion of a theorem."""
        theorem, source = task.item, self._program.source
        if not (truth.holds and isinstance(theorem, tree.Theorem)):
            return
        self._witnesses[task.node] = truth.witness
        if not isinstance(task.node, tree.Show):
            return
        from exactrisk.claims.theorem_assumptions import Assumptions

        lines = [*self._steps(theorem, proved), task.node]
        witnesses, self._witnesses = {line: self._witnesses.get(line) for line in lines}, {}
        assumptions = Assumptions(self._evaluator, theorem, witnesses)
        unused = assumptions.unused()
        for part in assumptions.parts:
            text, line = " ".join(source.text_of(part).split()), source.place(part.start).line
            if part in unused:
                yield Assumption(text, line, "unused")
            elif self._needed:
                role, weaker, found = assumptions.without(part)
                explanation = self._explanation(replace(task, item=weaker), found)
                yield Assumption(text, line, role, found.detail, explanation)

    def _steps(self, theorem: tree.Theorem, proved: Collection[int]) -> list[Any]:
        earlier = (self.tasks[index] for index in sorted(proved))
        return [step.node for step in earlier if step.item is theorem]

    @contextmanager
    def _blaming(self, task: Task) -> Iterator[None]:
        """Give an error the task's place, or name the task if the error arose in a `let`."""
        place = self._program.source.place
        try:
            yield
        except RecursionError:
            cause = "the definitions that this uses are nested too deeply"
            raise LimitError(cause, place(task.node.start)) from None
        except InputError as error:
            where = error.place or place(task.node.start)
            line = task.pending.line if task.pending else where.line
            is_own = line <= where.line <= place(task.node.end).line
            needed = "" if is_own else f" (needed by the claim on line {line})"
            raise type(error)(error.cause + needed, where) from None

    def _truth(self, task: Task, proved: Collection[int]) -> tuple[Truth, Evidence]:
        with Evidence() as evidence, brief_searches(BRIEF_SEARCH_SECONDS):
            truth = self._attempt(self._evaluator, task, proved)
        if truth.holds is None and evidence.cut_short and not deadline().passed():
            with Evidence() as evidence:
                truth = self._attempt(self._evaluator, task, proved)
        return truth, evidence

    def _attempt(self, evaluator: Evaluator, task: Task, proved: Collection[int] = ()) -> Truth:
        try:
            if isinstance(task.item, tree.Theorem):
                return self._theorem_step(task.item, task, proved)
            with Evidence() as evidence:
                scope = {slot: evaluator.value(cell, {}) for slot, cell in task.inputs.items()}
            statement = evaluator.statement(task.node, scope)
        except Undecided as open_question:
            return Truth(None, open_question.reason)
        if not isinstance(statement, Truth):
            raise InputError(f"this depends on the sample point: {statement}")
        return statement.given(evidence.choices)

    def _theorem_step(self, theorem: tree.Theorem, task: Task, proved: Collection[int]) -> Truth:
        from exactrisk.claims import theorems

        line: Any = task.node
        truth: Truth = theorems.judge(self._evaluator, theorem, line, self._steps(theorem, proved))
        return truth

    def _saved_proof(self, task: Task, truth: Truth, evidence: Evidence) -> str | None:
        is_saveable = evidence.proofs or isinstance(task.item, tree.Theorem)
        if not (self._saves_proofs and truth.holds and is_saveable):
            return None
        from exactrisk.claims.certificates import saved_proof

        return saved_proof(self._program, task, truth, evidence)

    def _detail(self, task: Task, truth: Truth, evidence: Evidence) -> str:
        try:
            detail = truth.detail
        except (Undecided, LimitError) as fault:  # the verdict stands, whatever its wording costs
            detail = f"the value could not be printed: {fault}"
        if truth.holds or len(evidence.rule_classes) != 1 or isinstance(task.item, tree.Theorem):
            return detail
        others = [rules for rules in RuleClass if rules not in evidence.rule_classes]
        fitting = [f'rules="{rules}"' for rules in others if self._holds_over(rules, task)]
        return f"{detail}; the claim holds for {' and for '.join(fitting)}" if fitting else detail

    def _holds_over(self, rules: RuleClass, task: Task) -> bool:
        """Whether a claim about one class of minimax rules holds for another."""
        seconds = min(HINT_SECONDS, deadline().remaining() / 4)
        with suppress(InputError), time_limit(seconds), Evidence(private=True):
            return self._attempt(self._evaluator_over(rules), task).holds is True
        return False

    def _new_evaluator_over(self, rules: RuleClass) -> Evaluator:
        over_rules = partial(built_in("minimax"), rules=rules)

        def minimax(problem: Any, *_: Any, **__: Any) -> Any:
            return over_rules(problem)

        return Evaluator(
            self._program, lambda name: minimax if name == "minimax" else built_in(name)
        )


def _correction(task: Task, truth: Truth) -> str | None:
    """The true value of a wrong cell, to the digits that were printed."""
    if truth.holds or not isinstance(task.item, tree.ClaimTable):
        return None
    value: Any = truth.value
    if not isinstance(value, Fraction | Real):
        return str(value) if is_infinite(value) else None
    last_place = getattr(tree.children(task.node)[-1], "last_place", None)
    with suppress(Undecided, LimitError), Evidence(private=True):
        if last_place is None:
            return brief_number(value)
        unit = power(10, last_place)
        units: Any = value / unit
        return printed_text(round(units) * unit, last_place)
    return None
