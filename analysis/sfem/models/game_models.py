"""Each group's model, in data that hold other games than the dilemma."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from analysis.labels import some_of
from analysis.sample import Sample
from analysis.sfem.models.any_game import GameModel
from analysis.sfem.models.candidates import Candidates, from_design
from analysis.sfem.models.game_candidates import named_automata, named_strategies, usual_automata
from analysis.sfem.models.model import Model, checked_model
from analysis.sfem.models.samples import GroupData, group_data
from pd_game.dilemma.catalogue import Members
from pd_game.errors import PdlabError, pick
from pd_game.rules.stage import StageGame

Seat: TypeAlias = tuple[StageGame | None, int]
"""A stage game, which is None for the dilemma, and a role from 0."""


def seats_of(sample: Sample, scored: np.ndarray) -> list[tuple[str, str, Seat, np.ndarray]]:
    """Each estimate's label, group, game and role, and scored rows. Roles are never pooled."""
    found = []
    for group, rows in sample.rows_by_group(scored).items():
        stage = sample.stages[group]
        roles = np.zeros(len(rows), int)
        if stage and stage.has_roles:
            roles = sample.table["role"].to_numpy()[rows].astype(int) - 1
        present = np.unique(roles).tolist()
        for role in present:
            label = f"{group}, role {role + 1}" if len(present) > 1 else group
            found.append((label, group, (stage, role), rows[roles == role]))
    return found


def split_by_seat(
    sample: Sample, scored: np.ndarray, models: Mapping[Seat, Model]
) -> list[GroupData]:
    """The data of each group and role that has a `scored` row."""
    found = []
    for label, group, seat, rows in seats_of(sample, scored):
        by = sample.groups.at[group, "by"] | ({} if label == group else {"role": seat[1] + 1})
        found.append(group_data(sample, label, by, rows, models[seat]))
    return found


def models_of(
    sample: Sample,
    members: Members | None,
    trembles: str,
    history: str,
    fixed: Mapping[str, float],
) -> tuple[dict[Seat, Model], Candidates]:
    """The model of each game and role, and the dilemma's candidates with the notes on all.

    A strategy or a fixed value applies wherever it has a meaning, and must have one somewhere.
    """
    labels: dict[Seat, list[str]] = {}
    for label, _, seat, _ in seats_of(sample, sample.selection.for_strategies):
        labels.setdefault(seat, []).append(label)
    candidates, notes = Candidates(()), []
    models: dict[Seat, Model] = {}
    refusals: dict[Seat, dict[str, PdlabError]] = {}
    for seat in labels:
        stage, role = seat
        if stage is None and members is None:
            candidates = from_design(sample)
            models[seat] = Model(candidates.strategies)
        elif stage is None:
            strategies, refusals[seat] = named_strategies(members or ())
            models[seat] = Model(strategies)
        elif members is None:
            models[seat] = GameModel(usual_automata(stage, role))
            notes.append("The strategies are pdlab's usual ones for the game, and no paper's set.")
        else:
            automata, refusals[seat] = named_automata(members, stage, role)
            models[seat] = GameModel(automata)
    for seat, refused in refusals.items():
        for name, error in refused.items():
            if not models[seat].strategies or all(name in some for some in refusals.values()):
                raise error
        if not models[seat].strategies:
            raise PdlabError("No strategies given. Name some, or a file.")
        if refused:
            left_out = ", ".join(refused)
            notes.append(f"Without a meaning in {some_of(labels[seat])}, and left out: {left_out}.")
    if any(model.actions > 2 for model in models.values()):
        notes.append("A tremble plays each of the other actions with the same chance.")
    models = {seat: checked_model(model, trembles, history) for seat, model in models.items()}
    known = {seat: model.fixable for seat, model in models.items()}
    anywhere = dict.fromkeys(name for names in known.values() for name in names)
    for seat, model in models.items():
        own = {
            key: x for key, x in fixed.items() if pick("parameter", key, anywhere) in known[seat]
        }
        models[seat] = checked_model(model, trembles, history, own)
    return models, Candidates((), candidates.absent, (*candidates.notes, *dict.fromkeys(notes)))
