"""Simulated play as the decision table that the lab would export."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import accumulate

import numpy as np
import pandas as pd

from pd_game.table import COLUMNS
from pdlab.planning.design.treatments import PlannedTreatment
from pdlab.planning.play.played import Played


def decision_table(
    treatments: Sequence[PlannedTreatment], played: Mapping[str, Played]
) -> pd.DataFrame:
    """The recorded rounds of all treatments, with bots' rows, in lab sessions as planned.

    Each treatment numbers its matching groups from 1, on through its lab sessions. Subjects are
    numbered through all treatments. The rows are marked as a demo, so they never join real data.
    """
    sizes = [len(played[one.name].minutes) * one.people for one in treatments]
    tables = [
        _of_part(treatment, place, played[treatment.name], before)
        for treatment, before in zip(treatments, accumulate(sizes, initial=0), strict=False)
        for place in range(len(treatment.parts))
    ]
    table = pd.concat(tables, ignore_index=True)
    table = table.sort_values(["session", "treatment", "subject", "supergame"], kind="stable")
    usual = [name for name in COLUMNS if name in table]
    return table[[*usual, *table.columns.drop(usual)]].reset_index(drop=True)


def _of_part(treatment: PlannedTreatment, place: int, played: Played, before: int) -> pd.DataFrame:
    """One part's rows. `before` counts the subjects of earlier treatments."""
    part, table = treatment.parts[place], played.parts[place].rows
    assert table is not None
    design, groups = part.design, table["matching_group"].to_numpy() - 1
    orders = np.array([schedule.order for schedule in treatment.schedules])
    positions = np.argsort(orders)[np.arange(len(played.minutes)) % len(orders)]
    supergames = np.column_stack([one.supergames for one in played.parts])
    earlier = (supergames * (positions < positions[:, [place]])).sum(axis=1)
    table = table.assign(
        session=_labels(groups // treatment.groups + 1, "simulated-{}".format),
        treatment=treatment.name,
        supergame=table["supergame"] + earlier[groups],
        **design.stage.columns,
        termination=design.termination,
        noise=design.noise,
        matching=design.matching,
        partner_info=design.partner_info,
        complete=1,
        demo=1,
        part=part.name or None,
        part_number=positions[groups, place] + 1,
        practice=int(design.practice),
    )
    table = table.assign(**{name: x for name, x in design.levels.items() if name != "game"})
    table["delta"] = np.nan if design.rules.known_length else design.delta
    if design.certain_rounds > 1:
        table["certain_rounds"] = design.certain_rounds
    if design.discounted:
        table["payoff_weight"] = table["round"].map(cache(design.rules.weight))
    if "signal" in table:
        table["signal"] = table["signal"].where(table["subject"] > 0)
    for column in table.columns.intersection(["subject", "partner"]):
        table[column] = _labels(
            table[column], lambda n: str(before + n) if n > 0 else f"bot-{place + 1}{n}"
        )
    return table if design.noise else table.assign(intended_action=table["action"])


def _labels(numbers: pd.Series | np.ndarray, label: Callable[[int], str]) -> np.ndarray:
    codes, distinct = pd.factorize(numbers)
    return np.array([label(number) for number in distinct], object)[codes]
