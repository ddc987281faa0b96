"""Which choices an analysis scores. The others stay in the table, as history."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.labels import counted
from analysis.sample.windows import parse_windows
from analysis.units import GROUP_KEY, Mask, anywhere_in, combined_codes, has_value, is_human
from pd_game.errors import PdlabError
from pd_game.table import BY_DEADLINE, BY_DELEGATE, BY_PLAN, BY_STAND_IN


@dataclass(frozen=True)
class Scoring:
    """Which choices a user wants scored: the arguments that every public analysis has.

    By default they are all those that the players made themselves, outside practice.

    Attributes:
        window: The supergames, the rounds or both, such as "last:5,rounds:1-3".
        with_bots: Keep the choices of bots that met people. Simulations are always kept.
        with_stand_ins: Keep choices made against a stand-in.
        with_practice: Keep the choices in parts that were practice.
        with_delegated: Keep the choices that a delegate or a binding plan made for a subject.
    """

    window: str | None = None
    with_bots: bool = False
    with_stand_ins: bool = False
    with_practice: bool = False
    with_delegated: bool = False


@dataclass(frozen=True, eq=False)
class Selection:
    """The rows of a decision table that are scored.

    Attributes:
        mask: Those rows.
        without_window: The rows that would be scored if there were no window.
        notes: A sentence for each reason for which rows were left out.
    """

    mask: Mask
    without_window: Mask
    notes: tuple[str, ...]


def scored_rows(table: pd.DataFrame, scoring: Scoring) -> Selection:
    """The choices of a decision table that `scoring` asks for. It is an error if there are none."""
    kept, notes = np.ones(len(table), bool), []
    if not scoring.with_practice and (practice := is_practice(table)).any():
        kept = ~practice
        notes.append(f"Practice is left out: {_choices(practice)}; --with-practice keeps it.")
    scored = kept
    if scoring.window is not None and kept.any():
        scored, note = _in_window(table, scoring.window, kept)
        notes.append(note)
    for rows, note in _exclusions(table, scoring):
        if (scored & rows).any():
            notes.append(note.format(_choices(scored & rows)))
        scored, kept = scored & ~rows, kept & ~rows
    if not scored.any():
        raise PdlabError(" ".join(["No choice is left to score.", *notes]))
    return Selection(scored, kept, tuple(notes))


def is_practice(table: pd.DataFrame) -> Mask:
    """The rows of parts that were practice."""
    return _is_one_of(table, "practice", [1, "1"])


def _in_window(table: pd.DataFrame, text: str, kept: Mask) -> tuple[Mask, str]:
    """Those of the `kept` rows that lie in the window, and the note that says so."""
    windows = parse_windows(text)
    played = table if kept.all() else table[kept]
    inside = kept.copy()
    inside[kept] = np.logical_and.reduce([window.rows(played) for window in windows])
    words = ", and ".join(map(str, windows))
    if "part" in table and table["part"].nunique() > 1:
        words += ", counted within each part"
    if not inside.any():
        raise PdlabError(f"No choice lies in the window: {words}.")
    return inside, f"Window: {words} ({inside.sum():,} of {kept.sum():,} choices)."


def _exclusions(table: pd.DataFrame, scoring: Scoring) -> list[tuple[Mask, str]]:
    """Each set of rows that isn't scored, with a note that has a place for their number."""
    found = []
    if not scoring.with_bots:
        note = "People played bots, so only the people are scored; {} by bots left out."
        found.append((_bots_among_people(table), note))
    note = "Kept in the history but not scored: {} made by a deadline or a stand-in."
    found.append((_is_one_of(table, "decided_by", [BY_DEADLINE, BY_STAND_IN]), note))
    if not scoring.with_delegated:
        note = (
            "Kept in the history but not scored: {} made by a delegate or a binding plan; "
            "--with-delegated scores them."
        )
        found.append((_is_one_of(table, "decided_by", [BY_DELEGATE, BY_PLAN]), note))
    if not scoring.with_stand_ins:
        note = "Kept in the history but not scored: {} made against a stand-in."
        found.append((_is_one_of(table, "partner_decided_by", [BY_STAND_IN]), note))
    return found


def _is_one_of(table: pd.DataFrame, column: str, values: list[object]) -> Mask:
    if column not in table:
        return np.zeros(len(table), bool)
    return np.asarray(table[column].isin(values), bool)


def _choices(rows: Mask) -> str:
    return counted(int(rows.sum()), "choice")


def _bots_among_people(table: pd.DataFrame) -> Mask:
    """The rows of bots that played in a matching group or lab session with people."""
    people = is_human(table)
    if people.all() or not people.any():
        return np.zeros(len(table), bool)
    met_bots = ~is_human(table, "partner_type")
    met_people = has_value(table, "partner_type") & ~met_bots
    among_people = anywhere_in(combined_codes(table, GROUP_KEY), people | met_people)
    # Without a matching group or lab session, bots that met bots have no tie to the people.
    apart = met_bots & ~has_value(table, "matching_group") & ~has_value(table, "session")
    return ~people & among_people & ~apart
