import subprocess
import sys

import exactrisk as er

IN_IPYTHON = r"""
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
import exactrisk as er
A = er.problem([0.2, 0.2, 0.6], [0.1, 0.4, 0.5])
for value in er.minimax(A), er.Phi(-1), er.parameter("rho") ** 2, A, er.minimax(A).rule:
    print(shell.display_formatter.format(value)[0]["text/markdown"])
"""
SOLVING = """
import sys
from exactrisk.cli.main import exit_code
sys.argv = ["exactrisk", "solve", "0.2 0.8", "0.5 0.5"]
assert exit_code() == 0
print(*sys.modules)
"""


def output_of(code):
    return subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stdout


def test_values_display_as_mathematics_in_ipython(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shown = output_of(IN_IPYTHON).decode()
    for formula in (r"$23/55 \approx 0.418182$", r"\Phi(-1) \approx 0.158655253931", r"\rho^2"):
        assert formula in shown
    assert r"decide $F_1$ on $\lbrace 1\rbrace$" in shown


def test_solve_loads_nothing_for_typesetting():
    loaded = output_of(SOLVING).decode()
    assert "exactrisk.render.text" in loaded
    assert not [name for name in ("matplotlib", "pylatexenc", "notation") if name in loaded]


def test_a_verdict_is_typeset_on_its_own(tmp_path):
    (tmp_path / "a.claims").write_text('claim "far": Phi(-1) ~ 0.16')
    page = er.typeset(er.check(tmp_path / "a.claims")[0])
    assert r"\Phi(-1) \approx 0.16" in page.latex()
    assert repr(page).startswith("far, line 1: proved (enclosure)")
