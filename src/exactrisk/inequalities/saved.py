"""Proofs over ranges that the kernel has accepted, and the check of saved ones with no search."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from exactrisk.algebra.facts import NO_FACTS
from exactrisk.algebra.operations import substitute
from exactrisk.algebra.sign import truth_of
from exactrisk.certificates.range_encoding import read, written
from exactrisk.exact.budget import setting
from exactrisk.exact.evidence import Basis, Evidence, rests_on
from exactrisk.kernel.check import Rejected
from exactrisk.kernel.ranges.check import Obligation, check
from exactrisk.kernel.ranges.judgements import Judgement
from exactrisk.terms.domains import is_whole
from exactrisk.terms.term import Expr, Kind, Term, Variable, subterms, variables_of

_saved: ContextVar[list[Any] | None] = ContextVar("saved_proofs", default=None)


@dataclass(frozen=True, eq=False)
class RangeProof:
    """Judgements that the kernel has held against some obligations. The last is the goal."""

    obligations: Sequence[Obligation]
    judgements: Sequence[Judgement]
    example: Mapping[Variable, Expr]  # a point of the range, where one is kept with the proof

    def saved(self) -> dict[str, Any]:
        return written(self.judgements, self.example, _variables(self.obligations))


def _variables(obligations: Sequence[Obligation]) -> frozenset[Variable]:
    return Term("and", [e for ranges, fact in obligations for e in (*ranges, fact.expr)]).variables


@contextmanager
def following(saved: Sequence[Any]) -> Iterator[None]:
    """In this block nothing over a range is searched for: each needs one of these proofs."""
    with setting(_saved, list(saved)):
        yield


def is_following() -> bool:
    return _saved.get() is not None


def from_saved(obligations: Sequence[Obligation], needs_example: bool = False) -> RangeProof:
    """The saved proof that meets the obligations, each step made again. Raises Rejected."""
    waiting, refusals = _saved.get() or [], []
    for data in waiting:
        try:
            judgements, example = read(data, _variables(obligations))
            check(obligations, judgements)
            if needs_example:
                _check_example(example, obligations[-1].ranges)
        except Rejected as refusal:
            refusals.append(refusal)
            continue
        waiting.append(waiting.pop(waiting.index(data)))  # they are mostly needed in their order
        rests_on(Basis.CERTIFICATE)
        return RangeProof(obligations, judgements, example)
    raise refusals[0] if refusals else Rejected("a statement over a range has no proof")


def _check_example(example: Mapping[Variable, Expr], ranges: Sequence[Term]) -> None:
    with Evidence(private=True):
        is_fit = all(x.kind is Kind.REAL or is_whole(value) for x, value in example.items())
        is_fit &= all(term.op != "cases" for value in example.values() for term in subterms(value))
        for condition in ranges:
            is_fit = is_fit and condition.variables <= example.keys()
            there = substitute(condition, example, NO_FACTS) if is_fit else condition
            is_fit = is_fit and not variables_of(there) and truth_of(there).holds is True
    if not is_fit:
        raise Rejected("the saved example is not in the range")
