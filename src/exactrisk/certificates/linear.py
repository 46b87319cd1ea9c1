"""Weights that make some polynomials add up to 0, with weight 1 in all on the positive ones.

HiGHS picks the polynomials in floats, and their weights are then solved for exactly. Where there
are no such weights, the dual solution says why: it gives each monomial a value that fits them all.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import Literal, TypeAlias

from flint import fmpq_mat

from exactrisk.exact.budget import deadline
from exactrisk.exact.printing import exact_text
from exactrisk.exact.rationals import from_flint, rational_gcd, to_flint
from exactrisk.exact.reading import read_rational
from exactrisk.kernel.polynomial import Degrees, Polynomial, constant, total

_NEGLIGIBLE = 1e-9
_EXACT_STEPS = 300_000


# A column is a polynomial and its relation to 0. Only an equation may have a negative weight.
KnownSign: TypeAlias = Literal[">", ">=", "="]
Floats: TypeAlias = dict[Degrees, float]
Columns: TypeAlias = Sequence[tuple[Polynomial, KnownSign]]


def cheapest_sum(columns: Sequence[tuple[Floats, KnownSign]]) -> tuple[list[int], Floats]:
    """The positions of a few columns that seem to add up to 0, if any do, and the dual solution.

    The first run makes the sum the least constant that it can be, and the second makes it short.
    """
    import highspy

    rows: dict[Degrees | None, int] = {None: 0, (): 1}  # the first weighs the positive columns
    entries = [
        [(rows.setdefault(m, len(rows)), c) for m, c in floats.items() if c]
        + [(0, 1.0)] * (role == ">")
        for floats, role in columns
    ]
    entries.append([(1, -1.0)])
    count, infinity = len(entries), highspy.kHighsInf
    lp = highspy.HighsLp()
    lp.num_col_, lp.num_row_ = count, len(rows)
    lp.col_cost_ = [0.0] * len(columns) + [1.0]
    lp.col_lower_ = [-infinity if role == "=" else 0.0 for _, role in columns] + [0.0]
    lp.col_upper_ = [infinity] * count
    lp.row_lower_ = lp.row_upper_ = [1.0] + [0.0] * (len(rows) - 1)
    lp.a_matrix_.start_ = [0, *accumulate(map(len, entries))]
    lp.a_matrix_.index_ = [row for column in entries for row, _ in column]
    lp.a_matrix_.value_ = [value for column in entries for _, value in column]
    solver = highspy.Highs()
    options = {
        "output_flag": False,
        "presolve": "off",
        "solver": "simplex",
        "simplex_iteration_limit": 1000 + 10 * len(rows),
        "time_limit": deadline().remaining(),
    }
    for option, value in options.items():
        solver.setOptionValue(option, value)
    solver.passModel(lp)
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return [], {}
    duals = solver.getSolution().row_dual
    values = {monomial: -duals[row] for monomial, row in rows.items() if monomial is not None}
    if solver.getObjectiveValue() > _NEGLIGIBLE:
        return [], values
    lengths = [0.0 if role == "=" else 1.0 + _degree(floats) for floats, role in columns]
    solver.changeColsCost(count, range(count), [*lengths, 0.0])
    solver.changeColBounds(count - 1, 0.0, 0.0)
    solver.run()
    weights = solver.getSolution().col_value[:-1]
    return [j for j, weight in enumerate(weights) if abs(weight) > 1e-12], values


def _degree(floats: Floats) -> int:
    return max(map(len, floats), default=0)


def solved_weights(columns: Columns) -> list[Fraction]:
    """Weights of any sign that solve the equations; empty if there are none.

    A column of one term takes up whatever the others leave of its monomial. With many cells most
    columns are such, and setting them aside keeps the matrix small.
    """
    slack = {
        polynomial.terms[0][0]: j
        for j, (polynomial, role) in enumerate(columns)
        if len(polynomial.terms) == 1 and role != ">"
    }
    others = sorted(set(range(len(columns))) - set(slack.values()))
    solution = _eliminated([columns[j] for j in others], slack.keys())
    if not solution:
        return []
    weights = dict(zip(others, solution, strict=True))
    left = total(constant(weight) * columns[j][0] for j, weight in weights.items())
    for monomial, coefficient in left.terms:
        weights[slack[monomial]] = -coefficient / columns[slack[monomial]][0].terms[0][1]
    return _whole([weights.get(j, Fraction(0)) for j in range(len(columns))])


def _eliminated(columns: Columns, ignored: Collection[Degrees]) -> list[Fraction]:
    monomials = dict.fromkeys(m for p, _ in columns for m, _ in p.terms if m not in ignored)
    rows, last = {m: i for i, m in enumerate(monomials, 1)}, len(columns)
    matrix = fmpq_mat(len(rows) + 1, last + 1)
    matrix[0, last] = 1
    for j, (polynomial, role) in enumerate(columns):
        matrix[0, j] = int(role == ">")
        for monomial, coefficient in polynomial.terms:
            if monomial in rows:
                matrix[rows[monomial], j] = to_flint(coefficient)
    echelon, rank = matrix.rref()
    weights, pivot = [Fraction(0)] * last, 0
    for i in range(rank):
        while not echelon[i, pivot]:
            pivot += 1
        if pivot == last:
            return []
        weights[pivot] = from_flint(echelon[i, last])
    return weights


def searched_weights(columns: Columns) -> list[Fraction]:
    """The weights that z3's simplex method finds, exactly but slowly; empty if it finds none."""
    import z3

    context = z3.Context()
    weights = [z3.Real(f"w{j}", context) for j in range(len(columns))]
    solver = z3.SolverFor("QF_LRA", context)
    solver.set(rlimit=_EXACT_STEPS)
    rows, positive = defaultdict(list), []
    for weight, (polynomial, role) in zip(weights, columns, strict=True):
        for monomial, coefficient in polynomial.terms:
            rows[monomial].append(z3.RealVal(exact_text(coefficient), context) * weight)
        if role != "=":
            solver.add(weight >= 0)
        if role == ">":
            positive.append(weight)
    solver.add(z3.Sum(positive) == 1, *(z3.Sum(row) == 0 for row in rows.values()))
    if solver.check() != z3.sat:
        return []
    values = (solver.model().eval(weight, model_completion=True) for weight in weights)
    return _whole([read_rational(value.as_string()) for value in values])


def _whole(weights: list[Fraction]) -> list[Fraction]:
    """The weights, scaled to whole numbers with no common factor, which read best."""
    unit = rational_gcd(weights)
    return [weight / unit for weight in weights]
