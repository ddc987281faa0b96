"""What players noted with each move, laid out as a table."""

from typing import Any

import pandas as pd

from bots.actr import trace as actr
from bots.llm import transcript as llm
from pd_game.errors import PdlabError

_PLACE = ("treatment", "subject", "player_type", "supergame", "round")
_MOVES = ("intended_action", "action", "partner_action")


def trace(decisions: pd.DataFrame) -> pd.DataFrame:
    """The notes in a table from ``play(..., notes=True)``.

    An ACT-R agent has a row for each retrieval: the cue, the chunk retrieved, its base level, its
    activation with noise, and the move it predicted of the partner. A language model has a row for
    each message, and any other player that keeps notes has one for each move.
    """
    if "notes" not in decisions:
        raise PdlabError("The table has no notes. Make it with play(..., notes=True).")
    noted = decisions[decisions["notes"].fillna("") != ""]
    rows = [_rows(*move) for move in zip(noted["player_type"], noted["notes"], strict=True)]
    moves = noted[[name for name in (*_PLACE, *_MOVES) if name in noted]].reset_index(drop=True)
    moves = moves.loc[moves.index.repeat([len(some) for some in rows])].reset_index(drop=True)
    return moves.join(pd.DataFrame([row for some in rows for row in some]))


def _rows(player: str, notes: str) -> list[dict[str, Any]]:
    if player.startswith("actr:"):
        return actr.rows_from_notes(notes)
    return llm.rows_from_notes(notes) if player.startswith("llm:") else [{"notes": notes}]
