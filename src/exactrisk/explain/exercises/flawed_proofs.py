"""Proofs about all laws, each with a slip of its own kind.

Lines that do not depend on each other are shuffled, so that the place of a slip tells nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import chain
from typing import Any

from exactrisk.explain.exercises.arguments import Assertion, FlawedProof, Slip, in_fractions
from exactrisk.explain.exercises.dice import Dice
from exactrisk.explain.exercises.exercise import Maker
from exactrisk.explain.templates import Words, sentence

_OFF_THE_COMMON_PART = "Taking the common part of the two sets out of the assumption,"
_BY_THE_ASSUMPTION = Assertion(_OFF_THE_COMMON_PART, "F2(S - S0) <= F2(S0 - S)")
_PUTTING_IT_BACK = "Adding the common part of the two sets,"


def _threshold(dice: Dice) -> Fraction:
    """A number above 1."""
    return 1 + Fraction(dice.between(1, 12), dice.between(1, 5))


def _small(dice: Dice) -> Fraction:
    return Fraction(dice.between(1, 4), dice.choice([10, 15, 20, 25, 40, 50, 100]))


def _lemma(a: Fraction, lines: list[Assertion], why: Words, mended: Any) -> FlawedProof:
    """The setting of the Neyman-Pearson lemma."""
    put = [in_fractions("S0 = {f1 >= $1*f2}", a)]
    return FlawedProof(lines, why, mended, ["S"], put=put, assumed=["F2(S) <= F2(S0)"])


def _usual_lines(dice: Dice, a: Fraction, outside: str, relation: str) -> list[Assertion]:
    """The usual proof of the lemma, with a slip in what it says of the points off S0."""
    inside = Assertion("By the inequality that holds on `S0`,", "F1(S0 - S) >= $1*F2(S0 - S)", a)
    slip = Slip("By the inequality that holds off `S0`,", outside, a)
    return [
        *dice.shuffled([_BY_THE_ASSUMPTION, inside, slip]),
        Assertion("By the last three lines,", f"F1(S - S0) {relation} F1(S0 - S)"),
        Assertion(_PUTTING_IT_BACK, f"F1(S) {relation} F1(S0)"),
    ]


def threshold_for_its_reciprocal(dice: Dice) -> FlawedProof:
    """The slip in the proof of Matusita's Theorem III, unless it is the scan's."""
    a = _threshold(dice)
    lines = _usual_lines(dice, a, "F2(S - S0) >= $1*F1(S - S0)", "<=")
    why = sentence(
        "Off `S0` we have `f1 < $1*f2`, so the factor beside `F1` is `$2`, not `$1`.", a, 1 / a
    )
    return _lemma(a, lines, why, in_fractions("F2(S - S0) >= $1*F1(S - S0)", 1 / a))


def strict_on_a_null_set(dice: Dice) -> FlawedProof:
    a = _threshold(dice) ** dice.choice([1, -1])
    lines = _usual_lines(dice, a, "F1(S - S0) < $1*F2(S - S0)", "<")
    why = "A strict inequality between densities gives none on a set that is empty or has no mass."
    return _lemma(a, lines, why, in_fractions("F1(S - S0) <= $1*F2(S - S0)", a))


def less_mass_for_a_subset(dice: Dice) -> FlawedProof:
    a = _threshold(dice) ** dice.choice([1, -1])
    opening = [
        Assertion("By the inequality that holds off `S0`,", "F1(S - S0) <= $1*F2(S - S0)", a),
        Slip("By the assumption, `S` is the smaller set, so", "F2(S - S0) = 0"),
    ]
    lines = [
        *dice.shuffled(opening),
        Assertion("By the last two lines,", "F1(S - S0) = 0"),
        Assertion("Hence", "F1(S) = F1(S and S0)"),
        Assertion("A part has no more mass than the whole, so", "F1(S) <= F1(S0)"),
    ]
    why = "A set of smaller mass need not be a subset."
    return _lemma(a, lines, why, "F2(S - S0) <= F2(S0 - S)")


def cancelling_zero(dice: Dice) -> FlawedProof:
    sound = [
        Assertion(_OFF_THE_COMMON_PART, "F1(S0 - S) <= F1(S - S0)"),
        Assertion("By the inequality that holds on `S0`,", "a*F2(S0 - S) <= F1(S0 - S)"),
        Assertion("By the inequality that holds off `S0`,", "F1(S - S0) <= a*F2(S - S0)"),
    ]
    lines = [
        *dice.shuffled(sound),
        Assertion("By the last three lines,", "a*F2(S0 - S) <= a*F2(S - S0)"),
        Slip("Cancelling the common factor,", "F2(S0 - S) <= F2(S - S0)"),
        Assertion(_PUTTING_IT_BACK, "F2(S0) <= F2(S)"),
    ]
    return FlawedProof(
        lines,
        "The factor `a` may be 0, and then it cannot be cancelled.",
        lines[4].statement,
        sets=["S"],
        reals=["a"],
        put=["S0 = {f1 >= a*f2}"],
        assumed=[in_fractions("0 <= a <= $1", _threshold(dice)), "F1(S) >= F1(S0)"],
        lacking=["a > 0"],
    )


def prior_the_wrong_way_round(dice: Dice) -> FlawedProof:
    p = dice.share(3, 5, 7, 9, 11, 15)
    q = 1 - p
    is_too_wide = p < q
    inside = (Slip if is_too_wide else Assertion)(
        "By the inequality that holds on `B`,", "$1*F1(B - S) >= $2*F2(B - S)", p, q
    )
    outside = (Assertion if is_too_wide else Slip)(
        "By the inequality that holds off `B`,", "$1*F1(S - B) <= $2*F2(S - B)", p, q
    )
    gain = in_fractions("$1*F1(B - S) - $2*F2(B - S) + $2*F2(S - B) - $1*F1(S - B)", p, q)
    difference = Assertion(
        "The two risks differ only where the sets do, so", "r(S) - r(B) = $1", gain
    )
    lines = [
        *dice.shuffled([difference, inside, outside]),
        Assertion("By the last three lines,", "r(B) <= r(S)"),
    ]
    return FlawedProof(
        lines,
        sentence("The weights are the wrong way round: the Bayes set is `{$1*f1 >= $2*f2}`.", p, q),
        in_fractions("$1*F1(B - S) >= $2*F2(B - S)", q, p)
        if is_too_wide
        else in_fractions("$1*F1(S - B) <= $2*F2(S - B)", q, p),
        sets=["S"],
        put=[
            in_fractions("B = {f1 >= $1*f2}", p / q),
            in_fractions("r(A) = $1*F1(not A) + $2*F2(A)", p, q),
        ],
    )


def equal_risks_for_minimax(dice: Dice) -> FlawedProof:
    risk = dice.share(4, 5, 6, 7, 8, 10) / 2
    opening = [
        Assertion("A maximum is at least the mean, so", "max(F1(not T), F2(T)) >= r(T)"),
        Assertion("By the assumption,", "r(S) >= $1", risk),
        Slip("Having equal risks, `S` is Bayes for the even prior, so", "r(T) >= r(S)"),
    ]
    ending = Assertion("By the last three lines,", "max(F1(not T), F2(T)) >= $1", risk)
    return FlawedProof(
        [*dice.shuffled(opening), ending],
        "A converse was used. A Bayes rule with equal risks is minimax, but equal risks do not "
        "make a rule Bayes.",
        "r(T) >= r({f1 >= f2})",
        sets=["S", "T"],
        put=["r(A) = (F1(not A) + F2(A))/2"],
        assumed=[in_fractions("F1(not S) = F2(S) >= $1", risk)],
    )


def maximum_of_a_mixture(dice: Dice) -> FlawedProof:
    w = dice.share(3, 4, 5, 6, 7, 8, 10, 12)
    mixed = in_fractions("$1*m(S) + $2*m(T)", w, 1 - w)
    opening = [
        Assertion("Neither risk of a set exceeds its maximum, so", "R1 <= $1", mixed),
        Assertion(
            "A mean is at least the smaller of its terms, so", "$1 >= min(m(S), m(T))", mixed
        ),
        Slip("Taking the larger risk of each set,", "max(R1, R2) = $1", mixed),
    ]
    lines = [
        *dice.shuffled(opening),
        Assertion(
            "So drawing lots between two sets never helps:", "max(R1, R2) >= min(m(S), m(T))"
        ),
    ]
    return FlawedProof(
        lines,
        "The two sets may have their larger risks under different laws, so the maximum of the "
        "mixture can be less than the mixture of the maxima.",
        in_fractions("max(R1, R2) <= $1", mixed),
        sets=["S", "T"],
        put=[
            "m(A) = max(F1(not A), F2(A))",
            in_fractions("R1 = $1*F1(not S) + $2*F1(not T)", w, 1 - w),
            in_fractions("R2 = $1*F2(S) + $2*F2(T)", w, 1 - w),
        ],
    )


def adding_overlapping_sets(dice: Dice) -> FlawedProof:
    size, powers = _small(dice), [Fraction(dice.between(3, 9), 20) for _ in range(2)]
    of_size = [
        Assertion("A test that rejects on both sets has the size", "F1(A or B) <= F1(A) + F1(B)"),
        Assertion("By the assumptions,", "F1(A or B) <= $1", 2 * size),
    ]
    of_power = [
        Slip("A test that rejects on both sets has the power", "F2(A or B) >= F2(A) + F2(B)"),
        Assertion("By the assumptions,", "F2(A or B) >= $1", sum(powers)),
    ]
    lines = [
        *chain.from_iterable(dice.shuffled([of_size, of_power])),
        Assertion("Hence", "F1(A or B) <= $1 and F2(A or B) >= $2", 2 * size, sum(powers)),
    ]
    return FlawedProof(
        lines,
        "The sets may overlap, so a sum bounds the mass of their union only from above.",
        "F2(A or B) = F2(A) + F2(B) - F2(A and B)",
        sets=["A", "B"],
        assumed=[
            in_fractions("F1(A) <= $1", size),
            in_fractions("F1(B) <= $1", size),
            in_fractions("F2(A) >= $1", powers[0]),
            in_fractions("F2(B) >= $1", powers[1]),
        ],
    )


def independence_for_granted(dice: Dice) -> FlawedProof:
    first, second = (Fraction(1, k) for k in dice.sample(range(2, 11), 2))
    opening = [
        Assertion(
            "Neither event occurs with the probability", "F1(not A and not B) = 1 - F1(A or B)"
        ),
        Assertion("By inclusion and exclusion,", "F1(A or B) = F1(A) + F1(B) - F1(A and B)"),
        Slip("Both events occur with the probability", "F1(A and B) = $1", first * second),
    ]
    ending = Assertion(
        "By the last three lines,", "F1(not A and not B) = $1", (1 - first) * (1 - second)
    )
    return FlawedProof(
        [*dice.shuffled(opening), ending],
        "Probabilities multiply for independent events, and nothing says that these are.",
        in_fractions("0 <= F1(A and B) <= $1", min(first, second)),
        sets=["A", "B"],
        assumed=[in_fractions("F1(A) = $1", first), in_fractions("F1(B) = $1", second)],
        laws=["F1"],
    )


def symmetry_for_granted(dice: Dice) -> FlawedProof:
    a = _threshold(dice) + 1
    opening = [
        Slip("By the inequality that holds off `S`,", "F1(not S) <= $1*F2(not S)", 1 / a),
        Assertion("By the inequality that holds on `S`,", "F2(S) <= $1*F1(S)", 1 / a),
    ]
    ending = Assertion("No probability exceeds 1, so", "max(F1(not S), F2(S)) <= $1", 1 / a)
    return FlawedProof(
        [*dice.shuffled(opening), ending],
        "A symmetry was taken for granted. A high threshold makes one error small, at the price "
        "of the other.",
        in_fractions("F1(not S) <= $1*F2(not S)", a),
        put=[in_fractions("S = {f1 >= $1*f2}", a)],
    )


def overshoot_ignored(dice: Dice) -> FlawedProof:
    upper, lower = Fraction(dice.between(2, 9)), Fraction(1, dice.between(2, 9))
    opening = [
        Assertion("The two sets are disjoint, so", "F1(A) + F1(B) <= 1"),
        Assertion("By the inequality that holds on `B`,", "F1(B) <= $1*F2(B)", lower),
        Slip("On `A` the ratio has reached its threshold, so", "F1(A) = $1*F2(A)", upper),
    ]
    bounds = in_fractions("F2(A) <= (1 - F1(B))/$1 and F1(B) <= $2", upper, lower)
    return FlawedProof(
        [*dice.shuffled(opening), Assertion("By the last three lines,", bounds)],
        "The ratio may overshoot its threshold, so that there is only an inequality.",
        in_fractions("F1(A) >= $1*F2(A)", upper),
        put=[in_fractions("A = {f1 >= $1*f2}", upper), in_fractions("B = {f1 < $1*f2}", lower)],
    )


def inequality_not_reversed(dice: Dice) -> FlawedProof:
    distance = dice.share(5, 8, 10, 12, 20)
    sound = [
        Assertion(
            "The difference is greatest where `f1 >= f2`, so", "F1(S) - F2(S) <= F1(B) - F2(B)"
        ),
        Assertion("The errors of `S` add up to", "F1(not S) + F2(S) = 1 - (F1(S) - F2(S))"),
    ]
    lines = [
        *dice.shuffled(sound),
        Slip("By the last two lines,", "F1(not S) + F2(S) <= 1 - (F1(B) - F2(B))"),
        Assertion("By the assumption,", "F1(not S) + F2(S) <= $1", 1 - distance),
    ]
    return FlawedProof(
        lines,
        "Subtracting from 1 reverses an inequality.",
        "F1(not S) + F2(S) >= 1 - (F1(B) - F2(B))",
        sets=["S"],
        put=["B = {f1 >= f2}"],
        assumed=[in_fractions("F1(B) - F2(B) >= $1", distance)],
    )


def _maker(flaw: Callable[[Dice], FlawedProof]) -> Maker:
    return lambda dice: flaw(dice).exercise()


FLAWS = (
    threshold_for_its_reciprocal,
    strict_on_a_null_set,
    less_mass_for_a_subset,
    cancelling_zero,
    prior_the_wrong_way_round,
    equal_risks_for_minimax,
    maximum_of_a_mixture,
    adding_overlapping_sets,
    independence_for_granted,
    symmetry_for_granted,
    overshoot_ignored,
    inequality_not_reversed,
)
MAKERS = tuple(map(_maker, FLAWS))
