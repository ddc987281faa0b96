"""The game that each group played, as far as the data tell."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from analysis.measures import stated_points
from analysis.readers.games import FROM_NAMES
from analysis.sample.designs import known_lengths
from analysis.stages import game_columns
from analysis.units import Codes, Mask, combined_codes, has_value
from pd_game.dilemma.game import OUTCOMES, Game
from pd_game.dilemma.theory import GrimTheory
from pd_game.errors import PdlabError
from pd_game.player import Monitoring, Rules

GAME = ["delta", "R", "S", "T", "P"]
ERRORS = ["noise", "signal_error"]
_MEASURES = ("delta_spne", "delta_rd", "grim_is_equilibrium", "grim_is_risk_dominant", "size_bad")
THEORY = (*_MEASURES, "delta_minus_delta_rd")
"""The columns that `with_theory` adds."""

ONLY_STANDARD = (
    "The theory of Grim is only for the two-player dilemma with simultaneous moves, one partner "
    "in a supergame, and no certain rounds unless they are discounted."
)

FIELDS = {"delta": "delta", "R": "reward", "S": "sucker", "T": "temptation", "P": "punishment"}
"""The field of `Game` for each column."""
_SIGNS_OF = {"noise": ("intended_action", "action"), "signal_error": ("partner_action", "signal")}
"""For each kind of error, the two columns that differ where one happened."""
_USUAL_REWARDS = (32, 40, 48)


def find_games(table: pd.DataFrame, codes: Codes) -> tuple[pd.DataFrame, list[str]]:
    """A row per group with delta, R, S, T and P, and sentences on those that had no column.

    `length` has the rounds of a supergame if the players knew them, and is otherwise blank. `noise`
    and `signal_error` are the chances that an action is carried out and seen wrongly, and `noisy`
    says whether either can happen. A value that varies within the group is blank. `standard` says
    whether the theory of the repeated dilemma covers its rules.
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

    if "payoff" in table and "partner_action" in table:
        earned = _from_payoffs(table, codes)
        if "player_type" in table and (earned.isna() & ~stated).any(axis=None):
            earned = earned.reindex(games.index).fillna(_of_the_treatment(table, codes))
        if "game" in (other := game_columns(table)):
            earned = earned.drop(codes[other["game"].notna()], errors="ignore")
        fill(earned, "The payoff table was read from the points earned.")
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
    lengths = known_lengths(table)
    games["length"] = np.nan if lengths is None else constant(lengths, codes)
    for name in ERRORS:
        games[name], counted = _error_chances(table, codes, name)
        if counted:
            notes.append(f"The data don't state {name}, so it is taken as the share of errors.")
    games["noisy"] = (games[ERRORS] != 0).any(axis=1)
    games["standard"] = ~pd.Series(outside_theory(table)).groupby(codes).any()
    return games, notes


def outside_theory(table: pd.DataFrame) -> Mask:
    """The rows of other games, of a new partner in each round, or of undiscounted certain rounds.

    The theory assumes a simultaneous dilemma with one partner, whose round t counts δ^(t − 1).
    """
    outside = np.zeros(len(table), bool)
    if "game" in (other := game_columns(table)):
        outside |= other["game"].notna().to_numpy()
    if "matching" in table:
        outside |= (table["matching"] == "each_round").to_numpy(bool)
    if "certain_rounds" in table:
        certain = table["certain_rounds"].to_numpy(float, na_value=0) > 1
        outside |= certain & ~has_value(table, "payoff_weight")
    return outside


def constant(column: pd.Series, codes: Codes) -> pd.Series:
    """The value of `column` in each group that has just one."""
    groups = column.groupby(codes)
    return groups.first().where(groups.nunique() == 1)


def has_theory(games: pd.DataFrame) -> pd.Series:
    """Whether each row is a prisoner's dilemma with random termination and standard rules."""
    is_dilemma = games.eval("T > R > P > S and 0 <= delta < 1") & games.get("standard", True)
    return is_dilemma & (games.filter(ERRORS) < 0.5).all(axis=1)


def with_theory(table: pd.DataFrame) -> pd.DataFrame:
    """`table` with the theory's measures for the game in each row's delta, R, S, T and P.

    Without columns for S, T and P they are 12, 50 and 25. The measures allow for any `ERRORS`.
    """
    if "delta" not in table or "R" not in table:
        raise PdlabError("The theory's measures need the columns delta and R.")
    keys = [name for name in (*FIELDS, *ERRORS) if name in table]
    rows = []
    for values in table[keys].dropna().drop_duplicates().to_dict("records"):
        game = Game(**{FIELDS[name]: float(values[name]) for name in FIELDS if name in values})
        noise, signal_error = (float(values.get(name, 0)) for name in ERRORS)
        monitoring: Monitoring = "public" if signal_error else "perfect"
        rules = Rules(game, noise, monitoring=monitoring, signal_error=signal_error)
        rows.append(values | asdict(GrimTheory.of(rules)))
    theory = pd.DataFrame(rows, columns=[*keys, *_MEASURES]).astype(dict.fromkeys(keys, float))
    theory["delta_minus_delta_rd"] = theory["delta"] - theory["delta_rd"]
    stale = theory.columns.difference(keys)
    return table.drop(columns=stale, errors="ignore").merge(theory, on=keys, how="left")


def _error_chances(table: pd.DataFrame, codes: Codes, name: str) -> tuple[pd.Series, bool]:
    """Each group's chance of one of the `ERRORS`, and whether some had to be counted from play."""
    stated = pd.Series(np.nan, table.index)
    if name in table:
        stated = pd.to_numeric(table[name], errors="coerce").astype(float)
    meant, result = _SIGNS_OF[name]
    if meant not in table or result not in table:
        return constant(stated.fillna(0), codes) if name in table else _zeros(codes), False
    if name == "noise" and "treatment" in table:  # A simulation has it only in its name.
        in_name = table["treatment"].astype("category").str.extract(r" noise([\d.]+)(?: |$)")[0]
        stated = stated.fillna(in_name.astype(float))
    both = table[meant].notna() & table[result].notna()
    wrong = table[meant].astype("category").array != _like(table[result], table[meant])
    observed = pd.Series(wrong, table.index, float).where(both).groupby(codes).mean().fillna(0)
    unstated = ~stated.notna().groupby(codes).any()
    chances = constant(stated, codes).mask(unstated, observed)
    return chances, bool((unstated & (observed > 0)).any())


def _zeros(codes: Codes) -> pd.Series:
    return pd.Series(0.0, range(codes.max() + 1))


def _like(column: pd.Series, other: pd.Series) -> pd.Categorical:
    """A column of actions with the categories of another, so that the two can be compared."""
    categories = other.astype("category").cat.categories
    return column.astype("category").cat.set_categories(categories).array


def _from_payoffs(table: pd.DataFrame, codes: Codes) -> pd.DataFrame:
    """Each group's R, S, T and P as the points earned show them, where those never vary."""
    found, points = {}, pd.Series(stated_points(table).round(9))
    for name, outcome in zip("RSTP", OUTCOMES, strict=True):
        own, other = outcome[0], outcome[1]
        rows = ((table["action"] == own) & (table["partner_action"] == other)).to_numpy()
        found[name] = constant(points[rows], codes[rows])
    return pd.DataFrame(found).astype(float)


def _of_the_treatment(table: pd.DataFrame, codes: Codes) -> pd.DataFrame:
    """Each group's payoffs as all players of its treatment show them, if they show all four.

    One kind of player may never meet an outcome, as AllD never earns R.
    """
    treatments = combined_codes(table, ["treatment", "part"])
    payoffs = _from_payoffs(table, treatments).dropna()
    own = constant(pd.Series(treatments), codes)
    return payoffs.reindex(own).set_axis(own.index)
