"""Special functions that the term language lacks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from flint import arb, ctx

from exactrisk.exact.balls import precision
from exactrisk.exact.budget import deadline
from exactrisk.terms.implicit import Implicit
from exactrisk.terms.term import PI, Expr, Term, node


class Special(Implicit):
    """A named function that flint encloses."""

    name: ClassVar[str]
    affordable_bits: ClassVar[int] = 4096

    def __call__(self, *args: Expr) -> Term:
        return Term("implicit", args, self)

    def text(self, args: Sequence[str]) -> str:
        return f"{self.name}({', '.join(args)})"


def _sympy() -> Any:
    import sympy

    return sympy


@dataclass(frozen=True)
class NormalQuantile(Special):
    name = "Phi_inverse"
    undoes = "Phi"

    def ball(self, args: Sequence[arb]) -> arb:
        return -arb(2).sqrt() * (2 * args[0]).erfcinv()

    def sympy(self, args: Sequence[Any]) -> Any:
        return _sympy().sqrt(2) * _sympy().erfinv(2 * args[0] - 1)

    def partial(self, index: int, args: Sequence[Expr]) -> Expr:
        return node("sqrt", 2 * PI) * node("exp", self(*args) ** 2 / 2)


@dataclass(frozen=True)
class Tangent(Special):
    name = "tan"

    def ball(self, args: Sequence[arb]) -> arb:
        return args[0].tan()

    def sympy(self, args: Sequence[Any]) -> Any:
        return _sympy().tan(args[0])

    def partial(self, index: int, args: Sequence[Expr]) -> Expr:
        return 1 + self(*args) ** 2


@dataclass(frozen=True)
class Gamma(Special):
    name = "gamma"

    def ball(self, args: Sequence[arb]) -> arb:
        return args[0].gamma()

    def sympy(self, args: Sequence[Any]) -> Any:
        return _sympy().gamma(args[0])


@dataclass(frozen=True)
class LongPower(Special):
    """A power of a positive rational that is too long to write out."""

    def ball(self, args: Sequence[arb]) -> arb:
        return args[0] ** args[1]

    def text(self, args: Sequence[str]) -> str:
        return f"(({args[0]})^({args[1]}))"

    def sympy(self, args: Sequence[Any]) -> Any:
        return _sympy().Pow(*args, evaluate=False)


def _first_accurate(*methods: Callable[[], arb]) -> arb:
    """flint loses all digits of these functions for some arguments, which other routes keep."""
    best = arb(1).union(arb(0))
    for method in methods:
        if (found := method()).is_finite():
            best = best.intersection(found)
            if found.rel_accuracy_bits() >= ctx.prec // 2:
                return found
    return best


@dataclass(frozen=True)
class GammaTail(Special):
    """Of (shape, z): the chance that a gamma variable of rate 1 lies above z, or else below."""

    is_upper: bool

    def ball(self, args: Sequence[arb]) -> arb:
        shape, z = args

        def upper() -> arb:
            return z.gamma_upper(shape, regularized=1)

        def lower() -> arb:
            return z.gamma_lower(shape, regularized=1)

        def series() -> arb:
            return _lower_gamma_series(shape, z)

        if self.is_upper:
            return _first_accurate(upper, lambda: 1 - series(), lambda: 1 - lower())
        return _first_accurate(lambda: 1 - upper(), series, lower)  # flint's own is often slow

    def text(self, args: Sequence[str]) -> str:
        return f"gamma_{'upper' if self.is_upper else 'lower'}({', '.join(args)})"

    def sympy(self, args: Sequence[Any]) -> Any:
        part = _sympy().uppergamma if self.is_upper else _sympy().lowergamma
        return part(*args, evaluate=False) / _sympy().gamma(args[0], evaluate=False)

    def partial(self, index: int, args: Sequence[Expr]) -> Expr | None:
        shape, z = args
        density = node("pow", z, shape - 1) * node("exp", -z) / Gamma()(shape)
        return None if index == 0 else -density if self.is_upper else density


def _lower_gamma_series(shape: arb, z: arb) -> arb:
    """z^a exp(-z)/gamma(a + 1) * (1 + z/(a + 1) + z^2/((a + 1)(a + 2)) + ...), for z < a."""
    if not 0 < z < shape:
        return arb.nan()
    first = (shape * z.log() - z - (shape + 1).lgamma()).exp()
    return sum_of_falling_terms(first, lambda k: z / (shape + k + 1))


def sum_of_falling_terms(first: arb, ratio: Callable[[int], arb]) -> arb:
    """A series whose term k + 1 is ratio(k) times term k, where the ratios are >= 0 and never rise.

    A geometric series therefore bounds what is left.
    """
    end, negligible = deadline(), arb(2) ** -ctx.prec
    total, term, k = arb(0), first, 0
    while term.is_finite():
        step = ratio(k)
        rest = term / (1 - step) if step < 1 else arb.pos_inf()
        if rest.abs_upper() <= negligible * total.abs_upper():
            return total + rest.union(arb(0))
        if k % 4096 == 0:
            end.check()
        total, term, k = total + term, term * step, k + 1
    return arb.nan()


@dataclass(frozen=True)
class BetaTail(Special):
    """Of (a, b, z): the chance that a beta variable lies below z."""

    name = "beta_lower"

    def ball(self, args: Sequence[arb]) -> arb:
        a, b, z = args
        return _first_accurate(
            lambda: z.beta_lower(a, b, regularized=1),
            lambda: 1 - (1 - z).beta_lower(b, a, regularized=1),
            lambda: _lower_beta_series(a, b, z),
            lambda: 1 - _lower_beta_series(b, a, 1 - z),
        )

    def sympy(self, args: Sequence[Any]) -> Any:
        from sympy.functions.special.beta_functions import betainc_regularized

        return betainc_regularized(args[0], args[1], 0, args[2])


def _lower_beta_series(a: arb, b: arb, z: arb) -> arb:
    """The hypergeometric series of positive terms, below the mean."""
    if not (b >= 1 and 0 < z < a / (a + b)):
        return arb.nan()
    beta = a.lgamma() + b.lgamma() - (a + b).lgamma()
    first = (a * z.log() + b * (-z).log1p() - beta).exp() / a
    return sum_of_falling_terms(first, lambda k: z * (a + b + k) / (a + 1 + k))


@dataclass(frozen=True)
class NoncentralGammaTail(Special):
    """Of (shape, mean, z): a GammaTail whose shape is raised by a Poisson count of that mean.

    Twice such a variable is noncentral chi-squared.
    """

    is_upper: bool
    affordable_bits = 512

    def ball(self, args: Sequence[arb]) -> arb:
        shape, mean, z = args
        if not (mean > 0 and z > 0 and mean.is_finite()):
            return arb.nan()
        end = deadline()
        with precision(ctx.prec + 32):
            # Start where the tail is least and move so that it grows: nothing is ever subtracted.
            reach = (4 * ctx.prec * (mean + z)).sqrt() + 2 * ctx.prec
            first = max(0, int((mean - reach).lower().floor().fmpz()))
            last = int((mean + reach).upper().ceil().fmpz())
            start, step = (first, 1) if self.is_upper else (last, -1)
            tail = GammaTail(self.is_upper).ball([shape + start, z])
            weight, jump = _poisson_mass(arb(start), mean), _poisson_mass(shape + start, z)
            total = arb(0)
            for k in range(start, last + 1 if self.is_upper else first - 1, step):
                total += weight * tail
                if self.is_upper:
                    tail += jump
                    weight, jump = weight * mean / (k + 1), jump * z / (shape + k + 1)
                else:
                    weight, jump = weight * k / mean, jump * (shape + k) / z
                    tail += jump
                if k % 4096 == 0:
                    end.check()
            missed = GammaTail(False).ball([arb(last + 1), mean])
            if first:
                missed += GammaTail(True).ball([arb(first), mean])
        return total + missed.union(arb(0))

    def text(self, args: Sequence[str]) -> str:
        return f"noncentral_{GammaTail(self.is_upper).text(args)}"


def _poisson_mass(count: arb, mean: arb) -> arb:
    return (count * mean.log() - mean - (count + 1).lgamma()).exp()
