"""Which choices are held out together."""

from dataclasses import dataclass

import numpy as np

from analysis.columns import find_columns
from analysis.people.rounds import ScoredRounds
from analysis.units import Codes, combined_codes, independent_units
from pd_game.errors import PdlabError

MOST_FOLDS = 30


@dataclass(frozen=True, eq=False)
class Folds:
    """How the scored choices are divided, for holding out and for the tests between models.

    Attributes:
        codes: Each choice's fold.
        description: The folds in words, such as "each of 6 matching groups in turn".
        test_units: Each choice's unit in the tests: the independent one, or what is held out if
            there are fewer of those.
        test_description: Those units in words.
    """

    codes: Codes
    description: str
    test_units: Codes
    test_description: str
    independent: bool = True
    """Whether the `test_units` are known to be independent, which a p needs."""

    @property
    def count(self) -> int:
        return int(self.codes.max()) + 1


def find_folds(data: ScoredRounds, hold_out: str | None, most: int) -> Folds | None:
    """A fold for each value of the column `hold_out`, by default for each independent unit.

    More than `most` values are assigned to that many folds in turn. "none" gives no folds.
    """
    if hold_out is not None and hold_out.strip().lower() in ("", "none"):
        return None
    if hold_out is None:
        codes, words = data.units.codes, str(data.units)
    else:
        codes, words = _by_columns(data, hold_out)
    count = int(codes.max()) + 1
    if count < 2:
        if hold_out is None:
            return _by_subject(data, most)
        raise PdlabError(f"The scored choices have just one {hold_out}, so none can be held out.")
    description = f"each of {words} in turn"
    if count > most:
        description = f"{words}, split into {most} folds"
    if count < data.units.count:
        return Folds(codes % most, description, codes, words)
    return Folds(codes % most, description, data.units.codes, str(data.units), data.units.are_known)


def _by_subject(data: ScoredRounds, most: int) -> Folds | None:
    """Folds of subjects, for data with a single unit, such as a pilot's one matching group."""
    return find_folds(data, "subject", most) if data.subjects > 1 else None


def _by_columns(data: ScoredRounds, names: str) -> tuple[Codes, str]:
    """A code for each value of these columns among the scored choices, and words for them."""
    table = data.table
    if names.strip().lower() == "treatment" and "treatment" not in table:
        games = data.rounds[["delta", "gain", "loss"]][data.scored]
        codes: Codes = np.unique(games, return_inverse=True)[1]
        return codes, f"{codes.max() + 1} games"
    columns = find_columns(table, names)
    if columns in (["subject"], ["matching_group"], ["session"]):
        units = independent_units(table[data.scored], columns[0])
        return units.codes, str(units)
    codes = combined_codes(table[data.scored], columns)
    noun = "treatments" if columns == ["treatment"] else f"values of {' and '.join(columns)}"
    return codes, f"{codes.max() + 1:,} {noun}"
