"""The shape of the source: no import cycle, and one meaning for each public type's name."""

import ast
import re
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import exactrisk

ROOT = Path(exactrisk.__file__).parent
TREES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): (
        ast.parse(path.read_text(encoding="utf-8"))
    )
    for path in ROOT.rglob("*.py")
}


def imports(tree):
    """Those inside functions, and those for type checkers alone, count too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in TREES else node.module for name in names)


def test_there_is_no_import_cycle():
    graph = {name: set(imports(tree)) & TREES.keys() for name, tree in TREES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(TREES)


def test_no_two_types_have_one_name():
    homes = defaultdict(list)
    for module, tree in TREES.items():
        for node in tree.body:
            is_alias = (
                isinstance(node, ast.AnnAssign) and ast.unparse(node.annotation) == "TypeAlias"
            )
            name = node.target.id if is_alias else getattr(node, "name", "_")
            if (is_alias or isinstance(node, ast.ClassDef)) and not name.startswith("_"):
                homes[name].append(module.removeprefix("exactrisk."))
    assert {name: modules for name, modules in homes.items() if modules[1:]} == {}


def test_the_manual_counts_the_lines_that_are_trusted():
    manual = (Path(__file__).parents[1] / "docs" / "trust.md").read_text(encoding="utf-8")
    rows = re.findall(r"\| (`[^|]*`) \| ([\d,]+) \|", manual)
    assert len(rows) > 10
    for names, stated in rows:
        patterns = [re.sub("/$", "/**/*.py", name) for name in re.findall("`(.*?)`", names)]
        assert all(list(ROOT.glob(pattern)) for pattern in patterns)
        files = (path for pattern in patterns for path in ROOT.glob(pattern))
        lines = sum(path.read_text(encoding="utf-8").count("\n") for path in files)
        assert int(stated.replace(",", "")) == pytest.approx(lines, rel=0.1, abs=50), names
