"""What can be measured in any stage game: cooperation, actions as numbers, points and efficiency.

To cooperate is to choose the action of the best symmetric profile, where that pays more than the
worst equilibrium. Efficiency is that of the round: it is the same for all who played it together.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.stages import ActionsOnly, Moves, moves_of, stages_of
from analysis.units import Mask
from pd_game.dilemma.game import ACTIONS, COOPERATE, DEFECT
from pd_game.rules.stage import StageGame

Numbers = NDArray[np.float64]

NO_COOPERATION = "No action of this game counts as cooperation."

_COLUMNS = (
    *("cooperates", "cooperated", "others_cooperated"),
    *("number", "played_number", "others_mean", "points", "efficiency"),
)


@dataclass(frozen=True)
class Measure:
    """Something of which the tables give means.

    Attributes:
        name: The column of the mean in a table.
        title: What a page calls it.
        column: The column of `Choices.rows` that holds it.
        is_rate: Whether it lies between 0 and 1.
        in_percent: Whether it is shown in percent.
        action: The action whose share it is.
    """

    name: str
    title: str
    column: str
    is_rate: bool = True
    in_percent: bool = True
    action: str | None = None

    @property
    def words(self) -> str:
        """The title within a sentence."""
        return self.title[0].lower() + self.title[1:]

    @property
    def heading(self) -> str:
        """The title with its unit."""
        return f"{self.title} (%)" if self.in_percent else self.title

    @property
    def cells(self) -> str:
        """What a caption says of a table's cells."""
        return "in percent (standard error)" if self.in_percent else "with standard errors"


COOPERATION = Measure("cooperation", "Cooperation", "cooperates")
ACTION = Measure("action", "Mean action", "number", is_rate=False, in_percent=False)
EFFICIENCY = Measure("efficiency", "Efficiency", "efficiency", is_rate=False)
SHARE = Measure("share", "Share of choices", "chosen")
POINTS = Measure("points", "Points per round", "points", is_rate=False, in_percent=False)


def share_of(action: str) -> Measure:
    """The share of choices that are this action."""
    return replace(SHARE, title=f"Share of {action}", action=action)


def cooperative(stage: StageGame | None) -> str | None:
    """The action that counts as cooperation, if the game has one. None is the dilemma."""
    from pd_game.games.theory import cooperative_action  # Slow, and the dilemma doesn't need it.

    if stage is None:
        return COOPERATE
    if isinstance(stage, ActionsOnly):
        return COOPERATE if set(stage.actions) == {ACTIONS} else None
    return cooperative_action(stage)


def action_numbers(stage: StageGame | None) -> list[Numbers] | None:
    """Each role's actions as numbers, if they all are, as prices and contributions are."""
    if stage is None:
        return None
    values = [pd.to_numeric(pd.Series(own), errors="coerce") for own in stage.actions]
    numbers = [own.to_numpy(float) for own in values]
    return numbers if all(np.isfinite(own).all() for own in numbers) else None


def measures_of(table: pd.DataFrame, payoffs: Numbers | None = None) -> pd.DataFrame:
    """The measures of each row of a decision table, blank where its game has none.

    `cooperates` and `number` are of the choice, and `cooperated` and `played_number` of the action
    that was carried out. `others_cooperated` and `others_mean` are means over the round's other
    players. `points` are before any discounting.

    Args:
        table: A decision table.
        payoffs: (4, rows) R, S, T and P, for the points of the dilemma's rows.
    """
    found = {name: np.full(len(table), np.nan) for name in _COLUMNS}
    for rows, measures in _by_game(table, payoffs):
        for name, values in measures.items():
            found[name][rows] = values
    stated = stated_points(table)
    found["points"] = np.where(np.isnan(stated), found["points"], stated)
    return pd.DataFrame(found, table.index, copy=False)


def stated_points(table: pd.DataFrame) -> Numbers:
    """The column payoff, before any discounting. It is blank if the table has none."""
    if "payoff" not in table:
        return np.full(len(table), np.nan)
    points = table["payoff"].to_numpy(float, na_value=np.nan)
    if "payoff_weight" in table:
        weights = table["payoff_weight"].to_numpy(float, na_value=1)
        points = points / np.where(weights > 0, weights, np.nan)
    return np.asarray(points)


def dilemma_efficiency(points: Numbers, payoffs: Numbers) -> Numbers:
    """0 at P, and 1 at the most that a pair can earn per head: R, or else (S + T)/2."""
    reward, sucker, temptation, least = payoffs
    best = np.maximum(reward, (sucker + temptation) / 2)
    return np.asarray((points - least) / np.where(best > least, best - least, np.nan))


def _by_game(
    table: pd.DataFrame, payoffs: Numbers | None
) -> Iterator[tuple[Mask, dict[str, Numbers]]]:
    """Each game's rows, and their measures."""
    of_dilemma = np.ones(len(table), bool)
    for name, stage in stages_of(table).items():
        rows = (table["game"] == name).to_numpy()
        of_dilemma &= ~rows
        yield rows, _of_stage(stage, moves_of(table, stage, rows))
    if of_dilemma.any():
        played = table.filter(["action", "intended_action", "partner_action"])[of_dilemma]
        yield of_dilemma, _of_dilemma(played, None if payoffs is None else payoffs[:, of_dilemma])


def _of_dilemma(played: pd.DataFrame, payoffs: Numbers | None) -> dict[str, Numbers]:
    def cooperated(column: str) -> Numbers:
        return np.where(played[column].isna(), np.nan, played[column] != DEFECT)

    own, other = cooperated("action"), cooperated("partner_action")
    chosen = cooperated("intended_action") if "intended_action" in played else own
    found = {"cooperates": chosen, "cooperated": own, "others_cooperated": other}
    if payoffs is not None:
        reward, sucker, temptation, punishment = payoffs
        alike = own * other * reward + (1 - own) * (1 - other) * punishment
        first, second = own * (1 - other), (1 - own) * other
        found["points"] = alike + first * sucker + second * temptation
        mean = alike + (first + second) * (sucker + temptation) / 2
        found["efficiency"] = dilemma_efficiency(mean, payoffs)
    return found


def _of_stage(stage: StageGame, moves: Moves) -> dict[str, Numbers]:
    from pd_game.games.theory import theory_of

    found: dict[str, Numbers] = {}
    if (action := cooperative(stage)) is not None:
        flags = [np.equal(own, action).astype(float) for own in stage.actions]
        found |= zip(_COLUMNS[:3], _values(flags, moves), strict=True)
    if numbers := action_numbers(stage):
        found |= zip(_COLUMNS[3:6], _values(numbers, moves), strict=True)
    if not isinstance(stage, ActionsOnly):
        known = np.min(moves.profile, axis=0) >= 0
        profile = [np.maximum(ids, 0).astype(np.intp) for ids in moves.profile]
        points = np.where(known, [stage.payoff(n, profile) for n in range(stage.players)], np.nan)
        found["points"] = points[moves.role, np.arange(len(known))]
        found["efficiency"] = theory_of(stage).efficiency(points.mean(axis=0))
    return found


def _values(by_role: list[Numbers], moves: Moves) -> tuple[Numbers, Numbers, Numbers]:
    """The value of the choice and of the own action, and the mean of the others' values."""
    values = np.full((len(by_role), max(map(len, by_role)) + 1), np.nan)  # -1 finds a blank.
    for role, own in enumerate(by_role):
        values[role, : len(own)] = own
    places = np.arange(len(by_role) - 1)
    others = values[places + (moves.role[:, None] <= places), moves.others]
    return values[moves.role, moves.intended], values[moves.role, moves.own], others.mean(axis=1)
