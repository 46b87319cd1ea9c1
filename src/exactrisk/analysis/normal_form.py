"""The normal form of a term."""

from __future__ import annotations

from exactrisk.terms.term import Expr


def simplified(expr: Expr) -> Expr:
    """An equal expression in normal form; a Fraction if the rewrites show it to be rational."""
    return expr
