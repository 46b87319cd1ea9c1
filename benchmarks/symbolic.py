"""Claims about every value in a range, and exact comparisons of irrational numbers."""

import random
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

from benchmarks.timing import Job, Timed
from exactrisk.claims.builtins import parse
from exactrisk.claims.judge import Judge
from exactrisk.inequalities.decision import decide, regions_of
from exactrisk.inequalities.replay.statements import RangeArgument
from exactrisk.inequalities.saved import following, from_saved
from exactrisk.numbers.number import apply

SECONDS = 5

LETS = """
let Shift(d) = problem(Normal(0, 1), Normal(d, 1))
let h(p) = bayes(problem(Normal(1, 1), Normal(-1, 1)), p).risk
"""

CLAIMS = {
    "a normal tail against the affinity": "for all d > 0: Phi(-d/2) < affinity(Shift(d))",
    "a bound for every d and n": "for all d >= 1, integer n >= 56: affinity(Shift(d))^n <= 0.001",
    "the binary channel": "for all 0 < a < 1/2, 0 < b < 1/2: "
    "minimax(problem([1 - a, a], [b, 1 - b])).risk = max(a, b)/(1 + abs(a - b))",
    "h is concave": "for all 0 < p < 1: diff(h(p), p, order=2) < 0",
    "h is greatest at 1/2": "for all 0 < p < 1, p != 1/2: h(p) < Phi(-1)",
    "Hoeffding's lemma": "for all 0 <= p <= 1, t: log(1 - p + p*exp(t)) <= p*t + t^2/8",
    "a power function": "for all 0 < p < 1: "
    "operating(staged([10], accept=[2], reject=[3]), Bernoulli(p)).accept "
    "= (1 - p)^8*(36*p^2 + 8*p + 1)",
}


def check(text):
    regions_of.cache_clear()  # or each round after the first would only look things up
    judge = Judge(parse("benchmark", text))
    for index in range(len(judge.tasks)):
        if (verdict := judge.verdict(index, set())) and not verdict.as_expected:
            raise AssertionError(f"line {verdict.line} is {verdict.verdict}: {verdict.detail}")


def compare_square_roots(count):
    rng = random.Random(0)
    pairs = [[Fraction(rng.getrandbits(100)) for _ in "ab"] for _ in range(count)]
    joined = sum(apply("sqrt", a * b) for a, b in pairs)
    if joined != sum(apply("sqrt", a) * apply("sqrt", b) for a, b in pairs):
        raise AssertionError("two equal sums were told apart")


INEQUALITIES = (Path(__file__).parents[1] / "proofs" / "inequalities.claims").read_text("utf-8")


@cache
def textbook_proofs():
    """For each true inequality, what the search was asked, and the proof as it is saved."""
    found, replayed = [], RangeArgument.replayed

    def recorded(*args):
        argued = replayed(*args)
        found.extend((argued.questions[0], p.obligations, p.saved()) for p in argued.proofs)
        return argued

    with patch.object(RangeArgument, "replayed", recorded):
        check(INEQUALITIES)
    return found


def check_saved():
    with following([saved for *_, saved in textbook_proofs()]):
        return [bool(from_saved(obligations)) for _, obligations, _ in textbook_proofs()]


def search_again():
    regions_of.cache_clear()
    return [decide(*question).holds for question, *_ in textbook_proofs()]


JOBS = [
    Job(
        "checking the textbook inequalities",
        check_saved,
        search_again,
        "their search",
        1,
        prepare=textbook_proofs,
    ),
    *(Timed(name, partial(check, f"{LETS}claim: {c}"), SECONDS) for name, c in CLAIMS.items()),
    Timed("the textbook inequalities, true and false", partial(check, INEQUALITIES), 4 * SECONDS),
    Timed("equal sums of 2,000 square roots", partial(compare_square_roots, 2_000), SECONDS),
]
