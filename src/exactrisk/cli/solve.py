"""`exactrisk solve`."""

from __future__ import annotations

import os
import re
from typing import Any

import click

from exactrisk.cli import output
from exactrisk.decisions.rule import RuleClass
from exactrisk.exact.errors import InputError, LimitError, Undecided
from exactrisk.exact.printing import counted
from exactrisk.explain import solutions
from exactrisk.explain.data import value_data
from exactrisk.explain.document import Block, Paragraph
from exactrisk.readers.typed_laws import is_expression, read_typed_law
from exactrisk.solvers.problems import problem
from exactrisk.solvers.vocabulary import look_up

MOST_LISTED_RULES = 2**20


@click.command(context_settings={"ignore_unknown_options": True})  # so that -0.2 is a mass
@click.argument("laws", nargs=-1, required=True, metavar="LAW LAW ... | FILE")
@click.option("-n", default="1", metavar="N", help="The number of observations.")
@click.option("--prior", metavar="P", help="Also find the Bayes rule: F1's mass, or every law's.")
@click.option("--size", metavar="A", help="Also find the most powerful rules with error1 <= A.")
@click.option("--header", metavar="N", help="The row of FILE that is its header, or false.")
@click.option("--rows", metavar="A-B", help="The rows of FILE to read, such as 3-9, or 3-.")
@click.option("--all-subsets", is_flag=True, help="List every deterministic rule with its errors.")
@output.full_option
@output.json_option
@output.time_limit_option("each class of rules")
def solve(
    laws: tuple[str, ...],
    n: str,
    prior: str | None,
    size: str | None,
    header: str | None,
    rows: str | None,
    all_subsets: bool,
    full: bool,
    as_json: bool,
    seconds: float,
) -> int:
    """Find the minimax rules for deciding between laws.

    A LAW is its masses in quotes, such as "0.2 0.2 0.6", or a family such as "Binomial(12, 1/2)".
    A FILE is CSV, TSV or XLSX, with a column or a row for each law.
    """
    read, echo = _laws(laws, header, rows)
    task = problem(*read, n=n)
    classes: list[str] = [
        rules for rules in RuleClass if len(task.laws) == 2 or rules != RuleClass.RATIO
    ]
    every_rule = look_up("all_rules")(task) if all_subsets else None
    if every_rule is not None and every_rule.count > MOST_LISTED_RULES:
        raise LimitError(
            f"--all-subsets would list {counted(every_rule.count, 'rule')}, "
            "more than the limit of 2^20; the minimax rules are found without it"
        )

    def attempt(function: str, *args: Any) -> Any:
        try:
            with output.within(seconds):
                return look_up(function)(task, *args)
        except Undecided as open_question:
            return open_question

    # The options come first, so that a fault in one of them is reported before a long search.
    with output.showing_progress():
        bayes = {} if prior is None else {"Bayes": attempt("bayes", _prior(prior))}
        level = None if size is None else _number(size)
        powers = {rules: attempt("neyman_pearson", level, rules) for rules in classes if size}
        minimax = {rules: attempt("minimax", rules) for rules in classes}
    best = getattr(minimax[RuleClass.DETERMINISTIC], "risk", None)
    if as_json:
        data: dict[str, Any] = {"minimax": _data(minimax, "risk")}
        data |= {"read": echo} if echo else {}
        data |= {"bayes": _data(bayes, "risk")["Bayes"]} if bayes else {}
        data |= {"neyman_pearson": _data(powers, "power")} if powers else {}
        if every_rule is not None:
            entries = solutions.subset_data(every_rule, best)
            data["subsets"] = [each | {"risks": value_data(each["risks"])} for each in entries]
        output.show_json(data)
    else:
        blocks: list[Block] = [Paragraph([echo])] if echo else []
        blocks += [solutions.minimax_table(minimax, full)]
        blocks += [solutions.bayes_table(bayes, full)] if bayes else []
        blocks += [solutions.power_table(powers, full)] if powers else []
        blocks += [] if every_rule is None else [solutions.subset_table(task, every_rule, best)]
        output.show(blocks)
    results = [*minimax.values(), *bayes.values(), *powers.values()]
    return 3 if any(isinstance(result, Undecided) for result in results) else 0


def _data(results: dict[Any, Any], field: str) -> dict[str, Any]:
    return {str(name): solutions.result_data(result, field) for name, result in results.items()}


def _laws(
    texts: tuple[str, ...], header: str | None, rows: str | None
) -> tuple[list[Any], str | None]:
    """The laws, and for a file, how it was read."""
    if len(texts) == 1 and (os.path.isfile(texts[0]) or re.search(r"\.[a-zA-Z]{3}", texts[0])):
        from exactrisk.readers.law_files import read_laws

        has_none = header is not None and header.lower() in ("false", "none")
        try:
            reading = read_laws(texts[0], False if has_none else header, rows)
        except InputError as error:  # its advice must be in the spelling of a command line
            cause = re.sub(r"\b(header|rows)= ?", r"--\1 ", error.cause)
            raise type(error)(cause, error.place) from None
        return reading.laws, f"read from {texts[0]}: {reading.description()}"
    if header is not None or rows is not None:
        raise InputError("--header and --rows are for laws in a file")
    return [_law(text, f"F{position}") for position, text in enumerate(texts, 1)], None


def _law(text: str, name: str) -> Any:
    if re.match(r"--|-[a-zA-Z]", text):
        raise click.NoSuchOption(text)
    if is_expression(text):
        from exactrisk.claims.expressions import evaluated

        with evaluated(text, name=name) as law:
            return law
    try:
        return read_typed_law(text)
    except InputError as error:
        hint = (
            "; put each law's masses in one pair of quotes"
            if re.fullmatch(r"0?\.\d+", text)
            else ""
        )
        raise type(error)(f"{name}: {error.cause}{hint}") from None


def _number(text: str) -> str:
    return re.sub(r"^0,(?=\d+$)", "0.", text.strip())


def _prior(text: str) -> Any:
    """One number is the mass of F1; several are read as a law is."""
    if text.strip() == "0,1":
        raise InputError('the prior 0,1 is ambiguous: write 0.1, or "0 1"')
    if not re.search(r"[\s,;](?!%)", _number(text)):
        return _number(text)
    try:
        return read_typed_law(text).masses
    except InputError as error:
        raise error.of("the prior") from None
