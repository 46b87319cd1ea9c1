"""Runs the notebooks afresh and saves their outputs: `python notebooks/execute.py [FILE ...]`."""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient


def execute(path: Path) -> None:
    """Nothing of this run but the outputs is kept, so an unchanged notebook keeps its bytes."""
    notebook = nbformat.read(path, as_version=4)
    resources = {"metadata": {"path": str(path.parent)}}
    NotebookClient(notebook, record_timing=False, resources=resources).execute()
    notebook.metadata.language_info = {"name": "python"}
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for file in map(Path, sys.argv[1:] or sorted(Path(__file__).parent.glob("*.ipynb"))):
        execute(file)
        print(file.name)
