"""A wrong step cannot be rendered, and one that cannot be proved is not."""

from dataclasses import replace
from fractions import Fraction

import pytest

import exactrisk as er
from exactrisk.exact.errors import Inconsistent
from exactrisk.explain.derivations.assembly import checked
from exactrisk.explain.derivations.parameters import Parameters
from exactrisk.explain.derivations.subjects import Subject
from exactrisk.explain.derivations.writers import steps_to
from exactrisk.explain.derivations.writers.regions import described
from exactrisk.explain.steps import (
    Calculation,
    Conclusion,
    Definition,
    Entry,
    Inference,
    Listing,
    NamedSet,
    Remark,
    Section,
)
from exactrisk.render.text import text_lines
from tests.explain.derivations.kinds import words
from tests.support import verdicts

AKAIKE = er.problem([0.2, 0.2, 0.6], [0.1, 0.4, 0.5])
SHIFT = er.problem(er.Normal(1, 1), er.Normal(-1, 1))
COINS = er.problem(er.Bernoulli(0.3), er.Bernoulli(0.7), n=30)
TINY = Fraction(1, 10**9)


def done(*steps):
    ending = Conclusion("It is", "1 + 1", 2)
    return checked(Subject(Parameters([], []), [[Section("Title"), *steps, ending]]))


@pytest.mark.parametrize(
    ("result", "changes"),
    [
        (er.minimax(AKAIKE), {"risk": Fraction(23, 55) + TINY}),
        (er.minimax(AKAIKE), {"risks": [Fraction(23, 55), Fraction(2, 5)]}),
        (er.minimax(AKAIKE), {"prior": [Fraction(1, 2), Fraction(1, 2)]}),
        (er.minimax(AKAIKE, "deterministic"), {"rule": er.minimax(AKAIKE, "ratio").rule}),
        (er.minimax(COINS, "deterministic"), {"rule": er.bayes(COINS, 0.9).rule}),
        (er.bayes(SHIFT, 0.2), {"risk": er.bayes(SHIFT, 0.2).risk + TINY}),
        (er.bayes(SHIFT, 0.2), {"rule": er.bayes(SHIFT, 0.3).rule}),
        (er.neyman_pearson(COINS, 0.05), {"power": Fraction(1)}),
        (er.optimal_sequential(replace(COINS, n=1), 0.5, 0.02, 4), {"risk": Fraction(1, 4)}),
    ],
)
def test_a_tampered_result_has_no_derivation(result, changes):
    assert er.derive(result).omitted == []
    with pytest.raises(Inconsistent, match="is false"):
        er.derive(replace(result, **changes))


def with_nine(entry):
    if entry.place is None:
        return replace(entry, value=Fraction(9))
    return replace(entry, value=[9 if i == entry.place else x for i, x in enumerate(entry.value)])


def spoilt(step):
    """The step with each of its formulas and entries in turn made wrong."""
    if isinstance(step, Calculation) and not step.defines:
        for place in range(len(step.working)):
            wrong = [Fraction(9), 9] if isinstance(step.working[place], list) else Fraction(9)
            yield replace(step, working=[*step.working[:place], wrong, *step.working[place + 1 :]])
    if isinstance(step, NamedSet):
        yield replace(step, sets=[*step.sets, "{2}"])
    for i, row in enumerate(step.rows if isinstance(step, Listing) else ()):
        for j in (j for j, cell in enumerate(row) if isinstance(cell, Entry)):
            cells = [*row[:j], with_nine(row[j]), *row[j + 1 :]]
            yield replace(step, rows=[*step.rows[:i], cells, *step.rows[i + 1 :]])


def test_every_formula_and_table_entry_is_checked():
    steps = steps_to(er.minimax(AKAIKE))
    definitions, count = [], 0
    for step in steps:
        for wrong in spoilt(step):
            count += 1
            with pytest.raises(Inconsistent):
                done(*definitions, wrong)
        is_named = isinstance(step, Calculation) and (step.defines or step.means)
        if isinstance(step, Definition | NamedSet) or is_named:
            definitions.append(step)
    assert count > 60


@pytest.mark.parametrize(
    "step",
    [
        Remark("So it is.", ["1 > 2"]),
        Inference("So", ["1 < 2", "x^2 > 0"], over=["x"]),
        Listing("Labels.", ["a"], [["yes"]], ["1 = 2"]),
        described("The rule is to", er.minimax(AKAIKE).rule, ["1 = 2"]),
    ],
)
def test_words_need_their_backing(step):
    with pytest.raises(Inconsistent):
        done(step)


def test_what_cannot_be_proved_is_left_out_and_counted():
    past_a_limit = "9^9^9/9^9^9"
    result = done(Calculation("It is", "2 - 1", [past_a_limit, 1]))
    text = "\n".join(text_lines(result.document))
    assert "2 - 1 = 1\n" in text
    assert past_a_limit not in text
    assert "Left out, for want of a proof: 1 relation." in text
    assert len(result.omitted) == 1
    assert all(each.verdict == "proved" for each in verdicts(result.claims))


@pytest.mark.parametrize("name", ["pi1", "S", "P", "d", "result"])
def test_a_parameter_may_have_a_name_that_the_steps_use(name):
    expression = f"bayes(problem(Bernoulli({name}), Bernoulli(1/2)), 1/2).risk"
    derivation = er.derive(expression, assume=f"0 < {name} < 1/2")
    assert derivation.omitted == []
    assert f"Bernoulli({name})" in words(derivation)


def test_assumptions_of_any_form_reach_the_claims():
    derivation = er.derive(
        "affinity(problem([p, q, 1 - p - q], [q, p, 1 - p - q]))",
        assume=["p > 0, q > 0", "p + q < 1"],
    )
    assert derivation.omitted == []
    assert all(each.verdict == "proved" for each in verdicts(derivation.claims()))
