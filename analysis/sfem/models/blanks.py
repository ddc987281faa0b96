"""Subjects who are left out of an estimate because a covariate is blank for them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.labels import counted, some_of
from analysis.units import SUBJECT_KEY, Mask, Roster
from pd_game.errors import PdlabError


@dataclass(frozen=True)
class LeftOut:
    """Who was left out for a blank covariate."""

    subjects: tuple[str, ...] = ()
    """Their names, such as "subject 3 (session a)"."""
    choices: int = 0
    """Their choices that would have been scored."""
    covariates: tuple[tuple[str, int], ...] = ()
    """Each covariate with blanks, and for how many subjects. A subject may lack several."""
    groups: tuple[str, ...] = ()
    """The groups in which nobody is left."""

    def notes(self) -> list[str]:
        """Sentences on who was left out and why. There are none if nobody was."""
        if not self.subjects:
            return []
        causes = " and ".join(f"{name} is blank for {count:,}" for name, count in self.covariates)
        notes = [
            f"Left out: {counted(len(self.subjects), 'subject')} with "
            f"{counted(self.choices, 'choice')}, as the covariate {causes}: "
            f"{some_of(self.subjects)}."
        ]
        if self.groups:
            notes.append(f"That leaves nobody, and so no estimate, in {some_of(self.groups)}.")
        return notes

    def to_dict(self) -> dict[str, object]:
        """The entry `left_out` of the JSON."""
        return {
            "count": len(self.subjects),
            "subjects": list(self.subjects),
            "choices": self.choices,
            "covariates": dict(self.covariates),
            "groups": list(self.groups),
        }


def without_blanks(roster: Roster, scored: Mask, covariates: Sequence[str]) -> tuple[Mask, LeftOut]:
    """The `scored` rows that have all covariates, and who lacks one. Somebody must be left."""
    kept, counts = scored.copy(), []
    for name in covariates:
        blank = scored & roster.table[name].isna().to_numpy()
        if np.array_equal(blank, scored):
            raise PdlabError(f"The covariate {name} is blank for all subjects who are scored.")
        if blank.any():
            counts.append((name, len(np.unique(roster.subjects[blank]))))
            kept &= ~blank
    if not kept.any():
        raise PdlabError(f"No subject has all of the covariates {', '.join(covariates)}.")
    rows = np.flatnonzero(scored & ~kept)
    firsts = rows[np.unique(roster.subjects[rows], return_index=True)[1]]
    return kept, LeftOut(_names(roster, firsts), len(rows), tuple(counts))


def _names(roster: Roster, rows: np.ndarray) -> tuple[str, ...]:
    """The subjects of these rows, with the treatment and lab session where there are several."""
    if not len(rows):
        return ()
    identity = roster.table.filter(SUBJECT_KEY)
    places = [key for key in identity if key != "subject" and identity[key].nunique() > 1]
    names = []
    for row in identity.iloc[rows].to_dict("records"):
        place = ", ".join(f"{key} {row[key]}" for key in places)
        names.append(f"subject {row['subject']}" + (f" ({place})" if place else ""))
    return tuple(names)
