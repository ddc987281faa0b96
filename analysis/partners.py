"""Whether a player met a bot, where there may be several partners."""

import numpy as np
import pandas as pd

from pd_game.table import HUMAN


def meets_bot(table: pd.DataFrame) -> np.ndarray:
    """The rows in which any partner is a bot. A blank or a missing `partner_type` is a person."""
    if "partner_type" not in table:
        return np.zeros(len(table), bool)
    return np.asarray(table["partner_type"].notna() & ~table["partner_type"].isin([HUMAN]))
