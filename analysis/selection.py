"""Which choices an analysis scores. The others stay in the table, as history."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.units import (
    GROUP_KEY,
    Mask,
    anywhere_in,
    combined_codes,
    has_value,
    is_human,
    subject_codes,
)
from pd_game.errors import PdlabError
from pd_game.table import BY_DEADLINE, BY_STAND_IN

_WINDOWS = {
    r"last(\d+)": "last",
    r"first(\d+)": "first",
    r"firsthalf": "first-half",
    r"secondhalf": "second-half",
    r"afterround(\d+)": "after-round",
    r"supergames(\d+)(?:to(\d*))?": "supergames",
}
_EXAMPLES = "last:5, first:5, first-half, second-half, after-round:110 or supergames:5-10"


@dataclass(frozen=True, eq=False)
class Selection:
    """A mask of the rows that are scored, and sentences that say what was left out."""

    mask: Mask
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Window:
    """Some of the supergames, counted for each matching group or, without one, each subject."""

    kind: str
    number: int = 0
    until: float = np.inf

    @classmethod
    def parse(cls, text: str) -> "Window":
        spelled = re.sub(r"(?<=\d)\s*[-–]", "to", str(text).lower())
        spelled = re.sub(r"[:=_ ]|-(?!\d)", "", spelled)
        for pattern, kind in _WINDOWS.items():
            if len(spelled) < 40 and (match := re.fullmatch(pattern, spelled)):
                number, until = (*match.groups(), None, None)[:2]
                last = number if until is None else until
                return cls(kind, int(number or 0), int(last) if last else np.inf)
        raise PdlabError(f'The window is "{text}"; expected one such as {_EXAMPLES}.')

    def __str__(self) -> str:
        if self.kind == "after-round":
            return f"supergames that start after round {self.number} of play"
        if self.kind == "supergames":
            end = "the last" if self.until == np.inf else self.until
            return f"supergames {self.number} to {end}"
        if self.kind.endswith("half"):
            return f"the {self.kind.replace('-', ' ')} of the supergames"
        return f"the {self.kind} " + (
            f"{self.number} supergames" if self.number != 1 else "supergame"
        )

    def rows(self, table: pd.DataFrame) -> Mask:
        if self.kind == "supergames":
            return np.asarray(table["supergame"].between(self.number, self.until))
        grouped = has_value(table, "matching_group")
        owner = np.where(grouped, ~combined_codes(table, GROUP_KEY), subject_codes(table))
        played = table[["supergame"]].assign(owner=owner)
        codes = combined_codes(played, ["owner", "supergame"])
        owners, lengths = np.zeros((2, int(codes.max(initial=-1)) + 1), np.int32)
        owners[codes] = owner
        np.maximum.at(lengths, codes, table["round"].to_numpy(np.int32))
        return self._holds(owners, lengths)[codes]

    def _holds(self, owners: np.ndarray, lengths: np.ndarray) -> Mask:
        """Whether each supergame is in the window. They come sorted by owner, then by time."""
        first = np.searchsorted(owners, owners)
        if self.kind == "after-round":
            before = np.cumsum(lengths, dtype=np.int64) - lengths
            return np.asarray(before - before[first] >= self.number)
        count = np.searchsorted(owners, owners, side="right") - first
        place = np.arange(len(owners)) - first + 1
        if self.kind.endswith("half"):
            return np.asarray((2 * place > count) == (self.kind == "second-half"))
        return np.asarray((place if self.kind == "first" else count - place + 1) <= self.number)


def scored_rows(
    table: pd.DataFrame,
    window: str | None = None,
    *,
    with_bots: bool = False,
    with_stand_ins: bool = False,
) -> Selection:
    """The choices to score: those in the window that the players made themselves.

    `with_bots` keeps the choices of bots that met people; simulations are always kept.
    `with_stand_ins` keeps choices made against a stand-in.
    """
    mask, notes = np.ones(len(table), bool), []
    if window is not None:
        chosen = Window.parse(window)
        mask = chosen.rows(table).copy()
        if not mask.any():
            raise PdlabError(f"No choice lies in the window: {chosen}.")
        notes.append(f"Window: {chosen} ({mask.sum():,} of {len(mask):,} choices).")
    for rows, note in _exclusions(table, with_bots, with_stand_ins):
        if count := int((mask & rows).sum()):
            notes.append(note.format(f"{count:,} choice" + "s" * (count > 1)))
            mask &= ~rows
    if not mask.any():
        raise PdlabError(" ".join(["No choice is left to score.", *notes]))
    return Selection(mask, tuple(notes))


def _exclusions(
    table: pd.DataFrame, with_bots: bool, with_stand_ins: bool
) -> list[tuple[Mask, str]]:
    found = []
    if not with_bots:
        note = "People played bots, so only the people are scored; {} by bots left out."
        found.append((_bots_among_people(table), note))
    if "decided_by" in table:
        note = "Kept in the history but not scored: {} made by a deadline or a stand-in."
        found.append((table["decided_by"].isin([BY_DEADLINE, BY_STAND_IN]).to_numpy(), note))
    if "partner_decided_by" in table and not with_stand_ins:
        note = "Kept in the history but not scored: {} made against a stand-in."
        found.append((table["partner_decided_by"].isin([BY_STAND_IN]).to_numpy(), note))
    return found


def _bots_among_people(table: pd.DataFrame) -> Mask:
    people = is_human(table)
    if people.all() or not people.any():
        return np.zeros(len(table), bool)
    met_bots = ~is_human(table, "partner_type")
    met_people = has_value(table, "partner_type") & ~met_bots
    apart = met_bots & ~has_value(table, "matching_group") & ~has_value(table, "session")
    return ~people & ~apart & anywhere_in(combined_codes(table, GROUP_KEY), people | met_people)
