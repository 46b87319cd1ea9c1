"""The circular functions and their inverses."""

from __future__ import annotations

from fractions import Fraction
from math import inf

from flint import acb, arb

from exactrisk.functions.elementary import SQRT
from exactrisk.terms.building import HALF, ONE, ZERO
from exactrisk.terms.function import (
    EVEN,
    ODD,
    Bounds,
    Branch,
    Declaration,
    Identity,
    Spelling,
    X,
    Y,
    meromorphic,
    values,
)
from exactrisk.terms.term import PI, Expr, node

_ROOT2, _ROOT3, _ROOT5 = SQRT(2), SQRT(3), SQRT(5)
# An angle, its sine and its cosine. Symmetry gives the rest of the circle from [0, pi/4].
_ANGLES: list[tuple[Expr, Expr, Expr]] = [
    (ZERO, ZERO, ONE),
    (PI / 2, ONE, ZERO),
    (PI, ZERO, -ONE),
    (3 * PI / 2, -ONE, ZERO),
    (PI / 4, _ROOT2 / 2, _ROOT2 / 2),
    (PI / 5, SQRT(10 - 2 * _ROOT5) / 4, (1 + _ROOT5) / 4),
    (PI / 6, HALF, _ROOT3 / 2),
    (PI / 8, SQRT(2 - _ROOT2) / 2, SQRT(2 + _ROOT2) / 2),
    (PI / 10, (_ROOT5 - 1) / 4, SQRT(10 + 2 * _ROOT5) / 4),
    (PI / 12, _ROOT2 * (_ROOT3 - 1) / 4, _ROOT2 * (_ROOT3 + 1) / 4),
]
_SLOPES: list[tuple[Expr, Expr]] = [
    (ZERO, ZERO),
    (PI / 4, ONE),
    (PI / 6, _ROOT3 / 3),
    (PI / 8, _ROOT2 - 1),
    (PI / 12, 2 - _ROOT3),
]
_STEEP = [(PI / 3, _ROOT3), (3 * PI / 8, _ROOT2 + 1), (5 * PI / 12, 2 + _ROOT3)]
_IS_HALF_TURNS = node("=", X / PI, node("floor", X / PI))
_IS_PRINCIPAL = node("and", node("<=", -PI / 2, X), node("<=", X, PI / 2))

SIN = Declaration(
    "sin",
    "The sine of x radians.",
    arb.sin,
    complex_enclosure=meromorphic(acb.sin),
    partials=(node("cos", X),),
    bounds=(Bounds(-ONE, ONE),),
    symmetry=ODD,
    period=2 * PI,
    identities=(
        *values("sin", *((angle, sine) for angle, sine, _ in _ANGLES)),
        Identity(node("sin", X), ZERO, _IS_HALF_TURNS),
        Identity(node("sin", node("asin", X)), X),
        Identity(node("sin", node("atan", X)), X / SQRT(1 + X**2)),
    ),
    addition=node("sin", X) * node("cos", Y) + node("cos", X) * node("sin", Y),
    square=1 - node("cos", X) ** 2,
    spelling=Spelling(sympy="sin", numpy="sin", coq="sin"),
)
COS = Declaration(
    "cos",
    "The cosine of x radians.",
    arb.cos,
    complex_enclosure=meromorphic(acb.cos),
    partials=(-SIN(X),),
    bounds=(Bounds(-ONE, ONE),),
    symmetry=EVEN,
    period=2 * PI,
    identities=(
        *values("cos", *((angle, cosine) for angle, _, cosine in _ANGLES)),
        Identity(node("cos", X), node("pow", -1, node("floor", X / PI)), _IS_HALF_TURNS),
        Identity(node("cos", node("asin", X)), SQRT(1 - X**2)),
        Identity(node("cos", node("atan", X)), 1 / SQRT(1 + X**2)),
    ),
    addition=node("cos", X) * node("cos", Y) - SIN(X) * SIN(Y),
    square=1 - SIN(X) ** 2,
    spelling=Spelling(sympy="cos", numpy="cos", coq="cos"),
)
TAN = Declaration(
    "tan",
    "The tangent of x radians, where cos(x) is not 0.",
    arb.tan,
    complex_enclosure=meromorphic(acb.tan),
    defined=node("!=", COS(X), 0),
    failure="tan of an odd multiple of pi/2",
    partials=(1 + node("tan", X) ** 2,),
    symmetry=ODD,
    period=PI,
    definition=SIN(X) / COS(X),
    identities=(*values("tan", *_SLOPES, *_STEEP), Identity(node("tan", node("atan", X)), X)),
    spelling=Spelling(sympy="tan", numpy="tan", coq="tan"),
)


def _complex_atan(z: acb, analytic: bool) -> acb:
    is_on_cut = z.real.contains(arb(0)) and not abs(z.imag) < 1
    return acb("nan") if analytic and is_on_cut else z.atan()


def _complex_asin(z: acb, analytic: bool) -> acb:
    is_on_cut = z.imag.contains(arb(0)) and not abs(z.real) < 1
    return acb("nan") if analytic and is_on_cut else z.asin()


ATAN = Declaration(
    "atan",
    "The inverse tangent, between -pi/2 and pi/2.",
    arb.atan,
    complex_enclosure=_complex_atan,
    partials=(1 / (1 + X * X),),
    branches=(Branch(-inf, inf, 1, PI * Fraction(-1, 2), PI * HALF),),
    inverse=TAN(X),
    symmetry=ODD,
    asymptotic=lambda side, length: side * PI / 2 - node("atan", 1 / X),
    identities=(
        *values("atan", *((slope, angle) for angle, slope in _SLOPES)),
        Identity(node("atan", TAN(X)), X, _IS_PRINCIPAL),
        Identity(node("atan", X), PI / 2 - node("atan", 1 / X), node(">", X, 0)),
        Identity(
            node("atan", X),
            PI / 4 - node("atan", (1 - X) / (1 + X)),
            node(">", X, 0),
            is_for_rationals=True,
        ),
    ),
    spelling=Spelling("arctan", sympy="atan", numpy="arctan", coq="atan"),
)
ASIN = Declaration(
    "asin",
    "The inverse sine of -1 <= x <= 1, between -pi/2 and pi/2.",
    arb.asin,
    complex_enclosure=_complex_asin,
    defined=node("and", node("<=", -1, X), node("<=", X, 1)),
    failure="asin of a number that is not between -1 and 1",
    partials=(1 / SQRT(1 - X * X),),
    branches=(Branch(-ONE, ONE, 1, -PI / 2, PI / 2),),
    inverse=SIN(X),
    symmetry=ODD,
    definition=2 * ATAN(X / (1 + SQRT(1 - X * X))),
    identities=(
        *values("asin", (0, 0), (1, PI / 2), *((sine, angle) for angle, sine, _ in _ANGLES[4:])),
        *values("asin", *((cosine, PI / 2 - angle) for angle, _, cosine in _ANGLES[5:])),
        Identity(node("asin", SIN(X)), X, _IS_PRINCIPAL),
        Identity(
            node("asin", SIN(X)),
            PI - X,
            node("and", node("<=", PI / 2, X), node("<=", X, 3 * PI / 2)),
        ),
    ),
    spelling=Spelling("arcsin", sympy="asin", numpy="arcsin", coq="asin"),
)
