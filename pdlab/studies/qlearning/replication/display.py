"""How the report shows numbers. Its CSV files keep them as they are."""

import pandas as pd

_HEADINGS = {"delta": "δ", "alpha": "α", "nu": "ν", "memory": "Memory"}


def settings(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """These columns as short text under their symbols."""
    return table[columns].map("{:g}".format).rename(columns=_HEADINGS)


def estimates(
    values: pd.Series,
    errors: pd.Series | None = None,
    published: pd.Series | None = None,
    *,
    scale: float = 100,
    digits: int = 1,
) -> pd.Series:
    """Text such as ``12.3 (0.4) [11.9]``, leaving out what is missing."""

    def text(column: pd.Series | None, pattern: str) -> pd.Series | str:
        if column is None:
            return ""
        shown = [pattern.format(f"{scale * x:z.{digits}f}") if pd.notna(x) else "" for x in column]
        return pd.Series(shown, column.index, dtype=str)

    return text(values, "{}") + text(errors, " ({})") + text(published, " [{}]")
