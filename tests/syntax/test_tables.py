import pytest

from exactrisk.exact.errors import InputError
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


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        ("3/2", r"$1\frac{1}{2}$"),
        ("-5/2", r"$-2\,\tfrac12$"),
        ("3/2", "1 1/2"),
        ("1/3", r"$33\frac{1}{3}\%$"),
        ("1/2000", r"$\frac{1}{2}\times10^{-3}$"),
        ("1/2000", r"$\frac{1}{2\times10^3}$"),
        ("50", "1/2×10²"),
    ],
)
def test_a_fraction_is_kept_apart_from_its_whole_part_and_its_scale(value, cell):
    (found,) = verdicts(f"table:\n  v | (v)\n  {value} | {cell}")
    assert found.verdict == "proved"


def test_a_whole_percentage_is_read_as_finely_as_its_column():
    found = verdicts("table:\n  v | (v)\n  0.996 | 100%\n  0.995 | 99.5%")
    assert [each.verdict for each in found] == ["refuted", "proved"]


def test_no_latex_row_is_passed_over():
    start = "table:\n  v & (v) \\\\\n  0.5 & 0.5 \\\\"
    found = verdicts(start + "\n  \\cline{1-2} 0.6 & \\textbf{0.7}")
    assert [each.verdict for each in found] == ["proved", "refuted"]
    with pytest.raises(InputError, match="another row begins here"):
        verdicts(start + " 0.6 & 0.7 \\\\")


def test_a_latex_comment_is_no_row():
    rows = [
        "v & (v) \\\\ % a & b",
        "\\hline % a rule",
        "% 0.1 & 0.2 \\\\",
        "0.5 & 50\\% \\\\ % it's",
    ]
    assert [each.verdict for each in verdicts("\n  ".join(["table:", *rows]))] == ["proved"]
