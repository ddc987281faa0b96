"""Which choices an analysis scores. The others stay in the table, as history."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.labels import counted
from analysis.sample.windows import parse_windows
from analysis.units import GROUP_KEY, Mask, anywhere_in, combined_codes, has_value, is_human
from pd_game.errors import PdlabError
from pd_game.table import BY_DEADLINE, BY_DELEGATE, BY_PLAN, BY_STAND_IN, names_practice

OF_RUNS = ("cycle_cooperation", "cycle_length", "same_action")
"""The columns of a probe that describe a trained pair's whole run, and not one choice."""


@dataclass(frozen=True)
class Scoring:
    """The `SampleOptions` that say which choices are scored."""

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
        for_strategies: `mask`, and the rounds that reveal a strategy but aren't ordinary play:
            those of a block after the supergame's end, and a probe's from its first forced move on.
        strategy_notes: The `notes` that hold for these.
    """

    mask: Mask
    without_window: Mask
    notes: tuple[str, ...]
    for_strategies: Mask
    strategy_notes: tuple[str, ...]

    @property
    def grouped(self) -> Mask:
        """The rows that some analysis uses."""
        return self.without_window | self.for_strategies


def scored_rows(table: pd.DataFrame, scoring: Scoring) -> Selection:
    """The choices of a decision table that `scoring` asks for. It is an error if there are none."""
    wide, kept, notes = _select(table, scoring, [])
    if not wide.any():
        raise PdlabError(" ".join(["No choice is left to score.", *notes]))
    if not (unusual := _unusual_play(table)):
        return Selection(wide, kept, notes, wide, notes)
    return Selection(*_select(table, scoring, unusual), wide, notes)


def _select(
    table: pd.DataFrame, scoring: Scoring, unusual: list[tuple[Mask, str]]
) -> tuple[Mask, Mask, tuple[str, ...]]:
    """The scored rows, those without the window, and the notes. `unusual` is left out too."""
    kept, notes = np.ones(len(table), bool), _on_failed_games(table)
    if not scoring.with_practice and (practice := is_practice(table)).any():
        kept = ~practice
        notes.append(f"Practice is left out: {_choices(practice)}; --with-practice keeps it.")
    scored = kept
    if scoring.window is not None and kept.any():
        counting = kept & ~_is_one_of(table, "after_end", [1]) if unusual else kept
        scored, note = _in_window(table, scoring.window, kept, counting)
        notes.append(note)
    for rows, note in [*_exclusions(table, scoring), *unusual]:
        if (scored & rows).any():
            notes.append(note.format(_choices(scored & rows)))
        scored, kept = scored & ~rows, kept & ~rows
    return scored, kept, tuple(notes)


def _on_failed_games(table: pd.DataFrame) -> list[str]:
    """A sentence on the simulated games that ended early, if any did."""
    if "failed_games" not in table:
        return []
    runs = combined_codes(table, ["treatment", "session"])
    failed = int(pd.to_numeric(table["failed_games"], errors="coerce").groupby(runs).max().sum())
    note = (
        f"{counted(failed, 'game')} ended early because a player had no move to give. The finished "
        "rounds count, so late rounds are underrepresented."
    )
    return [note] if failed else []


def _unusual_play(table: pd.DataFrame) -> list[tuple[Mask, str]]:
    """Each set of rows that counts only for strategies, with a note as in `_exclusions`."""
    found = []
    if (after_end := _is_one_of(table, "after_end", [1])).any():
        note = "Used only to estimate strategies: {} made in a block after the supergame's end."
        found.append((after_end, note))
    if (forced := _is_one_of(table, "partner_flipped", [1])).any():
        supergames = np.cumsum(table["round"].to_numpy() == 1, dtype=np.int32)
        disturbed = pd.Series(forced).groupby(supergames).cummax().to_numpy(bool)
        # A probe takes up a game in the middle, so its round 1 is no opening.
        disturbed = disturbed | (
            has_value(table, "partner_flipped") & (table["round"] == 1).to_numpy()
        )
        note = (
            "Used only to estimate strategies: {} made in a probe's first round, or from its first "
            "forced move on."
        )
        found.append((disturbed, note))
    return found


def is_practice(table: pd.DataFrame) -> Mask:
    """The rows that are marked as practice or, without a mark, whose part is named so."""
    marked = _is_one_of(table, "practice", [1, "1"])
    if "part" not in table:
        return marked
    names: list[object] = [
        part for part in table["part"].dropna().unique() if names_practice(str(part))
    ]
    return marked | (_is_one_of(table, "part", names) & ~has_value(table, "practice"))


def _in_window(table: pd.DataFrame, text: str, kept: Mask, counting: Mask) -> tuple[Mask, str]:
    """Those of the `kept` rows that lie in the window, and the note that says so.

    A window of rounds goes by the `counting` rows, so that a block's last rounds are the real ones.
    """
    windows = parse_windows(text)
    inside = kept.copy()
    for window in windows:
        rows = counting if window.is_of_rounds else kept
        inside[rows] &= window.rows(table if rows.all() else table[rows])
        inside &= rows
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
        note = "People played bots, so only the people are analysed; {} by bots left out."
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
