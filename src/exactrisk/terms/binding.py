"""The one way to bind a name in a term."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from exactrisk.terms.term import Expr, Kind, Term, Variable, replaced, subterms


@dataclass(frozen=True, slots=True)
class Slot(Variable):
    """A place in the code of a Lambda. No term outside a Lambda has one."""


def slot(index: int) -> Term:
    return Term("variable", data=Slot(f"#{index}", Kind.REAL, index))


@dataclass(frozen=True)
class Lambda:
    """A function, whose `code` has slots and no other variable, so that nothing can be captured.

    The first `arity` slots take its arguments. The others hold `free`: the variables of the body
    that were not bound. Two Lambdas that differ only in the names that they bind are equal.
    """

    code: Expr
    arity: int
    free: tuple[Expr, ...] = ()

    @staticmethod
    def of(body: Expr, *bound: Term) -> Lambda:
        return Lambda.each_of([body], *bound)[0]

    @staticmethod
    def each_of(bodies: Sequence[Expr], *bound: Term) -> list[Lambda]:
        """Functions of the same names, with one list of free variables between them."""
        used = (term for body in bodies for term in subterms(body) if term.op == "variable")
        names = list(dict.fromkeys([*bound, *used]))
        slots: dict[Term, Expr] = {name: slot(index) for index, name in enumerate(names)}
        free = tuple(names[len(bound) :])
        return [Lambda(replaced(body, slots), len(bound), free) for body in bodies]

    def __call__(self, *args: Expr) -> Expr:
        """The body with these arguments put in, all at once. Nothing is computed."""
        if len(args) != self.arity:
            raise TypeError(f"this function takes {self.arity} arguments, not {len(args)}")
        return replaced(self.code, {slot(i): arg for i, arg in enumerate((*args, *self.free))})

    @property
    def closed(self) -> Lambda:
        """The function that takes its free variables as further arguments.

        Only a closed Lambda may be part of a term's data, and `free` then goes among the term's
        arguments, where substitution and differentiation see it.
        """
        return Lambda(self.code, self.arity + len(self.free))
