"""The results of `regress`: each model's numbers, and all side by side as a journal's table."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis import tables
from analysis.regression.formulas import INTERCEPT
from analysis.regression.labels import Pieces
from analysis.statistics.printing import p_value
from pd_game.files.output_files import check_file, write_file

CR2, CR1 = ERRORS = ("CR2", "CR1")
CLASSICAL = "classical"
"""The errors of independent observations, which only the replications' simulated runs get."""
ENDINGS = (".txt", ".tex", ".csv", ".docx")

_STARS = (0.1, 0.05, 0.01)
_OTHER_P = {"p_wild": "wild p", "p_randomisation": "randomisation p"}
_HEADINGS = {
    "marginal effect": "Average marginal effects",
    "combination": "Linear combinations",
    "joint test": "Joint tests",
}


@dataclass(frozen=True)
class Method:
    """How the models were fitted and tested. The fields are the arguments of `regress`."""

    model: str = "linear"
    errors: str = CR2
    means_by: str | None = None
    wild: int = 0
    randomise: str | None = None
    deals: int = 9999
    seed: int | None = None
    combine: tuple[str, ...] = ()
    joint: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class FittedModel:
    """One column of the table.

    Attributes:
        formula: The formula as it was written.
        outcome: The dependent variable.
        group: The group that it was fitted to, or None for all.
        observations: The choices, or the means, that it was fitted to.
        clusters: The independent units among them.
        unit: What those are, such as "matching group".
        terms: By term: estimate, standard_error, df, p, low and high (95%), p_wild and
            p_randomisation. What wasn't asked for or can't be known is missing.
        marginal_effects: The same by variable, for a probit or logit model.
        fixed_effects: The groupings after the formula's |.
        dropped: The terms that are constant or collinear.
        r_squared: R², or McFadden's pseudo R² of a probit or logit model.
        log_likelihood: That of a probit or logit model.
        notes: What was left out of this model, and cautions on it.
        combinations: The same as `terms`, for the linear combinations that are of this model.
        joint_tests: By restriction: f, restrictions, df and p.
        labels: What the printed table calls each term, effect, combination and joint test.
        pieces: The factors and categories that each term multiplies.
    """

    formula: str
    outcome: str
    group: str | None
    observations: int
    clusters: int
    unit: str
    terms: pd.DataFrame
    marginal_effects: pd.DataFrame | None
    fixed_effects: tuple[str, ...]
    dropped: tuple[str, ...]
    r_squared: float
    log_likelihood: float
    notes: tuple[str, ...]
    combinations: pd.DataFrame | None = None
    joint_tests: pd.DataFrame | None = None
    labels: dict[str, str] = field(default_factory=dict)
    pieces: Pieces = field(default_factory=dict, repr=False)

    def estimates_only(self) -> "FittedModel":
        """The same without errors or tests, for data whose independent units aren't known."""
        inferred = ["standard_error", "low", "high", "t", "f", "df", "p", *_OTHER_P]
        changed: dict[str, Any] = {
            name: table.assign(**dict.fromkeys(table.filter(inferred), np.nan))
            for name, table in vars(self).items()
            if isinstance(table, pd.DataFrame)
        }
        return replace(self, **changed)

    def to_dict(self) -> dict[str, Any]:
        """The fields, with each table as a mapping from its terms."""
        return {
            name: value.to_dict("index") if isinstance(value, pd.DataFrame) else value
            for name, value in vars(self).items()
            if name != "pieces"
        }


@dataclass(frozen=True, eq=False, repr=False)
class RegressionTable:
    """Fitted models side by side. It prints as a journal's table, and `result[0]` is the first.

    Attributes:
        models: The models, by formula and then by group.
        method: How they were fitted and tested.
        notes: Sentences that name the method and say what was left out.

    Example:
        >>> from pdlab import regress, simulate_subjects
        >>> decisions = simulate_subjects({"AllD": 0.5, "TFT": 0.5}, subjects=30, seed=1)
        >>> table = regress(decisions, ["cooperate ~ round", "cooperate ~ round + supergame"])
        >>> table.save("table.tex")
    """

    models: tuple[FittedModel, ...]
    method: Method
    notes: tuple[str, ...]

    def __getitem__(self, place: int) -> FittedModel:
        return self.models[place]

    def __iter__(self) -> Iterator[FittedModel]:
        return iter(self.models)

    def __len__(self) -> int:
        return len(self.models)

    def to_dict(self) -> dict[str, Any]:
        """What `pdlab regress --format json` prints."""
        models = [model.to_dict() for model in self.models]
        return {"models": models, "method": vars(self.method), "notes": self.notes}

    def table(self) -> pd.DataFrame:
        """The unrounded numbers: a row per kind, term and statistic, and a column per model."""
        columns = {}
        for title, model in zip(self._titles(), self.models, strict=True):
            numbers = {
                (kind, term, statistic): value
                for kind, estimates in _blocks(model).items()
                for (term, statistic), value in estimates.stack().dropna().items()
            }
            for statistic in ("observations", "clusters", "r_squared"):
                numbers["model", "", statistic] = getattr(model, statistic)
            columns[title] = numbers
        keys = dict.fromkeys(key for numbers in columns.values() for key in numbers)
        order = sorted(keys, key=lambda key: ["coefficient", *_HEADINGS, "model"].index(key[0]))
        table = pd.DataFrame(order, columns=["kind", "term", "statistic"])
        return table.assign(
            **{title: [numbers.get(key) for key in order] for title, numbers in columns.items()}
        )

    def summary(self, *, stars: bool = False, digits: int = 3) -> pd.DataFrame:
        """The table as a journal prints it, with text in its cells.

        Args:
            stars: Mark significance with stars, in place of p-values.
            digits: The decimals of estimates and standard errors.
        """
        rows = list(self._rows("coefficient", stars, digits))
        for kind, heading in _HEADINGS.items():
            if more := list(self._rows(kind, stars, digits)):
                rows += [[heading, *[""] * len(self)], *more]
        if len({model.outcome for model in self.models}) > 1:
            rows.append(["Outcome", *(model.outcome for model in self.models)])
        for name in dict.fromkeys(name for model in self.models for name in model.fixed_effects):
            answers = ["yes" if name in model.fixed_effects else "no" for model in self.models]
            rows.append([f"Fixed effects: {name}", *answers])
        rows.append(["Observations", *(f"{model.observations:,}" for model in self.models)])
        rows.append(["Clusters", *(f"{model.clusters:,}" for model in self.models)])
        fits = [
            "" if np.isnan(model.r_squared) else f"{model.r_squared:z.3f}" for model in self.models
        ]
        rows.append(["R²" if self.method.model == "linear" else "Pseudo R²", *fits])
        return pd.DataFrame(rows, columns=["", *self._titles()])

    def text(self, *, stars: bool = False, digits: int = 3) -> str:
        """The `summary` with its notes, for a terminal."""
        table = tables.to_text(self.summary(stars=stars, digits=digits))
        return "\n".join([table, "", *self.footnotes(stars)])

    def latex(self, *, stars: bool = False, digits: int = 3) -> str:
        """The `summary` as a tabular for the booktabs package, with its notes below."""
        table = tables.to_latex(self.summary(stars=stars, digits=digits))
        return f"{table}\n{tables.latex_notes(self.footnotes(stars))}"

    def save(self, path: str | Path, *, stars: bool = False, digits: int = 3) -> None:
        """Write the table to a file.

        Args:
            path: A .txt, .tex or .docx (Word) file gets the `summary`, and a .csv file the `table`.
            stars: As for `summary`.
            digits: As for `summary`.
        """
        check_file(path, ENDINGS)
        content: str | bytes
        match Path(path).suffix.lower():
            case ".txt":
                content = self.text(stars=stars, digits=digits) + "\n"
            case ".tex":
                content = self.latex(stars=stars, digits=digits) + "\n"
            case ".csv":
                content = tables.for_excel(tables.to_csv(self.table()))
            case _:
                summary = self.summary(stars=stars, digits=digits)
                content = tables.to_word(summary, self.footnotes(stars))
        write_file(path, content)

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        notes = escape(" ".join(self.footnotes(stars=False)))
        return f"{tables.to_html(self.summary())}<p>{notes}</p>"

    def _titles(self) -> list[str]:
        return [
            f"({number}) {model.group or ''}".strip() for number, model in enumerate(self.models, 1)
        ]

    def footnotes(self, stars: bool = False) -> list[str]:
        """The sentences below the `summary`: how to read it, and the `notes`."""
        key = "* p < 0.1, ** p < 0.05, *** p < 0.01." if stars else "In brackets, p."
        if not any(model.terms["standard_error"].notna().any() for model in self.models):
            return list(self.notes)
        return [f"In parentheses, standard errors. {key}", *self.notes]

    def _rows(self, kind: str, stars: bool, digits: int) -> Iterator[list[str]]:
        """The lines of each term of this `kind` that any model has. The intercept comes last."""
        blocks = [_blocks(model).get(kind, pd.DataFrame()) for model in self.models]
        terms = dict.fromkeys(term for block in blocks for term in block.index)
        labels = {term: text for model in self.models for term, text in model.labels.items()}
        for term in sorted(terms, key=lambda term: term == INTERCEPT):
            cells = [
                _lines(block.loc[term], stars, digits) if term in block.index else {}
                for block in blocks
            ]
            for line in ("estimate", "standard_error", "p", *_OTHER_P):
                if any(line in cell for cell in cells):
                    label = labels[term] if line == "estimate" else _OTHER_P.get(line, "")
                    yield [label, *(cell.get(line, "") for cell in cells)]


def _blocks(model: FittedModel) -> dict[str, pd.DataFrame]:
    others = model.marginal_effects, model.combinations, model.joint_tests
    blocks = {"coefficient": model.terms, **dict(zip(_HEADINGS, others, strict=True))}
    return {kind: table for kind, table in blocks.items() if table is not None}


def _lines(term: pd.Series, stars: bool, digits: int) -> dict[str, str]:
    """The text of each line that a term has in its model's column."""
    if "f" in term:
        statistic = f"F({term['restrictions']:.0f}, {term['df']:.1f}) = {term['f']:.2f}"
        lines = {"estimate": "" if pd.isna(term["f"]) else statistic.replace("inf", "∞")}
    else:
        lines = {"estimate": f"{term['estimate']:z.{digits}f}"}
    if pd.notna(term.get("standard_error")):
        lines["standard_error"] = f"({term['standard_error']:.{digits}f})"
    if stars:
        lines["estimate"] += "*" * sum(term["p"] < level for level in _STARS)
    for name in _OTHER_P if stars else ("p", *_OTHER_P):
        if pd.notna(term.get(name)):
            lines[name] = f"[{p_value(term[name])}]"
    return lines
