"""Documents that try every block, long formulas, and text that looks like markup."""

from fractions import Fraction

from exactrisk.explain import document as doc
from exactrisk.explain.document import Link, Math, Prose, Row
from exactrisk.terms.term import TRUE, Kind, Term, node, variable

HOSTILE = [
    r"\input{/nonexistent} \end{document} \write18{echo}",
    '<script>alert("x")</script> <img src=x> [a](b) ![c](d)',
    "100% of a_b | c & $d$ #1 ~ ^^41 {e} `f` *g* -- <<h>> ?` \\",
    "[Müller] Erdős, Čech, Łoś, Nguyễn, e\u0301, ß, α ≤ Ω",
    "松下 Колмогоров 😀 \u202e \x1b[31m \x00 \n\n \ud800",
    "W" * 150,
]
P, S, F1 = variable("p"), variable("S", Kind.SET), variable("f1", Kind.DENSITY)
LONG_SUM = Term("add", [Fraction(k, 101) * node("sqrt", Fraction(k, 7)) for k in range(1, 40)])
THIRD_POWER = Fraction(1, 3) ** 200


def every_block():
    cases = node(
        "cases", node("<=", P, Fraction(1, 2)), P / (1 + P), TRUE, node("exp", -(P**2) / 8)
    )
    steps = [
        Link("=", Math("integral(f1 - a*f2, S0) + a*F2(S0)"), "by additivity"),
        Link(">=", Math("a*F2(S0)"), Prose("since f1 >= a*f2 on S0")),
        Link("=", Math(THIRD_POWER), "put in the numbers"),
    ]
    wordy = "a reason that is far too long to stand beside a step that already fills the line " * 2
    cell = doc.Corrected(Math("0.0691"), Math("0.0701"))
    return [
        doc.Title("Every block"),
        doc.Heading("Formulas"),
        doc.Paragraph([Prose("At p = 1/3, F1(not S) is 2/5 (about 0.4), a 0-1 loss"), "."]),
        doc.Display(Math(node("=", node("integral", F1, node("not", S)), cases))),
        doc.Display(
            Math("for all 0 < p < 1, integer n >= 56: diff(h(p), p, order=2) < Phi(-1/2)^n")
        ),
        doc.Display(Math("abs(p_hat - x_bar)*choose(n, k) ~ 7.56e-23 or not (rho_star < eps)")),
        doc.Chain(Math("F1(S0)"), steps),
        doc.Chain(Math("rho"), [Link("=", Math(LONG_SUM), wordy), Link("<", Math(Fraction(1)))]),
        doc.Chain(
            Math("risk"),
            [
                Link("=", Math(term))
                for term in [node("sqrt", LONG_SUM) / (1 + LONG_SUM) ** 2, node("pow", 2, LONG_SUM)]
            ],
        ),
        doc.Items(["one", ["two: ", Math(LONG_SUM)]], numbered=True),
        doc.Heading(["Tables of ", Math("h(p, n)")], level=2),
        doc.Passage(
            [doc.Styled("Table 1", "strong"), " ", doc.Marked("refuted", "bad")],
            [
                doc.Table(
                    [Math("p"), Math("h(p)")], [Row([Math("0.1"), cell], "a note")], "a footer"
                )
            ],
            "bad",
        ),
        doc.Table(["n", *map(str, range(30))], [Row([str(k), *["0.123456"] * 30]) for k in (1, 2)]),
        doc.Table(["k", "value"], (Row([str(k), Math(Fraction(k, 7))]) for k in range(70))),
        doc.Table(
            ["rule", "risk", ""], [Row([wordy, Math(LONG_SUM), wordy]), Row(["short", wordy])]
        ),
    ]


def with_text(text):
    """The text in each place that takes a user's words."""
    outcome = Math(Term("among", [variable("x", Kind.OBSERVATION)], frozenset([text, 1])))
    return [
        doc.Heading(text),
        doc.Paragraph([text, doc.Styled(text, "faint"), Prose(text), outcome, Math(text)]),
        doc.Items([text]),
        doc.Display(outcome),
        doc.Chain(Math(variable(text)), [Link("<=", outcome, text)]),
        doc.Passage(doc.Marked(text, "open"), [doc.Paragraph([doc.Styled(text, "strong")])]),
        doc.Table([text, text], [Row([text, outcome], text), Row([text])], text),
    ]
