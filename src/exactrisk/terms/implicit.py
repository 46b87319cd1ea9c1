"""Numbers that have no closed form among the built-in functions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from exactrisk.terms.term import Expr


class Implicit(ABC):
    """The definition of a root, an integral or a special function: the `data` of its term.

    Definitions that compare equal must denote the same function, so a frozen dataclass of
    everything that the value depends on is the usual subclass.
    """

    # A comparison gives up past this precision, unless the numbers in it are longer.
    affordable_bits: ClassVar[int] = 512
    # The built-in function that this one undoes: that function of the value is the argument.
    undoes: ClassVar[str | None] = None

    @abstractmethod
    def ball(self, args: Sequence[Any]) -> Any:
        """An `arb` that holds the value for all arguments in the given balls.

        It should shrink as flint's working precision grows. It may be nan.
        """

    @abstractmethod
    def text(self, args: Sequence[str]) -> str:
        """A name for the value, which binds as tightly as a call."""

    def sympy(self, args: Sequence[Any]) -> Any | None:
        """The value as a sympy expression, if sympy has a name for it."""
        return None

    def partial(self, index: int, args: Sequence[Expr]) -> Expr | None:
        """The derivative in one argument, if it is known and exists throughout the domain."""
        return None
