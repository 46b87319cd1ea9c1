"""Where a function is positive, zero or negative: the one engine for signs on a line.

Algebra finds the zeros that have a closed form. For any other smooth sum f, take a part g of it
for which f'g - fg' is simpler than f. Between the zeros of g and of f'g - fg', the quotient f/g
is monotone, so f has at most one zero there, and the two ends tell if it has (Rolle's theorem).
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, TypeAlias

from exactrisk.algebra.effort import attempt, step
from exactrisk.algebra.facts import Facts
from exactrisk.algebra.identities import unfolded
from exactrisk.algebra.polynomials import Exponent, NoForm, atoms_of
from exactrisk.calculus.axis import Axis, between
from exactrisk.calculus.envelopes import by_envelopes, recurring_parts
from exactrisk.calculus.forms import (
    Product,
    by_exponent,
    is_elementary,
    is_rational_function,
    kernels,
    log_factors,
    logarithm,
    without_logarithms,
)
from exactrisk.calculus.inverses import substitution
from exactrisk.calculus.limits import Extended
from exactrisk.calculus.polynomial_signs import polynomial_chart
from exactrisk.calculus.polynomials import as_polynomial, coefficients_of
from exactrisk.calculus.roots import root_term
from exactrisk.calculus.solving import divisor, named_root
from exactrisk.calculus.stretches import Chart, Stretch, mapped, merged, overlaid
from exactrisk.calculus.subdivision import by_subdivision
from exactrisk.exact.budget import deadline
from exactrisk.exact.errors import Undecided
from exactrisk.functions.catalogue import FUNCTIONS
from exactrisk.kernel.differentiation import own_provisos
from exactrisk.terms.building import ONE, ZERO, product_of, raised
from exactrisk.terms.term import Expr, Term, node, replaced, subterms
from exactrisk.terms.text import term_text

# The function has each sign throughout its stretch, wherever it is defined. Where it is smooth,
# the stretches meet exactly at its zeros.
ChartMethod: TypeAlias = Callable[[Term], Chart | None]

DERIVATIVES = 16  # how often a function may be differentiated
FEW_DERIVATIVES = 5  # before balls are tried, and in all if there are parameters
MOST_TERMS = 300  # of a sum that is differentiated
_KINKED = ("abs", "sign", "min", "max")


class NoChart(Undecided):
    """The methods that were allowed found no chart."""


class Quotient(NamedTuple):
    """A use of Rolle's theorem: function/divisor is monotone between its poles and turns."""

    function: Expr
    divisor: Expr
    slope: Expr  # which has the sign of its derivative


def sign_chart(
    function: Expr, low: Extended, high: Extended, axis: Axis, derivatives: int = DERIVATIVES
) -> Chart:
    """The signs of a function between two ends. With no derivatives, by closed forms alone."""
    return Charter(axis, low, high, derivatives).chart(function)


def rising_root(function: Expr, low: Extended, high: Extended, axis: Axis) -> Expr:
    """The zero of a function that is known to rise through it: in closed form, if one is found."""
    if (line := as_polynomial(function, axis)) is not None and len(line) == 2:
        return axis.simplified(-line[0] / line[1])
    if not is_elementary(function, axis):
        return root_term(function, axis.x, low, high)
    plain = axis.simplified(function)
    try:
        chart = merged(sign_chart(plain, low, high, axis, derivatives=0))
    except NoChart:
        return root_term(function, axis.x, low, high, plain=plain)
    match chart:
        case [Stretch(_, Term() | Fraction() as point, -1), Stretch(_, _, 1)]:
            return point
    raise Undecided(f"the root of {term_text(function, width=80)} is not where it should be")


@dataclass(frozen=True)
class Charter:
    """Charts functions between two ends. Each method gives None for a form that is not its own."""

    axis: Axis
    low: Extended
    high: Extended
    derivatives: int = DERIVATIVES
    is_smooth: bool = False  # whether every function that it is given is known to be
    # For a proof, Rolle's theorem comes before the closed forms, and each use is noted here.
    quotients: list[Quotient] | None = None
    _charts: dict[tuple[Expr, Extended, Extended], Chart] = field(default_factory=dict)
    _facts_on: dict[tuple[Extended, Extended], Facts] = field(default_factory=dict)

    def chart(self, function: Expr) -> Chart:
        if not self.axis.varies(function):
            return self._throughout(self.axis.sign(function))
        if (key := (function, self.low, self.high)) not in self._charts:
            self._charts[key] = self._by_any_method(function)
        return self._charts[key]

    def on(self, stretch: Stretch[object]) -> Charter:
        return replace(self, low=stretch.low, high=stretch.high)

    def side_by_side(self, functions: Sequence[Expr]) -> list[Stretch[tuple[int, ...]]]:
        return overlaid([self.chart(each) for each in functions], self.axis.holds)

    def with_zeros(
        self, functions: Sequence[Expr]
    ) -> Iterator[tuple[Stretch[tuple[int, ...]], list[bool]]]:
        """The signs of some functions, and whose own stretch ends where each common one does."""
        charts = [self.chart(each) for each in functions]
        numbered = [[Stretch(*each[:2], i) for i, each in enumerate(chart)] for chart in charts]
        common = overlaid(numbered, self.axis.holds)
        for (low, high, places), after in zip(common, [*common[1:], common[-1]], strict=True):
            signs = tuple(chart[place].value for chart, place in zip(charts, places, strict=True))
            ended = [now != later for now, later in zip(places, after.value, strict=True)]
            yield Stretch(low, high, signs), ended

    def without_kinks(self, function: Expr) -> list[Stretch[Expr]]:
        """The function on stretches where its formula needs no abs, sign, min or max."""
        kinks = (t for t in subterms(function) if t.op in _KINKED and self.axis.varies(t))
        if (kink := next(kinks, None)) is None:
            return [Stretch(self.low, self.high, function)]
        first, *others = kink.args
        if kink.op in ("abs", "sign"):
            test = first
            forms = (-first, first, first) if kink.op == "abs" else (-ONE, ZERO, ONE)
        else:
            rest = node(kink.op, *others) if others[1:] else others[0] if others else first
            test = first - rest if kink.op == "max" else rest - first
            forms = rest, first, first
        return [
            part
            for side in self.chart(test)
            for part in self.on(side).without_kinks(
                replaced(function, {kink: forms[side.value + 1]})
            )
        ]

    def defined_parts(self, function: Expr) -> list[Stretch[bool]]:
        """Stretches without a singularity inside, and whether the function is defined on each."""
        parts = [Stretch(self.low, self.high, True)]
        # Inner terms come first, so each proviso is defined where it is read.
        for term in filter(self.axis.varies, subterms(function)):
            for argument, signs in own_provisos(term):
                parts = [
                    Stretch(start, end, part.value and sign in signs)
                    for part in parts
                    for start, end, sign in (
                        self.on(part).chart(argument) if part.value else [part]
                    )
                ]
        return parts

    def logarithms(self, function: Expr) -> list[Stretch[tuple[int, Expr]]]:
        """The sign of a smooth function, and log(abs(function)), between its factors' zeros."""
        factors = log_factors(function, self.axis)

        def of_signs(signs: tuple[int, ...]) -> tuple[int, Expr]:
            return signs[0], logarithm(function, self.axis, lambda g: signs[1 + factors.index(g)])

        return mapped(self.side_by_side([function, *factors]), of_signs)

    def _throughout(self, sign: int) -> Chart:
        return [Stretch(self.low, self.high, sign)]

    @cached_property
    def _facts(self) -> Facts:
        """What is known for x between the ends."""
        if (ends := (self.low, self.high)) not in self._facts_on:
            self._facts_on[ends] = self.axis.within(*ends)
        return self._facts_on[ends]

    @property
    def _by_form(self) -> list[ChartMethod]:
        """The methods that find closed forms."""
        shapes: list[ChartMethod] = [self._of_rational, self._of_kinks, self._of_product]
        return [*shapes, self._by_substitution, self._of_logarithms, self._of_exponentials]

    def _by_any_method(self, function: Term) -> Chart:
        deadline().check()
        if not self.is_smooth:
            self._refuse_odd_powers(function)
        if self.quotients is not None:
            methods = [self._of_factors, *self._by_form[1:]]
        else:
            analysis = self._of_factors if self.is_smooth else self._of_parts
            methods = [*self._by_form, analysis] if self.derivatives else self._by_form
        if (chart := _by_first(methods, function)) is None:
            raise NoChart(f"no way was found to tell where {term_text(function, 80)} changes sign")
        return chart

    def _refuse_odd_powers(self, function: Term) -> None:
        """The methods take a power to be exp(power*log(base)), unless the power is a rational."""
        for term in filter(self.axis.varies, subterms(function)):
            match term.op, term.args:
                case "pow", (base, Term() as power):
                    least = min(sign for _, _, sign in self.chart(base))
                    if least < 0:
                        raise NoChart(f"the sign of {term} depends on the parity of {power}")
                    if least == 0 and (self.axis.varies(power) or self.axis.sign(power) <= 0):
                        raise NoChart(f"the base of {term} is 0 on a whole interval")

    def _multiplied(self, charts: Sequence[Chart], powers: Sequence[Exponent | Expr]) -> Chart:
        """Only a base that is not negative may have a power that is not whole."""
        is_even = [not isinstance(power, Term) and power % 2 == 0 for power in powers]

        def sign(signs: tuple[int, ...]) -> int:
            return math.prod(s * s if even else s for s, even in zip(signs, is_even, strict=True))

        return mapped(overlaid(charts, self.axis.holds), sign)

    def _of_rational(self, function: Term) -> Chart | None:
        """The chart of a quotient of polynomials, from its factors."""
        axis = self.axis
        if not is_rational_function(function, axis):
            return None
        side, factors = axis.facts.factors(function)
        fixed = [raised(f, Fraction(e)) for f, e in factors if not axis.varies(f)]
        charts, powers = [self._throughout(side and side * axis.sign(product_of(fixed)))], [ONE]
        for factor, exponent in factors:
            if axis.varies(factor):
                if (chart := self._of_polynomial(factor)) is None:
                    return None
                charts, powers = [*charts, chart], [*powers, Fraction(exponent)]
        return self._multiplied(charts, powers)

    def _of_polynomial(self, function: Term) -> Chart | None:
        if (polynomial := coefficients_of(function, self.axis)) is None:
            return None
        may_isolate = self.derivatives > 0 or self.quotients is not None
        return polynomial_chart(polynomial, self.low, self.high, self.axis, may_isolate)

    def _of_kinks(self, function: Term) -> Chart | None:
        parts = self.without_kinks(function)
        if parts[0].value is function:
            return None
        return [each for part in parts for each in self.on(part).chart(part.value)]

    def _of_product(self, function: Term) -> Chart | None:
        product = Product.of(function, self.axis)
        if product.powers == {function: ONE}:
            return None
        charts = [self.chart(each) for each in (product.coefficient, *product.powers)]
        return self._multiplied(charts, [ONE, *product.powers.values()])

    def _by_substitution(self, function: Term) -> Chart | None:
        """The chart of a rational function of u = K(inner), where K rises and has an inverse."""
        axis = self.axis
        if (found := substitution(function, axis)) is None:
            return None
        outer = sign_chart(found.outer, *found.range, axis, self.derivatives)
        gaps = [found.inner - found.inverse(each.high) for each in outer[:-1]]
        chart: Chart = []
        # `outer` leaves out the ends of u's range, so the points where u is at one are cut out.
        for part in self.side_by_side([ONE, *(found.inner - x for x, _ in found.closed_ends)]):
            if 0 in part.value:
                _, u = found.closed_ends[part.value.index(0) - 1]
                chart += self.on(part)._throughout(axis.sign(axis.at(found.outer, u)))
                continue
            sides = self.on(part).side_by_side([ONE, *gaps])
            chart += mapped(sides, lambda s: 0 if 0 in s else outer[s.count(1) - 1].value)
        return chart

    def _of_logarithms(self, function: Term) -> Chart | None:
        alike = without_logarithms(function, self.axis)
        return None if alike is None else self.chart(alike)

    def _of_exponentials(self, function: Term) -> Chart | None:
        """A*exp(P) + B*exp(Q): where A and B differ in sign, their logarithms are compared."""
        axis = self.axis
        groups = by_exponent(function, axis)
        if len(groups) == 1 and ZERO not in groups:
            return self.chart(*groups.values())
        inner = {kernel.op for each in groups.values() for kernel in kernels(each, axis)}
        if len(groups) != 2 or not inner <= {"variable", "sqrt", "pow"}:
            return None
        (p, a), (q, b) = groups.items()
        parts: list[tuple[Chart, bool]] = []
        for both, ended in self.with_zeros([a, b]):
            sign_a, sign_b = both.value
            chart = self.on(both)._throughout(sign_a or sign_b)
            if sign_a * sign_b < 0:
                here, chart = self.on(both), []
                for part in overlaid([here.logarithms(a), here.logarithms(b)], axis.holds):
                    (_, log_a), (_, log_b) = part.value
                    chart += self.on(part).chart(sign_a * (log_a + p - log_b - q))
            parts.append((chart, all(e or not s for e, s in zip(ended, both.value, strict=True))))
        return _joined(parts)

    def _of_parts(self, function: Term) -> Chart | None:
        """Rolle's theorem needs a smooth function, so the singular points are cut out."""
        chart: Chart = []
        for low, high, is_smooth in self.defined_parts(function):
            smooth = replace(self, low=low, high=high, is_smooth=True)
            brief = replace(smooth, derivatives=min(self.derivatives, FEW_DERIVATIVES))
            methods: list[ChartMethod] = [brief._of_factors, smooth._by_subdivision]
            methods += [smooth._of_factors] * self.axis.is_plain(function, low, high)
            if not is_smooth or (found := _by_first(methods, function)) is None:
                return None
            chart += found
        return chart

    def _by_subdivision(self, function: Term) -> Chart | None:
        return by_subdivision(function, self.low, self.high, self.axis)

    def _of_factors(self, function: Term) -> Chart:
        """The chart of a smooth function, from the factors of its normal form."""
        side, factors = self._facts.factors(function)
        charts = [self._throughout(side)]
        for factor, exponent in factors:
            key = factor, self.low, self.high
            if exponent < 0 and self.axis.varies(factor):  # it has no zero
                self._charts[key] = self._throughout(self._sign_inside(factor))
            elif self.axis.varies(factor) and key not in self._charts:
                is_new = self.quotients is None and factor is not function
                found = _by_first(self._by_form, factor) if is_new else None
                self._charts[key] = found or self._of_factor(factor)
            charts.append(self.chart(factor))
        return self._multiplied(charts, [ONE, *(exponent for _, exponent in factors)])

    def _sign_inside(self, function: Expr) -> int:
        """The sign of a smooth function that has no zero, or else is zero throughout."""
        if len(signs := self._facts.reading(function)) == 1:
            return min(signs)
        choose = between if self.axis.is_plain(self.low, self.high) else self.axis.inner_point
        return self.axis.sign(self.axis.at(function, choose(self.low, self.high)))

    def _of_factor(self, factor: Term) -> Chart:
        step()
        if 0 not in self._facts.reading(factor):
            return self._throughout(self._sign_inside(factor))
        chart = self._of_polynomial(factor) or self._of_kinks(factor)
        if chart is None and factor.op != "add":
            chart = self._by_substitution(factor)
        return chart or self._of_recurring(factor) or self._by_rolle(factor)

    def _of_recurring(self, f: Term) -> Chart | None:
        if not (parts := recurring_parts(f, self.axis)):
            return None
        if (plain := unfolded(f, {part.op for part in parts})) is not f:
            return self.chart(plain)

        def chart_of(bound: Expr, low: Extended, high: Extended) -> Chart:
            aside: list[Quotient] | None = None if self.quotients is None else []
            own = Charter(self.axis, low, high, is_smooth=True, quotients=aside)
            return own.chart(bound)

        with attempt():
            if chart := by_envelopes(f, self.low, self.high, self.axis, chart_of):
                return chart
        is_endless = isinstance(self.low, float) or isinstance(self.high, float)
        if self.derivatives < 2 or (is_endless and any(FUNCTIONS[t.op].period for t in parts)):
            raise NoChart(f"the zeros of {term_text(f, 80)} could not be isolated")
        # A few derivatives may remove a singular part, such as a logarithm; more will not.
        return replace(self, derivatives=min(self.derivatives - 1, 2))._by_rolle(f)

    def _by_rolle(self, f: Term) -> Chart:
        axis, algebra = self.axis, self._facts.algebra
        polynomial = algebra.expanded(algebra.form(f))
        varying = [a for a in atoms_of(polynomial) if isinstance(a, Term) and axis.varies(a)]
        if not (self.derivatives and varying and len(polynomial) <= MOST_TERMS):
            raise NoChart("the derivatives do not become simpler")
        g = divisor(polynomial, axis.x.data, algebra)
        slope: Expr = axis.slope(f) * g - f * axis.slope(g)
        simpler = replace(self, derivatives=self.derivatives - 1)
        if [sign for _, _, sign in simpler.chart(g)] == [0]:
            return simpler.chart(f - g)
        if self.quotients is None:
            slope = algebra.reduced(slope)  # so that its form can be seen
        stretches = list(simpler.with_zeros([g, slope]))
        if self.quotients is not None:
            self.quotients.append(Quotient(f, g, slope))
        parts: list[tuple[Chart, bool]] = []
        start = _End(self.low, None, True)
        for stretch, (is_pole, is_turn) in stretches:
            value = axis.sign(axis.at(f, stretch.high)) if is_pole or is_turn else None
            end = _End(stretch.high, value, is_pole or value is None)
            parts.append(
                (self.on(stretch)._of_monotone(f, g, stretch.value, start, end), not value)
            )
            start = end
        return _joined(parts)

    def _of_monotone(self, f: Term, g: Expr, signs: Sequence[int], start: _End, end: _End) -> Chart:
        """The signs of f, where g has one sign and f/g moves in one direction."""
        axis, (sign_of_g, direction) = self.axis, signs
        if not sign_of_g:
            raise NoChart("a divisor is zero on a part of the interval")
        if not direction:
            return self._throughout(self._sign_inside(f))

        def at(edge: _End, side: int) -> int:
            """The sign of the limit of f/g."""
            if edge.sign or not edge.may_be_pole:
                return (edge.sign or 0) * sign_of_g
            return axis.sign(axis.limit(f / g, edge.point, side))

        settled = 0
        for edge, side in sorted([(start, 1), (end, -1)], key=lambda e: e[0].sign is None):
            with attempt():
                if side * direction * at(edge, side) >= 0:
                    return self._throughout(side * direction * sign_of_g)
                settled += 1
        if settled < 2:
            raise NoChart(f"how {term_text(f, 80)} behaves at an end was not found")
        last = direction * sign_of_g
        zero = named_root(f if last > 0 else -f, self.low, self.high, axis, self._facts.algebra)
        return [Stretch(self.low, zero, -last), Stretch(zero, self.high, last)]


class _End(NamedTuple):
    """An end of a stretch on which f/g is monotone."""

    point: Extended
    sign: int | None  # that of f there; None at an end of the whole interval
    may_be_pole: bool


def _by_first(methods: Sequence[ChartMethod], function: Term) -> Chart | None:
    for method in methods:
        with suppress(NoChart, NoForm):
            if (chart := method(function)) is not None:
                return chart
    return None


def _joined(parts: Sequence[tuple[Chart, bool]]) -> Chart:
    """Neighbouring charts as one. Each comes with whether the function is zero at its high end."""
    whole: Chart = []
    is_apart = True
    for (first, *rest), ends_at_zero in parts:
        if not is_apart and whole[-1].value == first.value:
            first = first._replace(low=whole.pop().low)
        whole += [first, *rest]
        is_apart = ends_at_zero
    return whole
