"""What an agent retrieved and predicted in one round, stored as the notes of its move."""

import json
from collections.abc import Iterable

from bots.actr.memory import Retrieval
from pd_game.errors import PdlabError

VERSION = 1
_FIELDS = ("cue", "retrieved", "base_level", "activation")


def write_notes(retrievals: Iterable[tuple[str, Retrieval | None]], prediction: str | None) -> str:
    rows = [
        (cue, found[0], round(found[1], 6), round(found[2], 6)) if found else (cue, *[None] * 3)
        for cue, found in retrievals
    ]
    return json.dumps(
        {
            "version": VERSION,
            "retrievals": [dict(zip(_FIELDS, row, strict=True)) for row in rows],
            "prediction": prediction,
        }
    )


def rows_from_notes(notes: str) -> list[dict[str, str | float | None]]:
    """A row for each retrieval, or one empty row if there was none, each with the prediction."""
    content = json.loads(notes)
    if content["version"] > VERSION:
        raise PdlabError("This ACT-R trace was written by a newer pdlab. Update pdlab to read it.")
    retrievals = content["retrievals"] or [dict.fromkeys(_FIELDS)]
    return [{**retrieval, "prediction": content["prediction"]} for retrieval in retrievals]
