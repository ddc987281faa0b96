"""The sections of a study file: the answers to its hypotheses, and then its own tables."""

import re

import numpy as np
import pandas as pd

from analysis.document import Document
from analysis.figures.answers import answer_figure
from analysis.labels import counted
from analysis.report.material import Material
from analysis.sample import Sample
from analysis.sfem.printing import has_intervals, interval_table, with_symbols
from analysis.statistics.printing import p_value
from analysis.statistics.ranks import LEVEL
from analysis.study import METHOD, Study, tables
from analysis.study.answers import Answer, answers, as_table


def add(page: Document, material: Material) -> None:
    """Add the study's sections, if there is a study, and mark all later ones as exploratory."""
    study, sample = material.study, material.choices.sample
    if study is None:
        return
    page.heading("Hypotheses" if study.hypotheses else "The study")
    if study.hypotheses:
        found = answers(study, sample)
        table = as_table(found)
        caption = "The study's hypotheses. Holm's p corrects for these tests only."
        page.table("hypotheses", table, caption, shown=as_printed(table))
    (page.note if study.is_as_registered is False else page.paragraph)(registration(study))
    if added := [name for name, x in sample.options.items() if x and name not in ("by", "names")]:
        given = ", ".join(f"{name} = {sample.options.get(name)}" for name in added)
        page.note(f"These options were given with the command, and aren't in the file: {given}.")
    if study.hypotheses:
        for number, answer in enumerate(found, 1):
            _add_answer(page, number, answer)
        material.methods.append(METHOD)
    for number in range(len(study.regressions)):
        _add_regression(page, study, number, sample)
    for number in range(len(study.sfem)):
        _add_strategies(page, study, number, sample)
    page.heading("Exploratory analyses")
    page.paragraph(
        "The analyses below aren't in the study file. Their p-values can suggest hypotheses for "
        "another study, but don't confirm any."
    )
    page.heading_suffix = " (exploratory)"


def registration(study: Study) -> str:
    """The sentence that says whether the study file is the one that was preregistered."""
    file = f"The study file {study.path.name}"
    if study.is_as_registered:
        return f"{file} is the one that was registered: its fingerprint is {study.fingerprint}."
    if study.registered:
        return (
            f"{file} has changed since it was registered: its fingerprint is {study.fingerprint}, "
            f"and was {study.registered}."
        )
    return (
        f"{file} records no preregistration. If you made one, check that it has the same "
        f"fingerprint: {study.fingerprint}."
    )


def as_printed(hypotheses: pd.DataFrame) -> pd.DataFrame:
    """The table of hypotheses as text."""
    return pd.DataFrame(
        {
            "Hypothesis": hypotheses["name"],
            "Estimate": hypotheses["estimate"].map("{:z.3f}".format),
            "95% interval": list(map(_interval, hypotheses["low"], hypotheses["high"])),
            "p": hypotheses["p"].map(p_value),
            "Holm's p": hypotheses["p_holm"].map(p_value),
            "Units": hypotheses["units"],
        }
    )


def sentence(answer: Answer) -> str:
    """The answer to a hypothesis in words, with its estimate, interval and p."""
    what = _kind(answer).lower()
    text = f"The {what} is {answer.estimate:z.3f}"
    if np.isnan(answer.p):
        return f"{text}. {answer.remark}"
    interval = _interval(answer.low, answer.high)
    numbers = [f"95% interval {interval}"] if interval else []
    for name, p in (("p", answer.p), ("Holm's p", answer.p_holm)):
        numbers.append(f"{name} = {p_value(p)}".replace("= <", "< "))
    verdict = f"{'significant' if answer.p_holm <= LEVEL else 'not significant'} at {LEVEL:.0%}"
    if (effect := answer.hypothesis.effect) and answer.p_holm <= LEVEL:
        direction = "in" if effect * answer.estimate > 0 else "but against"
        verdict += f", {direction} the expected direction"
    elif effect and interval:
        includes = "includes" if answer.low <= effect <= answer.high else "excludes"
        verdict += f". The interval {includes} {effect:g}, the smallest effect of interest"
    return f"{text} ({'; '.join(numbers)}). It is {verdict}. {answer.remark}".strip()


def _kind(answer: Answer) -> str:
    return "Difference of differences" if answer.hypothesis.across else "Difference"


def _interval(low: float, high: float) -> str:
    return "" if np.isnan(low) else f"{low:z.3f} to {high:z.3f}"


def _add_answer(page: Document, number: int, answer: Answer) -> None:
    hypothesis = answer.hypothesis
    page.subheading(f"{number}. {hypothesis.name}")
    page.paragraph(sentence(answer))
    figure = answer_figure(
        [(own, cell.rates) for own, cell in zip(hypothesis.cells, answer.cells, strict=True)],
        hypothesis.outcome,
        _kind(answer),
        (answer.low, answer.estimate, answer.high),
    )
    kinds = ("unit" if " or " in cell.kind else cell.kind for cell in answer.cells)
    means = "; ".join(
        f"{np.asarray(cell.rates).mean():z.3f} ({counted(cell.count, kind)})"
        for cell, kind in zip(answer.cells, kinds, strict=True)
    )
    caption = (
        f"{hypothesis.description} A dot is an independent unit, and the bars are their means: "
        f"{means}. On the right, the estimate with its 95% interval."
    )
    page.figure(f"hypothesis-{number}", figure, caption)


def _add_regression(page: Document, study: Study, number: int, sample: Sample) -> None:
    entry, result = study.regressions[number], tables.regression(study, number, sample)
    page.heading(entry.name)
    shown = result.summary(stars=entry.stars, digits=entry.digits)
    name = _file_name(page, entry.name)
    page.table(name, result.table(), f"{'; '.join(entry.formulas)}.", shown=shown)
    page.paragraph(" ".join(result.footnotes(entry.stars)))


def _add_strategies(page: Document, study: Study, number: int, sample: Sample) -> None:
    entry, fit = study.sfem[number], tables.strategy_estimate(study, number, sample)

    def labelled(shown: pd.DataFrame) -> pd.DataFrame:
        shown = shown.set_axis(["estimate", *shown.columns[1:]], axis=1)
        shown = with_symbols(shown.replace({"estimate": entry.labels}))
        return shown.rename(columns={"estimate": ""})

    page.heading(entry.name)
    name, table, summary = _file_name(page, entry.name), fit.table(), fit.summary()
    shown = labelled(summary[summary.iloc[:, 0] != "gap"])
    page.table(name, table, "Strategy estimates.", shown=shown)
    if has_intervals(fit):
        intervals = table.dropna(subset="low")[["group", "name", "estimate", "low", "high"]]
        shown = labelled(interval_table(fit.groups))
        name = _file_name(page, f"{entry.name} intervals")
        page.table(name, intervals, "Their 95% intervals.", shown=shown, folded=True)
    page.paragraph(" ".join([*fit.remarks(), *fit.notes]))


def _file_name(page: Document, title: str) -> str:
    """A new name for a table's files, such as study-table-2."""
    name = "-".join(["study", *re.findall(r"[a-z0-9]+", title.lower())])[:60].rstrip("-")
    return f"{name}-{len(page.tables)}" if name in page.tables else name
