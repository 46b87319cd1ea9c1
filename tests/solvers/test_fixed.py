import pytest

import exactrisk as er

AKAIKE = er.problem([0.2, 0.2, 0.6], [0.1, 0.4, 0.5])
THREE = er.problem([0.5, 0.5], [0.2, 0.8], [0.1, 0.9])


def test_is_optimal():
    assert er.is_optimal(er.minimax(AKAIKE), ["5/11", "6/11"])
    assert er.is_optimal(er.minimax(AKAIKE), "5/11")
    assert not er.is_optimal(er.minimax(AKAIKE), 0.5)
    assert not er.is_optimal(er.minimax(AKAIKE), {3})
    assert er.is_optimal(er.minimax(AKAIKE, "deterministic"), "x > 2")
    tied = er.bayes(AKAIKE, "5/11")
    assert [er.is_optimal(tied, rule) for rule in ({1}, {1, 3}, {3})] == [True, True, False]
    test = er.neyman_pearson(AKAIKE, 0.5, "deterministic")
    assert [er.is_optimal(test, rule) for rule in ({3}, {1, 3}, {1})] == [True, False, False]


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: er.minimax(THREE, "ratio"), "ratio rules need two laws and two actions"),
        (lambda: er.minimax(AKAIKE, "determinstic"), "did you mean deterministic"),
        (lambda: er.minimax(AKAIKE, method="enumerate"), 'goes with rules="deterministic"'),
        (lambda: er.kl(THREE), "kl needs two laws, but this problem has 3"),
        (lambda: er.bayes(THREE, 0.5), "the prior is a list"),
        (lambda: er.risks(THREE, {1}), "a set chooses between two actions"),
        (lambda: er.problem([0.5, 0.5], er.Bernoulli(0.3)), "F1 is a bare list"),
        (lambda: er.problem([0.5, 0.5], [1]), "lists must be equally long"),
        (lambda: er.problem([1], [1], loss=[[0, 1], [1]]), "row 2 of the loss has 1 entry"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(er.InputError, match=message):
        call()


def test_too_many_rules_to_enumerate():
    with pytest.raises(er.LimitError, match=r"3\^4 samples"):
        er.minimax(er.problem(*AKAIKE.laws, n=4), "deterministic", "enumerate")
