"""What a claim may ask of a value that is no number: its fields, and whether it equals another."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from exactrisk.exact.errors import InputError, suggestion
from exactrisk.exact.printing import listed
from exactrisk.exact.reading import kind_of


class Record:
    """A value with fields that a claim may read. It can reach no other attribute."""

    noun: ClassVar[str] = "a result"
    fields: ClassVar[tuple[str, ...]] = ()

    def field(self, name: str) -> Any:
        if name not in self.fields:
            known = listed([f".{field}" for field in self.fields]) or "none"
            hint = suggestion(name, self.fields) or f"; it has {known}"
            raise InputError(f"{kind_of(self)} has no field .{name}{hint}")
        return getattr(self, name)


class Equatable(ABC):
    """A value, other than a number or a list, that may stand beside `=`."""

    @abstractmethod
    def equals(self, other: Any) -> bool:
        """Raises InputError if `other` is of no kind that this could equal."""
