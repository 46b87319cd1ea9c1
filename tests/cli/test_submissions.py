"""`check` on a folder of students' files."""

import pytest

import exactrisk as er

PROOF = """\
theorem "halves":
  given real x, y
  assume x > 0, y > 0
  have {}
  show x/2 < x
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "late").mkdir()
    files = {"ana": "x > 1", "ben": "2*x > x", "cy": "x >", "late/ana": "1/(x - 1) != 0"}
    for name, step in files.items():
        (tmp_path / f"{name}.claims").write_text(PROOF.format(step))
    (tmp_path / "di.claims").write_bytes(b"")
    return tmp_path


def test_the_output_ends_in_a_row_for_each_file(run, folder):
    done = run("check", folder)
    *above, header, ana, ben, cy, di, late, total = (
        " ".join(x.split()) for x in done.out.splitlines()
    )
    assert header == "file claims as expected failed undecided first failure"
    assert ana == "ana.claims 2 1 1 0 line 4: refuted: halves, step 1"
    assert ben == "ben.claims 2 2 0 0 none"
    assert cy.startswith("cy.claims 0 0 0 0 line 4: error: the line ends too early")
    assert di == "di.claims 0 0 0 0 line 1: error: this file has no claims"
    assert late.startswith("late/ana.claims 1 1 0 0 line 4: error: division by zero at x = 1")
    assert total == "5 claims: 4 proved, 1 refuted; 3 errors in the input"
    assert "4 REFUTED exact halves, step 1" in above
    assert "The proof first fails at step 1, which has an error." in above
    assert not any(line.startswith("5 proved") for line in above)
    assert (done.code, done.err.count("error:")) == (2, 3)


def test_json_has_the_files_and_the_feedback(run, folder):
    found = run("check", folder, "--json", "--needed", "--explain").json
    assert [(each["ok"], each["claims"], bool(each["error"])) for each in found["files"]] == [
        (False, 2, False),
        (True, 2, False),
        (False, 0, True),
        (False, 0, True),
        (False, 1, True),
    ]
    ana, ben, late = found["feedback"]
    assert (ana["first_false"]["statement"], ana["unused"]) == ("x > 1", ["y > 0"])
    assert [each["role"] for each in ben["assumptions"]] == ["needed", "unused"]
    assert (ben["first_failure"], late["faulty_steps"]) == (None, [1])
    assert found["claims"][0]["explanation"].startswith("Counterexample. Take x = ")


def test_in_python_a_broken_file_raises_only_when_it_is_alone(folder):
    report = er.check(folder)
    assert (report.ok, [file.ok for file in report.files].count(True), len(report.errors)) == (
        False,
        1,
        3,
    )
    with pytest.raises(er.InputError, match="ends too early"):
        er.check(folder / "cy.claims")
