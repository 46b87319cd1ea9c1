"""The list of rules, and the check that some judgements prove a statement."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from exactrisk.exact.balls import trial_precision
from exactrisk.exact.evidence import Evidence
from exactrisk.kernel.certificate import StatedLine
from exactrisk.kernel.ranges import limits, moving, pointwise
from exactrisk.kernel.ranges.judgements import HOLDS, SEAL, Deduction, Judgement, SignFact, insist
from exactrisk.kernel.ranges.premises import Absurd, Premises
from exactrisk.kernel.signs import ANY
from exactrisk.terms.term import FALSE, Term

RULES: dict[str, Callable[..., Deduction]] = {
    rule.__name__: rule
    for rule in (
        *(pointwise.assume, pointwise.read, pointwise.domain, pointwise.equal, pointwise.compare),
        *(pointwise.declared, pointwise.cases, pointwise.instance, pointwise.polynomial),
        *(moving.monotone, moving.concave, moving.descartes, moving.boxes),
        *(limits.limit, limits.hopital),
    )
}


def infer(rule: str, args: Sequence[Any], premises: Sequence[Judgement] = ()) -> Judgement:
    """The judgement that a rule makes. Raises Rejected if a premise is lacking."""
    insist(rule in RULES, f"there is no rule {rule}")
    used: dict[Judgement, None] = {}
    try:
        with Evidence(private=True), trial_precision(64):
            claim, given = RULES[rule](Premises(premises, used, rule in _NEAR), *args)
    except Absurd:
        insist(rule not in _NEAR, "the premises of a limit contradict each other")
        claim, given = SignFact(FALSE, frozenset()), (fact for each in used for fact in each.given)
    kept = (*(each for each in premises if each in used), *(u for u in used if u not in premises))
    return Judgement(frozenset(given), claim, rule, tuple(args), kept, SEAL)


_NEAR = ("limit", "hopital")


class Obligation(NamedTuple):
    """A fact that a proof must show, and the conditions that it may assume."""

    ranges: tuple[Term, ...]
    fact: SignFact


def obligations_of(lines: Sequence[StatedLine]) -> list[Obligation]:
    """Each line is defined where those before it hold; and where all those do, so does the last."""
    found: list[Obligation] = []
    for count, line in enumerate(lines):
        ranges = tuple(earlier.condition for earlier in lines[:count])
        found += (Obligation(ranges, SignFact(need, HOLDS)) for need in line.needs)
        wanted = HOLDS if count == len(lines) - 1 else ANY
        found.append(Obligation(ranges, SignFact(line.condition, wanted)))
    return found


def check(obligations: Sequence[Obligation], judgements: Sequence[Judgement]) -> None:
    """Raises Rejected unless the judgements meet the obligations, one each."""
    insist(len(judgements) == len(obligations), "a part of the statement has no proof")
    for (ranges, (expr, signs)), found in zip(obligations, judgements, strict=True):
        assumed = {SignFact(each, HOLDS) for each in ranges}
        insist(found.given <= assumed, "the proof assumes what the statement does not")
        is_shown = found.fact.expr == expr and found.fact.signs <= signs
        insist(is_shown or found.is_absurd, "the proof shows something else")
