"""What a step of a proof asserts, and the ways in which a rule refuses to make one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import InitVar, dataclass
from typing import Any, NamedTuple, TypeAlias

from exactrisk.kernel.check import Rejected
from exactrisk.kernel.signs import NEGATIVE, POSITIVE, Signs
from exactrisk.terms.term import Expr, Term, variables_of
from exactrisk.terms.text import term_text

# A condition counts as the number 1 where it is true, and -1 where it is false.
HOLDS, FAILS = POSITIVE, NEGATIVE
SEAL = object()


class SignFact(NamedTuple):
    """The term is defined, and has one of these signs. With no signs, this is never so."""

    expr: Expr
    signs: Signs

    def has(self, x: Term) -> bool:
        return x.data in variables_of(self.expr)


class Motion(NamedTuple):
    """A real variable on its way to an end, from above (`side` 1) or from below (-1)."""

    x: Term
    end: Expr | float
    side: int


class Tendency(NamedTuple):
    """If the end is defined, the term is defined close to it, and tends to this value."""

    expr: Expr
    motion: Motion
    value: Expr | float


# What a rule concludes, and the hypotheses on which it does.
Deduction: TypeAlias = tuple[SignFact | Tendency, Iterable[SignFact]]


@dataclass(frozen=True, eq=False)
class Judgement:
    """The claim is true at every point at which all that is given is. Only a rule makes one.

    A point gives each variable a real value, a whole one if it is an integer. A term is defined if
    all its arguments are, those of `and` and `or` too, and its side condition holds. But `cases`
    needs only its conditions up to the first that holds, and the value beside that one.
    """

    given: frozenset[SignFact]
    claim: SignFact | Tendency
    rule: str
    args: tuple[Any, ...]
    premises: tuple[Judgement, ...]  # those that the rule looked at
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not SEAL:
            raise TypeError("only a rule of the kernel makes a Judgement")

    @property
    def fact(self) -> SignFact:
        if not isinstance(self.claim, SignFact):
            raise Rejected("a limit stands where a sign is needed")
        return self.claim

    @property
    def is_absurd(self) -> bool:
        """Whether it says that no point has all that is given."""
        return isinstance(self.claim, SignFact) and not self.claim.signs


def in_order_of_use(last: Iterable[Judgement]) -> Iterator[Judgement]:
    """The judgements that some others rest on, each once and after its premises."""
    seen: set[Judgement] = set()
    stack = [(each, False) for each in reversed(list(last))]
    while stack:
        judgement, is_ready = stack.pop()
        if is_ready:
            yield judgement
        elif judgement not in seen:
            seen.add(judgement)
            stack += [(judgement, True), *((p, False) for p in reversed(judgement.premises))]


class Missing(Rejected):
    """A premise is lacking: that a term has these signs or, without any, which sign it has."""

    def __init__(self, expr: Expr, signs: Signs | None = None) -> None:
        self.expr, self.signs = expr, signs

    def __str__(self) -> str:
        return f"a step lacks a premise about {term_text(self.expr, 120)}"


class MissingLimit(Rejected):
    """A premise is lacking: the limit of a term, which continuity does not give."""

    def __init__(self, expr: Expr, is_hypothesis: bool = False) -> None:
        self.expr, self.is_hypothesis = expr, is_hypothesis

    def __str__(self) -> str:
        return f"a step lacks the limit of {term_text(self.expr, 120)}"


class Unequal(Rejected):
    """Two terms do not multiply out to the same."""


def insist(holds: object, otherwise: str) -> None:
    if not holds:
        raise Rejected(otherwise)
