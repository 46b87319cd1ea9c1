"""The settings of other libraries change no result, and are the user's again afterwards."""

import decimal
import json
import subprocess
import sys

import pytest
from flint import arb, ctx

import exactrisk as er
from exactrisk.exact.balls import precision
from exactrisk.exact.evidence import Basis, Evidence
from exactrisk.readers.workbooks import _shown

SCRIPT = '''
import csv, decimal, json, random, sys, warnings
import flint, numpy
import exactrisk as er
from tests.support import verdicts

if sys.argv[1] == "odd":
    flint.ctx.prec, flint.ctx.cap, flint.ctx.threads, flint.ctx.pretty = 2, 1, 2, False
    decimal.setcontext(decimal.Context(prec=1, rounding=decimal.ROUND_UP, traps=[decimal.Inexact]))
    numpy.seterr(all="raise")
    numpy.set_printoptions(precision=1, legacy="1.13")
    sys.set_int_max_str_digits(640)

def settings():
    libraries = flint.ctx, decimal.getcontext(), numpy.geterr(), numpy.get_printoptions()
    others = csv.field_size_limit(), sys.get_int_max_str_digits(), sys.getrecursionlimit()
    return repr([libraries, others, random.getstate(), numpy.random.get_state()[1:3]])

before = settings()
R = er.problem(er.Normal(1, 1), er.Normal(-1, 1))
coins = er.problem(er.Bernoulli(0.3), er.Bernoulli(0.6), n=1000)
test = er.sprt(R, lower=0.1, upper=10, horizon=4)
values = [
    er.chernoff(er.problem([0.2, 0.2, 0.6], [0.1, 0.4, 0.5])),
    er.compound_risk(R, 100, 0.1),
    er.minimax(er.problem(er.Normal(0, 1), er.Normal(1, 2))).risk,
    er.Phi(numpy.float64(0.12345678901234)),
    er.Phi(numpy.float32(0.1234567)),
    test.error1,
]
found = [[repr(x), f"{x:.12f}", float(x)] for x in values]
found += [repr(er.decide(test, [0.5, 0.25, 0.5])), repr(er.minimax(coins))]
found += [[each.verdict, each.basis, each.detail] for each in verdicts("""
    claim: for all 0 < x < 3: exp(x) > 1 + x + x^2/3
    claim: 3^2000/7^900 = 2
    theorem "false":
      given laws F1, F2
      show affinity(problem(F1, F2)) > 1/2
""")]
assert settings() == before
print(json.dumps(found))
'''


def test_odd_settings_change_nothing_and_are_kept(request):
    def run(settings):
        command = [sys.executable, "-c", SCRIPT, settings]
        done = subprocess.run(command, capture_output=True, text=True, cwd=request.config.rootpath)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    usual = run("usual")
    assert usual[0][1].startswith("0.028421")
    assert run("odd") == usual


def test_a_workbook_shows_its_digits_in_any_decimal_context():
    with decimal.localcontext(prec=1):
        assert _shown(0.12345, "0.00%") == "12.35%"


def test_flint_has_its_settings_back_after_a_failure(monkeypatch):
    monkeypatch.setattr(ctx, "cap", 3)
    before = ctx.prec
    with pytest.raises(er.InputError), precision(500):
        er.sqrt(-1)
    assert (ctx.prec, ctx.cap) == (before, 3)


def test_a_method_that_works_with_balls_need_not_say_so():
    with Evidence() as evidence, precision(64):
        assert arb(2).sqrt() > 1
    assert evidence.basis is Basis.ENCLOSURE
