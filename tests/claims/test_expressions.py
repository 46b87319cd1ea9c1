import pytest

from exactrisk.claims.expressions import evaluated, settled

TIED = "problem([0.5, 0.5], [0.5, 0.5])"


@pytest.mark.parametrize(
    ("statement", "holds"),
    [
        ("p^2 < p", True),
        ("p < 0", False),
        ("p < 1/2", None),
        (f"is_optimal(minimax({TIED}), bayes({TIED}, 1/2).rule)", None),
    ],
)
def test_a_statement_on_its_own_gets_a_verdict(statement, holds):
    with evaluated(statement, ["0 < p < 1"]) as value:
        assert settled(value).holds is holds


@pytest.mark.parametrize("assumed", ["integer n >= a", "integer a <= n <= 9", "n > a, integer n"])
def test_integer_speaks_of_one_name(assumed):
    for statement, holds in [("n != 1/2", True), ("a != 1/2", None)]:
        with evaluated(statement, [assumed]) as value:
            assert settled(value).holds is holds


def test_a_range_of_a_built_in_name_declares_it_and_a_bound_does_not():
    for assumed, statement in [("0 < e < 1", "e^2 < e"), ("0 < y < e", "log(y) < 1")]:
        with evaluated(statement, [assumed]) as value:
            assert settled(value).holds
