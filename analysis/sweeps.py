"""The analyses of Kasberger et al. (2023) for any grid of trained Q-learners.

A table of runs has a row for each, with its `SETTINGS` and its limit cycle's cooperation,
cycle_length and same_action. A table of families has a row for each cell and family, with the
`SETTINGS`, the family's `name`, its `estimate` and the number of `subjects`.
"""

from collections.abc import Sequence
from itertools import pairwise

import pandas as pd
from scipy.stats import binomtest

from analysis.document import Document
from analysis.figures.charts import lines
from analysis.regression.results import FittedModel
from analysis.regression.theory import (
    MODELS,
    least_squares,
    side_by_side,
    stacked,
    theory_regressions,
)
from analysis.statistics.comparisons import holm
from analysis.statistics.printing import estimates, p_value
from analysis.statistics.ranks import mann_whitney

SETTINGS = ["memory", "delta", "R", "alpha", "nu"]
CATEGORIES = ("cooperative", "lenient", "forgiving")

_LEARNER = ["memory", "alpha", "nu"]
_MOST_RANK_TESTS = 200
_HEADINGS = {"delta": "δ", "alpha": "α", "nu": "ν", "memory": "Memory"}
_OF_CYCLES = {"cycle_length": "Cycle length", "same_action": "Same-action share"}


def varying(table: pd.DataFrame, names: Sequence[str] = SETTINGS) -> list[str]:
    """Those of the settings that have several values."""
    return [name for name in names if table[name].nunique() > 1]


def settings(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """These columns as short text under their symbols."""
    return table[columns].map("{:g}".format).rename(columns=_HEADINGS)


def game_titles(rows: pd.DataFrame) -> list[str]:
    return [f"δ = {delta:g}, R = {reward:g}" for delta, reward in rows[["delta", "R"]].to_numpy()]


def cooperation_models(runs: pd.DataFrame) -> dict[str, FittedModel]:
    """The paper's four models of a run's cooperation in percent, given the learners' settings."""
    percent = runs.assign(percent=100 * runs["cooperation"])
    controls, dummies = varying(runs, ["alpha", "nu"]), varying(runs, ["memory"])
    models = theory_regressions(percent, "percent", controls=controls, dummies=dummies)
    # In a narrow grid Grim may be risk dominant everywhere, which leaves model 2 nothing to say.
    return {name: fit for name, fit in models.items() if fit.terms.index.isin(MODELS[name]).any()}


def cycle_models(runs: pd.DataFrame) -> dict[str, FittedModel]:
    """Models of the limit cycle's length and same-action share, where those vary."""
    return {_OF_CYCLES[name]: _on_settings(runs, name) for name in varying(runs, list(_OF_CYCLES))}


def add_models(
    page: Document,
    name: str,
    models: dict[str, FittedModel],
    caption: str,
    digits: int = 2,
    folded: bool = False,
) -> None:
    """Add a table with a column for each model, if there is one."""
    if models:
        page.table(
            name, stacked(models), caption, shown=side_by_side(models, digits), folded=folded
        )


def add_rank_tests(page: Document, runs: pd.DataFrame) -> None:
    """Add Mann-Whitney tests of cooperation between cells that are one learner's setting apart.

    Each cell is compared with the next value of memory, α or ν. Runs are independent and alike,
    so a rank test holds between them, unlike between runs and matching groups of people.
    """
    keys = varying(runs, [name for name in (*SETTINGS, "S", "T", "P") if name in runs])
    if not (changed := varying(runs, _LEARNER)):
        return
    rates = {cell: rows["cooperation"] for cell, rows in runs.groupby(keys)}
    cells = pd.DataFrame(list(rates), columns=keys).assign(rates=list(rates.values()))
    pairs = []
    for setting in changed:
        held = [key for key in keys if key != setting]
        for _, line in cells.groupby(held) if held else [((), cells)]:
            pairs += [(setting, *pair) for pair in pairwise(line.to_dict("records"))]
    if len(pairs) > _MOST_RANK_TESTS:
        page.note(
            f"Rank tests are given for up to {_MOST_RANK_TESTS} pairs of cells. Probe fewer cells."
        )
    if not 0 < len(pairs) <= _MOST_RANK_TESTS:
        return
    rows = []
    for setting, first, second in pairs:
        test = mann_whitney(first["rates"], second["rates"])
        rows.append(
            {
                **{key: first[key] for key in keys},
                "setting": setting,
                "second_value": second[setting],
                "first_mean": first["rates"].mean(),
                "second_mean": second["rates"].mean(),
                "u": test.u,
                "p": float("nan") if test.too_few else test.p,
            }
        )
    table = pd.DataFrame(rows)
    table["p_holm"] = holm(table["p"])
    shown = settings(table, keys)
    shown["Cooperation"] = estimates(table["first_mean"])
    shown["Against"] = [f"{_HEADINGS[r['setting']]} {r['second_value']:g}" for r in rows]
    shown["Its cooperation"] = estimates(table["second_mean"])
    shown["p"], shown["p (Holm)"] = table["p"].map(p_value), table["p_holm"].map(p_value)
    caption = (
        "Each cell's cooperation in percent against that with the next value of one setting: "
        "two-sided Mann-Whitney tests, with runs as the units."
    )
    page.table("rank-tests", table, caption, shown=shown, folded=True)


def add_cycle_means(page: Document, runs: pd.DataFrame, by: list[str], caption: str) -> None:
    """Add the mean length and same-action share of the limit cycles, for each value of `by`."""
    groups = runs.groupby(by)[list(_OF_CYCLES)]
    table = groups.mean().join(groups.sem().add_suffix("_se")).reset_index()
    shown = settings(table, by)
    for name, title in _OF_CYCLES.items():
        shown[title] = estimates(table[name], table[f"{name}_se"], scale=1, digits=3)
    page.table("cycles", table, caption, shown=shown, folded=True)


def add_family_regressions(page: Document, families: pd.DataFrame, digits: int = 2) -> None:
    """Add the regressions of each category's share, and each family's, on the cells' settings."""
    percent = families.assign(percent=100 * families["estimate"])
    is_category = percent["name"].isin(CATEGORIES)
    for kind, part in (("category", percent[is_category]), ("family", percent[~is_category])):
        models = {
            str(name): _on_settings(rows, "percent")
            for name, rows in part.groupby("name", sort=False)
            if rows["percent"].nunique() > 1
        }
        caption = f"Least squares of each {kind}'s share in percent; a cell is an observation."
        add_models(page, f"{kind}-regressions", models, caption, digits, kind == "family")


def add_families_by_nu(page: Document, families: pd.DataFrame, caption: str) -> None:
    """Add a figure and a table of the families' shares against ν, from a row per game and ν."""
    rows = families[~families["name"].isin(CATEGORIES)].sort_values(["delta", "R", "nu"])
    if rows.empty:  # The candidate strategies make up no whole family.
        return
    rows = rows.assign(game=game_titles(rows))
    rows = rows[["delta", "R", "game", "nu", "name", "estimate", "subjects"]]
    rows[["low", "high"]] = [
        tuple(binomtest(round(share * count), count).proportion_ci())
        for share, count in zip(rows["estimate"], rows["subjects"], strict=True)
    ]
    figure = lines(rows, "nu", "estimate", series="name", panel="game", ylabel="Share", log_x=True)
    page.figure("families-by-nu", figure, f"{caption}, with binomial 95% intervals.")
    shown = settings(rows, ["delta", "R", "nu"])
    shown = shown.assign(Family=rows["name"], Share=estimates(rows["estimate"]))
    page.table("families-by-nu", rows, f"{caption}, in percent.", shown=shown, folded=True)


def _on_settings(table: pd.DataFrame, outcome: str) -> FittedModel:
    """Least squares on the settings that vary, with an indicator for each memory."""
    terms = varying(table, SETTINGS[1:])
    return least_squares(table, outcome, terms, dummies=varying(table, ["memory"]))
