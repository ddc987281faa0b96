"""Cooperation and cycles: their means, and the paper's regressions."""

import pandas as pd

from analysis.document import Document
from analysis.figures.charts import cooperation_by_game, lines
from analysis.regression.theory import (
    MODELS,
    coefficients,
    least_squares,
    stacked,
    with_theory,
)
from analysis.statistics.means import means
from analysis.statistics.printing import estimates
from analysis.sweeps import (
    add_cycle_means,
    add_models,
    add_rank_tests,
    cooperation_models,
    cycle_models,
    settings,
)
from pdlab.replication.cooperation.paper import (
    CELL,
    GAME,
    LEARNER,
    as_the_paper_codes_it,
    at,
    published,
    published_cooperation,
)


def cooperation_rates(runs: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The baseline's rates beside the published ones."""
    theirs = published_cooperation("q_cooperation").groupby(by, as_index=False)["published"].mean()
    ours = means(at(runs), "cooperation", by).rename(columns={"mean": "cooperation"})
    return ours.drop(columns="units").merge(theirs, on=by)


def shown_rates(rates: pd.DataFrame) -> pd.DataFrame:
    """The table of `cooperation_rates` as text, in percent."""
    return settings(rates, [key for key in CELL if key in rates]).assign(
        Cooperation=estimates(rates["cooperation"], rates["se"]),
        Published=estimates(rates["published"]),
        Difference=estimates(rates["cooperation"] - rates["published"]),
    )


def add_cooperation(report: Document, runs: pd.DataFrame, full: bool) -> None:
    """Add the cooperation rates: by game, by memory, and in the full study by α and ν."""
    report.heading("Cooperation")
    pooled, each = cooperation_rates(runs, GAME), cooperation_rates(runs, CELL)
    caption = "Cooperation at the baseline, pooled over memory"
    report.figure("cooperation", cooperation_by_game(pooled), f"{caption}, with 95% intervals.")
    report.table("cooperation", pooled, f"{caption}, in percent.", shown=shown_rates(pooled))
    caption = "Cooperation at the baseline for each memory"
    figure = cooperation_by_game(each, panel="memory")
    report.figure("cooperation-by-memory", figure, f"{caption}, with 95% intervals.")
    report.table("cooperation-by-memory", each, f"{caption}, in percent.", shown=shown_rates(each))
    add_rank_tests(report, at(runs))
    if full:
        rates = means(runs, "cooperation", ["memory", *LEARNER]).drop(columns="units")
        figure = lines(
            rates, "nu", "mean", series="alpha", panel="memory", ylabel="Cooperation", log_x=True
        )
        caption = "Cooperation in the full study, pooled over the twelve games"
        report.figure("cooperation-by-learner", figure, f"{caption}.")
        shown = settings(rates, ["memory", *LEARNER])
        shown["Cooperation"] = estimates(rates["mean"], rates["se"])
        caption += ", in percent."
        report.table("cooperation-by-learner", rates, caption, shown=shown, folded=True)


def add_regressions(report: Document, runs: pd.DataFrame, full: bool) -> None:
    """Add the paper's four models of a run's cooperation rate."""
    report.heading("Regressions")
    baseline = at(runs).assign(percent=lambda table: 100 * table["cooperation"])
    models = cooperation_models(baseline)
    caption = "Least squares of a run's cooperation rate in percent"
    add_models(report, "regressions", models, f"{caption}, at the baseline.")

    theirs = published("q_regressions").astype({"model": str})
    theirs.columns = ["model", "term", "published", "published_error"]
    both = stacked(models).merge(theirs, on=["model", "term"])
    shown = both[["model", "term"]].assign(
        Ours=estimates(both["coefficient"], both["standard_error"], scale=1, digits=2),
        Published=estimates(both["published"], both["published_error"], scale=1, digits=2),
    )
    report.table("regressions-published", both, "The same, beside the paper's.", shown=shown)
    report.note(_model_2_note(baseline))
    if full:
        models = cooperation_models(runs[[*CELL, *LEARNER, "cooperation"]])
        add_models(report, "regressions-full", models, f"{caption}, in the full study.", 4)


def _model_2_note(baseline: pd.DataFrame) -> str:
    miscoded = as_the_paper_codes_it(with_theory(baseline))
    fit = least_squares(miscoded, "percent", MODELS["2"], dummies=["memory"])
    equilibrium, risk_dominant, *_ = coefficients(fit)["coefficient"]
    return (
        "Model 2 differs from the paper's. By the paper's own thresholds Grim is risk dominant at "
        "R = 32 with δ = 0.9 and 0.95, and it is coded so here. The printed coefficients follow "
        "from the published rates only if it is not. Coded that way, these runs give "
        f"{equilibrium:.2f} (equilibrium) and {risk_dominant:.2f} (risk dominant)."
    )


def add_cycles(report: Document, runs: pd.DataFrame, full: bool) -> None:
    """Add the length and the same-action share of the limit cycles, with their regressions."""
    report.heading("Cycles")
    caption = "The limit cycle's length, and the share of it in which both act alike (baseline)."
    add_cycle_means(report, at(runs), CELL, caption)
    samples = {"baseline": at(runs), "full": runs} if full else {"baseline": at(runs)}
    models = {
        f"{title} ({sample})": model
        for sample, rows in samples.items()
        for title, model in cycle_models(rows).items()
    }
    add_models(report, "cycle-regressions", models, "Least squares of the two.", 5 if full else 3)
