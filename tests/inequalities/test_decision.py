from fractions import Fraction

import pytest

from exactrisk.inequalities.bisection import bisected
from exactrisk.inequalities.decision import decide, regions_of
from exactrisk.inequalities.findings import Method
from exactrisk.kernel.signs import POSITIVE
from tests.numbers.terms import term


def test_the_argument_is_kept_as_steps():
    truth = decide(term("log(x) <= x - 1"), [term("x > 0")])
    [step] = truth.witness.steps
    assert truth.detail == "by Rolle's theorem"
    assert [(cell.left, next(iter(cell.signs.values()))) for cell in step.note.cells] == [
        (0, -1),
        (1, 0),
        (1, -1),
    ]
    assert [quotient.divisor for quotient in step.note.charters[0].quotients] == [1]


def test_each_step_follows_its_supports():
    steps = decide(term("(1 + x)^r >= 1 + r*x"), [term("x > -1"), term("r >= 1")]).witness.steps
    assert Method.MONOTONE in {step.method for step in steps}
    assert all(s in steps[:i] for i, step in enumerate(steps) for s in step.supports)


def test_a_touch_at_a_cube_root_refutes():
    assert decide(term("(x^3 - 2)^2 > 0"), []).detail == "it fails at x = 2^(1/3)"


def test_a_touch_without_closed_form_is_left_open():
    assert decide(term("(exp(x) + x - 3)^2 > 0"), []).holds is None


@pytest.mark.parametrize(("floor", "holds"), [("0.9999", True), ("1.0001", False)])
def test_bisection_proves_only_with_room_to_spare(floor, holds):
    """The least value is 1, at (1/3, 1/7)."""
    [region] = regions_of((term("0 <= x <= 1"), term("0 <= y <= 1")))
    bowl = term("exp(x - 1/3) - (x - 1/3) + tanh(y - 1/7)^2") - Fraction(floor)
    assert (bisected(bowl, region, POSITIVE) is not None) is holds
