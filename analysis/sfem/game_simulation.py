"""Subjects who play any stage game as the estimator assumes."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.readers.stages import joined_actions
from analysis.sfem.models.any_game import GameModel, draw_actions
from analysis.sfem.models.game_candidates import named_automata
from analysis.sfem.models.model import checked_model
from pd_game.dilemma.catalogue import Members
from pd_game.rules.stage import StageGame


def models_by_role(
    members: Members, stage: StageGame, fixed: Mapping[str, float]
) -> list[GameModel]:
    """Each role's model, with a tremble for each strategy. All must have a meaning in all roles."""
    models = []
    for role in range(stage.players):
        automata, refused = named_automata(members, stage, role)
        for error in refused.values():
            raise error
        models.append(checked_model(GameModel(automata), "strategy", "played", fixed))
    return models


def play_subjects(
    models: list[GameModel],
    tremble: float,
    strategy: np.ndarray,
    lengths: np.ndarray,
    generator: np.random.Generator,
) -> pd.DataFrame:
    """The decision table of subjects with these strategies. Each supergame draws groups and roles.

    `strategy` is (matching groups, subjects), and `lengths` is (matching groups, supergames).
    """
    stage = models[0].strategies[0].stage
    size, players = strategy.shape[1], stage.players
    seats = generator.random((*lengths.shape, size)).argsort(axis=2)
    # From here on, a row of `members` is one group's supergame, with a column for each role.
    members = (seats + size * np.arange(len(lengths))[:, None, None]).reshape(-1, players)
    supergame, group = np.divmod(np.arange(len(members)), size // players)
    rounds, kinds = lengths.ravel()[supergame], strategy.ravel()[members]
    chances = [
        one.automata.with_trembles(
            np.array([one.fixed.get(p.name, tremble) for p in one.parameters])
        )
        for one in models
    ]
    states = np.column_stack([one.automata.first[kinds[:, n]] for n, one in enumerate(models)])
    played = []
    for number in range(rounds.max()):
        going = np.flatnonzero(rounds > number)
        moves = np.zeros((len(going), players), np.int16)
        for role, model in enumerate(models):
            cues = model.automata.cues(moves)
            moves[:, role] = draw_actions(chances[role][states[going, role], cues], generator)
        for role, model in enumerate(models):
            seen = model.automata.summaries(moves[:, role], np.delete(moves, role, axis=1))
            own = seen[np.arange(len(going)), kinds[going, role]]
            states[going, role] = model.automata.next[states[going, role], own]
        played.append((going, np.full(len(going), number + 1), moves))
    which, round_, moves = (np.concatenate(part) for part in zip(*played, strict=True))
    parts = [
        _rows_of_role(stage, role, members[which], moves).assign(
            matching_group=members[which, 0] // size + 1,
            supergame=supergame[which] % lengths.shape[1] + 1,
            round=round_,
            group=group[which] + 1,
            strategy=np.array(models[role].names)[kinds[which, role]],
        )
        for role in range(players)
    ]
    table = pd.concat(parts).sort_values(["subject", "supergame", "round"], ignore_index=True)
    table = table.assign(**stage.columns)
    return table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))


def _rows_of_role(stage: StageGame, role: int, who: np.ndarray, moves: np.ndarray) -> pd.DataFrame:
    """One role's columns, from the subjects and the moves (rounds, players) of all roles."""
    names = pd.Index([name for own in stage.actions for name in own])
    codes = moves + np.cumsum([0, *map(len, stage.actions[:-1])])
    others = np.asarray(joined_actions(np.delete(codes, role, axis=1), names))
    columns = {"subject": who[:, role] + 1, "role": role + 1, "action": names[codes[:, role]]}
    if stage.players == 2:
        columns |= {"partner": who[:, 1 - role] + 1, "partner_action": others}
    else:
        columns["others_actions"] = others
    return pd.DataFrame(columns | {"payoff": stage.payoff(role, list(moves.T.astype(int)))})
