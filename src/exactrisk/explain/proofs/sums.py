"""One sum of a certificate as a calculation: an identity, and the sign of each of its terms.

The certificate says that products of known facts and the denial of x >= y add up to 0. With the
denial moved to the other side, that is m*(x - y) = a sum of terms that are not negative.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import prod

from exactrisk.exact.errors import Inconsistent
from exactrisk.explain.document import Block, Chain, Items, Link, Paragraph, joined
from exactrisk.explain.proofs.grounds import Factor, Grounds, Wording
from exactrisk.kernel.certificate import FactProduct, Sum
from exactrisk.kernel.facts import Reason
from exactrisk.kernel.polynomial import ONE, Clause, Constraint, Polynomial, constant, total
from exactrisk.terms.building import minus, product_of, raised, sum_of
from exactrisk.terms.term import Expr, node

MOST_REPEATED_TERMS = 4

_STATED = (Reason.ASSUMPTION, Reason.EARLIER, Reason.LEMMA)


@dataclass(frozen=True)
class Summand:
    """weight * factors * free^2; or, if a factor is 0, weight * free * factors."""

    weight: Fraction
    factors: Sequence[Factor]
    free: Expr = Fraction(1)

    @property
    def relation(self) -> str:
        relations = {factor.relation for factor in self.factors}
        if "=" in relations:
            return "="
        if self.weight <= 0:
            raise Inconsistent("a term has a weight that is not positive")
        return ">" if relations <= {">"} and self.free == 1 else ">="

    @property
    def expr(self) -> Expr:
        powers = Counter(factor.expr for factor in self.factors)
        factors = [raised(base, Fraction(n)) for base, n in powers.items()]
        if self.relation == "=":
            return product_of([self.weight, self.free, *factors])
        return product_of([self.weight, *factors, *[node("pow", self.free, 2)] * (self.free != 1)])

    @property
    def reason(self) -> Wording:
        """The reason for its sign, such as "a > 0 by assumption, and f1 >= a*f2 on S"."""
        groups: list[tuple[Wording, list[Wording]]] = []
        for factor in (each for each in self.factors if each.statement):
            alike = next((said for reason, said in groups if reason == factor.reason), None)
            if alike is None:
                groups.append((factor.reason, [factor.statement]))
            elif factor.statement not in alike:
                alike.append(factor.statement)
        phrases = [[*joined(said), *([" ", *reason] if reason else [])] for reason, said in groups]
        if self.relation != "=" and self.free != 1:
            phrases.append(["a square is not negative"])
        return joined(phrases, ", and ", ", and ")

    @property
    def is_a_fact(self) -> bool:
        """Whether it is, but for its weight, the difference of the sides of a known fact."""
        return len(self.factors) == 1 and bool(self.factors[0].reason) and self.free == 1


class SumIdentity:
    """The identity of a sum, checked. With no `denial`, it is a contradiction: 0 = ... > 0.

    If the sum has the square of the denial, the identity is x^2 - y^2 = ..., where x >= 0.
    """

    def __init__(self, leaf: Sum, denial: Constraint | None, grounds: Grounds) -> None:
        self._grounds = grounds
        once, twice, never = (
            [p for p in leaf.products if p.factors.count(denial) == n] for n in (1, 2, 0)
        )
        self.goal = grounds.sides(-denial.polynomial) if denial and (once or twice) else None
        self._by_squares = bool(twice)
        in_front = list(self._summands(_without(each, denial) for each in once))
        terms = list(self._summands(never))
        unit = sum((each.weight * (each.root.value or 0) ** 2 for each in twice), Fraction(0))
        unit = unit or min((each.weight for each in in_front or terms), default=Fraction(1))
        if not twice and (number := total(_without(p, denial).polynomial for p in once).value):
            unit, in_front = number, [Summand(number, [])]
        multiples = [(m * constant(1 / unit), equation) for m, equation in leaf.multiples]
        shown = [(m, e) for m, e in multiples if grounds.kind(e) in _STATED]
        self._multiplier = _divided(in_front, 2 * unit if twice else unit)
        self._terms = _divided(terms, unit) + [self._zero(*each) for each in shown]
        self._substituted = [pair for pair in multiples if pair not in shown]
        cited = [*(c for each in never for c in each.factors), *(e for _, e in multiples)]
        kinds = {grounds.kind(each) for each in cited}
        self._unfolds = not kinds <= {Reason.ASSUMPTION, Reason.EARLIER, Reason.DEFINITION}
        self._splits = Reason.ADDITIVITY in kinds
        self._check(denial)

    @property
    def relation(self) -> str:
        """The relation of the sum of the terms to 0."""
        return _relation(self._terms)

    @property
    def is_equation(self) -> bool:
        """Whether it shows that the two sides of the goal are equal."""
        return self.relation == "=" and not self._by_squares and _relation(self._multiplier) == ">"

    @property
    def citation(self) -> Wording | None:
        """The whole reason, where the goal is a known fact or needs no calculation."""
        if not self.goal or self._by_squares or self._multiplier_expr != 1:
            return None
        kinds = {self._grounds.kind(equation) for _, equation in self._substituted}
        if not any(term.reason for term in self._terms):
            if not kinds and not any(term.factors for term in self._terms):
                return ["by arithmetic"]
            is_plain = len(self._terms) == 1 and kinds <= {Reason.ADDITIVITY}
            return (
                ["as no integrand in it is negative"]
                if is_plain and self._terms[0].factors and self.goal[1] == 0
                else None
            )
        if (
            kinds
            or len(self._terms) > 1
            or len(self._terms[0].factors) != 1
            or self._terms[0].free != 1
        ):
            return None
        (factor,) = self._terms[0].factors
        return (
            factor.reason
            if factor.reason and factor.expr == minus(*self.goal)
            else ["since ", *self._terms[0].reason]
        )

    def blocks(self) -> Iterator[Block]:
        if self.goal and self.is_equation and not self._terms and self._multiplier_expr == 1:
            yield self._identity(*self.goal)
            return
        names, start, terms = self._grounds.names, self._start, [term.expr for term in self._terms]
        links = self._unfolding(start)
        if self._text(sum_of(terms)) != self._text(start):
            links.append(Link("=", names.sum_math(terms, self._unfolds), self._why_equal()))
        is_cited = len(terms) == 1 and self._terms[0].is_a_fact and not links
        if terms:
            links.append(self._link(self.relation, Fraction(0), []))
        yield Chain(names.math(start), links)
        yield from (
            [Paragraph([*self._terms[0].factors[0].reason, "."])] if is_cited else self._reasons()
        )
        if self.goal and (self._by_squares or self._multiplier_expr != 1):
            yield self._cancelling()

    @property
    def _multiplier_expr(self) -> Expr:
        return sum_of([each.expr for each in self._multiplier])

    @property
    def _start(self) -> Expr:
        if self._by_squares:
            return minus(*(x if x == 0 else node("pow", x, 2) for x in self._roots))
        return product_of([self._multiplier_expr, minus(*self.goal)]) if self.goal else Fraction(0)

    @cached_property
    def _roots(self) -> tuple[Expr, Expr]:
        """x >= 0 and y, whose difference is that of the two sides of the goal."""
        assert self.goal
        ledger, (high, low), x = self._grounds.ledger, self.goal, self._multiplier_expr
        y = ledger.polynomial(minus(x, minus(high, low)))
        roots = x, low if ledger.polynomial(low) == y else self._grounds.merger.written(y)
        ledger.require_equal(minus(*roots), [ledger.polynomial(minus(high, low))])
        return roots

    def _check(self, denial: Constraint | None) -> None:
        for _, equation in self._substituted:
            self._grounds.reason(equation)
        zeros = [m * equation.polynomial for m, equation in self._substituted]
        whole = sum_of([term.expr for term in self._terms])
        self._grounds.ledger.require_equal(minus(self._start, whole), zeros)
        cancels = self._by_squares or _relation(self._multiplier) == ">"
        may_be_equal = denial and denial.relation == ">" and cancels
        if not (self.relation == ">" or may_be_equal):
            raise Inconsistent("a calculation falls short of what it should show")

    def _summands(self, products: Iterable[FactProduct]) -> Iterator[Summand]:
        """Products that differ only in the cell of one integral are merged."""
        grounds = self._grounds
        groups: dict[tuple[FactProduct, object], list[Constraint]] = {}
        for each in products:
            last = next((c for c in reversed(each.factors) if grounds.integrand_of(c)), None)
            key = (_without(each, last), grounds.integrand_of(last) if last else object())
            if last in groups.get(key, ()):
                key = (key[0], object())
            groups.setdefault(key, []).extend([last] if last else [])
        for (rest, _), merged in groups.items():
            factors = [self._factor(constraint) for constraint in rest.factors]
            weight, root = rest.weight * prod(each.scale for each in factors), rest.root
            if root.value is not None:
                weight, root = weight * root.value**2, ONE
            free = grounds.merger.written(-root if all(c < 0 for _, c in root.terms) else root)
            if weight and not merged:
                yield Summand(weight, factors, free)
            for integral in grounds.merged(merged) if weight and merged else ():
                yield Summand(weight * integral.scale, [*factors, integral], free)

    def _factor(self, constraint: Constraint) -> Factor:
        if self._grounds.integrand_of(constraint):
            return next(self._grounds.merged([constraint]))
        return self._grounds.factor(constraint)

    def _zero(self, multiplier: Polynomial, equation: Constraint) -> Summand:
        factor = self._grounds.factor(equation)
        if all(c < 0 for _, c in multiplier.terms):
            opposite = minus(
                *reversed(self._grounds.sides(equation.polynomial * constant(1 / factor.scale)))
            )
            multiplier, factor = -multiplier, replace(factor, expr=opposite)
        return Summand(factor.scale, [factor], self._grounds.merger.written(multiplier))

    def _identity(self, left: Expr, right: Expr) -> Chain:
        """The chain from one side to the other, through the parts of the integrals."""
        ledger = self._grounds.ledger
        middle = self._grounds.merger.written(parts := ledger.on_cells(ledger.polynomial(left)))
        ledger.require_equal(middle, [parts])
        links = self._unfolding(left)
        if self._splits and self._text(middle) not in (self._text(left), self._text(right)):
            links.append(self._link("=", middle, ["written out"]))
        links.append(self._link("=", right, self._why_equal()))
        if self._unfolding(right):
            links.append(Link("=", self._grounds.names.math(right), "by definition"))
        return Chain(self._grounds.names.math(left), links)

    def _text(self, expr: Expr) -> str:
        return self._grounds.names.text(expr, self._unfolds)

    def _link(self, relation: str, expr: Expr, reason: Wording) -> Link:
        return Link(relation, self._grounds.names.math(expr, self._unfolds), reason)

    def _unfolding(self, expr: Expr) -> list[Link]:
        differs = self._text(expr) != self._grounds.names.text(expr)
        return [self._link("=", expr, ["by definition"])] if differs else []

    def _why_equal(self) -> Wording:
        grounds = self._grounds
        equations = dict.fromkeys(equation for _, equation in self._substituted)
        kinds = {grounds.kind(equation) for equation in equations}
        used: list[Wording] = [["total mass 1"]] * (Reason.TOTAL in kinds)
        used += [
            [grounds.names.math(grounds.condition((e,)))] for e in equations if not grounds.kind(e)
        ]
        how = "regrouping the integrals" if self._splits else "rearranging"
        return [how, *([", with ", *joined(used)] if used else [])]

    def _reasons(self) -> Iterator[Block]:
        terms = self._terms
        varying = [term for term in terms if term.factors or term.free != 1]
        if not any(term.reason for term in terms):
            return
        if len(varying) == 1:
            yield Paragraph(["since ", *varying[0].reason, "."])
        elif not any(factor.statement for term in terms for factor in term.factors):
            yield Paragraph(["since no square is negative, and nor is any other factor."])
        elif len(terms) <= MOST_REPEATED_TERMS:
            yield Paragraph(["Term by term:"])
            yield Items([self._signed(each) for each in varying])
        else:
            yield Paragraph(["No term is negative. In order, the reasons are:"])
            yield Items(
                [[*(term.reason or ["no factor is negative"]), "."] for term in terms], True
            )

    def _signed(self, term: Summand) -> Wording:
        if term.is_a_fact:
            return [*term.reason, "."]
        sign = self._grounds.names.math(node(term.relation, term.expr, 0), self._unfolds)
        return [sign, *([", since ", *term.reason] if term.reason else []), "."]

    def _cancelling(self) -> Paragraph:
        names, first = self._grounds.names, self._multiplier[:1]
        relation = ">=" if self._by_squares else _relation(self._multiplier)
        sign = names.math(node(relation, self._multiplier_expr, 0))
        every = Summand(
            Fraction(1), [factor for each in self._multiplier for factor in each.factors]
        )
        why: Wording = [sign, *([", since ", *every.reason] if every.reason else [])]
        if self._multiplier == first and first and first[0].is_a_fact and first[0].weight == 1:
            why = first[0].reason
        if self._by_squares and not first:
            return Paragraph(["As a square is never negative, this one is 0."])
        if self._by_squares:
            return Paragraph(["Now take square roots; here ", *why, "."])
        return Paragraph(["Now cancel the factor in front; here ", *why, "."])


def is_direct(leaf: Sum, denial: Clause) -> bool:
    """Whether the denial occurs only as a factor, or else also as a square that stands alone."""
    if isinstance(denial, Constraint) and denial.relation == "=":
        return False
    higher = (each for each in leaf.products if each.factors.count(denial) > 1)
    return all(each.factors == (denial, denial) and each.root.value for each in higher)


def _relation(terms: Sequence[Summand]) -> str:
    relations = {term.relation for term in terms}
    return next((relation for relation in (">", ">=") if relation in relations), "=")


def _divided(terms: Iterable[Summand], unit: Fraction) -> list[Summand]:
    return [replace(term, weight=term.weight / unit) for term in terms]


def _without(product: FactProduct, factor: Constraint | None) -> FactProduct:
    """The product with one copy of the factor taken out."""
    factors = list(product.factors)
    if factor:
        factors.remove(factor)
    return replace(product, factors=tuple(factors))
