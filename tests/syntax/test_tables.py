import pytest

from tests.support import verdicts

CLEAN = [("refuted", "refuted"), ("proved", "proved"), ("proved", "proved")]


@pytest.mark.parametrize(
    "rows",
    [
        "  p | p/3 | 1 - p\n  0.5 | !0.166 | 0.5\n  0.2 | | 0.80",
        "\tp\tp/3\t1 - p\n\t0.5\t!0.166\t0.5\n\n\t0.2\t\t0.80",
        "  p & p/3 & 1 - p \\\\ \\hline\n  $\\frac{1}{2}$ & !$0.166$ & 50\\% \\\\\n"
        "  \\hline\n  0.2 & -- & $8.0 \\times 10^{-1}$ \\\\",
        "  | p | p/3 | 1 - p |\n  |---|---|---|\n  | ½ | ! 0,166 | .5 | # note\n  | 20% | | 4/5 |",
    ],
)
def test_ways_to_type_a_table(rows):
    found = verdicts(f'table "T":\n{rows}\nclaim: 1 = 1')[:-1]
    assert [(each.verdict, each.expected) for each in found] == CLEAN


@pytest.mark.parametrize(
    ("other_cell", "value", "expected"),
    [
        ("1", "0.4", "proved"),
        ("1.00", "0.004", "proved"),
        ("1.00", "0.006", "refuted"),
        ("1/1", "1e-9", "refuted"),
    ],
)
def test_a_whole_number_is_read_as_finely_as_its_column(other_cell, value, expected):
    found = verdicts(f"table:\n  v | (v)\n  1 | {other_cell}\n  {value} | 0")
    assert [each.verdict for each in found] == ["proved", expected]


def test_inputs_may_be_expressions_and_label_their_cells():
    (found,) = verdicts('table "T":\n  v | len(v)\n  [1, 2] | 2')
    assert (found.verdict, found.line, found.label) == ("proved", 3, "T: len(v) at v = [1, 2]")
