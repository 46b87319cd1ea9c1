"""Steps as the blocks of a Document. A relation gets in only by being proved on the worksheet."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from exactrisk.explain import document, steps
from exactrisk.explain.derivations import numbers
from exactrisk.explain.derivations.parameters import as_one_condition
from exactrisk.explain.derivations.worksheet import Worksheet
from exactrisk.explain.document import Block, Inline, Link, Math, Paragraph, Prose, Row
from exactrisk.explain.notation.formulas import laid_out
from exactrisk.explain.templates import (
    Defined,
    Sentence,
    Words,
    call,
    sentence,
    wants_decimals,
    written,
)
from exactrisk.terms.term import Expr, Term
from exactrisk.terms.text import term_text

_Links: TypeAlias = list[tuple[str, Expr]]  # each a relation, and what stands to its right

_ONE_LINE = 64  # characters
_PLAIN_DENOMINATOR = 10  # up to it, a fraction in the working needs no decimal


class StepWriter:
    def __init__(self, sheet: Worksheet) -> None:
        self.sheet = sheet
        self.conclusions = 0
        self._by_case: dict[Term, Math] = {}  # the first answer in each case

    def blocks(self, given: Iterable[steps.Step], level: int) -> Iterator[Block]:
        """The steps as blocks. The first section's heading has this level; 0 makes it a title."""
        is_first = True
        for step in given:
            if isinstance(step, steps.Section):
                yield self._heading(step.title, level + (not is_first))
                is_first = False
            elif isinstance(step, steps.CaseHeading):
                self.sheet.case = step.conditions
                title = sentence("The case `$1`", as_one_condition(step.conditions))
                yield self._heading(title, level + 1)
            else:
                yield from self._blocks(step)
        if self._by_case:
            yield self._heading("Result", level + 1)
            rows = [Row([self._math(case), value]) for case, value in self._by_case.items()]
            yield document.Table(["case", "value"], rows)
        self.sheet.case, self._by_case = (), {}
        self.sheet.parameters.shared.clear()

    def _heading(self, title: Words, level: int) -> Block:
        parts = sentence(title).parts
        text = "".join(self._text(x) if isinstance(x, Expr) else str(x) for x in parts)
        self.sheet.comment(text)
        if level == 0:
            return document.Title(text)
        return document.Heading(self.phrase(title), 1 if level == 1 else 2)

    def _blocks(self, step: steps.Step) -> Iterator[Block]:
        match step:
            case steps.Definition():
                self.sheet.define(step.name, written(step.meaning))
            case steps.Remark() if self._is_backed(step.backing, step.over):
                yield from self._reason(step.reason)
                if isinstance(step, steps.Inference):
                    yield from (document.Display(self._math(each)) for each in step.backing)
            case steps.Calculation():
                yield from self._chain(step.reason, step.quantity, self._links(step))
            case steps.NamedSet():
                yield from self._chain(step.reason, step.name, self._set_links(step))
            case steps.Listing() if self._is_backed(step.backing):
                yield from self._table(step)
            case steps.Conclusion():
                yield from self._conclusion(step)

    def phrase(self, words: Words) -> list[Inline]:
        return list(map(self._inline, sentence(words).parts))

    def _inline(self, part: str | Prose | Expr | Defined) -> Inline:
        if isinstance(part, Defined):
            part = self.sheet.definition(part.name)
        return part if isinstance(part, str | Prose) else self._math(part)

    def _math(self, expr: Expr) -> Math:
        """Every formula passes through here, and gets the names that the reader sees."""
        return laid_out(self.sheet.parameters.shown(expr))

    def _text(self, expr: Expr) -> str:
        return term_text(self.sheet.parameters.shown(expr))

    def _is_backed(self, statements: Sequence[Expr], over: Sequence[Term] = ()) -> bool:
        return all(self.sheet.proves(statement, over) for statement in statements)

    def _reason(self, words: Words) -> Iterator[Block]:
        if phrase := self.phrase(words):
            yield Paragraph(phrase)

    def _chain(self, reason: Words, start: Expr, links: _Links) -> Iterator[Block]:
        """A chain is on one line if it is short, and otherwise aligned. A decimal shares a line."""
        if not links:
            return
        yield from self._reason(reason)
        if len(self._text(_chained(start, links))) <= _ONE_LINE:
            yield document.Display(self._math(_chained(start, links)))
            return
        if links[1:] and links[-1][0] == "~" and len(self._text(links[-2][1])) < _ONE_LINE:
            links = [*links[:-2], (links[-2][0], _chained(links[-2][1], links[-1:]))]
        shown = [Link(relation, self._math(side)) for relation, side in links]
        yield document.Chain(self._math(start), shown)

    def _links(self, step: steps.Calculation) -> _Links:
        """Each link is proved of the quantity itself, so that the chain survives a missing one."""
        *working, answer = step.working
        exact = numbers.exactly(answer, numbers.LONGEST_ANSWER)
        forms = [*map(numbers.exactly, working), exact]
        distinct = {term_text(form): form for form in forms if form is not None}
        links = [("=", form) for form in distinct.values() if form != step.quantity]
        if exact is None:
            links += [("~", digits) for digits in [numbers.rounded(answer)] if digits is not None]
        elif not _is_plain(answer):
            links += numbers.decimal_links(answer)
        if step.defines or step.means is not None:
            self.sheet.define(
                step.quantity, written(step.working[0]) if step.defines else step.means
            )
        given = [("=", written(step.integral))] if step.integral else []
        return given + [
            link
            for link in links
            if (step.defines and link == ("=", forms[0]))
            or self.sheet.proves(_chained(step.quantity, [link]), step.over)
        ]

    def _set_links(self, step: steps.NamedSet) -> _Links:
        first, *others = {term_text(each): each for each in step.sets}.values()
        self.sheet.define(step.name, first)
        apart = {
            each: _chained(call("apart", step.name, each), [("=", Fraction(0))]) for each in others
        }
        alike = [first, *(each for each in others if self.sheet.proves(apart[each]))]
        return [("=", each) for each in alike if len(term_text(each)) <= numbers.LONGEST_FORMULA]

    def _table(self, listing: steps.Listing) -> Iterator[Block]:
        """A table is shown whole or not at all, and its numbers are in one style."""
        entries = [cell for row in listing.rows for cell in row if isinstance(cell, steps.Entry)]
        values = [entry.value for entry in entries]
        is_rounded = numbers.exactly(values, numbers.LONGEST_CELL) is None
        in_decimals = wants_decimals(values)
        proved = {id(entry): self._entry(entry, is_rounded, in_decimals) for entry in entries}
        if None in proved.values():
            return
        rows = [Row([self._cell(proved.get(id(x), x)) for x in row]) for row in listing.rows]
        yield from self._reason(listing.reason)
        footer = "Decimals are rounded." if is_rounded else ""
        yield document.Table(list(map(self._cell, listing.header)), rows, footer)

    def _cell(self, cell: Any) -> document.Phrase:
        if isinstance(cell, Sentence):
            return self.phrase(cell)
        return self._math(cell if isinstance(cell, Expr) else written(cell))

    def _entry(self, entry: steps.Entry, is_rounded: bool, in_decimals: bool) -> Expr | None:
        """The value as it is shown, once that is proved."""
        relation, whole = "~", numbers.rounded(entry.value) if is_rounded else None
        if whole is None:
            relation, whole = "=", numbers.exactly(entry.value, numbers.LONGEST_CELL, in_decimals)
        if whole is None or not self.sheet.proves(_chained(entry.quantity, [(relation, whole)])):
            return None
        return (
            whole.args[entry.place]
            if isinstance(whole, Term) and entry.place is not None
            else whole
        )

    def _conclusion(self, step: steps.Conclusion) -> Iterator[Block]:
        links = self._links(steps.Calculation("", step.quantity, [step.value]))
        if [relation for relation, _ in links] == ["="] and _is_plain(step.value):
            decimals = numbers.decimal_links(step.value)
            links += [
                link for link in decimals if self.sheet.proves(_chained(step.quantity, [link]))
            ]
        if links:
            self.conclusions += 1
            (relation, first), *rest = links
            value = self._math(_chained(first, rest))
            if self.sheet.case:
                self._by_case.setdefault(as_one_condition(self.sheet.case), value)
            yield Paragraph(
                [*self.phrase(step.reason), " about " if relation == "~" else " ", value, "."]
            )


def _chained(start: Expr, links: _Links) -> Expr:
    if not links:
        return start
    relations, sides = zip(*links, strict=True)
    return Term("chain", [start, *sides], relations)


def _is_plain(value: Any) -> bool:
    return isinstance(value, Fraction) and value.denominator <= _PLAIN_DENOMINATOR
