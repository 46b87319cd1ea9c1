"""Saving a proof with its statement, and checking a saved one with no search."""

from __future__ import annotations

import json
from dataclasses import dataclass
from fractions import Fraction
from textwrap import dedent, indent
from typing import Any

from exactrisk.certificates.encoding import decoded, encoded
from exactrisk.certificates.example import Example
from exactrisk.claims.builtins import evaluator_for, parse
from exactrisk.claims.theorem_examples import Trial, written
from exactrisk.claims.theorem_statement import Question, statement_of
from exactrisk.exact.errors import InputError, OutOfTime, Undecided
from exactrisk.exact.evidence import Basis, Evidence, rests_on
from exactrisk.exact.truth import Truth
from exactrisk.kernel.check import Proof, Rejected, check
from exactrisk.numbers.number import entries, number, rational, term_of
from exactrisk.syntax import tree
from exactrisk.terms.term import Kind

KIND = "exactrisk certificate"
VERSION = 1


@dataclass(frozen=True)
class Verified:
    """A saved proof that the kernel has accepted again."""

    label: str | None
    text: str  # the theorem and the definitions that it uses, in the claims language
    proof: Proof
    basis: Basis


def saved_proof(
    program: tree.Program, theorem: tree.Theorem, line: tree.Have | tree.Show, truth: Truth
) -> str | None:
    """The JSON text of a proved line, or None if no certificate proved it."""
    from exactrisk.claims.theorems import Proved

    if not isinstance(proved := truth.witness, Proved):
        return None
    haves = zip(proved.haves, proved.proof.statement.haves, strict=True)
    used = [have for have, read in haves if proved.proof.covers(read)]
    head = {
        "kind": KIND,
        "format": VERSION,
        "statement": _text_of(Question(program, theorem, line, used)),
        "example": {name: written(value) for name, value in proved.example.given.items()},
    }
    # The statement is for people to read, and the steps are not: they get a line each.
    fields = [f"  {json.dumps(key)}: {json.dumps(value)}," for key, value in head.items()]
    steps = ",\n".join(f"    {json.dumps(step)}" for step in encoded(proved.proof))
    return "\n".join(["{", *fields, '  "steps": [', steps, "  ]", "}\n"])


def _text_of(question: Question) -> str:
    """A claims file with just this line as a theorem."""
    source, theorem = question.program.source, question.theorem
    wanted = (question.line, *question.haves, *question.lets)
    kept = [n for n in theorem.lines if isinstance(n, tree.Given | tree.Assume) or n in wanted]
    outer = [let for let in question.lets_behind(kept) if let not in kept]
    lines = [
        f"show {source.text_of(question.line.statement)}"
        if line is question.line
        else source.text_of(line)
        for line in kept
    ]
    label = theorem.label
    if isinstance(question.line, tree.Have):
        haves = [line for line in theorem.lines if isinstance(line, tree.Have)]
        label = f"{label or 'theorem'}, step {haves.index(question.line) + 1}"
    heading = f'theorem "{label}":' if label and '"' not in label else "theorem:"
    body = (indent(dedent(line), "  ") for line in lines)
    return "\n".join([*map(source.text_of, outer), heading, *body]) + "\n"


def verified(saved: str) -> Verified:
    """Read the statement anew, and have the kernel check the saved steps against it.

    Raises Rejected for a certificate that is wrong or damaged, and InputError for other text.
    """
    data = _data_of(saved)
    try:
        question = _question_of(data.get("statement"))
        with Evidence(private=True) as evidence:
            statement = statement_of(question, evaluator_for(question.program))
            proof = check(statement, decoded(data.get("steps"), statement))
            rests_on(proof.basis)
        for have in statement.haves:
            if not proof.covers(have):
                raise Rejected(f"the line {have.text} is not proved")
        trial = Trial(question, _example_of(data.get("example"), question))
        if not trial.is_admitted() or trial.faults:
            raise Rejected("the saved example does not meet the assumptions")
    except OutOfTime:
        raise
    except (InputError, Undecided) as fault:
        raise Rejected(str(fault)) from None
    except RecursionError:
        raise Rejected("the proof is nested too deeply") from None
    return Verified(question.theorem.label, question.program.source.text, proof, evidence.basis)


def coq_source(saved: str) -> str:
    """A self-contained Coq file that states and proves a saved theorem."""
    from exactrisk.certificates.coq import export

    found = verified(saved)
    return export(found.label or "theorem", found.proof, found.text)


def _data_of(saved: str) -> dict[str, Any]:
    try:
        data = json.loads(saved)
    except (ValueError, RecursionError):
        if json.dumps(KIND) in saved:
            raise Rejected("the file is damaged, and is no longer JSON") from None
        data = None
    if not isinstance(data, dict) or data.get("kind") != KIND:
        raise InputError("this is not a certificate; exactrisk check --certificates DIR saves them")
    if data.get("format") != VERSION:
        raise Rejected(f"its format is {data.get('format')}, and this exactrisk reads {VERSION}")
    return data


def _question_of(text: Any) -> Question:
    if not isinstance(text, str):
        raise Rejected("it has no statement")
    program = parse("the statement", text)
    match [item for item in program.items if not isinstance(item, tree.Let)]:
        case [tree.Theorem(expect_false=False) as theorem]:
            show = next(line for line in theorem.lines if isinstance(line, tree.Show))
            haves = [line for line in theorem.lines if isinstance(line, tree.Have)]
            return Question(program, theorem, show, haves)
    raise Rejected("its statement is not one theorem with its definitions")


def _example_of(texts: Any, question: Question) -> Example:
    if not isinstance(texts, dict) or set(texts) != {given.name.name for given in question.givens}:
        raise Rejected("its example does not give a value to each name")
    values = {given.variable: _value_of(texts[given.name.name]) for given in question.givens}
    reals = {x: term_of(number(y, x.name)) for x, y in values.items() if not x.is_pointwise}
    functions = {
        x: tuple(rational(entry, x.name) for entry in entries(y, x.name))
        for x, y in values.items()
        if x.kind in (Kind.DENSITY, Kind.TEST)
    }
    sets = {x: y for x, y in values.items() if x.kind is Kind.SET}
    points = max(map(len, functions.values()), default=1)
    is_sound = (
        all(len(y) == points and 0 <= min(y) <= max(y) <= 1 for y in functions.values())
        and all(isinstance(y, frozenset) for y in sets.values())
        and all(
            rational(y, x.name).denominator == 1
            for x, y in values.items()
            if x.kind is Kind.INTEGER
        )
    )
    if not is_sound:
        raise Rejected("its example has a value of the wrong kind")
    functions |= {x: tuple(Fraction(p in y) for p in range(1, points + 1)) for x, y in sets.items()}
    return Example(points, reals, functions)


def _value_of(text: Any) -> Any:
    program = parse("the example", f"let value = {text}")
    return evaluator_for(program).value(next(iter(program.lets.values())).name, {})
