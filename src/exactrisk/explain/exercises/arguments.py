"""An argument with one slip, and the exercise of finding it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from exactrisk.claims.builtins import parse
from exactrisk.claims.judge import Judge
from exactrisk.claims.verdict import Verdict
from exactrisk.exact.errors import Inconsistent
from exactrisk.explain.document import Block
from exactrisk.explain.exercises.exercise import Exercise, Part
from exactrisk.explain.proofs import written_out
from exactrisk.explain.steps import Remark, Step
from exactrisk.explain.templates import Sentence, Words, applied, formula, in_turn, sentence
from exactrisk.terms.term import Expr


def in_fractions(template: Any, *values: Any) -> Expr:
    """A formula whose fractions do not become decimals."""

    def kept(x: Any) -> Any:
        is_fraction = isinstance(x, Fraction) and x.denominator > 1
        return applied("div", x.numerator, x.denominator) if is_fraction else x

    return formula(template, *map(kept, values))


class Assertion:
    """A reason and a statement, from two templates that share their values."""

    def __init__(self, reason: Words, statement: Any, *values: Any) -> None:
        self.reason, self.statement = sentence(reason, *values), in_fractions(statement, *values)

    @property
    def words(self) -> Sentence:
        return self.reason + Sentence((" ", self.statement, "."))


class Slip(Assertion):
    """The first false line. Those after it are true, or would be if it were."""


def split_at_slip(lines: Sequence[Assertion]) -> tuple[Sequence[Assertion], Assertion]:
    """The sound lines, and the slip."""
    (place,) = (place for place, line in enumerate(lines) if isinstance(line, Slip))
    return lines[:place], lines[place]


def diagnosis(lines: Sequence[Assertion], why: Words) -> Words:
    return f"Line {len(split_at_slip(lines)[0]) + 1} is the first that is false. " + why


def flawed_solution(
    statement: Sequence[Step], lines: Sequence[Assertion], why: str, put_right: Iterable[Step]
) -> Exercise:
    """Lines about definite numbers. `put_right` shows what refutes the slip."""
    sound, slip = split_at_slip(lines)
    backing = [*(line.statement for line in sound), formula("not ($1)", slip.statement)]
    return Exercise(
        [*statement, Remark("A student writes the following.")],
        [
            Part(
                "Find the first line that is false, and say what went wrong.",
                [Remark(diagnosis(lines, why), backing)],
            ),
            Part("Refute that line by finding the true answer.", put_right),
        ],
        [line.words for line in lines],
    )


@dataclass(frozen=True)
class FlawedProof:
    """Lines about all laws. The last is the claim."""

    lines: Sequence[Assertion]
    why: Words
    mended: Any  # what is true in place of the slip
    sets: Sequence[str] = ()
    reals: Sequence[str] = ()
    put: Sequence[Any] = ()
    assumed: Sequence[Any] = ()
    lacking: Sequence[Any] = ()  # what the mended line assumes besides
    laws: Sequence[str] = ("F1", "F2")

    def exercise(self) -> Exercise:
        return Exercise(
            [Remark(self._setting())],
            [
                Part(
                    "Find the first line that does not hold in general, and give a counterexample "
                    "to it on a few points.",
                    self._refutation(),
                ),
                Part("Correct that line. Is the claim itself true?", self._correction()),
            ],
            [line.words for line in self.lines],
        )

    def theorem(self, statements: Sequence[Any], also: Sequence[Any] = ()) -> str:
        """Statements in the setting of the proof, as the text of a claims file."""
        *steps, last = map(formula, statements)
        lines = [
            f"given laws {', '.join(self.laws)}",
            *(f"given set {name}" for name in self.sets),
            *(f"given real {name}" for name in self.reals),
            *(f"let {formula(definition)}" for definition in self.put),
            *(f"assume {formula(condition)}" for condition in (*self.assumed, *also)),
            *(f"have {step}" for step in steps),
            f"show {last}",
        ]
        return "theorem:\n" + "".join(f"  {line}\n" for line in lines)

    def _setting(self) -> Sentence:
        densities = _formulas([law.lower() for law in self.laws])
        kind = (
            " be any laws on one space, with densities " + densities
            if self.laws[1:]
            else " be any law"
        )
        sentences: list[tuple[str, Sequence[Any], Words]] = [
            ("Let", self.laws, kind),
            ("Let", self.sets, " be any sets" if self.sets[1:] else " be any set"),
            ("Let", self.reals, " be real"),
            ("Put", self.put, ""),
            ("Assume that", self.assumed, ""),
            ("A student claims that", [self.lines[-1].statement], ", and argues as follows"),
        ]
        said = [sentence(f"{lead} $1$2.", _formulas(at), end) for lead, at, end in sentences if at]
        return in_turn(said, " ", " ")

    def _refutation(self) -> Iterator[Step | Block]:
        sound, slip = split_at_slip(self.lines)
        *before, refuted = judged(self.theorem([line.statement for line in (*sound, slip)]))
        for verdict in before:
            _require(verdict, "proved")
        _require(refuted, "refuted")
        yield Remark(diagnosis(self.lines, self.why))
        yield from refuted.explanation

    def _correction(self) -> Iterator[Step | Block]:
        sound = [line.statement for line in split_at_slip(self.lines)[0]]
        _require(judged(self.theorem([*sound, self.mended], self.lacking))[-1], "proved")
        condition = "If also $1, then `$2`." if self.lacking else "In truth `$2`."
        yield Remark(sentence(condition, _formulas(self.lacking), formula(self.mended)))
        (claim,) = judged(self.theorem([self.lines[-1].statement]))
        if claim.verdict == "proved":
            yield Remark("The claim is true all the same.")
        else:
            _require(claim, "refuted")
            yield Remark("The claim is false.")
        yield from claim.explanation


def judged(text: str) -> list[Verdict]:
    judge = Judge(parse("<exercise>", text), explain=written_out)
    verdicts: list[Verdict] = []
    for index in range(len(judge.tasks)):
        proved = [earlier for earlier, each in enumerate(verdicts) if each.verdict == "proved"]
        verdicts += filter(None, [judge.verdict(index, proved)])
    return verdicts


def _require(found: Verdict, verdict: str) -> None:
    if found.verdict != verdict:
        raise Inconsistent(f"{found.statement} should be {verdict}, but is {found.verdict}")


def _formulas(formulas: Sequence[Any]) -> Sentence:
    return in_turn([Sentence((formula(each),)) for each in formulas])
