"""Checking claims in the test's own process."""

import sys
from textwrap import dedent

from exactrisk.claims.builtins import evaluator_for, parse
from exactrisk.claims.judge import Judge

sys.setrecursionlimit(10_000)  # as in a worker process


def verdicts(text):
    judge = Judge(parse("test.claims", dedent(text)))
    found, proved = [], set()
    for index in range(len(judge.tasks)):
        if verdict := judge.verdict(index, proved):
            found.append(verdict)
            if verdict.verdict == "proved":
                proved.add(index)
    return found


def verdict(statement, lets=""):
    return verdicts(f"{dedent(lets)}\nclaim: {statement}")[-1]


def value(text):
    program = parse("test.claims", f"let it = {text}")
    return evaluator_for(program).value(program.items[0].name, {})
