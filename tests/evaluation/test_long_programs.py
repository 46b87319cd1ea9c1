import random

import pytest

from exactrisk.exact.errors import InputError
from tests.support import value, verdict, verdicts


def chain(first, length=3000):
    return f"let a0 = {first}\n" + "".join(f"let a{k + 1} = a{k} + 1\n" for k in range(length))


def test_a_chain_of_lets_may_be_long():
    assert verdict("a3000 = 3001", chain("1")).verdict == "proved"
    assert verdict("a3000 = 3000", chain("1")).verdict == "refuted"


def test_a_long_chain_keeps_the_basis_and_the_fault_of_its_first_link():
    assert verdict("a100 = 103", chain("floor(pi)", 100)).basis == "enclosure"
    with pytest.raises(InputError, match=r":1:10: division by zero"):
        verdict("a3000 = 1", chain("1/0"))


def test_a_long_list_reads_as_its_entries_do():
    draw = random.Random(0)
    forms = ["{}", "-{}", "{}.0{}", "{}/{}", "-{}/{}"]
    entries = [
        draw.choice(forms).format(draw.randint(0, 99), draw.randint(1, 9)) for _ in range(60)
    ]
    for ending in ("", ", ", " ", ", 1/2^2", ", 2/3/4"):
        text = ", ".join(entries) + ending
        assert value(f"[{text}]") == [value(each) for each in text.split(",") if each.strip()]


def test_rounding_of_a_rational_includes_both_ends():
    holds = [verdict(f"{x} ~ -0.12").verdict for x in ("-0.125", "-0.115", "-0.12501", "-0.11499")]
    assert holds == ["proved", "proved", "refuted", "refuted"]


def test_a_theorem_may_use_a_long_chain():
    theorem = 'theorem "long":\n  given real b\n  show b^2 + a3000 > 3000\n'
    assert verdicts(chain("1") + theorem)[0].verdict == "proved"
