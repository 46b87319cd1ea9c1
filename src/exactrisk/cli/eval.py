"""`exactrisk eval`."""

from __future__ import annotations

from typing import Any

import click

from exactrisk.claims.expressions import evaluated, settled
from exactrisk.cli import output
from exactrisk.evaluation.comparisons import is_number
from exactrisk.exact.errors import Undecided
from exactrisk.exact.limits import DIGITS
from exactrisk.exact.truth import Truth
from exactrisk.explain.data import number_data, undecided_data, value_data
from exactrisk.explain.values import value_document


@click.command(context_settings={"ignore_unknown_options": True})  # so that -1/2 is no option
@click.argument("expression")
@output.assume_option()
@click.option(
    "--digits",
    type=click.IntRange(1, DIGITS),
    default=15,
    show_default=True,
    metavar="D",
    help="Significant digits of a decimal.",
)
@output.full_option
@output.json_option
@output.time_limit_option("the whole evaluation")
def eval(
    expression: str,
    assume: tuple[str, ...],
    digits: int,
    full: bool,
    as_json: bool,
    seconds: float,
) -> int:
    """Print the value of an expression of the claims language.

    A statement prints true (exit 0), false (exit 1) or undecided (exit 3).
    """
    try:
        with (
            output.within(seconds),
            output.showing_progress(),
            evaluated(expression, assume) as found,
        ):
            value = settled(found)
            if as_json:
                data = _json(value, digits)
            else:
                document = value_document(value, digits, full)
    except Undecided as open_question:
        if as_json:
            output.show_json(undecided_data(open_question))
        raise
    if as_json:
        output.show_json(data)
    else:
        output.show(document)
    return output.CODE_OF_TRUTH[value.holds] if isinstance(value, Truth) else 0


def _json(value: Any, digits: int) -> dict[str, Any]:
    return number_data(value, digits) if is_number(value) else {"value": value_data(value, digits)}
