from pathlib import Path

import pytest

import exactrisk as er

PROOFS = sorted((Path(__file__).parents[1] / "proofs").glob("*.claims"))


@pytest.mark.parametrize("path", PROOFS, ids=lambda path: path.name)
def test_every_claim_that_ships_comes_out_as_expected(path):
    assert [claim for claim in er.check(path, jobs=1) if not claim.as_expected] == []
