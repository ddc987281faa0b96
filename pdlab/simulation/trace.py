"""What players noted with each move, laid out as a table."""

from typing import Any

import pandas as pd

from bots.actr import trace as actr
from bots.llm import transcript as llm
from pd_game.errors import PdlabError

NOTES = ("message_notes", "notes")
"""The columns that ``play(..., notes=True)`` adds."""

_PLACE = ("treatment", "subject", "player_type", "supergame", "round")
_MOVES = ("intended_action", "action", "partner_action", "signal")


def trace(decisions: pd.DataFrame) -> pd.DataFrame:
    """Lay out the notes in a table from ``play(..., notes=True)``.

    Args:
        decisions: That table.

    Returns:
        For an ACT-R agent, a row for each retrieval: the cue, the chunk retrieved, its base level,
        its activation with noise, and the move it predicted of the partner. For a language model, a
        row for each message of its conversation. For any other player, a row for each note.

    Example:
        >>> from pdlab import play
        >>> trace(play("actr:modeler", "TFT", rounds=2, notes=True, seed=1)).empty
        False
    """
    if "notes" not in decisions:
        raise PdlabError("The table has no notes. Make it with play(..., notes=True).")
    # A round's message is written before its move.
    notes = decisions[[name for name in NOTES if name in decisions]].fillna("")
    has_notes = (notes != "").any(axis=1)
    noted = decisions[has_notes]
    rows = [
        [row for text in texts if text for row in _rows(player, text)]
        for player, texts in zip(noted["player_type"], notes[has_notes].to_numpy(), strict=True)
    ]
    moves = noted[[name for name in (*_PLACE, *_MOVES) if name in noted]].reset_index(drop=True)
    moves = moves.loc[moves.index.repeat([len(some) for some in rows])].reset_index(drop=True)
    return moves.join(pd.DataFrame([row for some in rows for row in some]))


def _rows(player: str, notes: str) -> list[dict[str, Any]]:
    if player.startswith("actr:"):
        return actr.rows_from_notes(notes)
    return llm.rows_from_notes(notes) if player.startswith("llm:") else [{"notes": notes}]
