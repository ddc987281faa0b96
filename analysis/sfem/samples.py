"""From a decision table to the groups that are estimated."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.columns import find_columns
from analysis.sfem.counts import Counts, Histories, count
from analysis.sfem.model import Model
from analysis.units import Roster, chose_defection, combined_codes, is_human, outcome_codes
from pd_game.errors import PdlabError

MOST_GROUPS = 10_000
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


def grouping(
    table: pd.DataFrame, scored: np.ndarray, by: str | Sequence[str] | None
) -> tuple[list[str], list[str]]:
    """The columns that tell groups apart, and notes on them."""
    default = ["treatment"] if "treatment" in table else []
    columns = default if by is None else find_columns(table, by or ())
    people, notes = scored & is_human(table), []
    mixed = people.any() and (scored & ~people).any()
    for column, rows, reason in (
        ("part", scored, "Subjects played several parts"),
        ("player_type", scored & mixed, "People and other players are scored"),
        ("partner_type", people, "People met several kinds of partner"),
    ):
        if column not in table or column in columns:
            continue
        if _splits(table, rows, combined_codes(table, columns), column):
            if by is None:
                columns = [*columns, column]
                notes.append(f"{reason}, so the estimates are split by {column}.")
            else:
                notes.append(f"{reason}; group by {column} to split.")
    if by is None:
        firsts = scored & (table["round"] == 1).to_numpy(bool)
        groups = combined_codes(table, columns)
        for column in table.columns.intersection(["player_type", "delta", "R"]).difference(columns):
            if _splits(table, firsts, groups, column):
                notes.append(f"An estimate pools several values of {column}; group by it to split.")
    return columns, notes


def _splits(table: pd.DataFrame, rows: np.ndarray, groups: np.ndarray, column: str) -> bool:
    """Whether `column` has several values within any one of the `groups`, among these `rows`."""
    groups, values = groups[rows], combined_codes(table, [column])[rows]
    one_value = np.zeros(groups.max(initial=0) + 1, values.dtype)
    one_value[groups] = values  # Each group keeps one of its values, to compare the others with.
    return bool((one_value[groups] != values).any())


def split(roster: Roster, scored: np.ndarray, by: list[str], model: Model) -> list[GroupData]:
    """A sample for each combination of `by`. A supergame's other rounds remain its history."""
    table = roster.table
    groups = combined_codes(table, by)
    sizes = np.bincount(groups[scored])
    if (sizes > 0).sum() > MOST_GROUPS:
        raise PdlabError(f"{', '.join(by)} makes more than {MOST_GROUPS:,} groups, the limit.")
    whole = _histories(roster)
    _check_size(int(whole.subject.max()) + 1, model)
    order = np.flatnonzero(scored).astype(np.int32)
    order = order[np.argsort(groups[order], kind="stable")]
    edges = np.append(np.flatnonzero(whole.opens), len(table)).astype(np.int32)
    samples = []
    for chosen in np.split(order, np.cumsum(sizes[sizes > 0])[:-1]):  # One group's scored rows.
        values = {name: _plain(table[name].iloc[chosen[0]]) for name in by}
        rows = _whole_supergames(chosen, edges)
        new = _changes(whole.subject[chosen])  # True at each subject's first scored choice.
        histories = whole[rows]
        histories.subject[:] = -1  # A row without a subject is only history.
        histories.subject[np.searchsorted(rows, chosen)] = np.cumsum(new, dtype=np.int32) - 1
        counts = count(model.automata, histories, int(new.sum()))
        samples.append(
            GroupData(_label(values), values, counts, len(chosen), chosen[new], rows, histories)
        )
    return samples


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


def _histories(roster: Roster) -> Histories:
    """The whole table as histories, in which every choice is scored."""
    table = roster.table
    return Histories(
        opens=(table["round"] == 1).to_numpy(bool),
        outcome=outcome_codes(table),
        defects=chose_defection(table),
        subject=roster.subjects,
    )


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


def _plain(value: Any) -> Any:
    """A cell as a value that JSON can hold, with 40.0 as 40."""
    if pd.isna(value):
        return None
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, int | float) else str(value)


def _label(values: dict[str, Any]) -> str:
    """A group's name, such as "D75R40, vs TFT", from its columns' values."""

    def part(name: str, value: Any) -> str:
        text = "(blank)" if value is None else str(value)
        if name in ("treatment", "part", "player_type") or len(values) == 1:
            return text
        return f"vs {text}" if name == "partner_type" else f"{name}={text}"

    return ", ".join(part(name, value) for name, value in values.items()) or "all"
