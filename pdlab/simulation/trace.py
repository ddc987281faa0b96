"""What players noted with each move, laid out as a table."""

from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bots.kinds import kind_of
from pd_game.errors import PdlabError
from pd_game.files.text_files import read_text

NOTES = ("message_notes", "notes")
"""The columns that ``play(..., notes=True)`` adds."""

_MOST_BYTES = 2_000_000_000
_PLACE = ("treatment", "subject", "player_type", "supergame", "round")
_MOVES = ("intended_action", "action", "partner_action", "others_actions", "signal")


def trace(decisions: pd.DataFrame | str | Path) -> pd.DataFrame:
    """Lay out what players noted with their moves, in a simulation or in the lab.

    Args:
        decisions: A table from ``play(..., notes=True)``, or the lab's export of transcripts, as a
            table or as its CSV file.

    Returns:
        For an ACT-R agent, a row for each retrieval: the cue, the chunk retrieved, its base level,
        its activation with noise, and the move it predicted of the partner. For a language model, a
        row for each message of its conversation. For any other player, a row for each note.
    """
    if not isinstance(decisions, pd.DataFrame):
        decisions = _read(Path(decisions))
    if {"player_type", "role", "text"} <= set(decisions):
        return _of_transcripts(decisions)
    if "notes" not in decisions:
        raise PdlabError(
            "The table has no notes. Make it with play(..., notes=True), or for a lab session "
            "give the export of its transcripts."
        )
    # A round's message is written before its move.
    notes = decisions[[name for name in NOTES if name in decisions]].fillna("")
    has_notes = (notes != "").any(axis=1)
    noted = decisions[has_notes]
    rows = [
        [row for text in texts if text for row in kind_of(player).trace(text)]
        for player, texts in zip(noted["player_type"], notes[has_notes].to_numpy(), strict=True)
    ]
    return _beside(noted[[name for name in (*_PLACE, *_MOVES) if name in noted]], rows)


def _read(path: Path) -> pd.DataFrame:
    text = StringIO(read_text(path, _MOST_BYTES))
    try:
        return pd.read_csv(text, dtype={"text": str}, keep_default_na=False, low_memory=False)
    except ValueError as error:
        raise PdlabError(f"{path} is not a CSV file of transcripts: {error}") from None


def _of_transcripts(transcripts: pd.DataFrame) -> pd.DataFrame:
    """The lab's transcripts have a model's messages as rows already, and other notes as text."""
    rows = [
        kind_of(line.player_type).trace(line.text)
        if line.role == "notes"
        else [{"role": line.role, "text": line.text}]
        for line in transcripts[["player_type", "role", "text"]].itertuples()
    ]
    places = transcripts.drop(columns=["role", "text"])
    return _beside(places.loc[:, (places.notna() & (places != "")).any()], rows)


def _beside(places: pd.DataFrame, rows: list[list[dict[str, Any]]]) -> pd.DataFrame:
    """Each list of `rows`, with its row of `places` repeated in front."""
    repeated = places.iloc[np.repeat(np.arange(len(places)), [len(some) for some in rows])]
    return repeated.reset_index(drop=True).join(pd.DataFrame([r for some in rows for r in some]))
