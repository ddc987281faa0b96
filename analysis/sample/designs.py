"""What a decision table says about the design under which each row was played."""

import numpy as np
import pandas as pd

from analysis.columns import plain
from analysis.stages import game_columns
from analysis.units import Mask, combined_codes, has_value, is_human

LENGTH = "known_length"
"""The column of `design_columns` with the rounds of a supergame whose length the players knew."""

_GAME = ("delta", "g", "l", "R", "S", "T", "P", "certain_rounds")
_RULES = ("termination", "noise", "monitoring", "signal_error", "matching", "partner_info")
_OF_LAB = (
    *("cooperate_label", "config_defect_label", "config_language", "config_round_seconds"),
    "config_real_world_currency_per_point",
)
"""What a lab session's exports add. Elsewhere, labels may be drawn anew for each game."""
_NAMES_OF_LENGTH = ("horizon", "knownlength", "fixedlength")


def design_columns(table: pd.DataFrame) -> pd.DataFrame:
    """The columns in which designs can differ, beside the treatment, the part and the players.

    A column that changes within a supergame records events and no design, so it is left out.
    """
    design = pd.concat([game_columns(table), table.filter(_GAME)], axis=1)
    if (lengths := known_lengths(table)) is not None:
        design[LENGTH] = lengths
    design[list(table.filter(_RULES))] = table.filter(_RULES)
    if "termination" in table:
        for name, column in table.filter(_OF_LAB).items():
            design[name] = column.where(is_human(table) & has_value(table, "termination"))
    goes_on = _goes_on(table)
    return design[[name for name in design if not _changes(design, name, goes_on)]]


def known_lengths(table: pd.DataFrame) -> pd.Series | None:
    """Each row's length of a supergame, where the players knew it. None if they never did."""
    lengths = pd.Series(np.nan, table.index)
    for name in table:
        if plain(name) in _NAMES_OF_LENGTH and pd.api.types.is_numeric_dtype(table[name]):
            lengths = table[name].astype(float).where(table[name] >= 1)
    if "delta" in table:  # With a random end, such a column holds the length that was drawn.
        lengths = lengths.mask(table["delta"] < 1)
    if "termination" in table and (fixed := table["termination"] == "fixed").any():
        rounds = table["round"].where(fixed)
        finished = rounds.mask(table["complete"] == 0) if "complete" in table else rounds
        in_session = finished.groupby(combined_codes(table, ["treatment", "part", "session"]))
        in_part = rounds.groupby(combined_codes(table, ["treatment", "part"]))
        longest = in_session.transform("max").fillna(in_part.transform("max"))
        lengths = lengths.fillna(longest.where(fixed))
    return lengths if lengths.notna().any() else None


def _goes_on(table: pd.DataFrame) -> Mask:
    """For each row but the first, whether it has the round after that of the row before."""
    return np.diff(table["round"].to_numpy(np.int32)) == 1


def _changes(design: pd.DataFrame, name: str, goes_on: Mask) -> bool:
    column = design[name]
    is_text = not pd.api.types.is_numeric_dtype(column)
    values = combined_codes(design, [name]) if is_text else column.to_numpy(float, na_value=np.nan)
    return bool((goes_on & (np.abs(np.diff(values)) > 0)).any())
