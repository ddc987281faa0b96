"""The report's part on strategies."""

import pandas as pd

from analysis.document import Document
from analysis.figures.charts import shares
from analysis.statistics.printing import estimates
from analysis.sweeps import add_families_by_nu, add_family_regressions, game_titles, settings
from bots.qlearning.settings import BASELINE_ALPHA
from pd_game.dilemma.catalogue import FAMILIES
from pdlab.replication.cooperation.estimation import share_differences
from pdlab.replication.cooperation.paper import CELL, GAME, at

_VISIBLE = 0.05


def add_strategies(report: Document, strategies: pd.DataFrame, read_off: pd.DataFrame) -> None:
    """Add each baseline cell's shares beside the published ones, and the check against Q."""
    report.heading("Strategies")
    report.paragraph(
        "Each pair is probed for 50 rounds, and SFEM is fitted to one player's choices with "
        "25 strategies. The tables show those that were published or pass 5% somewhere; their CSV "
        "files have all. Published values are in square brackets. A dagger marks a share that the "
        "probe can't tell from another."
    )
    for memory in sorted(set(strategies["memory"])):
        _add_shares(report, at(strategies).query(f"memory == {memory}"), memory)
    differences = share_differences(strategies)
    shown = settings(differences, CELL).assign(
        Strategy=differences["name"],
        Share=estimates(differences["estimate"], published=differences["published"]),
        Difference=estimates(differences["difference"]),
    )
    caption = "Each published share beside ours, in percent, with DWShLSh added to WShLSh."
    report.table("strategies-published", differences, caption, shown=shown, folded=True)
    _add_read_off(report, read_off)


def _add_shares(report: Document, rows: pd.DataFrame, memory: int) -> None:
    varied = rows.groupby(GAME)["published"].transform("count") > 1
    name, caption = f"strategies-memory-{memory}", f"Memory {memory}: shares and σ in percent"
    report.table(name, rows[varied], f"{caption}.", shown=_shown_shares(rows[varied]))
    caption += (
        ", in the games that are almost all AllD. Of the paper's shares, only AllD's is shown."
    )
    others = rows[~varied]
    report.table(f"{name}-other-games", others, caption, shown=_shown_shares(others), folded=True)

    pooled = share_differences(rows[varied]).rename(
        columns={"name": "strategy", "estimate": "share"}
    )
    pooled = pooled[pooled.groupby("strategy")["published"].transform("max") > 0]
    caption = f"Memory {memory}: shares beside the published ones, with DWShLSh added to WShLSh."
    report.figure(name, shares(pooled.assign(group=game_titles(pooled))), caption)


def _shown_shares(rows: pd.DataFrame) -> pd.DataFrame:
    visible = (rows["kind"] != "family") & (rows["estimate"] > _VISIBLE)
    rows = rows[rows["name"].isin(rows.loc[visible | (rows["published"] > 0), "name"])]
    text = estimates(rows["estimate"], rows["standard_error"], rows["published"])
    return _by_game(
        rows.replace({"name": {"sigma": "σ"}}), text.where(rows["identified"], text + " †")
    )


def _add_read_off(report: Document, read_off: pd.DataFrame) -> None:
    named = read_off.replace({"strategy": {"": "Others"}}).rename(columns={"strategy": "name"})
    named = named.groupby([*GAME, "name"], as_index=False)[["share", "sfem"]].sum()
    others = named["name"] == "Others"
    named.loc[others, "sfem"] = 1 - named.groupby(GAME)["sfem"].transform("sum")
    named = named.sort_values("name", key=lambda names: names == "Others", kind="stable")
    shown = _by_game(named, estimates(named["share"]) + " / " + estimates(named["sfem"]))
    shown = shown.set_index("Strategy").T.rename_axis("Game").reset_index()
    caption = "Memory 1: policies read off Q / SFEM's shares, in percent."
    report.table("policies-read-off-q", read_off, caption, shown=shown)
    report.paragraph(
        "SFEM sees only the states that the probe reaches. A Grim policy whose pair is stuck in DD "
        "looks like AllD, and the nine policies without a name count towards the strategies they "
        "resemble. The CSV file has all 16 policies, with standard errors."
    )


def add_families(report: Document, strategies: pd.DataFrame, full: bool) -> None:
    """Add the regressions of families and categories, and in the full study families against ν."""
    families = strategies[strategies["kind"] == "family"]
    report.paragraph("The families and categories have these members.")
    report.bullets(f"{name}: {', '.join(members)}" for name, members in FAMILIES.items())
    if full:
        shown = f"memory == 1 and alpha == {BASELINE_ALPHA} and delta >= 0.9 and R >= 40"
        caption = "Families of strategies against ν, for memory 1 and α = 0.15"
        add_families_by_nu(report, families.query(shown), caption)
    add_family_regressions(report, families, 3 if full else 2)


def _by_game(rows: pd.DataFrame, text: pd.Series) -> pd.DataFrame:
    """`text` in a row per name and a column per game."""
    games = pd.Series(game_titles(rows), rows.index)
    wide = rows.assign(text=text, game=games).pivot(index="name", columns="game", values="text")
    return wide.loc[rows["name"].unique(), games.unique()].reset_index(names="Strategy")
