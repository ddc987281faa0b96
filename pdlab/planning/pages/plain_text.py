"""A page as plain text."""

import textwrap
from collections.abc import Iterable

import pandas as pd

from analysis.tables import to_text


class PlainText:
    """Takes what a `Document` takes. Lines end at `width`; with none, a paragraph is one line."""

    def __init__(self, width: int | None = 100) -> None:
        self._width = width
        self._blocks: list[str] = []

    def heading(self, text: str) -> None:
        self._blocks.append(f"{text}\n{'=' * len(text)}")

    def paragraph(self, text: str) -> None:
        self._blocks.append(self._wrapped(text))

    note = paragraph

    def bullets(self, texts: Iterable[str]) -> None:
        if block := "\n".join(self._wrapped(f"- {text}", "  ") for text in texts):
            self._blocks.append(block)

    def code(self, text: str) -> None:
        self._blocks.append(textwrap.indent(text, "    "))

    def table(
        self,
        name: str,
        table: pd.DataFrame,
        caption: str,
        *,
        shown: pd.DataFrame | None = None,
        digits: int = 3,
        folded: bool = False,
    ) -> None:
        self._blocks += [self._wrapped(caption), to_text(table if shown is None else shown, digits)]

    def __str__(self) -> str:
        return "\n\n".join(self._blocks)

    def _wrapped(self, text: str, indent: str = "") -> str:
        return textwrap.fill(text, self._width, subsequent_indent=indent) if self._width else text
