"""The search for one certificate: sums of rising degree, with case splits where they fail."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from exactrisk.certificates import hints, patterns
from exactrisk.certificates.algebra import degree
from exactrisk.certificates.knowledge import Knowledge
from exactrisk.certificates.linear import Floats
from exactrisk.certificates.sums import Programme, Size, value_at
from exactrisk.exact.budget import deadline
from exactrisk.kernel.certificate import CaseAnalysis, Certificate, Chord, Split, Sum
from exactrisk.kernel.facts import Reason, System
from exactrisk.kernel.polynomial import Clause, Constraint, Either, Polynomial


class Effort(NamedTuple):
    """The work that a search may do, in products, so that no verdict depends on the load."""

    at_once: int  # in one linear programme
    in_all: int


BRIEF = Effort(2_000, 12_000)
STEADY = Effort(4_000, 60_000)
THOROUGH = Effort(15_000, 250_000)
_OUTLINE = Effort(1_000, 15_000)

_SMALL = (Size(1, 0), Size(1, 1))
_MEDIUM = (Size(2, 0), Size(1, 2))
_LARGE = (Size(2, 1), Size(1, 3), Size(3, 0), Size(2, 2), Size(1, 4), Size(3, 1), Size(4, 0))
_STATED = (Reason.ASSUMPTION, Reason.EARLIER, Reason.LEMMA, Reason.DENIAL, Reason.DEFINITION)
_ROUNDS_OF_SQUARES = 30


class _Exhausted(Exception):
    pass


def contradiction(system: System, effort: Effort) -> Certificate | None:
    """A certificate that the facts of the system cannot all hold, if this effort finds one."""
    known = Knowledge.of(system, system.facts)
    with suppress(_Exhausted):
        if found := _Search(*_OUTLINE, is_shallow=True).in_outline(known):
            return found
    with suppress(_Exhausted):
        return _Search(*effort).refute(known)
    return None


def parts_of(certificate: Certificate) -> Iterator[Certificate]:
    """A certificate and all those inside it, in the order in which they are read."""
    waiting = [certificate]
    while waiting:
        yield (part := waiting.pop())
        match part:
            case CaseAnalysis(_, branches):
                waiting += reversed(branches)
            case Split(_, fails, holds):
                waiting += (holds, fails)
            case Chord(then=then):
                waiting.append(then)


def cited(certificate: Certificate) -> set[Clause]:
    """The clauses that a certificate uses, those of its own branches among them."""
    used: set[Clause] = set()
    for part in parts_of(certificate):
        if isinstance(part, CaseAnalysis):
            used.add(part.either)
        elif isinstance(part, Sum):
            used.update(*(each.factors for each in part.products), (c for _, c in part.multiples))
    return used


def sums_in(certificate: Certificate) -> list[Sum]:
    """The leaves of a certificate."""
    return [part for part in parts_of(certificate) if isinstance(part, Sum)]


def length(certificate: Certificate) -> int:
    """The number of products in all its sums."""
    return sum(len(leaf.products) for leaf in sums_in(certificate))


@dataclass
class _Search:
    at_once: int
    left: int
    is_shallow: bool = False  # it gives up where it would start to guess
    values: Floats | None = None  # from the last programme that had no solution

    def refute(self, known: Knowledge, has_lemmas: bool = False) -> Certificate | None:
        """Try the cheap means first. A split loses nothing, so it is never taken back."""
        if either := _first(known, Reason.DENIAL):
            return self.by_cases(known, either, has_lemmas)
        for size in _SMALL:
            if found := self.by_sum(known, [size]):
                return found
        if either := self.violated(known, strict=False):
            return self.by_cases(known, either, has_lemmas)
        if inverse := patterns.next_inverse(known):
            return self.without_division(known, inverse, has_lemmas)
        if not has_lemmas:
            return self.with_lemmas(known)
        # Where every fact is linear in the masses, a null cell matters more often than a product.
        is_flat = not _is_curved(known)
        if found := self.by_sum(known, _MEDIUM[is_flat:]):
            return found
        either = self.violated(known, strict=False) or _first(known, Reason.ASSUMPTION)
        if either := either or (self.violated(known, strict=True) if is_flat else None):
            return self.by_cases(known, either, has_lemmas)
        if self.is_shallow:
            return self.by_sum(known, (Size(2, 1), Size(2, 2)))
        null_cell = self.violated(known, strict=True)
        if found := self.by_sum(known, (*_SMALL, *_MEDIUM), hints.squares(known)):
            return found
        if null_cell:
            return self.by_cases(known, null_cell, has_lemmas)
        if either := _first(known, Reason.DEFINITION):
            return self.by_cases(known, either, has_lemmas)
        return self.with_splits(known)

    def in_outline(self, known: Knowledge) -> Certificate | None:
        """Keep the integrals whole, as a proof from `have` lines or of a product of them would."""
        system = known.system
        stated = [fact for fact in system.facts if fact.reason in _STATED]
        outline = Knowledge.of(system, stated)
        is_curved = _is_curved(outline)
        has_haves = any(fact.reason is Reason.EARLIER for fact in stated)
        if len(system.cells) < 2 or not (is_curved or has_haves):
            return None
        lemmas: dict[Constraint, Certificate] = {}
        for bound in hints.bounds(known) if is_curved else ():
            if proof := self.by_sum(known.given(bound.negated()), _SMALL[:1]):
                lemmas[bound] = proof
        return _after(lemmas, self.refute(outline.given(*lemmas), has_lemmas=True))

    def by_sum(
        self, known: Knowledge, sizes: Iterable[Size], roots: Sequence[Polynomial] = ()
    ) -> Sum | None:
        tried = set()
        for size in sizes:
            programme = Programme(known, size, roots)
            is_affordable = programme.count() <= self.at_once or (size == _SMALL[0] and not roots)
            if is_affordable and programme.effective_size not in tried:
                tried.add(programme.effective_size)
                deadline().check()
                self.left -= programme.cost()
                if self.left < 0:
                    raise _Exhausted
                if isinstance(outcome := programme.solve(), Sum):
                    return outcome
                self.values = outcome
        return None

    def violated(self, known: Knowledge, strict: bool) -> Either | None:
        """A disjunction that the last values do not meet, so that splitting it makes progress."""
        for either, reason in known.eithers.items():
            if (reason is Reason.STRICT) == strict and not _meets(known, either, self.values or {}):
                return either
        return None

    def by_cases(self, known: Knowledge, either: Either, has_lemmas: bool) -> Certificate | None:
        branches = []
        for option in either.options:
            branch = self.refute(known.in_case(either, option), has_lemmas)
            if branch is None or cited(branch).isdisjoint(option):
                return branch  # a branch that did without its case needs no split
            branches.append(branch)
        return CaseAnalysis(either, tuple(branches))

    def without_division(
        self, known: Knowledge, inverse: patterns.Inverse, has_lemmas: bool
    ) -> Certificate | None:
        """Multiply through by a divisor, by cases on its sign unless that is known."""
        if sign := inverse.sign(known):
            lemmas = dict(patterns.cleared(known, inverse, sign))
            rest = known.without(inverse.users).given(*lemmas)
            return _after(lemmas, self.refute(rest, has_lemmas))
        is_zero = Constraint(inverse.divisor, "=")
        signs = Either(((Constraint(inverse.divisor, ">"),), (Constraint(-inverse.divisor, ">"),)))
        found = self.by_cases(known.given(signs), signs, has_lemmas)
        if found is None or signs not in cited(found):
            return found
        return Split(is_zero, found, inverse.cannot_be_zero)

    def with_lemmas(self, known: Knowledge) -> Certificate | None:
        """Add what can be said of square roots, and go on; keep only the lemmas that were used."""
        lemmas = dict(patterns.weighted_pairs(known))
        for lemma, unknowns, roots in hints.lemmas_on_roots(known):
            if lemma in lemmas:
                continue
            near = known.about(unknowns).given(lemma.negated())
            if proof := self.by_sum(near, (Size(2, 1),), roots):
                lemmas[lemma] = proof
        chords = hints.chords(known.system)
        known = known.given_of_cells([*lemmas, *chords])
        found = self.refute(known, has_lemmas=True)
        if found is None:
            return None
        used = cited(found)
        for chord, (cell, weights) in chords.items():
            found = Chord(cell, weights, found) if chord in used else found
        return _after(lemmas, found)

    def with_splits(self, known: Knowledge) -> Certificate | None:
        """Settle each case that is quickly settled, and go on with what is left."""
        lemmas: dict[Constraint, Certificate] = {}
        sizes = (*_SMALL, *_MEDIUM)
        for split in hints.splits(known):
            proof = None if split in known.constraints else self.probe(known, split)
            if proof is None or _is_linear(proof):
                continue
            lemmas[split], known = proof, known.given(split)
            if found := self.by_sum(known, sizes):
                return _after(lemmas, found)
        large = _large_sizes(known)
        found = (
            self.by_sum(known, large)
            or self.by_sum(known, large, hints.squares(known))
            or self.by_new_squares(known)
        )
        if found is None and (either := next(iter(known.eithers), None)):
            return _after(lemmas, self.by_cases(known, either, has_lemmas=True))
        return _after(lemmas, found)

    def probe(self, known: Knowledge, constraint: Constraint) -> Certificate | None:
        """A short proof of a constraint."""
        denial = constraint.negated()
        sizes = _SMALL if known.masses else (*_SMALL, *_MEDIUM)
        if isinstance(denial, Constraint):
            return self.by_sum(known.given(denial), sizes[1:])
        branches = []
        for option in denial.options:
            if (branch := self.by_sum(known.given(*option), sizes)) is None:
                return None
            branches.append(branch)
        return CaseAnalysis(denial, tuple(branches))

    def by_new_squares(self, known: Knowledge) -> Sum | None:
        """Cutting planes: add the squares that the last values make negative, again and again."""
        for size in (Size(2, 0), Size(2, 1)):
            roots = hints.squares(known)
            for _ in range(_ROUNDS_OF_SQUARES):
                self.values = None
                if found := self.by_sum(known, [size], roots):
                    return found
                fresh = [r for r in hints.negative_squares(self.values or {}) if r not in roots]
                if not fresh:
                    break
                roots += fresh
        return None


def _large_sizes(known: Knowledge) -> list[Size]:
    """A fact of high degree can be met only by products of the same degree."""
    parameters = set(range(len(known.system.unknowns))) - known.masses
    highest = [
        max((degree(p, among) for p in known.constraints.values()), default=0)
        for among in (known.masses, parameters)
    ]
    return [*_LARGE, Size(max(1, highest[0]), highest[1]), Size(max(1, highest[0]), highest[1] + 1)]


def _is_curved(known: Knowledge) -> bool:
    return any(degree(p, known.masses) > 1 for p in known.constraints.values())


def _first(known: Knowledge, reason: Reason) -> Either | None:
    return next((either for either, why in known.eithers.items() if why is reason), None)


def _meets(known: Knowledge, clause: Clause, values: Floats) -> bool:
    if isinstance(clause, Either):
        return any(all(_meets(known, c, values) for c in option) for option in clause.options)
    value = value_at(known.reduced(clause.polynomial), values)
    if clause.relation == ">":
        return value > 1e-7
    return (value if clause.relation == ">=" else -abs(value)) > -1e-7


def _is_linear(proof: Certificate) -> bool:
    """Whether it only adds facts, so that what it proves is of no further use in a sum."""
    return isinstance(proof, Sum) and (
        all(len(each.factors) <= 1 for each in proof.products)
        and all(multiplier.value is not None for multiplier, _ in proof.multiples)
    )


def _after(lemmas: dict[Constraint, Certificate], found: Certificate | None) -> Certificate | None:
    """Put the proofs of the lemmas that a certificate uses in front of it."""
    for lemma, proof in reversed(lemmas.items()):
        if found is not None and lemma in cited(found):
            found = Split(lemma, proof, found)
    return found
