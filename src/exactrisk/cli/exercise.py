"""`exactrisk exercise`."""

from __future__ import annotations

import click

from exactrisk.cli import output


@click.command()
@click.argument("topic")
@click.option(
    "--seed",
    default="1",
    show_default=True,
    metavar="S",
    help="Any text, such as a student's number.",
)
@click.option("--count", default=1, show_default=True, metavar="N", help="How many exercises.")
@click.option("--solutions", is_flag=True, help="Follow each question with its worked solution.")
@click.option("-o", "--out", metavar="OUT", help="A .tex, .pdf, .html or .md file.")
@click.option("--fragment", is_flag=True, help="Write a part to put into a larger document.")
def exercise(
    topic: str, seed: str, count: int, solutions: bool, out: str | None, fragment: bool
) -> int:
    """Write exercises whose solutions are proved.

    \b
    TOPIC is bayes, minimax, neyman-pearson, admissibility, sprt, compound
    or find-the-error. A seed always gives the same exercises.
    """
    from exactrisk.explain.exercises.sheet import sheet
    from exactrisk.render.formats import writer

    if fragment and out is None:
        raise click.UsageError("--fragment goes with -o OUT")
    save = output.show if out is None else writer(out, fragment)
    with output.showing_progress():
        document = sheet(topic, seed, count, solutions)
    save(document)
    return 0
