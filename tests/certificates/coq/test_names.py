import re

from exactrisk.certificates.coq.names import comment, identifiers, theorem_name
from exactrisk.terms.term import Variable


def names(*words):
    variables = [Variable(word, serial=serial) for serial, word in enumerate(words)]
    return list(identifiers(variables).values())


def test_plain_names_are_kept():
    assert names("f1", "S", "eps", "α", "λ2") == ["f1", "S", "eps", "alpha", "lambda2"]


def test_words_that_coq_or_the_proof_may_need_get_a_prime():
    assert names("fun", "R", "x", "u_1", "integral") == ["fun'", "R'", "x'", "u_1'", "integral'"]


def test_different_variables_get_different_identifiers():
    chosen = names("a", "a", "á", "名", "字", "v", "_", "_1")
    assert len(set(chosen)) == len(chosen)
    assert all(re.fullmatch(r"[A-Za-z]\w*'*", name, re.ASCII) for name in chosen)


def test_a_title_becomes_an_identifier():
    assert theorem_name("Cramér's bound, α = 0.1") == "theorem_Cramer_s_bound_alpha_0_1"


def test_no_text_can_open_or_close_anything_in_a_comment():
    for text in ['a " b', "*) Axiom no : False. (*", "(*)", "((**))", "*", "(", "a\x00\ud800"]:
        inside = comment(text).encode().decode()[2:-2]
        assert not re.search(r'"|\(\*|\*\)|\x00', inside)
