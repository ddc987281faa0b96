"""The opening section where several kinds of player played one game: do they play alike?"""

import warnings

import pandas as pd

from analysis.document import Document
from analysis.figures.stacks import OTHER, UNIDENTIFIED, estimate_and_shares
from analysis.labels import counted
from analysis.report.layout import MOST_DRAWN, add_table
from analysis.report.material import Material
from analysis.sample.games import ERRORS, GAME
from analysis.sample.labels import game_labels
from analysis.sfem import Fit
from analysis.statistics.comparisons import compare_groups, holm, too_few_units
from analysis.statistics.cooperation import rates
from analysis.statistics.printing import estimates, p_value
from analysis.statistics.ranks import LEVEL
from pd_game.errors import PdlabError, PdlabWarning

_MOST_STRATEGIES = 7
_LEAST_SHARE = 0.05
_METHOD = (
    "Each kind of player is compared with the first in its game. Cooperation is tested on the "
    "independent units' rates, and the strategy shares by an F test on the units' scores. The "
    "table's CSV file names each test, and has Holm's p over all rows."
)


def add(page: Document, material: Material) -> None:
    choices = material.dilemma
    if choices.groups.empty or (table := _rivals(choices.groups)).empty:
        return
    found = rates(choices.counts, ["group"]).astype({"group": "str"}).set_index("group")
    table = table.join(found[["cooperation", "standard_error", "low", "high"]])
    shares = _main_shares(material.fit, table.index)
    pairs = list(table["compared_with"].dropna().items())
    tests = compare_groups(choices.counts, choices.groups, pairs=[pair[::-1] for pair in pairs])
    table = table.join(tests.set_index("second")[["test", "p", "p_holm"]])
    table["p_shares"] = pd.Series({b: _p_of_shares(material.fit, a, b) for b, a in pairs})
    table["p_shares_holm"] = holm(table["p_shares"])

    page.heading("Kinds of player")
    page.paragraph(_in_brief(table))
    shown = pd.DataFrame(
        {
            "Game": table["game"].mask(table["game"].duplicated(), ""),
            "Players": table["players"],
            "Cooperation": estimates(table["cooperation"], table["standard_error"]),
            "p": table["p"].map(p_value),
            **{name: estimates(column, digits=0) for name, column in shares.items()},
            "p (shares)": table["p_shares"].map(p_value),
        }
    )
    caption = (
        "Cooperation (standard error) and estimated strategy shares by kind of player, in percent. "
        "Each p is of the difference from the first row of that game. "
        f"{page.once(too_few_units(tests))}"
    ).strip()
    if UNIDENTIFIED in shares:
        caption += f" {UNIDENTIFIED} is the share whose play fits several strategies equally well."
    if table["game"].nunique() == 1:
        shown = shown.drop(columns="Game")
    add_table(page, "kinds-of-player", table.join(shares).reset_index(), caption, shown)
    drawn = table.head(MOST_DRAWN).rename(
        columns={"game": "block", "players": "label", "cooperation": "value"}
    )
    titles = "Cooperation (%)", "Strategy shares (%)"
    figure = estimate_and_shares(drawn, shares.head(MOST_DRAWN), titles, percent=True)
    caption = "Cooperation with 95% intervals, and strategy shares, by kind of player."
    if len(table) > MOST_DRAWN:
        caption += f" The first {MOST_DRAWN} rows of the table are drawn."
    page.figure("kinds-of-player", figure, caption)
    material.methods.append(_METHOD)


def _rivals(groups: pd.DataFrame) -> pd.DataFrame:
    """The groups whose game other kinds played too, game by game, each with the first in it."""
    keys = [*GAME, "length", *ERRORS]
    game = groups.groupby(keys, dropna=False).ngroup()
    known = groups[keys[: len(GAME) + 1]].notna().any(axis=1) | (game.nunique() == 1)
    groups = groups[known & (groups["player"].groupby(game).transform("nunique") > 1)]
    groups = groups.loc[game[groups.index].sort_values(kind="stable").index]
    names, game = groups.index.to_series(), game[groups.index]
    is_ambiguous = names.groupby([game, groups["players"]]).transform("size") > 1
    first = names.groupby(game).transform("first")
    return pd.DataFrame(
        {
            "game": game_labels(groups[keys]),
            "players": groups["players"].mask(is_ambiguous, names),
            "compared_with": first.mask(first == names),
        }
    )


def _main_shares(fit: Fit, groups: pd.Index) -> pd.DataFrame:
    """Each group's shares of the strategies that are commonest somewhere, and of all others.

    A share that isn't identified is at its least, and the remainder stands apart.
    """
    shares = pd.DataFrame([fit[group].shares for group in groups], groups).fillna(0)
    unclear = pd.Series(0.0, groups)
    for group in groups:
        names = list(fit[group].unidentified)
        least = [fit[group].ranges[name][0] for name in names]
        unclear[group] = shares.loc[group, names].sum() - sum(least)
        shares.loc[group, names] = least
    largest = shares.max()
    main = largest[largest >= _LEAST_SHARE].nlargest(_MOST_STRATEGIES).index
    others = shares.drop(columns=main).sum(axis=1)
    shares = shares.loc[:, shares.columns.isin(main)]
    rest = {OTHER: others, UNIDENTIFIED: unclear}
    return shares.assign(**{name: share for name, share in rest.items() if share.max() >= 0.005})


def _p_of_shares(fit: Fit, first: str, second: str) -> float:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PdlabWarning)  # The table leaves such a p blank.
        try:
            test = fit.compare(first, second).iloc[0]
        except PdlabError:  # The units aren't known.
            return float("nan")
    return float(test["p"]) if test["least_p"] <= LEVEL else float("nan")


def _in_brief(table: pd.DataFrame) -> str:
    """The opening sentences: the largest gap, and how many differences are significant."""
    compared = table.dropna(subset="compared_with")
    theirs = table.loc[compared["compared_with"]].set_axis(compared.index)
    widest = (compared["cooperation"] - theirs["cooperation"]).abs().idxmax()
    own, other = compared.loc[widest], theirs.loc[widest]
    where = f" at {own.game}" if table["game"].nunique() > 1 else ""
    opening = "The widest gap in cooperation is" if len(compared) > 1 else "Cooperation is"
    text = (
        f"{opening} {other.cooperation:.0%} for {other.players} against {own.cooperation:.0%} for "
        f"{own.players}{where}."
    )
    for column, what in (("p_holm", "cooperation"), ("p_shares_holm", "strategy shares")):
        if tested := int(compared[column].count()):
            text += (
                f" The difference in {what} is significant in {(compared[column] <= LEVEL).sum()} "
                f"of {counted(tested, 'test')} (Holm's p ≤ {LEVEL})."
            )
    return text
