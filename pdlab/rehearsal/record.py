"""What one scripted subject sent and saw."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pd_game.table import BY_PLAYER
from pd_lab.play.scripted import listed

View = dict[str, Any]
Key = tuple[int, int]
"""A supergame and a round."""


class Sent(NamedTuple):
    label: str
    belief: int | None = None


class Seen(NamedTuple):
    """A line of the history. `own` and `others` are the labels of what was carried out.

    Under imperfect monitoring `others` are signals, and the others' points aren't shown.
    """

    own: str
    others: list[str]
    points: float
    others_points: list[float]
    chose: str
    by: str


@dataclass
class Diary:
    """One scripted subject's own record.

    `lengths` has the rounds that count, as told at the end of each supergame.
    `taken_back` are rounds whose confirmed choice or shown result the server later contradicted.
    `parts` and `roles` have the part and the role, from 0, of each supergame.
    `forms` has the names of the forms that were taken, and `earlier` the labels of the moves that
    were shown before each round's end.
    `waits` has the longest wait in seconds of each phase, with the part that it was in.
    """

    subject: int
    label: str = ""
    sent: dict[Key, Sent] = field(default_factory=dict)
    confirmed: set[Key] = field(default_factory=set)
    seen: dict[Key, Seen] = field(default_factory=dict)
    taken_back: set[Key] = field(default_factory=set)
    lengths: dict[int, int] = field(default_factory=dict)
    guesses: dict[int, bool] = field(default_factory=dict)
    parts: dict[int, int] = field(default_factory=dict)
    roles: dict[int, int] = field(default_factory=dict)
    earlier: dict[Key, list[str]] = field(default_factory=dict)
    forms: set[str] = field(default_factory=set)
    waits: dict[tuple[str, int], float] = field(default_factory=dict)
    has_left: bool = False
    answer: str = ""
    payment: str | None = None
    _history: tuple[int, list[dict[str, Any]]] = (0, [])

    def see(self, view: View) -> None:
        if "history" not in view:
            return
        supergame, history = view["supergame"], view["history"]
        self.parts[supergame] = view.get("part", 1)
        self.roles[supergame] = view.get("role", 1) - 1
        known = self._history[1] if self._history[0] == supergame else []
        start = len(known) if history[: len(known)] == known else 0
        for number, row in enumerate(history[start:], start + 1):
            self._see_round((supergame, number), row)
        self._history = supergame, history
        key = supergame, view["round"]
        if view["phase"] == "choose" or view.get("moves"):
            self.earlier[key] = view.get("moves", [])
        if view["phase"] == "chosen" and view["choice_by"] == BY_PLAYER:
            self.confirmed.add(key)
        elif view["phase"] == "choose" and (key in self.confirmed or key in self.seen):
            self.taken_back.add(key)
        elif view["phase"] in ("ended", "waiting"):
            self.lengths[supergame] = view["draw"].get("number", len(history))

    def _see_round(self, key: Key, row: dict[str, Any]) -> None:
        seen = Seen(
            row["own"],
            listed(row["other"]),
            row["points"],
            listed(row.get("other_points", [])),
            row.get("chose", row["own"]),
            row.get("by", BY_PLAYER),
        )
        if self.seen.setdefault(key, seen) != seen:
            self.taken_back.add(key)
        if seen.by == BY_PLAYER:
            self.confirmed.add(key)
