"""Rates and p-values as a journal prints them."""

import pandas as pd

from analysis.measures import Measure


def estimates(
    values: pd.Series,
    errors: pd.Series | None = None,
    published: pd.Series | None = None,
    *,
    scale: float = 100,
    digits: int = 1,
) -> pd.Series:
    """Text such as ``12.3 (0.4) [11.9]``, by default in percent, leaving out what is missing."""

    def text(column: pd.Series | None, pattern: str) -> pd.Series | str:
        if column is None:
            return ""
        shown = [pattern.format(f"{scale * x:z.{digits}f}") if pd.notna(x) else "" for x in column]
        return pd.Series(shown, column.index, dtype=str)

    return text(values, "{}") + text(errors, " ({})") + text(published, " [{}]")


def in_units(measure: Measure, values: pd.Series, errors: pd.Series | None = None) -> pd.Series:
    """The `estimates` of a measure: in percent, or as they are with two decimals."""
    if measure.in_percent:
        return estimates(values, errors)
    return estimates(values, errors, scale=1, digits=2)


def p_value(p: float) -> str:
    """p to three digits, or "<0.001". A missing p is blank."""
    if pd.isna(p):
        return ""
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def as_percentages(overview: pd.DataFrame) -> pd.DataFrame:
    """The groups' sizes and rates as text, with standard errors in parentheses."""
    interval = estimates(overview["low"]) + " to " + estimates(overview["high"])
    return pd.DataFrame(
        {
            "Group": overview["group"],
            "Subjects": overview["subjects"].map("{:,}".format),
            "Independent units": overview["units"],
            "Choices": overview["choices"].map("{:,}".format),
            "First rounds (%)": estimates(
                overview["first_round"], overview["first_round_standard_error"]
            ),
            "All rounds (%)": estimates(overview["cooperation"], overview["standard_error"]),
            "95% interval": interval.where(overview["low"].notna(), ""),
        }
    )
