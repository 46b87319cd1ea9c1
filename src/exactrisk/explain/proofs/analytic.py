"""The argument for a `for all`: the findings of the prover, as numbered steps.

Each sign that is shown is that of a finding.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from exactrisk.algebra.signs import ANY, ZERO
from exactrisk.exact.printing import counted, listed
from exactrisk.explain.document import Block, Display, Inline, Math, Paragraph, Styled, joined
from exactrisk.explain.proofs.cases import led
from exactrisk.explain.proofs.certificates import SUMMARISED, certificate_blocks
from exactrisk.explain.proofs.names import Names
from exactrisk.explain.proofs.sign_tables import by_zeros, factorised, is_long
from exactrisk.inequalities.decision import Argument, restated
from exactrisk.inequalities.findings import Finding, Method
from exactrisk.inequalities.line import SignTable
from exactrisk.kernel.check import Proof
from exactrisk.numbers.assumptions import simplified
from exactrisk.terms.term import MIRRORED, Term, node, term_for
from exactrisk.terms.text import term_text

MOST_STEPS = 14

_SAME_SIGN = {
    Method.SQUARE: "It is a difference of two terms that are not negative, so square both",
    Method.LOGARITHM: "It is a difference of two positive terms, so take their logarithms",
}


def analytic_blocks(argument: Argument) -> list[Block]:
    goals = list(dict.fromkeys(argument.findings))
    steps = [step for step in argument.steps if step in goals or _needs_a_number(step)]
    shown = [expr for step in steps for expr in (step.expr, *step.where)]
    if len(steps) > MOST_STEPS or any(map(is_long, shown)):
        methods = listed(list(dict.fromkeys(step.method for step in reversed(steps))))
        extent = f"It has {counted(len(steps), 'step')}, by {methods}."
        return [Paragraph([f"{SUMMARISED} {extent}"])]
    return list(_Steps(steps, goals).blocks()) if steps else []


def _needs_a_number(step: Finding) -> bool:
    is_plain = step.method in (Method.READING, Method.VALUE) and not step.supports
    return not is_plain and step.signs != ANY


class _Steps:
    def __init__(self, steps: Sequence[Finding], goals: Sequence[Finding]) -> None:
        self._steps, self._goals = steps, goals
        self._labels = {step: f"({number})" for number, step in enumerate(steps, 1)}

    def blocks(self) -> Iterator[Block]:
        is_numbered = len(self._steps) > 1
        bounds = {
            step: [restated(condition, ()) for condition in step.where] for step in self._steps
        }
        shared = [b for b in bounds[self._steps[-1]] if all(b in each for each in bounds.values())]
        if is_numbered and shared:
            yield Paragraph(["Throughout, ", *_range(shared), "."])
        for step, own in bounds.items():
            lead: list[Inline] = [Styled(self._labels[step], "strong"), " "] if is_numbered else []
            where = _range([bound for bound in own if not (is_numbered and bound in shared)])
            if not step.signs:
                yield from led(
                    [*lead, "No point has ", *(where or ["these bounds"]), "."],
                    list(self._reason(step)),
                )
                continue
            opening: list[Inline] = ["For ", *where, ", "] if where else []
            match step.expr:
                case Term(op="sub", args=(x, y)) if term_text(x) == term_text(y):
                    yield Paragraph(
                        [*lead, *opening, f"{'both' if where else 'Both'} sides work out as"]
                    )
                    yield Display(Math(x))
                case _:
                    yield Paragraph([*lead, *opening, f"{'we' if where else 'We'} show that"])
                    yield Display(Math(step.conclusion))
                    yield from self._reason(step)
        if is_numbered:
            labels = listed([self._labels[goal] for goal in self._goals])
            yield Paragraph([f"The statement follows from {labels}."])

    def _cited(self, step: Finding) -> list[Inline]:
        if step in self._labels:
            return [self._labels[step]]
        return [Math(step.conclusion)]

    def _case(self, case: Finding, whole: Finding) -> list[Inline]:
        """One that has no step of its own must say where it holds."""
        known = {str(condition) for condition in whole.where}
        own = [restated(each, ()) for each in case.where if str(each) not in known]
        if case in self._labels or not own:
            return self._cited(case)
        return [*self._cited(case), " (for ", *_range(own), ")"]

    def _reason(self, step: Finding) -> Iterator[Block]:
        if isinstance(step.note, Proof):
            yield from certificate_blocks(step.note, Names(), {})
        elif isinstance(step.note, SignTable):
            yield from by_zeros(step, step.note)
        else:
            yield Paragraph(self._sentence(step))

    def _sentence(self, step: Finding) -> list[Inline]:
        supports = joined(
            [self._cited(support) for support in step.supports if support.signs != ANY]
        )
        match step.method:
            case Method.IDENTITY:
                return [
                    "The left side simplifies to ",
                    Math(Fraction(0)) if 0 in step.signs else "a constant of this sign",
                    ".",
                ]
            case Method.FACTORS if step.supports:
                return self._factorised(step)
            case Method.FACTORS | Method.VALUE:
                return ["It simplifies to a constant, whose sign is computed."]
            case Method.CASES:
                return [
                    "This follows by cases, from ",
                    *joined([self._case(each, step) for each in step.supports]),
                    ".",
                ]
            case Method.MONOTONE | Method.CONCAVE:
                return self._moving(step)
            case Method.SQUARE | Method.LOGARITHM:
                return [f"{_SAME_SIGN[step.method]}, and use ", *supports, "."]
            case Method.PERIOD:
                return ["It is periodic, so one period is enough, and there use ", *supports, "."]
            case Method.BISECTION:
                boxes = counted(step.note if isinstance(step.note, int) else 1, "box", "boxes")
                return [f"Ball arithmetic shows this on {boxes} that cover the range."]
            case Method.EMPTY if not supports:
                return ["These conditions contradict each other."]
        return (
            ["This follows from ", *supports, "."]
            if supports
            else ["This is read off from the signs and bounds of its parts."]
        )

    def _factorised(self, step: Finding) -> list[Inline]:
        """A factor of either sign can only stand in an even power, or beside a factor 0."""
        signed = [self._cited(each) for each in step.supports if each.signs != ANY]
        free = [Math(each.expr) for each in step.supports if each.signs == ANY]
        if any(each.signs == ZERO for each in step.supports):
            free = []
        parts: list[list[Inline]] = [
            ["the signs of the factors are given by ", *joined(signed)]
        ] * bool(signed)
        parts += [[*joined(free), " can only stand in an even power"]] * bool(free)
        return ["Factorise.", *factorised(step, {}), " Here ", *joined(parts), "."]

    def _moving(self, step: Finding) -> list[Inline]:
        note: Any = step.note
        x, function = Math(term_for(note[0])), note[1]
        is_own = (
            str(function) == str(step.expr) or simplified(node("sub", function, step.expr)) == 0
        )
        subject: list[Inline] = (
            ["The left side"]
            if is_own
            else ["Up to a positive factor, the left side is ", Math(function), ". This"]
        )
        if step.method is Method.CONCAVE:
            *ends, bend = map(self._cited, step.supports)
            at_ends = [", where we have ", *joined(ends)] if ends else []
            return [
                *subject,
                " is concave in ",
                x,
                ", as its second derivative has ",
                *bend,
                ". So it is least at an end of the range of ",
                x,
                *at_ends,
                ".",
            ]
        slope, start = step.supports
        way, end = ("falls", "upper") if -1 in slope.signs else ("rises", "lower")
        return [
            *subject,
            f" {way} with ",
            x,
            ", by the sign of its derivative: ",
            *self._cited(slope),
            f". At the {end} end of the range of ",
            x,
            ", its value or limit is ",
            *(
                [Math(start.expr)]
                if isinstance(start.expr, Fraction)
                else ["given by ", *self._cited(start)]
            ),
            ".",
        ]


def _range(bounds: Sequence[Term]) -> list[Inline]:
    """A lower and an upper bound on one variable make a chain."""
    texts: dict[Term, str] = {}
    for bound in sorted(bounds, key=lambda bound: ">" not in bound.op):
        lower = [
            b for b in texts if ">" in b.op and b.args[0] is bound.args[0] and texts[b] == str(b)
        ]
        if lower and "<" in bound.op:
            texts[lower[0]] = f"{term_text(lower[0].args[1])} {MIRRORED[lower[0].op]} {bound}"
        else:
            texts[bound] = str(bound)
    return joined([Math(text) for text in texts.values()])
