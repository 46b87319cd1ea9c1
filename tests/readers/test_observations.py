import pytest

from exactrisk.exact.errors import InputError
from exactrisk.readers.observations import read_data


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ('"x" "y"\n"1" 0.5 0.7\n"2" 0.6 0.8\n', "x", "more cells than the header"),
        ("id,x\n1,1\n2,2,500\n3,4\n", "x", "more cells than the header"),
        ("x\n<0.5\n1\n2\n", None, '"<0.5" is not a number'),
        ("x\n1\n2\ninf\n", None, '"inf" is not a number'),
        ("x\n1\n2\n3.O\n", "x", '"3.O" is not a number'),
    ],
)
def test_no_observation_is_lost_or_taken_from_another_column(tmp_path, text, column, cause):
    (file := tmp_path / "data.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_data(file, column)
