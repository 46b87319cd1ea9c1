"""Wherever a term is defined, so is its normal form, and the two are equal."""

import random
from fractions import Fraction

import pytest

from exactrisk.algebra.facts import NO_FACTS
from exactrisk.algebra.operations import substitute
from exactrisk.algebra.sign import truth_of
from exactrisk.exact.balls import precision
from exactrisk.exact.errors import LimitError, Undecided, Undefined
from exactrisk.functions.catalogue import FUNCTIONS
from exactrisk.inequalities.search import everywhere
from exactrisk.kernel.balls import ball
from exactrisk.terms.term import PI, node, variable

x, y = variable("x"), variable("y")
HALF, ROOT2 = Fraction(1, 2), node("sqrt", 2)
LEAVES = [x, x, y, x - 1, x + 1, 2 * x, x * y, x - y, x * x - 2, PI * x, x + PI / 2, HALF, ROOT2]
POINTS = [*map(Fraction, (0, 1, -1, 2, -2)), HALF, -HALF, Fraction(1, 3), ROOT2, PI / 2]
UNARY = [name for name, each in FUNCTIONS.items() if len(each.parameters) == 1]
FACTS = [(), (node(">=", x, 0),), (node("<=", x, 0),), (node("=", x * x, 2),), (node(">=", x, y),)]


def drawn(dice, depth):
    if not depth:
        return dice.choice(LEAVES)
    a, b = drawn(dice, depth - 1), drawn(dice, dice.randrange(depth))
    if dice.random() < 0.55:
        return node(dice.choice(UNARY), a)
    if dice.random() < 0.25:
        return node("pow", a, dice.choice([2, -1, HALF, 3 * HALF, -HALF, y]))
    return node(dice.choice(["add", "sub", "mul", "div", "min", "choose"]), a, b)


def compared(term, facts, places):
    """At how many of the places the term has a value; its normal form is checked at each."""
    form = everywhere().assuming(*facts).simplified(term)
    count = 0
    for a, b in places:
        at = {x.data: a, y.data: b}
        try:
            if not all(truth_of(substitute(each, at, NO_FACTS)).holds for each in facts):
                continue
            before = substitute(term, at, NO_FACTS)
        except (Undefined, Undecided, LimitError):
            continue
        try:
            after = substitute(form, at, NO_FACTS)
        except (Undecided, LimitError):
            continue
        except Undefined:
            pytest.fail(f"{form} is undefined at x = {a}, y = {b}, but {term} is not ({facts})")
        with precision(200):
            assert ball(before).overlaps(ball(after)), (term, form, facts, a, b)
        count += 1
    return count


@pytest.mark.parametrize("seed", range(3))
def test_a_random_term(seed):
    dice, count = random.Random(seed), 0
    for _ in range(60):
        places = [(a, dice.choice([a, *POINTS])) for a in POINTS]
        count += compared(drawn(dice, dice.choice([2, 2, 3])), dice.choice(FACTS), places)
    assert count > 100


@pytest.mark.parametrize("name", UNARY)
def test_an_argument_that_is_known_to_be_zero(name):
    term = node(name, (x * x - 2) / ROOT2)
    count = compared(term, [node("=", x * x, 2)], [(ROOT2, HALF)])
    assert count == bool(truth_of(FUNCTIONS[name].domain([Fraction(0)])).holds)
