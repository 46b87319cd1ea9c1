"""The free parameters of a derivation: their names, and their ranges as `for all` takes them."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from exactrisk.exact.errors import InputError, Undecided
from exactrisk.exact.printing import listed
from exactrisk.exact.truth import Truth
from exactrisk.explain.derivations.writing import PARAMETER_MARK, written
from exactrisk.numbers.assumptions import facts_in_force
from exactrisk.numbers.number import Quantity
from exactrisk.syntax import tree
from exactrisk.syntax.parser import parse_expression
from exactrisk.syntax.scopes import POINTWISE_NAME
from exactrisk.syntax.tree import Source
from exactrisk.terms.term import MIRRORED, RELATIONS, Expr, Kind, Term, Variable, node, variables_of

Edit: TypeAlias = tuple[int, int, str]  # a stretch of a text, and what takes its place

_BELOW = ("<", "<=")
_ORDERS = {op: set(op) for op in ("<", "<=", "=", ">=", ">")} | {"!=": set("<>")}


@dataclass(frozen=True)
class Parameters:
    variables: Sequence[Variable]
    facts: Sequence[Term]
    # Names of the steps that stand for the parameter of the same name, as a size alpha may.
    shared: set[str] = dataclasses.field(default_factory=set)

    @staticmethod
    def of(values: Any) -> Parameters:
        """Those in some values, and those of which something is being assumed."""
        terms = list(_terms_in(values))
        facts = [part for fact in facts_in_force(*terms) for part in _conjuncts(fact)]
        found = (x for term in (*facts, *terms) for x in sorted(term.variables, key=str))
        variables = [x for x in dict.fromkeys(found) if not x.is_pointwise]
        if len({x.name for x in variables}) < len(variables):
            raise InputError("two parameters have one name, so a reader could not tell them apart")
        if taken := [x.name for x in variables if POINTWISE_NAME.fullmatch(x.name)]:
            raise InputError(
                f"in a derivation {taken[0]} speaks of the sample; rename the parameter"
            )
        if odd := [fact for fact in facts if fact.op not in RELATIONS]:
            raise Undecided(f"a derivation takes comparisons as assumptions, and not {odd[0]}")
        return Parameters(variables, facts)

    @property
    def names(self) -> list[str]:
        return [x.name for x in self.variables]

    def spared(self, name: str) -> str:
        """A parameter keeps its name, and a name of the steps makes way for it."""
        if name.endswith(PARAMETER_MARK):
            return name.removesuffix(PARAMETER_MARK)
        while name in self.names and name not in self.shared:
            name += "_0"
        return name

    def renamings(self, node: tree.Node) -> list[Edit]:
        names = ((name, self.spared(name.name)) for name in tree.names_in(node))
        return [(name.start, name.end, new) for name, new in names if new != name.name]

    def shown(self, text: str) -> str:
        """A formula of the steps, with the names that the reader sees."""
        if not self.variables:
            return text
        return edited(text, self.renamings(parse_expression(Source("", text))))

    def in_words(self) -> str:
        """A sentence that introduces them, with formulas between backquotes."""
        if not self.variables:
            return ""
        names = [
            f"{'the integer ' * (x.kind is Kind.INTEGER)}`{x.name}{PARAMETER_MARK}`"
            for x in self.variables
        ]
        facts = f", with {listed([f'`{text}`' for text in _chained(self.facts)])}" * bool(
            self.facts
        )
        return f"Throughout, {listed(names)} {'are free' if names[1:] else 'is free'}{facts}."

    def bounds(self, case: Sequence[Term]) -> list[str]:
        """Each name with its kind, and then each condition as a further range of some name."""
        names = [f"integer {x.name}" if x.kind is Kind.INTEGER else x.name for x in self.variables]
        conditions = [part for fact in (*self.facts, *case) for part in _conjuncts(fact)]
        if names == self.names[:1] and conditions and all(map(_is_plain_bound, conditions)):
            return [self.shown(text) for text in _chained(conditions)]
        return [*names, *(self.shown(written(_as_range(each))) for each in conditions)]


def edited(text: str, edits: Iterable[Edit]) -> str:
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def condition_text(conditions: Sequence[Term]) -> str:
    return " and ".join(_chained(_merged(conditions)))


def _merged(conditions: Sequence[Term]) -> list[Term]:
    """Two conditions on the same sides become one, as p <= 1 and p != 1 become p < 1."""
    orders: dict[tuple[Expr, ...], set[str]] = {}
    for fact in conditions:
        if fact.op not in _ORDERS:
            return list(conditions)
        op, sides = fact.op, tuple(fact.args)
        if sides[::-1] in orders or not isinstance(sides[0], Term):
            op, sides = MIRRORED[op], sides[::-1]
        orders[sides] = orders.get(sides, _ORDERS[op]) & _ORDERS[op]
    merged = ((op, sides) for sides in orders for op in _ORDERS if _ORDERS[op] == orders[sides])
    return [node(op, *sides) for op, sides in merged]


def _chained(facts: Sequence[Term]) -> list[str]:
    """The facts as text, with 0 < p and p < 1 as one chain."""
    rising = [_rising(fact) for fact in facts] if facts[1:] else list(facts)
    rising.sort(key=lambda fact: isinstance(fact.args[0], Term))  # lower bounds first
    texts = []
    while rising:
        fact = rising.pop(0)
        onward = (each for each in rising if each.op in _BELOW and each.args[0] is fact.args[1])
        if fact.op in _BELOW and (link := next(onward, None)):
            rising.remove(link)
            texts.append(f"{written(fact)} {link.op} {written(link.args[1])}")
        else:
            texts.append(written(fact))
    return texts


def _rising(fact: Term) -> Term:
    return node(MIRRORED[fact.op], *fact.args[::-1]) if fact.op in (">", ">=") else fact


def _is_plain_bound(condition: Term) -> bool:
    return sorted(getattr(side, "op", "") for side in condition.args) == ["", "variable"]


def _as_range(condition: Term) -> Term:
    """A range has a bare name on its left, so p + q < 1 becomes p < p + (1 - (p + q))."""
    left, right = condition.args
    if isinstance(left, Term) and left.op == "variable":
        return condition
    if isinstance(right, Term) and right.op == "variable":
        return node(MIRRORED[condition.op], right, left)
    x = Term("variable", data=min(condition.variables, key=str))
    return node(condition.op, x, x + node("sub", right, left))


def _conjuncts(condition: Term) -> Iterator[Term]:
    if condition.op != "and":
        yield condition
        return
    for part in condition.args:
        if variables_of(part):
            assert isinstance(part, Term)
            yield from _conjuncts(part)


def _terms_in(value: Any) -> Iterator[Term]:
    if isinstance(value, Quantity | Term):
        yield value.term if isinstance(value, Quantity) else value
    elif isinstance(value, list | tuple):
        for entry in value:
            if type(entry) not in (int, Fraction):
                yield from _terms_in(entry)
    elif dataclasses.is_dataclass(value) and not isinstance(value, Truth):  # a proof binds its own
        for field in dataclasses.fields(value):
            yield from _terms_in(getattr(value, field.name))
