import re
import sys
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from exactrisk.exact.errors import InputError
from exactrisk.explain.document import Chain, Display, Link, Math, Paragraph, Passage
from exactrisk.render import pdf
from exactrisk.render.characters import escaped, shown
from exactrisk.render.formats import writer
from exactrisk.render.html import html_page
from exactrisk.render.latex import PACKAGES, latex_fragment
from exactrisk.render.markdown import markdown
from exactrisk.render.text import text_lines
from tests.render.samples import HOSTILE, every_block, with_text
from tests.render.tex import assert_compiles, assert_typesets, need_pdflatex


def everything():
    return every_block() + [block for text in HOSTILE for block in with_text(text)]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, text):
        self.text += text


def test_a_complete_file_compiles():
    assert_typesets(everything())


@pytest.mark.parametrize("size", ["10pt", "12pt"])
def test_a_fragment_fits_a_plain_article_and_can_be_input_twice(size):
    packages = rf"\usepackage[T1]{{fontenc}}\usepackage{{lmodern,{PACKAGES}}}"
    body = latex_fragment(everything()) + latex_fragment([Paragraph(["again"])])
    start = rf"\documentclass[{size}]{{article}}{packages}\begin{{document}}"
    assert_compiles(f"{start}\n{body}\\end{{document}}")


def test_every_character_of_the_western_blocks_compiles():
    characters = [chr(code) for code in (*range(0x530), *range(0x1E00, 0x2300))]
    assert_typesets(
        [Paragraph(["".join(characters[at : at + 64])]) for at in range(0, len(characters), 64)]
    )


def test_latex_shows_markup_and_names_what_it_has_no_glyph_for():
    assert escaped(r"\input{x} 5%") == r"\textbackslash{}input\{x\} 5\%"
    assert escaped("é松") == r"\'e\unicodetext{677E}{松}"


@pytest.mark.parametrize("text", HOSTILE)
def test_text_stays_text_in_html_and_markdown(text):
    as_html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render
    for render in (html_page, lambda document: as_html(markdown(document))):
        hostile, plain = Page(render(with_text(text))), Page(render(with_text("a_b c")))
        assert set(hostile.tags) - {"span", "wbr"} <= set(plain.tags)
        assert hostile.tags.count("table") == plain.tags.count("table")
        assert shown(text).strip() in Page(render([Paragraph([text])])).text


def test_a_dollar_in_markdown_opens_no_formula():
    assert "$" not in markdown([Paragraph(["from $5 to $6"])])


def test_a_page_loads_nothing():
    page = html_page(every_block())
    assert not re.search(r"<script|<link|src=|href=|url\(|@import|http[s:]", page)
    assert {"math", "mfrac", "msub", "del", "ins"} <= set(Page(page).tags)


def test_text_has_every_block_and_no_control_character():
    lines = list(text_lines(everything()))
    assert "           >= a*F2(S0)    (since f1 >= a*f2 on S0)" in lines
    assert any("0.0701 (not 0.0691)" in line for line in lines)
    assert not re.search("[\x00-\x1f\u202e]", "".join(lines))


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.tex", b"\\documentclass"),
        ("a.HTML", b"<!DOCTYPE"),
        ("a.md", b"word"),
        ("a.pdf", b"%PDF"),
    ],
)
def test_the_ending_chooses_the_format(tmp_path, name, start):
    if name.endswith("pdf"):
        need_pdflatex()
    writer(tmp_path / name)([Paragraph(["word"])])
    assert [file.read_bytes()[: len(start)] for file in tmp_path.iterdir()] == [start]


def test_what_cannot_be_written_is_refused_at_once(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"must end in \.tex, \.pdf, \.html or \.md"):
        writer(tmp_path / "a.docx")
    with pytest.raises(InputError, match="cannot be a fragment"):
        writer(tmp_path / "a.pdf", fragment=True)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="needs pdflatex, which was not found"):
        writer(tmp_path / "a.pdf")


def test_a_failure_of_pdflatex_leaves_the_old_file(tmp_path, monkeypatch):
    out = tmp_path / "a.pdf"
    out.write_text("old")
    monkeypatch.setattr(pdf.shutil, "which", lambda _: sys.executable)  # it refuses the options
    with pytest.raises(InputError, match="pdflatex failed"):
        writer(out)([Paragraph(["new"])])
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_pdflatex_has_no_shell():
    need_pdflatex()
    source = r"\documentclass{article}\begin{document}a\typeout{shell=\the\pdfshellescape}"
    assert "shell=0" in pdf.compiled(source + r"\end{document}").log


def test_a_display_is_punctuated_as_part_of_its_sentence():
    a, b, c, d = (Display(Math(name)) for name in "abcd")
    chain = Chain(Math("x"), [Link("=", Math("y")), Link("=", Math("z"))])
    document = [Paragraph(["Take"]), a, b, Paragraph(["where"]), chain, Paragraph(["So"]), c]
    document.append(Passage("Claim 1", [d]))
    for written in markdown(document), latex_fragment(document):
        ends = re.findall(r"[\s\[]([a-dyz][,.]?)\s+(?:\$\$|\\)", written)
        assert ends == ["a,", "b,", "y", "z.", "c.", "d"]
    assert re.findall(r">([,.])<", html_page(document)) == [",", ",", ".", "."]
