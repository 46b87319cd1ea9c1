"""Compiling a document in a test."""

import os
import re
import shutil

import pytest

from exactrisk.render.latex import latex_file
from exactrisk.render.pdf import compiled


def need_pdflatex():
    if shutil.which("pdflatex") is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("pdflatex is missing")


def assert_compiles(source):
    need_pdflatex()
    pdf, log = compiled(source)
    assert pdf.startswith(b"%PDF")
    assert re.findall(r"Overfull.*|Missing character.*", log) == []


def assert_typesets(document):
    """It compiles with no error and no overfull line."""
    assert_compiles(latex_file(document))
