"""What the commands share: printing, progress, and the time limit."""

from __future__ import annotations

import json
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from time import monotonic
from typing import Any, TypeVar

import click

from exactrisk.exact.budget import reporting_to, time_limit
from exactrisk.exact.errors import InputError, OutOfTime, Place, Undecided
from exactrisk.exact.limits import CLAIM_SECONDS
from exactrisk.explain.document import Document
from exactrisk.render.text import harmless, text_lines

Command = TypeVar("Command", bound=Callable[..., Any])

JSON_FORMAT = 1
INTERRUPTED = 130
CODE_OF_TRUTH = {True: 0, False: 1, None: 3}
QUIET_SECONDS = 2.0  # work that ends sooner shows no progress
SECONDS_BETWEEN_LOG_LINES = 5.0

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
full_option = click.option("--full", is_flag=True, help="Print long fractions and rules in full.")


class ExpressionCommand(click.Command):
    """A command whose expression may start with a minus: -log(p) is not the options -l and -o."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = [option for option in self.get_params(ctx) if isinstance(option, click.Option)]
        short = {name for option in options for name in option.opts} | {"--"}
        valued = {name for option in options if not option.is_flag for name in option.opts}
        for position, word in enumerate(args if "--" not in args else ()):
            is_value = position > 0 and args[position - 1] in valued
            if word.startswith("-") and word[:2] not in short and not is_value:
                return super().parse_args(
                    ctx, [*args[:position], *args[position + 1 :], "--", word]
                )
        return super().parse_args(ctx, args)


def assume_option(
    help: str = 'Declare free parameters, as in "0 < p < 1" or "integer n >= 1".',
) -> Callable[[Command], Command]:
    return click.option("--assume", multiple=True, metavar="CONDITION", help=help)


def time_limit_option(what: str) -> Callable[[Command], Command]:
    return click.option(
        "--time-limit",
        "seconds",
        type=click.FloatRange(min=0, min_open=True, max=1e6),
        default=CLAIM_SECONDS,
        show_default=True,
        metavar="S",
        help=f"Seconds for {what}.",
    )


def show(document: Document) -> None:
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    sys.stdout.writelines(line + "\n" for line in text_lines(document, colour))
    sys.stdout.flush()


def show_json(content: dict[str, Any]) -> None:
    pieces = json.JSONEncoder(indent=2).iterencode({"format": JSON_FORMAT, **content})
    while text := "".join(islice(pieces, 10_000)):  # all at once would take several times the room
        sys.stdout.write(text)
    print()


def complain(trouble: InputError | Undecided) -> None:
    word = "error" if isinstance(trouble, InputError) else "undecided"
    print(f"{word}: {harmless(str(trouble))}", file=sys.stderr)


def gravest(codes: set[int]) -> int:
    """The exit code of a run in which each of these applies."""
    return next((code for code in (2, 1, 3) if code in codes), 0)


def error_json(error: InputError) -> dict[str, Any]:
    place = error.place or Place("")
    return {"file": place.file, "line": place.line, "column": place.column, "cause": error.cause}


@contextmanager
def showing_progress() -> Iterator[None]:
    """Report long work on standard error: one live line on a terminal, else a line now and then."""
    due = monotonic() + QUIET_SECONDS
    status: Any = None

    def report(message: str) -> None:
        nonlocal due, status
        if monotonic() < due:
            return
        if not sys.stderr.isatty():
            due = monotonic() + SECONDS_BETWEEN_LOG_LINES
            print(f"working: {harmless(message)}", file=sys.stderr, flush=True)
            return
        from rich.console import Console
        from rich.text import Text

        status = status or stack.enter_context(Console(stderr=True).status(""))
        status.update(Text(harmless(message), no_wrap=True, overflow="ellipsis"))

    with ExitStack() as stack, reporting_to(report):
        yield


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """A time limit in this process. Searches observe it; an alarm stops whatever does not."""

    def stop(*_: object) -> None:
        raise OutOfTime(f"the time limit of {seconds:g} s passed")

    with ExitStack() as stack, time_limit(seconds):
        if hasattr(signal, "setitimer"):
            signal.signal(signal.SIGALRM, stop)
            signal.setitimer(signal.ITIMER_REAL, seconds + 2, 1)
            stack.callback(signal.setitimer, signal.ITIMER_REAL, 0)
        yield
