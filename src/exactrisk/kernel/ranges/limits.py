"""The rules for limits: continuity, a bounded factor beside one that vanishes, and l'Hopital's."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

from exactrisk.functions.catalogue import FUNCTIONS
from exactrisk.kernel.ranges.identities import Expansion
from exactrisk.kernel.ranges.judgements import (
    Deduction,
    Judgement,
    Missing,
    MissingLimit,
    Motion,
    SignFact,
    Tendency,
    insist,
)
from exactrisk.kernel.ranges.moving import check_motion, require_derivative
from exactrisk.kernel.ranges.premises import Premises
from exactrisk.kernel.signs import POSITIVE, ZERO
from exactrisk.terms.term import Expr, Term, node, variables_of
from exactrisk.terms.text import term_text

Value = Expr | float | None  # a limit; None for a term that is only known to stay bounded


def limit(near: Premises, expr: Expr, motion: Motion, value: Value, other: Expr) -> Deduction:
    """A term that is equal to another near the end has the limit that continuity gives that one."""
    limits = _Limits(near, motion)
    near.require(node("sub", expr, other), ZERO)
    return limits.conclusion(expr, limits.of(other), value)


def hopital(near: Premises, expr: Term, motion: Motion, value: Value, slopes: Term) -> Deduction:
    """f/g has the limit of f'/g', if f and g tend to 0, or g to infinity."""
    insist(expr.op == slopes.op == "div", "l'Hopital's rule is for quotients")
    limits = _Limits(near, motion)
    for each in expr, slopes:
        near.require_defined(each)
    for function, slope in zip(expr.args, slopes.args, strict=True):
        require_derivative(near, function, motion.x, slope)
    f, g = expr.args
    if not isinstance(limits.of(g), float):
        insist(all(limits.is_zero(limits.of(each)) for each in (f, g)), "this is not 0/0")
    return limits.conclusion(expr, limits.of(slopes), value)


class _Limits:
    """The limits of defined terms. `near` is what holds for x close to the end."""

    def __init__(self, near: Premises, motion: Motion) -> None:
        check_motion(motion)
        self._near, self._motion, self._x = near, motion, motion.x
        # A limit has no x, and must not rest on hypotheses that are yet to be shown to come true.
        self._fixed = near.restricted(self._is_fixed)
        limits = [each for each in near.judgements if isinstance(each.claim, Tendency)]
        insist(all(each.claim[1] == motion for each in limits), "a limit is taken at another end")
        self._known = {each.claim.expr: each for each in limits}
        self._found: dict[Expr, Value] = {motion.x: motion.end}

    def _is_fixed(self, judgement: Judgement) -> bool:
        return isinstance(judgement.claim, SignFact) and not any(
            fact.has(self._x) for fact in judgement.given
        )

    def conclusion(self, expr: Expr, found: Value, stated: Value) -> Deduction:
        """The limit that was found, in the form that is stated, if one is."""
        stated = found if stated is None else stated
        if found is None or stated is None:
            raise MissingLimit(expr)
        if isinstance(found, float) or isinstance(stated, float):
            insist(found == stated, "a limit is not the one that is stated")
        elif self._x.data in variables_of(stated) or not self.is_zero(node("sub", found, stated)):
            insist(False, "a limit is not the one that is stated")
        moving = [fact for fact in self._near.given if fact.has(self._x)]
        for fact in sorted(moving, key=lambda fact: term_text(fact.expr, 120)):  # as in any run
            self._require_in_the_end(fact)
        fixed = [fact for fact in self._near.given if not fact.has(self._x)]
        return Tendency(expr, self._motion, stated), fixed

    def _require_in_the_end(self, fact: SignFact) -> None:
        """Insist that a hypothesis about x is true close enough to the end."""
        x, end, side = self._motion
        if isinstance(end, float) or fact.expr != node("sub", x, end):
            if fact.expr not in self._known:
                raise MissingLimit(fact.expr, is_hypothesis=True)
            insist(side := self._sign(self._cited(fact.expr)), "a limit of 0 shows no sign")
        insist(side in fact.signs, "a hypothesis is false near the end")

    def _cited(self, expr: Expr) -> Expr | float:
        self._near.use(judgement := self._known[expr])
        assert isinstance(judgement.claim, Tendency)
        return judgement.claim.value

    def is_zero(self, value: Value) -> bool:
        """Whether a limit is 0. Raises Missing if that is not known."""
        if value is None or isinstance(value, float):
            return False
        if 0 not in (signs := self._fixed.signs(value)):
            return False
        if signs == ZERO or Expansion(self._fixed).is_zero(value):
            return True
        raise Missing(value)

    def _sign(self, value: Expr | float) -> int:
        if isinstance(value, float):
            return 1 if value > 0 else -1
        return 0 if self.is_zero(value) else self._fixed.sign(value)

    def of(self, expr: Expr) -> Value:
        if not isinstance(expr, Term) or self._x.data not in expr.variables:
            return expr
        if expr not in self._found:
            self._found[expr] = self._cited(expr) if expr in self._known else self._computed(expr)
        return self._found[expr]

    def _computed(self, term: Term) -> Value:
        if (branch := self._near.branch(term)) is not None:
            return self.of(branch)
        match term.op, term.args:
            case "add", args:
                return self._sum(term, [self.of(arg) for arg in args])
            case "sub", (a, b):
                return self._sum(term, [self.of(a), self.of(node("neg", b))])
            case "neg", (a,):
                return self._product(term, [Fraction(-1), self.of(a)])
            case "mul", args:
                return self._product(term, [self.of(arg) for arg in args])
            case "div", (a, b):
                return self._product(term, [self.of(a), self._power(b, Fraction(-1))])
            case "pow", (a, Fraction() as exponent):
                return self._power(a, exponent)
            case "pow", (a, b):
                self._near.require(a, POSITIVE)
                return self.of(node("exp", b * node("log", a)))
            case op, _ if op in ("min", "max") or (op in FUNCTIONS and not FUNCTIONS[op].jumps):
                return self._of_continuous(term)
        raise MissingLimit(term)

    def _sum(self, term: Term, parts: Sequence[Value]) -> Value:
        if len(infinite := {part for part in parts if isinstance(part, float)}) > 1:
            raise MissingLimit(term)
        return infinite.pop() if infinite else _applied("add", parts)

    def _product(self, term: Term, parts: Sequence[Value]) -> Value:
        if not any(isinstance(part, float) for part in parts):
            is_squeezed = None in parts and any(map(self.is_zero, parts))
            return Fraction(0) if is_squeezed else _applied("mul", parts)
        if side := math.prod(0 if part is None else self._sign(part) for part in parts):
            return side * math.inf
        raise MissingLimit(term)

    def _power(self, base: Expr, exponent: Fraction) -> Value:
        power, value = node("pow", base, exponent), self.of(base)
        if exponent == 0 or value is None:
            return self._if_bounded(power)
        if isinstance(value, float) and exponent < 0:
            return Fraction(0)
        if isinstance(value, float):
            return value if exponent % 2 == 1 else math.inf
        if exponent < 0 and self.is_zero(value):
            return math.inf * (self._near.sign(base) if exponent % 2 == 1 else 1)
        self._fixed.require_defined(found := node("pow", value, exponent))
        return found

    def _of_continuous(self, term: Term) -> Value:
        """A function is continuous on its domain, and declares its limits at the ends of it."""
        values = [self.of(arg) for arg in term.args]
        if len(values) == 1 and term.op in FUNCTIONS and (value := values[0]) is not None:
            function = FUNCTIONS[term.op]
            if isinstance(value, float):
                found = function.limit(value, -self._sign(value))
                return self._if_bounded(term) if found is None else found
            poles = {
                e
                for b in function.branches
                for e, at in zip(b[:2], b[3:], strict=True)
                if isinstance(at, float)
            }
            for pole in sorted(pole for pole in poles if isinstance(pole, Fraction)):
                if self.is_zero(value - pole):
                    found = function.limit(pole, self._near.sign(term.args[0] - pole))
                    return self._if_bounded(term) if found is None else found
        if any(value is None or isinstance(value, float) for value in values):
            return self._if_bounded(term)
        found = _applied(term.op, values)
        assert found is not None
        self._fixed.require_defined(found)
        return found

    def _if_bounded(self, term: Term) -> Value:
        (low, _), (high, _) = self._near.interval(term)
        if isinstance(low, float) or isinstance(high, float):
            raise MissingLimit(term)
        return low if low == high else None


def _applied(op: str, values: Sequence[Value]) -> Term | None:
    """The operation on finite limits; None if one of them is only bounded."""
    terms = [value for value in values if isinstance(value, Term | Fraction)]
    return Term(op, terms) if len(terms) == len(values) else None
