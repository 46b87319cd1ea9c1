"""A problem's optimal rules side by side, and the list of all its subsets."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any, TypeVar

from exactrisk.decisions.problem import Problem
from exactrisk.decisions.results import Bayes, Minimax, NeymanPearson, Optimum
from exactrisk.exact.errors import Undecided
from exactrisk.exact.printing import brief_text
from exactrisk.explain.data import number_data, undecided_data, value_data
from exactrisk.explain.document import Marked, Row, Table
from exactrisk.explain.values import number_cells
from exactrisk.numbers.number import brief_number, number_text

R = TypeVar("R", bound=Optimum)
Results = Mapping[str, R | Undecided]  # by the class of rules


def _table(
    header: list[str], field: str, results: Results[Any], in_full: bool, footer: str
) -> Table:
    rows = [
        Row([name, Marked(f"undecided: {result.reason}", "open")])
        if isinstance(result, Undecided)
        else Row(
            [
                name,
                *number_cells(getattr(result, field), in_full=in_full),
                result.rule.description(in_full),
            ]
        )
        for name, result in results.items()
    ]
    return Table(header, rows, footer)


def _prior_text(prior: Iterable[Any]) -> str:
    return ", ".join(f"{brief_number(mass)} on F{law}" for law, mass in enumerate(prior, 1))


def minimax_table(results: Results[Minimax], in_full: bool) -> Table:
    prior = getattr(results.get("randomised"), "prior", None)
    footer = f"least favourable prior: {_prior_text(prior)}" if prior else ""
    return _table(["rules", "minimax risk"], "risk", results, in_full, footer)


def bayes_table(results: Results[Bayes], in_full: bool) -> Table:
    prior = getattr(results["Bayes"], "prior", None)
    footer = f"prior: {_prior_text(prior)}" if prior else ""
    return _table(["rule", "average risk"], "risk", results, in_full, footer)


def power_table(results: Results[NeymanPearson], in_full: bool) -> Table:
    found = {name: result for name, result in results.items() if isinstance(result, NeymanPearson)}
    sizes = ", ".join(f"{number_text(result.size)} {name}" for name, result in found.items())
    footer = f"size attained: {sizes}" if sizes else ""
    return _table(["rules", "greatest power"], "power", results, in_full, footer)


def result_data(result: Optimum | Undecided, field: str) -> dict[str, Any]:
    """A result's fields. The main one is a string if it is rational, and is always enclosed."""
    if isinstance(result, Undecided):
        return {field: None} | undecided_data(result)
    number = number_data(getattr(result, field))
    fields: dict[str, Any] = value_data(result)
    return fields | {field: number.pop("exact")} | number


def subset_table(problem: Problem, rules: Iterable[Any], best: Fraction | None) -> Table:
    """Every deterministic rule with its risks; the ratio sets and the optima are marked."""
    laws = range(1, len(problem.laws) + 1)
    is_test = len(laws) == 2 and problem.has_zero_one_loss
    risks = [f"error{law}" if is_test else f"risk{law}" for law in laws]

    def rows() -> Iterator[Row]:
        for entry in subset_data(rules, best):
            marks = ["ratio set"] * entry["ratio"] + ["optimum"] * entry["optimum"]
            numbers = map(brief_text, [*entry["risks"], max(entry["risks"])])
            mark = Marked(", ".join(marks), "good") if entry["optimum"] else ", ".join(marks)
            yield Row([entry["rule"], *numbers, mark])

    return Table(["rule", *risks, "maximum", ""], rows())


def subset_data(rules: Iterable[Any], best: Fraction | None) -> Iterator[dict[str, Any]]:
    for entry in rules:
        yield {
            "rule": entry.rule.description(in_full=True),
            "risks": entry.risks,
            "ratio": bool(getattr(entry, "is_ratio", False)),
            "optimum": max(entry.risks) == best,
        }
