"""The normal form of a term: a rational function of atoms, reached by listed rewrites."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import cache

from exactrisk.algebra.identities import related
from exactrisk.algebra.polynomials import (
    ONE,
    AtomPolynomial,
    NoForm,
    add_into,
    atoms_of,
    divided,
    single,
    subtract,
)
from exactrisk.algebra.rewrites import Algebra
from exactrisk.algebra.writing import length
from exactrisk.exact.balls import trial_precision
from exactrisk.exact.evidence import Basis, rests_on
from exactrisk.functions.catalogue import FUNCTIONS
from exactrisk.kernel.balls import ball
from exactrisk.kernel.signs import ANY, Signs, of_ball
from exactrisk.terms.term import Expr, Term, node, subterms, variables_of

MOST_REFLECTIONS = 6
_TRANSCENDENTAL = FUNCTIONS.keys() - {"sqrt", "abs", "sign", "floor", "ceil"}


def closed_signs(expr: Expr) -> Signs:
    """The signs that a few balls leave open for a term; all, if it has variables."""
    if variables_of(expr):
        return ANY
    for bits in (64, 512):
        with trial_precision(bits):
            signs = of_ball(ball(expr))
        if len(signs) == 1:
            break
    return signs


def normal_form(expr: Expr, signs_of: Callable[[Term], Signs] = closed_signs) -> Expr:
    """An equal expression in normal form; a Fraction if the rewrites show it to be rational.

    It is equal wherever `expr` is defined and `signs_of` is right. A form that would be too
    large is not built, and `expr` comes back as it is.
    """
    if isinstance(expr, Fraction):
        return expr
    try:
        algebra, form = _polynomial(expr, cache(signs_of))
        reduced = _with_tidy_tails(algebra, form)
    except NoForm:
        return expr
    if _transcendental_parts(reduced) != _transcendental_parts(expr):
        rests_on(Basis.ALGEBRA)
    elif reduced != expr:  # no certificate shows this step
        rests_on(Basis.EXACT)
    return reduced


def is_transcendental(expr: Expr) -> bool:
    return bool(_transcendental_parts(expr))


def _polynomial(expr: Expr, signs_of: Callable[[Term], Signs]) -> tuple[Algebra, AtomPolynomial]:
    algebra = Algebra(signs_of)
    expr = related(expr, algebra)
    form = algebra.form(expr)
    while algebra.base.was_refined:
        algebra.base.was_refined = False
        algebra = Algebra(signs_of, algebra.base)
        form = algebra.form(expr)
    return algebra, form


def _with_tidy_tails(algebra: Algebra, form: AtomPolynomial) -> Expr:
    """Write 1 - Phi(a) as Phi(-a) wherever that is shorter."""
    best = algebra.term(form)
    tails = [atom for atom in atoms_of(form) if isinstance(atom, Term) and atom.op == "Phi"]
    if isinstance(best, Fraction) or len(tails) > MOST_REFLECTIONS:
        return best
    for tail in sorted(tails, key=algebra.writer.key):
        with suppress(NoForm):
            upper = node("Phi", algebra.term(algebra.form(-tail.args[0])))
            reflected = _substituted(algebra, form, tail, subtract(ONE, single(upper)))
            if length(shorter := algebra.term(reflected)) < length(best):
                best, form = shorter, reflected
    return best


def _substituted(
    algebra: Algebra, form: AtomPolynomial, atom: Term, value: AtomPolynomial
) -> AtomPolynomial:
    total: AtomPolynomial = {}
    for powers, coefficient in form.items():
        whole = int(dict(powers).get(atom, 0))
        rest = divided({powers: coefficient}, {atom: whole})
        add_into(total, algebra.times(rest, algebra.power(value, whole)))
    return total


def _transcendental_parts(expr: Expr) -> set[Term]:
    return {
        term
        for term in subterms(expr)
        if term.op in _TRANSCENDENTAL or (term.op == "pow" and isinstance(term.args[1], Term))
    }
