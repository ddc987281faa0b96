"""Who is one subject, and which subjects are independent of each other.

Codes are arrays with an entry per row of the decision table, counting from 0 without gaps.
"""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.columns import find_column
from analysis.stages import only_dilemma
from pd_game.dilemma.game import DEFECT
from pd_game.errors import PdlabError
from pd_game.table import HUMAN

Codes = NDArray[np.integer]
Mask = NDArray[np.bool_]

SUBJECT_KEY = ("treatment", "session", "subject")
GROUP_KEY = ("treatment", "session", "matching_group")

UNKNOWN_UNITS = (
    "The data don't say who met whom, so no standard error, interval or p is given. Name the "
    "independent unit: --columns session=NAME or matching_group=NAME, or --cluster subject if the "
    "subjects never met each other."
)

_KINDS = ("matching group", "lab session", "subject", "simulated run")
_GROUP, _SESSION, _SUBJECT, _RUN = range(len(_KINDS))


@dataclass(frozen=True, eq=False)
class Units:
    """The independent unit of each row. `units[rows]` gives the units of some rows."""

    codes: Codes
    kinds: pd.Categorical
    assumed: Mask
    """The rows whose subject only stands in for a unit, as the data don't say who met whom."""

    def __getitem__(self, rows: Mask | Codes) -> "Units":
        return Units(_dense(self.codes[rows]), self.kinds[rows], self.assumed[rows])

    @property
    def are_known(self) -> bool:
        """Whether the data or the user say that these units are independent, as inference needs."""
        return not self.assumed.any()

    @property
    def count(self) -> int:
        return int(self.codes.max(initial=-1)) + 1

    @property
    def name(self) -> str:
        """Such as "matching group", or "lab session or simulated run" in mixed data."""
        return " or ".join(self._names())

    def __str__(self) -> str:
        ending = "" if self.count == 1 else "s"
        return f"{self.count:,} " + " or ".join(name + ending for name in self._names())

    def _names(self) -> list[str]:
        return [str(self.kinds.categories[code]) for code in np.unique(self.kinds.codes)]


class Roster:
    """Who played each row of a decision table. Each answer is worked out once, when first asked.

    Give it the whole table and index the answers, since a part may hide who met whom.
    """

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table
        self.cluster: str | None = None
        self._units: dict[str | None, Units] = {}

    @cached_property
    def subjects(self) -> Codes:
        """A code for each subject."""
        return subject_codes(self.table)

    @cached_property
    def matching_groups(self) -> Codes:
        """A code for each matching group or, where the table has none, each lab session."""
        return combined_codes(self.table, GROUP_KEY)

    @cached_property
    def supergame_edges(self) -> Codes:
        """The first row of each subject's supergame, and then the number of rows."""
        firsts = np.flatnonzero(self.table["round"].to_numpy() == 1)
        return np.append(firsts, len(self.table)).astype(np.int32)

    @cached_property
    def dilemma_moves(self) -> tuple[Codes, Mask]:
        """`outcome_codes` and `chose_defection`. They mean nothing in rows of other games."""
        table = self.table.filter(["action", "partner_action", "intended_action", "signal"])
        return outcome_codes(table), chose_defection(table)

    @cached_property
    def people(self) -> Mask:
        """The rows of people."""
        return is_human(self.table)

    @cached_property
    def people_met(self) -> Mask:
        """The rows of matching groups in which a person played a person."""
        return anywhere_in(self.matching_groups, self.people & is_human(self.table, "partner_type"))

    def units(self, cluster: str | None = None) -> Units:
        """The units that the column `cluster` names, or else the highest ones in the data.

        Those are matching groups, else lab sessions, else the connected sets of who met whom. Where
        people met only bots, each person is a unit, with their bots. A matching group without
        people is a simulated run.
        """
        cluster = cluster or self.cluster
        if cluster not in self._units:
            self._units[cluster] = (
                self._highest_units()
                if cluster is None
                else _named_units(self.table, find_column(self.table, cluster))
            )
        return self._units[cluster]

    def clustered_by(self, cluster: str | None) -> "Roster":
        """The roster with this column as its default `cluster`. It keeps the answers so far."""
        clustered = copy(self)
        clustered.cluster = cluster and find_column(self.table, cluster)
        return clustered

    def _highest_units(self) -> Units:
        """The units that `units` gives without a `cluster`."""
        groups = self.matching_groups
        has_people = anywhere_in(groups, self.people)
        # Each line overrides those before it, in the rows where its condition holds.
        kinds = np.full(len(self.table), _SUBJECT, np.int8)
        kinds[has_value(self.table, "session")] = _SESSION
        kinds[has_value(self.table, "matching_group")] = _GROUP
        kinds[has_people & ~self.people_met] = _SUBJECT
        owners = self.subjects
        assumed = (kinds == _SUBJECT) & self.people_met
        if (alone := kinds == _SUBJECT).any():
            owners, has_partner = _connected_sets(self.table, self.subjects, alone)
            kinds[alone & has_partner & (self.people_met | ~has_people)] = _GROUP
            kinds[alone & has_partner & ~anywhere_in(owners, self.people)] = _RUN
            assumed &= ~has_partner & self.people & is_human(self.table, "partner_type")
            # The offset keeps the subjects' codes apart from the groups'.
            groups = _dense(np.where(alone, owners + len(self.table), groups))
        kinds[~has_people & (kinds == _GROUP)] = _RUN
        return Units(groups, pd.Categorical.from_codes(kinds, _KINDS), assumed)


def combined_codes(table: pd.DataFrame, columns: Iterable[str]) -> Codes:
    """A code for each combination of those `columns` that the table has, in their sort order.

    A blank counts as a value of its own.
    """
    # A row's key is a number with a digit for each column, and `size` counts the possible keys.
    key, size = np.zeros(len(table), np.int64), 1
    for name in columns:
        if name not in table:
            continue
        if isinstance(table[name].dtype, pd.CategoricalDtype):
            codes, values = table[name].array.codes, table[name].array.categories
        else:
            codes, values = pd.factorize(table[name], sort=True)
        base = len(values) + 1  # One more for a blank, whose code is -1.
        if size * base >= 2**62:  # The key would overflow, so number it afresh.
            key, size = _dense(key).astype(np.int64), len(table)
        key *= base
        key += codes
        key += 1
        size *= base
    return _dense(key)


def subject_codes(table: pd.DataFrame) -> Codes:
    """A code for each subject, who is identified within their treatment and lab session."""
    return combined_codes(table, SUBJECT_KEY)


def is_human(table: pd.DataFrame, column: str = "player_type") -> Mask:
    """The rows in which the player is a person or, with `column="partner_type"`, the partner is.

    A blank or a missing column counts as a person. Of several partners, one person is enough.
    """
    if column not in table:
        return np.ones(len(table), bool)
    people = [HUMAN]
    if column == "partner_type" and "others_actions" in table:
        people += [kinds for kinds in table[column].dropna().unique() if HUMAN in kinds.split("+")]
    return np.asarray(table[column].isna() | table[column].isin(people))


def outcome_codes(table: pd.DataFrame) -> Codes:
    """0 to 3 for CC, CD, DC and DD: the own action as carried out, and the partner's as seen.

    Under imperfect monitoring, what a player saw is the signal.
    """
    only_dilemma(table, "This analysis")
    own, partner = (
        (table[name] == DEFECT).to_numpy(np.int8) for name in ("action", "partner_action")
    )
    if "signal" in table:
        partner = np.where(table["signal"].notna(), table["signal"] == DEFECT, partner)
    return 2 * own + partner


def chose_defection(table: pd.DataFrame) -> Mask:
    """Whether the choice that is scored is D. Under noise that is the intended action."""
    only_dilemma(table, "This analysis")
    column = "intended_action" if "intended_action" in table else "action"
    return (table[column] == DEFECT).to_numpy(bool)


def anywhere_in(codes: Codes, condition: Mask) -> Mask:
    """For each row, whether `condition` holds in some row with the same code."""
    found = np.zeros(int(codes.max(initial=-1)) + 1, bool)
    found[codes[condition]] = True
    return found[codes]


def independent_units(table: pd.DataFrame, cluster: str | None = None) -> Units:
    """The independent units of a table that has no `Roster` yet; see `Roster.units`."""
    return Roster(table).units(cluster)


def has_value(table: pd.DataFrame, column: str) -> Mask:
    """The rows in which `column` isn't blank; none if the table lacks it."""
    return table[column].notna().to_numpy() if column in table else np.zeros(len(table), bool)


def _named_units(table: pd.DataFrame, column: str) -> Units:
    """The units that a column names.

    Numbers may start again in each treatment, and groups' and subjects' in each lab session.
    """
    if blanks := int(table[column].isna().sum()):
        raise PdlabError(f"Can't cluster by {column}: it is blank in {blanks:,} rows.")
    known = {
        "subject": (SUBJECT_KEY, _KINDS[_SUBJECT]),
        "matching_group": (GROUP_KEY, _KINDS[_GROUP]),
        "session": (("treatment", "session"), _KINDS[_SESSION]),
    }
    key, name = known.get(column, (("treatment", column), f"{column} cluster"))
    kinds = pd.Categorical.from_codes(np.zeros(len(table), np.int8), [name])
    return Units(combined_codes(table, key), kinds, np.zeros(len(table), bool))


def _connected_sets(table: pd.DataFrame, subjects: Codes, rows: Mask) -> tuple[Codes, Mask]:
    """A code for each set of subjects who are linked by having met in `rows`.

    The mask marks the subjects who name a partner that has rows of its own.
    """
    if "partner" not in table:
        return subjects, np.zeros(len(table), bool)
    partners = combined_codes(table, ["partner"])
    new = (np.diff(subjects, prepend=-1) != 0) | (np.diff(partners, prepend=-1) != 0)
    meetings = table.filter([*SUBJECT_KEY, "partner"])[new].astype("str")
    turned = meetings.assign(subject=meetings["partner"])
    own, other = np.split(subject_codes(pd.concat([meetings, turned])), 2)
    size = max(own.max(), other.max()) + 1
    met = rows[new] & np.isin(other, own)
    sets = linked_sets(own[met], other[met], size)[own][np.cumsum(new) - 1]
    return sets, anywhere_in(sets, met[np.cumsum(new) - 1])


def linked_sets(own: Codes, other: Codes, size: int) -> Codes:
    """For each of `size` subjects, a code for the set that the meetings `own`-`other` link."""
    from scipy.sparse import coo_array  # Slow to import, and most data have matching groups.
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(own)), (own, other)), shape=(size, size))
    return np.asarray(connected_components(links, directed=False)[1])


def _dense(key: Codes) -> Codes:
    """Codes from 0 without gaps, in the order of the keys: 7, 3, 7 becomes 1, 0, 1."""
    if len(key) and (key[1:] >= key[:-1]).all():  # Sorted already, so just count the changes.
        return np.cumsum(np.append(False, key[1:] != key[:-1]), dtype=np.int32)
    return np.asarray(pd.factorize(key, sort=True)[0], np.int32)
