"""A rule as sets, whatever the kind of law, and the steps that name it and work out its risks."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from exactrisk.decisions.problem import Problem
from exactrisk.decisions.rule import Rule
from exactrisk.explain.derivations.writers.setting import NAMED_LAWS, action_words
from exactrisk.explain.document import Prose
from exactrisk.explain.steps import Calculation, Definition, Digits, NamedSet, Remark, Step
from exactrisk.explain.templates import (
    Words,
    applied,
    compared,
    formula,
    is_writable,
    product,
    sentence,
    total,
)
from exactrisk.numbers.number import Number
from exactrisk.terms.term import Expr

Naming: TypeAlias = Generator[Step, None, str]  # steps that end in the name of a rule


class RatioSet(NamedTuple):
    """A set on which the first of two actions is taken, and the risks of doing so."""

    points: Expr | None  # the set without its densities, if that can be written briefly
    risks: Sequence[Number]


class Regions(ABC):
    """A rule as sets. Of two actions it may take the first surely, by lot, or not at all."""

    problem: Problem
    rule: Rule

    @property
    @abstractmethod
    def risks(self) -> Sequence[Number]:
        """The risks, as the rule alone gives them."""

    @property
    @abstractmethod
    def chance(self) -> Number | None:
        """The probability of the first action where lots are drawn; None if there are none."""

    @property
    @abstractmethod
    def is_threshold(self) -> bool:
        """Whether it takes the first of two actions where f1/f2 is high, with one lot for ties."""

    @property
    def has_usual_stakes(self) -> bool:
        """Whether there are two laws and two actions, and each law is best served by its own."""
        if not self.problem.is_two_by_two:
            return False
        (l11, l12), (l21, l22) = self.problem.loss
        return bool(l12 > l11 and l21 > l22)

    @property
    def threshold(self) -> Number | float | None:
        """The ratio at the threshold, if the rule itself knows it."""
        return None

    @property
    def takes_ties(self) -> bool:
        """Whether a threshold rule that draws no lots takes the first action on its ties."""
        return True

    @property
    def has_ratio_table(self) -> bool:
        """Whether `ratio_steps` lists the risks of every ratio rule."""
        return False

    @property
    def has_closed_risks(self) -> bool:
        """Whether an equation between its risks can be proved, and not only told by its digits."""
        return True

    @property
    def has_named_cuts(self) -> bool:
        return False

    @abstractmethod
    def side(self, with_ties: bool) -> RatioSet:
        """The set above the threshold of a threshold rule, without the ties or with them."""

    @abstractmethod
    def first_set(self) -> Expr | None:
        """The set that is the whole rule, if there is one that can be written briefly."""

    @abstractmethod
    def whole_rule(self) -> Expr | None:
        """The rule as a user would give it, with no name in it, if that is brief."""

    @abstractmethod
    def risk_formulas(self, law: int) -> list[Any]:
        """The risk with the masses or the distribution function put in."""

    def describing(self, lead: str, backing: Sequence[Expr] = ()) -> Step:
        """A sentence that ends in what the rule does."""
        return described(lead, self.rule, backing)

    def log_sets(self, ratio: Expr) -> list[Expr]:
        """The set {f1 >= ratio*f2} with the log ratio written out, if that is one formula."""
        return []

    def defining_cuts(self) -> Iterator[Step]:
        """Definitions of the names that its sets use."""
        yield from ()

    def cut_values(self) -> Iterator[Step]:
        """The values of those names, to follow a set."""
        yield from ()

    @abstractmethod
    def ratio_steps(self) -> Iterator[Step]:
        """How the likelihood ratio orders the sample points."""

    def posterior_steps(self, prior: Sequence[Number]) -> Iterator[Step]:
        """Which action is best where, under the prior that is called pi1, pi2, ..."""
        yield from self.ratio_steps() if len(prior) == 2 else ()

    def bayes_formula(self, prior: Sequence[Number]) -> list[Any]:
        """The Bayes risk, written out without the help of any rule."""
        return []


def described(lead: Words, rule: Rule, backing: Sequence[Expr] = ()) -> Remark:
    """A sentence that ends in the rule's own description of itself."""
    description = Prose(rule.description())
    return Remark(
        sentence("$1 $2" + "." * (not description.text.endswith(".")), lead, description), backing
    )


def ratio_set(relation: str, ratio: Number | float, name: Any = "k") -> Expr:
    """The points whose f1/f2 stands in this relation to a ratio, which may be infinite."""
    if isinstance(ratio, float):
        return formula("{}" if relation == ">" else "{f2 = 0}")
    return formula("{$1}", compared("f1", relation, applied("mul", name, "f2")))


def risk_name(law: int, rule: str) -> str:
    return f"R{law + 1}({rule})"


def rule_steps(regions: Regions, sets: Sequence[Any] = (), reason: str = "") -> Naming:
    """The steps name the rule: as the set S, of which some forms are given, or else as delta."""
    points = regions.first_set()
    reason = reason or f"The rule is to {action_words(regions.problem, 0)} on"
    yield from regions.defining_cuts()
    if sets and points and not regions.has_closed_risks:
        # Roots that are found apart cannot be proved equal, so this stays a description.
        yield Remark(sentence(f"{reason} `$1`.", formula(sets[0])))
        sets, reason = [], "On the line, that is"
    sets = [*sets, *filter(None, [points])]
    if sets:
        yield NamedSet(reason, "S", sets)
        if not points and regions.has_named_cuts:
            yield regions.describing("That is to")
            if regions.has_closed_risks:
                return "S"
    else:
        yield Definition("delta", "result.rule")
        yield regions.describing("The rule, `delta`, is to")
    yield from regions.cut_values()
    return "S" if sets else "delta"


def risk_steps(regions: Regions, name: str, risks: Sequence[Number]) -> Iterator[Step]:
    if len(risks) > NAMED_LAWS:
        yield Calculation("Its risks are", f"risks(P, {name})", [list(risks)])
        return
    reason = "Its risks are"
    for law, (losses, risk) in enumerate(zip(regions.problem.loss, risks, strict=True)):
        working: list[Any] = [*filter(is_writable, regions.risk_formulas(law)), risk]
        if name != "delta":
            parts = (f"F{law + 1}({name})", f"F{law + 1}(not {name})")
            working.insert(0, total(map(product, losses, parts)))
        if not regions.has_closed_risks:
            working[-1] = Digits(risk)
        yield Calculation(reason, risk_name(law, name), working)
        reason = ""
