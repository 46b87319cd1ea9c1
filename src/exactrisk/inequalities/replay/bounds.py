"""The constraints, bounds and values that a region reads off a new fact, each with its proof."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from exactrisk.algebra.polynomials import Exponent, monomial
from exactrisk.inequalities.replay.grounds import Gap, Ground, assumed, by_cases, caught
from exactrisk.kernel.differentiation import derivative
from exactrisk.kernel.ranges.judgements import Judgement
from exactrisk.kernel.signs import ANY, ZERO, Signs, opposite, power_signs
from exactrisk.terms.building import HALF, ONE, product_of, raised
from exactrisk.terms.term import Expr, Term, node, replaced, term_for


def written(factors: Sequence[tuple[Expr, Exponent]]) -> list[Expr]:
    def power(atom: Expr, exponent: Fraction) -> Expr:
        if isinstance(atom, Term) and atom.op == "exp":
            return node("exp", product_of([exponent, *atom.args]))
        return node("sqrt", atom) if exponent == HALF else raised(atom, exponent)

    return [power(atom, Fraction(exponent)) for atom, exponent in factors]


def quotient_of(constant: Expr, factors: Sequence[tuple[Term, Exponent]]) -> Expr:
    """A product of powers, as people write it."""
    above = written([each for each in factors if each[1] > 0])
    below = product_of(written([(atom, -exponent) for atom, exponent in factors if exponent < 0]))
    top = -product_of(above) if constant == -1 else product_of([constant, *above])
    return top if below == 1 else node("div", top, below)


def consequences(parent: Ground, fact: Judgement, signs: Signs) -> list[Judgement]:
    """All that could be proved of them. A step that needs one of the others fails in its turn."""
    found: list[Judgement] = []
    with suppress(Gap):
        for judgement in _consequences(parent.also(fact), fact, signs):
            found.append(judgement)
    return found


def _consequences(here: Ground, fact: Judgement, signs: Signs) -> Iterator[Judgement]:
    """This follows `Region.given`, step by step."""
    region, expr = here.region, fact.fact.expr
    side, unsettled = region.unsettled_factors(expr)
    constant, factors = region.factorised(expr)
    settled = [each for each in factors if each not in unsettled]
    using = [here.prove(atom, _settled_signs(here, atom)) for atom, _ in settled]
    rest = product_of([constant, *written(settled)])
    if not side or not unsettled:
        yield here.like(expr, product_of([rest, *written(unsettled)]), *using)
        return
    signs = signs if side > 0 else opposite(signs)
    [(core, exponent)] = unsettled if len(unsettled) == 1 else [(None, 1)]
    if core is None:
        whole = region.algebra.writer.written(monomial(unsettled))
        yield from _constraint(here, here.like(whole, node("div", expr, rest), *using), signs)
        return
    power = raised(core, Fraction(exponent))
    found = fact if power is expr else here.like(power, node("div", expr, rest), *using)
    if exponent != 1:
        signs = frozenset(s for s in ANY if power_signs(frozenset([s]), exponent) & signs)
        found = _of_base(here, found, core, signs)
    yield found
    if core.op == "log":
        [argument] = core.args
        outer = here.like(node("sub", core, node("log", 1)), core, found)
        above = here.infer("compare", argument - ONE, core, node("log", 1), using=[outer])
        positive = here.read(argument, here.infer("domain", core))
        yield from here.given(positive, frozenset([1])).given(above, signs).known
    elif (pair := region.rising_pair(core)) is not None:
        outer = here.like(node("sub", *pair), core, found)
        gap = node("sub", *(each.args[0] for each in pair))
        yield from here.given(here.infer("compare", gap, *pair, using=[outer]), signs).known
    else:
        yield from _constraint(here, found, signs)


def _settled_signs(ground: Ground, atom: Term) -> Signs:
    return ground.region.reading(atom) if atom.variables else ground.region.signs(atom)


def _of_base(here: Ground, power: Judgement, base: Term, signs: Signs) -> Judgement:
    """The signs of a base: each of the others contradicts the sign of its power, or its domain."""
    term = power.fact.expr
    known = [power, here.infer("domain", term)]
    excluded = [
        caught(lambda: here.read(term, *known, assumed(base, frozenset([sign]))))  # noqa: B023
        for sign in ANY - signs
    ]
    if not all(each.is_absurd for each in excluded):
        raise Gap("the sign of a power does not give that of its base")
    return by_cases(here.read(base, power), [assumed(base, signs), *excluded])


def _constraint(here: Ground, fact: Judgement, signs: Signs) -> Iterator[Judgement]:
    region, term = here.region, fact.fact.expr
    yield (fact := here.read(term, fact, *here.known))
    assert isinstance(term, Term)
    if region.reading(term) <= signs:
        return
    narrower = region.given(term, signs)
    solved = [x for x in narrower.values if x not in region.values]
    for variable, value, _ in region.bounds_from(term, narrower.constraints.get(term, ZERO)):
        x = term_for(variable)
        slope = region.algebra.reduced(derivative(term, variable))
        of_slope = here.prove(slope, region.signs(slope))
        yield (bound := here.like(node("sub", x, value), node("div", term, slope), fact, of_slope))
        yield here.read(x, bound)  # which rounds, if x is whole
        for rounded in narrower.bounds[len(region.bounds) :]:
            if rounded.variable == variable and rounded.value != value and rounded.value != 0:
                step = region.algebra.reduced(rounded.value - value)
                yield here.like(node("sub", x, rounded.value), bound.fact.expr - step, bound)
        if x in solved and bound.fact.signs == ZERO:
            yield from _with_value(here, bound)
            return


def _with_value(here: Ground, equation: Judgement) -> Iterator[Judgement]:
    """The constraints, with the value in place of its variable."""
    gap = equation.fact.expr
    assert isinstance(gap, Term) and isinstance(gap.args[0], Term)
    rest = Ground(here.tactics, here.region.rebuilt([]))
    changed = []
    for term, signs in here.region.constraints.items():
        old, new = here.prove(term, signs), replaced(term, {gap.args[0]: gap.args[1]})
        changed.append((here.infer("equal", new, term, (gap,), using=[old, equation]), signs))
    for judgement, signs in sorted(changed, key=lambda each: len(_variables(each[0]))):
        rest = rest.given(judgement, signs)
    yield from rest.known


def _variables(judgement: Judgement) -> frozenset[object]:
    return getattr(judgement.fact.expr, "variables", frozenset())
