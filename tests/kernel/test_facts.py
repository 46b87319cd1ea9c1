"""Every fact that the kernel grants is true of finite laws, whatever the statement."""

from fractions import Fraction
from math import prod
from random import Random

import pytest

from exactrisk.kernel.facts import Reason, System
from exactrisk.kernel.language import Outside, side_conditions
from exactrisk.kernel.polynomial import Either, constant, unknown
from exactrisk.terms.term import RELATIONS, Term, node
from tests.kernel.statements import S, a, b, f1, f2, f3, integral, n, t

ROOT = node("sqrt", f1 * f2)
NUMBERS = [
    integral(ROOT, node(">", a * f1, b * f2)) + integral(f1, S),
    integral(t * node("min", a * f1, b * f2, f3)) * integral(ROOT),
    integral(node("abs", f1 - a * f2), node("or", S, node("=", f1, f2))),
    integral((node("sqrt", f1) - a * node("sqrt", f3)) ** 2, node("!=", f1, 2 * f3)),
    integral((1 - t) * f2 / (1 + a * a), node("<=", f1, integral(f2, S) * f2)),
    integral(node("sqrt", 4 * f1 * f2), node(">=", ROOT, a * f1)) + integral(f2, node("<", f1, 0)),
    integral(node("max", node("min", f1, f2), -f3), node("not", node(">=", 2 * f2, 2 * f1))),
    node("max", a, node("abs", b), 1) + node("sqrt", a * a) ** 3 + (1 + b * b) ** -2,
    node("abs", a / 2) ** node("abs", n) + node("max", n, 0),
]
OPERATIONS = {
    "add": lambda *xs: sum(xs),
    "mul": lambda *xs: prod(xs),
    "sub": lambda x, y: x - y,
    "div": lambda x, y: x / y,
    "neg": lambda x: -x,
    "pow": lambda x, k: x ** int(k),
    "and": lambda *xs: all(xs),
    "or": lambda *xs: any(xs),
    "not": lambda x: not x,
    "min": min,
    "max": max,
    "abs": abs,
    **RELATIONS,
}


def exact_root(x):
    root = Fraction(float(x) ** 0.5).limit_denominator(1000)
    assert root * root == x
    return root


def value(term, points, here):
    if not isinstance(term, Term):
        return term
    if term.op == "variable":
        return here[term]
    if term.op == "integral":
        inside = (point for point in points if value(term.args[1], points, point))
        return sum(value(term.args[0], points, point) for point in inside)
    args = [value(arg, points, here) for arg in term.args]
    return exact_root(*args) if term.op == "sqrt" else OPERATIONS[term.op](*args)


def random_points(random):
    """Four points at which every mass is a square, so that all affinities are rational."""
    shapes = [(1, 0, 0, 0), (1, 1, 1, 1), (1, 2, 2, 0), (3, 4, 0, 0), (1, 2, 2, 4), (1, 1, 3, 5)]
    reals = {x: Fraction(random.randint(-2, 4), 2) for x in (a, b)} | {n: random.randint(-2, 2)}
    points = [
        {**reals, S: random.random() < 0.5, t: Fraction(random.randint(0, 3), 3)} for _ in range(4)
    ]
    for f in (f1, f2, f3):
        roots = random.sample(random.choice(shapes), 4)
        for point, root in zip(points, roots, strict=True):
            point[f] = Fraction(root * root, sum(each * each for each in roots))
    return points


def holds(clause, values):
    if isinstance(clause, Either):
        return any(all(holds(each, values) for each in option) for option in clause.options)
    terms = clause.polynomial.terms
    return RELATIONS[clause.relation](sum(c * prod(values[x] for x in m) for m, c in terms), 0)


@pytest.mark.parametrize("number", NUMBERS, ids=str)
def test_the_facts_hold_of_finite_laws_and_the_denial_only_where_the_claim_fails(number):
    random, claim = Random(1), node("and", node("<=", number, 1), node("!=", n, 1))
    system = System({}, claim)
    weights = [unknown(0) - constant(k) for k in range(len(system.rooted))]
    chords = [system.chord(cell, weights) for cell in range(len(system.cells))]
    for _ in range(25):
        points = random_points(random)
        values = [None if x.is_pointwise else value(x, points, points[0]) for x in system.unknowns]
        assert all(holds(chord, values) for chord in chords)
        for fact in system.facts:
            expected = fact.reason is not Reason.DENIAL or not value(claim, points, points[0])
            assert all(holds(clause, values) for clause in fact.formula) == expected, fact


def test_the_numbers_above_call_on_every_reason_that_needs_no_premise():
    reasons = {fact.reason for x in NUMBERS for fact in System({}, node("<=", x, 1)).facts}
    assert set(Reason) - reasons == {Reason.ASSUMPTION, Reason.EARLIER, Reason.LEMMA}


@pytest.mark.parametrize(
    "number",
    [
        integral(f1, node(">=", f1, Fraction(1, 2))),
        integral(f1 * f2),
        integral(node("sqrt", f1)),
        integral(a),
        integral(t),
        integral(t * t * f1),
        integral(node("min", t * f1, f2)),
        integral(f1, node(">", t * f1, f2)),
        integral(node("sqrt", t * f1 * f2)),
        integral(node("sqrt", f1 * (f1 + f2))),
        integral(f1 * f1 / f2),
        integral(f1, node(">", a, 0)),
        node("exp", a),
        a ** Fraction(1, 3),
        a**b,
        f1,
    ],
    ids=str,
)
def test_what_is_not_linear_in_the_densities_or_not_algebraic_is_refused(number):
    with pytest.raises(Outside, match="outside the language"):
        System({}, node(">=", number, 0))


def test_side_conditions_come_from_the_term_as_written():
    number = node("sqrt", a - 2) ** 2 / (b / b) + integral(node("sqrt", a * f1 * f2)) / 2
    assert list(map(str, side_conditions(number))) == ["a - 2 >= 0", "b != 0", "b/b != 0", "a >= 0"]


def test_a_region_is_cut_only_where_an_integrand_needs_it():
    system = System({}, node(">=", integral(node("max", f1, f2, f3), S), 0))
    assert len(system.cells) == 5
