"""`check` for Python: the verdicts, and on request the arguments behind them."""

from __future__ import annotations

import os
from textwrap import dedent

from exactrisk.claims.checking import check_all, finished
from exactrisk.claims.feedback import Report
from exactrisk.claims.verdict import Explainer
from exactrisk.exact.errors import InputError
from exactrisk.exact.limits import CLAIM_SECONDS
from exactrisk.exact.reading import kind_of


def check(
    *paths: str | os.PathLike[str],
    text: str | None = None,
    explain: bool = False,
    needed: bool = False,
    jobs: int | None = None,
    time_limit: float = CLAIM_SECONDS,
) -> Report:
    """Check claims files, every .claims file below a folder, or the claims in `text`.

    The result lists the verdicts in file order, and `.ok` says whether each came out as
    expected. `.feedback` has, for each theorem, the first line that fails and the assumptions
    that were not used. With `needed`, each other assumption is dropped in turn, in search of a
    counterexample. With `explain`, proofs and counterexamples are written out: Jupyter displays
    them, and `print(typeset(result))` prints them. Each claim gets `time_limit` seconds.

    Bad input raises InputError. Among several files it does not: it is in `.errors`, and
    `.files` says what came of each file.
    """
    if not isinstance(text, str | None):
        raise InputError(f"text must be a string of claims, not {kind_of(text)}")
    explainer = loaded_explainer() if explain else None
    typed = text and dedent(text)
    report = check_all(paths, jobs, time_limit, explain=explainer, needed=needed, text=typed)
    return report if len(report.files) > 1 and not report.interrupted else finished(report)


def loaded_explainer() -> Explainer:
    """A plain check never pays for loading the notation."""
    from exactrisk.explain.report import explanation

    return explanation
