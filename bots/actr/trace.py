"""What an agent retrieved and predicted in one round, stored as the notes of its move."""

import json
from collections.abc import Iterable

from bots.actr.memory import Retrieval
from pd_game.files.validation import check_version

VERSION = 1
_FIELDS = ("cue", "retrieved", "base_level", "activation")


def write_notes(retrievals: Iterable[tuple[str, Retrieval | None]], prediction: str | None) -> str:
    """The JSON of a round: each cue with what it retrieved, and the partner's expected move."""
    rows = []
    for cue, found in retrievals:
        row: dict[str, str | float | None] = dict.fromkeys(_FIELDS)
        row["cue"] = cue
        if found:
            chunk, base_level, activation = found
            row["retrieved"] = chunk
            row["base_level"] = round(base_level, 6)
            row["activation"] = round(activation, 6)
        rows.append(row)
    return json.dumps({"version": VERSION, "retrievals": rows, "prediction": prediction})


def rows_from_notes(notes: str) -> list[dict[str, str | float | None]]:
    """A row for each retrieval, or one empty row if there was none, each with the prediction."""
    content = json.loads(notes)
    check_version(content, VERSION, "This ACT-R trace")
    retrievals = content["retrievals"] or [dict.fromkeys(_FIELDS)]
    return [{**retrieval, "prediction": content["prediction"]} for retrieval in retrievals]
