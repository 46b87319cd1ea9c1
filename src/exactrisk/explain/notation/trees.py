"""Statements and expressions of the claims language, laid out as they were read."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from exactrisk.exact.errors import InputError
from exactrisk.exact.printing import printed_text, shortened
from exactrisk.explain.notation import layout, leaves
from exactrisk.explain.notation.boxes import COMMA, THIN_SPACE, WORD_SPACE, Atom, Formula, Role
from exactrisk.explain.notation.layout import Piece, atom
from exactrisk.syntax import tree
from exactrisk.syntax.parser import parse_expression
from exactrisk.syntax.tree import BUILT_IN, Name, Node, Program, Source
from exactrisk.terms.text import Binding

LONGEST_TEXT = 2_000
_PAUSE = (COMMA, THIN_SPACE)
_USUAL_LAW = re.compile(r"F[0-9]*")


def parsed(text: str) -> Node | None:
    try:
        return parse_expression(Source("", text))
    except InputError:
        return None


def text_piece(text: str, sets: Iterable[str] = ()) -> Piece:
    """Text in the claims language; what is not in that language stays text."""
    node = parsed(text)
    return Notation(sets).piece(node) if node else atom(Role.TEXT, shortened(text, LONGEST_TEXT))


class Notation:
    """Lays out trees. It knows which names are sets, since `not` and `-` are then c and ∖."""

    def __init__(self, sets: Iterable[int | str] = (), laws: Iterable[int | str] = ()) -> None:
        """Names are given by slot, or by their spelling where the text was never resolved."""
        self._sets, self._laws = set(sets), set(laws)

    @staticmethod
    def of(program: Program) -> Notation:
        notation = Notation()
        for item in program.items:
            for line in item.lines if isinstance(item, tree.Theorem) else [item]:
                if isinstance(line, tree.Let) and notation._is_set(line.body):
                    notation._sets.add(line.name.slot)
                elif isinstance(line, tree.Given) and line.kind in ("set", "laws"):
                    known = notation._sets if line.kind == "set" else notation._laws
                    known.update(name.slot for name in line.names)
        return notation

    def formula(self, node: Node, source: Source) -> Formula:
        text = source.text[node.name.start : node.end] if isinstance(node, tree.Let) else None
        return Formula(
            self.piece(node).boxes, shortened(text or source.text_of(node), LONGEST_TEXT)
        )

    def _is_set(self, node: Node) -> bool:
        match tree.ungrouped(node):
            case tree.SetOf():
                return True
            case (Name() as name) | tree.Call(function=Name() as name):
                return (name.name if name.slot == BUILT_IN else name.slot) in self._sets
            case tree.Logic(operands=operands) | tree.Arithmetic(operands=operands):
                return any(map(self._is_set, operands))
        return False

    def _is_law(self, name: Name) -> bool:
        if name.slot == BUILT_IN:
            return name.name in self._laws or bool(_USUAL_LAW.fullmatch(name.name))
        return name.slot in self._laws

    def piece(self, node: Node, is_set: bool = False) -> Piece:
        """`is_set` says that only a set can stand here."""
        match node:
            case tree.Group():
                return self.piece(node.inner, is_set)
            case tree.Literal(last_place=int(place)):
                return leaves.decimal(printed_text(node.value, place))
            case tree.Literal():
                return leaves.rational(node.value)._replace(is_shortened=False)
            case tree.Constant(value=str(text)):
                return leaves.quoted(shortened(text, LONGEST_TEXT))
            case tree.Constant():
                return atom(Role.WORD, str(node.value).lower())
            case Name():
                return leaves.name(node.name)
            case tree.ListOf():
                return layout.listing("[", self._pieces(node.items), "]")
            case tree.SetOf():
                return leaves.outcome_set(self._pieces(node.items))
            case tree.Keyword():
                parts = (leaves.name(node.name), Atom(Role.SYMBOL, "="), self.piece(node.value))
                return layout.run(parts)
            case tree.Call():
                return self._call(node)
            case tree.Field():
                owner = self.piece(node.owner).within(Binding.ATOM)
                return layout.run([owner, Atom(Role.SYMBOL, "."), leaves.name(node.name)])
            case tree.Negative():
                return layout.negative(self.piece(node.operand))
            case tree.Arithmetic():
                return self._arithmetic(node, is_set)
            case tree.Comparison():
                return layout.comparison(self._pieces(node.operands), node.relations)
            case tree.Logic() if is_set or self._is_set(node):
                return layout.set_operation(node.op, self._pieces(node.operands, is_set=True))
            case tree.Logic():
                return layout.logic(node.op, self._pieces(node.operands))
        return self._sentence(node)

    def _pieces(self, nodes: Sequence[Node], is_set: bool = False) -> list[Piece]:
        return [self.piece(node, is_set) for node in nodes]

    def _arithmetic(self, node: tree.Arithmetic, is_set: bool) -> Piece:
        if set(node.ops) == {"sub"} and (is_set or self._is_set(node)):
            return layout.set_operation("sub", self._pieces(node.operands, is_set=True))
        first, *rest = self._pieces(node.operands)
        if node.ops[0] in ("add", "sub"):
            return layout.sum_of(first, zip(node.ops, rest, strict=True))
        if node.ops[0] == "pow":
            return layout.power(first, *rest)
        factors = [first]
        for op, operand in zip(node.ops, rest, strict=True):
            if op == "mul":
                factors.append(operand)
            else:
                factors = [layout.quotient(layout.product(factors), operand)]
        return layout.product(factors)

    def _call(self, call: tree.Call) -> Piece:
        function = call.function
        if isinstance(function, Name) and self._is_law(function):
            # In loose text F(x - 1) may well be a distribution function, so there a set is capital.
            is_sure = function.slot != BUILT_IN
            is_set = is_sure or all(_starts_with_capital(arg) for arg in call.args)
            args = self._pieces([*call.args, *call.keywords], is_set)
            return layout.call(self.piece(function), args)
        is_built_in = isinstance(function, Name) and function.slot == BUILT_IN
        special = self._special(getattr(function, "name", ""), call) if is_built_in else None
        return special or layout.call(
            self.piece(function), self._pieces([*call.args, *call.keywords])
        )

    def _special(self, name: str, call: tree.Call) -> Piece | None:
        match name, call.args, call.keywords:
            case "integral", [f, tree.Comparison(_, _, [low, Name() as x, high], ["<", "<"])], []:
                return layout.integral(self.piece(f), self.piece(x), self._pieces([low, high]))
            case "integral", [f, *region], [] if len(region) <= 1:
                return layout.integral(self.piece(f), leaves.name("mu"), self._pieces(region, True))
            case "diff", [f, Name() as x], []:
                return layout.derivative(self.piece(f), self.piece(x), None)
            case ("diff", [f, Name() as x, order], []) | (
                "diff",
                [f, Name() as x],
                [tree.Keyword(name="order", value=order)],
            ):
                return layout.derivative(self.piece(f), self.piece(x), self.piece(order))
            case _, args, [] if name in layout.OWN_NOTATION:
                return layout.built_in(name, self._pieces(args))
        return None

    def _sentence(self, node: Node) -> Piece:
        match node:
            case tree.ForAll():
                bounds = [each for bound in node.bounds for each in (*_PAUSE, self._bound(bound))]
                colon = Atom(Role.PUNCTUATION, ":")
                return layout.sentence(
                    "for all", *bounds[len(_PAUSE) :], colon, self.piece(node.body)
                )
            case tree.Smallest():
                name, condition, answer = self._pieces([node.name, node.condition, node.answer])
                return layout.sentence("the smallest", name, "with", condition, "is", answer)
            case tree.Let():
                head = self.piece(node.name)
                if node.parameters is not None:
                    head = layout.call(head, self._pieces(node.parameters))
                return layout.comparison([head, self.piece(node.body)], ["="])
        raise TypeError(f"{type(node).__name__} is not an expression")

    def _bound(self, bound: tree.Bound) -> Piece:
        written = self.piece(bound.condition or bound.name)
        if not bound.is_integer:
            return written
        return layout.run([Atom(Role.TEXT, "integers"), WORD_SPACE, written])


def _starts_with_capital(node: Node) -> bool:
    first = next(tree.names_in(node), None)
    return isinstance(node, tree.Logic) or bool(first and first.name[0].isupper())
