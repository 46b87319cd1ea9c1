from fractions import Fraction
from random import Random

from exactrisk.certificates.algebra import cancelling, reduced_by, solved
from exactrisk.certificates.search import certify
from exactrisk.kernel.certificate import Sum
from exactrisk.kernel.facts import Reason
from exactrisk.kernel.polynomial import ZERO, Constraint, Polynomial, total
from exactrisk.terms.term import node
from tests.kernel.statements import S, a, b, f1, f2, integral


def test_certify_proves_a_polynomial_inequality_and_not_its_strict_form():
    assert certify([], node("<=", 2 * a * b, a * a + b * b)) is not None
    assert certify([], node("<", 2 * a * b, a * a + b * b)) is None


def test_certify_leaves_out_the_facts_that_the_kernel_cannot_read():
    facts = [node(">", node("exp", a), 2), node(">", a, 1)]
    assert certify(facts, node(">", a * a, 1)).statement.assumptions[0].condition is facts[1]
    assert certify(facts, node(">", node("exp", a), 1)) is None


def test_certify_proves_nothing_that_may_be_undefined():
    assert certify([], node("=", a / a, 1)) is None
    assert certify([node("<", a, 0)], node("=", a / a, 1)) is not None


def test_neyman_pearson_has_the_certificate_of_the_textbook():
    best = node(">=", f1, a * f2)
    facts = [node(">", a, 0), node("<=", integral(f2, S), integral(f2, best))]
    (step,) = certify(facts, node("<=", integral(f1, S), integral(f1, best))).steps
    assert isinstance(step.step.certificate, Sum)
    reasons = [
        sorted(step.cited[factor].reason for factor in product.factors)
        for product in step.step.certificate.products
    ]
    assert sorted(reasons) == [[Reason.ASSUMPTION] * 2, [Reason.DENIAL], *[[Reason.SIDE]] * 2]


def test_the_multiples_of_the_equations_account_for_every_substitution():
    random = Random(0)

    def polynomial(unknowns):
        monomials = (random.choices(unknowns, k=random.randint(0, 3)) for _ in range(4))
        return Polynomial.of((tuple(m), Fraction(random.randint(-3, 3))) for m in monomials)

    for _ in range(50):
        substitutions = ()
        for x in range(2):
            linear = Polynomial.of([((y,), Fraction(random.randint(1, 9))) for y in range(x + 1)])
            equation = Constraint(linear + polynomial([2, 3]), "=")
            substitutions += (
                solved(equation, reduced_by(substitutions, equation.polynomial), [x]),
            )
        whole = polynomial(range(4))
        rest = whole - reduced_by(substitutions, whole)
        multiples = [q * equation.polynomial for q, equation in cancelling(substitutions, rest)]
        assert total([rest, *multiples]) == ZERO
