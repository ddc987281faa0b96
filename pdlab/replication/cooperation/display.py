"""How the report shows settings. Its CSV files keep them as they are."""

import pandas as pd

_HEADINGS = {"delta": "δ", "alpha": "α", "nu": "ν", "memory": "Memory"}


def settings(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """These columns as short text under their symbols."""
    return table[columns].map("{:g}".format).rename(columns=_HEADINGS)
