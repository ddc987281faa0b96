"""From a decision table to the groups that are estimated."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.sample import Sample
from analysis.sfem.models.counts import Counts, Histories, count
from analysis.sfem.models.model import Model
from pd_game.errors import PdlabError

MOST_CELLS = 200_000_000
"""The most counts: subjects times strategies times twice the parameters of a strategy."""


@dataclass(frozen=True)
class GroupData:
    """One group's data, as the estimate needs them."""

    label: str
    by: dict[str, Any]
    """The value of each column that defines the group."""
    counts: Counts
    choices: int
    """The number of scored choices."""
    first_rows: np.ndarray
    """(subjects,) The table's row of each subject's first scored choice."""
    rows: np.ndarray
    """The table's rows of all supergames that hold a scored choice."""
    histories: Histories
    model: Model


def split(sample: Sample, scored: np.ndarray, model: Model) -> list[GroupData]:
    """The data of each group that has a `scored` row. A supergame's other rounds remain history."""
    return [
        group_data(sample, label, sample.groups.at[label, "by"], chosen, model)
        for label, chosen in sample.rows_by_group(scored).items()
    ]


def group_data(
    sample: Sample, label: str, by: dict[str, Any], chosen: np.ndarray, model: Model
) -> GroupData:
    """The data of one group, whose scored rows are `chosen`."""
    subjects = sample.roster.subjects
    _check_size(int(subjects[-1]) + 1, model)
    rows = _whole_supergames(chosen, sample.roster.supergame_edges)
    new = _changes(subjects[chosen])  # True at each subject's first scored choice.
    histories = model.histories(sample.roster, rows)  # A row without a subject is only history.
    histories.subject[np.searchsorted(rows, chosen)] = np.cumsum(new, dtype=np.int32) - 1
    counts = count(model.automata, histories, int(new.sum()))
    return GroupData(label, by, counts, len(chosen), chosen[new], rows, histories, model)


def per_subject(values: np.ndarray, sample: GroupData, what: str) -> np.ndarray:
    """Each subject's value, from one for each row of the table."""
    scored = sample.histories.subject >= 0
    own = values[sample.first_rows]
    if (values[sample.rows[scored]] != own[sample.histories.subject[scored]]).any():
        raise PdlabError(f"{what} changes within a subject, but each subject needs one value.")
    return own


def traits(table: pd.DataFrame, samples: Sequence[GroupData], columns: list[str]) -> pd.DataFrame:
    """The covariates, with a row for each subject of each sample."""
    found = table[columns].iloc[np.concatenate([sample.first_rows for sample in samples])]
    for name in columns:
        if isinstance(found[name].dtype, pd.CategoricalDtype):
            found[name] = np.asarray(found[name])
    return found


def _check_size(subjects: int, model: Model) -> None:
    most = MOST_CELLS // (2 * model.automata.slots.size)
    if subjects > most:
        raise PdlabError(
            f"{subjects:,} subjects are too many for these strategies; the limit is {most:,}."
        )


def _whole_supergames(rows: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """All rows of the supergames in which `rows` lie. `edges` are the supergames' first rows."""
    ends = np.searchsorted(edges, rows, side="right")
    ends = ends[_changes(ends)]
    lengths = edges[ends] - edges[ends - 1]
    # Count the wanted rows from 0, and shift each supergame's run to where it lies in the table.
    shifts = edges[ends] - np.cumsum(lengths, dtype=np.int32)
    return np.arange(lengths.sum(), dtype=np.int32) + np.repeat(shifts, lengths)


def _changes(codes: np.ndarray) -> np.ndarray:
    """Whether each code differs from the one before."""
    return np.append(True, codes[1:] != codes[:-1])
