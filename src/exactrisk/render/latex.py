"""A Document as LaTeX: a complete file, or a fragment to input into a paper."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from exactrisk.explain.document import (
    Block,
    Chain,
    Corrected,
    Display,
    Document,
    Heading,
    Inline,
    Items,
    Marked,
    Math,
    Paragraph,
    Passage,
    Phrase,
    Row,
    Styled,
    Table,
    Title,
)
from exactrisk.explain.notation.formulas import punctuated, typeset_parts
from exactrisk.render import columns, fitting
from exactrisk.render.characters import breakable, escaped
from exactrisk.render.columns import Column
from exactrisk.render.tex_math import TexMath

PAGE_WIDTH = 41.0  # in ems: A4 with the margins below
FRAGMENT_WIDTH = 32.5  # the narrowest text of the standard classes in one column
INLINE_WIDTH = 20.0  # a formula in a paragraph is not broken inside a part as short as this
ROWS_ON_A_PAGE = 16

PACKAGES = "amsmath,amssymb,array,booktabs,longtable,xcolor"
_PREAMBLE = rf"""\documentclass[11pt,a4paper]{{article}}
\usepackage[T1]{{fontenc}}
\usepackage{{lmodern}}
\usepackage[margin=25mm]{{geometry}}
\usepackage{{{PACKAGES}}}
\setlength{{\parindent}}{{0pt}}
\setlength{{\parskip}}{{0.45em plus 0.2em}}
\raggedright
\raggedbottom"""
_SETTINGS = r"""\providecommand{\unicodetext}[2]{{\footnotesize[U+#1]}}% #2 is the character itself
\providecommand{\struckout}[1]{{\sbox0{#1}\rlap{\rule[0.55ex]{\wd0}{0.5pt}}\usebox0}}
\providecolor{good}{RGB}{0,105,60}\providecolor{bad}{RGB}{180,25,25}\providecolor{open}{RGB}{160,95,0}
\setlength{\emergencystretch}{0.6\linewidth}\setlength{\tabcolsep}{0.6em}\allowdisplaybreaks
\csname @beginparpenalty\endcsname=10000 % a list stays with the line that leads to it"""
_STYLES = {"strong": r"\textbf", "emphasis": r"\emph", "faint": r"\textcolor{black!60}"}

_MATH = TexMath(lambda text: f"\\text{{{escaped(text)}}}", {"{": r"\{", "}": r"\}", "thin": r"\,"})


def latex_file(document: Document) -> str:
    body = _Page(PAGE_WIDTH).blocks(document) or r"\mbox{}"
    return f"{_PREAMBLE}\n{_SETTINGS}\n\\begin{{document}}\n\n{body}\n\n\\end{{document}}\n"


def latex_fragment(document: Document) -> str:
    """The document as a part of a paper, without the title, since the paper has its own."""
    body = _Page(FRAGMENT_WIDTH).blocks([part for part in document if not isinstance(part, Title)])
    needs = f"% Needs \\usepackage[T1]{{fontenc}} and \\usepackage{{{PACKAGES}}}."
    return f"{needs}\n\\begingroup\n{_SETTINGS}\n\n{body}\n\\par\\endgroup\n"


def _phrase(phrase: Phrase, limit: float = INLINE_WIDTH) -> str:
    return "".join(_inline(part, limit) for part in typeset_parts(phrase))


def _inline(part: Inline, limit: float) -> str:
    match part:
        case str():
            return breakable(part)
        case Math():
            return _in_line(fitting.chunks(fitting.low(part), limit))
        case Marked(text, tone):
            return f"\\textcolor{{{tone}}}{{\\textbf{{{breakable(text)}}}}}"
        case Styled(text, style):
            # \textcolor would swallow a space at the start.
            words = f"{'{}' * text.startswith(' ')}{breakable(text)}"
            return text and f"{_STYLES[style]}{{{words}}}"
        case Corrected(wrong, right):
            fits = fitting.width_of(fitting.low(wrong)) <= limit
            struck = f"\\struckout{{{_inline(wrong, limit)}}}" if fits else _inline(wrong, limit)
            return f"\\textcolor{{bad}}{{{struck}}} {{\\boldmath{_inline(right, limit / 1.2)}}}"
    return breakable(part.text)


def _in_line(chunks: Sequence[fitting.Chunk]) -> str:
    """A formula in running text, with leave to break where TeX would not by itself."""
    written = ""
    for chunk in chunks:
        part = _MATH.written(chunk.boxes)
        if written and not part.startswith(" "):
            written += r"\allowbreak " if chunk.cost < fitting.LAST_RESORT else r"\penalty5000{}"
        written += part
    return written and f"${written.strip()}$"


@dataclass(frozen=True)
class _Page:
    width: float

    def blocks(self, blocks: Document) -> str:
        """A display belongs to the paragraph before it, so no empty line parts them."""
        written = ""
        for block in punctuated(blocks):
            gap = "\n" if isinstance(block, Display | Chain) else "\n\n"
            written += gap + self._block(block)
        return written.lstrip("\n")

    def _block(self, block: Block) -> str:
        match block:
            case Title(text):
                return f"{{\\centering\\LARGE {breakable(text)}\\par}}\\bigskip"
            case Heading(text, level):
                return f"\\{'sub' * (level - 1)}section*{{\\raggedright {_phrase(text, 12)}}}"
            case Paragraph(parts):
                return _phrase(parts)
            case Items(items, numbered):
                kind = "enumerate" if numbered else "itemize"
                rows = "".join(f"\\item {_phrase(item)}\n" for item in items)
                return rows and f"\\begin{{{kind}}}\n{rows}\\end{{{kind}}}"
            case Display() | Chain():
                return _aligned(fitting.display_lines(block, self.width))
            case Table():
                return "\n".join(self._tables(columns.bounded(block)))
            case Passage(lead, blocks):
                runs_on = bool(blocks) and isinstance(blocks[0], Display | Chain)
                gap = "\n" if runs_on else "\\par\\nopagebreak\n"
                start = "\\par\\addvspace{\\medskipamount}\\pagebreak[1]\\noindent"
                return f"{start} {_phrase(lead)}{gap}{self.blocks(blocks)}"

    def _tables(self, table: Table) -> Iterator[str]:
        numeric = columns.numeric_columns(table)
        groups = columns.column_groups(table, self.width)
        for group in groups:
            yield _Tabular(group, numeric, self.width, group is groups[-1]).written(table)
            yield from [r"\penalty0"] * (group is not groups[-1])  # a page may end between parts
        if table.footer:
            yield f"\\nopagebreak{{\\small {_phrase(table.footer)}\\par}}"


def _aligned(lines: list[fitting.DisplayLine]) -> str:
    if len(lines) == 1 and not lines[0].reason:
        return f"\\[ {_MATH.written(lines[0].left + lines[0].right).strip()} \\]"
    rows = _MATH.aligned(lines, lambda reason: f"\\text{{\\small${reason}$}}")
    # A reason stays close to its step, and on its page.
    ends = ["\\\\*[-0.3em]" if line.remark or not line.right else "\\\\" for line in lines[1:]]
    body = "".join(f"  {row} {end}\n" for row, end in zip(rows, [*ends, ""], strict=True))
    return f"\\begin{{align*}}\n{body}\\end{{align*}}"


@dataclass(frozen=True)
class _Tabular:
    """Some of the columns of a table."""

    columns: list[Column]
    numeric: list[bool]
    page_width: float
    has_notes: bool

    def written(self, table: Table) -> str:
        rows = [line for row in table.rows for line in self._lines(row)]
        head = [*self._lines(Row(table.header)), r"\midrule"] if table.header else []
        shape = f"{{@{{}}{''.join(map(self._alignment, self.columns))}@{{}}}}"
        is_low = len(rows) <= ROWS_ON_A_PAGE and not any("p{" in row for row in rows)
        if is_low and (len(rows) <= 6 or not any(column.wraps for column in self.columns)):
            lines = [r"\nopagebreak\medskip{\centering", rf"\begin{{tabular}}{shape}", r"\toprule"]
            return "\n".join([*lines, *head, *rows, r"\bottomrule", r"\end{tabular}\par}\medskip"])
        lines = [rf"\begin{{longtable}}{shape}", r"\toprule", *head, r"\endhead"]
        return "\n".join([*lines, r"\bottomrule", r"\endfoot", *rows, r"\end{longtable}"])

    def _alignment(self, column: Column) -> str:
        is_numeric = self.numeric[column.position]
        return _wrapping(column.width, is_numeric) if column.wraps else "r" if is_numeric else "l"

    def _lines(self, row: Row) -> Iterator[str]:
        shown = [column for column in self.columns if column.position < len(row.cells)]
        cells = [self._cell(row.cells[column.position], column) for column in shown]
        if shown and shown[-1].position == len(row.cells) - 1 and len(shown) < len(self.columns):
            cells[-1] = self._spanning(row.cells[-1], len(shown) - 1)
        elif shown and len(row.cells) < len(self.numeric):  # it has no columns to run on into
            cells[-1] = self._spanning(row.cells[shown[-1].position], len(shown) - 1)
        yield " & ".join(cells) + r" \\" + "*" * bool(row.note and self.has_notes)
        if row.note and self.has_notes:
            yield self._spanning(row.note, 0, r"\small ") + r" \\"

    def _cell(self, cell: Phrase, column: Column) -> str:
        return _phrase(cell, column.width if column.wraps else self.page_width)

    def _spanning(self, phrase: Phrase, start: int, size: str = "") -> str:
        """A cell from one column to the last, with no more width than the page has left."""
        before = sum(column.width + columns.GUTTER for column in self.columns[:start])
        room = self.page_width - before - columns.GUTTER
        width = min(room, columns.cell_width(phrase) + 0.5)
        shape = f"{'@{}' * (start == 0)}{_wrapping(width, False)}@{{}}"
        text = _phrase(phrase, room)
        return f"\\multicolumn{{{len(self.columns) - start}}}{{{shape}}}{{{size}{text}}}"


def _wrapping(width: float, is_numeric: bool) -> str:
    ragged = r"\raggedleft" if is_numeric else r"\raggedright"
    return rf">{{{ragged}\arraybackslash\leavevmode}}p{{{width:.1f}em}}"
