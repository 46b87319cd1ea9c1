"""The claims files that ship, and the pages of the manual that are made from other files."""

import re
from functools import cache
from pathlib import Path

import pytest

import exactrisk as er
from docs.make_reference import page

ROOT = Path(__file__).parents[1]


@cache
def verdicts_of(name):
    return er.check(ROOT / "proofs" / name, jobs=1)


@pytest.mark.parametrize("name", sorted(path.name for path in ROOT.glob("proofs/*.claims")))
def test_every_claim_that_ships_comes_out_as_expected(name):
    assert [claim for claim in verdicts_of(name) if not claim.as_expected] == []


def test_the_classics_have_certificates_and_each_inequality_a_false_neighbour():
    assert sum(claim.basis == "certificate" for claim in verdicts_of("classics.claims")) >= 20
    found = [claim.verdict for claim in verdicts_of("inequalities.claims")]
    assert found.count("proved") == found.count("refuted") >= 40


def test_the_page_on_the_papers_gives_the_verdicts_of_their_claims():
    text = (ROOT / "docs/papers.md").read_text(encoding="utf-8")
    claims = [*verdicts_of("matusita.claims"), *verdicts_of("sandved.claims")]
    rows = re.findall(r"\| (proved|refuted|instances) \| `(.*?)` \|", text)
    assert len(rows) == text.count(" | `")
    for word, label in rows:
        found = {claim.verdict for claim in claims if claim.label.startswith(label)}
        assert word.replace("instances", "proved") in found, label


def test_the_reference_is_that_of_the_docstrings():
    assert (ROOT / "docs/reference.md").read_text(encoding="utf-8") == page()


def test_every_link_in_the_manual_leads_to_a_file():
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\(([\w./-]+\.\w+)[#)]", path.read_text(encoding="utf-8")):
            assert (path.parent / target).exists(), (path.name, target)
