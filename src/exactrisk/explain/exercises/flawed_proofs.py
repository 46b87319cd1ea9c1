"""Proofs about all laws, each with a slip of its own kind.

Lines that do not depend on each other are shuffled, so that the place of a slip tells nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import chain

from exactrisk.explain.exercises.arguments import FlawedProof, Line, Slip
from exactrisk.explain.exercises.dice import Dice
from exactrisk.explain.exercises.exercise import Maker

_OFF_THE_COMMON_PART = "Taking the common part of the two sets out of the assumption,"
_BY_THE_ASSUMPTION = Line(_OFF_THE_COMMON_PART, "F2(S - S0) <= F2(S0 - S)")
_PUTTING_IT_BACK = "Adding the common part of the two sets,"


def _threshold(dice: Dice) -> Fraction:
    """A number above 1."""
    return 1 + Fraction(dice.between(1, 12), dice.between(1, 5))


def _small(dice: Dice) -> Fraction:
    return Fraction(dice.between(1, 4), dice.choice([10, 15, 20, 25, 40, 50, 100]))


def _lemma(a: Fraction, lines: list[Line], why: str, mended: str) -> FlawedProof:
    """The setting of the Neyman-Pearson lemma."""
    put = [f"S0 = {{f1 >= {a}*f2}}"]
    return FlawedProof(lines, why, mended, ["S"], put=put, assumed=["F2(S) <= F2(S0)"])


def _inside(a: Fraction) -> Line:
    return Line("By the inequality that holds on `S0`,", f"F1(S0 - S) >= {a}*F2(S0 - S)")


def threshold_for_its_reciprocal(dice: Dice) -> FlawedProof:
    """The slip in the proof of Matusita's Theorem III, unless it is the scan's."""
    a = _threshold(dice)
    slip = Slip("By the inequality that holds off `S0`,", f"F2(S - S0) >= {a}*F1(S - S0)")
    lines = [
        *dice.shuffled([_BY_THE_ASSUMPTION, _inside(a), slip]),
        Line("By the last three lines,", "F1(S - S0) <= F1(S0 - S)"),
        Line(_PUTTING_IT_BACK, "F1(S) <= F1(S0)"),
    ]
    why = f"Off `S0` we have `f1 < {a}*f2`, so the factor beside `F1` is `{1 / a}`, not `{a}`."
    return _lemma(a, lines, why, f"F2(S - S0) >= {1 / a}*F1(S - S0)")


def strict_on_a_null_set(dice: Dice) -> FlawedProof:
    a = _threshold(dice) ** dice.choice([1, -1])
    slip = Slip("By the inequality that holds off `S0`,", f"F1(S - S0) < {a}*F2(S - S0)")
    lines = [
        *dice.shuffled([_BY_THE_ASSUMPTION, _inside(a), slip]),
        Line("By the last three lines,", "F1(S - S0) < F1(S0 - S)"),
        Line(_PUTTING_IT_BACK, "F1(S) < F1(S0)"),
    ]
    why = "A strict inequality between densities gives none on a set that is empty or has no mass."
    return _lemma(a, lines, why, f"F1(S - S0) <= {a}*F2(S - S0)")


def less_mass_for_a_subset(dice: Dice) -> FlawedProof:
    a = _threshold(dice) ** dice.choice([1, -1])
    opening = [
        Line("By the inequality that holds off `S0`,", f"F1(S - S0) <= {a}*F2(S - S0)"),
        Slip("By the assumption, `S` is the smaller set, so", "F2(S - S0) = 0"),
    ]
    lines = [
        *dice.shuffled(opening),
        Line("By the last two lines,", "F1(S - S0) = 0"),
        Line("Hence", "F1(S) = F1(S and S0)"),
        Line("A part has no more mass than the whole, so", "F1(S) <= F1(S0)"),
    ]
    why = "A set of smaller mass need not be a subset."
    return _lemma(a, lines, why, "F2(S - S0) <= F2(S0 - S)")


def cancelling_zero(dice: Dice) -> FlawedProof:
    sound = [
        Line(_OFF_THE_COMMON_PART, "F1(S0 - S) <= F1(S - S0)"),
        Line("By the inequality that holds on `S0`,", "a*F2(S0 - S) <= F1(S0 - S)"),
        Line("By the inequality that holds off `S0`,", "F1(S - S0) <= a*F2(S - S0)"),
    ]
    lines = [
        *dice.shuffled(sound),
        Line("By the last three lines,", "a*F2(S0 - S) <= a*F2(S - S0)"),
        Slip("Cancelling the common factor,", "F2(S0 - S) <= F2(S - S0)"),
        Line(_PUTTING_IT_BACK, "F2(S0) <= F2(S)"),
    ]
    return FlawedProof(
        lines,
        "The factor `a` may be 0, and then it cannot be cancelled.",
        lines[4].statement,
        sets=["S"],
        reals=["a"],
        put=["S0 = {f1 >= a*f2}"],
        assumed=[f"0 <= a <= {_threshold(dice)}", "F1(S) >= F1(S0)"],
        lacking=["a > 0"],
    )


def prior_the_wrong_way_round(dice: Dice) -> FlawedProof:
    p = dice.share(3, 5, 7, 9, 11, 15)
    q = 1 - p
    is_too_wide = p < q
    inside = (Slip if is_too_wide else Line)(
        "By the inequality that holds on `B`,", f"{p}*F1(B - S) >= {q}*F2(B - S)"
    )
    outside = (Line if is_too_wide else Slip)(
        "By the inequality that holds off `B`,", f"{p}*F1(S - B) <= {q}*F2(S - B)"
    )
    gain = f"{p}*F1(B - S) - {q}*F2(B - S) + {q}*F2(S - B) - {p}*F1(S - B)"
    difference = Line("The two risks differ only where the sets do, so", f"r(S) - r(B) = {gain}")
    lines = [
        *dice.shuffled([difference, inside, outside]),
        Line("By the last three lines,", "r(B) <= r(S)"),
    ]
    return FlawedProof(
        lines,
        f"The weights are the wrong way round: the Bayes set is `{{{p}*f1 >= {q}*f2}}`.",
        f"{q}*F1(B - S) >= {p}*F2(B - S)" if is_too_wide else f"{q}*F1(S - B) <= {p}*F2(S - B)",
        sets=["S"],
        put=[f"B = {{f1 >= {p / q}*f2}}", f"r(A) = {p}*F1(not A) + {q}*F2(A)"],
    )


def equal_risks_for_minimax(dice: Dice) -> FlawedProof:
    risk = dice.share(4, 5, 6, 7, 8, 10) / 2
    opening = [
        Line("A maximum is at least the mean, so", "max(F1(not T), F2(T)) >= r(T)"),
        Line("By the assumption,", f"r(S) >= {risk}"),
        Slip("Having equal risks, `S` is Bayes for the even prior, so", "r(T) >= r(S)"),
    ]
    ending = Line("By the last three lines,", f"max(F1(not T), F2(T)) >= {risk}")
    return FlawedProof(
        [*dice.shuffled(opening), ending],
        "A converse was used. A Bayes rule with equal risks is minimax, but equal risks do not "
        "make a rule Bayes.",
        "r(T) >= r({f1 >= f2})",
        sets=["S", "T"],
        put=["r(A) = (F1(not A) + F2(A))/2"],
        assumed=[f"F1(not S) = F2(S) >= {risk}"],
    )


def maximum_of_a_mixture(dice: Dice) -> FlawedProof:
    w = dice.share(3, 4, 5, 6, 7, 8, 10, 12)
    mixed = f"{w}*m(S) + {1 - w}*m(T)"
    opening = [
        Line("Neither risk of a set exceeds its maximum, so", f"R1 <= {mixed}"),
        Line("A mean is at least the smaller of its terms, so", f"{mixed} >= min(m(S), m(T))"),
        Slip("Taking the larger risk of each set,", f"max(R1, R2) = {mixed}"),
    ]
    lines = [
        *dice.shuffled(opening),
        Line("So drawing lots between two sets never helps:", "max(R1, R2) >= min(m(S), m(T))"),
    ]
    return FlawedProof(
        lines,
        "The two sets may have their larger risks under different laws, so the maximum of the "
        "mixture can be less than the mixture of the maxima.",
        f"max(R1, R2) <= {mixed}",
        sets=["S", "T"],
        put=[
            "m(A) = max(F1(not A), F2(A))",
            f"R1 = {w}*F1(not S) + {1 - w}*F1(not T)",
            f"R2 = {w}*F2(S) + {1 - w}*F2(T)",
        ],
    )


def adding_overlapping_sets(dice: Dice) -> FlawedProof:
    size, powers = _small(dice), [Fraction(dice.between(3, 9), 20) for _ in range(2)]
    of_size = [
        Line("A test that rejects on both sets has the size", "F1(A or B) <= F1(A) + F1(B)"),
        Line("By the assumptions,", f"F1(A or B) <= {2 * size}"),
    ]
    of_power = [
        Slip("A test that rejects on both sets has the power", "F2(A or B) >= F2(A) + F2(B)"),
        Line("By the assumptions,", f"F2(A or B) >= {sum(powers)}"),
    ]
    lines = [
        *chain.from_iterable(dice.shuffled([of_size, of_power])),
        Line("Hence", f"F1(A or B) <= {2 * size} and F2(A or B) >= {sum(powers)}"),
    ]
    return FlawedProof(
        lines,
        "The sets may overlap, so a sum bounds the mass of their union only from above.",
        "F2(A or B) = F2(A) + F2(B) - F2(A and B)",
        sets=["A", "B"],
        assumed=[
            f"F1(A) <= {size}",
            f"F1(B) <= {size}",
            f"F2(A) >= {powers[0]}",
            f"F2(B) >= {powers[1]}",
        ],
    )


def independence_for_granted(dice: Dice) -> FlawedProof:
    first, second = (Fraction(1, k) for k in dice.sample(range(2, 11), 2))
    opening = [
        Line("Neither event occurs with the probability", "F1(not A and not B) = 1 - F1(A or B)"),
        Line("By inclusion and exclusion,", "F1(A or B) = F1(A) + F1(B) - F1(A and B)"),
        Slip("Both events occur with the probability", f"F1(A and B) = {first * second}"),
    ]
    ending = Line("By the last three lines,", f"F1(not A and not B) = {(1 - first) * (1 - second)}")
    return FlawedProof(
        [*dice.shuffled(opening), ending],
        "Probabilities multiply for independent events, and nothing says that these are.",
        f"0 <= F1(A and B) <= {min(first, second)}",
        sets=["A", "B"],
        assumed=[f"F1(A) = {first}", f"F1(B) = {second}"],
        laws=["F1"],
    )


def symmetry_for_granted(dice: Dice) -> FlawedProof:
    a = _threshold(dice) + 1
    opening = [
        Slip("By the inequality that holds off `S`,", f"F1(not S) <= {1 / a}*F2(not S)"),
        Line("By the inequality that holds on `S`,", f"F2(S) <= {1 / a}*F1(S)"),
    ]
    ending = Line("No probability exceeds 1, so", f"max(F1(not S), F2(S)) <= {1 / a}")
    return FlawedProof(
        [*dice.shuffled(opening), ending],
        "A symmetry was taken for granted. A high threshold makes one error small, at the price "
        "of the other.",
        f"F1(not S) <= {a}*F2(not S)",
        put=[f"S = {{f1 >= {a}*f2}}"],
    )


def overshoot_ignored(dice: Dice) -> FlawedProof:
    upper, lower = Fraction(dice.between(2, 9)), Fraction(1, dice.between(2, 9))
    opening = [
        Line("The two sets are disjoint, so", "F1(A) + F1(B) <= 1"),
        Line("By the inequality that holds on `B`,", f"F1(B) <= {lower}*F2(B)"),
        Slip("On `A` the ratio has reached its threshold, so", f"F1(A) = {upper}*F2(A)"),
    ]
    bounds = f"F2(A) <= (1 - F1(B))/{upper} and F1(B) <= {lower}"
    return FlawedProof(
        [*dice.shuffled(opening), Line("By the last three lines,", bounds)],
        "The ratio may overshoot its threshold, so that there is only an inequality.",
        f"F1(A) >= {upper}*F2(A)",
        put=[f"A = {{f1 >= {upper}*f2}}", f"B = {{f1 < {lower}*f2}}"],
    )


def inequality_not_reversed(dice: Dice) -> FlawedProof:
    distance = dice.share(5, 8, 10, 12, 20)
    sound = [
        Line("The difference is greatest where `f1 >= f2`, so", "F1(S) - F2(S) <= F1(B) - F2(B)"),
        Line("The errors of `S` add up to", "F1(not S) + F2(S) = 1 - (F1(S) - F2(S))"),
    ]
    lines = [
        *dice.shuffled(sound),
        Slip("By the last two lines,", "F1(not S) + F2(S) <= 1 - (F1(B) - F2(B))"),
        Line("By the assumption,", f"F1(not S) + F2(S) <= {1 - distance}"),
    ]
    return FlawedProof(
        lines,
        "Subtracting from 1 reverses an inequality.",
        "F1(not S) + F2(S) >= 1 - (F1(B) - F2(B))",
        sets=["S"],
        put=["B = {f1 >= f2}"],
        assumed=[f"F1(B) - F2(B) >= {distance}"],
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
