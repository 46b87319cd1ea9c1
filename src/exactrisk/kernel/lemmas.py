"""The facts that rest on proofs in Coq: stopping at a ratio, and powers with a whole exponent.

To the kernel, a probability of a sequential rule is an unknown real, and these lemmas are all
that it knows of it. Each is stated here and nowhere else in Python. The export to Coq turns an
instance into a statement, and proves it by the theorem of the same name in its library.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from functools import partial
from itertools import permutations
from typing import Any, Literal, TypeAlias

from exactrisk.exact.errors import Undecided
from exactrisk.terms.domains import SideCondition, is_whole
from exactrisk.terms.function import Function
from exactrisk.terms.term import TRUE, Expr, Term, node, replaced, subterms, variable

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
    """A rule that stops once L1/L2 reaches a threshold. Without a horizon it has no final rule."""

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
class Chance(Function):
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


# The letters of the table. P is the chance of an event under any one law, and P1 and P2 are those
# under the rule's two laws, whose affinity is RHO. M and N are whole; a rule's horizon is N.
P, P1, P2 = ({event: variable(f"{p}({event})") for event in Event} for p in ("P", "P1", "P2"))
LOW, HIGH, ACCEPT, REJECT = Event.LOW, Event.HIGH, Event.LATE_ACCEPT, Event.LATE_REJECT
U, U1, U2 = (chances[Event.UNDECIDED] for chances in (P, P1, P2))
LOWER, UPPER, GROUP, RHO, X, Y, M, N = map(variable, ("lower", "upper", "group", "rho", *"xymn"))
lt, le, eq, ge, gt = (partial(node, relation) for relation in ("<", "<=", "=", ">=", ">"))

# A row has what a lemma is for, its name, its conclusion and its hypotheses.
LEMMAS: Sequence[tuple[str, str, *tuple[Term, ...]]] = (
    *(("any law", "chance_nonnegative", le(0, chance)) for chance in P.values()),
    ("any law", "total_chance", eq(P[LOW] + P[HIGH] + (P[ACCEPT] + P[REJECT]), 1)),
    ("any law", "total_chance", eq(P[LOW] + P[HIGH] + U, 1)),
    ("every rule", "low_stop", le(P1[LOW], LOWER * P2[LOW]), ge(LOWER, 0)),
    ("every rule", "high_stop", le(UPPER * P2[HIGH], P1[HIGH]), gt(UPPER, 0)),
    ("no horizon", "stops_under_first", le(U1, 0), ge(GROUP, 1), lt(RHO, 1), gt(UPPER, 0)),
    ("no horizon", "stops_under_second", le(U2, 0), ge(GROUP, 1), lt(RHO, 1), gt(LOWER, 0)),
    ("ratio", "ratio_errors", le(P1[REJECT] + P2[ACCEPT], RHO**N), ge(N, 1)),
    ("ratio", "ratio_reject", le(P1[REJECT], P2[REJECT])),
    ("ratio", "ratio_accept", le(P2[ACCEPT], P1[ACCEPT])),
    ("minimax", "minimax_error1", le(P1[REJECT], RHO**N / 2), ge(N, 1)),
    ("minimax", "minimax_error2", le(P2[ACCEPT], RHO**N / 2), ge(N, 1)),
    ("no final", "undecided_above", le(LOWER * U2, U1)),
    ("no final", "undecided_below", le(U1, UPPER * U2)),
    ("no final", "undecided_first", le(U1**2, UPPER * (RHO**N) ** 2), ge(N, 1), gt(UPPER, 0)),
    ("no final", "undecided_second", le(LOWER * U2**2, (RHO**N) ** 2), ge(N, 1), ge(LOWER, 0)),
    ("one exponent", "power_rises", le(X**N, Y**N), ge(X, 0), le(X, Y), ge(N, 0)),
    ("one base", "power_falls", le(X**N, X**M), ge(X, 0), le(X, 1), ge(M, 0), le(M, N)),
)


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

    def under(law: Term, letters: Mapping[Event, Term]) -> dict[Term, Expr]:
        return {letters[event]: chance.data.term(rule, law, event) for event in rule.events}

    for law in (rule.f1, rule.f2, chance.data.law):
        yield from _filled("any law", under(law, P), rule)
    values = under(rule.f1, P1) | under(rule.f2, P2)
    values |= {LOWER: rule.lower, UPPER: rule.upper, GROUP: rule.group}
    values[RHO] = node("integral", node("sqrt", rule.f1 * rule.f2), TRUE)
    yield from _filled("every rule", values, rule)
    if rule.horizon is None:
        yield from _filled("no horizon", values, rule)
    else:
        yield from _filled(rule.final or "no final", values | {N: rule.horizon}, rule)


def _of_powers(small: Term, large: Term) -> Iterator[Instance]:
    (x, n), (y, m) = small.args, large.args
    constants = [exponent for exponent in (n, m) if isinstance(exponent, Fraction)]
    if len(constants) < 2 and all(exponent >= 0 for exponent in constants) and (n == m or x == y):
        yield from _filled("one exponent" if n == m else "one base", {X: x, Y: y, M: m, N: n})


def _filled(
    subject: str, values: Mapping[Term, Expr], rule: StoppingRule | None = None
) -> Iterator[Instance]:
    """The rows in which each letter has a value, so that none is taken for a user's variable."""
    for row_subject, name, *parts in LEMMAS:
        whole = Term("and", parts)
        if row_subject == subject and whole.variables <= {letter.data for letter in values}:
            filled: Any = replaced(whole, values)
            yield Instance(name, filled.args[1:], filled.args[0], rule)
