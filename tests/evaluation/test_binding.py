"""The x, total and densities of a set or a density are its own, whatever is called inside it."""

from fractions import Fraction as F

import pytest

import exactrisk as er
from exactrisk.evaluation.values import SampleSet
from exactrisk.exact.errors import InputError
from exactrisk.laws.outcomes import OBSERVATION
from exactrisk.terms.term import node
from tests.support import verdict, verdicts

LETS = """
    let N = problem(Normal(0, 1), Normal(1, 1))
    let A = problem([0.2, 0.2, 0.6], [0.1, 0.4, 0.5])
    let K(d) = kl(problem(Normal(0, 1), Normal(d, 1)))
    let errors(c) = sum(risks(A, {x < c}))
    let above(c) = sum(risks(A, {f1 > c}))
    let spread(s) = kl(problem(Normal(0, s), Normal(1, s)))
    let apart(m) = total_variation(problem([m, 1 - m], [1/2, 1/2]))
"""


@pytest.mark.parametrize(
    ("problem", "written", "meant"),
    [
        ("N", "{K(x) < x}", "{x^2/2 < x}"),
        ("N", "{not K(total) >= 2 or x > 5}", "{abs(x) < 2 or x > 5}"),
        ("N", "{x > 0 and spread(x) < 1/2}", "{x > 1}"),
        ("N", "{K(x) >= 0}", "{x < inf}"),
        ("A", "{K(x) < 0}", "{}"),
        ("A", "{x > 1 and errors(x) < 1}", "{2}"),
        ("A", "{errors(total) < 1}", "{2}"),
        ("A", "{above(f1) < 1}", "{1, 2}"),
        ("A", "{f1 <= 1 and bayes(A, f1).risk < 0.3}", "{1, 2}"),
        ("A", "{1 <= x <= 3 and apart(x/4) > 0}", "{1, 3}"),
        ("A", "{x > 2*sum(risks(A, {x < 2}))}", "{2, 3}"),
    ],
)
def test_a_solver_between_braces(problem, written, meant):
    claim = f"risks({problem}, {written}) = risks({problem}, {meant})"
    assert verdict(claim, LETS).verdict == "proved"


def test_a_solver_between_braces_under_a_quantifier():
    claim = "for all c > 0: risks(N, {x > 0 and K(x) < c^2/2}) = risks(N, {0 < x < c})"
    assert verdict(claim, LETS).verdict == "proved"


def test_a_solver_that_is_undefined_for_some_x_asks_for_a_guard():
    found = verdict("risks(N, {spread(x) < 1/2}) = risks(N, {abs(x) > 1})", LETS)
    assert found.verdict == "undecided"
    assert "{x > 0 and ...}" in found.detail
    with pytest.raises(InputError, match="one condition"):
        verdict("risks(A, {K(x) < 1, 2}) = [0, 1]", LETS)


def test_a_solver_inside_a_density():
    def kl(d):
        return er.kl(er.problem(er.Normal(0, 1), er.Normal(d, 1)))

    cubic = er.problem(er.density(lambda y: 6 * kl(y), 0, 1), er.Uniform(0, 1))
    assert er.risks(cubic, "x < 1/2") == [F(7, 8), F(1, 2)]
    lets = "let h(y) = 2*min(risks(problem(Uniform(0, 1), Uniform(2, 3)), {x > y}))"
    claim = "risks(problem(density(h, 0, 1), Uniform(0, 1)), {x < 1/2}) = [3/4, 1/2]"
    assert verdict(claim, lets).verdict == "proved"


@pytest.mark.parametrize("name", ["x", "total", "f1"])
def test_a_parameter_may_have_the_name_of_a_bound_variable(name):
    d = er.parameter(name, 0, 1)
    assert er.kl(er.problem(er.Normal(0, 1), er.Normal(d, 1))).at(**{name: F(1, 2)}) == F(1, 8)
    tilted = er.problem(er.density(lambda y: 1 + d * (2 * y - 1), 0, 1), er.Uniform(0, 1))
    assert er.risks(tilted, "x < 1/2")[0].at(**{name: F(1, 2)}) == F(5, 8)
    claim = f"for all {name} > 0: diff(K({name}), {name}) = {name}"
    assert verdict(claim, LETS).verdict == "proved"


def test_a_density_that_could_be_read_in_two_ways_is_undecided():
    found = verdicts("""
        theorem "functions of a density":
          given laws F1, F2
          let mass(g) = integral(g)
          let scaled(g) = g*F1({f1 > f2})
          let tail(c) = F1({f1 > c})
          have mass(f1) = 1
          have integral(scaled(f1)) <= 1
          have integral(f2*tail(f1)) = 0
          show F2({tail(f1) >= f2}) = 0
    """)
    assert [each.verdict for each in found] == ["proved", "proved", "undecided", "undecided"]
    assert all("cannot take a density" in each.detail for each in found[2:])


def test_a_set_of_an_unknown_form_is_undecided():
    with pytest.raises(er.Undecided, match="cannot be given by"):
        er.risks(er.problem([1, 0], [0, 1]), SampleSet(node("unknown", OBSERVATION, 1)))
