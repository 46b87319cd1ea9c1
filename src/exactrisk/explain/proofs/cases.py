"""The tree of a certificate as a text: parts, cases and auxiliary steps, each argued directly.

A certificate always refutes the denial of its claim. The text supposes the denial only where the
certificate uses it in a way that cannot be turned round.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, permutations

from exactrisk.certificates.branching import cited
from exactrisk.explain.document import Block, Inline, Paragraph, Styled, led
from exactrisk.explain.proofs.grounds import Grounds, Wording, equation_denied_by
from exactrisk.explain.proofs.sums import SumIdentity, is_direct
from exactrisk.kernel.certificate import CaseAnalysis, Certificate, Chord, Split, Sum
from exactrisk.kernel.facts import Reason
from exactrisk.kernel.polynomial import Clause, Clauses, Constraint
from exactrisk.terms.building import connected
from exactrisk.terms.term import Term, node

_ORDINALS = ("First", "Second", "Third", "Fourth", "Fifth", "Sixth")


class Narrator:
    """Writes the certificates of one proof, and numbers their auxiliary steps."""

    def __init__(self) -> None:
        self._numbers = count(1)

    def shown(
        self, proof: Certificate, denial: Clauses, grounds: Grounds, case: str = ""
    ) -> list[Block]:
        """An argument that the denial is false."""
        if len(denial) == 1 and _is_direct(proof, denial[0], grounds):
            return list(self._argued(proof, denial[0], grounds, case))
        supposed = grounds.names.math(grounds.condition(denial))
        rest = self._argued(proof, None, grounds.given(denial, "by supposition"), case)
        return [Paragraph(["Suppose, to the contrary, that ", supposed, "."]), *rest]

    def _argued(
        self, proof: Certificate, denial: Clause | None, grounds: Grounds, case: str
    ) -> Iterator[Block]:
        match proof:
            case Split(constraint, fails) if _is_zero_divisor(proof, grounds):
                inside = grounds.given([constraint.negated()], "as a divisor is not 0")
                yield from self._argued(fails, denial, inside, case)
            case Sum():
                yield from _calculated(proof, denial, grounds)
            case Chord(cell, weights, then):
                yield from self._argued(then, denial, grounds.with_square(cell, weights), case)
            case Split():
                yield from self._after_steps(proof, denial, grounds, case)
            case CaseAnalysis(either) if either == denial:
                yield from self._parts(proof, grounds, case)
            case CaseAnalysis():
                yield from self._cases(proof, denial, grounds, case)

    def _after_steps(
        self, proof: Certificate, denial: Clause | None, grounds: Grounds, case: str
    ) -> Iterator[Block]:
        """Auxiliary steps, each with a number unless a phrase proves it, and then the rest."""
        names = grounds.names
        onward: list[Inline] = []
        while isinstance(proof, Split) and not _is_zero_divisor(proof, grounds):
            opposite = proof.constraint.negated()
            reason = _citation(proof.fails, opposite, grounds)
            if reason is None:
                label = f"({next(self._numbers)})"
                claim = names.math(grounds.condition((proof.constraint,)))
                lead: list[Inline] = [Styled(label, "strong"), " We show that ", claim, "."]
                yield from led(lead, self.shown(proof.fails, (opposite,), grounds))
                reason = [f"by {label}"]
                onward = (
                    ["It remains to show that ", names.math(_negation((denial,), grounds)), "."]
                    if denial
                    else ["We go back to the supposition."]
                )
            grounds, proof = grounds.given([proof.constraint], *reason), proof.holds
        yield from led(onward, list(self._argued(proof, denial, grounds, case)))

    def _parts(self, proof: CaseAnalysis, grounds: Grounds, case: str) -> Iterator[Block]:
        """The claim is a chain of inequalities, a conjunction, or an equation."""
        pairs = list(zip(proof.either.options, proof.branches, strict=True))
        is_equation = bool(equation_denied_by(proof.either))
        for (denial,), branch in reversed(pairs) if is_equation else ():
            calculation = _direct(branch, denial, grounds)
            if calculation and calculation.is_equation:
                yield from (Paragraph(["We have"]), *calculation.blocks())
                return
        for number, (option, branch) in enumerate(pairs):
            ordinal = _ORDINALS[number] if number < len(_ORDINALS) else "Next"
            part = grounds.names.math(_negation(option, grounds))
            lead: list[Inline] = [Styled(f"{ordinal},", "emphasis"), " we show that ", part, "."]
            if is_equation:
                lead = ["Conversely, we show that " if number else "We begin with ", part, "."]
            yield from led(lead, self.shown(branch, option, grounds, case))

    def _cases(
        self, proof: CaseAnalysis, denial: Clause | None, grounds: Grounds, case: str
    ) -> Iterator[Block]:
        """A case that cannot occur is ruled out first; if only one is left, it is no case."""
        names, reason = grounds.names, grounds.reason(proof.either)
        pairs = list(zip(proof.either.options, proof.branches, strict=True))
        if grounds.kind(proof.either) is Reason.LEMMA:
            *hypotheses, (conclusion, rest) = pairs
            if not any(denial in cited(branch) for _, branch in hypotheses):
                for option, branch in hypotheses:
                    if len(option) == 1 and _citation(branch, option[0], grounds):
                        continue
                    needed = names.math(_negation(option, grounds))
                    lead = ["To argue ", *reason, ", we need ", needed, "."]
                    yield from led(lead, self.shown(branch, option, grounds, case))
                yield from self._argued(rest, denial, grounds.given(conclusion, *reason), case)
                return
        for (option, branch), (other, excluding) in permutations(pairs) if len(pairs) == 2 else ():
            if (
                len(other) == 1
                and denial not in cited(excluding)
                and (why := _citation(excluding, other[0], grounds))
            ):
                opposite = names.math(_negation(other, grounds))
                inside = grounds.given(option, *reason, " (and ", opposite, " ", *why, ")")
                yield from self._argued(branch, denial, inside, case)
                return
        opening: list[Inline] = [f"There are {len(pairs)} cases, ", *reason, "."]
        if grounds.kind(proof.either) is Reason.STRICT:
            opening[-1] = ": either this stays strict when integrated, or the set has no mass."
        yield Paragraph(opening if pairs else ["This cannot be."])
        for number, (option, branch) in enumerate(pairs, 1):
            label = f"{case}.{number}" if case else str(number)
            lead = [
                Styled(f"Case {label}:", "emphasis"),
                " ",
                names.math(grounds.condition(option)),
                ".",
            ]
            inside = grounds.given(option, f"in case {label}")
            yield from led(lead, list(self._argued(branch, denial, inside, label)))


def _is_zero_divisor(split: Split, grounds: Grounds) -> bool:
    """Whether it only rules out x = 0, by the definition of 1/x."""
    others = cited(split.holds) - {split.constraint}
    sources = [grounds.facts[each].source if each in grounds.facts else None for each in others]
    match sources:
        case [Term(op="=", args=(Term(op="mul", args=(Term(op="div"), x)), 1))]:
            divides = (
                grounds.kind(*others) is Reason.DEFINITION and split.constraint.relation == "="
            )
            return divides and grounds.ledger.polynomial(x) == split.constraint.polynomial
    return False


def _direct(proof: Certificate, denial: Clause, grounds: Grounds) -> SumIdentity | None:
    """The one calculation that shows the denial to be false, if the proof is no more than that."""
    if isinstance(proof, Sum) and isinstance(denial, Constraint) and is_direct(proof, denial):
        return SumIdentity(proof, denial, grounds)
    return None


def _citation(proof: Certificate, denial: Clause, grounds: Grounds) -> Wording | None:
    calculation = _direct(proof, denial, grounds)
    return calculation.citation if calculation else None


def _calculated(leaf: Sum, denial: Clause | None, grounds: Grounds) -> Iterator[Block]:
    calculation = SumIdentity(leaf, denial if isinstance(denial, Constraint) else None, grounds)
    if citation := calculation.citation:
        yield Paragraph(["This holds ", *citation, "."])
        return
    yield Paragraph(["We have" if calculation.goal else "This leads to a contradiction:"])
    yield from calculation.blocks()


def _is_direct(proof: Certificate, denial: Clause, grounds: Grounds) -> bool:
    """Whether the denial is used only in a way that amounts to showing its opposite."""
    match proof:
        case Sum():
            return is_direct(proof, denial)
        case Chord():
            return _is_direct(proof.then, denial, grounds)
        case Split() if _is_zero_divisor(proof, grounds):
            return _is_direct(proof.fails, denial, grounds)
        case Split():
            return denial not in cited(proof.fails) and _is_direct(proof.holds, denial, grounds)
    if proof.either == denial:
        return not any(denial in cited(branch) for branch in proof.branches)
    return all(_is_direct(branch, denial, grounds) for branch in proof.branches)


def _negation(formula: Clauses, grounds: Grounds) -> Term:
    def negated(clause: Clause) -> Term:
        if isinstance(clause, Constraint):
            return grounds.condition((clause.negated(),))
        if equation := equation_denied_by(clause):
            return grounds.condition((equation,))
        return node("not", grounds.condition((clause,)))

    return connected("or", list(map(negated, formula)))
