"""Keeping a recursion over many looks within its time and its memory."""

from __future__ import annotations

from time import monotonic

from exactrisk.exact.budget import deadline, progress
from exactrisk.exact.errors import Undecided
from exactrisk.exact.printing import counted

MOST_BITS = 8 * 600 * 10**6  # of the numbers held at once, which leaves room within 1 GB
REPORT_SECONDS = 0.5


class Pace:
    def __init__(self) -> None:
        self._deadline = deadline()
        self._next_check = 0.0

    def check(self, n: int, held_bits: int = 0) -> None:
        """Call this often, with the number of observations at the next look."""
        if held_bits > MOST_BITS:
            raise Undecided(
                f"following the rule to {counted(n, 'observation')} would pass the limit of "
                f"{MOST_BITS // (8 * 10**6)} MB of memory; a nearer horizon would help"
            )
        if (now := monotonic()) >= self._next_check:
            self._deadline.check()
            if self._next_check:
                progress(f"following the rule: {n:,} observations")
            self._next_check = min(now + REPORT_SECONDS, self._deadline.end)
