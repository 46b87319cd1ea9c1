"""The `exactrisk` command."""

from __future__ import annotations

import gc
import signal
import sys
from importlib import import_module

import click

from exactrisk.cli.output import INTERRUPTED, complain
from exactrisk.cli.streams import guard_streams, output_failure
from exactrisk.exact.errors import InputError, Undecided, failure_text
from exactrisk.exact.inputs import files_read

_COMMANDS = ("solve", "eval", "check", "verify", "derive", "plot", "exercise")


class _LazyCommands(click.Group):
    """Loads only the command that is run, to keep start-up short."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"exactrisk.cli.{cmd_name}"), cmd_name)
        return command


@click.group(cls=_LazyCommands)
@click.version_option(package_name="exactrisk")
def exactrisk() -> None:
    """Exact statistical decision theory.

    \b
    Exit codes:
      0  every claim came out as expected
      1  a claim was refuted, one expected false was proved, or a certificate was rejected
      2  bad input, a limit was passed, or an output could not be written
      3  nothing failed, but something is undecided
    """


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.setrecursionlimit(10_000)
    guard_streams()
    gc.set_threshold(50_000)  # loading makes many objects and little garbage
    code = exit_code()
    if failure := output_failure():
        complain(InputError(f"standard output cannot be written: {failure.strerror}"))
        code = 2
    gc.freeze()  # so that nothing is searched for garbage on the way out
    sys.exit(code)


def exit_code() -> int:
    files_read.clear()
    # On Windows click expands patterns, as a shell would: right for *.claims, wrong for 2*3.
    takes_files = sys.argv[1:2] in (["check"], ["verify"])
    try:
        code = exactrisk.main(
            prog_name="exactrisk", standalone_mode=False, windows_expand_args=takes_files
        )
        return int(code or 0)
    except click.ClickException as error:
        error.show()
        return 2
    except InputError as error:
        complain(error)
        return 2
    except Undecided as open_question:
        complain(open_question)
        return 3
    except click.Abort:
        return INTERRUPTED
    except Exception as error:
        if sys.flags.dev_mode:  # `python -X dev -m exactrisk` shows the traceback
            raise
        complain(Undecided(failure_text(error)))
        return 3
