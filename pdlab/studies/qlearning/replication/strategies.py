"""The report's part on strategies."""

import pandas as pd
from scipy.stats import binomtest

from analysis.document import Document
from analysis.figures.charts import lines, shares
from analysis.statistics.regressions import regress
from bots.qlearning.settings import BASELINE_ALPHA
from pdlab.studies.qlearning.replication.cooperation import add_models
from pdlab.studies.qlearning.replication.display import estimates, settings
from pdlab.studies.qlearning.replication.estimation import share_differences
from pdlab.studies.qlearning.replication.paper import CELL, GAME, at

_VISIBLE = 0.05
_CATEGORIES = ("cooperative", "lenient", "forgiving")


def add_strategies(report: Document, strategies: pd.DataFrame, read_off: pd.DataFrame) -> None:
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
    visible = (rows["kind"] == "share") & (rows["estimate"] > _VISIBLE)
    names = rows.loc[visible | (rows["published"] > 0), "name"]
    chosen = rows[rows["name"].isin(names)]
    text = estimates(chosen["estimate"], chosen["standard_error"], chosen["published"])
    text = text.where(chosen["identified"], text + " †")
    shown = _by_game(chosen, text).rename(columns={"sigma": "σ"})
    caption = f"Strategy shares and σ at the baseline with memory {memory}, in percent."
    report.table(f"strategies-memory-{memory}", rows, caption, shown=shown)

    drawn = chosen[chosen["kind"] == "share"].rename(columns={"name": "strategy"})
    drawn = drawn[drawn.groupby(GAME)["published"].transform("count") > 0]
    figure = shares(drawn.assign(share=drawn["estimate"], group=_titles(drawn)))
    caption = f"Memory {memory}: the shares in the games for which the paper gives them."
    report.figure(f"strategies-memory-{memory}", figure, caption)


def _add_read_off(report: Document, read_off: pd.DataFrame) -> None:
    named = read_off[read_off["strategy"] != ""]
    text = estimates(named["share"], named["se"]) + " / " + estimates(named["sfem"])
    shown = _by_game(named.assign(name=named["strategy"] + ": " + named["actions"]), text)
    rest = 1 - named.groupby(GAME)[["share", "sfem"]].sum().reset_index(drop=True)
    shown["Others"] = estimates(rest["share"]) + " / " + estimates(rest["sfem"])
    caption = (
        "Memory 1: the policies read off Q / SFEM's shares, in percent. Letters are the actions "
        "after CC, CD, DC and DD. SFEM has no name for nine of the 16 policies, and counts their "
        "players towards the strategy that they resemble in the probe."
    )
    report.table("policies-read-off-q", read_off, caption, shown=shown)


def add_families(report: Document, strategies: pd.DataFrame, full: bool) -> None:
    families = strategies[strategies["kind"] == "family"]
    if full:
        rows = families.query(f"memory == 1 and alpha == {BASELINE_ALPHA} and delta >= 0.9")
        rows = rows[(rows["R"] >= 40) & ~rows["name"].isin(_CATEGORIES)].sort_values([*GAME, "nu"])
        rows = rows.assign(game=_titles(rows))[
            [*GAME, "game", "nu", "name", "estimate", "subjects"]
        ]
        rows[["low", "high"]] = [
            tuple(binomtest(round(share * count), count).proportion_ci())
            for share, count in zip(rows["estimate"], rows["subjects"], strict=True)
        ]
        figure = lines(
            rows, "nu", "estimate", series="name", panel="game", ylabel="Share", log_x=True
        )
        caption = "Families of strategies against ν, for memory 1 and α = 0.15"
        report.figure("families-by-nu", figure, f"{caption}, with binomial 95% intervals.")
        shown = settings(rows, [*GAME, "nu"]).assign(
            Family=rows["name"], Share=estimates(rows["estimate"])
        )
        caption += ", in percent."
        report.table("families-by-nu", rows, caption, shown=shown, folded=True)

    terms = [*GAME, "alpha", "nu"] if full else GAME
    percent = families.assign(percent=100 * families["estimate"])
    models = {
        str(name): regress(rows, "percent", terms, dummies=["memory"])
        for name, rows in percent.groupby("name", sort=False)
    }
    caption = "Least squares of each family's and category's share in percent, a cell at a time."
    add_models(report, "family-regressions", models, caption, 3 if full else 2)


def _titles(rows: pd.DataFrame) -> list[str]:
    return [f"δ = {delta:g}, R = {reward:g}" for delta, reward in rows[GAME].to_numpy()]


def _by_game(rows: pd.DataFrame, text: pd.Series) -> pd.DataFrame:
    """A row per game, with `text` in a column per name."""
    wide = rows.assign(text=text).pivot(index=GAME, columns="name", values="text")
    wide = wide[rows["name"].unique()].reset_index()
    return settings(wide, GAME).join(wide.drop(columns=GAME))
