"""What a search has to show when it cannot be completed."""

from __future__ import annotations

from typing import Any

from exactrisk.exact.budget import Deadline
from exactrisk.exact.errors import OutOfTime, Undecided
from exactrisk.exact.printing import bounds_text


def unfinished(field: str, bound: Any, attained: Any, end: Deadline) -> Undecided:
    """The optimum lies between a proved bound and the best value found, which are rational."""
    lower, upper = sorted((bound, attained))
    kind, cause = (
        (OutOfTime, "ran out of time") if end.passed() else (Undecided, "needs too much memory")
    )
    reason = (
        f"the search for the best deterministic rule {cause}; "
        f"its {field} is {bounds_text(lower, upper)}"
    )
    return kind(reason, lower, upper, field)
