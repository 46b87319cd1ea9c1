"""Sequential ratio tests, whose true errors are not the ones that their thresholds suggest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, count
from math import prod
from operator import mul
from typing import Any, NamedTuple, TypeAlias

from exactrisk.decisions.problem import Problem
from exactrisk.explain.derivations.writers.setting import stating
from exactrisk.explain.exercises.dice import Dice
from exactrisk.explain.exercises.exercise import (
    Exercise,
    Part,
    are_tidy,
    drawn_problem,
    has_ties,
    masses_in,
    ratios_in,
)
from exactrisk.explain.steps import Calculation, Definition, Entry, Inference, Listing, Remark, Step
from exactrisk.explain.templates import (
    applied,
    call,
    compared,
    formula,
    outcome_set,
    product,
    sentence,
    total,
)
from exactrisk.solvers.problems import problem
from exactrisk.solvers.sequential.calls import operating, sprt
from exactrisk.solvers.sequential.data import decide
from exactrisk.terms.term import Expr

_NOMINAL_ERRORS = [Fraction(1, k) for k in (3, 4, 5, 6, 8, 10, 12, 20, 25)]
_DENOMINATORS = (3, 4, 5, 6, 8, 10, 12)
_THRESHOLDS = [Fraction(k, 2) for k in (3, 4, 5, 6, 8, 10, 12, 16)]


# A horizon, a number of outcomes and a denominator of the masses, such that all paths can be listed
_SHORT_TESTS = [(2, 3, 8), (2, 3, 10), (2, 3, 12), (2, 4, 10), (3, 3, 5), (3, 3, 6), (4, 2, 4)]


class Test(NamedTuple):
    setting: Problem
    lower: Fraction
    upper: Fraction
    horizon: int | None = None

    @property
    def rule(self) -> Any:
        return sprt(self.setting, lower=self.lower, upper=self.upper, horizon=self.horizon)

    def statement(self) -> list[Step]:
        ending = (
            " After `n = $3` observations it stops in any case, and decides `F1` if `L >= 1`, and "
            "otherwise `F2`."
        )
        words = (
            "Let `L` be the likelihood of the values so far under `F1`, divided by that under "
            "`F2`. A test stops and decides `F1` once `L >= $2`, and `F2` once `L <= $1`."
            f"{ending if self.horizon else ''} Its probabilities of error under `F1` and `F2` are "
            "`e1` and `e2`, and it takes `N` observations."
        )
        return [
            *stating(self.setting, "We observe, one at a time, independent values"),
            Definition("T", formula("sprt(P, lower=$1, upper=$2, horizon=$3)", *self[1:])),
            Definition("e1", "T.error1"),
            Definition("e2", "T.error2"),
            Remark(sentence(words, *self[1:])),
        ]


class GamblersRuin(NamedTuple):
    """A test whose L is factor^W, for a walk W that stops at `up` or at -`down`."""

    test: Test
    factor: Fraction
    up: int
    down: int
    alpha: Fraction
    beta: Fraction


def overshooting(dice: Dice) -> GamblersRuin | None:
    """Wald's thresholds, neither of which the likelihood ratio can hit exactly."""
    likely, unlikely = dice.choice([(2, 1), (3, 1), (3, 2), (4, 1), (4, 2), (6, 2), (6, 3)])
    idle = dice.between(0, 5)  # the weight of an outcome that tells nothing
    weights = dice.shuffled([(likely, unlikely), (unlikely, likely), *[(idle, idle)] * (idle > 0)])
    whole = likely + unlikely + idle
    setting = problem(*([Fraction(w, whole) for w in law] for law in zip(*weights, strict=True)))
    alpha, beta = dice.choice(_NOMINAL_ERRORS), dice.choice(_NOMINAL_ERRORS)
    test, factor = Test(setting, alpha / (1 - beta), (1 - alpha) / beta), Fraction(likely, unlikely)
    up, down = (
        next(k for k in count(1) if factor**k >= end) for end in (test.upper, 1 / test.lower)
    )
    is_hit = factor**up == test.upper or factor**-down == test.lower
    if is_hit or not 3 <= up + down <= 6 or not are_tidy([test.lower, test.upper], 12):
        return None
    if whole not in _DENOMINATORS or not are_tidy([test.rule.error1, test.rule.error2], 130):
        return None
    return GamblersRuin(test, factor, up, down, alpha, beta)


def gamblers_ruin(dice: Dice) -> Exercise | None:
    if (walk := overshooting(dice)) is None:
        return None
    test = walk.test
    data = [dice.between(1, len(ratios_in(test.setting))) for _ in range(10)]
    if not 3 <= decide(test.rule, data).n <= 8:
        return None
    errors = sentence(
        "Find `e1` and `e2` exactly. The thresholds are those that Wald's approximation gives for "
        "the errors `$1` and `$2`; how good is it?",
        *walk[4:],
    )
    return Exercise(
        test.statement(),
        [
            Part(f"Run the test on the values {', '.join(map(str, data))}.", _run(test, data)),
            Part(errors, _errors_and_nominal_ones(walk)),
            Part("Find the expected value `m` of `N` under `F1`.", _mean_by_walds_identity(walk)),
        ],
    )


def _run(test: Test, data: Sequence[int]) -> Iterator[Step]:
    run, ratios = decide(test.rule, data), ratios_in(test.setting)
    used = data[: run.n]
    values = accumulate((ratios[x - 1] for x in used), mul)
    cells = [Entry(_likelihood_ratio(used[:n]), value) for n, value in enumerate(values, 1)]
    yield Listing(
        "Each value `x` multiplies `L` by `f1(x)/f2(x)`.",
        ["`n`", *range(1, run.n + 1)],
        [["`x`", *used], ["`L`", *cells]],
    )
    words = f"So the test stops after {run.n} observations, and decides `{run.decision}`."
    yield Remark(words, [_stops(data, run)])


def _likelihood(law: int, path: Sequence[int]) -> Expr:
    return product(*(call(f"F{law}", outcome_set([x])) for x in path))


def _likelihood_ratio(path: Sequence[int]) -> Expr:
    return _likelihood(1, path) / _likelihood(2, path)


def _stops(data: Sequence[int], run: Any) -> Expr:
    return formula(
        "decide(T, $1).n = $2 and decide(T, $1).decision = $3", data, run.n, run.decision
    )


def exact_errors(walk: GamblersRuin) -> Iterator[Step]:
    test, factor, up, down = walk[:4]
    top, bottom = factor**up, factor**-down
    ranges = (top / factor, test.upper, top), (bottom, test.lower, bottom * factor)
    words = (
        "A value that changes `L` multiplies or divides it by `$1`, so `L` is `$1^W` for a walk "
        "`W` on the integers. It stops at `W = $2` or `W = -$3`, since"
    )
    yield Inference(
        sentence(words, factor, up, down), [formula("$1 < $2 < $3", *x) for x in ranges]
    )
    words = (
        "The walk stops for sure. Every path that decides `F2` has `L = $1`, and every path that "
        "decides `F1` has `L = $2`. Summing over these paths gives"
    )
    sums = [formula("e1 = $1*(1 - e2)", bottom), formula("1 - e1 = $1*e2", top)]
    yield Inference(sentence(words, bottom, top), sums)
    errors = [formula("e1 = $1", test.rule.error1), formula("e2 = $1", test.rule.error2)]
    yield Inference("Solving the two equations,", errors)


def _errors_and_nominal_ones(walk: GamblersRuin) -> Iterator[Step]:
    yield from exact_errors(walk)
    rule = walk.test.rule
    pairs = (("e1", rule.error1, walk.alpha), ("e2", rule.error2, walk.beta))
    signs = [compared(name, ">" if true > aim else "<=", aim) for name, true, aim in pairs]
    yield Inference(
        "Wald's approximation takes `L` to stop on a threshold. Here it overshoots, so that the "
        "sum of the errors is smaller than intended:",
        [*signs, formula("e1 + e2 < $1 + $2", walk.alpha, walk.beta)],
    )


def _mean_by_walds_identity(walk: GamblersRuin) -> Iterator[Step]:
    test, factor, up, down = walk[:4]
    ratios, first = ratios_in(test.setting), masses_in(test.setting)[0]
    rise, fall = ratios.index(factor), ratios.index(1 / factor)
    steps = [formula("F1({$1}) - F1({$2})", rise + 1, fall + 1), first[rise] - first[fall]]
    yield Calculation("Under `F1`, one step of the walk has the mean", "mu", steps, defines=True)
    yield Definition("m", "operating(T, law1).mean_n")
    error, mean = test.rule.error1, operating(test.rule, test.setting.laws[0]).mean_n

    def by_identity(right: Any, wrong: Any, drift: Any) -> Any:
        return applied("div", applied("sub", product(up, right), product(down, wrong)), drift)

    yield Calculation(
        "By Wald's identity, `m*mu` is the mean of `W` at the end. So",
        "m",
        [
            by_identity(applied("sub", 1, "e1"), "e1", "mu"),
            by_identity(1 - error, error, steps[1]),
            mean,
        ],
    )


def cut_short(dice: Dice) -> Exercise | None:
    """A horizon that lifts an error above the bound which its threshold would give."""
    horizon, outcomes, whole = dice.choice(_SHORT_TESTS)
    if has_ties(setting := drawn_problem(dice, outcomes, whole)):
        return None
    test = Test(setting, 1 / dice.choice(_THRESHOLDS), dice.choice(_THRESHOLDS), horizon)
    rule = test.rule
    if not (rule.error1 > test.lower or rule.error2 > 1 / test.upper):
        return None
    paths = list(_paths(rule, outcomes, []))
    if not 6 <= len(paths) <= 11 or all(run.n == horizon for _, run in paths):
        return None
    if not are_tidy([rule.error1, rule.error2], 256):
        return None
    bounds = sentence("`e1 <= $1` and `e2 <= $2`", test.lower, 1 / test.upper)
    return Exercise(
        test.statement(),
        [
            Part(
                "List the sequences on which the test stops, with their decisions and their "
                "probabilities under each law.",
                _table_of_paths(test, paths),
            ),
            Part(
                "Find `e1`, `e2`, and the expected value `m` of `N` under `F1`.", _sums(test, paths)
            ),
            Part(
                "With no limit on `N`, these thresholds would ensure " + bounds + ". Do they here?",
                _broken_bounds(test),
            ),
        ],
    )


StoppedPaths: TypeAlias = Sequence[tuple[list[int], Any]]  # each with the run of the test on it


def _paths(rule: Any, outcomes: int, start: list[int]) -> Iterator[tuple[list[int], Any]]:
    for path in ([*start, x] for x in range(1, outcomes + 1)):
        run = decide(rule, path)
        yield from _paths(rule, outcomes, path) if run.decision == "continue" else [(path, run)]


def _chances(test: Test, path: Sequence[int]) -> list[Fraction]:
    return [Fraction(prod(masses[x - 1] for x in path)) for masses in masses_in(test.setting)]


def _table_of_paths(test: Test, paths: StoppedPaths) -> Iterator[Step]:
    rows: list[list[Any]] = []
    for path, run in paths:
        first, second = _chances(test, path)
        chances = [Entry(_likelihood(1, path), first), Entry(_likelihood(2, path), second)]
        ratio = Entry(_likelihood_ratio(path), first / second)
        rows.append([", ".join(map(str, path)), *chances, ratio, f"`{run.decision}`"])
    yield Listing(
        "Extend each sequence until `L` reaches a threshold or the observations run out.",
        ["values", "under `F1`", "under `F2`", "`L`", "decision"],
        rows,
        [_stops(path, run) for path, run in paths],
    )


def _sums(test: Test, paths: StoppedPaths) -> Iterator[Step]:
    reason = "An error sums the probabilities of the rows with the wrong decision."
    for law, wrong in enumerate(("F2", "F1")):
        terms = [_chances(test, path)[law] for path, run in paths if run.decision == wrong]
        yield Calculation("" if law else reason, f"e{law + 1}", [total(terms), sum(terms)])
    lengths = sorted({run.n for _, run in paths})
    chances = [sum(_chances(test, path)[0] for path, run in paths if run.n == n) for n in lengths]
    yield Definition("m", "operating(T, law1).mean_n")
    mean = [total(map(product, lengths, chances)), sum(map(mul, lengths, chances))]
    yield Calculation("Grouping the rows by their length,", "m", mean)


def _broken_bounds(test: Test) -> Iterator[Step]:
    pairs = (("e1", test.rule.error1, test.lower), ("e2", test.rule.error2, 1 / test.upper))
    yield Inference(
        "No. The bounds hold for the paths that reach a threshold. A decision that is forced at "
        "the end rests on weaker evidence, and adds errors of its own:",
        [formula(f"{name} > $1", bound) for name, error, bound in pairs if error > bound],
    )


MAKERS = (gamblers_ruin, cut_short)
