"""Simulated play as the decision table that the lab would export."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from pd_game.table import BY_PLAYER, COLUMNS, HUMAN
from pdlab.planning.played import Played
from pdlab.planning.treatments import PlannedTreatment

_SEEN_FROM_THE_PARTNER = {
    "subject": "partner",
    "action": "partner_action",
    "player_type": "partner_type",
    "payoff": "partner_payoff",
    "decided_by": "partner_decided_by",
}


def decision_table(
    treatments: Sequence[PlannedTreatment], played: Mapping[str, Played]
) -> pd.DataFrame:
    """The recorded rounds of all treatments, with bots' rows, in lab sessions as planned.

    Each treatment numbers its matching groups from 1, on through its lab sessions.
    """
    tables = [
        _of_part(treatment, place, played[treatment.name])
        for treatment in treatments
        for place in range(len(treatment.parts))
    ]
    table = pd.concat(tables, ignore_index=True).drop(columns=["bot", "partner_payoff"])
    table = table.sort_values(["session", "treatment", "subject", "supergame"], kind="stable")
    usual = [name for name in COLUMNS if name in table]
    return table[[*usual, *table.columns.drop(usual)]].reset_index(drop=True)


def _of_part(treatment: PlannedTreatment, place: int, played: Played) -> pd.DataFrame:
    part, table = treatment.parts[place], played.parts[place].decisions
    assert table is not None
    design, groups = part.design, table["matching_group"].to_numpy() - 1
    orders = np.array([schedule.order for schedule in treatment.schedules])
    positions = np.argsort(orders)[np.arange(len(played.minutes)) % len(orders)]
    supergames = np.column_stack([one.supergames for one in played.parts])
    earlier = (supergames * (positions < positions[:, [place]])).sum(axis=1)
    table = table.assign(
        session=_labels("simulated-", groups // treatment.groups + 1),
        treatment=treatment.name,
        supergame=table["supergame"] + earlier[groups],
        player_type=HUMAN,
        partner_type=np.array([*part.bot_types, HUMAN], object)[table["bot"]],
        partner_decided_by=BY_PLAYER,
        **dict(zip("RSTP", design.dilemma.payoffs, strict=True)),
        termination=design.termination,
        noise=design.noise,
        matching=design.matching,
        partner_info=design.partner_info,
        complete=1,
        part=part.name or None,
        part_number=positions[groups, place] + 1,
        practice=int(design.practice),
    )
    table = table.assign(**design.levels)
    table["delta"] = np.nan if design.rules.known_length else design.delta
    meets_bot = (table["partner"] == 0).to_numpy()
    # Each bot is named after its supergame and its partner, which keeps its rounds together.
    own_bot = table["subject"].astype(np.int64) * (treatment.supergames + 1) + table["supergame"]
    table["partner"] = np.where(meets_bot, _labels("bot-", own_bot), _labels("", table["partner"]))
    table["subject"] = _labels("", table["subject"])
    swapped = _SEEN_FROM_THE_PARTNER | {b: a for a, b in _SEEN_FROM_THE_PARTNER.items()}
    bots = table[meets_bot].rename(columns=swapped)
    bots = bots.assign(intended_action=bots["action"]).drop(columns="signal", errors="ignore")
    table = pd.concat([table, bots], ignore_index=True)
    return table if design.noise else table.assign(intended_action=table["action"])


def _labels(prefix: str, numbers: pd.Series | np.ndarray) -> np.ndarray:
    codes, distinct = pd.factorize(numbers)
    return np.array([f"{prefix}{number}" for number in distinct], object)[codes]
