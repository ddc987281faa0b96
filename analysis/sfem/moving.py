"""Shares over time: the estimate in a window that moves over the supergames."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.sample.windows import supergame_numbers
from analysis.sfem.fitting.likelihood import make_problem
from analysis.sfem.fitting.maximum import maximise
from analysis.sfem.models.counts import Histories, count
from analysis.sfem.models.model import Model
from analysis.sfem.models.samples import GroupData
from analysis.sfem.results import JointFit, describe
from pd_game.errors import PdlabError

MOST_WINDOWS = 10
"""The most windows in a group. With more supergames, a window moves several at a time."""


def over_time(table: pd.DataFrame, samples: Sequence[GroupData], width: int | None) -> pd.DataFrame:
    """A row for each group, window and strategy. `Fit.over_time` describes the columns."""
    numbers = supergame_numbers(table)
    rows = []
    for sample in samples:
        supergame = numbers[sample.rows]
        for first, last in _windows(sample.histories, supergame, width):
            histories = _of_rows(sample.histories, (first <= supergame) & (supergame <= last))
            window = {"group": sample.label, "first": first, "last": last}
            rows += [window | row for row in _estimate(sample.model, sample, histories)]
    if not rows:
        raise PdlabError(f"No group played {width} supergames. Choose narrower moving windows.")
    return pd.DataFrame(rows)


def _estimate(model: Model, sample: GroupData, histories: Histories) -> list[dict[str, object]]:
    """A row for each strategy in one window.

    There is no estimate if fewer than half of the subjects played, since a change in who is there
    would look like learning.
    """
    subjects = int(histories.subject.max(initial=-1)) + 1
    choices = int((histories.subject >= 0).sum())
    shares, sigma = dict.fromkeys(model.names, math.nan), math.nan
    unidentified = tuple(model.names)
    if 2 * subjects >= len(sample.counts):
        counts = count(model.automata, histories, subjects)
        joint = JointFit(model, maximise(make_problem(model, [counts])))
        (fit,) = describe(joint, [(sample.label, sample.by, choices)])
        shares, sigma, unidentified = fit.shares, fit.sigma, fit.unidentified
    common = {"sigma": sigma, "subjects": subjects, "choices": choices}
    return [
        {"strategy": name, "share": share, "identified": name not in unidentified, **common}
        for name, share in shares.items()
    ]


def _windows(
    histories: Histories, supergame: np.ndarray, width: int | None
) -> list[tuple[int, int]]:
    """The first and last supergame of each window, for as long as half of the subjects play."""
    scored = histories.subject >= 0
    lasts = pd.Series(supergame[scored]).groupby(histories.subject[scored]).max()
    start, end = int(supergame.min()), int(lasts.quantile(0.5, interpolation="higher"))
    width = width or math.ceil((end - start + 1) / 3)
    if width > end - start + 1:
        return []
    firsts = np.unique(np.linspace(start, end - width + 1, MOST_WINDOWS).round().astype(int))
    return [(first, first + width - 1) for first in firsts.tolist()]


def _of_rows(histories: Histories, rows: np.ndarray) -> Histories:
    """Some whole supergames, with the subjects that are left counted from 0 again."""
    some = histories[rows]
    subject, scored = some.subject.copy(), some.subject >= 0
    subject[scored] = np.unique(subject[scored], return_inverse=True)[1]
    return replace(some, subject=subject)
