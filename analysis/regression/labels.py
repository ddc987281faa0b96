"""Readable labels for a table's rows: "treatment = B" for the term treatment[T.B]."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from analysis.regression.cells import Cells
from pd_game.errors import PdlabError, unknown

Labels: TypeAlias = Mapping[str, str] | Sequence[str] | str
"""New labels by what they replace: a mapping, or texts such as "supergame=Experience"."""


@dataclass(frozen=True)
class Piece:
    """One of the things that a term multiplies: a factor, or one category of it.

    Attributes:
        name: As it stands in the term's name, such as C(delta)[T.0.9].
        factor: The factor as the formula has it, such as C(delta).
        variable: The same without C(...) or I(...).
        category: The category, if the factor has some.
    """

    name: str
    factor: str
    variable: str
    category: str | None = None

    def variable_label(self, own: Mapping[str, str]) -> str:
        return own.get(self.factor, own.get(self.variable, self.variable))

    def label(self, own: Mapping[str, str]) -> str:
        """Its label, with the user's `own` for itself or for its variable."""
        variable = self.variable_label(own)
        if self.category is None:
            return variable
        plain = f"{self.variable} = {self.category}"
        return own.get(self.name, own.get(plain, f"{variable} = {self.category}"))


Pieces: TypeAlias = Mapping[str, Sequence[Piece]]
"""The pieces of each row of a table, by the row's name."""


def split_terms(cells: Cells, terms: Iterable[str]) -> dict[str, list[Piece]]:
    """The pieces of each term. One that no factor makes, such as the intercept, is one piece."""
    known: dict[str, Piece] = {}
    for name, factor in cells.formula.factors.items():
        variable = factor.column or (name[2:-1] if name.startswith("I(") else name)
        known[name] = Piece(name, name, variable)
        if name in cells.steps and cells.steps[name].dtype == "category":
            for category in map(str, cells.steps[name].cat.categories):
                for text in (f"{name}[T.{category}]", f"{name}[{category}]"):
                    known[text] = Piece(text, name, variable, category)
    pattern = re.compile(f"(?:^|:)({_any_of(known)})(?=:|$)")
    split = {}
    for term in terms:
        names = pattern.findall(term)
        whole = ":".join(names) == term
        split[term] = [known[name] for name in names] if whole else [Piece(term, term, term)]
    return split


def label(term: str, pieces: Sequence[Piece], own: Mapping[str, str]) -> str:
    """A row's label, such as "(delta = 0.9) × supergame"."""

    def product(labels: Mapping[str, str]) -> str:
        parts = [piece.label(labels) for piece in pieces]
        if len(parts) == 1:
            return parts[0]
        return " × ".join(f"({part})" if re.search("[=<>+]", part) else part for part in parts)

    return own.get(term, own.get(product({}), product(own)))


def read_labels(labels: Labels | None, rows: Pieces) -> dict[str, str]:
    """The user's labels by what they replace, which must be a row or a part of one."""
    known = {text for term, pieces in rows.items() for text in (term, label(term, pieces, {}))}
    for piece in (piece for pieces in rows.values() for piece in pieces):
        known |= {piece.name, piece.factor, piece.variable, piece.label({})}
    spelled = {_plain(text): text for text in known}
    if not isinstance(labels, Mapping):
        texts = [labels] if isinstance(labels, str) else labels or ()
        labels = dict(_split(text, spelled) for text in texts)
    for old in labels:
        if _plain(old) not in spelled:
            raise unknown("row to label", old, [label(*row, {}) for row in rows.items()])
    return {old if old in known else spelled[_plain(old)]: new for old, new in labels.items()}


def _plain(text: str) -> str:
    return text.replace(" ", "").replace('"', "'")


def replace_names(text: str, new: Mapping[str, str]) -> str:
    """The text with each whole name, in backticks or not, replaced by its `new` one."""
    return re.sub(rf"(?<![\w.])`?({_any_of(new)})`?(?![\w.\[:])", lambda match: new[match[1]], text)


def _any_of(texts: Collection[str]) -> str:
    """A regular expression for the longest of the texts that stands at a place."""
    return "|".join(map(re.escape, sorted(texts, key=len, reverse=True)))


def _split(text: str, known: Collection[str]) -> tuple[str, str]:
    """The two sides of "OLD=NEW". Either may hold an equals sign itself."""
    cuts = [place for place, sign in enumerate(text) if sign == "="]
    fitting = [cut for cut in cuts if _plain(text[:cut]) in known]
    if not cuts:
        raise PdlabError(f'Write the label "{text}" as ROW=LABEL, such as supergame=Experience.')
    cut = max(fitting, default=cuts[-1])
    return text[:cut].strip(), text[cut + 1 :].strip()
