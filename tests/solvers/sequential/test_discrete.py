"""The recursions for finite and Markov laws, held to enumeration of paths."""

import math
from fractions import Fraction
from itertools import accumulate
from random import Random

import pytest

import exactrisk as er
from exactrisk.numbers.assumptions import substitute
from exactrisk.numbers.number import term_of
from tests.solvers.sequential.reference import (
    action_by_table,
    enumerated,
    fields,
    is_near,
    likelihood,
    random_law,
    random_masses,
    ratio_rule,
)
from tests.support import value, verdict

AKAIKE = er.problem([0.2, 0.2, 0.6], [0.1, 0.4, 0.5])
THRESHOLDS = [
    Fraction(x) for x in ["1/9", "1/4", "1/3", "1/2", "2/3", "1", "3/2", "2", "3", "4", "9"]
]
WORDS = {1: "F1", 0: "F2", None: "continue"}


def random_test(random):
    size = random.choice([2, 2, 3])
    f1 = random_law(random, size)
    f2 = f1 if random.random() < 0.1 else random_law(random, size)
    lower, upper = sorted(random.choices(THRESHOLDS, k=2))
    options = {
        "lower": random.choice([lower] * 7 + [0]),
        "upper": random.choice([upper] * 7 + [math.inf]),
        "horizon": random.randint(1, 8 - size - (size > 2)),
        "group": random.choice([1, 1, 2, 3]),
        "start": random.choice([1, 1, 2, 4]),
        "final": random.choice(["ratio", "minimax", None]),
    }
    return f1, f2, er.sprt(er.problem(f1, f2), **options), *ratio_rule(f1, f2, **options)


@pytest.mark.parametrize("seed", range(10))
def test_sprt_agrees_with_enumeration(seed):
    random = Random(seed)
    for _ in range(15):
        f1, f2, rule, looks, chance = random_test(random)
        for law in (f1, f2, random_law(random, len(f1.outcomes))):
            expected = enumerated(looks, chance, law)
            assert fields(er.operating(rule, law), expected) == expected, (rule, law)
        cumulative = list(accumulate(expected["stop_by_look"]))
        for q in {*cumulative, Fraction(1, 2)} - {0}:
            first = next(n for n, mass in zip(looks, cumulative, strict=True) if mass >= q)
            assert er.quantile_n(rule, law, q) == first


@pytest.mark.parametrize("seed", range(4))
def test_decide_and_the_table_follow_the_definition(seed):
    random = Random(seed)
    for _ in range(25):
        f1, f2, rule, looks, chance = random_test(random)
        data = random.choices(f1.outcomes, k=random.randint(0, looks[-1] + 1))
        expected = "continue", len(data)
        for n, boundary in zip(looks, rule.boundaries, strict=True):
            if n > len(data):
                break
            first, (l1, l2) = chance(data[:n]), (likelihood(f, data[:n]) for f in (f1, f2))
            seen = l1 / l2 if l2 else math.inf
            if boundary.statistic != "ratio":
                seen = data[:n].count(int(boundary.statistic.split()[-1]))
            by_table = action_by_table(boundary, seen)
            assert by_table == WORDS.get(first) or (n, by_table) == (rule.horizon, "continue")
            if first is not None or n == rule.horizon:
                expected = "undecided" if first is None else WORDS.get(first, "randomise"), n
                break
        run = er.decide(rule, data)
        assert (run.decision, run.n, run.unused) == (*expected, len(data) - expected[1])


def random_stages(random):
    pool = [-2, -1, Fraction(-1, 2), 0, Fraction(1, 3), 1, 2, 3, 1000]
    outcomes = random.sample(pool, random.choice([1, 2, 2, 3]))
    law = er.finite(random_masses(random, len(outcomes)), outcomes=outcomes)
    if random.random() < 0.15:
        law = random_law(random, 2, markov=1)
    looks = sorted(random.sample(range(1, 6), random.randint(1, 3)))
    on = random.choice(["total", "z", "abs_z"])
    pairs = [sorted(Fraction(x, 2) for x in random.sample(range(-4, 8), 2)) for _ in looks]
    accept, reject = (
        [random.choice([b, b, None]) for b in side] for side in zip(*pairs, strict=True)
    )

    def chance(path):
        total, look = sum(path), looks.index(len(path))
        # x*abs(x) rises with x, and takes the square root out of z.
        scale, power = (1, lambda x: x) if on == "total" else (len(path), lambda x: x * abs(x))
        value = Fraction(power(abs(total) if on == "abs_z" else total), scale)
        if accept[look] is not None and value <= power(accept[look]):
            return 1
        return 0 if reject[look] is not None and value >= power(reject[look]) else None

    return er.staged(looks, accept, reject, on=on), law, looks, chance


@pytest.mark.parametrize("seed", range(6))
def test_staged_agrees_with_enumeration(seed):
    random = Random(seed)
    for _ in range(30):
        rule, law, looks, chance = random_stages(random)
        expected = enumerated(looks, chance, law)
        assert fields(er.operating(rule, law), expected) == expected, (rule, law)
        data = random.choices(law.outcomes, k=looks[-1])
        stops = [(WORDS[c], n) for n in looks if (c := chance(data[:n])) is not None]
        run = er.decide(rule, data)
        assert (run.decision, run.n) == [*stops, ("undecided", looks[-1])][0]


def test_a_long_gap_is_crossed_at_once():
    tail = sum(math.comb(60, k) * 2 ** (60 - k) for k in range(25, 61)) / Fraction(3**60)
    third = Fraction(1, 3)
    assert er.operating(er.staged([20, 60], reject=[None, 25]), er.Bernoulli(third)).reject == tail
    assert (
        er.operating(er.staged([10, 30], reject=[None, 25]), er.Binomial(2, third)).reject == tail
    )


def test_binomial_observations_are_groups_of_bernoulli_ones():
    single = er.sprt(
        er.problem(er.Bernoulli(0.3), er.Bernoulli(0.5)), eps=0.1, horizon=200, group=5
    )
    grouped = er.sprt(er.problem(er.Binomial(5, 0.3), er.Binomial(5, 0.5)), eps=0.1, horizon=40)
    assert (single.error1, single.error2) == (grouped.error1, grouped.error2)


@pytest.mark.parametrize("nudge", [0, Fraction(1, 10**80), -Fraction(1, 10**80)])
def test_ties_and_near_ties_are_exact(nudge):
    f1, f2 = AKAIKE.laws
    options = {"lower": Fraction(3, 10) + nudge, "upper": Fraction(72, 25) + nudge, "horizon": 5}
    looks, chance = ratio_rule(f1, f2, **options, group=1, start=1, final="ratio")
    assert er.sprt(AKAIKE, **options).error1 == enumerated(looks, chance, f1)["reject"]


def test_irrational_thresholds():
    problem = er.problem(er.Bernoulli("2/3"), er.Bernoulli("1/3"))

    def errors(lower, upper):
        rule = er.sprt(problem, lower, upper, horizon=9)
        return rule.error1, rule.error2

    assert errors(er.exp(-2), er.sqrt(17)) == errors(Fraction(1, 8), 8)
    assert errors(1 / er.sqrt(2) ** 4, er.sqrt(2) * er.sqrt(8)) == errors(Fraction(1, 4), 4)


def test_irrational_masses_meet_a_tie():
    p = er.sqrt(2) - 1  # the ratios are sqrt(2) and its inverse
    rule = er.sprt(er.problem(er.Bernoulli(p), er.Bernoulli(1 - p)), eps=0.5, horizon=2, final=None)
    assert is_near(rule.error1 - p * p, 0, 20)
    assert er.operating(rule, er.Bernoulli(0.5)).undecided == Fraction(1, 2)


@pytest.mark.parametrize(
    ("rule", "family"),
    [
        ("staged([3, 20], accept=[0, 6], reject=[3, 8])", er.Bernoulli),
        ("staged([2, 4], accept=[0, 3], reject=[4, 5])", lambda p: er.Binomial(2, p)),
        ("sprt(problem(Bernoulli(0.2), Bernoulli(0.6)), eps=0.2, horizon=9)", er.Bernoulli),
        (
            "sprt(problem(Bernoulli(0), Bernoulli(0.6)), eps=0.1, horizon=5)",
            lambda p: er.Bernoulli(p**2 / 2),
        ),
        ("optimal_sequential(problem(Bernoulli(0.2), Bernoulli(0.6)), 0.5, 0.02, 6)", er.Bernoulli),
    ],
)
def test_a_free_parameter_gives_the_polynomial(rule, family):
    p = er.parameter("p", low=0, high=1)
    rule = value(rule)
    free = er.operating(rule, family(p))
    for point in (Fraction(0), Fraction(2, 7), Fraction(1)):
        fixed = er.operating(rule, family(point))
        for name in ("accept", "reject", "undecided", "mean_n", "var_n"):
            found = substitute(term_of(getattr(free, name)), {p.term.data: point})
            assert found == getattr(fixed, name)


def test_a_power_function_is_proved_and_a_near_one_refuted():
    accept = "operating(staged([10], accept=[2], reject=[3]), Bernoulli(p)).accept"
    claim = f"for all 0 < p < 1: {accept} = (1 - p)^8*(%d*p^2 + 8*p + 1)"
    assert [verdict(claim % c).verdict for c in (36, 35)] == ["proved", "refuted"]


def test_outcomes_are_aligned_by_name():
    problem = er.problem({"bad": 0.1, "good": 0.9}, {"good": 0.6, "bad": 0.4})
    rule = er.sprt(problem, eps=0.2, horizon=10)
    assert er.operating(rule, {"good": 0.9, "bad": 0.1}).reject == rule.error1
    assert er.operating(rule, {"bad": 1}).reject_by_look[:2] == [0, 1]
    assert repr(er.decide(rule, ["bad", "bad", "good"])).startswith("decide F2 after 2")


def test_published_designs():
    east = er.operating(er.staged([50, 100], reject=[13, 17]), er.Bernoulli(0.2))
    assert is_near(east.reject_by_look[1], "0.6221024", 7)  # the tests of R's gsDesign
    simon = er.staged([13, 43], accept=[3, 12], reject=[None, 13])  # Simon (1989)
    assert is_near(er.operating(simon, er.Bernoulli(0.4)).reject, "0.8002144", 7)


def test_a_lattice_is_found_where_its_step_is_too_long_to_factor():
    p, q = 2**61 - 1, 2**89 - 1
    one = er.counts([p**3 * q, q**2, 0])
    other = er.counts([q**2, p**3 * q, 0])
    rule = er.sprt(er.problem(one, other), eps=Fraction(q, p**3) ** 2)
    assert rule.error1 == Fraction(q**2, q**2 + p**6)
