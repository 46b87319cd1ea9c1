"""A limit, proved by continuity and l'Hopital's rule. The search's expansions show the way.

Each factor of a term is divided by its leading scale, which leaves a limit that is not 0. What
remains is a product of powers, logarithms and exponentials, whose exponent is a simpler term.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from flint import fmpq

from exactrisk.algebra.effort import attempt
from exactrisk.algebra.polynomials import (
    NoForm,
    atoms_of,
    coefficients,
    grouped,
    multiply,
    single,
)
from exactrisk.calculus.limits import Approach, Extended
from exactrisk.calculus.solving import divisor, top_atom
from exactrisk.exact.errors import OutOfTime, Undecided
from exactrisk.functions.catalogue import FUNCTIONS
from exactrisk.inequalities.region import Region
from exactrisk.inequalities.replay.bounds import quotient_of, written
from exactrisk.inequalities.replay.grounds import (
    Beyond,
    Contradiction,
    Gap,
    Ground,
    assumed,
    first_of,
)
from exactrisk.kernel.differentiation import derivative, provisos
from exactrisk.kernel.ranges.judgements import Judgement, MissingLimit, Motion, Tendency
from exactrisk.kernel.signs import ANY, Signs
from exactrisk.terms.building import ONE, ZERO, product_of, sum_of
from exactrisk.terms.term import Expr, Term, node, replaced, variables_of
from exactrisk.terms.variables import fresh_variable

DEEPEST = 60  # limits that wait for one another
_NOT_FOUND = "a limit that l'Hopital's rule does not reach"


class Near(Ground):
    """The points close to an end. Its hypotheses about x are all shown to come true there."""

    def __init__(self, base: Ground, motion: Motion) -> None:
        x, end, side = self.motion = motion
        self._base, self._x = base, x
        stated = [] if isinstance(end, float) else [assumed(node("sub", x, end), frozenset([side]))]
        close = replace(base.region, oracle=self._signs, root=None)
        super().__init__(base.tactics, close, [*base.stated, *stated], parent=base)
        self._approach = Approach(x.data, end, side, base.region.algebra)
        self._ratios: dict[Expr, tuple[Term, Expr]] = {}  # each factor over its scale
        self._limits: dict[Expr, Judgement] = {}

    def _signs(self, expr: Expr, _: Region) -> Signs:
        """What the algebra may take for granted here."""
        if not self._varies(expr):
            return self._base.region.signs(expr)
        with attempt():
            return frozenset([self._approach.sign(expr)])
        return ANY

    def _varies(self, expr: Expr) -> bool:
        return self._x.data in variables_of(expr)

    def value(self, expr: Expr) -> Extended:
        try:
            if (key := ("value", expr)) not in self.memory:
                self.memory[key] = self._approach.limit(expr)
            found: Extended = self.memory[key]
            return found
        except OutOfTime:
            raise
        except (Undecided, NoForm):
            raise Beyond(_NOT_FOUND) from None

    def _leading(self, atom: Term) -> tuple[Expr, int]:
        """The positive scale of the leading term, and its sign."""
        try:
            if (key := ("leading", atom)) not in self.memory:
                self.memory[key] = self._approach.leading(atom)
            scale, side = self.memory[key]
        except OutOfTime:
            raise
        except (Undecided, NoForm):
            raise Beyond(_NOT_FOUND) from None
        return self.region.algebra.reduced(scale), side

    def _ratio(self, atom: Term, scale: Expr) -> Expr:
        ratio = atom if scale == 1 else node("div", atom, scale)
        if scale != 1 or atom.op == "add":
            self._ratios[ratio] = atom, scale
        return ratio

    def _is_scale(self, atom: Term, scale: Expr) -> bool:
        return not self._varies(self.region.algebra.reduced(atom / scale))

    def prove(self, expr: Expr, wanted: Signs) -> Judgement:
        return super().prove(expr, wanted) if self._varies(expr) else self._base.prove(expr, wanted)

    def supply(self, expr: Expr, signs: Signs | None) -> Judgement:
        if signs is None and self._varies(expr):
            return self.by_search(expr, ANY)
        return super().supply(expr, signs)

    def by_search(self, expr: Expr, wanted: Signs) -> Judgement:
        """The sign near the end, from those of the factors' leading terms."""
        constant, factors = self.region.factorised(expr)
        using = [self._sign_of_factor(atom) for atom, _ in factors]
        return self.like(expr, quotient_of(constant, factors), *using)

    def _sign_of_factor(self, atom: Term) -> Judgement:
        if not self._varies(atom):
            return self._base.supply(atom, None)
        if len((found := self.read(atom)).fact.signs) == 1:
            return found
        scale, side = self._leading(atom)
        end = self.motion.end
        if not isinstance(end, float) and self._is_scale(atom, gap := node("sub", self._x, end)):
            slope = self.region.algebra.reduced(atom / gap)
            return self.like(atom, slope * gap, self._base.supply(slope, None))
        ratio = atom if self.value(atom) != 0 else self._ratio(atom, scale)
        sign = assumed(ratio, frozenset([side]))
        if ratio is atom:
            return sign
        return self.like(atom, ratio * scale, sign, self.prove(scale, frozenset([1])))

    def _step(self, rule: str, expr: Expr, other: Expr, using: Sequence[Judgement]) -> Judgement:
        """Apply a rule for limits, with the limits that make its hypotheses come true."""
        premises = list(using)
        while True:
            try:
                found = self.infer(rule, expr, self.motion, None, other, using=premises)
                break
            except MissingLimit as missing:
                if not missing.is_hypothesis:
                    raise
                premises.append(self.limit(missing.expr))
        if isinstance(raw := limit_of(found), float):
            return found
        if (value := self._base.region.algebra.reduced(raw)) == raw:
            return found
        same = self._base.like(node("sub", raw, value), ZERO)
        return self.infer(rule, expr, self.motion, value, other, using=[*found.premises, same])

    def infer(self, rule: str, *args: Any, using: Sequence[Judgement] = ()) -> Judgement:
        """What an earlier limit has left behind would bring its hypotheses into this one."""
        lemmas, self._lemmas = self._lemmas, [] if rule in ("limit", "hopital") else self._lemmas
        try:
            return super().infer(rule, *args, using=using)
        finally:
            self._lemmas = lemmas

    def limit(self, expr: Expr) -> Judgement:
        if expr not in self._limits:
            if len(self._open) > DEEPEST:
                raise Beyond(_NOT_FOUND)
            with self.attempting(("limit", expr)):
                self._limits[expr] = self._limit(expr)
        return self._limits[expr]

    def _limit(self, expr: Expr) -> Judgement:
        with suppress(MissingLimit):
            return self._step("limit", expr, expr, [])
        assert isinstance(expr, Term)
        with suppress(MissingLimit):
            if expr in self._ratios:
                return self._of_ratio(expr, *self._ratios[expr])
            if expr.op in FUNCTIONS and expr.op != "sqrt":
                return self._by_parts(expr, expr, expr.args)
            return self._by_scales(expr)
        raise Beyond(_NOT_FOUND)

    def _by_parts(self, expr: Expr, other: Expr, parts: Sequence[Expr]) -> Judgement:
        """The limit of an equal term, which follows from those of some of its parts."""
        same = [] if other is expr else [self.like(node("sub", expr, other), ZERO)]
        limits = [self.limit(part) for part in parts if self._varies(part)]
        return self._step("limit", expr, other, [*same, *limits])

    def _by_scales(self, expr: Term) -> Judgement:
        constant, factors = self.region.factorised(expr)
        ratios, scales = [], []
        for atom, exponent in factors:
            scale = self._leading(atom)[0] if self._varies(atom) and atom.op != "exp" else atom
            if scale is not atom and not self._is_scale(atom, scale):
                ratios.append((self._ratio(atom, scale), exponent))
                atom = scale  # type: ignore[assignment]
            scales.append((atom, exponent))
        if not ratios:
            return self._of_scale(expr, constant, factors)
        if expr in self._ratios:
            return self._of_ratio(expr, *self._ratios[expr])
        rest = self.region.algebra.reduced(product_of([constant, *written(scales)]))
        other = product_of([*written(ratios), rest])
        return self._by_parts(expr, other, [*(ratio for ratio, _ in ratios), rest])

    def _of_scale(self, expr: Term, constant: Expr, factors: Sequence[Any]) -> Judgement:
        """The limit of a product of powers, logarithms and exponentials."""
        varying = [each for each in factors if self._varies(each[0])]
        fixed = product_of([constant, *written([each for each in factors if each not in varying])])
        if len(varying) <= 1:
            arguments = [a for atom, _ in varying if atom.op in FUNCTIONS for a in atom.args]
            return self._by_parts(expr, product_of([fixed, *written(varying)]), arguments)
        if any(atom.op == "exp" for atom, _ in varying):
            parts = []
            for atom, exponent in varying:
                side = 1 if atom.op == "exp" else self._leading(atom)[1]
                fixed = fixed * side ** int(exponent % 2 == 1)
                size = atom.args[0] if atom.op == "exp" else node("log", side * atom)
                parts.append(Fraction(exponent) * size)
            total = sum_of(parts)
            return self._by_parts(expr, fixed * node("exp", total), [total])
        # Differentiation removes a logarithm that stands alone on its side of a quotient.
        logarithms = (each for each in varying if each[0].op == "log")
        if (last := max(logarithms, key=lambda each: len(repr(each[0])), default=None)) is None:
            raise Beyond(_NOT_FOUND)
        rest = product_of(written([each for each in varying if each is not last]))
        [size] = written([(last[0], abs(last[1]))])
        quotient = node("div", size, 1 / rest) if last[1] > 0 else node("div", rest, size)
        self._limits[quotient] = self._by_hopital(quotient)
        return self._by_parts(expr, product_of([fixed, quotient]), [quotient])

    def _by_hopital(self, quotient: Term) -> Judgement:
        f, g = quotient.args
        slopes = node("div", *(derivative(each, self._x.data) for each in (f, g)))
        ends = [g] if isinstance(limit_of(self.limit(g)), float) else [f, g]
        limits = [self.limit(each) for each in (*ends, slopes)]
        return self._step("hopital", quotient, slopes, limits)

    def _of_ratio(self, ratio: Term, atom: Term, scale: Expr) -> Judgement:
        """The limit of a sum, or of a function that tends to 0 or inf, over its leading scale."""
        algebra = self.region.algebra
        if atom.op != "add":
            return self._by_hopital(ratio)
        polynomial = algebra.expanded(algebra.form(atom))
        terms = [algebra.writer.written({powers: c}) for powers, c in polynomial.items()]
        shares = [algebra.reduced(term / scale) for term in terms]
        infinite = [
            t for t, s in zip(terms, shares, strict=True) if isinstance(self.value(s), float)
        ]
        if not infinite:
            return self._by_parts(ratio, sum_of(shares), shares)
        if scale == 1:
            with suppress(MissingLimit):
                return self._of_sum(atom)

        def divided(parts: Sequence[Expr], by: Expr, _: Ground) -> Judgement:
            """Leading terms cancel. The derivative has a term less, if one was made constant."""
            f = sum_of(algebra.reduced(part / by) for part in parts)
            g = algebra.reduced(scale / by)
            if not (isinstance(end := self.value(g), float) or end == 0):
                raise Beyond(_NOT_FOUND)
            try:
                if end == 0 and f not in self._limits:
                    self._limits[f] = self._of_sum(f)
                self._limits[f / g] = self._by_hopital(node("div", f, g))
            except MissingLimit:
                raise Beyond(_NOT_FOUND) from None
            return self._by_parts(ratio, f / g, [f / g])

        return first_of(self, [partial(divided, *way) for way in self._ways(atom, terms, infinite)])

    def _of_sum(self, expr: Expr) -> Judgement:
        """The limit term by term, once each log(u) that grows is log(scale) + log(u/scale)."""
        algebra = self.region.algebra
        polynomial = algebra.expanded(algebra.form(expr))
        split: dict[Term, Expr] = {}
        finite: dict[Term, Expr] = {}  # each log(u/scale), which the algebra must leave whole
        for atom in sorted(atoms_of(polynomial), key=algebra.writer.key):
            if isinstance(atom, Term) and atom.op == "log" and isinstance(self.value(atom), float):
                [u] = atom.args
                if isinstance(u, Term) and not self._is_scale(u, scale := self._leading(u)[0]):
                    finite[name := fresh_variable("rest")] = node("log", self._ratio(u, scale))
                    split[atom] = node("log", scale) + name
        if not split:
            return self._by_parts(expr, expr, expr.args if isinstance(expr, Term) else ())
        whole = replaced(algebra.writer.written(polynomial), split)
        groups = grouped(algebra.expanded(algebra.form(whole)), lambda atom: atom in finite)
        weights = [algebra.reduced(algebra.writer.written(group)) for group in groups.values()]
        logarithms = [
            replaced(algebra.writer.written({names: fmpq(1)}), finite) for names in groups
        ]
        other = sum_of(map(product_of, zip(weights, logarithms, strict=True)))
        return self._by_parts(expr, other, [*weights, *finite.values()])

    def _ways(
        self, atom: Term, terms: Sequence[Expr], infinite: Sequence[Expr]
    ) -> Iterator[tuple[Sequence[Expr], Expr]]:
        """Ways to write a sum in parts, each with a divisor."""
        algebra, x = self.region.algebra, self._x.data
        polynomial = algebra.expanded(algebra.form(atom))
        needs = (argument for argument, _ in provisos(atom, x))
        if not isinstance(self.motion.end, float) and all(self.value(u) != 0 for u in needs):
            yield terms, ONE  # it is smooth at the end, so each derivative vanishes less
        top = top_atom(polynomial, x, algebra)
        groups = (multiply(single(top, e), g) for e, g in coefficients(polynomial, top).items())
        yield list(map(algebra.writer.written, groups)), divisor(polynomial, x, algebra)
        for term in infinite:
            if not any(isinstance(self.value(other / term), float) for other in infinite):
                yield terms, term
                return


def limit_of(judgement: Judgement) -> Extended:
    assert isinstance(judgement.claim, Tendency)
    return judgement.claim.value


def proved_limit(base: Ground, expr: Expr, motion: Motion) -> Judgement:
    """The limit of a term, on a ground that does not speak of the variable."""
    if (key := ("near", motion)) not in base.memory:
        base.memory[key] = Near(base, motion)
    near: Near = base.memory[key]
    try:
        return near.limit(expr)
    except (Gap, Contradiction) as gap:
        raise Beyond(_NOT_FOUND) from gap
