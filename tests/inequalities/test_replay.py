"""What gets a certificate, and that a faulty search proves nothing false."""

import json
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from random import Random

import pytest

from exactrisk.algebra import identities, rewrites
from exactrisk.algebra.polynomials import constant
from exactrisk.calculus import axis, charts
from exactrisk.claims.builtins import parse
from exactrisk.claims.certificates import verified
from exactrisk.claims.judge import Judge
from exactrisk.exact.budget import time_limit
from exactrisk.exact.errors import OutOfTime
from exactrisk.inequalities import decision, elimination, line, region, search, witnesses
from exactrisk.kernel.check import Rejected
from exactrisk.kernel.signs import NOT_NEGATIVE, POSITIVE
from exactrisk.terms.term import node
from tests.support import verdict, verdicts

SAMPLES = sorted((Path(__file__).parents[1] / "claims" / "certificates").glob("range_*.json"))

CERTIFIED = [
    "x > 1: log(x) < (x - 1)/sqrt(x)",
    "x > 0: atan(x) + atan(1/x) = pi/2",
    "x >= 0: sin(x) >= x - x^3/6",
    "0 < x < pi/2: tan(x) > x",
    "x: sin(2*x) = 2*sin(x)*cos(x)",
    "x, y: abs(abs(x) - abs(y)) <= abs(x - y)",
    "x: log(1 + exp(x)) >= max(0, x)",
    "0 <= x <= 3: (2*x)^tanh(x) <= exp(x)",
    "a >= 0, b >= 0: (sqrt(a) - sqrt(b))^2 <= abs(a - b)",
    "x > 0: gamma(x + 1) = x*gamma(x)",
    "x > 0: digamma(x) < log(x)",
    "integer n >= 5: 2^n > n^2",
    "integer n: n^2 >= n",
    "x >= -1, integer n >= 0: (1 + x)^n >= 1 + n*x",
    "x > 0, a > 0: log(x) <= (x^a - 1)/a",
    "-1 <= x <= 1, t: exp(t*x) <= (1 + x)/2*exp(t) + (1 - x)/2*exp(-t)",
    "x: x^3 - x - 1 <= 0 or x > 1.3",
    "x: x < 0 or x^2 != 2 or x > 1",
    "x > 0, y > 0: log(x) >= log(y) or x < y",
    "x, y: Phi(x) >= Phi(y) or x < y",
    "0 <= x <= 1, 0 <= y <= 1: exp(x*y) + atan(x - y) > 0.1",
    "x > 0: x < -1 or x > 2 or exp(x) < 8",
    "integer 1 <= n <= 3, x > 0: x^n >= 1 + n*(x - 1)",
]


def saved(text):
    judge = Judge(parse("test.claims", text), saves_proofs=True)
    return judge.verdict(len(judge.tasks) - 1).certificate


@pytest.mark.parametrize("claim", CERTIFIED)
def test_a_proof_is_replayed_saved_and_verified(claim, monkeypatch):
    proof = saved(f"claim: for all {claim}")
    monkeypatch.setattr(search, "_findings", None)
    assert verified(proof).basis == "certificate"


def test_a_theorem_about_reals_has_a_certificate():
    text = "theorem:\n  given real a\n  assume log(a) > 0, a > 0\n  show a*log(a) > a - 1"
    proof = saved(text)
    assert verified(proof).basis == "certificate"
    with pytest.raises(Rejected):
        verified(proof.replace("a - 1\\n", "a\\n"))


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_certificates_that_were_saved_earlier_verify(path):
    assert verified(path.read_text()).basis == "certificate"


def test_a_claim_with_a_solver_keeps_the_solvers_basis():
    risk = "bayes(problem([0.2, 0.8], [0.5, 0.5]), p).risk"
    found = verdict(f"for all 0 < p < 1: {risk} < exp(p) - 1")
    assert (found.verdict, found.basis) == ("proved", "exact")


@pytest.mark.parametrize(
    "claim",
    [
        "x > 0: x > 0 and sqrt(2)*sqrt(3) = sqrt(6)",
        "x > 0: x*sign(sqrt(2)*sqrt(3) - sqrt(6)) = 0",
        "x > 0: (exp(x) - x)*inf > 0",
        "x > 0: len({1, 2})*x > 0",
        "integer 0 <= n <= 2, 0 < x < n: x < 2",
    ],
)
def test_a_step_that_no_certificate_shows_changes_the_basis(claim):
    found = verdict(f"for all {claim}")
    assert (found.verdict, found.basis) == ("proved", "exact")


@pytest.mark.parametrize("statement", ["1 + 1 = 2", "(for all x > 0: x > 0) and pi > 3"])
def test_a_certificate_holds_no_claim_that_its_proofs_do_not_show(statement):
    data = json.loads(saved("claim: for all x > 0: x > 0"))
    with pytest.raises(Rejected, match="more than its proofs"):
        verified(json.dumps({**data, "statement": f"claim: {statement}"}))


@pytest.mark.parametrize("value", [["sub"], ["sqrt", "-1"], ["cases", "1", "1"], ["rot", "1"]])
def test_the_saved_example_must_be_a_number(value):
    data = json.loads(saved("claim: for all x >= 0: x + 1 > 0"))
    [proof] = data["proofs"]
    proof["example"]["x"] = len(proof["terms"])
    proof["terms"].append(value)
    with pytest.raises(Rejected):
        verified(json.dumps(data))


def test_a_proof_is_not_rejected_for_lack_of_time():
    proof = saved("claim: for all x > 0: log(x) <= x - 1")
    with pytest.raises(OutOfTime), time_limit(0):
        verified(proof)


@pytest.mark.parametrize(
    "claim",
    [
        "x > -1, x != 0: factorial(x) = x*factorial(x - 1)",  # its domain needs a floor
        "1 < b < 3: bayes(problem(Poisson(1), Poisson(b)), 1/2).risk > -1 or floor(b) > 0",
        "x < 0: exp(x*x) + atanh(tanh(x)) > 1/x",  # a ball far out says nothing
    ],
)
def test_a_rule_that_is_lacking_is_no_refusal(claim):
    found = verdict(f"for all {claim}")
    assert (found.verdict, found.basis) == ("proved", "algebra")


def test_a_method_without_a_rule_stays_algebra_and_is_named():
    found = verdict("for all x: sin(x) + cos(x) <= sqrt(2)")
    assert (found.basis, found.detail.endswith("since it uses periodicity")) == ("algebra", True)


@pytest.mark.parametrize(
    ("old", "new"),
    [("x > 0:", "x >= 0:"), ("x > 0:", "x > 2, x < 1:"), ("<=", "<"), ("(x, 1)", "(x, 1/(x - 1))")],
)
def test_a_certificate_proves_no_other_statement(old, new):
    proof = saved("let first(a, b) = a\nclaim: for all x > 0: log(first(x, 1)) <= x - 1")
    data = json.loads(proof)
    assert old in data["statement"]
    with pytest.raises(Rejected):
        verified(json.dumps({**data, "statement": data["statement"].replace(old, new)}))


def test_damage_to_a_certificate_never_makes_it_prove_a_false_claim():
    data = json.loads(saved("claim: for all x > 0: log(x) <= x - 1"))
    data["statement"] = data["statement"].replace("<=", "<")
    text, random = json.dumps(data).replace('"<="', '"<"'), Random(0)
    for _ in range(60):
        copy = json.loads(text)
        [proof] = copy["proofs"]
        row = random.choice(proof[random.choice(["terms", "steps"])])
        while isinstance(row[place := random.randrange(len(row))], list) and row[place]:
            row = row[place]
        row[place] = random.choice([0, 1, 3, -1, "0", "inf", [], None, "read", 2.5, True])
        with pytest.raises(Rejected):
            verified(json.dumps(copy))


def _atan_is_inverted_at_zero(patch):
    holds = identities._holds

    def at_zero_too(condition, algebra):
        return holds(node(">=", *condition.args) if condition.op == ">" else condition, algebra)

    patch(identities, "_holds", at_zero_too)


def _every_atom_is_positive(patch):
    patch(rewrites.Algebra, "_atom_signs", lambda *_: POSITIVE)


def _a_logarithm_loses_a_constant(patch):
    patch(rewrites.Algebra, "_log", lambda *_: constant(0))


def _every_limit_is_zero(patch):
    patch(axis.Axis, "limit", lambda *_: Fraction(0))


def _zeros_are_not_points(patch):
    cells = line.Line._cells_within
    patch(line.Line, "_cells_within", lambda *a: (c for c in cells(*a) if not c.is_point))


def _a_crossing_is_overlooked(patch):
    patch(charts.Charter, "_by_rolle", lambda self, f: self._throughout(self._sign_inside(f)))


def _a_closed_end_is_open(patch):
    patch(region.Bound, "is_open", property(lambda _: True))


def _a_case_is_forgotten(patch):
    pieces = search.pieces
    patch(search, "pieces", lambda *args: (found := pieces(*args)) and found[:1])


def _a_weak_rise_is_strict(patch):
    from_one_end = elimination.Elimination._from_one_end

    def faulty(self, *args):
        wanted, self._wanted = self._wanted, NOT_NEGATIVE
        found = [replace(each, signs=wanted) for each in from_one_end(self, *args)]
        self._wanted = wanted
        return found

    patch(elimination.Elimination, "_from_one_end", faulty)


@pytest.mark.parametrize(
    ("plant", "claim"),
    [
        (_atan_is_inverted_at_zero, "x > 0: x^2 != 2 or atan((x^2 - 2)/sqrt(2)) > 1"),
        (_every_atom_is_positive, "x: sqrt(x^2) = x"),
        (_a_logarithm_loses_a_constant, "x > 0: log(2*x) = log(x)"),
        (_every_limit_is_zero, "x > 1: exp(x) - x > 2"),
        (_zeros_are_not_points, "x > 0: log(x) < x - 1"),
        (_a_crossing_is_overlooked, "x > 0: exp(x) > 1 + 1.001*x"),
        (_a_closed_end_is_open, "x >= 0: exp(x) > 1 + x"),
        (_a_closed_end_is_open, "x >= 0: diff(exp(x), x) > 1 + x"),
        (_a_case_is_forgotten, "x: abs(x) = x"),
        (_a_weak_rise_is_strict, "x >= 0, y >= 0: exp(x*y) > 1 + x*y"),
    ],
)
def test_a_fault_in_the_search_proves_nothing_false(plant, claim, monkeypatch):
    """No counterexample is looked for, and no sample warns, so only the checker is in the way."""
    monkeypatch.setattr(
        witnesses.Hunt, "_holds", lambda self, point: self._conditions[-1].op != "not"
    )
    for module in search, elimination:
        monkeypatch.setattr(module, "observed", lambda *_: frozenset())
    plant(monkeypatch.setattr)
    decision.regions_of.cache_clear()
    try:
        [found] = verdicts(f"claim: for all {claim}")
    finally:
        decision.regions_of.cache_clear()
    assert found.verdict == "undecided"
    assert "the checker refused its proof" in found.detail
