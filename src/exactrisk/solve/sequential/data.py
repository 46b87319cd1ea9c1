"""Running a rule on observations."""

from __future__ import annotations

from typing import Any

from exactrisk.analysis.number import Number, entries, term_of
from exactrisk.model.sequential import Action, Look, Run
from exactrisk.model.steps import Listing
from exactrisk.solve.sequential.rules import SequentialRule, read_sequential_rule


def decide(rule: Any, data: Any) -> Run:
    """Run a rule on observations, in the order in which they arrived.

    `.decision` is "F1", "F2", or "continue" if the data ran out, and `.n` is the number of
    observations taken. Those after a stop are left `.unused`. At the last look, the decision may
    also be "undecided", or "randomise" with a `.chance` of F1.
    """
    rule, values = read_sequential_rule(rule, "decide"), entries(data, "the data")
    looks: list[Look] = []
    decision, chance, n = Action.CONTINUE.value, None, len(values)
    for look in rule.follow(values):
        looks.append(look)
        if look.action is not Action.CONTINUE or look.n == rule.horizon:
            (decision, chance), n = _ending(rule, look.action), look.n
            break
    words = [look.action.value for look in looks]
    if looks and looks[-1].n == n:
        words[-1] = decision
    rows = [[term_of(look.n), _cell(look), word] for look, word in zip(looks, words, strict=True)]
    listing = Listing(
        "Compare each look with the boundaries.", ["n", rule.watched, "decision"], rows
    )
    return Run(decision, n, len(values) - n, chance, looks, [listing])


def _ending(rule: SequentialRule, action: Action) -> tuple[str, Number | None]:
    if action is not Action.CONTINUE:
        return action.value, None
    if rule.toss is None:
        return "undecided", None
    if rule.toss in (0, 1):
        return (Action.ACCEPT if rule.toss else Action.REJECT).value, None
    return "randomise", rule.toss


def _cell(look: Look) -> Any:
    if look.statistic is None:
        return "0/0"
    return str(look.statistic) if isinstance(look.statistic, float) else term_of(look.statistic)
