"""Splitting a region by a condition, and a term that is defined by cases into its pieces."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from exactrisk.algebra.effort import step
from exactrisk.functions.catalogue import FUNCTIONS
from exactrisk.inequalities.region import Region
from exactrisk.kernel.signs import ALLOWED, ANY, POSITIVE
from exactrisk.terms.term import (
    RELATIONS,
    TRUE,
    Expr,
    Kind,
    Term,
    Variable,
    branches,
    node,
    replaced,
    subterms,
    term_for,
)

Piece = tuple[Term, Expr]  # a condition, and the value where it holds


@dataclass(frozen=True, slots=True)
class StandIn(Variable):
    """A variable that stands for a floor, a ceiling or the value of an inverse function."""

    term: Term | None = None


def split(region: Region, condition: Expr, holds: bool = True) -> Iterator[Region]:
    """Regions that together cover the part in which the condition holds, or else fails."""
    match condition:
        case Term(op="not", args=(inner,)):
            yield from split(region, inner, not holds)
        case Term(op="and" | "or" as op, args=parts) if (op == "or") == holds:
            for part in parts:
                yield from split(region, part, holds)
        case Term(op="and" | "or", args=parts):
            regions = [region]
            for part in parts:
                regions = [piece for each in regions for piece in split(each, part, holds)]
            yield from regions
        case Term(op=relation, args=(left, right)) if relation in RELATIONS:
            step()
            difference = region.solved(left - right)
            if (found := pieces(difference, region)) is not None:
                for piece, value in found:
                    yield from split(piece, node(relation, value, 0), holds)
                return
            signs = ALLOWED[relation] if holds else ANY - ALLOWED[relation]
            if not (piece := region.given(difference, signs)).is_void:
                yield piece
        case _:
            yield region


def pieces(expr: Expr, region: Region) -> list[tuple[Region, Expr]] | None:
    """Parts that cover the region, on each of which the term has one definition fewer by cases."""
    # A branch is defined only where it applies, so nothing inside `cases` is split first.
    for term in subterms(expr, lambda term: term.op in ("cases", "integral")):
        if (term.variables or term.op == "cases") and (found := definition(term, region)):
            return [
                (part, replaced(expr, {term: value}))
                for condition, value in found
                for part in split(region, condition)
            ]
    return None


def definition(term: Term, region: Region) -> list[Piece] | None:
    """The pieces of a term whose own operation is defined by cases."""
    match term.op, term.args:
        case "abs", (x,):
            return [(node(">=", x, 0), x), (node("<", x, 0), -x)]
        case "sign", (x,):
            return [(node(r, x, 0), Fraction(s)) for r, s in (("<", -1), ("=", 0), (">", 1))]
        case "min" | "max", (x, *others):
            y = Term(term.op, others) if len(others) > 1 else others[0] if others else x
            wins = node("<=" if term.op == "min" else ">=", x, y)
            return [(wins, x), (node("not", wins), y)]
        case "cases", _:
            (first, value), *later = branches(term)
            rest = Term("cases", term.args[2:]) if later else None
            return [(first, value)] + ([(node("not", first), rest)] if rest else [])
        case "floor" | "ceil", (x,):
            k = term_for(StandIn(repr(term), Kind.INTEGER, 0, term))
            excess = x - k if term.op == "floor" else k - x
            return [(node("and", node(">=", excess, 0), node("<", excess, 1)), k)]
        case op, (x,) if op in FUNCTIONS and (undone := FUNCTIONS[op].undoes):
            z = term_for(StandIn(repr(term), Kind.REAL, 0, term))
            return [(node("=", x, node(undone, z)), z)]
        case "pow", (-1, Term()):
            return [(TRUE, Fraction(1)), (TRUE, Fraction(-1))]
        case "pow", (x, Term() as y) if region.signs(x) != POSITIVE:
            size = node("exp", y * node("log", -x))
            return [
                (node(">", x, 0), node("exp", y * node("log", x))),
                (node("and", node("=", x, 0), node("=", y, 0)), Fraction(1)),
                (node("and", node("=", x, 0), node(">", y, 0)), Fraction(0)),
                (node("<", x, 0), region.algebra.reduced(node("pow", -1, y)) * size),
            ]
    return None
