"""The replication in words, tables and figures."""

import numpy as np
import pandas as pd

from analysis.document import Document
from analysis.tables import to_text
from bots.actr.parameters import ModelerParameters, Parameters
from pd_game.dilemma.game import OUTCOMES
from pdlab.replication.agreement import add_published_figures
from pdlab.replication.metacognition import published as paper
from pdlab.replication.metacognition.results import MEASURES, STORED_TWICE, MetacognitionResults

_NEW = "The two new agents"
_OUTCOMES = "Outcomes in % of rounds, with the agent's action first and [published] shares"


def as_text(study: MetacognitionResults) -> str:
    """The results for a terminal."""
    old, new = _split(study.cells)
    parts = [
        f"{title} (± the 95% interval)\n\n{to_text(_compared(old, name))}"
        for name, (title, _) in MEASURES.items()
    ]
    parts.append(f"{_OUTCOMES}\n\n{to_text(_outcomes(study.outcomes, old))}")
    parts.append(f"{_NEW}\n\n{to_text(_alone(new))}")
    return "\n\n".join([*parts, "\n".join(_summary(study))])


def as_document(study: MetacognitionResults) -> Document:
    """The results as a page."""
    from analysis.figures.charts import heat_map, histogram
    from analysis.figures.stacks import estimate_and_shares

    document = Document(
        "Metacognition in the Prisoner's Dilemma",
        f"After Stevens, Taatgen and Cnossen (2015). {study.runs:,} runs, seed {study.seed}.",
    )
    document.bullets(_summary(study))
    document.note(
        "What the paper leaves open was fitted to its tables, with one set of values for all "
        f"pairings and on other seeds: {_fitted_values(study)}, and TFT and WSLS open with C. So "
        "the agreement is a calibration, not an independent test. The manual's page on ACT-R has "
        "the error with each opponent left out of the fit."
    )
    add_published_figures(document, study.published_figures)
    old, new = _split(study.cells)
    document.heading("The paper's pairings")
    for name, (title, _) in MEASURES.items():
        columns = ["agent", "opponent", *(column for column in old if name in column)]
        caption = f"{title}, ± the 95% interval."
        document.table(name.replace("_", "-"), old[columns], caption, shown=_compared(old, name))

    document.heading("The four outcomes")
    shown = _outcomes(study.outcomes, study.cells)
    caption = f"{_OUTCOMES}, ± the 95% interval."
    document.table("outcomes", study.outcomes, caption, shown=shown, folded=True)
    names = {"score": "value", "score_low": "low", "score_high": "high"}
    rows = old.rename(columns=names).assign(block=old["agent"], label="against " + old["opponent"])
    titles = MEASURES["score"][0], "Outcomes, the agent's action first (%)"
    figure = estimate_and_shares(rows, old[list(OUTCOMES)], titles)
    document.figure(
        "outcomes", figure, "The paper's pairings: scores, and the outcomes behind them."
    )

    document.heading("Self-play")
    runs = dict(list(study.self_play.groupby("agent", sort=False)["joint_cooperation"]))
    figure = histogram(runs, "Share of rounds in CC", bins=np.linspace(0, 1, 11) * (1 + 1e-9))
    document.figure(
        "self-play", figure, "Joint cooperation in the runs of an agent against itself."
    )

    document.heading(_NEW)
    own = new[[name for name in new if not name.startswith("published") and "differs" not in name]]
    caption = "Their pairings in the same tournament, ± the 95% interval."
    document.table("new-agents", own, caption, shown=_alone(new))
    for name, (title, scale) in MEASURES.items():
        matrix = study.cells.pivot(index="agent", columns="opponent", values=name) * scale
        matrix = matrix.loc[study.cells["agent"].unique(), study.cells["opponent"].unique()]
        document.figure(name.replace("_", "-"), heat_map(matrix, title, digits=0), f"{title}.")
    return document


def _fitted_values(study: MetacognitionResults) -> str:
    if study.stored_twice:
        values = STORED_TWICE["self-payoff"].lstrip("?").replace("&", ", ")
    else:
        fitted = Parameters()
        values = f"presentations={fitted.presentations}, age={fitted.age}, "
        values += f"feedback={fitted.feedback}"
    return f"{values}, store_correct={ModelerParameters().store_correct}"


def _summary(study: MetacognitionResults) -> list[str]:
    errors, alone = study.errors, study.self_payoff_in_self_play
    lines = [
        f"On average the scores are {errors['score']:.1f} points from the published ones, and "
        f"joint cooperation {100 * errors['joint_cooperation']:.1f} percentage points."
    ]
    for name in MEASURES:
        cells = study.cells.dropna(subset=f"published_{name}")
        lines.append(
            f"{name.replace('_', ' ').capitalize()} differs by more than chance in "
            f"{cells[f'{name}_differs'].sum()} of {len(cells)} cells."
        )
    lines += [
        f"{claim}: {'holds' if holds else 'fails'}." for claim, holds in study.findings.items()
    ]
    lines.append(
        f"Against itself, the self-payoff agent defects in {alone['defection']:.0%} of rounds "
        f"(published: {paper.SELF_PLAY_DEFECTION:.0%}); {alone['mostly_cc']:.0%} of runs are at "
        f"least 80% CC, and {alone['mostly_dd']:.0%} at least 80% DD."
    )
    return lines


def _split(cells: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    old = cells["published_score"].notna()
    return cells[old], cells[~old]


def _compared(cells: pd.DataFrame, name: str) -> pd.DataFrame:
    theirs = cells[f"published_{name}"], cells[f"published_{name}_ci95"]
    return cells[["agent", "opponent"]].assign(
        pdlab=_ours(cells, name),
        published=_plus_or_minus(*theirs, MEASURES[name][1], "g"),
        differs=np.where(cells[f"{name}_differs"], "yes", ""),
    )


def _outcomes(outcomes: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    """The four shares of each of these `cells` as text, with the published ones in brackets."""
    ours = _plus_or_minus(outcomes["share"], (outcomes["high"] - outcomes["low"]) / 2, 100, "z.1f")
    theirs = ["" if pd.isna(share) else f" [{100 * share:.0f}]" for share in outcomes["published"]]
    texts = outcomes.assign(text=[own + other for own, other in zip(ours, theirs, strict=True)])
    pairing = ["agent", "opponent"]
    return cells[pairing].join(
        texts.pivot(index=pairing, columns="outcome", values="text"), pairing
    )


def _alone(cells: pd.DataFrame) -> pd.DataFrame:
    shown = {
        "score": _ours(cells, "score"),
        "joint cooperation, %": _ours(cells, "joint_cooperation"),
    }
    return cells[["agent", "opponent"]].assign(**shown)


def _ours(cells: pd.DataFrame, name: str) -> list[str]:
    margins = (cells[f"{name}_high"] - cells[f"{name}_low"]) / 2
    return _plus_or_minus(cells[name], margins, MEASURES[name][1], "z.1f")


def _plus_or_minus(values: pd.Series, margins: pd.Series, scale: float, form: str) -> list[str]:
    return [
        "" if pd.isna(value) else f"{value * scale:{form}} ± {margin * scale:{form}}"
        for value, margin in zip(values, margins, strict=True)
    ]
