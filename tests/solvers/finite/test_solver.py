"""Every solver against brute force on the listed sample points."""

from fractions import Fraction
from itertools import chain, repeat
from random import Random

import pytest
import z3

import exactrisk as er
from exactrisk.solvers.finite import branching
from tests.solvers.finite import brute

SHAPES = [(2, 2), (2, 2), (2, 2), (3, 3), (3, 2), (2, 3), (1, 2), (2, 1), (4, 3)]


def problems(seed, count, shapes=SHAPES, most_rules=512):
    random = Random(seed)
    for _ in range(count):
        yield random, brute.random_problem(random, *random.choice(shapes), most_rules)


def check_result(result):
    """The rule, applied sample by sample, has the risks that are stated; and it can be shown."""
    assert brute.risks_of(result.problem, brute.applied(result.rule)) == result.risks
    assert result.rule == er.rule(brute.applied(result.rule))
    assert result.rule.description(in_full=True)


def check_uniqueness(result, optima):
    """`optima` maps the actions of every optimal rule to its risks."""
    if result.is_unique("rule"):
        assert len(optima) == 1
    if result.is_unique("risks"):
        assert all(risks == result.risks for risks in optima.values())


def sure_actions(rule):
    return tuple(lot.index(1) for lot in brute.applied(rule))


def test_bayes():
    for random, problem in problems(1, 150):
        prior = brute.random_law(random, len(problem.laws), 3).masses
        result = er.bayes(problem, prior)
        rules = brute.deterministic_rules(problem)
        average = {a: sum(p * r for p, r in zip(prior, rules[a], strict=True)) for a in rules}
        optima = {a: rules[a] for a in rules if average[a] == result.risk}
        assert result.risk == min(average.values())
        assert sure_actions(result.rule) == min(optima)  # ties go to the first action
        assert result.is_unique("rule") == (len(optima) == 1)
        check_result(result)
        check_uniqueness(result, optima)


@pytest.mark.parametrize("method", ["search", "enumerate"])
def test_deterministic_minimax(method):
    for _, problem in problems(2, 150):
        result = er.minimax(problem, "deterministic", method)
        rules = brute.deterministic_rules(problem)
        optima = {a: risks for a, risks in rules.items() if max(risks) == result.risk}
        assert result.risk == min(map(max, rules.values()))
        assert sure_actions(result.rule) in optima
        assert result.is_unique("rule") == (len(optima) == 1)
        assert result.is_unique("risks") == (len(set(map(tuple, optima.values()))) == 1)
        check_result(result)


def test_branch_and_bound_on_larger_weights():
    random = Random(3)
    for _ in range(25):
        laws, actions, outcomes = random.choice([(3, 3, 7), (4, 2, 11), (2, 4, 5), (5, 3, 6)])
        loss = [[random.randint(-5, 20) for _ in range(actions)] for _ in range(laws)]
        masses = [brute.random_law(random, outcomes, 1000) for _ in range(laws)]
        problem = er.problem(*masses, loss=None if laws == actions else loss)
        found = er.minimax(problem, "deterministic").risk
        assert found == er.minimax(problem, "deterministic", "enumerate").risk


def test_the_sweep_alone_offers_every_better_rule(monkeypatch):
    monkeypatch.setattr(branching, "_HEAD_START", 0)
    monkeypatch.setattr(branching._BranchAndBound, "_branched", lambda *_: repeat(None))
    for _, problem in problems(11, 50, [(3, 3), (4, 2), (2, 3)], most_rules=7000):
        found = er.minimax(problem, "deterministic").risk
        assert found == er.minimax(problem, "deterministic", "enumerate").risk


def test_ratio_minimax():
    for _, problem in problems(4, 200, [(2, 2)]):
        result, rules = er.minimax(problem, "ratio"), brute.ratio_rules(problem)
        optima = {a: risks for a, risks in rules.items() if max(risks) == result.risk}
        assert result.risk == min(map(max, rules.values()))
        assert sure_actions(result.rule) in optima
        check_result(result)
        check_uniqueness(result, optima)


def test_randomised_minimax_against_z3():
    for _, problem in problems(5, 150):
        result, rules = er.minimax(problem), brute.RandomisedRules(problem)
        value = brute.as_z3(result.risk)
        assert max(result.risks) == result.risk == er.bayes(problem, result.prior).risk
        assert not rules.allow(*(risk < value for risk in rules.risks))
        check_result(result)
        optimal = [risk <= value for risk in rules.risks]
        if result.is_unique("risks"):
            assert not rules.allow(*optimal, brute.differs(rules.risks, result.risks))
        if result.is_unique("rule"):
            own = list(chain(*brute.applied(result.rule)))
            assert not rules.allow(*optimal, brute.differs(list(chain(*rules.chances)), own))
        if result.is_unique("prior"):
            assert not has_another_prior(result)


def has_another_prior(result):
    problem = result.problem
    prior, table = z3.RealVector("q", len(problem.laws)), brute.densities(problem)
    least = z3.RealVector("m", len(table))
    bounds = [
        m
        <= z3.Sum([q * brute.as_z3(x * loss) for q, x, loss in zip(prior, f, column, strict=True)])
        for m, f in zip(least, table, strict=True)
        for column in zip(*problem.loss, strict=True)
    ]
    is_prior = [z3.Sum(prior) == 1, *(q >= 0 for q in prior)]
    is_least_favourable = z3.Sum(least) >= brute.as_z3(result.risk)
    return brute.is_possible(
        *bounds, *is_prior, is_least_favourable, brute.differs(prior, result.prior)
    )


@pytest.mark.parametrize("rules", ["ratio", "deterministic"])
def test_neyman_pearson(rules):
    for random, problem in problems(6, 150, [(2, 2)]):
        size = Fraction(random.randint(0, 12), 12)
        result = er.neyman_pearson(problem, size, rules)
        listed = brute.ratio_rules if rules == "ratio" else brute.deterministic_rules
        allowed = {a: risks for a, risks in listed(result.problem).items() if risks[0] <= size}
        optima = {a: risks for a, risks in allowed.items() if 1 - risks[1] == result.power}
        assert result.power == max(1 - risks[1] for risks in allowed.values())
        assert sure_actions(result.rule) in optima and result.size == result.risks[0]
        check_result(result)
        check_uniqueness(result, optima)


def test_randomised_neyman_pearson_against_z3():
    for random, problem in problems(7, 100, [(2, 2)]):
        size = Fraction(random.randint(0, 12), 12)
        result = er.neyman_pearson(problem, size)
        rules = brute.RandomisedRules(result.problem)
        within, miss = rules.risks[0] <= brute.as_z3(size), brute.as_z3(1 - result.power)
        assert result.size <= size and not rules.allow(within, rules.risks[1] < miss)
        check_result(result)
        own = list(chain(*brute.applied(result.rule)))
        other_rule = brute.differs(list(chain(*rules.chances)), own)
        for field, other in (
            ("rule", other_rule),
            ("size", brute.differs(rules.risks, result.risks)),
        ):
            assert result.is_unique(field) != rules.allow(within, rules.risks[1] <= miss, other)


def test_admissible():
    for random, problem in problems(8, 150):
        listed = brute.deterministic_rules(problem)
        written = er.rule([a + 1 for a in random.choice(list(listed))])
        rule = random.choice([written, written, er.minimax(problem).rule])
        own, rules = er.risks(problem, rule), brute.RandomisedRules(problem)
        no_worse = [r <= brute.as_z3(x) for r, x in zip(rules.risks, own, strict=True)]
        beaten = {
            "randomised": rules.allow(*no_worse, brute.differs(rules.risks, own)),
            "deterministic": any(brute.beats(risks, own) for risks in listed.values()),
        }
        if problem.is_two_by_two:
            beaten["ratio"] = any(brute.beats(r, own) for r in brute.ratio_rules(problem).values())
        for rule_class, is_beaten in beaten.items():
            answer = er.admissible(problem, rule, rule_class)
            assert answer.holds != is_beaten
            if is_beaten:
                assert brute.beats(brute.risks_of(problem, brute.applied(answer.witness)), own)


def test_lists_of_rules():
    for _, problem in problems(9, 80, most_rules=100):
        rules = brute.deterministic_rules(problem)
        unbeaten = {
            a: own
            for a, own in rules.items()
            if not any(brute.beats(r, own) for r in rules.values())
        }
        for found, wanted in (
            (er.all_rules(problem), rules),
            (er.admissible_rules(problem), unbeaten),
        ):
            assert len(found) == len(wanted)
            assert {sure_actions(each.rule): each.risks for each in found} == wanted
        if problem.is_two_by_two:
            marked = {sure_actions(each.rule) for each in er.all_rules(problem) if each.is_ratio}
            assert marked == brute.ratio_rules(problem).keys()


def test_a_rule_carries_over_to_other_laws():
    for random, problem in problems(10, 100, [(2, 2), (3, 3)]):
        outcomes = len(problem.laws[0].outcomes)
        makers = [random.choice([brute.random_law, brute.random_chain]) for _ in problem.laws]
        other = er.problem(*(make(random, outcomes) for make in makers), n=problem.n)
        rule = er.minimax(problem, random.choice(["deterministic", "randomised"])).rule
        assert er.risks(other, rule) == brute.risks_of(other, brute.applied(rule))


@pytest.mark.parametrize("laws, actions", [(2, 2), (3, 3), (6, 6)])
def test_equal_laws_do_not_stall_the_simplex(laws, actions):
    law = er.counts([1] * 60)
    assert er.minimax(er.problem(*[law] * laws)).risk == 1 - Fraction(1, actions)
