"""Tables as text, CSV, LaTeX, HTML and Word. Users' text stays text in each."""

import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd
from tabulate import tabulate

from pd_game.files.output_files import drafting
from pd_game.table import TABLE_VERSION, spreadsheet_text

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
"""Characters that neither LaTeX nor Word's XML can hold."""


def to_text(table: pd.DataFrame, digits: int = 3) -> str:
    """A table in plain text, for a terminal."""
    return _render(table, "simple", digits)


def to_latex(table: pd.DataFrame, digits: int = 3) -> str:
    """A tabular for the booktabs package, which pdflatex accepts."""
    rows, align = _cells(table, digits)

    def line(cells: Iterable[object]) -> str:
        # After the \\ that ends a row, LaTeX would take a leading [ or * for an option.
        return re.sub(r"^(?=\s*[\[*])", "{}", " & ".join(map(latex_text, cells))) + r" \\"

    columns = "".join(side[0] for side in align)
    top = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", line(table.columns), r"\midrule"]
    return "\n".join([*top, *map(line, rows), r"\bottomrule", r"\end{tabular}"])


def latex_text(text: object) -> str:
    """Any text as LaTeX. A character that has no macro is shown by its number, as in ⟨U+4E2D⟩."""
    from pylatexenc.latexencode import unicode_to_latex

    plain = re.sub(r"(?<![^ (\[])-(?=\d)", "−", _CONTROL.sub(" ", str(text)))
    latex = unicode_to_latex(plain, unknown_char_policy="unihex", unknown_char_warning=False)
    return re.sub(r"\\ensuremath\{([^{}]*)\}", r"$\1$", latex).replace("|", "$|$")


def latex_notes(notes: Sequence[str]) -> str:
    """Sentences in small type, to stand below a tabular."""
    text = latex_text(" ".join(notes))
    return rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {text}}}"


def to_word(table: pd.DataFrame, notes: Sequence[str] = ()) -> bytes:
    """A Word document with a table of text, ruled as in a journal, and its notes below."""
    import docx
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls
    from docx.shared import Pt

    def printable(text: object) -> str:
        return _CONTROL.sub(" ", str(text))

    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    style = document.styles["Normal"]
    style.font.name, style.font.size = "Times New Roman", Pt(10)
    style.paragraph_format.space_after = Pt(0)
    lines = [list(table.columns), *table.itertuples(index=False)]
    grid = document.add_table(0, len(table.columns))
    rules = {0: ["top", "bottom"], len(table): ["bottom"]}
    for number, line in enumerate(lines):
        for place, (cell, text) in enumerate(zip(grid.add_row().cells, line, strict=True)):
            cell.text = printable(text)
            if place:
                cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.CENTER
            if number in rules:
                sides = "".join(f'<w:{side} w:val="single" w:sz="6"/>' for side in rules[number])
                borders = parse_xml(f"<w:tcBorders {nsdecls('w')}>{sides}</w:tcBorders>")
                cell._tc.get_or_add_tcPr().append(borders)
    below = document.add_paragraph()
    below.paragraph_format.space_before = Pt(4)
    below.add_run(printable(" ".join(notes))).font.size = Pt(8)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def to_html(table: pd.DataFrame, digits: int = 3) -> str:
    """An HTML table. tabulate's padding is taken out, or a long title would widen its cells."""
    return re.sub(r'(text-align: right;">) +', r"\1", _render(table, "html", digits))


def to_csv(table: pd.DataFrame) -> str:
    """CSV text with unrounded numbers, in which no text is a formula to a spreadsheet."""
    return _for_spreadsheets(table).to_csv(index=False, lineterminator="\n")


def for_excel(text: str) -> bytes:
    """CSV text as UTF-8, with a byte order mark where Excel would otherwise garble δ or é."""
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def write_decisions(decisions: pd.DataFrame, path: str | Path) -> None:
    """Save a decision table as CSV, with the version of its format.

    Args:
        decisions: The table, as `read_decisions` or `play` gives it.
        path: The file to write. Folders that are missing are made.
    """
    table = _for_spreadsheets(decisions.assign(table_version=TABLE_VERSION))
    with drafting(path) as draft:
        table.to_csv(draft, index=False, lineterminator="\n")


def _render(table: pd.DataFrame, style: str, digits: int) -> str:
    """The table in one of tabulate's styles."""
    rows, align = _cells(table, digits)
    headers = [str(name) for name in table.columns]
    return str(
        tabulate(rows, headers, style, colalign=align if rows else None, disable_numparse=True)
    )


def _cells(table: pd.DataFrame, digits: int) -> tuple[list[list[str]], list[str]]:
    """The rows as text, with floats rounded and missing cells blank, and each column's side."""

    def cell(value: object) -> str:
        if pd.api.types.is_scalar(value) and pd.isna(value):
            return ""
        return f"{value:z.{digits}f}" if isinstance(value, float) else str(value)

    rows = [[cell(value) for value in row] for row in table.itertuples(index=False)]
    align = [  # A column of numbers, also in brackets or after <, stands to the right.
        "right"
        if all(re.match(r"(?!\(\d+\) )[-−<(\[]*\d(?![a-zA-Z])|F\(\d|$", text) for text in column)
        else "left"
        for column in zip(*rows, strict=True)
    ]
    return rows, align or ["left"] * table.shape[1]


def _for_spreadsheets(table: pd.DataFrame) -> pd.DataFrame:
    safe = table.copy(deep=False)
    for name, column in table.items():
        if not pd.api.types.is_numeric_dtype(column):
            texts = (value for value in column.unique() if isinstance(value, str))
            if risky := {t: spreadsheet_text(t) for t in texts if spreadsheet_text(t) != t}:
                safe[name] = column.astype(object).replace(risky)
    return safe.rename(columns=lambda name: spreadsheet_text(str(name)))
