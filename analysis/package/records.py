"""The session configs as they were played, for a package's config.json."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pandas as pd

from analysis.readers.settings import setting_type
from pd_game.files.sheets import cells
from pd_lab.config.variants import read_variants

_DESIGN_COLUMNS = (
    *("delta", "R", "S", "T", "P", "termination", "noise", "matching", "partner_info", "seed"),
    *("practice", "delegation", "delegation_told", "chat", "monitoring", "signal_error"),
    *("computer_chance", "bot_info", "game", "certain_rounds"),
)


def configs_as_played(
    decisions: pd.DataFrame, subjects: pd.DataFrame | None
) -> list[dict[str, Any]]:
    """The settings of each lab session and treatment, as a session config takes them.

    A lab's table of subjects has the whole session config. Without it, the decision table shows
    the game and some of the design.
    """
    if subjects is not None and any(name.startswith("config_") for name in subjects):
        settings = subjects.filter(regex="^(config_|seed$|lengths$)").columns
        table = subjects.filter(["session", "treatment", "matching_group", "part_order", *settings])
        table = table.dropna(how="all", subset=settings)
    else:
        table = decisions.filter(["session", "treatment", "part", *_DESIGN_COLUMNS])
        if "payoff_weight" in decisions:
            table["discounted"] = decisions["payoff_weight"].notna()
    table = table.drop_duplicates()
    for name in table:
        if setting_type(name) is bool:
            table[name] = cells.flags(table[name])
    shared = [name for name in table if name not in ("matching_group", "part_order", "lengths")]
    if not shared:
        return []
    by_row = [_config(row) for row in table[shared].to_dict("records")]
    alike = defaultdict(list)
    for position, config in enumerate(by_row):
        alike[tuple(config.items())].append(position)
    configs = []
    for positions in alike.values():
        config, rows = by_row[positions[0]], table.iloc[positions]
        endings = [str((config | part).get("termination")).lower() for part in _parts(config)]
        if "fixed" not in endings and (lengths := _lengths(rows, config)):
            config["lengths"] = lengths
        configs.append(config)
    return configs


def _config(row: Mapping[str, Any]) -> dict[str, Any]:
    """A row's settings, without those that other keys overrule.

    The lab's download has values for these too, which differ with the order of the parts.
    """
    config = {
        name.removeprefix("config_"): _setting(name, value)
        for name, value in row.items()
        if pd.notna(value)
    }
    parts = _parts(config)
    for key in list(config):
        if all(key in part for part in parts):
            del config[key]
    for payoff, normalised in (("temptation", "gain"), ("sucker", "loss")):
        if config.get(normalised) or all({payoff, normalised} & part.keys() for part in parts):
            config.pop(payoff, None)
    return config


def _parts(config: Mapping[str, Any]) -> list[dict[str, str]]:
    """The keys that each part changes. A config without parts has one that changes none."""
    return list(read_variants(config.get("parts", ""), "part").values()) or [{}]


def _setting(column: str, value: Any) -> Any:
    """A cell as its key's value: yes or no as a bool, and a whole number as an int."""
    if setting_type(column) is bool:
        return bool(value)
    if column == "seed" and isinstance(value, str) and value.isdecimal():
        return int(value)  # The readers keep a long one as text, so that no digit is lost.
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _lengths(rows: pd.DataFrame, config: Mapping[str, Any]) -> str:
    """The key `lengths`: the lists of these matching groups, in the order of their numbers."""
    if "lengths" not in rows:
        return ""
    if "matching_group" in rows:
        rows = rows.sort_values("matching_group", key=cells.numbers, kind="stable")
    if config.get("same_lengths") and "part_order" in rows:  # The orders of parts share each list.
        rows = rows[rows["part_order"] == rows["part_order"].iloc[0]]
    *earlier, last = cells.labels(rows["lengths"]).dropna().tolist() or [""]
    return "; ".join([*(text.removesuffix(";") for text in earlier), last])
