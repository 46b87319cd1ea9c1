import exactrisk as er


def test_the_command_prints_what_python_gives(run):
    done = run("exercise", "sprt", "--seed", "-17", "--count", 2, "--solutions")
    assert done.code == 0
    assert done.out.strip() == repr(er.exercise("sprt", -17, 2, solutions=True)).strip()


def test_a_sheet_is_saved_in_the_format_of_its_ending(run, tmp_path):
    assert run("exercise", "bayes", "-o", tmp_path / "a.tex", "--fragment").code == 0
    assert (tmp_path / "a.tex").read_text(encoding="utf-8") == er.exercise("bayes").latex()


def test_bad_input_gets_a_message(run, tmp_path):
    for arguments, message in [
        (["baeys"], "did you mean bayes?"),
        (["bayes", "--count", 201], "at most 200"),
        (["bayes", "--count", -1], "at least 1"),
        (["bayes", "-o", tmp_path / "a.docx"], ".docx"),
        (["bayes", "--fragment"], "goes with -o"),
    ]:
        done = run("exercise", *arguments)
        assert (done.code, done.out) == (2, "") and message in done.err
