import json
import sys
from typing import NamedTuple

import pytest

from exactrisk.cli.main import exit_code


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def run(capsys, monkeypatch):
    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["exactrisk", *map(str, arguments)])
        return Run(exit_code(), *capsys.readouterr())

    return run_command
