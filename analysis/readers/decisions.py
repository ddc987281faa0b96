"""Reading well-formed decision tables."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from analysis.units import SUBJECT_KEY

Source = str | Path | pd.DataFrame | Sequence[str | Path | pd.DataFrame]


def read_decisions(
    source: Source, *, columns: str | Mapping[str, str] | None = None, cooperate: str | None = None
) -> pd.DataFrame:
    parts = [source] if isinstance(source, str | Path | pd.DataFrame) else source
    table = pd.concat([p if isinstance(p, pd.DataFrame) else pd.read_csv(p) for p in parts])
    table = table.dropna(axis=1, how="all")
    key = [name for name in SUBJECT_KEY if name in table]
    table = table.sort_values([*key, "supergame", "round"], ignore_index=True)
    for name in table:
        if name.endswith("action"):
            table[name] = pd.Categorical(table[name], ["C", "D"])
        elif name in (*key, "partner", "matching_group") or table[name].dtype == "str":
            table[name] = table[name].astype("str").astype("category")
    table.attrs["notes"] = []
    return table
