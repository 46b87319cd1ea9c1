"""Cutting the sample space into cells, on each of which every integrand is a linear form.

At a point, the root of each density is an unknown. A linear form is then a polynomial in which
each monomial has exactly two roots, as f1 and sqrt(f1*f2) do; its coefficients are reals.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from exactrisk.exact.errors import Undecided
from exactrisk.kernel.language import Outside, expanded, is_variable, root_factors
from exactrisk.kernel.polynomial import ZERO, Constraint, Polynomial, constant, product
from exactrisk.terms.term import Expr, Kind, Term, is_pointwise, node

MOST_CELLS = 4096


@dataclass(frozen=True)
class CutSide:
    """One side of a cut: S, not S, x >= y or x < y."""

    condition: Term
    constraint: Constraint | None  # for a comparison, the same as a sign of a linear form


@dataclass(frozen=True)
class SpaceCell:
    """The points on all of the sides, weighted by t for each test passed and 1 - t for the rest.

    The weights of all cells add up to 1 at every point.
    """

    sides: tuple[CutSide, ...]
    tests: tuple[tuple[Term, bool], ...] = ()

    def integral(self, integrand: Term) -> Term:
        weights = [test if passed else 1 - test for test, passed in self.tests]
        weighted = Term("mul", [*weights, integrand]) if weights else integrand
        conditions = [side.condition for side in self.sides]
        region = conditions[0] if len(conditions) == 1 else Term("and", conditions)
        return node("integral", weighted, region)


class _Cut(Exception):
    """The answer differs between two parts of the region at hand."""

    def __init__(self, *sides: CutSide) -> None:
        self.sides = sides


def regions(
    integrals: Sequence[Term], atom: Callable[[Term], Polynomial], unknowns: Sequence[Term]
) -> Iterator[tuple[tuple[CutSide, ...], list[Polynomial]]]:
    """A partition of the space, with the polynomial that each integrand equals on each part.

    `atom` gives the unknown for a real, a test or the root of a density.
    """
    pending: list[tuple[CutSide, ...]] = [()]
    for _ in range(2 * MOST_CELLS):
        if not pending:
            return
        region = _Region(pending.pop(), atom, unknowns)
        try:
            yield region.sides, [region.integrand(integral) for integral in integrals]
        except _Cut as cut:
            pending += [(*region.sides, side) for side in reversed(cut.sides)]
    raise Undecided(f"the statement cuts the sample space into more than {MOST_CELLS} cells")


@dataclass
class _Region:
    sides: tuple[CutSide, ...]
    atom: Callable[[Term], Polynomial]
    unknowns: Sequence[Term]
    values: dict[Expr, Polynomial] = field(default_factory=dict)

    def integrand(self, integral: Term) -> Polynomial:
        integrand, condition = integral.args
        if not self.holds(condition):
            return ZERO
        form = self.value(integrand)
        self.require_linear(form, integrand, may_have_tests=True)
        return form

    def value(self, expr: Expr) -> Polynomial:
        if expr not in self.values:
            self.values[expr] = expanded(expr, self.value_of_atom)
        return self.values[expr]

    def value_of_atom(self, term: Term) -> Polynomial:
        if not term.is_pointwise or is_variable(term, Kind.TEST):
            return self.atom(term)
        if is_variable(term, Kind.DENSITY):
            return product([self.atom(node("sqrt", term))] * 2)
        if term.op == "sqrt":
            real, densities = root_factors(term.args[0])
            roots = [self.atom(node("sqrt", density)) for density in densities]
            return product([self.value(node("sqrt", real)), *roots])
        if term.op not in ("min", "max", "abs"):
            raise Outside(term, "densities may be added, scaled, compared and multiplied in a root")
        best, *others = (term.args[0], -term.args[0]) if term.op == "abs" else term.args
        for other in others:
            high, low = (other, best) if term.op == "min" else (best, other)
            if not (self.is_evident(high, low) or self.is_evident(low, high)):
                self.at_least(high, low, term)
            best = best if self.is_evident(high, low) else other
        return self.value(best)

    def holds(self, condition: Expr) -> bool:
        if not isinstance(condition, Term):
            raise Outside(condition, "it is no set")
        match condition.op, condition.args:
            case "and" | "or", parts:
                return (all if condition.op == "and" else any)(map(self.holds, parts))
            case "not", (inner,):
                return not self.holds(inner)
            case ">=" | "<", (x, y):
                return self.at_least(x, y, condition) == (condition.op == ">=")
            case "<=" | ">", (x, y):
                return self.at_least(y, x, condition) == (condition.op == "<=")
            case "=" | "!=", (x, y):
                is_equal = self.at_least(x, y, condition) and self.at_least(y, x, condition)
                return is_equal == (condition.op == "=")
        if not is_variable(condition, Kind.SET):
            raise Outside(condition, "an abstract sample space has no named points")
        sides = CutSide(condition, None), CutSide(node("not", condition), None)
        if not any(side in self.sides for side in sides):
            raise _Cut(*sides)
        return sides[0] in self.sides

    def at_least(self, x: Expr, y: Expr, within: Term) -> bool:
        """Whether x >= y, if the answer is the same all over the region."""
        if self.is_evident(x, y):
            return True
        form = self.value(x) - self.value(y)
        self.require_linear(form, within, may_have_tests=False)
        if ">" in self.known_signs(-form):
            return False
        above = CutSide(node(">=", x, y), Constraint(form, ">="))
        raise _Cut(above, CutSide(node("<", x, y), Constraint(-form, ">")))

    def is_evident(self, x: Expr, y: Expr) -> bool:
        """Whether one of the sides says that x >= y."""
        form = self.value(x) - self.value(y)
        return form == ZERO or bool(self.known_signs(form))

    def known_signs(self, form: Polynomial) -> set[str]:
        known = (side.constraint for side in self.sides if side.constraint)
        return {each.relation for each in known if _scaled(each.polynomial) == _scaled(form)}

    def require_linear(self, form: Polynomial, part: Expr, may_have_tests: bool) -> None:
        for monomial, _ in form.terms:
            varying = [self.unknowns[i] for i in monomial if is_pointwise(self.unknowns[i])]
            tests = [each for each in varying if is_variable(each, Kind.TEST)]
            if len(tests) > (len(set(tests)) if may_have_tests else 0):
                raise Outside(part, "a test function may only be a factor of an integrand, once")
            if len(varying) - len(tests) != 2:
                raise Outside(part, "each of its terms must be a multiple of one density")


def _scaled(form: Polynomial) -> Polynomial:
    """The positive multiple whose first coefficient is 1 or -1."""
    return form * constant(Fraction(1) / abs(form.terms[0][1]))
