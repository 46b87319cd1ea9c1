"""Values that are computed once. Each use brings back what the value rests on."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar, cast

from exactrisk.exact.budget import deadline
from exactrisk.exact.errors import InputError, Undecided
from exactrisk.exact.evidence import Evidence

T = TypeVar("T")


class _Remembered(NamedTuple):
    value: Any
    evidence: Evidence
    failure: InputError | Undecided | None = None
    good_until: float | None = None  # the latest deadline under which it may be used


@dataclass
class Memory:
    """The outcomes of computations by key, failures too.

    One that lack of time has shaped is computed again for a caller who has more.
    """

    capacity: int | None = None
    _kept: dict[Hashable, _Remembered] = field(default_factory=dict)

    def recall(self, key: Hashable, compute: Callable[[], T]) -> T:
        if (known := self._usable(key)) is None:
            with Evidence(private=True) as evidence:  # its notes pass on below
                try:
                    known = _Remembered(compute(), evidence)
                except (InputError, Undecided) as error:
                    known = _Remembered(None, evidence, error)
            if (end := deadline()).passed() or evidence.ran_out_of_time:
                evidence.ran_out_of_time, known = True, known._replace(good_until=end.end)
            if not evidence.cut_short:  # a longer search may follow under the same deadline
                self._keep(key, known)
        known.evidence.pass_on()
        if known.failure:
            raise known.failure.with_traceback(None)
        return cast(T, known.value)

    def __contains__(self, key: Hashable) -> bool:
        return self._usable(key) is not None

    def _usable(self, key: Hashable) -> _Remembered | None:
        known = self._kept.get(key)
        if known is None or known.good_until is None or known.good_until >= deadline().end:
            return known
        return None

    def _keep(self, key: Hashable, known: _Remembered) -> None:
        if len(self._kept) == self.capacity:
            del self._kept[next(iter(self._kept))]
        self._kept[key] = known


class remembered_property(Generic[T]):
    """A `cached_property` that takes the notes of its computation again at each reading."""

    def __init__(self, method: Callable[[Any], T]) -> None:
        self._method, self.__doc__ = method, method.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self._name, self._noted_name = name, f"{name}, with its notes"

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return cast(T, self)
        stored = instance.__dict__
        if (known := stored.get(self._noted_name)) is not None:
            known.evidence.pass_on()
            return cast(T, known.value)
        with Evidence() as evidence:
            value = self._method(instance)
        if evidence.bases or evidence.choices:
            stored[self._noted_name] = _Remembered(value, evidence)
        else:
            stored[self._name] = value  # from now on a plain attribute, which costs nothing
        return value
