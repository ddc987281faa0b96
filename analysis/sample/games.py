"""The game that each group played, as far as the data tell."""

import numpy as np
import pandas as pd

from analysis.readers.games import FROM_NAMES
from analysis.sample.groups import constant
from analysis.units import Codes, Mask
from pd_game.dilemma.game import OUTCOMES, Game
from pd_game.errors import PdlabError

GAME = ["delta", "R", "S", "T", "P"]
_MEASURES = ("delta_spne", "delta_rd", "grim_is_equilibrium", "grim_is_risk_dominant", "size_bad")
THEORY = (*_MEASURES, "delta_minus_delta_rd")
"""The columns that `with_theory` adds."""

FIELDS = {"delta": "delta", "R": "reward", "S": "sucker", "T": "temptation", "P": "punishment"}
"""The field of `Game` for each column."""
_USUAL_REWARDS = (32, 40, 48)


def find_games(table: pd.DataFrame, codes: Codes) -> tuple[pd.DataFrame, list[str]]:
    """A row per group with delta, R, S, T and P, and sentences on those that had no column.

    `noisy` says whether the group's actions were carried out or seen with errors.
    """
    games = pd.DataFrame(index=range(codes.max() + 1), columns=GAME, dtype=float)
    stated = games.notna()
    for name in table.columns.intersection(GAME):
        games[name] = constant(table[name], codes).astype(float)
        stated[name] = table[name].notna().groupby(codes).any()
    notes = [note for note in table.attrs.get("notes", ()) if FROM_NAMES in note]

    def fill(values: pd.DataFrame, note: str) -> None:
        values = values.reindex_like(games).where(games.isna() & ~stated)
        if values.notna().any(axis=None):
            games.update(values)
            notes.append(note)

    if "payoff" in table:
        fill(_from_payoffs(table, codes), "The payoff table was read from the points earned.")
    default = Game()
    sucker, temptation, punishment = default.sucker, default.temptation, default.punishment
    usual = pd.DataFrame({"S": sucker, "T": temptation, "P": punishment}, games.index, dtype=float)
    agrees = (games[usual.columns].fillna(usual) == usual).all(axis=1)
    fill(
        usual[agrees & games["R"].isin(_USUAL_REWARDS) & games["delta"].notna()],
        "The other payoffs aren't in the data. As R is 32, 40 or 48, they are assumed to be those "
        f"of Dal Bó and Fréchette (2011): S = {sucker:g}, T = {temptation:g} and "
        f"P = {punishment:g}.",
    )
    games["noisy"] = np.bincount(codes[_with_errors(table)], minlength=len(games)) > 0
    return games, notes


def has_theory(games: pd.DataFrame) -> pd.Series:
    """Whether each row is a prisoner's dilemma with random termination."""
    return games.eval("T > R > P > S and 0 <= delta < 1")


def with_theory(table: pd.DataFrame) -> pd.DataFrame:
    """`table` with the theory's measures for the game in each row's delta, R, S, T and P.

    Without columns for S, T and P they are 12, 50 and 25.
    """
    if "delta" not in table or "R" not in table:
        raise PdlabError("The theory's measures need the columns delta and R.")
    keys = [name for name in FIELDS if name in table]
    rows = []
    for values in table[keys].dropna().drop_duplicates().to_dict("records"):
        game = Game(**{FIELDS[name]: float(value) for name, value in values.items()})
        rows.append({**values, **{name: getattr(game, name) for name in _MEASURES}})
    theory = pd.DataFrame(rows, columns=[*keys, *_MEASURES]).astype(dict.fromkeys(keys, float))
    theory["delta_minus_delta_rd"] = theory["delta"] - theory["delta_rd"]
    stale = theory.columns.difference(keys)
    return table.drop(columns=stale, errors="ignore").merge(theory, on=keys, how="left")


def _with_errors(table: pd.DataFrame) -> Mask:
    """The rows that state a chance of an error, or that show one."""
    found = np.zeros(len(table), bool)
    for chance in table.columns.intersection(["noise", "signal_error"]):
        found |= np.asarray(pd.to_numeric(table[chance], errors="coerce") > 0)
    for meant, result in (("intended_action", "action"), ("partner_action", "signal")):
        if meant in table and result in table:
            differs = (table[meant] == "C") != (table[result] == "C")
            found |= np.asarray(differs & table[meant].notna() & table[result].notna())
    return found


def _from_payoffs(table: pd.DataFrame, codes: Codes) -> pd.DataFrame:
    """Each group's R, S, T and P as the points earned show them, where those never vary."""
    found = {}
    for name, outcome in zip("RSTP", OUTCOMES, strict=True):
        own, other = outcome[0], outcome[1]
        rows = ((table["action"] == own) & (table["partner_action"] == other)).to_numpy()
        found[name] = constant(table["payoff"][rows], codes[rows])
    return pd.DataFrame(found).astype(float)
