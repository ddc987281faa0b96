"""One self-contained HTML page of text, tables and figures, which can also be saved one by one."""

import base64
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from html import escape
from importlib.metadata import version
from importlib.resources import files as package_files
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from analysis.labels import long_names, numbered, shortened
from analysis.locations import without_places
from analysis.tables import for_excel, to_csv, to_html, to_latex
from pd_game.errors import PdlabError
from pd_game.files.output_files import check_page, write_file, write_folder

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PIXELS_PER_INCH = 120
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


class Document:
    """A page, built from top to bottom. All text given to it stays text.

    `tables` and `figures` hold what was added, by the names that their files get, and `notes`
    the cautions. The `heading_suffix` follows each heading that is added while it is set.
    """

    def __init__(self, title: str, subtitle: str = "") -> None:
        self.title = title
        self.subtitle = subtitle
        self.tables: dict[str, pd.DataFrame] = {}
        self.figures: dict[str, Figure] = {}
        self.heading_suffix = ""
        self._latex: dict[str, str] = {}
        self._headings: list[str] = []
        self._body: list[str] = []
        self._folding = self._in_folded_section = False
        self._short_forms: dict[str, str] = {}
        self.notes: set[str] = set()

    def heading(self, text: str) -> None:
        """Start a section, which the contents link to."""
        self._end_section()
        self._headings.append(text)
        shown = escape(text + self.heading_suffix)
        title = f'<h2 id="section-{len(self._headings)}">{shown}</h2>'
        if self._folding:
            title = f'<details class="section"><summary>{title}</summary>'
        self._body.append(title)
        self._in_folded_section = self._folding

    @contextmanager
    def folded(self) -> Iterator[None]:
        """The sections that are started in this block show only their headings until clicked."""
        before, self._folding = self._folding, True
        try:
            yield
        finally:
            self._folding = before
            self._end_section()

    def _end_section(self) -> None:
        if self._in_folded_section:
            self._body.append("</details>")
        self._in_folded_section = False

    def subheading(self, text: str) -> None:
        """Start a part of a section."""
        self._body.append(f"<h3>{escape(text)}</h3>")

    def paragraph(self, text: str) -> None:
        """Add plain text."""
        self._body.append(f"<p>{escape(text)}</p>")

    def note(self, text: str) -> None:
        """A caution that the reader shouldn't miss, unless the page has it already."""
        if self.once(text):
            self._body.append(f'<p class="note">{escape(text)}</p>')

    def once(self, text: str) -> str:
        """The text at its first use on this page, and nothing after that."""
        is_new = text not in self.notes
        self.notes.add(text)
        return text if is_new else ""

    def code(self, text: str) -> None:
        """Lines to copy, in a fixed-width font."""
        self._body.append(f"<pre>{escape(text)}</pre>")

    def bullets(self, texts: Iterable[str]) -> None:
        """Add a list, unless it is empty."""
        if items := "".join(f"<li>{escape(text)}</li>" for text in texts):
            self._body.append(f"<ul>{items}</ul>")

    def table(
        self,
        name: str,
        table: pd.DataFrame,
        caption: str,
        *,
        digits: int = 3,
        shown: pd.DataFrame | None = None,
        folded: bool = False,
    ) -> None:
        """Add a table. The CSV file holds `table`; the page and LaTeX show `shown`, if given.

        A `folded` table opens on a click.
        """
        _check_name(name, self.tables)
        shown = table if shown is None else shown
        shown = pd.DataFrame(
            [[self._fitted(cell) for cell in row] for row in shown.itertuples(index=False)],
            columns=[self._fitted(title) for title in shown.columns],
            dtype=object,
        )
        self.tables[name] = table
        self._latex[name] = to_latex(shown, digits)
        title = f"<b>Table {len(self.tables)}.</b> {escape(caption)}"
        outer, inner = ("details", "summary") if folded else ("figure", "figcaption")
        self._body.append(
            f'<{outer} id="table-{name}"><{inner}>{title}</{inner}>'
            f'<div class="scroll">{to_html(shown, digits)}</div></{outer}>'
        )

    def figure(self, name: str, figure: "Figure", caption: str) -> None:
        """Add a figure, which the page holds as SVG."""
        from analysis.figures.style import render

        _check_name(name, self.figures)
        self.figures[name] = figure
        image = base64.b64encode(render(figure, "svg")).decode()
        width, height = (round(side * _PIXELS_PER_INCH) for side in figure.get_size_inches())
        self._body.append(
            f'<figure id="figure-{name}"><img alt="{escape(caption)}" width="{width}" '
            f'height="{height}" src="data:image/svg+xml;base64,{image}">'
            f"<figcaption><b>Figure {len(self.figures)}.</b> {escape(caption)}</figcaption>"
            "</figure>"
        )

    def html(self) -> str:
        """The whole page, which needs no other file."""
        style = package_files("analysis").joinpath("document.css").read_text(encoding="utf-8")
        links = "".join(
            f'<a href="#section-{number}">{escape(text)}</a>'
            for number, text in enumerate(self._headings, 1)
        )
        return "\n".join(
            [
                '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
                '<meta name="viewport" content="width=device-width, initial-scale=1">',
                f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
                f"<title>{escape(self.title)}</title>\n<style>\n{style}</style>\n</head>\n<body>",
                f"<header><h1>{escape(self.title)}</h1><p>{escape(self.subtitle)}</p></header>",
                f'<nav aria-label="Contents">{links}</nav>' if len(self._headings) > 2 else "",
                "<main>",
                *self._body,
                self._key_to_names(),
                f"</main>\n<footer>Made with pdlab {version('pdlab')}.</footer>",
                "</body>\n</html>\n",
            ]
        )

    def save(self, path: str | Path, files: str | Path | None = None) -> None:
        """Write the page and, in the folder `files`, tables/*.{csv,tex} and figures/*.pdf."""
        check_page(path, files)
        if files is None:
            write_file(path, self.html())
            return
        from analysis.figures.style import render

        contents: dict[str, str | bytes] = {}
        for name, table in self.public_tables().items():
            contents[f"tables/{name}.csv"] = for_excel(to_csv(table))
            contents[f"tables/{name}.tex"] = f"{self._latex[name]}\n"
        for name, figure in self.figures.items():
            contents[f"figures/{name}.pdf"] = render(figure, "pdf")
        write_folder(files, "tables and figures", contents, beside={Path(path): self.html()})

    def public_tables(self) -> dict[str, pd.DataFrame]:
        """`tables` as they are exported: without the folders and servers in players' names."""
        return _without_places(self.tables)

    def _fitted(self, cell: object) -> object:
        """A table's cell with long player names shortened. The page's foot spells them out."""
        if not isinstance(cell, str):
            return cell
        cell = without_places(cell)
        self._short_forms |= long_names(cell)
        return shortened(cell)

    def _key_to_names(self) -> str:
        if not self._short_forms:
            return ""
        lines = (f"{short} is {name}" for name, short in self._short_forms.items())
        items = "".join(f"<li>{escape(line)}</li>" for line in lines)
        return f"<p>Long names are shortened in tables and figures:</p><ul>{items}</ul>"

    def __repr__(self) -> str:
        return f"<{self.title}: {len(self.tables)} tables, {len(self.figures)} figures>"

    def _repr_html_(self) -> str:
        """The page for a notebook, in a frame that keeps its style apart from the notebook's."""
        page = escape(self.html().replace("<head>", '<head><base href="about:srcdoc">', 1))
        return f'<iframe srcdoc="{page}" style="width:100%;height:48rem;border:0"></iframe>'


def _without_places(tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """The tables without folders and servers in their text. Names that differed stay apart."""
    texts = dict.fromkeys(
        text
        for table in tables.values()
        for _, column in table.select_dtypes(exclude="number").items()
        for text in column
        if isinstance(text, str)
    )
    private = {text: short for text in texts if (short := without_places(text)) != text}
    public = dict(zip(private, numbered(list(private.values())), strict=True))

    def cell(value: object) -> object:
        return public.get(value, value) if isinstance(value, str) else value

    def cleaned(column: pd.Series) -> pd.Series:
        return column.astype(object).map(cell) if column.isin(list(public)).any() else column

    return {name: table.apply(cleaned) if public else table for name, table in tables.items()}


def _check_name(name: str, taken: Iterable[str]) -> None:
    if not re.fullmatch(r"\w[\w.-]*", name) or name in taken:
        raise PdlabError(f'"{name}" must be a new name of letters, digits and hyphens.')
