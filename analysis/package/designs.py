"""What a package keeps of a design: the files of its games, and the meaning of its factors."""

import re
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath

import pandas as pd

from analysis.readers.settings import setting_type
from pd_game.files.sheets import cells
from pd_lab.output.columns import ALL

_TAKEN = ("decisions", "subjects")


def with_game_files(tables: Mapping[str, pd.DataFrame]) -> dict[str, bytes]:
    """The games' table files by their names in the package, where the readers look for them.

    The column `game` is changed to name these copies, and so is a session config that names a file.
    """
    decisions = tables["decisions"]
    copies: dict[str, bytes] = {}
    renamed = {}
    for name, file in decisions.attrs.get("game_files", {}).items():
        path, mark, options = name.removeprefix("table:").partition("?")
        copy, content = PureWindowsPath(path), Path(file).read_bytes()
        own = copy.stem + Path(file).suffix
        while Path(own).stem in _TAKEN or copies.setdefault(f"data/{own}", content) != content:
            own = f"game-{own}"
        renamed[name] = f"table:{own}{mark}{options}"
    if renamed:
        decisions["game"] = cells.relabel(decisions["game"], lambda names: names.replace(renamed))
    subjects = tables.get("subjects", pd.DataFrame())
    if "config_game" in subjects and {"treatment", "game"} <= set(decisions):
        played = decisions[["treatment", "game"]].astype("str").drop_duplicates()
        played = played.drop_duplicates("treatment", keep=False).set_index("treatment")["game"]
        given, own = subjects["config_game"].astype("str"), subjects["treatment"].astype("str")
        names = own.map(played).where(given.str.lower().str.startswith("table:"))
        subjects["config_game"] = names.fillna(given).astype("category")
    return copies


def is_factor(table: pd.DataFrame, name: str) -> bool:
    """Whether a column has one level in each treatment, and is a setting or part of its name."""
    if "treatment" not in table or name in ALL or name.startswith("config_"):
        return False
    levels = pd.DataFrame({"name": table["treatment"], "level": cells.labels(table[name])})
    levels = levels.dropna().drop_duplicates().astype("str")
    if levels.empty or not levels["name"].is_unique:
        return False
    pairs = levels.to_numpy()
    if levels["level"].nunique() == 1:  # The lab joins the levels with hyphens.
        return all(re.search(rf"(^|-){re.escape(one)}(-|$)", label) for label, one in pairs)
    return setting_type(name) in (bool, int, float) or all(one in label for label, one in pairs)


def factor_meanings(tables: Mapping[str, pd.DataFrame]) -> dict[str, str]:
    """The codebook's text on each factor of the design."""
    decisions, subjects = tables["decisions"], tables.get("subjects", pd.DataFrame())
    return {
        name: f"A factor of the design. {_levels(name, subjects)}"
        for name in decisions
        if is_factor(decisions, name)
    }


def _levels(factor: str, subjects: pd.DataFrame) -> str:
    """A sentence on a factor's levels, with the config's keys that change with them."""
    if setting_type(factor):
        return f"It is the session config's {factor}."
    config = subjects.filter(regex="^config_").dropna(how="all")
    if factor in subjects and not config.empty:
        config = config.apply(cells.labels).astype("str").fillna("none")
        by_level = config.groupby(subjects[factor].astype("str"))
        keys = by_level.first().loc[:, (by_level.nunique().max() == 1) & (config.nunique() > 1)]
        if not keys.empty:
            keys = keys.rename(columns=lambda name: name.removeprefix("config_"))
            texts = (
                f"{level} has {', '.join(f'{key} = {value}' for key, value in own.items())}"
                for level, own in keys.iterrows()
            )
            return f"In the session config, {'; '.join(texts)}."
    return "Its level is part of the treatment's name."
