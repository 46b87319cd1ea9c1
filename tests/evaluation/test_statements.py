import pytest

from tests.support import verdict, verdicts

TRUE = [
    "-2^2 = -4 and 2^3^2 = 512 and 2^-1 = 0.5 and 2**3 == 8",
    "1 - 2 - 3 = -4 and 12/2/3 = 2 and 1/2*4 = 2",
    "10² = 100 and 10⁻² = 1% and −3 × 2 ≤ 3 · ½ ≠ π",
    "0.1 + 0.2 = 0.3",
    "not 1 = 2 and 1 = 1 or 1 = 2",
    "1/8 ~ 0.12 and 1/8 ~ 0.13 and -1/8 ≈ -0.12",
    "[1/3, 2/3] ~ [0.33, 0.667] and [1, 2] <= [1, 3] and [1, 2] != [1, 2, 3]",
    "Φ(-40) < 1e-349 < inf and exp(-inf) = 0 and min(inf, 2) = 2",
    "sqrt(8) = 2*sqrt(2) and sqrt(2) + sqrt(3) < sqrt(10)",
    "floor(sqrt(2)^2) = 2 and ceil(pi) = 4 and 8^(2/3) = 4 and choose(5, 2) = 10",
    "sum([1, 2, 3]) = max(1, 6) and len({1, 2, 2}) = 2 and ({1, 2} - {2}) = {1}",
    "for all integer 1 <= n <= 6, integer 0 < k < n: choose(n, k) >= n",
    "for all integer 0 < n < sqrt(10), n != 2: n = 1 or n = 3",
    "for all integer 5 >= n > 3: for all integer n <= k <= 4: k = 4",
    "smallest n with n^2 > 50 is 8",
    "for all integer 1 <= n <= 3, 1 < y < n: y > 1",
    "smallest n with n > 0 is 1",
]
FALSE = [
    "0.0504 ~ 0.0500",
    "0.1250001 ~ 0.12",
    "1 < 2 < 2",
    "not 1 = 1 or 1 = 2",
    "[1, 2] = [1, 2, 3]",
    "inf ~ 1",
    "sqrt(10^40 + 1) = 10^20",
    "exp(1e-400) <= 1",
    "for all integer 1 <= k <= 56: exp(-k/8) > 0.001",
    "smallest n with n^2 > 50 is 7",
    "smallest n with n = 3 or n = 8 is 8",
]


@pytest.mark.parametrize("statement", TRUE)
def test_true(statement):
    assert verdict(statement).verdict == "proved"


@pytest.mark.parametrize("statement", FALSE)
def test_false(statement):
    assert verdict(statement).verdict == "refuted"


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("Phi(-1) ~ 0.1586", "matches by truncation, but rounds to 0.1587"),
        ("Phi(-1) = 0.1587", "matches by rounding"),
        ("Phi(-1) ~ 0.1597", "about 0.1586553, not 0.1597; it rounds to 0.1587"),
        ("[Phi(0), 1] = [0.4, 1]", "Phi(0) is 1/2"),
        ("smallest n with n^2 > 50 is 5", "the smallest n is 8"),
        ("smallest n with n^2 > 50 is 9", "holds already at n = 8"),
        ("for all integer 0 <= k <= 9: k^2 < 30", "at k = 6: k^2 is 36"),
        ("pi = 314159265358979/10^14", "3.1415926535897932"),
    ],
)
def test_a_refutation_gives_the_true_value(statement, words):
    assert words in verdict(statement).detail


def test_scope_is_lexical():
    found = verdicts("""
        let e = 2
        let f(y) = y + e
        let e = 10
        let λ = f(1)
        claim: lambda = 3 and e = 10
        claim: for all integer 1 <= e <= 2: f(y=e) = e + 2
    """)
    assert [each.verdict for each in found] == ["proved", "proved"]


def test_a_basis_comes_back_with_a_stored_value():
    found = verdicts("""
        let whole = floor(pi)
        claim: whole = 3
        claim: whole = 3
        claim: 3 = 3
    """)
    assert [each.basis for each in found] == ["enclosure", "enclosure", "exact"]


LAWS = """
    let A = problem([0.2, 0.2, 0.6], [0.1, 0.4, 0.5])
    let Same = problem(counts([3, 1, 1, 2, 2, 2]), counts([3, 1, 1, 2, 2, 2]))
    let one = minimax(Same, rules="deterministic").rule
"""


@pytest.mark.parametrize("form", ["one = {}", "one != {}", "not one = {}", "not (one = one)"])
def test_one_optimum_of_several_refutes_nothing(form):
    found = verdict(form, LAWS)
    assert found.verdict == "undecided"
    assert "is_optimal" in found.detail


def test_a_unique_optimum_refutes_and_so_does_a_part_without_one():
    assert verdict('minimax(A, rules="deterministic").rule = {1}', LAWS).verdict == "refuted"
    assert verdict("one = {} and 1 = 2", LAWS).verdict == "refuted"
    assert verdict("one = {} or 1 = 1", LAWS).verdict == "proved"


def test_the_class_of_rules_that_a_claim_fits_is_named():
    found = verdict("best = 0.5", LAWS + "    let best = minimax(A).risk")
    assert "23/55" in found.detail
    assert found.detail.endswith('the claim holds for rules="deterministic"')
