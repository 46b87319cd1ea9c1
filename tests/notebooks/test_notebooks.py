"""nbval runs the notebooks themselves. These tests hold it to its job."""

import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=False)


def test_stale_output_fails_and_fresh_output_passes(tmp_path):
    path = tmp_path / "course.ipynb"
    sources = ["import exactrisk as er", "er.sqrt(2)", "er.sqrt(3)", "print(23)"]
    nbformat.write(new_notebook(cells=list(map(new_code_cell, sources))), path)
    assert python(ROOT / "notebooks" / "execute.py", path).returncode == 0

    notebook = nbformat.read(path, as_version=4)
    notebook.cells[2].outputs[0].data["text/markdown"] += "1"
    notebook.cells[3].outputs[0].text = "24\n"
    nbformat.write(notebook, path)
    run = python("-m", "pytest", "-c", ROOT / "pyproject.toml", "-p", "no:cacheprovider", path)
    assert run.returncode == 1 and "2 failed, 2 passed" in run.stdout


def test_the_test_command_reaches_all_seven(pytestconfig):
    assert "notebooks" in pytestconfig.getini("testpaths")
    assert [path.name[0] for path in NOTEBOOKS] == list("1234567")


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_whole_small_and_run_in_order(path):
    cells = nbformat.read(path, as_version=4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    for heading in ("The idea", "The picture", "The proof", "Exercises"):
        assert f"## {heading}" in prose
    code = [cell for cell in cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert any("image/png" in output.get("data", ()) for cell in code for output in cell.outputs)
    assert path.stat().st_size < 250_000
    assert "not written out" not in path.read_text(encoding="utf-8")
