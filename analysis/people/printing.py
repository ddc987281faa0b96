"""The tables of `predict` as people read them."""

from collections.abc import Collection, Mapping

import pandas as pd

from analysis.people.by_subject import SubjectFits
from analysis.statistics.printing import p_value

COMPARISONS = (
    "How much lower each model's held-out log loss is than the next one's. The t tests are paired "
    "over {}, and p is adjusted by Holm's method for all pairs of models."
)
BY_SUBJECT = (
    "Log loss in the second half of each subject's supergames, after a fit to the first halves: "
    "with pooled parameters, and with each subject's own."
)
ESTIMATES = "Parameters fitted to all scored choices, with jackknife standard errors over {}."
ESTIMATES_OF_ONE_UNIT = (
    "Parameters fitted to all scored choices. Standard errors need two or more clusters; "
    "--cluster subject gives ones that ignore the dependence between subjects."
)

_LEVEL = 0.05


def scores(table: pd.DataFrame) -> pd.DataFrame:
    """`Prediction.table`, rounded."""
    shown = table[["model", "parameters"]].copy()
    shown["log-likelihood"] = table["log_likelihood"].map("{:,.1f}".format)
    if table["held_out_log_loss"].notna().any():
        shown["held-out log loss"] = table["held_out_log_loss"].map("{:.4f}".format)
        shown["held-out accuracy"] = table["held_out_accuracy"].map("{:.1%}".format)
    if "forecast_error" in table:
        shown["squared error of forecasts"] = table["forecast_error"].map("{:.4f}".format)
    return shown


def comparisons(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of `Prediction.comparisons` in which a model meets the next best."""
    rows = []
    for pair in table.drop_duplicates("better").itertuples():
        row = {"model": pair.better, "next": pair.worse, "lower by": f"{pair.difference:.4f}"}
        if pd.isna(pair.p):
            row["significant at 5%"] = "can't be tested"
        else:
            row["95% interval"] = f"{pair.low:.4f} to {pair.high:.4f}"
            row["p"] = p_value(pair.p_holm)
            row["significant at 5%"] = "yes" if pair.p_holm < _LEVEL else "no"
        rows.append(row)
    return pd.DataFrame(rows)


def by_subject(fits: Mapping[str, SubjectFits]) -> pd.DataFrame:
    """The test of own against pooled parameters, for each model."""
    return pd.DataFrame(
        {
            "model": model,
            "pooled": f"{fit.pooled_log_loss:.4f}",
            "by subject": f"{fit.own_log_loss:.4f}",
            "p": p_value(fit.own_less_pooled.p),
        }
        for model, fit in fits.items()
    )


def estimates(table: pd.DataFrame, undetermined: Collection[tuple[str, str]]) -> pd.DataFrame:
    """`Prediction.estimates`, with the reason where a standard error is missing."""
    has_errors = table["standard_error"].notna().any()
    rows = []
    for row in table.itertuples():
        error = f"{row.standard_error:.4f}"
        if (row.model, row.parameter) in undetermined:
            error = "not determined by these data"
        elif pd.isna(row.standard_error):
            error = "at its bound" if has_errors else ""
        rows.append((row.model, row.parameter, f"{row.estimate:z.4f}", error))
    shown = pd.DataFrame(rows, columns=["model", "parameter", "estimate", "standard error"])
    shown["model"] = shown["model"].mask(shown["model"].duplicated(), "")
    return shown
