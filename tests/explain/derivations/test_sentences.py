"""What no claim checks: the sentences at the edge cases, and the integrals."""

import pytest

import exactrisk as er
from exactrisk.explain.derivations.blocks import StepWriter
from exactrisk.explain.derivations.subjects import of_text
from exactrisk.explain.derivations.worksheet import Worksheet
from exactrisk.explain.steps import Calculation
from exactrisk.explain.templates import call, formula
from tests.explain.derivations.kinds import AKAIKE, COINS, SHIFT, derived, words

UNEVEN = "problem(Normal(0, 2), Normal(3, 2), n=2, loss=[[0, 2], [1, 0]])"
SWAPPED = "loss=[[1, 0], [0, 2]]"

# An expression, what its derivation says, and what would be untrue or out of place in it.
SENTENCES = [
    ("sprt(problem([0.5, 0.5, 0], [0.2, 0.8, 0]), eps=0.2, horizon=2)", "5/8 never seen", "inf"),
    (f"sprt({COINS}, eps=0.1, horizon=3, start=5)", "It looks only once", "n = 5"),
    (f"sprt({COINS}, lower=1, upper=1)", "Where both hold, it decides F1", "no decision"),
    (f"sprt({COINS}, eps=0.1, horizon=3, final=none)", "no decision is nu1 = 0.63", "both hold"),
    (
        "sprt(problem(Binomial(20, 0.3), Binomial(20, 0.4)), eps=0.1, horizon=1)",
        "by its own ratio.",
        "the value before",
    ),
    (f"compare_cost(sprt({COINS}, eps=0.1, group=3, horizon=6), 1, 2, 3)", "charged", "one by one"),
    ('staged([2, 4], reject=[2.8, 1.98], on="z")', "2 never 2.8 4 never 1.98", "passes"),
    ("decide(sprt(problem([0.5, 0.5], [1, 0]), eps=0.1), [1, 2])", "2 2 inf decide F1", "both"),
    ('decide(staged([2], reject=[2], on="abs_z"), [-1, -1.5])', " 5*sqrt(2)/4 undecided", "-(-"),
    (
        f"optimal_sequential(problem(Bernoulli(0.2), Bernoulli(0.6), {SWAPPED}), 0.5, 0.01, 2)",
        "The rule stops as follows",
        "Left out",
    ),
    ("chernoff(problem(Normal(0, 1), Normal(200, 2)))", "within 0.001 of s = 0.333", "Left out"),
    ("chernoff(problem([0.5, 0.5], [1, 0]))", "within 0.001 of s = 1.", "Left out"),
    ("affinity(problem(Normal(0, 1), Normal(1, 1), n=n)) | integer n >= 1", "observe n ind", "n_0"),
    (f'compound_risk({SHIFT}, 5, 0.2, rule="known", under=1)', "that has F1 is", "The risk is"),
    (f'compound_risk({COINS}, 5, 0.2, rule="simple")', "R = r", "All deterministic rules"),
    (f'neyman_pearson({AKAIKE}, 0.3, rules="ratio")', "or nowhere", "lots"),
    ('minimax(problem(Uniform(0, 1), Uniform(0, 2)), rules="deterministic")', "divide the", "lots"),
    (f"minimax(problem([0.9, 0.1], [0.2, 0.8], {SWAPPED}))", "whatever the losses", "too coarse"),
    ("minimax(problem(Uniform(0, 2), Exponential(1)))", "S = {c <= x <= 2}", "c1"),
    ("sprt(problem(Gamma(2, 1), Gamma(2, 2)), eps=0.1, horizon=2)", "u*n + v*t", "Left out"),
    ("bayes(problem(Geometric(0.3), Geometric(1)), 0.5)", "{x >= 1}", "Left out"),
    ("bayes(problem(Cauchy(0, 1), Cauchy(0, 1), n=2), 0.5)", "always decide F1", "the first x"),
    ("bayes(problem(Normal(0, 1), Normal(0, 2), n=2), 0.5)", "That is to decide F1 when", "cut"),
    ("bayes(problem(Exponential(a), Exponential(1)), 0.5) | a > 0", "The case a > 1", "!="),
    (f"risks({COINS}, not {{}})", "The risks are [0, 1]", "false"),
    ('sample_size(problem([1, 0], [0, 1]), 0.1, by="affinity")', "rho < eps", "~"),
]


@pytest.mark.parametrize(("kind", "said", "unsaid"), SENTENCES)
def test_a_sentence_fits_its_case(kind, said, unsaid):
    assert said in words(derived(kind))
    assert unsaid not in words(derived(kind))


def test_a_parameter_with_the_name_of_a_set_is_typeset_as_a_number():
    latex = er.derive("bayes(problem(Bernoulli(S), Bernoulli(1/2)), 1/2)", assume="0 < S < 1/2")
    assert "1 - S" in latex.latex()
    assert "setminus" not in latex.latex()


def by_simpsons_rule(ends, panels=140):
    """A statement about g. An infinite end is cut off where these laws have no mass to speak of."""
    low, high = (round(max(-7, min(7, float(str(end))))) for end in ends)
    weights = [1, *[4, 2] * (panels // 2 - 1), 4, 1]
    terms = (f"{w}*g({low} + {k * (high - low)}/{panels})" for k, w in enumerate(weights))
    return f"sum([{', '.join(terms)}])*{high - low}/{3 * panels}"


@pytest.mark.parametrize(
    ("expression", "count"),
    [
        (f"compound_risk({SHIFT}, 5, 0.2)", 2),
        (
            f"compound_risk({UNEVEN}, 4, 3/4)",
            2,
        ),
        ("affinity(problem(Uniform(-1, 2), Exponential(1)))", 1),
        ("kl(problem(Uniform(1, 3), Laplace(0, 2)))", 1),
    ],
)
def test_a_displayed_integral_has_the_value_beside_it(expression, count):
    subject = of_text(expression, [])
    sheet, (steps,) = Worksheet(subject.parameters), subject.parts
    list(StepWriter(sheet).blocks(steps, 0))
    shown = [s for s in steps if isinstance(s, Calculation) and s.integral]
    assert len(shown) == count
    for step in shown:
        _, integrand, limits = step.integral.args
        low, variable, high = limits.args
        sheet.define(call("g", variable), integrand)
        assert sheet.proves(
            formula(f"abs({step.quantity} - {by_simpsons_rule([low, high])}) < 1e-4")
        )
