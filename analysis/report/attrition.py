"""The section that accounts for everyone who arrived, from the lab's subjects.csv."""

import math

import pandas as pd

from analysis.document import Document
from analysis.readers import subjects_table
from analysis.report.layout import add_table
from analysis.report.material import Material

_NOTABLE_GAP = 0.10
_FINISHED = "finished"
_PLACES = ["consent", "instructions", "quiz", "lobby", "play", "questionnaire"]
"""The order in which subjects pass pdlab's own steps. Others are listed after them."""
_REASONS = {
    "declined": ("consent", "declined consent"),
    "failed_quiz": ("quiz", "failed the quiz"),
    "no_group": ("lobby", "found no group"),
    "missed_call": ("lobby", "missed the call to a group"),
    "too_late": ("lobby", "came after the last round"),
    "never_chose": ("play", "never made a choice"),
    "removed": ("unknown", "removed"),
    "left": ("unknown", "chose to stop"),
    "away": ("play", "went away"),
}
"""For each status: where a subject left, in a file without `left_at`, and why."""


def add(page: Document, material: Material) -> None:
    subjects = subjects_table(material.choices.decisions)
    if subjects is None or "status" not in subjects:
        return
    arrived = subjects[subjects["status"].notna() & (subjects["status"] != "absent")]
    if not arrived["status"].isin([_FINISHED, *_PLACES, *_REASONS]).any():
        return  # Nobody came, or the column isn't the lab's.
    outcomes = _outcomes(arrived).assign(treatment=_treatments(arrived, material))
    keys = ["left_at", "reason", "treatment"]
    table = outcomes.groupby(keys).size().rename("subjects").reset_index()
    table["arrived"] = table.groupby("treatment")["subjects"].transform("sum")
    table["share"] = table["subjects"] / table["arrived"]
    page.heading("Attrition")
    page.paragraph(
        f"Of {len(arrived):,} people who arrived, {(outcomes['left_at'] == _FINISHED).sum():,} "
        "finished. Choices that the others made before they left are in the other sections."
    )
    if caution := _on_unequal_attrition(outcomes):
        page.note(caution)
    caption = "Everyone who arrived, by treatment and by where they left."
    add_table(page, "attrition", table, caption, _as_printed(table))


def _outcomes(arrived: pd.DataFrame) -> pd.DataFrame:
    """Where each subject left and why. One who finished has "finished" as the place."""
    status = arrived["status"].astype(str)
    left_at = status.replace({code: place for code, (place, _) in _REASONS.items()})
    if "left_at" in arrived:
        left_at = arrived["left_at"].astype("str").where(status != _FINISHED).fillna(left_at)
    reason = status.map({code: why for code, (_, why) in _REASONS.items()} | {_FINISHED: ""})
    places = [*_PLACES, *sorted(set(left_at) - {*_PLACES, _FINISHED}), _FINISHED]
    return pd.DataFrame(
        {"left_at": pd.Categorical(left_at, places), "reason": reason.fillna("didn't go on")},
        arrived.index,
    )


def _treatments(arrived: pd.DataFrame, material: Material) -> pd.Categorical:
    """Each subject's treatment, named and ordered as in the report if it is one group there."""
    if "treatment" not in arrived:
        return pd.Categorical(["all"] * len(arrived))
    choices = material.choices
    names: dict[str, str] = {}
    if "treatment" in choices.decisions:
        pairs = choices.all_rows[["group"]].join(choices.decisions["treatment"])
        pairs = pairs.drop_duplicates().sort_values("group").astype(str)
        alone = ~pairs["group"].duplicated(keep=False) & ~pairs["treatment"].duplicated(keep=False)
        shown = pairs["group"].where(alone, pairs["treatment"])
        names = dict(zip(pairs["treatment"], shown, strict=True))
    treatments = arrived["treatment"].astype("str").fillna("(blank)").replace(names)
    return pd.Categorical(treatments, list(dict.fromkeys([*names.values(), *treatments])))


def _on_unequal_attrition(outcomes: pd.DataFrame) -> str | None:
    """A warning if two treatments' losses differ by much, or by more than chance would explain."""
    from scipy.stats import fisher_exact

    lost = (outcomes["left_at"] != _FINISHED).groupby(outcomes["treatment"])
    shares = lost.mean()
    if len(shares) < 2:
        return None
    most, least = shares.idxmax(), shares.idxmin()
    counts = pd.DataFrame({"lost": lost.sum(), "stayed": lost.size() - lost.sum()})
    p = min(fisher_exact(counts.loc[[most, least]]).pvalue * math.comb(len(shares), 2), 1)
    if shares[most] - shares[least] <= _NOTABLE_GAP and p > 0.05:
        return None
    return (
        f"Attrition is unequal: {shares[most]:.0%} didn't finish in {most}, and "
        f"{shares[least]:.0%} in {least}. Those who stayed may differ between the treatments, "
        "which would bias comparisons."
    )


def _as_printed(table: pd.DataFrame) -> pd.DataFrame:
    cells = [f"{n:,} ({x:.0%})" for n, x in zip(table["subjects"], table["share"], strict=True)]
    shown = table.assign(cell=cells).pivot(
        index=["left_at", "reason"], columns="treatment", values="cell"
    )
    shown = shown.sort_index().sort_index(axis=1).fillna("0")
    arrived = table.groupby("treatment")["arrived"].first()
    rows = [["arrived", "", *(f"{arrived[name]:,}" for name in shown)]]
    rows += [[*where, *counts] for where, *counts in shown.itertuples()]
    return pd.DataFrame(rows, columns=["Left at", "Why", *shown.columns])
