"""Whether people can tell a bot from a person better than chance."""

import numpy as np
import pandas as pd
from scipy.special import stdtr

from analysis.partners import meets_bot
from analysis.statistics.choices import Choices
from analysis.statistics.sandwich import Sandwich
from pd_game.table import BY_STAND_IN

_COLUMNS = [
    *("treatment", "guesses", "correct", "by_chance", "said_of_bots", "said_of_people"),
    *("difference", "standard_error", "df", "p"),
]


def guess_table(choices: Choices) -> pd.DataFrame:
    """A row for each treatment whose subjects guessed, and one for "all" if there are several.

    `said_of_bots` and `said_of_people` are the shares of such partners who were taken for a
    computer. Guesses beat chance if the first is higher; p tests their difference by CR2.
    `by_chance` is the share that the same guesses would get right if they were shuffled.
    """
    rows = _guesses(choices)
    samples = list(rows.groupby("treatment", sort=False))
    if len(samples) > 1:
        samples.append(("all", rows))
    found = []
    for name, some in samples:
        said, bots = some["said"].mean(), some["bot"].mean()
        found.append(
            {
                "treatment": name,
                "guesses": len(some),
                "correct": (some["said"] == some["bot"]).mean(),
                "by_chance": said * bots + (1 - said) * (1 - bots),
                "said_of_bots": some.loc[some["bot"], "said"].mean(),
                "said_of_people": some.loc[~some["bot"], "said"].mean(),
                **_difference(some),
            }
        )
    table = pd.DataFrame(found, columns=_COLUMNS)
    if choices.groups["independent"].all():
        return table
    return table.assign(standard_error=np.nan, df=np.nan, p=np.nan)


def _guesses(choices: Choices) -> pd.DataFrame:
    """A row for each guess. A partner for whom a stand-in played was neither, so isn't counted."""
    table = choices.decisions
    if "guessed_computer" not in table or "partner_type" not in table:
        return pd.DataFrame(columns=["treatment"])
    supergames = np.cumsum(table["round"].to_numpy() == 1)
    said = pd.to_numeric(choices.column("guessed_computer"), errors="coerce")
    rows = choices.rows[["group", "unit"]].assign(
        supergame=supergames[choices.rows.index],
        said=said == 1,
        bot=meets_bot(table)[choices.rows.index],
    )
    rows = rows[said.notna()].drop_duplicates("supergame").sort_values("group", kind="stable")
    if "partner_decided_by" in table:
        mixed = supergames[np.asarray(table["partner_decided_by"] == BY_STAND_IN)]
        rows = rows[~rows["supergame"].isin(mixed)]
    return rows.assign(treatment=_treatments(table.loc[rows.index], rows["group"]))


def _treatments(table: pd.DataFrame, groups: pd.Series) -> pd.Series:
    """Each row's treatment and part, or its group's name where that holds the same rows."""
    names = pd.Series("", table.index)
    for column in table.columns.intersection(["treatment", "part"]):
        names += ", " + table[column].astype(str).fillna("")
    names = names.str.strip(", ").replace("", "all")
    one_group = groups.groupby(names).transform("nunique") == 1
    one_treatment = names.groupby(groups).transform("nunique") == 1
    return groups.astype(str).where(one_group & one_treatment, names)


def _difference(rows: pd.DataFrame) -> dict[str, float]:
    """The slope of the guess on the truth, with its CR2 test; nothing with one kind of partner."""
    if rows["bot"].nunique() < 2:
        return {}
    rows = rows.sort_values("unit")
    fitted = rows.groupby("bot")["said"].mean()
    residuals = rows["said"].to_numpy(float) - fitted.to_numpy()[rows["bot"].to_numpy(int)]
    matrix = np.column_stack([np.ones(len(rows)), rows["bot"]])
    sandwich = Sandwich.of(matrix, np.ones(len(rows)), residuals, rows["unit"].to_numpy())
    (variance,), (df,) = sandwich.cr2(np.array([[0.0], [1.0]]))
    difference = fitted[True] - fitted[False]
    error = np.sqrt(variance) if variance > 1e-20 else np.nan
    p = 2 * stdtr(df, -abs(difference) / error)
    return {"difference": difference, "standard_error": error, "df": df, "p": p}
