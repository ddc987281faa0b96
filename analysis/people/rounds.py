"""From a decision table to the rounds that a model of people is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.sample.games import FIELDS, GAME, find_games
from analysis.sample.selection import is_practice
from analysis.statistics.choices import Choices
from analysis.units import (
    SUBJECT_KEY,
    Mask,
    Units,
    anywhere_in,
    chose_defection,
    combined_codes,
    outcome_codes,
    subject_codes,
)
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError, warn
from pd_game.table import BY_PLAYER
from pd_people.model import Floats, PeopleModel, predict_rounds
from pd_people.rounds import ROUND, UNRECORDED, Rounds
from pd_people.scope import Scope

MOST_CHOICES = 2_000_000

_SUPERGAME = (*SUBJECT_KEY, "supergame")


@dataclass(frozen=True, eq=False)
class ScoredRounds:
    """The rows of all subjects who have a scored choice, as a table and as `rounds`.

    Rows that aren't `scored` are still history. `units` has the independent unit of each scored
    choice. `game_notes` say where δ and the payoffs came from. `unknown` names those that the data
    lack: `rounds` then has placeholders, and no model that uses the game may be fitted.
    """

    table: pd.DataFrame
    rounds: Rounds
    scored: Mask
    units: Units
    game_notes: tuple[str, ...]
    unknown: tuple[str, ...]

    @property
    def cooperated(self) -> Mask:
        """Whether each scored choice is C."""
        return np.asarray(self.rounds["cooperated"][self.scored])

    @property
    def subjects(self) -> int:
        return int(self.rounds["subject"].max()) + 1

    @property
    def incentives(self) -> tuple[float, float] | None:
        """The least and the greatest δ − δ_RD, if the games are known."""
        gain_and_loss = self.rounds["gain"] + self.rounds["loss"]
        delta_rd = gain_and_loss / (1 + gain_and_loss)
        values = (self.rounds["delta"] - delta_rd)[self.scored]
        if self.unknown or not np.isfinite(values).all():
            return None
        return float(values.min()), float(values.max())

    @property
    def scope(self) -> Scope:
        """What the scored choices cover."""
        table, rounds = self.table, self.rounds[self.scored]
        first = table["supergame"][self.scored].min()
        if "practice" in table:
            practice = is_practice(table) & (table["supergame"] < first)
            first -= table["supergame"][practice].nunique()
        deltas = float(rounds["delta"].min()), float(rounds["delta"].max())
        return Scope(
            deltas=None if self.unknown else deltas,
            noise=float(rounds["noise"].max()),
            known_length="termination" in table and bool(table["termination"].eq("fixed").any()),
            first_supergame=int(first),
        )

    def chances(self, model: PeopleModel, values: Floats) -> Floats:
        """The model's chance of C at each scored choice."""
        return predict_rounds(model, values, self.rounds_for(model))[self.scored]

    def rounds_for(self, model: PeopleModel) -> Rounds:
        """The rounds, in which a mixture of strategies learns only from the scored choices.

        Otherwise its shares would describe the play before a window, and be hardly identified.
        """
        return self._own_if_scored if model.shares else self.rounds

    @cached_property
    def _own_if_scored(self) -> Rounds:
        rounds = self.rounds.copy()
        rounds["own"] = self.scored
        return rounds


def find_rounds(choices: Choices, given: Mapping[str, float]) -> ScoredRounds:
    """The rounds of every subject who has a scored choice, as the models take them.

    `given` has values of delta, R, S, T, P and noise, for rows in which the data lack them.
    """
    scored = np.zeros(len(choices.decisions), bool)
    scored[choices.rows.index] = True
    kept = anywhere_in(choices.roster.subjects, scored)
    if kept.sum() > MOST_CHOICES:
        raise PdlabError(
            f"Models of people are fitted to at most {MOST_CHOICES:,} choices, and these subjects "
            f"made {kept.sum():,}. Give fewer files."
        )
    table = choices.decisions[kept].reset_index(drop=True)
    rounds = np.zeros(len(table), ROUND)
    rounds["subject"] = subject_codes(table)
    rounds["round"] = table["round"]
    rounds["cooperated"] = ~chose_defection(table)
    rounds["own"] = True
    if "decided_by" in table:
        rounds["own"] = table["decided_by"].isna() | (table["decided_by"] == BY_PLAYER)
    rounds["own"] |= scored[kept]  # A delegate's choice counts as their own if it is scored.
    recorded = table["action"].notna() & table["partner_action"].notna()
    rounds["outcome"] = np.where(recorded, outcome_codes(table), UNRECORDED)
    rounds["noise"] = given.get("noise", 0)
    if "noise" in table:
        rounds["noise"] = pd.to_numeric(table["noise"], errors="coerce").fillna(0)

    units = choices.units[scored]
    games, notes, unknown = _games(table, given)
    for column, field in FIELDS.items():
        rounds[field] = games[column]
    scale = games["R"] - games["P"]
    rounds["gain"] = (games["T"] - games["R"]) / scale
    rounds["loss"] = (games["P"] - games["S"]) / scale
    return ScoredRounds(table, rounds, scored[kept], units, tuple(notes), unknown)


def models_that_can_be_fitted(
    data: ScoredRounds, models: Sequence[PeopleModel]
) -> list[PeopleModel]:
    """The models, without those that need δ and the payoffs if the data lack them."""
    left_out = [model.name for model in models if model.uses_game and data.unknown]
    if left_out:
        message = (
            f"{', '.join(left_out)} can't be fitted, as the data don't state the game's "
            f"{', '.join(data.unknown)}. Give --delta and --payoffs, or the columns delta, R, S, T "
            "and P."
        )
        if len(left_out) == len(models):
            raise PdlabError(message)
        warn(message)
    kept = [model for model in models if model.name not in left_out]
    for model in kept:
        _check_dilemma(data, model)
    return kept


def _check_dilemma(data: ScoredRounds, model: PeopleModel) -> None:
    """Refuse data that are no prisoner's dilemma, if the model uses the game."""
    rounds = data.rounds
    ordered = (rounds["reward"] > rounds["punishment"]) & (rounds["gain"] > 0)
    valid = ordered & (rounds["loss"] > 0) & (rounds["delta"] >= 0) & (rounds["delta"] < 1)
    if model.uses_game and not valid.all():
        bad = rounds[np.argmin(valid)]
        game = ", ".join(f"{column} = {bad[field]:g}" for column, field in FIELDS.items())
        raise PdlabError(
            f"The model {model.name} needs a prisoner's dilemma with T > R > P > S and delta below "
            f"1, but some rows have {game}. Give what the data lack with --payoffs and --delta, or "
            "name its columns with --columns."
        )


def _games(
    table: pd.DataFrame, given: Mapping[str, float]
) -> tuple[pd.DataFrame, list[str], tuple[str, ...]]:
    """Each row's δ and payoffs, notes on where they came from, and which are unknown."""
    stated = table.reindex(columns=GAME).astype(float)
    notes = []
    if "termination" in table:
        known = stated["delta"].isna() & table["termination"].notna()
        supergames = combined_codes(table, _SUPERGAME)
        lengths = table["round"].groupby(supergames).transform("max")
        stated["delta"] = stated["delta"].mask(known, 1 - 1 / lengths)
        if known.any():
            notes.append("A known length of n rounds is taken as δ = 1 − 1/n.")
    for column in stated.columns.intersection(list(given)):
        if (stated[column].notna() & (stated[column] != given[column])).any():
            notes.append(f"The data have their own {column}; the one given only fills blanks.")
    table = table.assign(**stated.fillna(dict(given)))
    groups = combined_codes(table, ["treatment", "part", *GAME])
    found, found_notes = find_games(table, groups)
    games = found.loc[groups, GAME].reset_index(drop=True)
    default = Game()
    missing = {column: getattr(default, FIELDS[column]) for column in GAME if games[column].hasnans}
    return games.fillna(missing), notes + found_notes, tuple(missing)
