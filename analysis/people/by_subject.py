"""A model's parameters for each subject apart.

One subject's choices are few, so each fit is drawn towards the pooled one, which counts as much as
`POOLED_CHOICES` typical choices. Whether that beats pooling is tested on later play: both are
fitted to the first half of each subject's supergames, and scored on the second.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.people.errors import MeanTest, clustered_mean
from analysis.people.fitting import Fitter
from analysis.people.search import Likelihood, Space, log_losses, maximise
from analysis.units import SUBJECT_KEY, Mask
from pd_game.errors import PdlabError
from pd_people.model import Floats, predict_rounds

POOLED_CHOICES = 30

_TOLERANCE = 0.01


@dataclass(frozen=True, eq=False)
class SubjectFits:
    """Each subject's `parameters`, and the log losses on second halves with their difference."""

    parameters: pd.DataFrame
    pooled_log_loss: float
    own_log_loss: float
    own_less_pooled: MeanTest


def fit_subjects(fitter: Fitter, advance: Callable[[float], None]) -> SubjectFits:
    """Fit each subject alone, and test whether that predicts better than one fit for all.

    The test fits the first half of each subject's supergames and scores the second.

    `advance` is told the share of the work that is done.
    """
    data, names = fitter.data, list(fitter.model.parameters)
    early = _first_halves(fitter)
    if early.all():
        raise PdlabError("Fits by subject need subjects with at least two scored supergames.")
    everything = np.ones(len(early), bool)
    values = _each_subject(fitter, fitter.top.values, everything, lambda done: advance(done / 2))
    pooled = fitter.refit(early)
    from_early = _each_subject(fitter, pooled.values, early, lambda done: advance((1 + done) / 2))
    pooled_losses = log_losses(pooled.chances, data.cooperated)[~early]
    own_losses = log_losses(data.chances(fitter.model, from_early), data.cooperated)[~early]

    subject = data.rounds["subject"]
    table = data.table.filter(SUBJECT_KEY).groupby(subject).first()
    table["choices"] = np.bincount(subject, data.scored).astype(int)
    estimates = pd.DataFrame(values, columns=names)
    shares = list(fitter.model.shares)
    estimates[shares] = estimates[shares].div(estimates[shares].sum(axis=1), axis=0)
    test = clustered_mean(
        own_losses - pooled_losses, data.units.codes[~early], data.units.are_known
    )
    return SubjectFits(
        pd.concat([table, estimates], axis=1),
        float(pooled_losses.mean()),
        float(own_losses.mean()),
        test,
    )


def _first_halves(fitter: Fitter) -> Mask:
    """The scored choices in the first half, rounded up, of their subject's scored supergames."""
    data = fitter.data
    supergames = data.table["supergame"][data.scored]
    subject = data.rounds["subject"][data.scored]
    place = supergames.groupby(subject).rank(method="dense")
    return np.asarray(2 * place <= place.groupby(subject).transform("max") + 1)


def _each_subject(
    fitter: Fitter, pooled: Floats, fitted: Mask, advance: Callable[[float], None]
) -> Floats:
    """(subjects, parameters) The estimate from each subject's `fitted` choices."""
    data, whole = fitter.data, fitter.likelihood(fitted)
    information = whole.information(whole.at(pooled))
    space = whole.space
    precision = space.precision + information * POOLED_CHOICES / fitted.sum()
    prior = replace(space, start=pooled, precision=precision)
    counted = np.zeros(len(data.rounds), bool)
    counted[data.scored] = fitted
    starts = np.searchsorted(data.rounds["subject"], np.arange(data.subjects + 1))
    estimates = []
    for subject in range(data.subjects):
        rows = slice(starts[subject], starts[subject + 1])
        estimates.append(_one_subject(fitter, rows, counted[rows], prior))
        advance((subject + 1) / data.subjects)
    return np.reshape(estimates, (data.subjects, len(pooled)))


def _one_subject(fitter: Fitter, rows: slice, counted: Mask, prior: Space) -> Floats:
    rounds = fitter.data.rounds_for(fitter.model)[rows].copy()
    rounds["subject"] = 0

    def predict(values: Floats) -> Floats:
        return predict_rounds(fitter.model, values, rounds)

    likelihood = Likelihood(predict, rounds["cooperated"], counted, prior)
    return maximise(likelihood, likelihood.at(prior.start), tolerance=_TOLERANCE).values
