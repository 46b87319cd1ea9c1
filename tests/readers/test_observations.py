import re
from fractions import Fraction

import pytest

from exactrisk.exact.errors import InputError
from exactrisk.readers.files import read_text
from exactrisk.readers.observations import read_data


@pytest.fixture
def read(tmp_path):
    def read(text, column=None, encoding="utf-8", **options):
        (file := tmp_path / "data.csv").write_bytes(text.encode(encoding))
        return read_data(file, column, **options)

    return read


@pytest.mark.parametrize(
    ("text", "column", "data"),
    [
        ("state,x\nND,1\nNE,2\nSD,3\n", "x", "1 2 3"),
        ("kind,x\npartial,1\ntotal,2\npartial,3\ntotal,4\n", "x", "1 2 3 4"),
        ("kind,x\npartial,1\ntotal,2\ntotal,3\n", "x", "1 2 3"),
        ("id,x\n1,1\n2,2\n3,3\n", "x", "1 2 3"),
        ("kind,x\npartial,1\ntotal,2\nnone,3\n", "x", "1 2 3"),
        ("kind,x\na,1\nb,0\ntotal,1\nc,0\ntotal,1\n", "x", "1 0 1 0 1"),
        ("mark,x\ngood,5\nfair,4\naverage,3\npoor,1\n", "x", "5 4 3 1"),
        ("id,x\na,1\nb,2\nTotal (n=2),3\nSee the text\n", "x", "1 2"),
        ("x\n1\n2\n3\n", None, "1 2 3"),
        ("id,x\n# 1,1\n# 2,2\n", "x", "1 2"),
        ("id,body weight\nrun 1,5\nrun 2,6\n", 2, "5 6"),
        ("id,x\n1,1\n2,2\nTotal,3\n", "x", "1 2"),
        ("id,x\na,1\nb,2\n,3\n", "x", "1 2"),
        ("x,note\n1,\n0,\n4,\n5,Total\n", "x", "1 0 4"),
        ("x,note\n1,\n2,\n3,Total\n", "x", "1 2"),
        ("x,kind\n1,total\n4,partial\n5,total\n", "x", "1 4 5"),
        ("x,mark\n5,good\n3,average\n1,poor\n", "x", "5 3 1"),
        (",id,x\n0,a,1\n1,b,2\n2,Sum,3\n", "x", "1 2"),
        ("id,2024\n1,7\n2,8\n", 2, "7 8"),
        ("id,2024\n1,7\n2,8\n", "2024", "7 8"),
        ("a,7\nb,8\n", 2, "7 8"),
        ('"","x"\n"1",0.5\n"2",1.5\n', "x", "1/2 3/2"),
        ('"","x"\n"1",0.5\n"2",1.5\n', None, "1/2 3/2"),
        ('"x" "y"\n"1" 0.5 7\n"2" 1.5 8\n', "x", "1/2 3/2"),
        (",0\n0,0.5\n1,1.5\n", 1, "1/2 3/2"),
        ("sep=;\n1,5\n2,5\n", 1, "3/2 5/2"),
        ("sep=,\nA title\n1,5\n", None, "1 5"),
        ("id;x\n1;1,200\n2;0,5\n3;1.000,5\n4;1\xa0000\n", "X ", "6/5 1/2 2001/2 1000"),
        ("# Exported: 2024\n# By: Ann\nx\n1\n2\n", None, "1 2"),
        ('A title\n""\nx\n１．５\n', None, "3/2"),
        ("# a b\n1 2 \n3   4\n", "b", "2 4"),
        ("Results of run two\na b\n1 2\n3 4\n", 2, "2 4"),
        ("2024 report\n\nx\n1\n\n2\n  \n\nMeasured twice\n", None, "1 2"),
        ("Run,3\nBy,Ann\n\nid,x,y\n,-,\n1,2,3\nNote: one run\n", 2, "2"),
        ("Rows,2\n\nid,x\na,1\nb,2\n\nSource: lab, 2024\n", "x", "1 2"),
        ("id,x\na,1\n\nb,2\n", "x", "1 2"),
    ],
)
def test_data_as_people_save_them(read, text, column, data):
    assert read(text, column) == list(map(Fraction, data.split()))


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("id,x\n1,1\n2,2,500\n3,4\n", "x", "3:3: this row has more cells than the header"),
        ("x\n<0.5\n1\n2\n", None, '2:1: "<0.5" is not a number'),
        ("12.5*\n11\n12\n", None, '1:1: "12.5*" is not a number'),
        ("x\n12.5*\n11\n12\n", None, '2:1: "12.5*" is not a number'),
        ("x\nND\nND\n0.2\n0.3\nND\n", None, '2:1: "ND" is not a number'),
        ("id,x\na,ND\n\nb,ND\nc,0.2\n", 2, '2:2: "ND" is not a number'),
        ("-\n1\n2\n", None, '1:1: "-" is not a number'),
        ('""\n1\n2\n', None, "1:1: this cell is empty"),
        ("x\nND\n\nND\n1\n", None, '2:1: "ND" is not a number'),
        ("1\n2\n\nn.d.\n", None, '4:1: "n.d." is not a number'),
        ("x\n1\n-\n2\n", None, '3:1: "-" is not a number'),
        ("x\n-\n1\n2\n", None, '2:1: "-" is not a number'),
        ("1\n0\n1\nmissing\n", None, '4:1: "missing" is not a number'),
        ("x\n1\n2\ninf\n", None, '4:1: "inf" is not a number'),
        ("x\n1\n2\n\n3.O\n", "x", '5:1: "3.O" is not a number'),
        ("id,x\na,1\n\nb,lost\n", "x", '4:2: "lost" is not a number'),
        ("id,x\na,1\nb\n", "x", "3:2: this cell is empty"),
        ('x\n1.5\n""\n2.5\n', "x", "3:1: this cell is empty"),
        ("1,,5\n2,,6\n", 2, "1:2: this cell is empty"),
        ("a b c\n1 2 3\n4  6\n7 8 9\n", "b", "3:3: this row has only 2 cells"),
        ("id;x\n1;1.200\n2;950,5\n", "x", "2:2: 1.200 is ambiguous"),
        ("x\n1,5\n", None, "2:1: 1,5 is ambiguous"),
        ("x\n1,5\n2\n3,5\n", 1, "2:1: 1,5 is ambiguous"),
        ('x,note\n1,"5 inch\n2,ok\n3,ok\n', "x", "2:2: a quotation mark"),
        ("id,x\na,1\nb,2\nAverage,1.5\n", "x", '4:1: the row "Average" may be a summary'),
        ("x,note\n2,\n4,\n3,Mean\n", "x", '4:2: the row "Mean" may be a summary'),
        ("id,x\na,1\nb,2\nTotal,4\n", "x", '4:1: the row "Total" may be a summary'),
        ("id,x\na,1\nb,2\nEast Total,3\n" + "c,1\n" * 300, "x", '4:1: the row "East Total" may'),
        ("id,x\na,1\nb,2\nSubtotal,3\nc,4\nSubtotal,4\nd,1\n", "x", '"2-3,5-" to leave it out'),
        ("id,x\na,1\nb,2\nc,2\nMean age,1.67\nSD,0.6\n", "x", '5:1: the row "Mean age" may'),
        ("kind,x\npartial,1\ntotal,2\nnone\n", "x", "4:2: this cell is empty"),
        ("x\n6\n* 7\n", None, '3:1: "* 7" is not a number'),
        ("id,x\na,6\n# b,lost\n", "x", '3:2: "lost" is not a number'),
        ("name,2023,2024\na,1,2\n", 2, "1:1: this row may be the header or data"),
        (",x,y\n0,1,2\n1,3,4\n", 2, "may or may not count the first column"),
        ("x,x\n1,2\n", "x", "a number from 1 to 2"),
    ],
)
def test_no_observation_is_lost_or_taken_from_another_column(read, text, column, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(text, column)


def test_following_the_advice_gives_the_data(read):
    text, rows = "id,x\nno.,kg\n1,1\n2,lost\n3,2\nTotal,3\n", None
    for advised in ("3-", "3,5-"):
        with pytest.raises(InputError, match=f'rows="{advised}" leaves out this row'):
            read(text, "x", rows=rows)
        rows = advised
    assert read(text, "x", rows=rows) == [1, 2]
    assert read(text, "x", rows="5-6") == [2, 3]
    with pytest.raises(InputError, match="header=2 makes it the header"):
        read("A title\nx\n1\n")
    assert read("A title\nx\n1\n", header=2) == [1]
    assert read("name,2023\na,1\n", 2, header=False) == [2023, 1]


def test_words(read):
    assert read("name;result\na;good\n\nb;very bad\n", "result") == ["good", "very bad"]
    assert read("id,result\n1,none\n2,some\n3,total\n", "result") == ["none", "some", "total"]
    assert read("good\n\nbad\n", header=False) == ["good", "bad"]
    with pytest.raises(InputError, match="header=false"):
        read("good\nbad\n")


@pytest.mark.parametrize(
    "options",
    [{"header": 0}, {"header": True}, {"header": 9}]
    + [{"rows": rows} for rows in (2, "0-2", "3-2", "a", "", "9-")],
)
def test_an_option_that_names_no_row_is_refused(read, options):
    with pytest.raises(InputError, match=f"{next(iter(options))}="):
        read("x\n1\n2\n", **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_encodings_of_excel(read, tmp_path, encoding):
    assert read("Größe µm;é\r\n½;1\r\n–1;2\r\n", "größe µm", encoding) == [Fraction(1, 2), -1]
    for text in ("×", "claim: 2×3 = 6 # °, coding: cp1252\n", "x\n½\n¼\n", ""):
        (tmp_path / "a").write_bytes(text.encode(encoding))
        assert read_text(tmp_path / "a") == text
