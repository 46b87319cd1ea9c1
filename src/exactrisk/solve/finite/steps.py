"""The steps of a result are worked out only when they are read."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any

from exactrisk.model.steps import Step


def lazily(name: str, *args: Any) -> Callable[[], Iterable[Step]]:
    """The function of this name in `derivations`, which is not even loaded until then."""
    return lambda: getattr(import_module("exactrisk.solve.finite.derivations"), name)(*args)
