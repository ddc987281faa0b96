"""People beside Q-learners and language models."""

from collections.abc import Mapping

import pandas as pd
from scipy.stats import mannwhitneyu

from analysis.document import Document
from analysis.figures.charts import cooperation_by_game
from analysis.readers import Source, read_roster
from analysis.sample.selection import Scoring, scored_rows
from analysis.statistics.between import UnitRates, welch
from analysis.statistics.choices import tally
from analysis.statistics.comparisons import unit_means
from analysis.statistics.means import means
from analysis.statistics.printing import estimates
from analysis.sweeps import settings
from analysis.units import Mask, chose_defection, is_human
from pd_game.errors import PdlabError, warn
from pdlab.replication.cooperation.paper import (
    GAME,
    GAMES,
    at,
    published,
    published_cooperation,
)

HUMANS, MODELS = "Humans", "Language models"

_ByPlayers = Mapping[str, pd.DataFrame]


def unit_rates(source: Source, who: str) -> pd.DataFrame:
    """The cooperation rate of each independent unit in those games that the paper has.

    Where actions were carried out with noise, the intended ones count.
    """
    roster = read_roster(source)
    table = roster.table
    if missing := [name for name in GAME if name not in table]:
        raise PdlabError(f"{who}: the data need {' and '.join(missing)}, to tell the games apart.")
    scored = _choices_of(who, table)
    known = pd.MultiIndex.from_frame(table[GAME].astype(float).round(6)).isin(
        [(game.delta, game.reward) for game in GAMES]
    )
    for name, payoff in zip("STP", GAMES[0].payoffs[1:], strict=True):
        known &= (table[name] == payoff).to_numpy() if name in table else True
    if not (scored & known).any():
        raise PdlabError(f"{who}: none of the games is one of the paper's twelve.")
    if others := (scored & ~known).sum():
        warn(f"{who}: {others:,} choices in games other than the paper's twelve are left out.")
    rows = table[GAME].astype(float).round(6).assign(unit=roster.units().codes)
    rows = rows.assign(subject=roster.subjects, cooperates=~chose_defection(table))
    units = unit_means(tally(rows[scored & known], [*GAME, "unit", "subject"]), GAME)
    return units.rename(columns={"rate": "cooperation"})


def _choices_of(who: str, table: pd.DataFrame) -> Mask:
    """The rows to score as `who`'s, with a warning for each kind that is left out.

    A lab export can hold people and language models, and either may be the ones wanted.
    """
    selection = scored_rows(table, Scoring(with_bots=who == MODELS))
    scored, notes = selection.mask, list(selection.notes)
    if who == MODELS and "player_type" in table:
        models = table["player_type"].astype(str).str.startswith("llm:").to_numpy()
        if models.any() and (others := (scored & ~models).sum()):
            scored = scored & models
            notes.append(f"{others:,} choices of other players are left out.")
    against = (scored & is_human(table) & ~is_human(table, "partner_type")).sum()
    if who == HUMANS and against:
        notes.append(f"{against:,} choices were made against bots. The paper's people met people.")
    for note in notes:
        warn(f"{who}: {note}")
    return scored


def add_humans(
    report: Document, runs: pd.DataFrame, brought: Mapping[str, pd.DataFrame], full: bool
) -> None:
    """Add people's cooperation beside that of algorithms, and the differences.

    `brought` has the `unit_rates` of the user's own data, under HUMANS and MODELS.
    """
    report.heading("Humans and algorithms")
    learners = {f"Q, ν = {nu}": at(runs, nu) for nu in ((20, 1000) if full else (20,))}
    units = learners | {f"{who} (your data)": rates for who, rates in brought.items()}
    rates = {}
    for who, name in ((HUMANS, "human_cooperation"), (MODELS, "llm_cooperation")):
        theirs = published_cooperation(name)
        rates[f"{who} (published)"] = theirs.rename(columns={"published": "mean"})
    rates |= {who: means(rows, "cooperation", GAME) for who, rows in units.items()}
    table = pd.concat(rates, names=["players"]).reset_index("players").reset_index(drop=True)
    table = table.rename(columns={"mean": "cooperation"}).drop(columns="units")
    figure = cooperation_by_game(table, series="players", panel="R")
    report.figure(
        "humans-and-algorithms", figure, "Cooperation, with Q-learners pooled over memory."
    )
    text = estimates(table["cooperation"], table["se"])
    wide = table.assign(text=text).pivot(index=GAME, columns="players", values="text").reset_index()
    shown = settings(wide, GAME).join(wide[list(rates)])
    caption = "Cooperation in percent. Eight of the human rates are from earlier experiments."
    report.table("humans-and-algorithms", table, caption, shown=shown)
    _add_differences(report, "humans-minus-algorithms", rates, units)
    _add_differences_by_memory(report, learners, rates, units)
    _add_test_note(report, tested=HUMANS in brought)

    shares = published("human_strategies")
    shown = settings(shares, GAME).join(shares.drop(columns=GAME).map("{:g}".format))
    caption = "For comparison, the published strategy shares of people, in percent, and σ."
    report.table("human-strategies", shares, caption, shown=shown)


def _add_differences_by_memory(
    report: Document, learners: _ByPlayers, rates: _ByPlayers, units: _ByPlayers
) -> None:
    """The paper's own table: a column for each memory and ν, and one for its baseline rates."""
    rates = {who: rows for who, rows in rates.items() if who.startswith(HUMANS)}
    units = dict(units)
    theirs = published_cooperation("q_cooperation").rename(columns={"published": "mean"})
    for memory, rows in theirs.groupby("memory"):
        rates[f"Memory {memory}: Q, ν = 20 (published)"] = rows
    for who, runs in learners.items():
        for memory, rows in runs.groupby("memory"):
            units[f"Memory {memory}: {who}"] = rows
            rates[f"Memory {memory}: {who}"] = means(rows, "cooperation", GAME)
    _add_differences(report, "humans-minus-algorithms-by-memory", rates, units)


def _add_differences(report: Document, name: str, rates: _ByPlayers, units: _ByPlayers) -> None:
    """A table for the published humans, and one for the user's. Tests need both sides' `units`."""
    people = [who for who in rates if who.startswith(HUMANS)]
    rows = [
        {
            "humans": humans,
            "algorithm": algorithm,
            **{name: pair[name] for name in GAME},
            "difference": pair["mean_x"] - pair["mean_y"],
            "se": (pair["se_x"] ** 2 + pair["se_y"] ** 2) ** 0.5,
            **_test(units.get(humans), units.get(algorithm), pair["delta"], pair["R"]),
        }
        for humans in people
        for algorithm in rates
        if algorithm not in people
        for pair in _paired(rates[humans], rates[algorithm])
    ]
    table = pd.DataFrame(rows)
    for humans, ending in zip(people, ("", "-your-data"), strict=False):
        part = table[table["humans"] == humans]
        text = estimates(part["difference"], part["se"].where(part["se"] > 0))
        text += list(map(_shown_p, part["p"]))
        wide = part.assign(text=text).pivot(index=GAME, columns="algorithm", values="text")
        shown = settings(wide.reset_index(), GAME).join(wide.reset_index(drop=True))
        caption = f"{humans} minus algorithms, in points. Published rates are taken as exact."
        report.table(name + ending, part, caption, shown=shown)


def _add_test_note(report: Document, tested: bool) -> None:
    if not tested:
        report.note(
            "The paper's individual records aren't public, so there is no test. "
            "Give your own data with --humans to get one for each game."
        )
    else:
        report.paragraph(
            "p is from a two-sided Welch's t test of runs against your independent units: "
            "matching groups, else lab sessions, else subjects. Each unit counts once in the "
            "rates, and a game needs two units for a test."
        )


def _shown_p(p: float) -> str:
    if pd.isna(p):
        return ""
    return ", p < 0.001" if p < 0.001 else f", p = {p:.3f}"


def _paired(humans: pd.DataFrame, algorithm: pd.DataFrame) -> list[dict[str, float]]:
    first, second = (
        rates.reindex(columns=[*GAME, "mean", "se"], fill_value=0.0)
        for rates in (humans, algorithm)
    )
    return list(first.merge(second, on=GAME).to_dict("records"))


def _test(
    humans: pd.DataFrame | None, algorithm: pd.DataFrame | None, delta: float, reward: float
) -> dict[str, float]:
    """Welch's test of people against an algorithm. `u` only describes how their units rank."""
    if humans is None or algorithm is None:
        return dict.fromkeys(("human_units", "u", "p", "t", "df"), float("nan"))
    people, runs = (
        rows[(rows["delta"] == delta) & (rows["R"] == reward)] for rows in (humans, algorithm)
    )
    result = welch(
        UnitRates(people["cooperation"], people["subjects"], spread=people["spread"]),
        UnitRates(runs["cooperation"], runs.get("subjects", 2), spread=runs.get("spread", 0)),
    )
    return {
        "human_units": len(people),
        "u": float(mannwhitneyu(people["cooperation"], runs["cooperation"]).statistic),
        "p": float(result.p),
        "t": float(result.t),
        "df": float(result.df),
    }
