"""Steps as the blocks of a Document. A relation gets in only by being proved on the worksheet."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from exactrisk.explain import document
from exactrisk.explain.derivations import numbers
from exactrisk.explain.derivations.parameters import condition_text
from exactrisk.explain.derivations.steps import (
    Calculation,
    Case,
    Definition,
    Entry,
    Finding,
    Inference,
    Label,
    Listing,
    Locus,
    Remark,
    Section,
    Step,
    Verbatim,
)
from exactrisk.explain.derivations.worksheet import Worksheet
from exactrisk.explain.derivations.writers.integrals import Integral
from exactrisk.explain.derivations.writing import PARAMETER_MARK, wants_decimals, written
from exactrisk.explain.document import Block, Inline, Link, Math, Paragraph, Prose, Row
from exactrisk.explain.notation.formulas import with_sets
from exactrisk.terms.term import Term

_ONE_LINE = 64  # characters
_PLAIN_DENOMINATOR = 10  # up to it, a fraction in the working needs no decimal


class Writer:
    def __init__(self, sheet: Worksheet) -> None:
        self.sheet = sheet
        self.findings = 0
        self._sets: set[str] = {"S"}
        self._by_case: dict[str, Math] = {}  # the first answer in each case

    def blocks(self, steps: Iterable[Step], level: int) -> Iterator[Block]:
        """The first section gets a heading of this level, a title if it is 0."""
        is_first = True
        for step in steps:
            if isinstance(step, Section):
                self.sheet.comment(step.title.replace("`", ""))
                yield self._heading(step.title, level + (not is_first))
                is_first = False
            elif isinstance(step, Case):
                yield self._heading(f"The case `{self._entered(step.conditions)}`", level + 1)
            else:
                yield from self._blocks(step)
        if self._by_case:
            yield self._heading("Result", level + 1)
            rows = [Row([self._math(case), value]) for case, value in self._by_case.items()]
            yield document.Table(["case", "value"], rows)
        self.sheet.case, self._by_case = (), {}
        self.sheet.parameters.shared.clear()

    def _heading(self, title: str, level: int) -> Block:
        if level == 0:
            return document.Title(title)
        return document.Heading(self.phrase(title), 1 if level == 1 else 2)

    def _blocks(self, step: Step) -> Iterator[Block]:
        match step:
            case Definition():
                self.sheet.define(step.name, written(step.meaning))
            case Remark() if self._is_backed(step.backing, step.over):
                yield Paragraph(self.phrase(step.text))
            case Calculation():
                yield from self._chain(step.reason, step.quantity, self._links(step))
            case Locus():
                yield from self._chain(step.reason, step.name, self._set_links(step))
            case Inference() if self._is_backed(step.statements, step.over):
                yield from self._reason(step.reason)
                yield from (document.Display(self._math(each)) for each in step.statements)
            case Listing() if self._is_backed(step.backing):
                yield from self._table(step)
            case Finding() if self._is_backed(step.backing):
                yield from self._finding(step)

    def phrase(self, text: str) -> list[Inline]:
        """Words, with formulas between backquotes."""
        parts = enumerate(text.split("`"))
        return [self._inline(part) if place % 2 else part for place, part in parts if part]

    def _inline(self, text: str) -> Math:
        """A name that stands for the parameter of that name is not said to equal it."""
        name, _, meaning = text.partition(" = ")
        return self._math(name if meaning == name + PARAMETER_MARK else text)

    def _math(self, text: str) -> Math:
        parameters = self.sheet.parameters
        return with_sets(parameters.shown(text), map(parameters.spared, self._sets))

    def _is_backed(self, statements: Sequence[str], over: Sequence[str] = ()) -> bool:
        return all(self.sheet.proves(statement, over) for statement in statements)

    def _reason(self, text: str) -> Iterator[Block]:
        if text:
            yield Paragraph(self.phrase(text))

    def _entered(self, conditions: Sequence[Term]) -> str:
        self.sheet.case, text = conditions, condition_text(conditions)
        self.sheet.comment(f"The case {self.sheet.parameters.shown(text)}")
        return text

    def _chain(self, reason: str, start: str, links: Sequence[tuple[str, str]]) -> Iterator[Block]:
        """On one line if it is short. Otherwise aligned, with a decimal beside its exact form."""
        if not links:
            return
        yield from self._reason(reason)
        whole = " ".join([start, *(word for link in links for word in link)])
        if len(self.sheet.parameters.shown(whole)) <= _ONE_LINE:
            yield document.Display(self._math(whole))
            return
        *rows, (relation, last) = links
        if rows and relation == "~" and len(rows[-1][1]) < _ONE_LINE:
            rows[-1] = rows[-1][0], f"{rows[-1][1]} ~ {last}"
        else:
            rows.append((relation, last))
        shown = [Link(relation, self._math(text)) for relation, text in rows]
        yield document.Chain(self._math(start), shown)

    def _links(self, step: Calculation) -> list[tuple[str, str]]:
        """Each is proved of the quantity itself, so that the chain survives a missing link."""
        *working, answer = step.working
        exact = numbers.exact_text(answer, numbers.LONGEST_ANSWER)
        texts = [*map(numbers.exact_text, working), exact]
        links = [("=", text) for text in dict.fromkeys(texts) if text and text != step.quantity]
        if exact is None:
            links += [("~", digits) for digits in [numbers.rounded_text(answer)] if digits]
        elif not _is_plain(answer):
            links += filter(None, [numbers.decimal_link(answer)])
        first = step.working[0]
        if step.defines:
            self.sheet.define(step.quantity, written(first))
            self._sets.discard(step.quantity)
        given = [("=", texts[0])] * (step.defines or isinstance(first, Integral))
        return [
            link
            for link in links
            if link in given or self.sheet.proves(" ".join([step.quantity, *link]), step.over)
        ]

    def _set_links(self, step: Locus) -> list[tuple[str, str]]:
        first, *others = dict.fromkeys(step.sets)
        self.sheet.define(step.name, first)
        self._sets.add(step.name)
        alike = [each for each in others if self.sheet.proves(f"apart({step.name}, {each}) = 0")]
        return [("=", each) for each in (first, *alike) if len(each) <= numbers.LONGEST_FORMULA]

    def _table(self, listing: Listing) -> Iterator[Block]:
        """A table is shown whole or not at all, and its numbers are in one style."""
        entries = [cell for row in listing.rows for cell in row if isinstance(cell, Entry)]
        values = [entry.value for entry in entries]
        is_rounded = numbers.exact_text(values, numbers.LONGEST_CELL) is None
        in_decimals = wants_decimals(values)
        texts = [self._cell(entry, is_rounded, in_decimals) for entry in entries]
        if None in texts:
            return
        proved = map(self._math, map(str, texts))
        rows = [
            Row([next(proved) if isinstance(cell, Entry) else self._label(cell) for cell in row])
            for row in listing.rows
        ]
        yield from self._reason(listing.reason)
        footer = "Decimals are rounded." if is_rounded else ""
        yield document.Table([self._label(cell) for cell in listing.header], rows, footer)

    def _label(self, label: Label) -> document.Phrase:
        return self._math(label.text) if isinstance(label, Verbatim) else self.phrase(label)

    def _cell(self, entry: Entry, is_rounded: bool, in_decimals: bool) -> str | None:
        """The text of a value, once that is proved."""
        if is_rounded and (digits := numbers.rounded_text(entry.value)):
            is_proved = self.sheet.proves(f"{entry.quantity} ~ {digits}")
            return numbers.rounded_text(entry.shown) if is_proved else None
        exact = numbers.exact_text(entry.value, numbers.LONGEST_CELL, in_decimals)
        is_proved = bool(exact) and self.sheet.proves(f"{entry.quantity} = {exact}")
        return written(entry.shown, in_decimals) if is_proved else None

    def _finding(self, finding: Finding) -> Iterator[Block]:
        answer, words = finding.answer, self.phrase(finding.words)
        if isinstance(answer, str):
            yield Paragraph([*words, " ", Prose(answer), "" if answer.endswith(".") else "."])
            return
        links = self._links(Calculation("", answer.quantity, [answer.value]))
        if [relation for relation, _ in links] == ["="] and _is_plain(answer.value):
            decimal = numbers.decimal_link(answer.value)
            if decimal and self.sheet.proves(" ".join([answer.quantity, *decimal])):
                links.append(decimal)
        if links:
            self.findings += 1
            (relation, first), *rest = links
            value = self._math(" ".join([first, *(word for link in rest for word in link)]))
            if self.sheet.case:
                self._by_case.setdefault(condition_text(self.sheet.case), value)
            yield Paragraph([*words, " about " if relation == "~" else " ", value, "."])


def _is_plain(value: Any) -> bool:
    return isinstance(value, Fraction) and value.denominator <= _PLAIN_DENOMINATOR
