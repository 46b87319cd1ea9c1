"""Polynomials in x whose coefficients are terms, lowest degree first."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce
from itertools import zip_longest
from typing import TypeAlias

from flint import fmpq_poly

from exactrisk.calculus.forms import X, is_rational_function, varies, whole_exponent
from exactrisk.exact.errors import Undecided
from exactrisk.exact.rationals import from_flint, to_flint
from exactrisk.numbers.assumptions import simplified
from exactrisk.numbers.number import from_term
from exactrisk.terms.building import ONE, ZERO, product_of, raised, sum_of
from exactrisk.terms.term import Expr, Term, subterms

Polynomial: TypeAlias = list[Expr]
Quotient: TypeAlias = tuple[Polynomial, Polynomial]

MOST_DEGREE = 200


def as_quotient(function: Expr) -> Quotient | None:
    """The numerator and the denominator, if the function is rational in x."""
    if not is_rational_function(function):
        return None
    found: dict[Expr, Quotient] = {X: ([ZERO, ONE], [ONE])}

    def known(expr: Expr) -> Quotient:
        return found[expr] if varies(expr) else ([expr], [ONE])

    for term in subterms(function, lambda term: not varies(term)):
        if varies(term) and term is not X:
            found[term] = _combined(term, [known(arg) for arg in term.args])
    above, below = known(function)
    return reduced(above), reduced(below)


def as_polynomial(function: Expr) -> Polynomial | None:
    quotient = as_quotient(function)
    if quotient is None or len(quotient[1]) != 1:
        return None
    above, [below] = quotient
    return above if below == ONE else reduced([each / below for each in above])


def _combined(term: Term, args: list[Quotient]) -> Quotient:
    (above, below), *others = args
    match term.op:
        case "neg":
            return times([-ONE], above), below
        case "add":
            return reduce(_sum, args)
        case "sub":
            return _sum(args[0], (times([-ONE], others[0][0]), others[0][1]))
        case "mul":
            return reduce(times, (a for a, _ in args)), reduce(times, (b for _, b in args))
        case "div":
            return times(above, others[0][1]), times(below, others[0][0])
    exponent = whole_exponent(term) or 0
    pair = power(above, abs(exponent)), power(below, abs(exponent))
    return pair if exponent >= 0 else (pair[1], pair[0])


def _sum(left: Quotient, right: Quotient) -> Quotient:
    if left[1] == right[1]:
        return plus(left[0], right[0]), left[1]
    return plus(times(left[0], right[1]), times(right[0], left[1])), times(left[1], right[1])


def _folded(terms: list[Expr], is_sum: bool) -> Expr:
    """A sum or a product, computed at once if it is of rationals."""
    if all(isinstance(term, Fraction) for term in terms):
        return sum(terms, ZERO) if is_sum else reduce(lambda a, b: a * b, terms)
    return sum_of(terms) if is_sum else product_of(terms)


def plus(left: Polynomial, right: Polynomial) -> Polynomial:
    return [_folded([a, b], is_sum=True) for a, b in zip_longest(left, right, fillvalue=ZERO)]


def times(left: Polynomial, right: Polynomial) -> Polynomial:
    if len(left) + len(right) - 2 > MOST_DEGREE:
        raise Undecided(f"polynomials of degree above {MOST_DEGREE} are not supported")
    products: list[list[Expr]] = [[] for _ in range(len(left) + len(right) - 1)]
    for i, a in enumerate(left):
        for j, b in enumerate(right):
            products[i + j].append(_folded([a, b], is_sum=False))
    return [_folded(parts, is_sum=True) for parts in products]


def power(base: Polynomial, exponent: int) -> Polynomial:
    if exponent <= 1:
        return base if exponent else [ONE]
    half = power(base, exponent // 2)
    return times(times(half, half), power(base, exponent % 2))


def reduced(polynomial: Polynomial) -> Polynomial:
    """With its coefficients in normal form, and without the leading ones that this shows are 0."""
    coefficients = [simplified(each) for each in polynomial]
    while coefficients and coefficients[-1] == ZERO:
        coefficients.pop()
    return coefficients


def of_true_degree(polynomial: Polynomial) -> Polynomial:
    """With a leading coefficient that is not 0. With parameters, that may depend on the case."""
    while polynomial and from_term(polynomial[-1]) == 0:
        polynomial = polynomial[:-1]
    return polynomial


def written(polynomial: Polynomial, argument: Expr = X) -> Expr:
    powers = (raised(argument, Fraction(k)) if k else ONE for k in range(len(polynomial)))
    return sum_of([product_of([*pair]) for pair in zip(polynomial, powers, strict=True)][::-1])


def differentiated(polynomial: Polynomial) -> Polynomial:
    return reduced([k * each for k, each in enumerate(polynomial)][1:])


def integrated(polynomial: Polynomial) -> Polynomial:
    return reduced([ZERO, *(each / k for k, each in enumerate(polynomial, 1))])


def shifted(polynomial: Polynomial, origin: Expr, unit: Expr = ONE) -> Polynomial:
    """The polynomial in u, where x = origin + unit*u."""
    result: Polynomial = []
    for each in reversed(polynomial):
        result = plus(times(result, [origin, unit]), [each])
    return reduced(result)


def divided(above: Polynomial, below: Polynomial) -> tuple[Polynomial, Polynomial]:
    """The quotient and the remainder."""
    whole: Polynomial = []
    while len(above) >= len(below):
        part: Polynomial = [ZERO for _ in above[len(below) :]]
        part.append(simplified(above[-1] / below[-1]))
        whole = plus(whole, part)
        above = reduced(plus(above, times([-ONE], times(part, below)))[:-1])
    return reduced(whole), above


def factors(polynomial: Polynomial) -> list[tuple[Polynomial, int]]:
    """Factors and their multiplicities. They are irreducible if the monic form is rational."""
    lead = polynomial[-1]
    monic = reduced([each / lead for each in polynomial])
    rationals = [to_flint(each) for each in monic if isinstance(each, Fraction)]
    if len(rationals) < len(monic):
        zeros = next(k for k, each in enumerate(polynomial) if each != ZERO)
        return [(polynomial[zeros:], 1)] + [([ZERO, ONE], zeros)] * (zeros > 0)
    content, parts = fmpq_poly(rationals).factor()
    found = [([from_flint(each) for each in part.coeffs()], count) for part, count in parts]
    return [([lead * from_flint(content)], 1), *found]  # type: ignore[list-item]
