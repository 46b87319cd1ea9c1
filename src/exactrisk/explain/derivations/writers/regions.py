"""What the steps of an optimum ask of its rule, whatever the kind of law."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from exactrisk.decisions.problem import Problem
from exactrisk.decisions.rule import Rule
from exactrisk.explain.document import Prose
from exactrisk.explain.steps import Remark, Step
from exactrisk.explain.templates import Words, applied, compared, formula, sentence
from exactrisk.numbers.number import Number
from exactrisk.terms.term import Expr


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
        """For a threshold rule, the set above the threshold, without the ties or with them."""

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
