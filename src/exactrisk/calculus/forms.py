"""Terms in x as functions: their values, and the sums and products that they are made of."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from typing import TypeGuard

from exactrisk.laws.outcomes import OBSERVATION
from exactrisk.numbers.assumptions import simplified
from exactrisk.numbers.number import End, Number, from_term, term_of
from exactrisk.terms.building import HALF, ONE, ZERO, product_of, raised, sum_of
from exactrisk.terms.term import Expr, Term, node, replaced, subterms, variables_of

X = OBSERVATION
MULTIPLIED_OUT = 8  # the highest power of a sum that is expanded

_RATIONAL = ("add", "sub", "mul", "div", "neg", "variable")


def varies(expr: Expr) -> TypeGuard[Term]:
    return X.data in variables_of(expr)


def composed(function: Expr, argument: Expr) -> Expr:
    return replaced(function, {X: argument})


def constant(expr: Expr) -> Number:
    """A term without x as a number in normal form."""
    return from_term(simplified(expr))


def term_at(function: Expr, point: End) -> Expr:
    return composed(function, term_of(point))


def value_at(function: Expr, point: End) -> Number:
    return constant(term_at(function, point))


def sign_of(value: End, origin: End = ZERO) -> int:
    """Of value - origin."""
    return 1 if value > origin else -1 if value < origin else 0


def is_identically_zero(expr: Expr) -> bool:
    """Whether algebra shows it. This is for checking a proposal, so it never raises."""
    return simplified(expr) == ZERO


def whole_exponent(term: Term) -> int | None:
    """k, if the term is a power whose exponent is the integer k."""
    if term.op == "pow" and isinstance(term.args[1], Fraction) and term.args[1].denominator == 1:
        return term.args[1].numerator
    return None


def kernels(function: Expr) -> list[Term]:
    """The outermost parts that vary other than by arithmetic, such as exp(2*x); and a bare x."""

    def is_kernel(term: Term) -> bool:
        return term is X or not (term.op in _RATIONAL or whole_exponent(term) is not None)

    parts = subterms(function, lambda term: not varies(term) or is_kernel(term))
    return [term for term in parts if varies(term) and is_kernel(term)]


def is_elementary(function: Expr) -> bool:
    """Whether it is free of implicit functions of x, such as roots, which no algebra undoes."""
    return not any(term.op == "implicit" and varies(term) for term in subterms(function))


def is_rational_function(function: Expr) -> bool:
    return all(kernel is X for kernel in kernels(function))


def summands(function: Expr) -> list[Expr]:
    """Terms that add up to the function. Products are multiplied out, except rational functions."""
    if not varies(function) or is_rational_function(function):
        return [function]
    match function.op, function.args:
        case "add", parts:
            return [each for part in parts for each in summands(part)]
        case "sub", (left, right):
            return summands(left) + [-each for each in summands(right)]
        case "neg", (inner,):
            return [-each for each in summands(inner)]
        case "div", (above, below):
            return [each / below for each in summands(above)]
        case "mul", parts:
            return [product_of(list(choice)) for choice in product(*map(summands, parts))]
        case "pow", (base, _) if 1 < (times := whole_exponent(function) or 0) <= MULTIPLIED_OUT:
            return summands(node("mul", *[base] * times))
    return [function]


@dataclass
class Product:
    """coefficient * exp(exponent) * the product of base^power, where only the coefficient and
    the powers are free of x."""

    coefficient: Expr = ONE
    exponent: Expr = ZERO
    powers: dict[Term, Expr] = field(default_factory=dict)

    @staticmethod
    def of(function: Expr) -> Product:
        found = Product()
        found._take(function, 1)
        powers = ((base, simplified(power)) for base, power in found.powers.items())
        found.powers = {base: power for base, power in powers if power != ZERO}
        return found

    def _take(self, factor: Expr, times: int) -> None:
        if not varies(factor):
            self.coefficient = product_of([self.coefficient, raised(factor, Fraction(times))])
            return
        match factor.op, factor.args:
            case "mul", parts:
                for part in parts:
                    self._take(part, times)
            case "div", (above, below):
                self._take(above, times)
                self._take(below, -times)
            case "neg", (inner,):
                self._take(-ONE, times)
                self._take(inner, times)
            case "exp", (argument,):
                self.exponent = sum_of([self.exponent, product_of([Fraction(times), argument])])
            case "pow", (base, _) if (power := whole_exponent(factor)) is not None:
                self._take(base, times * power)
            case "pow", (base, power) if varies(power):
                self._take(node("exp", power * node("log", base)), times)
            case "pow", (Term() as base, power):
                self._raise(base, times * power)
            case "sqrt", (Term() as base,):
                self._raise(base, times * HALF)
            case _:
                self._raise(factor, Fraction(times))

    def _raise(self, base: Term, power: Expr) -> None:
        self.powers[base] = self.powers[base] + power if base in self.powers else power

    @property
    def cofactor(self) -> Expr:
        """All but the exponential."""
        return product_of([self.coefficient, *(raised(*pair) for pair in self.powers.items())])


@dataclass(frozen=True)
class LogSum:
    """rest + the sum of weight*log(argument), with weights that are free of x."""

    rest: Expr
    weights: dict[Term, Expr]

    @staticmethod
    def of(function: Expr) -> LogSum:
        rest: list[Expr] = []
        weights: dict[Term, Expr] = {}
        for summand in summands(function):
            part = Product.of(summand)
            match list(part.powers.items()):
                case [(Term(op="log", args=(Term() as argument,)), 1)] if part.exponent == ZERO:
                    weights[argument] = sum_of([weights.get(argument, ZERO), part.coefficient])
                case _:
                    rest.append(summand)
        reduced = ((argument, simplified(weight)) for argument, weight in weights.items())
        return LogSum(sum_of(rest), {g: weight for g, weight in reduced if weight != ZERO})

    def exponential(self) -> Expr:
        factors = [raised(*pair) for pair in self.weights.items()]
        return product_of([node("exp", self.rest), *factors])


def guards(term: Term) -> list[tuple[Expr, tuple[int, ...]]]:
    """What must have which signs for the term's own operation to be smooth."""
    match term.op, term.args:
        case "div", (_, divisor):
            return [(divisor, (-1, 1))]
        case "pow", (base, Fraction(denominator=1) as power):
            return [] if power >= 0 else [(base, (-1, 1))]
        case "pow" | "sqrt" | "log", (argument, *_):
            return [(argument, (1,))]
        case "atanh", (argument,):
            return [(1 - argument**2, (1,))]
    return []


def inner_point(low: End, high: End) -> Number:
    """Some point strictly between two ends."""
    if isinstance(low, float):
        return ZERO if isinstance(high, float) else high - 1
    return low + 1 if isinstance(high, float) else constant(term_of((low + high) / 2))


def lcm_of_denominators(values: list[Fraction]) -> int:
    return math.lcm(*(value.denominator for value in values))
