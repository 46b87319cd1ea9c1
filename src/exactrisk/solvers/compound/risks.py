"""The compound risks of the vocabulary."""

from __future__ import annotations

import math
from collections import Counter
from fractions import Fraction
from typing import Any

from exactrisk.decisions.problem import Problem
from exactrisk.exact.budget import in_time
from exactrisk.numbers.number import Number, integer, probability, tidied
from exactrisk.readers.rules import read_option
from exactrisk.solvers.compound import rules
from exactrisk.solvers.compound.arguments import (
    Stratum,
    read_component_problem,
    read_present_law,
    read_share,
    read_size,
    read_strata,
    read_truth,
)

_RULES = {
    "plugin": rules.plugin,
    "simple": rules.simple,
    "known": rules.known,
    "oracle": rules.oracle,
}


def compound_risk(
    problem: Problem, n: Any, p: Any, rule: str = "plugin", under: Any = None
) -> Number:
    """The expected share of wrong decisions among n components, a share p of which have F1.

    n*p must be a whole number, and `n=inf` is the limit. The rules are:

    - "plugin": the Bayes rule for the unbiased estimate of p from the mean of all observations,
      cut to [0, 1]. This is Robbins's R*.
    - "simple": the randomised minimax rule of one component, on each.
    - "known": the Bayes rule for p, on each.
    - "oracle": the best permutation-equivariant rule that knows p.

    With `loss=[[0, c1], [c2, 0]]` in the problem, rules and risks weigh each error by its cost.
    A problem with several observations gives each component that many. With `under=1` or 2, the
    result is the expected loss on one component that has F1, or F2.
    """
    read_component_problem(problem, "compound_risk")
    rule, size = read_option(rule, "rule", list(_RULES)), read_size(n)
    stratum = Stratum(size, read_share(p, size))
    if under is None:
        return _RULES[rule](problem, stratum).risk
    law = read_present_law(under, stratum.p)
    worked = _RULES[rule](problem, stratum)  # which refuses laws that the rule cannot take
    if size is None and rule in ("plugin", "oracle"):
        return rules.limit_loss(problem, stratum.p, law)
    return worked.losses[law]


def empirical_bayes_risk(problem: Problem, n: Any, p: Any) -> Number:
    """The risk of the plug-in rule when each of n components has F1 with probability p."""
    read_component_problem(problem, "empirical_bayes_risk")
    return rules.empirical_bayes(problem, read_size(n), tidied(probability(p, "p")))


def split_risk(problem: Problem, truth: Any, splits: Any, n: Any = None) -> Number:
    """The risk of the plug-in rule, run apart on each residue class of the index mod 2^splits.

    `truth` lists each component's law as 1 or 2. Given n, the list is repeated until there are
    n components, and `n=inf` is the limit. These are Sandved's rules R_1*, R_2*, ...
    """
    read_component_problem(problem, "split_risk")
    return rules.stratified(problem, split_strata(truth, splits, n))


def stratified_risk(problem: Problem, strata: Any, n: Any = None) -> Number:
    """The risk of the plug-in rule, run apart on each of the strata [[n1, p1], [n2, p2], ...].

    Given n, the sizes are proportions of n components, and `n=inf` is the limit.
    """
    read_component_problem(problem, "stratified_risk")
    return rules.stratified(problem, read_strata(strata, n))


def split_strata(truth: Any, splits: Any, n: Any) -> list[tuple[Number, Stratum]]:
    """The residue classes, those that are alike as one, each with its share of the components."""
    pattern, halvings = read_truth(truth), integer(splits, "splits", least=0)
    size = len(pattern) if n is None else read_size(n)
    if size is None:
        # In the long run a class meets the entries of its residue mod gcd(period, 2^splits) evenly.
        whole = len(pattern)
        modulus = math.gcd(whole, 2 ** min(halvings, whole.bit_length()))
    else:
        # From 2^splits >= n on, each class has one component at most.
        whole, modulus = size, min(size, 2 ** min(halvings, size.bit_length()))
    return [
        (
            Fraction(times * length, whole),
            Stratum(None if size is None else length, Fraction(firsts, length)),
        )
        for (length, firsts), times in _classes(pattern, modulus, whole).items()
    ]


def _classes(pattern: list[bool], modulus: int, n: int) -> Counter[tuple[int, int]]:
    """How many residue classes have each size and count of F1, when the pattern repeats to n."""
    period = len(pattern)
    shortest, longer = divmod(n, modulus)
    # Classes whose residues agree mod the period read the same entries, in a cycle.
    cycle = period // math.gcd(period, modulus)
    found: Counter[tuple[int, int]] = Counter()
    for start in in_time(range(min(period, modulus))):
        read = [pattern[(start + i * modulus) % period] for i in range(min(cycle, shortest + 1))]
        long = _terms_below(longer, start, period)
        short = _terms_below(modulus, start, period) - long
        for length, times in (shortest + 1, long), (shortest, short):
            turns, rest = divmod(length, cycle)
            found[length, turns * sum(read) + sum(read[:rest])] += times
    return +found


def _terms_below(limit: int, start: int, step: int) -> int:
    """How many of start, start + step, ... are below the limit, for start < step."""
    return (limit - start + step - 1) // step
