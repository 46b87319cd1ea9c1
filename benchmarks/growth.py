"""Everyday jobs that no target names, each beside a plain peer or beside its own tenth size."""

import csv
import tempfile
from fractions import Fraction
from functools import cache, partial
from math import comb
from pathlib import Path
from random import Random

import exactrisk as er
from benchmarks.timing import Job
from exactrisk.claims.builtins import parse
from exactrisk.claims.judge import Judge

FOLDER = tempfile.TemporaryDirectory()
COINS = [0.5, 0.5], [0.499, 0.501]


def growing(name, job, size, most=25):
    """At this size, the job takes at most so many times as long as at a tenth of it."""
    ours, tenth = partial(job, size), partial(job, size // 10)
    return Job(name.format(size), ours, tenth, "a tenth of it", 1 / most, lambda a, b: a and b)


def all_proved(text):
    judge = Judge(parse("growth.claims", text))
    return all(judge.verdict(index).as_expected for index in range(len(judge.tasks)))


def small_claims(count):
    return all_proved("".join(f"claim: {k}/7 + 1/3 = {3 * k + 7}/21\n" for k in range(count)))


def chain_of_lets(count):
    lets = "".join(f"let a{k + 1} = a{k} + 1\n" for k in range(count))
    return all_proved(f"let a0 = 0\n{lets}claim: a{count} = {count}")


def table(cells):
    rows = "".join(f"  {k} | {1 / k:.8f}\n" for k in range(1, cells + 1))
    return all_proved(f"table:\n  n | 1/n\n{rows}")


def each_integer(count):
    return all_proved(f"claim: for all integer 1 <= n <= {count}: choose(n + 1, n) = n + 1")


@cache
def data_file(count):
    random, path = Random(count), Path(FOLDER.name, f"data{count}.csv")
    path.write_text("id,x\n" + "".join(f"{k},{random.gauss(0, 1):.5f}\n" for k in range(count)))
    return path


def data_by_csv(count):
    with data_file(count).open() as file:
        return [Fraction(row["x"]) for row in csv.DictReader(file)]


@cache
def law_file(count):
    path = Path(FOLDER.name, f"laws{count}.csv")
    rows = (f"{k},1/{count},{2 * k - 1}/{count**2}\n" for k in range(1, count + 1))
    path.write_text("outcome,F1,F2\n" + "".join(rows))
    return path


def laws_from_file(count):
    return er.total_variation(er.problem(law_file(count))) == Fraction(1, 4)


def long_run(count):
    return er.decide(er.sprt(er.problem(*COINS), eps=0.001), [1, 2] * (count // 2)).n == count


def harmonic(add, count):
    return add([Fraction(1, k) for k in range(1, count + 1)])


def binomial_tail(n):
    laws = er.Bernoulli("1/3"), er.Bernoulli("1/2")
    return er.risks(er.problem(*laws, n=n), f"total > {n // 3}")[0]


def binomial_tail_by_fractions(n):
    p = Fraction(1, 3)
    return sum(comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n // 3 + 1))


@cache
def weights(count):
    random = Random(count)
    return [[random.randint(1, 10**6) for _ in range(count)] for _ in range(3)]


def three_laws(count):
    return 0 < er.minimax(er.problem(*map(er.counts, weights(count)))).risk < 1


JOBS = [
    growing("{:,} small claims, in one process", small_claims, 10_000),
    growing("a chain of {:,} lets", chain_of_lets, 10_000),
    growing("a table of {:,} cells", table, 10_000),
    growing("for all over {:,} integers", each_integer, 20_000),
    growing("two laws on {:,} outcomes from a CSV file", laws_from_file, 50_000),
    growing("an SPRT run on {:,} observations", long_run, 200_000),
    growing("randomised minimax, 3 laws, {:,} outcomes", three_laws, 20_000),
    Job(
        "200,000 observations from a CSV file",
        lambda: er.read_data(data_file(200_000), "x"),
        partial(data_by_csv, 200_000),
        "csv with Fraction",
        1,
    ),
    Job(
        "the sum of 30,000 fractions",
        partial(harmonic, er.sum, 30_000),
        partial(harmonic, sum, 30_000),
        "sum of Fractions",
        1,
    ),
    Job(
        "a binomial tail, n = 3,000",
        partial(binomial_tail, 3000),
        partial(binomial_tail_by_fractions, 3000),
        "sum of Fractions",
        1,
    ),
]
