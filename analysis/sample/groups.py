"""The groups that statistics are given for, and who plays in each."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.columns import find_columns
from analysis.units import Codes, combined_codes, is_human
from pd_game.errors import PdlabError
from pd_game.table import HUMAN

MOST_GROUPS = 300
PEOPLE = "people"

_KINDS = ("player_type", "partner_type")
_PREFIXES = {"treatment": "", "part": "", "player_type": "", "partner_type": "vs ", "delta": "δ = "}


def find_groups(table: pd.DataFrame, by: str | Sequence[str] | None) -> tuple[Codes, pd.DataFrame]:
    """Each row's group, and a row per group with its label (`group`) and its `players`.

    Without `by` the groups are the treatments, split by part and where δ or R vary. Kinds of
    player are never mixed, nor are people who met different kinds of partner.
    """
    if by is None:
        asked, implied = ["treatment"], ["part", *_KINDS, "delta", "R"]
    else:
        asked, implied = find_columns(table, by), list(_KINDS)
    kinds = {name: _kinds(table, name) for name in _KINDS}
    keys = table.assign(**kinds).filter(list(dict.fromkeys([*asked, *implied])))
    if "partner_type" not in asked:
        keys["partner_type"] = keys["partner_type"].where(is_human(table))
    if "part" in keys and "part_number" in table:
        order = table["part_number"].astype(float).groupby(keys["part"]).mean().sort_values()
        keys["part"] = keys["part"].astype("category").cat.set_categories(list(order.index))
    codes = combined_codes(keys, keys.columns)
    if codes.max() >= MOST_GROUPS:
        raise PdlabError(
            f"The data fall into {codes.max() + 1:,} groups; the limit is {MOST_GROUPS}. "
            "Choose coarser ones with --by."
        )
    values = keys.groupby(codes).first()
    partners = constant(kinds["partner_type"], codes)
    players = [
        own if pd.isna(other) or other == own else f"{own} vs {other}"
        for own, other in zip(values["player_type"], partners, strict=True)
    ]
    described = {
        "group": _labels(values, asked),
        "player": list(values["player_type"]),
        "players": players,
    }
    if "part" in values:
        described["part"] = list(values["part"])
    return codes, pd.DataFrame(described)


def constant(column: pd.Series, codes: Codes) -> pd.Series:
    """The value of `column` in each group that has just one."""
    groups = column.groupby(codes)
    return groups.first().where(groups.nunique() == 1)


def _kinds(table: pd.DataFrame, column: str) -> pd.Series:
    """A column of kinds of player, with people first. A blank or a missing column means people."""
    if column not in table:
        return pd.Series(
            pd.Categorical.from_codes(np.zeros(len(table), np.int8), [PEOPLE]), table.index
        )
    kinds = table[column].astype("category")
    others = [kind for kind in kinds.cat.categories if kind not in (HUMAN, PEOPLE)]
    return kinds.cat.set_categories([PEOPLE, *others]).fillna(PEOPLE)


def _labels(values: pd.DataFrame, asked: Sequence[str]) -> list[str]:
    """Each group's label, from its values of the grouping columns.

    A label names the columns that were asked for, and the others where they tell groups apart.
    """
    labels = [""] * len(values)
    for place, (name, column) in enumerate(values.items()):
        same_so_far = column.groupby(combined_codes(values, values.columns[:place]))
        splits = (same_so_far.transform("nunique", dropna=False) > 1).to_numpy()
        varies = column.nunique() > 1
        for row, value in enumerate(column):
            text = "(blank)" if pd.isna(value) else _text(value)
            if name == "player_type":
                needed = splits[row] or (varies and text not in labels[row])
            else:
                stands_for_treatment = name in ("delta", "R") and "treatment" not in values
                needed = pd.notna(value) and (splits[row] or (varies and stands_for_treatment))
            if not needed and name not in asked:
                continue
            if labels[row]:
                labels[row] += " " if name == "partner_type" else ", "
            labels[row] += _PREFIXES.get(name, f"{name} = ") + text
    named = pd.Series([label or "all" for label in labels])
    repeats = named.groupby(named).cumcount()
    return [f"{label} ({n + 1})" if n else label for label, n in zip(named, repeats, strict=True)]


def _text(value: object) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(value)
