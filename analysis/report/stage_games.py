"""The section on what theory says of each game other than the dilemma."""

import pandas as pd

from analysis.document import Document
from analysis.report.layout import add_table
from analysis.report.material import Material
from analysis.stages import ActionsOnly
from pd_game.rules.stage import Profile, StageGame

_MOST_NAMED = 4


def add(page: Document, material: Material) -> None:
    choices = material.choices
    stages = {label: choices.stage(label) for label in choices.groups.index}
    known = {label: s for label, s in stages.items() if s and not isinstance(s, ActionsOnly)}
    if not known:
        return
    from pd_game.games.description import GameTheory
    from pd_game.games.theory import theory_of

    games = choices.groups.loc[list(known), ["game", "delta", "length"]]
    games["strangers"] = False
    if "matching" in choices.decisions:
        anew = choices.column("matching") == "each_round"
        games["strangers"] = anew.groupby(choices.rows["group"].astype("str")).any()
    games = games.drop_duplicates()
    table = pd.DataFrame([_row(known[label], *own) for label, _, *own in games.itertuples()])
    page.heading("Theory")
    caption = (
        "What theory says. The best profile is the one with the most points in which all choose "
        "alike. The least δ sustains it, among the same players, by reverting for good to the "
        "worst pure equilibrium. Equilibria are those of simultaneous moves."
    )
    add_table(page, "game-theory", table, caption, _as_printed(table))
    distinct = list(dict.fromkeys(known.values()))
    for number, stage in enumerate(distinct, 1):
        theory = theory_of(stage)
        caption, header, rows = GameTheory(stage).payoffs()
        caption = (
            f"{caption}, in {stage.name}. Efficiency goes from {theory.low:.5g} to "
            f"{theory.high:.5g}: from {theory.scale}."
        )
        points = pd.DataFrame(rows, columns=header)
        shown = points.map(lambda cell: cell if isinstance(cell, str) else f"{cell:.5g}")
        name = "payoffs" if len(distinct) == 1 else f"payoffs-{number}"
        add_table(page, name, points, caption, shown, folded=True)


def _row(stage: StageGame, delta: float, length: float, strangers: bool) -> dict[str, object]:
    from pd_game.games.theory import theory_of

    theory = theory_of(stage)
    more = theory.unlisted + len(theory.equilibria[_MOST_NAMED:])
    named = "; ".join(map(_named, theory.equilibria[:_MOST_NAMED])) or "none"
    least = theory.critical_delta
    sustained = ""
    if theory.best and theory.worst and not strangers and (least == 0 or pd.notna(delta)):
        sustained = "yes" if least == 0 or (least and delta >= least - 1e-9) else "no"
    return {
        "game": stage.name,
        "title": stage.title,
        "delta": delta,
        "length": length,
        "pure_nash": f"{named}; {more:,} more" if more else named,
        "best": _named(theory.best) if theory.best else "",
        "critical_delta": float("nan") if least is None else least,
        "sustained": sustained,
        "efficiency_low": theory.low,
        "efficiency_high": theory.high,
    }


def _named(profile: Profile) -> str:
    return f"({', '.join(profile)})"


def _as_printed(table: pd.DataFrame) -> pd.DataFrame:
    def text(column: str, pattern: str) -> pd.Series:
        return table[column].map(lambda x: "" if pd.isna(x) else pattern.format(x))

    is_ambiguous = table.groupby("title")["game"].transform("nunique") > 1
    shown = pd.DataFrame(
        {
            "Game": table["title"].mask(is_ambiguous, table["game"]),
            "δ": text("delta", "{:g}"),
            "Rounds": text("length", "{:g}"),
            "Pure equilibria": table["pure_nash"],
            "Best profile": table["best"],
            "Least δ": text("critical_delta", "{:.3f}"),
            "Sustained": table["sustained"],
            "Efficiency 0 at": text("efficiency_low", "{:.5g}"),
            "100 at": text("efficiency_high", "{:.5g}"),
        }
    )
    return shown.loc[:, shown.ne("").any()]
