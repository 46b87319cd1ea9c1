"""Sets of possible signs: the currency in which partial knowledge of a term is passed around."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import TypeAlias

from flint import arb

from exactrisk.terms.term import RELATIONS, Expr, Term, node

Signs: TypeAlias = frozenset[int]

NEGATIVE, ZERO, POSITIVE = frozenset([-1]), frozenset([0]), frozenset([1])
NOT_NEGATIVE, NOT_POSITIVE, NOT_ZERO = ZERO | POSITIVE, ZERO | NEGATIVE, NEGATIVE | POSITIVE
ANY = NOT_ZERO | ZERO

# The signs of `left - right` for which each relation holds, and the reverse.
ALLOWED = {name: frozenset(s for s in ANY if test(s, 0)) for name, test in RELATIONS.items()}
RELATION_OF = {signs: name for name, signs in ALLOWED.items()}
LOGIC = ("and", "or", "not", *ALLOWED)  # the operations that make a condition


def product(left: Signs, right: Signs) -> Signs:
    return frozenset(a * b for a in left for b in right)


def opposite(signs: Signs) -> Signs:
    return product(signs, NEGATIVE)


def total(left: Signs, right: Signs) -> Signs:
    """The signs of a sum."""
    if -1 in product(left, right):
        return ANY
    return frozenset(a or b for a in left for b in right)


def of_ball(enclosure: arb) -> Signs:
    excluded = {-1: enclosure >= 0, 0: enclosure > 0 or enclosure < 0, 1: enclosure <= 0}
    return frozenset(sign for sign in ANY if not excluded[sign])


def verdict(condition: Expr, signs_of: Callable[[Term], Signs]) -> bool | None:
    """The truth of a condition, as far as the signs of its differences settle it."""
    match condition:
        case Term(op="not", args=(inner,)):
            holds = verdict(inner, signs_of)
            return None if holds is None else not holds
        case Term(op="and" | "or" as op, args=parts):
            decisive, is_open = op == "or", False
            for part in parts:
                holds = verdict(part, signs_of)
                if holds is decisive:
                    return decisive
                is_open |= holds is None
            return None if is_open else not decisive
        case Term(op=relation, args=(left, right)) if relation in RELATIONS:
            signs, allowed = signs_of(node("sub", left, right)), ALLOWED[relation]
            return True if signs <= allowed else None if signs & allowed else False
    return None


def power_signs(signs: Signs, exponent: Fraction | int) -> Signs:
    """The signs of a power, where it is defined."""
    signs -= (ZERO if exponent < 0 else frozenset()) | (NEGATIVE if exponent % 1 else frozenset())
    return signs if exponent % 2 == 1 else frozenset(map(abs, signs))
