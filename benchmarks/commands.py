"""Whole commands, start-up included."""

import compileall
import subprocess
import sys
import tempfile
from pathlib import Path

import exactrisk
from benchmarks.timing import Job, Timed


def python(*args: str) -> int:
    return subprocess.run([sys.executable, *args], capture_output=True, check=True).returncode


def check_small_claims(count: int) -> int:
    lines = ["let A = problem([0.2, 0.2, 0.6], [0.1, 0.4, 0.5])"]
    lines += [f'claim "{k}": bayes(A, {k}/{count}).risk <= 23/55' for k in range(count)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "small.claims")
        path.write_text("\n".join(lines), encoding="utf-8")
        return python("-m", "exactrisk", "check", str(path))


# As an installer does. Otherwise an editable install may be compiled anew for each run.
compileall.compile_dir(Path(exactrisk.__file__).parent, quiet=1)

JOBS = [
    Job(
        "exactrisk solve on Akaike's pair, whole process",
        lambda: python("-m", "exactrisk", "solve", "0.2 0.2 0.6", "0.1 0.4 0.5"),
        lambda: python("-c", "import sympy"),
        "importing sympy",
        1 / 0.6,
    ),
    Timed("exactrisk check on 10,000 small claims", lambda: check_small_claims(10_000), 15),
]
