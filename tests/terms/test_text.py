import random
from fractions import Fraction

from exactrisk.algebra.operations import operate
from exactrisk.exact.errors import Undefined
from exactrisk.numbers.assumptions import IN_FORCE, substitute
from exactrisk.terms.term import Term, fold, node, subterms, variable
from exactrisk.terms.text import term_text
from tests.support import value

X = variable("y")


def random_term(rng, depth):
    if depth == 0:
        return rng.choice([X, X, Fraction(rng.randint(-4, 4), rng.randint(1, 3))])
    op = rng.choice(["add", "sub", "mul", "div", "neg", "pow"])
    if op == "pow":
        return node(op, random_term(rng, depth - 1), rng.randint(-2, 3))
    count = {"neg": 1, "add": 3, "mul": 3}.get(op, 2)
    return Term(op, [random_term(rng, rng.randrange(depth)) for _ in range(count)])


def test_text_reads_back_to_the_same_value():
    rng, checked = random.Random(2), 0
    for _ in range(600):
        term = random_term(rng, 4)
        try:
            expected = value_at(term, Fraction(7, 5))
        except Undefined:
            continue
        assert value(term_text(term).replace("y", "(7/5)")) == expected
        checked += 1
    assert checked > 300


def value_at(term, point):
    return fold(
        term, lambda c: c, lambda t, args: point if t is X else operate(t.op, args, IN_FORCE)
    )


def test_equal_terms_are_one_object_and_nothing_simplifies():
    assert X / X is variable("y") / variable("y")
    assert term_text(X / X) == "y/y"


def test_depth_is_no_limit():
    term = X
    for _ in range(20_000):
        term = term + 1
    assert sum(1 for _ in subterms(term)) == 20_001
    assert substitute(term, {X.data: Fraction(1)}) == 20_001
