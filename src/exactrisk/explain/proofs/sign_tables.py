"""A step in one variable: where each factor is positive, and the derivatives that show it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cmp_to_key
from itertools import pairwise
from typing import NamedTuple

from exactrisk.algebra.digits import decimal_of
from exactrisk.algebra.effort import attempt, spending
from exactrisk.algebra.facts import NO_FACTS
from exactrisk.algebra.polynomials import Exponent
from exactrisk.algebra.signs import NEGATIVE, POSITIVE
from exactrisk.calculus.axis import order
from exactrisk.calculus.differentiation import derivative
from exactrisk.calculus.limits import Extended, limit
from exactrisk.calculus.roots import equation_of
from exactrisk.exact.errors import InputError, Undecided
from exactrisk.exact.printing import counted, listed
from exactrisk.explain.document import Block, Display, Inline, Math, Paragraph, joined
from exactrisk.functions.catalogue import FUNCTIONS
from exactrisk.inequalities.decision import FULL_STEPS, regions_of
from exactrisk.inequalities.findings import Finding
from exactrisk.inequalities.line import Line, LineCell, SignTable, relaxed
from exactrisk.terms.building import product_of
from exactrisk.terms.term import (
    MIRRORED,
    Expr,
    Term,
    Variable,
    node,
    replaced,
    subterms,
    term_for,
    variable,
    variables_of,
)
from exactrisk.terms.text import term_text

MOST_DERIVATIVES = 6
LONGEST_FORMULA = 420
LONGEST_VALUE = 60
LONGEST_UNNAMED = 24

_SIGNS = {-1: "negative", 0: "zero", 1: "positive"}


class _Run(NamedTuple):
    """Cells that touch, with one sign."""

    first: LineCell
    last: LineCell
    sign: int


def is_long(expr: Expr, longest: int = LONGEST_FORMULA) -> bool:
    return len(term_text(expr, 2 * longest)) > longest


def by_zeros(step: Finding, table: SignTable) -> Iterator[Block]:
    """The sign of each factor between its zeros, and how Rolle's theorem found them all."""
    quotients = dict.fromkeys((each.function, each.divisor) for each in table.quotients)
    is_short = len(quotients) <= MOST_DERIVATIVES
    taken = {x.name for each in (step.expr, *step.where) for x in variables_of(each)}
    letters = (letter for letter in "uvwghyzabc" if letter not in taken)
    lengthy = dict.fromkeys(
        f for f, _ in quotients if isinstance(f, Term) and is_long(f, LONGEST_UNNAMED)
    )
    named: dict[Term, Expr] = dict(zip(lengthy, map(variable, letters), strict=False))
    courses = [_course(f, g, step.where, named) for f, g in quotients] if is_short else [None]
    if None in courses:
        count = counted(len(quotients), "derivative")
        yield Paragraph([f"Rolle's theorem finds the zeros, with {count} too long to show."])
        named = {}
    else:
        yield from (block for course in courses for block in course or ())
    bounds = {str(condition.args[0]) for condition in step.where}
    atoms = [atom for cell in table.cells[:1] for atom in cell.signs if atom.variables]
    atoms = [atom for atom in atoms if atom.op != "exp" and str(atom) not in bounds]
    closing = factorised(step, named)
    if not atoms:
        yield Paragraph(["The sign of each factor is plain from the range.", *closing])
        return
    parts: list[Inline] = []
    for atom in atoms:
        runs = _runs([(cell, cell.signs[atom]) for cell in table.cells])
        parts += ["; ", Math(named.get(atom, atom)), " is ", *_described(runs, *atom.variables)]
    opening = "Hence " if quotients else "All the zeros are found exactly: "
    declared = (
        FUNCTIONS[t.op] for a in atoms for t in subterms(a) if t.variables and t.op in FUNCTIONS
    )
    if names := sorted({each.name for each in declared if each.period or each.recurrence}):
        opening = f"By ball arithmetic, and near the ends by bounds on {listed(names)}, "
    yield Paragraph([opening, *parts[1:], ".", *closing])


def factorised(step: Finding, named: Mapping[Term, Expr]) -> list[Inline]:
    """A sentence that gives the left side as a product; nothing if it is written so already."""
    with spending(FULL_STEPS), attempt():
        regions = regions_of(tuple(step.where))
        if len(regions) == 1:
            side, factors = regions[0].factors(step.expr)
            telling = [(named.get(atom, atom), e) for atom, e in factors if atom.op != "exp"]
            shown = _product(side, telling)
            if not is_long(shown) and term_text(shown) != term_text(step.expr):
                return [" Up to a positive factor, the left side is ", Math(shown), "."]
    return []


def _product(sign: int, factors: Sequence[tuple[Expr, Exponent]]) -> Expr:
    """Each factor as it stands in the table of signs, which a simplifier would not keep."""
    above, below = (
        product_of(
            [x if way * e == 1 else node("pow", x, way * e) for x, e in factors if way * e > 0]
        )
        for way in (1, -1)
    )
    size = above if below == 1 else node("div", above, below)
    return size if sign > 0 else node("neg", size) if sign else Fraction(0)


def _course(
    f: Expr, g: Expr, where: Sequence[Term], named: Mapping[Term, Expr]
) -> list[Block] | None:
    """Where f/g rises and falls; nothing if that is plain, and None if it cannot be shown.

    The prover may have gone piece by piece, so it is asked again, for the whole range.
    """
    (x,) = variables_of(f)
    real: dict[Term, Expr] = {term_for(y): term_for(relaxed(y)) for c in where for y in c.variables}
    facts = (replaced(condition, real) for condition in where)
    with spending(FULL_STEPS), attempt():
        regions = regions_of(tuple(fact for fact in facts if isinstance(fact, Term)))
        if len(regions) != 1:
            return None
        if not variables_of(g):
            g = Fraction(1)
        elif regions[0].signs(g) == NEGATIVE:
            g = regions[0].algebra.reduced(-g)
        slope = regions[0].algebra.reduced(derivative(f, x) * g - f * derivative(g, x))
        if not variables_of(slope) and f not in named:
            return []
        line = Line(slope, x, regions[0])
        signs = [(cell, line.signs_in(cell, slope)) for cell in line.cells]
        if is_long(f) or is_long(slope) or not signs or any(len(each) > 1 for _, each in signs):
            return None
        # A derivative says nothing at a point where it has no value.
        runs = _runs([(cell, min(each)) for cell, each in signs if each])
        function = f if g == 1 else node("div", f, g)
        poles = "" if regions[0].signs(g) == POSITIVE else ", except at its poles"
        where_it_is = "on each of these stretches" if runs[1:] else "there"
        course = f". So the function is monotone {where_it_is}{poles}."
        values = joined(list(_values(function, x, runs)))
        limits = [" Its value or limit is ", *values, "."] if values else []
        name = named.get(f) if isinstance(f, Term) else None
        naming: list[Block] = (
            [Paragraph(["Put"]), Display(Math(node("=", name, f)))] if name else []
        )
        shown = (name or f) if g == 1 else node("div", name or f, g)
        return [
            *naming,
            Paragraph(["The derivative of ", Math(shown), " is" if g == 1 else " has the sign of"]),
            Display(Math(slope)),
            Paragraph(["which is ", *_described(runs, x), course, *limits]),
        ]
    return None


def _runs(signs: Sequence[tuple[LineCell, int]]) -> list[_Run]:
    """From left to right. A point that is left out ends a run."""

    def along(one: tuple[LineCell, int], other: tuple[LineCell, int]) -> int:
        return order(one[0].left, other[0].left) or order(one[0].right, other[0].right)

    runs: list[_Run] = []
    for cell, sign in sorted(signs, key=cmp_to_key(along)):
        last = runs[-1].last if runs and runs[-1].sign == sign else None
        if last and not order(last.right, cell.left) and (last.is_point or cell.is_point):
            runs[-1] = runs[-1]._replace(last=cell)
        else:
            runs.append(_Run(cell, cell, sign))
    return runs


def _described(runs: Sequence[_Run], x: Variable) -> list[Inline]:
    return joined([[_SIGNS[run.sign], *_where(run, x)] for run in runs])


def _where(run: _Run, x: Variable) -> list[Inline]:
    low, high = run.first.left, run.last.right
    if low == high:
        return [" at ", Math(f"{x.name} {'=' if _is_exact(low) else '~'} {_place(low)}")]
    below, above = ("<=" if cell.is_point else "<" for cell in (run.first, run.last))
    ends = [end for end in (low, high) if not isinstance(end, float)]
    if not ends:
        return [" everywhere"]
    if high in ends:
        text = f"{_place(low)} {below} " * (low in ends) + f"{x.name} {above} {_place(high)}"
    else:
        text = f"{x.name} {MIRRORED[below]} {_place(low)}"
    return [" for ", Math(text), " (rounded)" * (not all(map(_is_exact, ends)))]


def _values(function: Expr, x: Variable, runs: Sequence[_Run]) -> Iterator[list[Inline]]:
    """Those at the ends of the runs, where they have a short closed form and there is no jump."""
    gaps = [run for run in runs if run.first.left != run.last.right]
    ends = [end for run in gaps for end in ((run.first.left, 1), (run.last.right, -1))]
    found: list[tuple[str, Math]] = []
    for point, side in ends:
        with suppress(Undecided, InputError):
            if _is_exact(point):
                value = limit(function, x, point, side, NO_FACTS)
                if isinstance(value, float) or not is_long(value, LONGEST_VALUE):
                    found.append(
                        (_place(point), Math(str(value) if isinstance(value, float) else value))
                    )
    jumps = {
        place
        for (place, one), (next_place, other) in pairwise(found)
        if place == next_place and one != other
    }
    for place, shown in dict(found).items():
        if place not in jumps:
            yield [shown, " at ", Math(place)]


def _is_exact(point: Extended) -> bool:
    return isinstance(point, float) or not (equation_of(point) or is_long(point, LONGEST_VALUE))


def _place(point: Extended) -> str:
    """The point: exactly if it has a short closed form, or else to a few digits."""
    if isinstance(point, float):
        return str(point)
    return term_text(point) if _is_exact(point) else decimal_of(point)
