"""The section on how well players predicted their partners."""

import numpy as np
import pandas as pd

from analysis.document import Document
from analysis.figures.charts import lines
from analysis.report.layout import LEAST_UNITS, add_figures, add_table, without_rough_intervals
from analysis.report.material import Material
from analysis.statistics.between import paired_t
from analysis.statistics.choices import tally
from analysis.statistics.comparisons import unit_means
from analysis.statistics.means import means_of_counts, rates_of_counts
from analysis.statistics.players import predictions
from analysis.statistics.printing import estimates, p_value
from analysis.units import SUBJECT_KEY

_GUESSES = {"right": "Its prediction", "repeated": "The partner's last move"}
_MOST_POINTS = 20
_METHOD = (
    "A prediction is right if it names the action that the partner carried out. It is set beside "
    "the guess that the partner repeats their last move, on the rounds after the first. p is from "
    "a paired t test on the independent units. A partner's strategy is the one with the highest "
    "posterior probability in the strategy estimate of their group."
)


def add(page: Document, material: Material) -> None:
    if "prediction" not in material.choices.decisions or material.dilemma.groups.empty:
        return
    rows = predictions(material.dilemma)
    if rows.empty:
        return
    rows = rows.sort_values("group", kind="stable")
    rows["agent"] = pd.Categorical(rows["agent"], rows["agent"].unique())
    known = material.choices.groups["independent"].all()
    page.heading("Predictions")
    table = _accuracy(rows, ["agent"], known)
    best = table.loc[table["accuracy"].idxmax()]
    opening = "The most accurate agent is" if len(table) > 1 else "The agent is"
    page.paragraph(f"{opening} {best.agent}, with {best.accuracy:.0%} of its predictions right.")
    caption = (
        "How often each agent predicted its partner's move, in percent, and how often guessing the "
        "partner's last move would have been right. The gain is their difference after round 1. In "
        "parentheses, standard errors clustered by independent unit."
    )
    add_table(page, "predictions", table, caption, _as_printed(table, {"agent": "Agent"}))
    _add_by_round(page, rows)
    rows["strategy"] = _partners_strategies(material, rows["partner_row"].to_numpy())
    if rows["strategy"].notna().any():
        table = _accuracy(rows.dropna(subset="strategy"), ["agent", "strategy"], known)
        shown = _as_printed(table, {"agent": "Agent", "strategy": "Partner's strategy"})
        caption = "The same, by the strategy that the estimate assigns to the partner."
        add_table(page, "predictions-by-strategy", table, caption, shown, folded=True)
    material.methods.append(_METHOD)


def _accuracy(rows: pd.DataFrame, keys: list[str], with_p: bool) -> pd.DataFrame:
    """For each value of `keys`, the accuracy, that of the last move, and the gain on that."""
    rows = rows.assign(gain=rows["right"] - rows["repeated"])
    columns = {"accuracy": "right", "last_move": "repeated", "gain": "gain"}
    counts = {name: tally(rows, [*keys, "unit", "subject"], of) for name, of in columns.items()}
    table = rows.groupby(keys).agg(predictions=("right", "size"), units=("unit", "nunique"))
    for name, counted in counts.items():
        means = means_of_counts(counted, keys).set_index(keys)
        table[name], table[f"{name}_standard_error"] = means["mean"], means["se"]
    table["p"] = np.nan
    if with_p and len(counts["gain"]):
        gains = unit_means(counts["gain"], keys).groupby(keys)["rate"]
        table["p"] = gains.apply(lambda units: float(paired_t(units).p))
    return table.reset_index()


def _as_printed(table: pd.DataFrame, keys: dict[str, str]) -> pd.DataFrame:
    titles = {"accuracy": "Accuracy", "last_move": "Last move", "gain": "Gain"}
    return (
        table[list(keys)]
        .rename(columns=keys)
        .assign(
            Predictions=table["predictions"].map("{:,}".format),
            Units=table["units"],
            **{t: estimates(table[n], table[f"{n}_standard_error"]) for n, t in titles.items()},
            p=table["p"].map(p_value),
        )
    )


def _add_by_round(page: Document, rows: pd.DataFrame) -> None:
    """Accuracy over the rounds, in blocks if there are many."""
    rows = rows[rows["round"] > 1]
    if rows["round"].nunique() < 2:
        return
    width = -(-int(rows["round"].max()) // _MOST_POINTS)
    rows = rows.assign(round=-(-rows["round"].astype(int) // width) * width)
    keys = ["agent", "round"]
    table = pd.concat(
        rates_of_counts(tally(rows, [*keys, "unit", "subject"], name), keys).assign(guess=title)
        for name, title in _GUESSES.items()
    ).rename(columns={"mean": "accuracy", "se": "standard_error"})
    caption = "Accuracy over the rounds" + (f", in blocks of {width}" if width > 1 else "")
    add_figures(
        page,
        "predictions-by-round",
        without_rough_intervals(table),
        "agent",
        lambda part: lines(
            part,
            "round",
            "accuracy",
            series="guess",
            panel="agent",
            xlabel="Round",
            ylabel="Accuracy",
        ),
        f"{caption}. 95% intervals are drawn where at least {LEAST_UNITS} units played.",
    )
    add_table(page, "predictions-by-round", table, f"{caption}.", table, folded=True)


def _partners_strategies(material: Material, partner_rows: np.ndarray) -> np.ndarray:
    """The likeliest strategy of the player in each of these rows, where one was estimated."""
    sample, posteriors = material.choices.sample, material.fit.posteriors()
    keys = ["group", *sample.table.filter(SUBJECT_KEY)]
    likeliest = posteriors[keys].assign(strategy=posteriors.drop(columns=keys).idxmax(axis=1))
    codes = np.where(partner_rows >= 0, sample.group_codes[partner_rows], -1)
    groups = pd.Categorical.from_codes(codes, list(sample.groups.index))
    partners = sample.table[keys[1:]].iloc[partner_rows].assign(group=groups.astype("str"))
    return partners.merge(likeliest, how="left", on=keys)["strategy"].to_numpy()
