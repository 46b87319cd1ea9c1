"""The rules that move a variable, on steps that only an edited certificate would take."""

import math
from fractions import Fraction

import pytest

from exactrisk.exact.errors import Undecided
from exactrisk.kernel.check import Rejected
from exactrisk.kernel.differentiation import derivative
from exactrisk.kernel.ranges.check import infer
from exactrisk.kernel.ranges.judgements import Motion
from exactrisk.kernel.ranges.moving import Track
from exactrisk.kernel.signs import POSITIVE
from exactrisk.terms.term import node
from tests.numbers.terms import term as t

X, O, I = t("x"), Fraction(0), Fraction(1)  # noqa: E741


def sign(text, signs):
    return infer("assume", (t(text), signs))


def far_limit(expr, side):
    """The limit of a term as x tends to side*inf, if x and y have that sign."""
    motion, signs = Motion(X, side * math.inf, -side), frozenset([side])
    premises = [sign("x", signs), sign("y", signs), infer("limit", (X, motion, None, X))]
    return infer("limit", (expr, motion, None, expr), premises)


def test_a_limit_at_one_end_does_not_show_a_term_defined_at_the_other():
    below, above = (far_limit(t("sqrt(x*y)"), side) for side in (-1, 1))
    args = t("0*sqrt(x*y)"), above.claim.motion, None, O
    assert infer("limit", args, [above]).given == sign("y", POSITIVE).given
    with pytest.raises(Rejected, match="another end"):
        infer("limit", args, [below, above])


def test_a_step_that_would_fill_the_memory_is_refused_at_once():
    inside = [infer("assume", fact) for fact in Track(X, Fraction(1, 10**3000), I).bounds]
    with pytest.raises(Rejected, match="halved too often"):
        infer("boxes", (X, ((X, O, I),), (), "1" * 10**6, 64), inside)
    with pytest.raises(Undecided, match="too long"):
        infer("descartes", (X**5000, X), inside)
    shared = X
    for _ in range(60):
        shared += shared
    with pytest.raises(Undecided, match="is not known"):
        derivative(node("gamma_lower", shared, 1), X.data)


def test_a_special_function_is_enclosed_at_a_precision_that_ends():
    args = t("Phi_inverse(2/3) + gamma_lower(1/3, 100)"), (), (), "0", 2**17
    assert infer("boxes", args).fact.signs == POSITIVE
