"""Classical theorems, from their text to a checked certificate, beside plain z3."""

from pathlib import Path

from benchmarks.timing import Job, Timed
from exactrisk.certificates import hints, models, search
from exactrisk.claims import theorems
from exactrisk.claims.builtins import evaluator_for, parse
from exactrisk.claims.theorem_statement import Question, statement_of
from exactrisk.kernel.facts import Reason, System
from exactrisk.syntax import tree

CLASSICS = Path(__file__).parents[1] / "proofs" / "classics.claims"
Z3_MILLISECONDS = 1000


def holds(asked: Question) -> bool:
    """The `show` line alone, with no help from the `have` lines or from an earlier round."""
    search.forget()
    return bool(theorems.judge(evaluator_for(asked.program), asked.theorem, asked.line, []))


def holds_by_z3(asked: Question) -> bool | None:
    """z3 gets the kernel's polynomial facts, proves no side condition and leaves no certificate."""
    import z3

    statement = statement_of(asked, evaluator_for(asked.program))
    premises = {line.condition: Reason.ASSUMPTION for line in statement.assumptions}
    system = System(premises, statement.goal.condition)
    translation = models.Translation(system)
    solver = z3.Solver(ctx=translation.context)
    solver.set(timeout=Z3_MILLISECONDS)
    solver.add([translation.clause(clause) for fact in system.facts for clause in fact.formula])
    if len(system.rooted) > 2:  # for two laws, the chords follow from the facts
        solver.add([translation.clause(chord) for chord in hints.chords(system)])
    return {"unsat": True, "sat": False, "unknown": None}[str(solver.check())]


_PROGRAM = parse(CLASSICS.name, CLASSICS.read_text(encoding="utf-8"))
QUESTIONS = [
    Question(_PROGRAM, item, item.lines[-1])
    for item in _PROGRAM.items
    if isinstance(item, tree.Theorem) and not item.expect_false
]


def prove(asked: Question) -> bool:
    if not holds(asked):
        raise AssertionError(f"{asked.theorem.label} was refuted")
    return True


JOBS = [
    Job(
        f"{len(QUESTIONS)} classical theorems, z3 with 1 s for each",
        lambda: [holds(asked) for asked in QUESTIONS],
        lambda: [holds_by_z3(asked) for asked in QUESTIONS],
        "z3",
        target=1,
        agree=lambda ours, theirs: all(ours) and False not in theirs,
    ),
    *(
        Timed(f"Theorem: {asked.theorem.label}", lambda asked=asked: prove(asked), seconds=1)
        for asked in QUESTIONS
    ),
]
