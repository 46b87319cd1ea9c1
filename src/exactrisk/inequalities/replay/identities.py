"""The equations that lead the checker from a term to its normal form.

The checker multiplies out by a few laws that always hold. For each function in a term that the
search writes otherwise, an equation between the two is proved first.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from exactrisk.algebra.identities import angles_of
from exactrisk.algebra.polynomials import UNIT, NoForm
from exactrisk.exact.rationals import from_flint
from exactrisk.functions.catalogue import FUNCTIONS
from exactrisk.inequalities.replay.grounds import Beyond, Gap, Ground
from exactrisk.inequalities.samples import ball_at, guides
from exactrisk.kernel.ranges.judgements import Judgement, Unequal
from exactrisk.kernel.ranges.pointwise import matches
from exactrisk.kernel.signs import ANY, POSITIVE
from exactrisk.terms.building import HALF, ZERO, sum_of
from exactrisk.terms.domains import is_whole
from exactrisk.terms.function import Declaration, X, Y
from exactrisk.terms.term import Expr, Term, node, replaced, subterms, variables_of


class Hint(NamedTuple):
    """A premise of an identity: an equation to rewrite with, or else a sign."""

    judgement: Judgement
    is_equation: bool = True


def like(ground: Ground, expr: Expr, other: Expr, using: Sequence[Judgement]) -> Judgement:
    """The judgement that a term has the signs of another, which has the same normal form."""
    if expr == other:
        return ground.read(expr, *using)
    here = _Rewriter(ground)
    gap, signs = node("sub", expr, other), [Hint(each, False) for each in using]
    with suppress(Unequal):
        return here.equal(expr, other, signs)
    with suppress(Unequal):
        return here.equal(expr, other, [*signs, *here.hints([gap])])
    with suppress(Unequal):
        ties = list(here.ties(gap))
        return here.equal(expr, other, [*signs, *ties, *here.hints([gap, *_right_sides(ties)])])
    raise _failure(ground, gap)


def _right_sides(hints: Iterable[Hint]) -> list[Expr]:
    gaps = (hint.judgement.fact.expr for hint in hints if hint.is_equation)
    return [gap.args[1] for gap in gaps if isinstance(gap, Term)]


def _failure(ground: Ground, gap: Expr) -> Gap:
    """A law that the checker lacks, if balls bear the identity out; or else a fault."""
    solved = ground.region.solved(gap)
    balls = [ball_at(solved, point) for point in guides(ground.region, variables_of(solved))]
    telling = [each for each in balls if each.is_finite()]
    if telling and all(each.contains(0) for each in telling):
        return Beyond("a rewrite that is not among the checker's laws")
    return Gap("an identity does not multiply out")


class _Rewriter:
    def __init__(self, ground: Ground) -> None:
        self._ground, self._region, self._algebra = ground, ground.region, ground.region.algebra

    def equal(self, expr: Expr, other: Expr, hints: Iterable[Hint]) -> Judgement:
        given = [*map(Hint, self._ground.equations), *dict.fromkeys(hints)]
        equations = tuple(hint.judgement.fact.expr for hint in given if hint.is_equation)
        using = [hint.judgement for hint in given]
        return self._ground.infer("equal", expr, other, equations, using=using)

    def _zero(self, left: Expr, right: Expr, hints: Iterable[Hint]) -> Hint:
        return Hint(self.equal(node("sub", left, right), ZERO, hints))

    def hints(self, exprs: Iterable[Expr]) -> list[Hint]:
        """Those for every function in some terms."""
        terms = (t for expr in exprs for t in subterms(expr, lambda term: term.op == "cases"))
        return [
            hint for term in dict.fromkeys(terms) if _is_function(term) for hint in self._of(term)
        ]

    def _of(self, term: Term) -> list[Hint]:
        memory = self._ground.memory
        if (key := ("hints", term)) not in memory:
            memory[key] = []  # for a proof that meets the term again
            try:
                memory[key] = self._found(term)
            except (Unequal, NoForm):
                pass  # the identity at hand may do without
            except BaseException:
                del memory[key]
                raise
        found: list[Hint] = memory[key]
        return found

    def _normal(self, expr: Expr) -> Expr:
        return self._algebra.writer.written(self._algebra.form(self._region.solved(expr)))

    def _sign_of(self, expr: Expr) -> list[Hint]:
        """The sign that the search knew when it rewrote a term."""
        signs = self._algebra.signs(self._algebra.form(self._region.solved(expr)))
        return [] if signs == ANY else [Hint(self._ground.prove(expr, signs), False)]

    def _found(self, term: Term) -> list[Hint]:
        match term.op, term.args:
            case "cases", _:
                return self._of_cases(term)
            case "sign", (x,):
                return self._sign_of(x)
            case "min" | "max", args:
                pairs = ((x, y) for i, x in enumerate(args) for y in args[:i])
                return [hint for x, y in pairs for hint in self._sign_of(node("sub", x, y))]
            case "pow", (x, Term() as y):
                return self._of_power(term, x, y)
        if (target := self._normal(term)) is term:
            return []
        signs = self._sign_of(term.args[0]) if term.op == "abs" else []
        inner = [*self.hints(term.args), *signs, *self.hints([target])]
        with suppress(Unequal):
            self._zero(term, target, inner)
            return inner
        return [*self.hints([target]), self._equation(term, target, inner)]

    def _of_cases(self, term: Term) -> list[Hint]:
        found: list[Hint] = []
        for condition, value in zip(term.args[::2], term.args[1::2], strict=True):
            found.append(Hint(self._ground.supply(condition, None), False))
            if found[-1].judgement.fact.signs == POSITIVE:
                return found + self.hints([value])
        return found

    def _of_power(self, term: Term, base: Expr, exponent: Term) -> list[Hint]:
        signs = self._sign_of(base)
        if isinstance(fixed := self._normal(exponent), Fraction):
            plain = node("pow", base, fixed)
        elif signs and signs[0].judgement.fact.signs == POSITIVE:
            plain = node("exp", exponent * node("log", base))
        else:
            return signs + self._sign_of(exponent)
        return [self._zero(term, plain, signs + self.hints(term.args)), *self.hints([plain])]

    def _equation(self, term: Term, target: Expr, inner: list[Hint]) -> Hint:
        """term = target, by the law of the term's own function."""
        [*_, argument] = term.args if term.op != "pow" else term.args[:1]
        if term.op == "exp":
            parts = self._algebra.apart(self._algebra.form(self._region.solved(argument)))
            apart = self._zero(argument, self._algebra.writer.sum_of(parts), inner)
            return self._zero(term, target, [apart, *inner])
        if term.op == "log":
            images = node("exp", term), node("exp", target)
        elif term.op in ("pow", "sqrt", "abs"):
            power = term.args[1] if term.op == "pow" else HALF
            assert isinstance(power, Fraction)
            images = node("pow", term, power.denominator), node("pow", target, power.denominator)
        else:
            return self._by_declaration(FUNCTIONS[term.op], term, target, inner)
        outer = self._zero(*images, inner).judgement
        return Hint(
            self._ground.infer("compare", node("sub", term, target), *images, using=[outer])
        )

    def _by_declaration(self, f: Declaration, term: Term, target: Expr, inner: list[Hint]) -> Hint:
        for value, law in self._routes(f, term):
            with suppress(Unequal, Gap, NoForm):
                steps = self._by_law(term, value, law, inner)
                further = self.hints(_right_sides(steps))
                return self._zero(term, target, [*steps, *further, *inner])
        raise Unequal("no declared law gives the normal form")

    def _by_law(self, term: Term, value: Expr, law: Expr | None, inner: list[Hint]) -> list[Hint]:
        """term = value, and the law that rewrites a part of that value."""
        laws = [] if law is None else [Hint(self._ground.infer("declared", law))]
        if value is term:
            return laws
        with suppress(Unequal):
            return [self._zero(term, value, inner), *laws]
        return [self._zero(term, value, [*laws, *inner])]  # a recurrence, read from right to left

    def _routes(self, f: Declaration, term: Term) -> Iterator[tuple[Expr, Expr | None]]:
        """Other ways to write a function's value, each with the instance of a law that applies."""
        algebra = self._algebra
        forms = [algebra.form(self._region.solved(arg)) for arg in term.args]
        *fixed, x = args = [algebra.term(form) for form in forms]
        if f.is_unfolded and f.definition is not None:
            unfolded = f.at(f.definition, args)
            yield f(*args), node("sub", f(*args), unfolded)
            return
        for left, right, *_ in f.identities:
            pairs = list(zip(left.args, args, strict=True))
            found: dict[Term, Expr] = {}
            if all(
                matches(a, b, found) if variables_of(a) else self._is_same(a, b) for a, b in pairs
            ):
                law = replaced(node("sub", left, right), found)
                yield replaced(left, found), law
        polynomial = algebra.expanded(forms[-1])
        if f.period is not None:
            [(unit, size)] = algebra.form(f.period).items()
            share = from_flint(polynomial.get(unit, 0 * size) / size)
            for turns in sorted({Fraction(round(k * share), k) for k in (1, 4)} - {0}):
                angle = turns * f.period
                rest = algebra.reduced(x - angle)
                if turns % 1 == 0:
                    yield f(rest + angle), node("sub", f(rest + angle), f(rest))
                elif f.addition is not None:
                    yield self._added(f, rest, angle)
        if f.symmetry:
            sign, centre, level, _ = f.symmetry
            yield sign * f(algebra.reduced(2 * centre - x)) + (level - sign * level), None
        if f.recurrence is not None and UNIT in polynomial:
            is_down = polynomial[UNIT] > 0
            at = [*fixed, algebra.reduced(x - 1) if is_down else x]
            (a, b), above = (
                (f.at(each, at) for each in f.recurrence),
                f(*fixed, node("add", at[-1], 1)),
            )
            yield above if is_down else (above - b) / a, node("sub", above, a * f(*at) + b)

    def _is_same(self, constant: Expr, expr: Expr) -> bool:
        form = self._algebra.form
        return not variables_of(expr) and not self._algebra.factored(form(constant - expr))

    def _added(self, f: Declaration, x: Expr, y: Expr) -> tuple[Expr, Expr]:
        assert f.addition is not None
        whole = f(node("add", x, y))
        return whole, node("sub", whole, replaced(f.addition, {X: x, Y: y}))

    def ties(self, gap: Expr) -> Iterator[Hint]:
        """The equations by which `related` gives tied functions the same atoms."""
        terms = [t for t in subterms(gap, lambda t: t.op == "cases") if t.op in FUNCTIONS]
        for term in list(terms):
            if (f := FUNCTIONS[term.op]).definition is not None and not f.is_unfolded:
                unfolded = f.at(f.definition, term.args)
                yield Hint(self._ground.infer("declared", node("sub", term, unfolded)))
                terms += (t for t in subterms(unfolded) if t.op in FUNCTIONS)
        waves = [t for t in dict.fromkeys(terms) if FUNCTIONS[t.op].addition]
        for term, angles in angles_of(waves, self._algebra).items():
            yield from self._of_sum(term, angles)

    def _of_sum(self, term: Term, angles: Sequence[Expr]) -> Iterator[Hint]:
        if len(angles) > 1:
            halves = angles[: len(angles) // 2], angles[len(angles) // 2 :]
            x, y = map(sum_of, halves)
            value, law = self._added(FUNCTIONS[term.op], x, y)
            yield from self._by_law(term, value, law, self.hints(term.args))
            assert isinstance(law, Term)
            for part in dict.fromkeys(subterms(law.args[1])):
                for angle, half in zip((x, y), halves, strict=True):
                    if (
                        part.op in FUNCTIONS
                        and part.args == (angle,)
                        and FUNCTIONS[part.op].addition
                    ):
                        yield from self._of_sum(part, half)


def _is_function(term: Term) -> bool:
    if term.op == "pow":
        return not (isinstance(term.args[1], Fraction) and is_whole(term.args[1]))
    return term.op in FUNCTIONS or term.op in ("min", "max", "cases")
