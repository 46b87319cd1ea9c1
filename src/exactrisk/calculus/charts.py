"""Where a function is positive, zero or negative.

Algebra finds the points where the sign changes if they have a closed form. Otherwise the signs of
the derivative cut the interval into monotone parts, each with at most one root (Rolle's theorem).
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

from exactrisk.calculus import polynomials
from exactrisk.calculus.ends import limit_at, slope
from exactrisk.calculus.forms import (
    LogSum,
    Product,
    X,
    constant,
    guards,
    is_elementary,
    is_rational_function,
    kernels,
    lcm_of_denominators,
    sign_of,
    summands,
    value_at,
    varies,
)
from exactrisk.calculus.inverses import substitution
from exactrisk.calculus.polynomials import Polynomial, as_polynomial, as_quotient
from exactrisk.calculus.roots import root_term
from exactrisk.calculus.stretches import Stretch, cut_at, mapped, merged, overlaid
from exactrisk.calculus.subdivision import by_subdivision
from exactrisk.exact.budget import deadline
from exactrisk.exact.errors import Undecided
from exactrisk.numbers.assumptions import simplified
from exactrisk.numbers.number import End, Number, from_term, term_of
from exactrisk.terms.building import ONE, ZERO, product_of, raised, sum_of
from exactrisk.terms.term import Expr, Term, node, replaced, subterms
from exactrisk.terms.text import term_text

# The function has each sign throughout its stretch. It may be 0, or undefined, between two.
Chart: TypeAlias = list[Stretch[int]]

DERIVATIVES = 4  # how often a function that is not a polynomial may be differentiated
MOST_LOG_WEIGHT = 12  # logarithms are multiplied out only if their powers stay this low
_KINKED = ("abs", "sign", "min", "max")


class NoChart(Undecided):
    """The methods that were allowed found no chart."""


def sign_chart(function: Expr, low: End, high: End, derivatives: int = DERIVATIVES) -> Chart:
    """The signs of a function between two ends. With no derivatives, by closed forms alone."""
    deadline().check()
    if not varies(function):
        return [Stretch(low, high, sign_of(from_term(function)))]
    _refuse_odd_powers(function, low, high)
    charter = _Charter(low, high, derivatives)
    methods = (
        *(charter.of_quotient, charter.of_kinks, charter.of_product, charter.by_substitution),
        *(charter.of_logarithms, charter.of_exponentials),
    )
    for method in methods:
        if (chart := method(function)) is not None:
            return chart
    if derivatives:
        if len(parts := defined_parts(function, low, high)) > 1:  # Rolle's theorem needs continuity
            return [each for part in parts for each in charter.within(part, function)]
        try:
            return charter.by_rolle(function, derivatives - 1)
        except NoChart:
            if (chart := by_subdivision(function, low, high)) is not None:
                return chart
    raise NoChart(f"no way was found to tell where {term_text(function, width=80)} changes sign")


def _refuse_odd_powers(function: Term, low: End, high: End) -> None:
    """The methods take a power to be exp(power*log(base)), unless the power is a rational."""
    for term in subterms(function):
        match term.op, term.args:
            case "pow", (base, Term() as power) if varies(term):
                least = min(sign for _, _, sign in sign_chart(base, low, high))
                if least < 0:
                    raise NoChart(f"the sign of {term} depends on the parity of {power}")
                if least == 0 and varies(power):
                    raise NoChart(f"the base of {term} is 0 on a whole interval")


def smooth_parts(function: Expr, low: End, high: End) -> list[Stretch[Expr]]:
    """The function on stretches where its formula needs no abs, sign, min or max."""
    kink = next((t for t in subterms(function) if t.op in _KINKED and varies(t)), None)
    if kink is None:
        return [Stretch(low, high, function)]
    first, *others = kink.args
    if kink.op in ("abs", "sign"):
        test = first
        forms = (-first, first, first) if kink.op == "abs" else (-ONE, ZERO, ONE)
    else:
        rest = others[0] if len(others) == 1 else node(kink.op, *others)
        test = first - rest if kink.op == "max" else rest - first
        forms = rest, first, first
    return [
        part
        for start, end, sign in sign_chart(test, low, high)
        for part in smooth_parts(replaced(function, {kink: forms[sign + 1]}), start, end)
    ]


def defined_parts(function: Expr, low: End, high: End) -> list[Stretch[bool]]:
    """Stretches without a singularity inside, and whether the function is defined on each."""
    parts = [Stretch(low, high, True)]
    for term in subterms(function):  # inner ones first, so each guard is defined where it is read
        for guarded, signs in guards(term) if varies(term) else []:
            parts = [
                Stretch(start, end, sign in signs)
                for part in parts
                for start, end, sign in (
                    sign_chart(guarded, part.low, part.high) if part.value else [part]
                )
            ]
    return parts


def logarithm(function: Expr, sign: Callable[[Term], int]) -> Expr:
    """log(abs(function)) as a sum, where each of its factors has the one sign given."""
    if isinstance(function, Fraction) or not varies(function):
        return ZERO if function == ONE else node("log", node("abs", function))
    product = Product.of(function)
    parts = [logarithm(product.coefficient, sign), product.exponent]
    for base, power in product.powers.items():
        is_plain = Product.of(base).powers == {base: ONE}
        inner = (
            node("log", base if sign(base) > 0 else -base) if is_plain else logarithm(base, sign)
        )
        parts.append(product_of([power, inner]))
    return sum_of(parts)


def _factors(function: Expr) -> list[Term]:
    """Those whose signs `logarithm` asks for."""
    bases = list(Product.of(function).powers)
    return bases if bases == [function] else [each for base in bases for each in _factors(base)]


def logarithms(function: Expr, low: End, high: End) -> list[Stretch[tuple[int, Expr]]]:
    """The sign of a smooth function and log(abs(function)), between the zeros of its factors."""
    factors = list(dict.fromkeys(_factors(function)))

    def of_signs(signs: tuple[int, ...]) -> tuple[int, Expr]:
        return signs[0], logarithm(function, lambda factor: signs[1 + factors.index(factor)])

    charts = [sign_chart(each, low, high) for each in (function, *factors)]
    return mapped(overlaid(charts), of_signs)


@dataclass(frozen=True)
class Monotone:
    """A function that rises (1), falls (-1) or is constant (0) between two ends."""

    function: Expr
    low: End
    high: End
    direction: int

    @cached_property
    def limits(self) -> tuple[End, End]:
        """Its values at the low and the high end."""
        return limit_at(self.function, self.low, 1), limit_at(self.function, self.high, -1)

    @property
    def levels(self) -> tuple[End, End]:
        """Its least and its greatest value, as limits."""
        return self.limits if self.direction >= 0 else (self.limits[1], self.limits[0])

    def chart(self, level: End) -> Chart:
        """The signs of function - level."""
        least, greatest = self.levels
        if not self.direction:
            return [Stretch(self.low, self.high, sign_of(least, level))]
        if level <= least or level >= greatest:
            return [Stretch(self.low, self.high, 1 if level <= least else -1)]
        point = self.crossing(level)
        return [
            Stretch(self.low, point, -self.direction),
            Stretch(point, self.high, self.direction),
        ]

    def crossing(self, level: End) -> Number:
        """Where it has a level that it passes."""
        return rising_root(self.direction * (self.function - term_of(level)), self.low, self.high)


def monotone_parts(
    function: Expr, low: End, high: End, derivatives: int = DERIVATIVES
) -> list[Monotone]:
    """A smooth function, cut where its derivative changes sign."""
    if not derivatives:
        raise NoChart("the signs of the derivatives were not found")
    derivative = slope(function)
    if not is_rational_function(derivative):
        derivative = simplified(derivative)
    chart = merged(sign_chart(derivative, low, high, derivatives))
    return [Monotone(function, *stretch) for stretch in chart]


def rising_root(function: Expr, low: End, high: End) -> Number:
    """The zero of a function that is known to rise through it: in closed form, if one is found."""
    if (line := as_polynomial(function)) is not None and len(line) == 2:
        return constant(-line[0] / line[1])
    if not is_elementary(function):
        return from_term(root_term(function, low, high))
    plain = simplified(function)
    try:
        chart = merged(sign_chart(plain, low, high, derivatives=0))
    except NoChart:
        return from_term(root_term(function, low, high, plain=plain))
    match chart:
        case [Stretch(_, point, -1), Stretch(_, _, 1)] if not isinstance(point, float):
            return point
    raise Undecided(f"the root of {term_text(function, width=80)} is not where it should be")


def _product_chart(charts: Sequence[Chart], powers: Sequence[int]) -> Chart:
    def sign(signs: tuple[int, ...]) -> int:
        return math.prod(s ** abs(power) for s, power in zip(signs, powers, strict=True))

    return mapped(overlaid(charts), sign)


@dataclass(frozen=True)
class _Charter:
    """Each method charts the functions of one form, and gives None for the others."""

    low: End
    high: End
    derivatives: int

    def _chart(self, function: Expr) -> Chart:
        return sign_chart(function, self.low, self.high, self.derivatives)

    def within(self, stretch: Stretch[object], function: Expr) -> Chart:
        return sign_chart(function, stretch.low, stretch.high, self.derivatives)

    def of_quotient(self, function: Term) -> Chart | None:
        if (quotient := as_quotient(function)) is None:
            return None
        parts: list[tuple[Polynomial, int]] = []
        for side in map(polynomials.of_true_degree, quotient):
            parts += polynomials.factors(side) if len(side) > 3 else [(side, 1)]
        charts = [self._of_polynomial(part) for part, _ in parts]
        return _product_chart(charts, [count for _, count in parts])

    def _of_polynomial(self, coefficients: Polynomial) -> Chart:
        lead = sign_of(from_term(coefficients[-1])) if coefficients else 0
        points: list[Number] = []
        signs = [lead]
        match coefficients:
            case [b, a]:
                points, signs = [constant(-b / a)], [-lead, lead]
            case [c, b, a]:
                centre, spread = -b / (2 * a), constant((b / (2 * a)) ** 2 - c / a)
                if spread > 0:
                    half_width = node("sqrt", term_of(spread))
                    points = [constant(centre - half_width), constant(centre + half_width)]
                    signs = [lead, -lead, lead]
                elif spread == 0:
                    points, signs = [constant(centre)], [lead, lead]
            case [_, _, _, _, *_]:
                return self._of_higher_degree(coefficients)
        return cut_at(points, signs, self.low, self.high)

    def _of_higher_degree(self, coefficients: Polynomial) -> Chart:
        step = math.gcd(*(k for k, each in enumerate(coefficients) if each != ZERO))
        if step % 2 == 0:
            inner = polynomials.written(coefficients[::2])
            squares = sign_chart(inner, ZERO, math.inf, self.derivatives)
            if from_term(coefficients[0]) == 0:
                return self._pulled_back_by_power(squares, inner, X**2, lambda point: point)
            return self._pulled_back(squares, X**2, lambda point: point)
        if step == len(coefficients) - 1:  # a*x^k + b, with k odd
            lead, ratio = from_term(coefficients[-1]), constant(-coefficients[0] / coefficients[-1])
            point = constant(sign_of(ratio) * node("pow", term_of(abs(ratio)), Fraction(1, step)))
            return cut_at([point], [-sign_of(lead), sign_of(lead)], self.low, self.high)
        if not self.derivatives:
            raise NoChart("a polynomial of degree above 2 has no closed form for its roots")
        turns = merged(self._chart(polynomials.written(polynomials.differentiated(coefficients))))
        function = polynomials.written(coefficients)
        return [each for turn in turns for each in Monotone(function, *turn).chart(ZERO)]

    def of_kinks(self, function: Term) -> Chart | None:
        parts = smooth_parts(function, self.low, self.high)
        if parts[0].value is function:
            return None
        return [each for part in parts for each in self.within(part, part.value)]

    def of_product(self, function: Term) -> Chart | None:
        product = Product.of(function)
        if product.powers == {function: ONE}:
            return None
        # Only a base that is not negative may have a power that is not whole.
        powers = [
            power.numerator if isinstance(power, Fraction) and power.denominator == 1 else 1
            for power in product.powers.values()
        ]
        charts = [self._chart(each) for each in (product.coefficient, *product.powers)]
        return _product_chart(charts, [1, *powers])

    def by_substitution(self, function: Term) -> Chart | None:
        """For a rational function of u = K(inner), where K rises and has an inverse."""
        if (found := substitution(function)) is None:
            return None
        outer = sign_chart(found.outer, *found.range, self.derivatives)
        if not found.is_power:
            return self._pulled_back(outer, found.inner, found.inverse)
        return self._pulled_back_by_power(outer, found.outer, found.inner, found.inverse)

    def _pulled_back_by_power(
        self, outer: Chart, function: Expr, base: Expr, inverse: Callable[[Expr], Expr]
    ) -> Chart:
        """`outer` charts the function for u > 0, so the zeros of the base are cut out first."""
        chart: Chart = []
        for low, high, sign in self._chart(base):
            if sign:
                chart += replace(self, low=low, high=high)._pulled_back(outer, base, inverse)
            else:
                chart.append(Stretch(low, high, sign_of(value_at(function, ZERO))))
        return chart

    def _pulled_back(self, outer: Chart, inner: Expr, inverse: Callable[[Expr], Expr]) -> Chart:
        crossings = [self._chart(inner - inverse(term_of(each.high))) for each in outer[:-1]]
        if not crossings:
            return [Stretch(self.low, self.high, outer[0].value)]
        return mapped(overlaid(crossings), lambda s: 0 if 0 in s else outer[s.count(1)].value)

    def of_logarithms(self, function: Term) -> Chart | None:
        """c + a*log(g) + b*log(h) has the sign of g^a * h^b - exp(-c)."""
        parts = LogSum.of(function)
        weights = [weight for weight in parts.weights.values() if isinstance(weight, Fraction)]
        rest = simplified(parts.rest)
        if varies(rest) or len(weights) < len(parts.weights):
            return None
        scale = Fraction(
            lcm_of_denominators(weights), math.gcd(*(w.numerator for w in weights)) or 1
        )
        if scale * sum(map(abs, weights)) > MOST_LOG_WEIGHT:
            return None
        powers = [raised(g, scale * weight) for g, weight in parts.weights.items()]
        return self._chart(product_of(powers) - simplified(node("exp", -scale * rest)))

    def of_exponentials(self, function: Term) -> Chart | None:
        """A*exp(P) + B*exp(Q): where A and B differ in sign, their logarithms are compared."""
        groups = by_exponent(function)
        if len(groups) == 1 and ZERO not in groups:
            return self._chart(*groups.values())
        inner = [kernel for each in groups.values() for kernel in kernels(each)]
        if len(groups) != 2 or any(
            kernel.op not in ("variable", "sqrt", "pow") for kernel in inner
        ):
            return None
        (p, a), (q, b) = groups.items()
        chart: Chart = []
        for both in overlaid([logarithms(each, self.low, self.high) for each in (a, b)]):
            (sign_a, log_a), (sign_b, log_b) = both.value
            if sign_a * sign_b >= 0:
                chart.append(Stretch(both.low, both.high, sign_a or sign_b))
            else:
                chart += self.within(both, sign_a * (log_a + p - log_b - q))
        return chart

    def by_rolle(self, function: Term, derivatives: int) -> Chart:
        # Dividing by one exponential lets the derivative lose it.
        groups = by_exponent(function)
        if ZERO not in groups:
            unit = next(iter(groups))
            function = node("add", *(a * node("exp", p - unit) for p, a in groups.items()))
        parts = monotone_parts(function, self.low, self.high, derivatives)
        return [each for part in parts for each in part.chart(ZERO)]


def by_exponent(function: Expr) -> dict[Expr, Expr]:
    """{P: A, Q: B, ...} for A*exp(P) + B*exp(Q) + ..., where P - Q and the like vary."""
    groups: dict[Expr, Expr] = {}
    for product in map(Product.of, summands(function)):
        shifts = ((known, simplified(product.exponent - known)) for known in (ZERO, *groups))
        exponent, shift = next((s for s in shifts if not varies(s[1])), (product.exponent, ZERO))
        factor = ONE if shift == ZERO else node("exp", shift)
        part = product_of([factor, product.cofactor])
        groups[exponent] = sum_of([groups.get(exponent, ZERO), part])
    return groups
