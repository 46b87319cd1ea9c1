"""Certificates written by hand: each way of cheating meets its own rejection."""

import re
import sys
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

from exactrisk import kernel
from exactrisk.certificates.search import prove
from exactrisk.exact.evidence import Basis
from exactrisk.kernel.certificate import (
    CaseAnalysis,
    Chord,
    FactProduct,
    ProofStep,
    Sequent,
    Split,
    StatedLine,
    Sum,
)
from exactrisk.kernel.check import Proof, Rejected, check
from exactrisk.kernel.polynomial import ONE, ZERO, Constraint, Either, unknown
from exactrisk.terms.term import node
from tests.kernel.statements import a, b, statement

x = unknown(0)
POSITIVE, NONNEGATIVE = node(">", a, 0), node(">=", a, 0)


def added(*constraints, weight=1):
    return Sum(tuple(FactProduct(Fraction(weight), (each,)) for each in constraints))


def checked(assumption, goal, certificate):
    return check(statement(assumption, goal), [ProofStep(goal, (assumption,), certificate)])


def test_a_sum_of_known_facts_that_is_zero_and_positive_is_a_proof():
    proof = checked(POSITIVE, NONNEGATIVE, added(Constraint(x, ">"), Constraint(-x, ">")))
    assert (proof.basis, proof.unused_assumptions) == (Basis.CERTIFICATE, [])


@pytest.mark.parametrize(
    ("certificate", "reason"),
    [
        (added(Constraint(x, ">="), Constraint(-x, ">=")), "no term that is known to be positive"),
        (added(Constraint(x, ">"), Constraint(-x, ">=")), "does not follow"),
        (Sum((FactProduct(Fraction(1), ()),)), "does not add up"),
        (Sum((FactProduct(Fraction(1), ()), FactProduct(Fraction(-1), ()))), "weight"),
        (Sum((FactProduct(Fraction(0), ()),)), "weight"),
        (Sum((FactProduct(Fraction(1), (), ZERO),)), "no term that is known to be positive"),
        (Sum((FactProduct(Fraction(1), (), x),), ((-x, Constraint(x, ">=")),)), "only an equation"),
        (Sum((FactProduct(Fraction(1), ()),), ((-ONE, Constraint(ONE, "=")),)), "does not follow"),
        (Sum(()), "no term"),
        (CaseAnalysis(Either(()), ()), "cover every possibility"),
        (Chord(0, (), Sum(())), "does not fit"),
    ],
)
def test_no_certificate_makes_a_nonnegative_number_positive(certificate, reason):
    with pytest.raises(Rejected, match=reason):
        checked(NONNEGATIVE, POSITIVE, certificate)


def test_what_one_branch_supposes_is_unknown_on_the_other():
    closed = added(Constraint(x, ">"), Constraint(-x, ">="))
    with pytest.raises(Rejected, match="does not follow"):
        checked(NONNEGATIVE, POSITIVE, Split(Constraint(x, ">"), closed, closed))


def test_every_case_needs_its_branch():
    either = Either(((Constraint(x, ">"),), (Constraint(-x, ">"),)))
    closed = added(Constraint(x, ">"), Constraint(-x, ">="))
    with pytest.raises(Rejected, match="cover every possibility"):
        checked(node("!=", a, 0), POSITIVE, CaseAnalysis(either, (closed,)))


def test_a_premise_must_be_assumed_or_proved_even_if_it_is_a_have_line():
    closed = added(Constraint(x, ">"), Constraint(-x, ">"))
    hoped = Sequent((), StatedLine(NONNEGATIVE), haves=(StatedLine(POSITIVE),))
    with pytest.raises(Rejected, match="neither assumed nor proved"):
        check(hoped, [ProofStep(NONNEGATIVE, (POSITIVE,), closed)])


def test_no_step_of_a_proof_can_be_left_out():
    claim = statement(POSITIVE, node(">", node("sqrt", 1 / a), 0))
    steps = [each.step for each in prove(claim).steps]
    assert [str(step.claim) for step in steps] == ["a != 0", "1/a >= 0", "sqrt(1/a) > 0"]
    for step in steps:
        with pytest.raises(Rejected, match="not proved"):
            check(claim, [other for other in steps if other is not step])


def test_an_assumption_cannot_vouch_for_its_own_side_condition():
    inverse_is_positive, nonzero = node(">", 1 / a, 0), node("!=", a, 0)
    circular = ProofStep(nonzero, (inverse_is_positive,), Sum(()))
    with pytest.raises(Rejected, match="neither assumed nor proved"):
        check(statement(inverse_is_positive, nonzero), [circular])


def test_a_side_condition_that_the_term_does_not_show_must_be_proved_too():
    proof = prove(statement(POSITIVE, NONNEGATIVE))
    stricter = replace(proof.statement, goal=StatedLine(NONNEGATIVE, needs=(node("<=", a, 1),)))
    with pytest.raises(Rejected, match="a <= 1 is needed"):
        check(stricter, [each.step for each in proof.steps])


def test_a_proof_knows_the_assumptions_that_it_did_not_use():
    proof = prove(statement(POSITIVE, node(">", b, 0), NONNEGATIVE))
    assert [str(line.condition) for line in proof.unused_assumptions] == ["b > 0"]


def test_only_the_check_makes_a_proof():
    with pytest.raises(TypeError, match="only the kernel"):
        Proof(statement(POSITIVE), (), (), object())


def test_the_kernel_imports_only_the_standard_library_flint_and_the_layers_below():
    sources = [path.read_text() for path in Path(kernel.__file__).parent.rglob("*.py")]
    lines = re.findall(
        r"^ *(?:from|import) (\w+)(?:\.(\w+))?\S*(?: import|$)", "\n".join(sources), re.M
    )
    foreign = {name for name in lines if name[0] not in sys.stdlib_module_names} - {("flint", "")}
    assert foreign == {("exactrisk", layer) for layer in ("exact", "terms", "functions", "kernel")}
