"""Sums, products and powers that leave out a 0 or a 1, and compute nothing else."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction

from exactrisk.terms.term import Expr, Term, node

ZERO, HALF, ONE = Fraction(0), Fraction(1, 2), Fraction(1)


def sum_of(terms: Iterable[Expr]) -> Expr:
    kept = [term for term in terms if term != ZERO]
    return Term("add", kept) if len(kept) > 1 else kept[0] if kept else ZERO


def minus(x: Expr, y: Expr) -> Expr:
    return x if y == 0 else node("neg", y) if x == 0 else node("sub", x, y)


def product_of(factors: Iterable[Expr]) -> Expr:
    kept = [factor for factor in factors if factor != ONE]
    if ZERO in kept:
        return ZERO
    return Term("mul", kept) if len(kept) > 1 else kept[0] if kept else ONE


def raised(base: Expr, power: Expr) -> Expr:
    return base if power == ONE else node("pow", base, power)


def connected(op: str, conditions: Sequence[Term]) -> Term:
    """The `and` or the `or` of some conditions. One alone stays as it is."""
    return conditions[0] if len(conditions) == 1 else Term(op, conditions)
