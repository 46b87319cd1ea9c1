import random
from fractions import Fraction

import pytest

from exactrisk.exact.errors import InputError
from exactrisk.readers import tables
from exactrisk.readers.law_files import read_laws
from exactrisk.readers.observations import read_data

ODD_LINES = [
    *["", ";;", "Total;7;7", " ;Sum;7", "id;x;y", "# 1;2;3", "-;-;-", "a note", "9;;1", "9;NA;1"],
    *["9;1", "9;1;2;3", '"a\nb";2;3', "9; 1/3 ;2", "9;1,000;2", "\t;4;5", "9;50%;", "summer;1;2"],
]


def reading(path, column):
    try:
        return read_data(path, column)
    except InputError:
        return "refused"


@pytest.mark.parametrize("odd", ODD_LINES)
def test_a_long_file_reads_as_it_does_when_held_whole(tmp_path, monkeypatch, odd):
    draw, path = random.Random(odd), tmp_path / "data.csv"
    for position in (5, 198, 300, 500):
        lines = [f"{k};{draw.randint(-9, 9)},{draw.randint(0, 99)};{k % 2}" for k in range(500)]
        lines.insert(position, odd)
        path.write_text("\n".join(["A title", "id;x;y", *lines]))
        column = draw.choice(["x", "y", 1])
        found = reading(path, column)
        with monkeypatch.context() as patch:
            patch.setattr(tables, "END_ROWS", 10**6)
            assert reading(path, column) == found


def test_a_column_of_data_is_not_held_to_the_limit_on_cells(tmp_path, monkeypatch):
    path = tmp_path / "data.csv"
    path.write_text("id,x\n" + "".join(f"a{k},{k}.5\n" for k in range(1000)) + "Total,500000\n")
    monkeypatch.setattr("exactrisk.readers.sheets.CELLS", 100)
    assert read_data(path, "x") == [k + Fraction(1, 2) for k in range(1000)]


def test_laws_in_very_long_rows(tmp_path):
    path = tmp_path / "laws.csv"
    path.write_text("".join(f"{name}{',0.00005' * 20_000}\n" for name in ("F1", "F2")))
    assert [law.weights for law in read_laws(path).laws] == [[1] * 20_000] * 2
