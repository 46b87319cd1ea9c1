"""Each topic's exercises show their point, by calculations that use no solver."""

from fractions import Fraction
from itertools import combinations, islice, repeat

import pytest

from exactrisk.explain.exercises import (
    admissibility,
    bayes,
    flawed_proofs,
    minimax,
    neyman_pearson,
    sprt,
)
from exactrisk.explain.exercises.arguments import judged, split_at_slip
from exactrisk.explain.exercises.dice import Dice
from exactrisk.explain.exercises.exercise import masses_in


def drawn(draw, count=10):
    return islice(filter(None, map(draw, repeat(Dice("topics")))), count)


def risks_of_sets(setting):
    first, second = masses_in(setting)
    points = range(len(first))
    sets = (each for size in range(len(first) + 1) for each in combinations(points, size))
    return {s: (1 - sum(first[t] for t in s), sum(second[t] for t in s)) for s in sets}


def ratio_sets(setting):
    first, second = masses_in(setting)
    order = sorted(range(len(first)), key=lambda t: second[t] / first[t])
    return [tuple(sorted(order[:size])) for size in range(len(order) + 1)]


def test_the_three_minimax_risks_differ():
    for setting in drawn(minimax.separating):
        risks = risks_of_sets(setting)
        by_sets = min(map(max, risks.values()))
        assert by_sets < min(max(risks[each]) for each in ratio_sets(setting))
        mixed = (
            max(w * a + (1 - w) * c, w * b + (1 - w) * d)
            for (a, b), (c, d) in combinations(map(risks.get, ratio_sets(setting)), 2)
            for w in (Fraction(k, 120) for k in range(120))
        )
        assert min(mixed) < by_sets


def test_the_bayes_rule_is_not_the_likelier_law():
    for result in drawn(bayes.two_laws):
        (p, q), (first, second) = result.prior, masses_in(result.problem)
        likelier = sum(q * f2 if f1 > f2 else p * f1 for f1, f2 in zip(first, second, strict=True))
        assert result.risk < min(likelier, p, q)


def test_no_ratio_set_uses_up_the_level():
    for best in drawn(neyman_pearson.on_a_table):
        risks = risks_of_sets(best.problem)
        assert best.level not in [risks[each][0] for each in ratio_sets(best.problem)]
        assert best.power.denominator <= 60


def test_a_rule_is_admissible_among_sets_alone():
    for risk_set in drawn(admissibility.with_a_gap):
        risks = risks_of_sets(risk_set.setting).values()
        for rule in risk_set.beaten_by_lots:
            first, second = rule.risks
            assert {at for at in risks if at[0] <= first and at[1] <= second} == {(first, second)}
            mixture = risk_set.mixture(rule)
            assert 0 < mixture.chance < 1 and mixture.risk(0) == first and mixture.risk(1) < second


def test_the_walk_is_the_gamblers_ruin():
    for test, factor, up, down, alpha, beta in drawn(sprt.overshooting):
        errors = [(factor**k - 1) / (factor ** (up + down) - 1) for k in (up, down)]
        assert [test.rule.error1, test.rule.error2] == errors
        assert sum(errors) < alpha + beta


@pytest.mark.parametrize("flaw", flawed_proofs.FLAWS)
def test_a_flawed_proof_has_no_second_slip(flaw):
    proof = flaw(Dice("topics"))
    sound, slip = split_at_slip(proof.lines)
    others = [line.statement for line in proof.lines if line is not slip]
    verdicts = judged(proof.theorem(others, also=[slip.statement]))
    assert len(others) > len(sound)
    assert [each.verdict for each in verdicts] == ["proved"] * len(others)
