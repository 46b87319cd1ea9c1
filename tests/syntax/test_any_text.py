"""Any text gives verdicts or a placed message."""

import random
import re

from exactrisk.exact.budget import time_limit
from exactrisk.exact.errors import InputError
from tests.support import verdicts

SAMPLE = """\
let A = problem([0.2, 0.2, 0.6], [0.1, 0.4, 0.5])
let h(p) = bayes(A, p).risk
claim "a" expect false: minimax(A, rules="ratio").risk ~ 0.4182
claim: risks(A, {f1 >= 2*f2} or {3}) = [1/5, 3/5] and not 1 < 2 <= inf
claim: for all integer 1 <= k <= 3: exp(-k/8) > sqrt(k)^-2
claim: smallest n with max(n, 2) >= len([1, 2, 3]) is 3
claim: is_optimal(neyman_pearson(A, size=0.1), rule([1, 2, [1/2, 1/2]]))
table "T":
  p   | h(p)    | choose(4, 2)
  0.1 | !0.0691 | 6
"""
TOKEN = re.compile(r'"[^"]*"|[\w.]+|\s+|.')
STRANGERS = [
    "",
    "none",
    "inf",
    "-1",
    "0",
    '"',
    '"a"',
    "[]",
    "{}",
    "²",
    "\0",
    "\t",
    "true",
    "A",
    "x",
]


def mutated(rng):
    lines = SAMPLE.splitlines(keepends=True)
    body = rng.choice([*lines[2:7], "".join(lines[7:])])
    tokens, pool = TOKEN.findall(body), TOKEN.findall(SAMPLE)
    for _ in range(rng.randint(1, 2)):
        tokens[rng.randrange(len(tokens))] = rng.choice(rng.choice([pool, STRANGERS]))
    return "".join(lines[:2] + tokens)


def test_mutated_files():
    rng, outcomes = random.Random(3), set()
    for _ in range(1500):
        text = mutated(rng)
        try:
            with time_limit(1):
                outcomes.update(each.verdict for each in verdicts(text))
        except InputError as error:
            assert 1 <= error.place.line <= text.count("\n") + 1, text
            outcomes.add("error")
    assert outcomes >= {"proved", "refuted", "error"}
