import pickle
import random
import re
from fractions import Fraction

import pytest

from exactrisk.exact.errors import Undefined
from exactrisk.explain.document import Chain, Display, Link, Math, Paragraph, Prose
from exactrisk.explain.notation.boxes import Fenced, Glyph, Role, Scripts, Stack
from exactrisk.explain.notation.formulas import formula_of, portable
from exactrisk.explain.notation.prose import split_prose
from exactrisk.explain.notation.trees import Notation, parsed
from exactrisk.render import fitting
from exactrisk.render.latex import latex_fragment
from exactrisk.terms.term import TRUE, Kind, Term, node, variable
from exactrisk.terms.text import term_text
from tests.render.samples import LONG_SUM, THIRD_POWER, every_block
from tests.support import value
from tests.terms.test_text import random_term, value_at

S, T, F1 = variable("S", Kind.SET), variable("T", Kind.SET), variable("f1", Kind.DENSITY)


def tex(expr):
    math = expr if isinstance(expr, Math) else Math(expr)
    return re.search(r"\\\[ (.*) \\\]", latex_fragment([Display(math)]))[1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Phi(-1)", r"\Phi(-1)"),
        ("rho^n + eps", r"\rho^n + \varepsilon"),
        ("F1(not S)", "F_1(S^c)"),
        ("F2(S - S0)", r"F_2(S \setminus S_0)"),
        ("F1(x - 1)", "F_1(x - 1)"),
        ("F3(not (S or T))", r"F_3((S \cup T)^c)"),
        ("integral(t*f1, S)", r"\int_Stf_1\,d\mu"),
        ("{f1 >= 2*f2}", r"\{f_1 \ge 2f_2\}"),
        ("p_hat*x_i/c12", r"\frac{\hat{p}x_i}{c_{12}}"),
        ("-x^2 + (-x)^2", "-x^2 + (-x)^2"),
        ("2*3*x - (y - 1)", r"2 \cdot 3x - (y - 1)"),
        ("2*(1/3)", r"2 \cdot \frac{1}{3}"),
        ("x ~ 0.050", r"x \approx 0.050"),
        ("x ~ 7.560e-23", r"x \approx 7.560 \times 10^{-23}"),
        ("minimax(A).risk", r"\mathrm{minimax}(A).\mathrm{risk}"),
        ("not (a < b or b < c)", r"\text{not }(a < b\text{ or }b < c)"),
        ("not a formula", r"\text{not a formula}"),
    ],
)
def test_text_is_written_as_a_statistician_would(text, expected):
    assert tex(text) == expected


def test_sets_in_terms_and_in_text_look_alike():
    difference = node("integral", F1, node("and", S, node("not", T)))
    assert tex(difference) == tex("F1(S - T)") == r"F_1(S \setminus T)"
    assert tex(Notation({"a", "b"}).term(parsed("not a and b"))) == r"a^c \cap b"
    assert tex(node("integral", F1, TRUE)) == r"\int f_1\,d\mu"


def test_a_long_rational_is_cut_and_its_equation_is_approximate():
    assert tex(node("=", variable("x"), 1 - THIRD_POWER)) == r"x \approx 0.99999999\ldots"
    assert tex(node("=", variable("x"), Fraction(1, 10**60))) == "x = 10^{-60}"
    links = [Link("=", Math(THIRD_POWER)), Link("=", Math("y")), Link("=", Math("z"))]
    relations = [line.right[0].text for line in fitting.display_lines(Chain(Math("x"), links), 40)]
    assert relations == ["≈", "≈", "="]


def read_back(boxes, tightly):
    """As a reader would. One reads a/bc as a/(bc), and another as (a/b)c."""
    words, factors = [], []
    for box in [*boxes, Glyph(Role.OPERATOR, "")]:
        if not isinstance(box, Glyph) or box.role in (Role.LETTER, Role.NUMBER):
            assert not (factors and getattr(box, "role", None) is Role.NUMBER)
            factors.append(factor_of(box, tightly))
        elif box.role is not Role.SPACE:
            together = "*".join(factors)
            words += [f"({together})" if tightly and factors else together, box.text]
            factors = []
    return "".join(words)


def factor_of(box, tightly):
    match box:
        case Stack(top, bottom):
            return f"(({read_back(top, tightly)})/({read_back(bottom, tightly)}))"
        case Scripts(base, (), above):
            assert isinstance(base, Glyph | Fenced)
            return f"{factor_of(base, tightly)}^({read_back(above, tightly)})"
        case Fenced("(", inner):
            return f"({read_back(inner, tightly)})"
    return "(7/5)" if box.text == "y" else box.text


def test_brackets_keep_the_meaning():
    rng, checked = random.Random(5), 0
    for _ in range(250):
        term = random_term(rng, 4)
        try:
            expected = value_at(term, Fraction(7, 5))
        except Undefined:
            continue
        for math in (Math(term), Math(term_text(term))):
            for boxes in (formula_of(math).boxes, fitting.low(math)):
                assert {value(read_back(boxes, way)) for way in (True, False)} == {expected}
        checked += 1
    assert checked > 120


@pytest.mark.parametrize("width", [10, 20, 40])
def test_lines_fit_and_lose_nothing(width):
    boxes = formula_of(Math(LONG_SUM)).boxes
    lines = fitting.lines(boxes, width)
    assert tuple(box for line in lines for box in line) == boxes
    assert all(fitting.width_of(line) <= width and line[0].text == "+" for line in lines[1:])


def test_a_chain_with_a_long_start_has_no_empty_line():
    chain = Chain(Math("F1(S) + F2(S) + F3(S)"), [Link("=", Math(LONG_SUM), "why")])
    lines = fitting.display_lines(chain, 30)
    assert all(fitting.width_of(line.right + line.remark) > 1.5 for line in lines)
    assert max(fitting.width_of(line.left + line.right) for line in lines) <= 30


def test_a_huge_term_is_cut_short_with_dots():
    shared = deep = variable("x")
    for k in range(200):
        shared, deep = shared * shared + shared, 1 / (k + deep)
    for term in (shared, deep, Term("add", [Fraction(k) for k in range(20_000)])):
        written = latex_fragment([Display(Math(term))])
        assert r"\cdots" in written
        assert len(written) < 30_000


@pytest.mark.parametrize(
    ("sentence", "formulas"),
    [
        ("F2(S - S0) is 2/5 (about 0.4), not 0.3", ["F2(S - S0)", "2/5", "0.4", "0.3"]),
        ("fails at a = 1, S = {1, 2} (so rho < 1)", ["a = 1", "S = {1, 2}", "rho < 1"]),
        ("A two-sided 0-1 loss, e.g. in 1,000 cases; so write ~ for =", []),
        ('an open ( bracket and "x^2"', []),
    ],
)
def test_prose_keeps_its_words_and_finds_its_mathematics(sentence, formulas):
    parts = split_prose(sentence)
    assert [part.expr.text for part in parts if isinstance(part, Math)] == formulas
    assert "".join(part if isinstance(part, str) else part.expr.text for part in parts) == sentence


def test_portable_blocks_hold_no_term_and_look_the_same():
    sent = pickle.dumps(portable([*every_block(), Paragraph([Prose("x is 1")])]))
    assert b"exactrisk.terms" not in sent
    assert latex_fragment(pickle.loads(sent)[:-1]) == latex_fragment(every_block())
