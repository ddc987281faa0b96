"""A study's own tables: its regressions and strategy estimates."""

import warnings
from typing import Any

import numpy as np

from analysis.regression.models import regress
from analysis.regression.results import RegressionTable
from analysis.sample import Sample, SampleOptions
from analysis.sfem import Fit, sfem
from analysis.study.answers import answers, sample_for
from analysis.study.entries import Entry
from analysis.study.file import Study
from pd_game.errors import PdlabWarning, unknown
from pd_game.seeds import derive_seed


def regression(study: Study, number: int, sample: Sample, *, draws: bool = True) -> RegressionTable:
    """One of the study's tables of regressions; without `draws`, no wild or randomisation p."""
    entry = study.regressions[number]
    arguments = _arguments(entry, "stars", "digits")
    arguments["seed"] = _seed(entry.name, entry.seed)
    if not draws:
        arguments |= {"wild": 0, "deals": 1}
    with study.at("regression", number):
        return regress(sample_for(entry, sample), **arguments)


def strategy_estimate(study: Study, number: int, sample: Sample, *, draws: bool = True) -> Fit:
    """One of the study's strategy estimates; without `draws`, no bootstrap."""
    entry = study.sfem[number]
    arguments = _arguments(entry, "strategies", "labels", "seed", "bootstrap", "method")
    if (strategies := study.strategies(number)) is not None:
        arguments["strategies"] = strategies
    with study.at("sfem", number):
        fit = sfem(sample_for(entry, sample), **arguments)
        if draws and entry.bootstrap:
            seed = _seed(entry.name, entry.seed)
            fit = fit.bootstrap(entry.bootstrap, seed=seed, method=entry.method)
    rows = list(fit.summary().iloc[:, 0])
    for old in entry.labels.keys() - rows:
        raise study.mistake(("sfem", number, "labels"), str(unknown("row to label", old, rows)))
    return fit


def check(study: Study, sample: Sample) -> np.ndarray:
    """Refuse a study that these data can't answer, such as one that misspells a column.

    With simulated data, this finds such mistakes before anyone has played.

    Returns:
        The study's estimates in one array, to compare with those from other data.
    """
    with warnings.catch_warnings(action="ignore", category=PdlabWarning):
        found = [answer.estimate for answer in answers(study, sample)]
        for number in range(len(study.regressions)):
            for model in regression(study, number, sample, draws=False):
                found += sorted(model.terms["estimate"])
        for number in range(len(study.sfem)):
            fit = strategy_estimate(study, number, sample, draws=False)
            found += sorted(group.log_likelihood for group in fit)
    return np.array(found)


def _arguments(entry: Entry, *others: str) -> dict[str, Any]:
    """The entry's keys as arguments, without its name, its sample's options and the `others`."""
    return entry.model_dump(exclude={"name", *SampleOptions.__optional_keys__, *others})


def _seed(name: str, given: int | None) -> int:
    """A table's seed. Without one, its name fixes the draws, so that each report has the same."""
    return derive_seed(0, name) % 10**6 if given is None else given
