"""Rates and p-values as a journal prints them."""

import pandas as pd


def percent(rate: pd.Series, error: pd.Series | None = None) -> pd.Series:
    """Such as "20.8", or "20.8 (2.1)" with a standard error."""

    def text(values: pd.Series, form: str) -> pd.Series:
        cells = ["" if pd.isna(value) else form.format(100 * value) for value in values]
        return pd.Series(cells, values.index, dtype="str")

    return text(rate, "{:.1f}") + ("" if error is None else text(error, " ({:.1f})"))


def p_value(p: float) -> str:
    return "" if pd.isna(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


def as_percentages(overview: pd.DataFrame) -> pd.DataFrame:
    """The groups' sizes and rates, with standard errors in parentheses."""
    interval = percent(overview["low"]) + " to " + percent(overview["high"])
    return pd.DataFrame(
        {
            "Group": overview["group"],
            "Subjects": overview["subjects"].map("{:,}".format),
            "Independent units": overview["units"],
            "Choices": overview["choices"].map("{:,}".format),
            "First rounds (%)": percent(
                overview["first_round"], overview["first_round_standard_error"]
            ),
            "All rounds (%)": percent(overview["cooperation"], overview["standard_error"]),
            "95% interval": interval.where(overview["low"].notna(), ""),
        }
    )
