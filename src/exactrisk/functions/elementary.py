"""Roots, exponentials, logarithms, the hyperbolic functions, and those defined by cases."""

from __future__ import annotations

from math import inf

from flint import acb, arb

from exactrisk.exact.rationals import exact_root
from exactrisk.terms.building import ONE, ZERO
from exactrisk.terms.function import (
    EVEN,
    ODD,
    Branch,
    Declaration,
    Spelling,
    X,
    meromorphic,
    values,
)
from exactrisk.terms.term import node


def root_ball(x: arb, degree: int = 2) -> arb:
    """The root of the non-negative part of a ball: the rest is outside the domain."""
    if x > 0 or not x.is_finite():
        return x.sqrt() if degree == 2 else x ** (1 / arb(degree))
    top = x.upper()
    return root_ball(top, degree).union(arb(0)) if top > 0 else arb(0)


SQRT = Declaration(
    "sqrt",
    "The square root of x >= 0.",
    root_ball,
    complex_enclosure=acb.sqrt,
    defined=node(">=", X, 0),
    failure="the square root of a negative number",
    partials=(1 / (2 * node("sqrt", X)),),
    branches=(Branch(ZERO, inf, 1, ZERO, inf),),
    inverse=X**2,
    exact=lambda x: exact_root(x, 2),
    spelling=Spelling(sympy="sqrt", numpy="sqrt", coq="sqrt"),
)
EXP = Declaration(
    "exp",
    "e to the power x.",
    arb.exp,
    complex_enclosure=meromorphic(acb.exp),
    partials=(node("exp", X),),
    branches=(Branch(-inf, inf, 1, ZERO, inf),),
    inverse=node("log", X),
    identities=values("exp", (0, 1)),
    spelling=Spelling(sympy="exp", numpy="exp", coq="exp"),
)
LOG = Declaration(
    "log",
    "The natural logarithm of x > 0.",
    arb.log,
    complex_enclosure=acb.log,
    defined=node(">", X, 0),
    failure="the logarithm of a number that is not positive",
    partials=(1 / X,),
    branches=(Branch(ZERO, inf, 1, -inf, inf),),
    inverse=EXP(X),
    identities=values("log", (1, 0)),
    spelling=Spelling(sympy="log", numpy="log", coq="ln"),
)

SINH = Declaration(
    "sinh",
    "The hyperbolic sine.",
    arb.sinh,
    complex_enclosure=meromorphic(acb.sinh),
    partials=(node("cosh", X),),
    branches=(Branch(-inf, inf, 1, -inf, inf),),
    inverse=LOG(X + SQRT(X**2 + 1)),
    symmetry=ODD,
    definition=(EXP(X) - EXP(-X)) / 2,
    is_unfolded=True,
    identities=values("sinh", (0, 0)),
    spelling=Spelling(sympy="sinh", numpy="sinh", coq="sinh"),
)
COSH = Declaration(
    "cosh",
    "The hyperbolic cosine.",
    arb.cosh,
    complex_enclosure=meromorphic(acb.cosh),
    partials=(SINH(X),),
    branches=(Branch(-inf, ZERO, -1, inf, ONE), Branch(ZERO, inf, 1, ONE, inf)),
    symmetry=EVEN,
    definition=(EXP(X) + EXP(-X)) / 2,
    is_unfolded=True,
    identities=values("cosh", (0, 1)),
    spelling=Spelling(sympy="cosh", numpy="cosh", coq="cosh"),
)
TANH = Declaration(
    "tanh",
    "The hyperbolic tangent.",
    arb.tanh,
    complex_enclosure=meromorphic(acb.tanh),
    partials=(1 - node("tanh", X) ** 2,),
    branches=(Branch(-inf, inf, 1, -ONE, ONE),),
    inverse=node("atanh", X),
    symmetry=ODD,
    definition=1 - 2 / (1 + EXP(2 * X)),
    is_unfolded=True,
    identities=values("tanh", (0, 0)),
    spelling=Spelling(sympy="tanh", numpy="tanh", coq="tanh"),
)
ATANH = Declaration(
    "atanh",
    "The inverse of tanh, for -1 < x < 1.",
    arb.atanh,
    defined=node("and", node("<", -1, X), node("<", X, 1)),
    failure="atanh of a number that is not between -1 and 1",
    smooth=(node(">", 1 - X * X, 0),),
    partials=(1 / (1 - X * X),),
    branches=(Branch(-ONE, ONE, 1, -inf, inf),),
    inverse=TANH(X),
    symmetry=ODD,
    definition=(LOG(1 + X) - LOG(1 - X)) / 2,
    is_unfolded=True,
    identities=values("atanh", (0, 0)),
    spelling=Spelling("artanh", sympy="atanh", numpy="arctanh"),
)

ABS = Declaration(
    "abs",
    "The absolute value.",
    arb.__abs__,
    smooth=(node("!=", X, 0),),
    partials=(X / node("abs", X),),
    branches=(Branch(-inf, ZERO, -1, inf, ZERO), Branch(ZERO, inf, 1, ZERO, inf)),
    spelling=Spelling(sympy="Abs", numpy="abs", coq="Rabs"),
)
SIGN = Declaration(
    "sign",
    "-1, 0 or 1.",
    arb.sgn,
    jumps=True,
    smooth=(node("!=", X, 0),),
    partials=(ZERO,),
    spelling=Spelling("sgn", sympy="sign", numpy="sign"),
)
FLOOR = Declaration(
    "floor",
    "The greatest integer that is at most x.",
    arb.floor,
    jumps=True,
    spelling=Spelling(sympy="floor", numpy="floor"),
)
CEIL = Declaration(
    "ceil",
    "The least integer that is at least x.",
    arb.ceil,
    jumps=True,
    spelling=Spelling(sympy="ceiling", numpy="ceil"),
)
