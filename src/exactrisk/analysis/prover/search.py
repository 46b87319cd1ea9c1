"""The signs of a term on a region: the methods, from the cheapest on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import islice

from exactrisk.analysis.algebra.polynomials import Exponent, monomial
from exactrisk.analysis.algebra.writing import length
from exactrisk.analysis.normal_form import closed_signs
from exactrisk.analysis.prover.effort import attempt, step
from exactrisk.analysis.prover.elimination import Elimination
from exactrisk.analysis.prover.findings import Finding, Method
from exactrisk.analysis.prover.line import Line, relaxed
from exactrisk.analysis.prover.pieces import pieces
from exactrisk.analysis.prover.region import Region, in_order, power_signs, term_for
from exactrisk.analysis.prover.samples import guides, observed
from exactrisk.analysis.sign import sign
from exactrisk.analysis.signs import (
    ANY,
    NEGATIVE,
    NOT_NEGATIVE,
    NOT_POSITIVE,
    NOT_ZERO,
    POSITIVE,
    ZERO,
    Signs,
    opposite,
    product,
)
from exactrisk.terms.term import Expr, Kind, Term, node, replaced, subterms, variables_of

Factors = list[tuple[Term, Exponent]]

MOST_CUTS = 2


def everywhere() -> Region:
    """The region without constraints."""
    return Region(evident_signs)


def evident_signs(expr: Expr, region: Region) -> Signs:
    """The signs that a small effort leaves open."""
    if not variables_of(expr):
        return closed_signs(expr)
    signs = region.reading(expr)
    if len(signs) == 1 or (seen := observed(expr, region)) >= NOT_ZERO:
        return signs
    for wanted in (seen, seen | ZERO) if seen else (ZERO,):
        signs &= examine(expr, region, wanted, 1).signs
        if signs <= wanted:
            break
    return signs


def examine(expr: Expr, region: Region, wanted: Signs, depth: int) -> Finding:
    """The best that is found about a term while trying to show that it has the wanted signs.

    `depth` limits how many derivatives may be stacked in several variables.
    """
    if region.is_void:
        return Finding(expr, frozenset(), region.conditions, Method.EMPTY)
    expr = region.solved(expr)
    memory, tried = region.memory, ("depth", expr, wanted)
    if ("finding", expr) not in memory:
        memory["finding", expr] = Finding(
            expr, region.reading(expr), region.conditions, Method.READING
        )
    best: Finding = memory["finding", expr]
    if best.signs <= wanted or memory.get(tried, -1) >= depth:
        return best
    step()
    before, memory[tried] = memory.get(tried, -1), depth  # so that no argument is circular
    try:
        for finding in _findings(expr, region, wanted, depth):
            best = memory["finding", expr] = _both(best, finding)
            if best.signs <= wanted:
                break
    except BaseException:
        memory[tried] = before
        raise
    return best


def contradiction(region: Region, depth: int) -> Finding | None:
    """A constraint that the others rule out."""
    for term, signs in reversed(region.constraints.items()):
        others = region.rebuilt(c for c in region.constraints.items() if c[0] is not term)
        finding = examine(term, others, ANY - signs, depth)
        if not finding.signs & signs:
            return Finding(term, frozenset(), region.conditions, Method.EMPTY, [finding])
    return None


def _both(known: Finding, new: Finding) -> Finding:
    if known.signs <= new.signs or new.signs <= known.signs:
        return known if known.signs <= new.signs else new
    return Finding(new.expr, known.signs & new.signs, new.where, Method.CASES, [known, new])


def _findings(expr: Expr, region: Region, wanted: Signs, depth: int) -> Iterator[Finding]:
    def found(signs: Signs, method: Method, *supports: Finding) -> Finding:
        return Finding(expr, signs, region.conditions, method, supports)

    if any(term.op in ("integral", "among") for term in subterms(expr)):
        return
    side, factors = region.factors(expr)
    if not factors:
        yield found(frozenset([side]), Method.IDENTITY)
    yield _product(expr, region, side, factors, [examine(a, region, ANY, 0) for a, _ in factors])
    looks_empty = depth and region.constraints and not guides(region)
    if looks_empty and (empty := contradiction(region, depth - 1)):
        yield found(frozenset(), Method.EMPTY, empty)
    if not factors or not observed(expr, region) <= wanted:
        return
    whole = region.algebra.writer.written(monomial(factors, side))
    if (parts := pieces(whole, region)) is not None:
        yield from _by_cases(expr, region, parts, wanted, depth)
        return
    variables = in_order(variables_of(whole))
    if not variables:
        with attempt():
            yield found(frozenset([sign(whole)]), Method.VALUE)
        return
    if len(variables) == 1:
        with attempt():
            yield replace(
                Line(whole, variables[0], region.along(variables[0])).finding(), expr=expr
            )
            if region.variables <= set(variables):
                return
    if len(factors) > 1 or factors[0][1] != 1 or factors[0][0].op != "add":
        yield from _by_factors(expr, region, side, factors, wanted, depth)
    elif depth:
        for finding in _of_sum(whole, region, wanted, depth):
            yield replace(finding, expr=expr)


def _product(
    expr: Expr, region: Region, side: int, factors: Factors, supports: list[Finding]
) -> Finding:
    signs = (power_signs(s.signs, e) for s, (_, e) in zip(supports, factors, strict=True))
    total = reduce(product, signs, frozenset([side]))
    return Finding(expr, total, region.conditions, Method.FACTORS, supports)


def _by_cases(
    expr: Expr, region: Region, parts: Iterable[tuple[Region, Expr]], wanted: Signs, depth: int
) -> Iterator[Finding]:
    supports = []
    for part, value in parts:
        supports.append(examine(value, part, wanted, depth))
        if not supports[-1].signs <= wanted:
            return
    signs = frozenset[int]().union(*(support.signs for support in supports))
    yield Finding(expr, signs, region.conditions, Method.CASES, supports)


def _by_cut(
    expr: Expr, region: Region, cut: Expr, sides: Iterable[Signs], wanted: Signs, depth: int
) -> Iterator[Finding]:
    parts = [region.given(cut, signs) for signs in sides]
    if all(part is not region for part in parts):
        yield from _by_cases(expr, region, [(part, expr) for part in parts], wanted, depth)


def _by_factors(
    expr: Expr, region: Region, side: int, factors: Factors, wanted: Signs, depth: int
) -> Iterator[Finding]:
    mixed = [a for a, e in factors if e % 2 == 1 and observed(a, region) >= NOT_ZERO]
    if mixed and wanted != NOT_ZERO:
        cut = min(mixed, key=length)
        yield from _by_cut(expr, region, cut, (NEGATIVE, ZERO, POSITIVE), wanted, depth)
        return
    supports = []
    for atom, exponent in factors:
        seen = observed(atom, region) - ZERO if exponent % 2 == 1 else NOT_ZERO
        options = [seen] if seen else [ZERO] if wanted == ZERO else [POSITIVE, NEGATIVE]
        for option in options:
            aim = option | (ZERO if 0 in wanted or exponent < 0 else frozenset())
            finding = _of_atom(atom, region, aim, depth)
            if finding.signs <= aim:
                break
        supports.append(finding)
    yield _product(expr, region, side, factors, supports)


def _of_atom(atom: Term, region: Region, wanted: Signs, depth: int) -> Finding:
    if atom.op not in ("log", "atan"):
        return examine(atom, region, wanted, depth)
    inner = examine(atom.args[0] - int(atom.op == "log"), region, wanted, depth)
    return Finding(atom, inner.signs, region.conditions, Method.READING, [inner])


def _of_sum(expr: Expr, region: Region, wanted: Signs, depth: int) -> Iterator[Finding]:
    if wanted in (ZERO, NOT_ZERO):
        for half in (NOT_NEGATIVE, NOT_POSITIVE) if wanted == ZERO else (POSITIVE, NEGATIVE):
            yield examine(expr, region, half, depth)
    elif any(x.kind is Kind.INTEGER for x in variables_of(expr)):
        yield from _for_integers(expr, region, wanted, depth)
    elif 1 in wanted:
        yield from _positive_sum(expr, region, wanted, depth)
    elif wanted:
        for finding in _positive_sum(-expr, region, opposite(wanted), depth):
            yield Finding(expr, opposite(finding.signs), finding.where, Method.READING, [finding])


def _for_integers(expr: Expr, region: Region, wanted: Signs, depth: int) -> Iterator[Finding]:
    """Show it for all real values, if need be after the first few whole ones."""
    whole = [x for x in in_order(variables_of(expr) | region.variables) if x.kind is Kind.INTEGER]
    renaming: dict[Term, Expr] = {term_for(x): term_for(relaxed(x)) for x in whole}
    stated = [
        (term_for(b.variable) - b.value, b.signs) for b in region.bounds if b.variable in whole
    ]
    stated += region.constraints.items()
    wider = region.rebuilt((replaced(term, renaming), signs) for term, signs in stated)
    yield examine(replaced(expr, renaming), wider, wanted, depth)
    for bound in (b for x in whole for b in region.bounds_on(x, -1) if depth > 1):
        cut = term_for(bound.variable) - bound.value
        yield from _by_cut(expr, region, cut, (ZERO, POSITIVE), wanted, depth - 1)


def _positive_sum(expr: Expr, region: Region, wanted: Signs, depth: int) -> Iterator[Finding]:
    elimination = Elimination(expr, region, wanted, depth, examine)
    yield from _by_logarithms(expr, region, wanted, depth)
    yield from elimination.by_monotonicity()
    if depth > 1:
        for cut in islice(elimination.turning_points(), MOST_CUTS):
            yield from _by_cut(expr, region, cut, (NOT_POSITIVE, NOT_NEGATIVE), wanted, depth)
        yield from elimination.by_concavity()
    for cut, sides in islice(_simplifying_cuts(region, elimination, depth), 1):
        yield from _by_cut(expr, region, cut, sides, wanted, depth)


def _simplifying_cuts(
    region: Region, elimination: Elimination, depth: int
) -> Iterator[tuple[Expr, tuple[Signs, Signs]]]:
    """Cuts that leave each variable one open interval."""
    for term, signs in region.constraints.items():
        if signs == NOT_ZERO:
            yield term, (NEGATIVE, POSITIVE)
    for fibre in elimination.fibres:
        for bounds in fibre.choices.values():
            if len(bounds) > 1:
                yield bounds[0].value - bounds[1].value, (NEGATIVE, NOT_NEGATIVE)
    for fibre in elimination.fibres if depth > 1 else ():
        for bound in fibre.ends.values():
            if not bound.is_open:
                yield term_for(fibre.variable) - bound.value, (ZERO, bound.signs - ZERO)


def _by_logarithms(expr: Expr, region: Region, wanted: Signs, depth: int) -> Iterator[Finding]:
    """a - b has the sign of log(a) - log(b), which is simpler if each is a product of powers."""
    with attempt():
        algebra = region.algebra
        groups: dict[object, list[Expr]] = {}
        for powers, coefficient in algebra.expanded(algebra.form(expr)).items():
            exponentials = frozenset(p for p in powers if p[0] in algebra.writer.logarithms)
            groups.setdefault(exponentials, []).append(
                algebra.writer.written({powers: coefficient})
            )
        if len(groups) != 2:
            return
        one, other = (Term("add", terms) for terms in groups.values())
        if region.signs(one) == NEGATIVE:
            one, other = other, one
        if region.signs(one) == POSITIVE and region.signs(other) == NEGATIVE:
            inner = examine(node("log", one) - node("log", -other), region, wanted, depth)
            yield Finding(expr, inner.signs, region.conditions, Method.LOGARITHM, [inner])
