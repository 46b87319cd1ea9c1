"""`exactrisk derive` and `er.derive`, as a user calls them."""

import re
import sys

import pytest

import exactrisk as er
from exactrisk.cli.main import exit_code
from tests.explain.derivations.kinds import AKAIKE, TEST, words
from tests.render.tex import assert_compiles, assert_typesets

PROBLEM = er.problem([0.2, 0.2, 0.6], [0.1, 0.4, 0.5])


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*args):
        monkeypatch.setattr(sys, "argv", ["exactrisk", *map(str, args)])
        return exit_code(), *capsys.readouterr()

    return run


def test_it_prints(run):
    code, out, _ = run("derive", f"minimax({AKAIKE}).risk")
    assert code == 0
    assert "The minimax risk is 23/55 ~ 0.418182." in out
    assert max(map(len, out.splitlines())) <= 100


def test_an_expression_may_start_with_a_minus(run):
    code, out, _ = run("derive", f"-log(affinity({AKAIKE}))")
    assert code == 0
    assert "~ 0.0284132" in out


def test_check_proves_the_claims_that_it_writes(run, tmp_path):
    out = tmp_path / "steps.claims"
    assert run("derive", f"bayes({AKAIKE}, p)", "--assume", "0 < p < 1/3", "-o", out)[0] == 0
    assert run("check", out, "--jobs", 1)[0] == 0


def test_a_fragment_goes_into_a_paper(run, tmp_path):
    out = tmp_path / "part.tex"
    assert run("derive", TEST, "-o", out, "--fragment")[0] == 0
    packages = "".join(re.findall(r"\\usepackage\S*}", out.read_text().splitlines()[0]))
    assert_compiles(
        rf"\documentclass{{article}}{packages}\begin{{document}}{out.read_text()}\end{{document}}"
    )


@pytest.mark.parametrize(
    ("statement", "code", "verdict"),
    [
        (f"minimax({AKAIKE}).risk < 1/2", 0, "proved"),
        (f"minimax({AKAIKE}).risk ~ 0.4181", 1, "refuted"),
        ("1 = 1  # a remark\n and 1 = 2", 1, "refuted"),
        ("for all 0 < p < 1: p*(1 - p) <= 1/4", 0, "proved"),
        ("for all 0 < p < 1: p*(1 - p) < 1/4", 1, "refuted"),
    ],
)
def test_a_statement_gets_its_verdict(run, statement, code, verdict):
    found, out, _ = run("derive", statement)
    assert found == code
    assert f"This is {verdict}" in out
    assert "is free" not in out


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ([f"bayes({AKAIKE}, x)", "--assume", "0 < x < 1"], "rename the parameter"),
        (["1 + 2"], "no call to derive"),
        (["minimax(problem([0.2, 0.2], [0.5, 0.5]))"], "sum to"),
        ([f"bayes({AKAIKE}, p)"], "unknown name p"),
        ([f"minimax({AKAIKE}).power"], "has no field .power"),
        ([f"minimax({AKAIKE})", "-o", "steps.docx"], ".md or .claims"),
        ([f"minimax({AKAIKE})", "-o", "steps.claims", "--fragment"], "cannot be a fragment"),
        ([f"minimax({AKAIKE})", "--fragment"], "goes with -o"),
    ],
)
def test_bad_input_is_named(run, args, cause):
    code, out, err = run("derive", *args)
    assert (code, out) == (2, "")
    assert cause in err


def test_a_failed_run_leaves_the_old_file(run, tmp_path):
    out = tmp_path / "old.tex"
    out.write_text("old")
    assert run("derive", "minimax(1)", "-o", out)[0] == 2
    assert out.read_text() == "old"


def test_a_result_a_call_and_a_text_give_one_derivation():
    subjects = (er.minimax(PROBLEM),), (er.minimax, PROBLEM), (f"minimax({AKAIKE})",)
    assert len({str(er.derive(*subject)) for subject in subjects}) == 1
    assert "rho^" in str(er.derive(er.sample_size, PROBLEM, 0.1, by="affinity"))


def test_python_values_reach_the_derivation():
    p = er.parameter("p", 0, 1)
    assert "The case 5/11 <= p < 2/3" in words(er.derive(er.bayes(PROBLEM, p)))
    rising = er.density(lambda x: 2 * x, 0, 1)
    derivation = er.derive(er.minimax(er.problem(rising, er.Uniform(0, 1))))
    assert derivation.omitted == []
    assert "(3 - sqrt(5))/2" in words(derivation)


@pytest.mark.parametrize(
    ("args", "keywords", "cause"),
    [
        ([er.affinity(PROBLEM)], {}, "as in derive\\(affinity, P\\)"),
        ([er.problem, [1], [1]], {}, "problem has no derivation"),
        ([er.minimax(PROBLEM)], {"assume": "p > 0"}, "goes with an expression"),
        ([er.minimax(PROBLEM), 1], {}, "go with a function"),
    ],
)
def test_a_wrong_call_is_explained(args, keywords, cause):
    with pytest.raises(er.InputError, match=cause):
        er.derive(*args, **keywords)


@pytest.mark.parametrize("ending", [".tex", ".html", ".md", ".claims"])
def test_it_saves_and_displays(tmp_path, ending):
    derivation = er.derive(er.minimax(PROBLEM))
    derivation.save(tmp_path / f"out{ending}")
    assert "23" in (tmp_path / f"out{ending}").read_text()
    assert r"\gamma" in derivation._repr_markdown_()
    assert r"\documentclass" in derivation.latex(fragment=False)
    assert r"\documentclass" not in derivation.latex()


def test_the_names_of_outcomes_stay_text():
    names = [r"\input{x}", "<script>", "50% `a` _b\\", 'é "q" o\'clock']
    laws = (er.counts(weights, outcomes=names) for weights in ([1, 2, 3, 4], [4, 1, 1, 2]))
    derivation = er.derive(er.minimax, er.problem(*laws), "deterministic")
    assert derivation.omitted == []
    assert "<script>" not in derivation.html()
    assert_typesets(derivation.document)
