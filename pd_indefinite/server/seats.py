"""Seat labels: reading a room's list of them, and numbering subjects by their seats.

With `grouping="seats"` a subject's number decides their matching group. The seats that take part
are numbered in the order of the room's file, whatever the order in which they arrive.
"""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from otree.models import Participant
from otree.room import ROOM_DICT, LabelRoom

from pd_game.errors import PdlabError
from pd_game.files.text_files import read_text
from pd_indefinite.server.patching import replace

_MOST_BYTES = 1_000_000


def read_labels(room: LabelRoom) -> list[str]:
    """The labels in a room's file, in their order, as Notepad or Excel may have saved them."""
    path = Path(room.participant_label_file)
    labels = []
    for number, line in enumerate(read_text(path, _MOST_BYTES).splitlines(), 1):
        cells = (cell.strip(' "') for cell in re.split(r"[,;\t]", line))
        for label in filter(None, cells):
            if not re.fullmatch(r"\w+", label, re.ASCII):
                raise PdlabError(
                    f'{path}, line {number}: "{label[:40]}" can\'t be a seat label. Write one a '
                    "line, of the letters A to Z, digits and _."
                )
            labels.append(label)
    if not labels:
        raise PdlabError(f"{path} has no seat labels. Write one a line, as plain text.")
    return list(dict.fromkeys(labels))


def check_labels() -> None:
    """Raise a PdlabError if a room's file of labels can't be read."""
    for room in ROOM_DICT.values():
        if room.has_participant_labels:
            read_labels(room)


def reserve(session: Any, labels: Sequence[str], waiting: Collection[str]) -> None:
    """Give each seat that waits in the room its place in a new lab session."""
    numbers = _numbers(labels, waiting, session.num_participants)
    participants = session.get_participants()
    for label in numbers.keys() & set(waiting):
        participants[numbers[label] - 1].label = label


def free_place(
    session: Any, labels: Sequence[str], label: str, removed: Collection[int]
) -> Participant | None:
    """The place for a seat that has none yet: its own number, or else the nearest that is free.

    The `removed` numbers come last.
    """
    places = session.pp_set.with_entities(
        Participant.id_in_session, Participant.label, Participant.visited
    ).all()
    free = [place.id_in_session for place in places if not (place.label or place.visited)]
    if not free:
        return None
    present = {place.label for place in places} | {label}
    own = _numbers(labels, present, len(places))[label]
    nearest = min(free, key=lambda number: (number in removed, abs(number - own), number))
    return session.pp_set.filter_by(id_in_session=nearest).one()


def _numbers(labels: Sequence[str], present: Collection[str], places: int) -> dict[str, int]:
    """The subject number of each seat that is expected to take part.

    Those are the seats that are present, and then the first of the others until all places are
    filled.
    """
    present_first = sorted(labels, key=lambda label: label not in present)
    expected = set(present_first[:places])
    in_order = [label for label in labels if label in expected]
    return {label: number for number, label in enumerate(in_order, 1)}


def install() -> None:
    replace(LabelRoom, "get_participant_labels", read_labels, "e1457c83")
