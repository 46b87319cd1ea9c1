"""`exactrisk derive`."""

from __future__ import annotations

import click

from exactrisk.cli import output


@click.command(cls=output.ExpressionCommand)
@click.argument("expression")
@output.assume_option()
@click.option("-o", "--out", metavar="OUT", help="A .tex, .pdf, .html, .md or .claims file.")
@click.option("--fragment", is_flag=True, help="Write a part to put into a larger document.")
@output.time_limit_option("the whole derivation")
def derive(
    expression: str, assume: tuple[str, ...], out: str | None, fragment: bool, seconds: float
) -> int:
    """Derive a result step by step. Each step is proved before it is shown.

    A statement exits with 0 if it is true, 1 if it is false and 3 if it is undecided.
    """
    from exactrisk.render import derivation

    if fragment and out is None:
        raise click.UsageError("--fragment goes with -o OUT")
    save = None if out is None else derivation.saver(out, fragment)
    with output.within(seconds), output.showing_progress():
        derived = derivation.derive(expression, assume=assume)
    if save:
        save(derived)
    else:
        print(derived)
    return 0 if derived.truth is None else output.CODE_OF_TRUTH[derived.truth.holds]
