import random
import subprocess
import sys
from fractions import Fraction

import pytest

AKAIKE = ("0.2 0.2 0.6", "0.1 0.4 0.5")


def test_solve(run):
    assert run("solve", *AKAIKE) == (
        0,
        "rules          minimax risk\n"
        "ratio          3/5    0.6       decide F1 on {1, 3}\n"
        "deterministic  1/2    0.5       decide F1 on {3}\n"
        "randomised     23/55  0.418182  decide F1 on {1}, and on 3 with probability 7/11\n"
        "least favourable prior: 5/11 on F1, 6/11 on F2\n",
        "",
    )


def test_solve_as_json(run):
    found = run("solve", *AKAIKE, "--json", "-n", "3", "--prior", "50%", "--size", "0,1").json
    risks = {rules: entry["risk"] for rules, entry in found["minimax"].items()}
    assert found["format"] == 1
    assert risks == {"ratio": "87/250", "deterministic": "17/50", "randomised": "461/1375"}
    assert found["bayes"]["prior"] == ["1/2", "1/2"]
    assert found["neyman_pearson"]["randomised"]["size"] == "1/10"


def test_solve_three_laws_from_a_file(run, tmp_path):
    (tmp_path / "laws.csv").write_text("F1,0.5,0.3,0.2\nF2,0.2,0.5,0.3\nF3,0.1,0.2,0.7\n")
    found = run("solve", tmp_path / "laws.csv", "--prior", "1/3 1/3 1/3")
    assert "3 laws (F1, F2, F3), a row for each" in found.out
    assert "193/410" in found.out
    assert "13/30" in found.out


def test_solve_gives_advice_that_a_command_line_can_follow(run, tmp_path):
    (path := tmp_path / "laws.csv").write_text("o,a,b\nunit,p,p\nA,0.2,0.1\nB,0.8,0.9\n")
    assert '--rows "3-" leaves out this row' in run("solve", path).err
    assert "2 laws (a, b)" in run("solve", path, "--rows", "3-", "--header", "1").out


def test_all_subsets(run):
    subsets = run("solve", *AKAIKE, "--all-subsets", "--json").json["subsets"]
    assert len(subsets) == 8
    assert sum(entry["ratio"] for entry in subsets) == 4
    assert [entry["risks"] for entry in subsets if entry["optimum"]] == [["2/5", "1/2"]]
    lines = run("solve", *AKAIKE, "--all-subsets").out.splitlines()
    assert [line.split()[-5:] for line in lines if "optimum" in line] == [
        ["{3}", "2/5", "1/2", "1/2", "optimum"]
    ]


def test_solve_imports_no_heavy_library():
    program = (
        "import sys; from exactrisk.cli.main import exit_code;"
        f"sys.argv[1:] = ['solve', *{AKAIKE}]; exit_code();"
        "sys.exit(bool({'sympy', 'numpy', 'lark', 'z3', 'rich'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["solve", "0.333 0.333 0.333", "1 0 0"], "F1: the masses sum to 999/1000"),
        (["solve", "0.5 0.5", "-0.2 1.2"], "F2: mass 1 must be non-negative"),
        (["solve", "0.5 0.5", "1 0 0"], "equally long"),
        (["solve", "0.5", "0.5", "0.2", "0.8"], "quotes"),
        (["solve", "0.5 0.5"], "two laws"),
        (["solve", "missing.csv"], "missing.csv: cannot be read"),
        (["solve", *AKAIKE, "-n", "0"], "at least 1"),
        (["solve", *AKAIKE, "--prior", "2"], "between 0 and 1"),
        (["eval", "2p"], "<expression>:1:2: multiplication"),
        (["eval", "9^9^9"], "limit"),
        (["check", "missing.claims"], "missing.claims: cannot be read"),
    ],
)
def test_bad_input_gets_one_message(run, arguments, cause):
    found = run(*arguments)
    assert (found.code, found.out, found.err.count("\n")) == (2, "", 1)
    assert cause in found.err


def test_eval(run):
    assert run("eval", "-1/2 + 1/3").out == "-1/6 (about -0.166666666666667)\n"
    assert run("eval", "1/3", "--json").json["exact"] == "1/3"
    root = run("eval", "sqrt(2)", "--digits", "50", "--json").json
    lower, upper = Fraction(root["lower"]), Fraction(root["upper"])
    assert root["exact"] is None
    assert lower**2 < 2 < upper**2
    assert upper - lower < Fraction(1, 10**50)
    assert len(run("eval", "3^20000", "--full").out) == 9543 + 1
    assert run("eval", "pi < 3").code == 1


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("claim: 1 = 1\nclaim expect false: 1 = 2", 0),
        ("claim: 1 = 2\nclaim: minimax(problem([1], [1]), rules='ratio').rule = {2 - 1}", 1),
        ("claim expect false: 1 = 1", 1),
        ("claim: 1 = 2\nclaim: 1/0 = 1", 2),
    ],
)
def test_exit_codes(run, tmp_path, text, code):
    (tmp_path / "a.claims").write_text(text)
    assert run("check", tmp_path).code == code


def test_check_as_json_and_as_text(run, tmp_path):
    path = tmp_path / "a.claims"
    path.write_text('\nclaim "[p, q] \x1b[2J" expect false: Phi(0) = 0.4')
    (claim,) = run("check", path, "--json").json["claims"]
    assert claim == {
        "file": str(path),
        "line": 2,
        "label": "[p, q] \x1b[2J",
        "verdict": "refuted",
        "expected": "refuted",
        "basis": "exact",
        "detail": "Phi(0) is 1/2 (0.5), not 0.4",
        "statement": "Phi(0) = 0.4",
    }
    assert "[p, q] \\x1b[2J" in run("check", path).out


def test_a_search_that_runs_out_of_time_gives_bounds_that_may_decide(run, tmp_path):
    rng = random.Random(5)
    first = [10**30 + rng.randrange(10**29) for _ in range(150)]
    (tmp_path / "a.claims").write_text(
        f'let best = minimax(problem(counts({first}), counts({first})), "deterministic").risk\n'
        "claim: 1/2 <= best < 0.51\nclaim: best = 0.4\n"
        f"claim: best = {(sum(first) + 1) // 2}/{sum(first)}"
    )
    found = run("check", tmp_path, "--time-limit", "3", "--json")
    verdicts = [(claim["verdict"], claim["basis"]) for claim in found.json["claims"]]
    assert verdicts == [("proved", "search"), ("refuted", "search"), ("undecided", None)]
    assert "between 0.5" in found.json["claims"][2]["detail"]
    assert found.code == 1
