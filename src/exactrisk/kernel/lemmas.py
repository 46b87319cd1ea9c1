"""The facts that rest on proofs in Coq: stopping at a ratio, and powers with a whole exponent.

To the kernel, a probability of a sequential rule is an unknown real, and these lemmas are all
that it knows of it. Each is stated here and nowhere else in Python. `prove.coq` turns an instance
into a Coq statement, and proves it by the theorem of the same name in its library.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from itertools import permutations
from typing import Any, Literal, TypeAlias

from exactrisk.exact.errors import Undecided
from exactrisk.terms.domains import SideCondition, is_whole
from exactrisk.terms.implicit import Implicit
from exactrisk.terms.term import TRUE, Expr, Term, node, subterms

Final: TypeAlias = Literal["ratio", "minimax"] | None


class Event(StrEnum):
    """How a run of a rule ends."""

    LOW = "stops low"  # at a look, L1 <= lower*L2 and not L1 >= upper*L2: it decides F2
    HIGH = "stops high"  # at a look, L1 >= upper*L2: it decides F1
    LATE_ACCEPT = "accepts at the horizon"  # by the final rule
    LATE_REJECT = "rejects at the horizon"
    UNDECIDED = "is undecided"


@dataclass(frozen=True)
class StoppingRule:
    """`sprt` between the laws of two densities. Without a horizon there is no final rule."""

    f1: Term
    f2: Term
    lower: Expr
    upper: Expr
    horizon: Expr | None
    group: Expr
    start: Expr
    final: Final

    @property
    def events(self) -> tuple[Event, ...]:
        """All the ways in which a run can end."""
        late = (Event.LATE_ACCEPT, Event.LATE_REJECT) if self.final else (Event.UNDECIDED,)
        return (Event.LOW, Event.HIGH, *late)

    @property
    def counts(self) -> dict[str, Expr]:
        """The settings that are whole numbers, by name."""
        horizon = {} if self.horizon is None else {"horizon": self.horizon}
        return {"group": self.group, "start": self.start, **horizon}


@dataclass(frozen=True)
class Chance(Implicit):
    """The probability of an event of a rule, when the observations have the density `law`."""

    event: Event
    law: Term
    f1: Term
    f2: Term
    final: Final

    @classmethod
    def term(cls, rule: StoppingRule, law: Term, event: Event) -> Term:
        """The total masses come first, only so that the densities are among its variables."""
        masses = [node("integral", f, TRUE) for f in (law, rule.f1, rule.f2)]
        args = (*masses, rule.lower, rule.upper, *rule.counts.values())
        return Term("implicit", args, cls(event, law, rule.f1, rule.f2, rule.final))

    def rule(self, args: Sequence[Any]) -> StoppingRule:
        lower, upper, group, start, *horizon = args[3:]
        settings = (lower, upper, horizon[0] if horizon else None, group, start)
        return StoppingRule(self.f1, self.f2, *settings, self.final)

    def ball(self, args: Sequence[Any]) -> Any:
        raise Undecided("a probability of a rule for arbitrary laws has no numerical value")

    def text(self, args: Sequence[str]) -> str:
        rule = self.rule(args)
        shown = [f"{self.f1}, {self.f2}, lower={rule.lower}, upper={rule.upper}"]
        shown += [f"{k}={v}" for k, v in rule.counts.items() if v != "1" or k == "horizon"]
        if rule.horizon is not None and self.final != "ratio":
            shown.append(f'final="{self.final}"' if self.final else "final=none")
        return f"P(sprt({', '.join(shown)}) {self.event} | {self.law})"


def is_chance(term: Term) -> bool:
    return isinstance(term.data, Chance)


@dataclass(frozen=True)
class Instance:
    """What a lemma says of one rule, or of two powers."""

    name: str
    hypotheses: tuple[Term, ...]
    conclusion: Term
    rule: StoppingRule | None = None

    @property
    def condition(self) -> Term:
        """What the kernel may use, once it has proved the side conditions of this very term.

        A hypothesis that is one of those need not be repeated.
        """
        proved = {need.condition for term in subterms(self.conclusion) for need in domain(term)}
        denied = [node("not", each) for each in self.hypotheses if each not in proved]
        return Term("or", [*denied, self.conclusion]) if denied else self.conclusion


def domain(term: Term) -> list[SideCondition]:
    """What a chance needs to be defined; nothing for any other term."""
    if not is_chance(term):
        return []
    rule = term.data.rule(term.args)
    needs = [
        SideCondition(node(">=", rule.lower, 0), "a negative lower threshold"),
        SideCondition(node(">", rule.upper, 0), "an upper threshold that is not positive"),
        SideCondition(node("<=", rule.lower, rule.upper), "thresholds in the wrong order"),
    ]
    for name, count in rule.counts.items():
        if not is_whole(count):
            raise Undecided(f"the {name} is {count}, and only an integer is supported here")
        needs.append(SideCondition(node(">=", count, 1), f"a {name} below 1"))
    return needs


def instances(terms: Iterable[Expr]) -> list[Instance]:
    """Every instance of a lemma for the chances and the powers in the terms."""
    whole = Term("and", list(terms))
    chances = dict.fromkeys(term for term in subterms(whole) if is_chance(term))
    found = list(dict.fromkeys(each for chance in chances for each in _of_rule(chance)))
    said = Term("and", [whole, *(each.conclusion for each in found)])
    powers = [term for term in subterms(said) if term.op == "pow" and not term.is_pointwise]
    powers = [power for power in powers if is_whole(power.args[1])]
    return found + [each for pair in permutations(powers, 2) for each in _of_powers(*pair)]


def _of_rule(chance: Term) -> Iterator[Instance]:
    rule: StoppingRule = chance.data.rule(chance.args)
    lower, upper, n = rule.lower, rule.upper, rule.horizon

    def lemma(name: str, small: Expr | int, large: Expr | int, *hypotheses: Term) -> Instance:
        return Instance(name, hypotheses, node("<=", small, large), rule)

    def under(law: Term) -> dict[Event, Term]:
        return {event: chance.data.term(rule, law, event) for event in rule.events}

    for law in (rule.f1, rule.f2, chance.data.law):
        low, high, *late = chances = list(under(law).values())
        yield from (lemma("chance_nonnegative", 0, each) for each in chances)
        rest = late[0] + late[1] if rule.final else late[0]
        yield Instance("total_chance", (), node("=", low + high + rest, 1), rule)

    p1, p2 = under(rule.f1), under(rule.f2)
    yield lemma("low_stop", p1[Event.LOW], lower * p2[Event.LOW], node(">=", lower, 0))
    yield lemma("high_stop", upper * p2[Event.HIGH], p1[Event.HIGH], node(">", upper, 0))
    rho = node("integral", node("sqrt", rule.f1 * rule.f2), TRUE)
    if n is None:
        goes_on = node(">=", rule.group, 1), node("<", rho, 1)
        yield lemma("stops_under_first", p1[Event.UNDECIDED], 0, *goes_on, node(">", upper, 0))
        yield lemma("stops_under_second", p2[Event.UNDECIDED], 0, *goes_on, node(">", lower, 0))
        return
    rho_n, has_steps = rho**n, node(">=", n, 1)
    accept, reject = Event.LATE_ACCEPT, Event.LATE_REJECT
    if rule.final == "ratio":
        yield lemma("ratio_errors", p1[reject] + p2[accept], rho_n, has_steps)
        yield lemma("ratio_reject", p1[reject], p2[reject])
        yield lemma("ratio_accept", p2[accept], p1[accept])
    elif rule.final == "minimax":
        yield lemma("minimax_error1", p1[reject], rho_n / 2, has_steps)
        yield lemma("minimax_error2", p2[accept], rho_n / 2, has_steps)
    else:
        u1, u2 = p1[Event.UNDECIDED], p2[Event.UNDECIDED]
        yield lemma("undecided_above", lower * u2, u1)
        yield lemma("undecided_below", u1, upper * u2)
        yield lemma("undecided_first", u1**2, upper * rho_n**2, has_steps, node(">", upper, 0))
        yield lemma("undecided_second", lower * u2**2, rho_n**2, has_steps, node(">=", lower, 0))


def _of_powers(small: Term, large: Term) -> Iterator[Instance]:
    (x, n), (y, m) = small.args, large.args
    constants = [exponent for exponent in (n, m) if isinstance(exponent, Fraction)]
    if len(constants) == 2 or any(exponent < 0 for exponent in constants):
        return
    conclusion, not_negative = node("<=", small, large), node(">=", x, 0)
    if n == m:
        yield Instance(
            "power_rises", (not_negative, node("<=", x, y), node(">=", n, 0)), conclusion
        )
    elif x == y:
        ordered = not_negative, node("<=", x, 1), node(">=", m, 0), node("<=", m, n)
        yield Instance("power_falls", ordered, conclusion)
