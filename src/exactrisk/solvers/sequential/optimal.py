"""The sequential rule of least average risk, by backward induction.

The risk still to come is a homogeneous function of the likelihoods so far. So a state is their
list in lowest terms, with the last outcome if a law remembers it.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from operator import mul
from typing import Any

from flint import fmpz

from exactrisk.decisions.sequential import Action
from exactrisk.exact.errors import InputError, Undecided
from exactrisk.exact.rationals import over_one_denominator, quotient
from exactrisk.laws.law import Law
from exactrisk.laws.outcomes import Outcome
from exactrisk.numbers.number import insist, integer, rational
from exactrisk.readers.rules import read_prior
from exactrisk.solvers.laws import read_any_law
from exactrisk.solvers.sequential.laws import (
    Tabulated,
    beside,
    check_two_actions,
    histories,
    masses_after,
    read_hypotheses,
    tables,
)
from exactrisk.solvers.sequential.pace import Pace
from exactrisk.solvers.sequential.policy import OptimalRule, PolicyState

STATE_BITS = 4_000  # what Python spends on a state beside its likelihoods


def optimal_sequential(
    problem: Any, prior: Any, cost: Any, horizon: Any, cost_under: Any = None
) -> OptimalRule:
    """The rule of least average risk among all that take 1 to `horizon` observations.

    The risk, `.risk`, is the expected loss plus `cost` for each observation. With `cost_under`,
    the observations are counted under that law instead of the prior (the Kiefer-Weiss problem).
    The rule stops on ties, and a tie between the decisions goes to F1.
    """
    problem = read_hypotheses(problem, "optimal_sequential")
    check_two_actions(problem, "optimal_sequential")
    laws = {"F1": problem.laws[0], "F2": problem.laws[1]}
    if cost_under is not None:
        laws["cost_under"] = read_any_law(cost_under, "cost_under")
    tabulated = [_tabulated(law, name) for name, law in laws.items()]
    beside(problem, tabulated[-1], "cost_under")
    weights = [rational(mass, "the prior") for mass in read_prior(prior, problem)]
    price = rational(cost, "the cost")
    insist(price, ">=", 0, "the cost", "at least 0")
    if horizon is None:
        raise InputError("optimal_sequential works back from a horizon, so it needs one")
    most = integer(horizon, "the horizon", least=1)

    prices = [price * weight for weight in (weights if cost_under is None else [0, 0, 1])]
    losses = [
        [weight * rational(entry, "the loss") for entry in row]
        for weight, row in zip(weights, problem.loss, strict=True)
    ]
    root, risk = _Induction(tabulated, prices, losses).solved(most)
    counted_under = None if cost_under is None else tabulated[-1]
    return OptimalRule(problem, weights, price, most, counted_under, risk, root)


def _tabulated(law: Law, name: str) -> Tabulated:
    if not isinstance(law, Tabulated):
        raise InputError(f"{name} is {law}, but optimal_sequential takes finite and Markov laws")
    if not law.is_rational:
        raise Undecided(f"{name} is {law}, and only rational masses are supported here")
    return law


class _Induction:
    """All in integers: masses are over one unit, and prices and losses over one denominator."""

    def __init__(
        self, laws: Sequence[Tabulated], prices: Sequence[Fraction], losses: list[list[Fraction]]
    ) -> None:
        scaled, self._denominator = over_one_denominator([*losses[0], *losses[1], *prices])
        self._accepting, self._rejecting, self._prices = scaled[0:4:2], scaled[1:4:2], scaled[4:]
        self._unavoidable = list(map(min, self._accepting, self._rejecting))
        self._unit = math.lcm(*(table.total for law in laws for table in tables(law)))
        self._outcomes = list(dict.fromkeys(x for law in laws for x in law.outcomes))
        self._weights = {
            previous: self._weights_of([masses_after(law, previous) for law in laws])
            for previous in histories(*laws)
        }

    def _weights_of(self, masses: Sequence[Any]) -> list[list[int]]:
        return [[int(table[x] * self._unit) for table in masses] for x in self._outcomes]

    def solved(self, horizon: int) -> tuple[PolicyState, Fraction]:
        levels = self._levels(horizon)
        values: dict[PolicyState, Any] = {}
        scale, pace = fmpz(1), Pace()  # the values of a level are times unit^(levels after it)
        for n in reversed(range(len(levels))):
            pace.check(n)
            values = {node: self._value(node, scale, values, n == 0) for node in levels[n]}
            scale *= self._unit
        (root,) = levels[0]
        return root, quotient(values[root] * self._unit, scale * self._denominator)

    def _value(
        self, node: PolicyState, scale: Any, later: dict[PolicyState, Any], must_go_on: bool
    ) -> Any:
        """Choose the node's action, and give the risk that is then still to come."""
        accepting, rejecting = (_dot(loss, node) for loss in (self._accepting, self._rejecting))
        stopping = scale * min(accepting, rejecting)
        if node.successors:
            rest = (later[child] * factor for child, factor in node.successors.values())
            going_on = sum(rest, scale * _dot(self._prices, node))
            if going_on < stopping or must_go_on:
                return going_on
        node.action = Action.ACCEPT if accepting <= rejecting else Action.REJECT
        node.successors = {}
        return stopping

    def _levels(self, horizon: int) -> list[list[PolicyState]]:
        """The states after each number of observations, but for those not worth reaching."""
        levels = [[PolicyState(None, (1,) * len(self._prices))]]
        pace, held_bits = Pace(), 0
        while levels[-1] and len(levels) <= horizon:
            reached: dict[tuple[Outcome | None, tuple[int, ...]], PolicyState] = {}
            for node in levels[-1]:
                if len(levels) == 1 or self._may_go_on(node):
                    before = len(reached)
                    self._expand(node, reached)
                    bits = STATE_BITS + sum(map(int.bit_length, node.likelihoods))
                    held_bits += (len(reached) - before) * bits
                    pace.check(len(levels), held_bits)
            levels.append(list(reached.values()))
        return levels

    def _may_go_on(self, node: PolicyState) -> bool:
        """Not if one more observation costs as much as knowing the true law would save."""
        stopping = min(_dot(self._accepting, node), _dot(self._rejecting, node))
        return _dot(self._prices, node) < stopping - _dot(self._unavoidable, node)

    def _expand(self, node: PolicyState, reached: dict[Any, PolicyState]) -> None:
        for outcome, weights in zip(self._outcomes, self._weights[node.previous], strict=True):
            products = list(map(mul, node.likelihoods, weights))
            # The likelihoods were coprime, so the factor divides a short number, unless that is 0.
            factor = math.gcd(math.prod(weights), *products) or 1
            previous = outcome if outcome in self._weights else None
            state = previous, tuple(product // factor for product in products)
            if (child := reached.get(state)) is None:
                child = reached[state] = PolicyState(*state)
            node.successors[outcome] = child, factor


def _dot(coefficients: Sequence[int], node: PolicyState) -> int:
    total: int = sum(map(mul, coefficients, node.likelihoods))
    return total
