"""Windows: the supergames and rounds that an analysis looks at, such as "last:5"."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.units import GROUP_KEY, Mask, combined_codes, has_value, subject_codes
from pd_game.errors import PdlabError

_KINDS = {
    r"last(\d+)": "last",
    r"first(\d+)": "first",
    r"firsthalf": "first-half",
    r"secondhalf": "second-half",
    r"afterround(\d+)": "after-round",
    r"supergames?(\d+)(?:to(\d*))?": "supergames",
    r"rounds?(\d+)(?:to(\d*))?": "rounds",
    r"lastrounds?(\d+)": "last-rounds",
}
"""Each kind of window, by its spelling without punctuation."""
_EXAMPLES = (
    "last:5, first:5, first-half, second-half, after-round:110, supergames:5-10, rounds:1-3 or "
    "last-rounds:2"
)
_LONGEST = 40


@dataclass(frozen=True)
class Window:
    """Some of the supergames, or some rounds of each supergame.

    Supergames are counted for each matching group or, without one, for each subject. Where a lab
    session has parts, they are counted within each part.

    Attributes:
        kind: One of the values of `_KINDS`, such as "last".
        number: The first number in its text: the 5 of "last:5", or the 1 of "rounds:1-3".
        until: The end of a range of supergames or rounds.
    """

    kind: str
    number: int = 0
    until: float = np.inf

    @classmethod
    def parse(cls, text: str) -> "Window":
        """The window that a text such as "last:5" or "rounds:1-3" names."""
        # A dash after a digit becomes "to", and other signs go: "Rounds: 1-3" is "rounds1to3".
        spelled = re.sub(r"(?<=\d)\s*[-–]", "to", text.lower())
        spelled = re.sub(r"[:=_ ]|-(?!\d)", "", spelled)
        for pattern, kind in _KINDS.items():
            if len(spelled) < _LONGEST and (match := re.fullmatch(pattern, spelled)):
                numbers = [group for group in match.groups() if group is not None]
                if not numbers:
                    return cls(kind)
                # "5" is 5 to 5, and the open end of "5-" is an empty group.
                return cls(kind, int(numbers[0]), int(numbers[-1]) if numbers[-1] else np.inf)
        raise PdlabError(f'The window is "{text}"; expected one such as {_EXAMPLES}.')

    @property
    def is_of_rounds(self) -> bool:
        return self.kind in ("rounds", "last-rounds")

    def __str__(self) -> str:
        end = "the last" if self.until == np.inf else self.until
        if self.kind == "after-round":
            return f"supergames that start after round {self.number} of play"
        if self.kind == "supergames":
            return f"supergames {self.number} to {end}"
        if self.kind == "rounds":
            return f"rounds {self.number} to {end} of each supergame"
        if self.kind == "last-rounds":
            return f"the last {_counted(self.number, 'round')} of each supergame"
        if self.kind.endswith("half"):
            return f"the {self.kind.replace('-', ' ')} of the supergames"
        return f"the {self.kind} {_counted(self.number, 'supergame')}"

    def rows(self, table: pd.DataFrame) -> Mask:
        """Whether each row of the decision table lies in the window."""
        if self.kind == "rounds":
            return np.asarray(table["round"].between(self.number, self.until))
        if self.kind == "supergames":
            numbers = supergame_numbers(table)
            return np.asarray((self.number <= numbers) & (numbers <= self.until))
        rounds = table["round"].to_numpy(np.int32)
        owner = subject_codes(table) if self.is_of_rounds else _owners(table)
        codes = combined_codes(table[["supergame"]].assign(owner=owner), ["owner", "supergame"])
        # `codes` numbers each row's supergame. These two have an entry for each supergame.
        owners, lengths = np.zeros((2, int(codes.max(initial=-1)) + 1), np.int32)
        owners[codes] = owner
        np.maximum.at(lengths, codes, rounds)
        if self.kind == "last-rounds":
            return np.asarray(lengths[codes] - rounds < self.number)
        return self._holds(owners, lengths)[codes]

    def _holds(self, owners: np.ndarray, lengths: np.ndarray) -> Mask:
        """Whether each supergame is in the window. They come sorted by owner, then by time."""
        first = np.searchsorted(owners, owners)  # Where the same owner's supergames begin.
        if self.kind == "after-round":
            before = np.cumsum(lengths, dtype=np.int64) - lengths
            return np.asarray(before - before[first] >= self.number)
        count = np.searchsorted(owners, owners, side="right") - first
        place = np.arange(len(owners)) - first + 1  # From 1 to the owner's `count`.
        if self.kind == "first-half":
            return np.asarray(2 * place <= count)
        if self.kind == "second-half":
            return np.asarray(2 * place > count)
        if self.kind == "last":
            return np.asarray(count - place < self.number)
        return np.asarray(place <= self.number)


def parse_windows(text: str) -> list[Window]:
    """The windows in a text such as "last:5,rounds:1-3": one of supergames, of rounds, or both."""
    windows = [Window.parse(word) for word in str(text).split(",")]
    if len({window.is_of_rounds for window in windows}) < len(windows):
        raise PdlabError(
            f'The window is "{text}"; give at most one window of supergames and one of rounds, '
            "such as last:5,rounds:1-3."
        )
    return windows


def supergame_numbers(table: pd.DataFrame) -> np.ndarray:
    """Each row's supergame. Where there are parts, each part counts from 1."""
    numbers = table["supergame"].to_numpy(np.int64)
    if "part" not in table:
        return numbers
    return numbers - pd.Series(numbers).groupby(_owners(table)).transform("min").to_numpy() + 1


def _owners(table: pd.DataFrame) -> np.ndarray:
    """For each row, a code for whose supergames it is counted among.

    That owner is the matching group or, without one, the subject. Each part has its own owners.
    """
    grouped = has_value(table, "matching_group")
    # Groups get negative codes, so that none is a subject's.
    owner = np.where(grouped, -1 - combined_codes(table, GROUP_KEY), subject_codes(table))
    if "part" not in table:
        return owner
    return combined_codes(table[["part"]].assign(owner=owner), ["owner", "part"])


def _counted(number: int, thing: str) -> str:
    return thing if number == 1 else f"{number} {thing}s"
