"""Subjects who play as the estimator assumes, for checking what a design can recover."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.sfem.models.counts import Automata
from analysis.sfem.models.model import make_model
from analysis.stages import stage_named
from pd_game.dilemma.catalogue import strategy_set
from pd_game.dilemma.game import ACTIONS, Game
from pd_game.dilemma.outcomes import seen_outcomes
from pd_game.dilemma.strategies import Strategy
from pd_game.errors import PdlabError, check_range
from pd_game.rules.round_arrays import as_pairs, resolve_rounds
from pd_game.rules.stage import StageGame
from pd_game.seeds import derive_seed, fresh_seed

MOST_ROWS = 50_000_000


def simulate_subjects(
    shares: Mapping[str, float] | Mapping[Strategy, float] | Mapping[str | Strategy, float],
    *,
    game: str | StageGame | None = None,
    tremble: float = 0.05,
    subjects: int = 50,
    supergames: int = 15,
    delta: float = 0.75,
    group_size: int = 10,
    correlation: float = 0.0,
    tremble_spread: float = 0.0,
    noise: float = 0.0,
    history: str = "played",
    parameters: Mapping[str, float] | None = None,
    seed: int | None = None,
) -> pd.DataFrame:
    """A decision table of subjects who each draw a strategy by `shares`, and keep it.

    They are rematched at random within matching groups, each with its own supergame lengths. The
    column `strategy` holds the truth.

    Args:
        shares: The share of each strategy.
        game: The name of another stage game than the dilemma. Roles are drawn in each supergame.
        tremble: The chance of an error in a pure state.
        subjects: How many there are in all.
        supergames: How many each plays.
        delta: The chance that a supergame goes on.
        group_size: The subjects in a matching group, a multiple of the number of players.
        correlation: The intraclass correlation of following a strategy, within a matching group.
        tremble_spread: How much subjects' trembles ε differ: the standard deviation of logit 2ε.
            `tremble` is then the median.
        noise: The chance that the other action is carried out than the one intended.
        history: Whether subjects recall their own action as "played" or as "prescribed".
        parameters: Mixed strategies' chances of C, and strategies' own trembles, named as in a
            fit: `{"SemiGrim.CC": 0.95, "TFT.tremble": 0.1}`.
        seed: Makes the table repeatable.

    Returns:
        The decision table, with the seed in `attrs["seed"]`.
    """
    check_range("tremble_spread", tremble_spread, 0, 10)
    check_range("noise", noise, 0, 0.5)
    check_range("delta", delta, 0, 0.9999)
    check_range("correlation", correlation, 0, 0.99)
    check_range("supergames", supergames, 1, MOST_ROWS)
    check_range("The expected number of rows", subjects * supergames // (1 - delta), 1, MOST_ROWS)
    stage = stage_named(game) if isinstance(game, str) else game
    players = stage.players if stage else 2
    if group_size < players or group_size % players or subjects % group_size:
        raise PdlabError(
            f"{subjects} subjects don't fill even matching groups of {group_size}, in which "
            f"{players} play together."
        )
    models = []
    if stage and "game" in stage.columns:
        from analysis.sfem.game_simulation import models_by_role, play_subjects

        if noise or tremble_spread or history != "played":
            raise PdlabError("noise, tremble_spread and history are only for the dilemma.")
        models = models_by_role(list(shares), stage, parameters or {})
    model = (
        models[0]
        if models
        else make_model(strategy_set(list(shares)), "strategy", history, parameters)
    )
    check_range("tremble", tremble, 0, model.most_tremble)
    weights = np.array(list(shares.values()), float)
    if len(weights) != len(model.names) or weights.min() < 0 or not abs(weights.sum() - 1) < 1e-6:
        raise PdlabError("Give one share for each strategy, none negative and summing to 1.")
    if missing := [p.name for p in model.parameters if not p.is_tremble]:
        raise PdlabError(f"Give a chance in `parameters` for each of {', '.join(missing)}.")
    seed = fresh_seed() if seed is None else seed
    generator = np.random.default_rng(derive_seed(seed, "subjects"))
    groups = subjects // group_size
    strategy = assign_strategies(
        weights / weights.sum(), groups, group_size, correlation, generator
    )
    lengths = generator.geometric(1 - delta, (groups, supergames))
    if models:
        table = play_subjects(models, tremble, strategy.reshape(groups, -1), lengths, generator)
        table["delta"], table.attrs["seed"] = delta, seed
        return table
    lengths = lengths.repeat(group_size, axis=0)
    partners = _partners(groups, group_size, supergames, generator)
    trembles = np.array([model.fixed.get(p.name, tremble) for p in model.parameters])
    cooperate = model.automata.chance_of_c(trembles)
    odds = np.ones(subjects)
    if tremble_spread:
        odds = generator.lognormal(0, tremble_spread, subjects)
    moves = _play(model.automata, cooperate, odds, strategy, partners, lengths, noise, generator)
    table = _table(moves, partners, lengths, group_size)
    table["strategy"] = pd.Categorical.from_codes(strategy.repeat(lengths.sum(axis=1)), model.names)
    table.attrs["seed"] = seed
    return table if noise else table.drop(columns="intended_action")


def assign_strategies(
    shares: np.ndarray, groups: int, size: int, correlation: float, generator: np.random.Generator
) -> np.ndarray:
    """Each subject's strategy. A group's own shares are Dirichlet around the population's."""
    own = np.tile(shares, (groups, 1))
    if correlation:
        own[:, shares > 0] = generator.dirichlet(shares[shares > 0] * (1 / correlation - 1), groups)
    limits = own.cumsum(axis=1)[:, None, :-1]
    return (generator.random((groups, size, 1)) >= limits).sum(axis=2).ravel()


def _partners(
    groups: int, size: int, supergames: int, generator: np.random.Generator
) -> np.ndarray:
    """Each subject's partner in each supergame, as an array (subjects, supergames)."""
    seats = generator.random((groups, size, supergames)).argsort(axis=1)
    # `seats` has who sits in each seat. Seats 0 and 1 are partners, 2 and 3, and so on.
    partners_seat = seats.argsort(axis=1) ^ 1
    partners = np.take_along_axis(seats, partners_seat, axis=1)
    return (partners + size * np.arange(groups)[:, None, None]).reshape(-1, supergames)


def _play(
    automata: Automata,
    cooperate: np.ndarray,
    odds: np.ndarray,
    strategy: np.ndarray,
    partners: np.ndarray,
    lengths: np.ndarray,
    noise: float,
    generator: np.random.Generator,
) -> np.ndarray:
    """(3, rows) Whether the intended, the own and the partner's action is D.

    `cooperate` is each state's chance of C, and `odds` multiplies each subject's odds of 2ε.
    """
    supergames, stage = lengths.shape[1], Game().stage
    # The flat arrays have an entry for each subject and supergame. `other` is the partner's entry.
    other = (partners * supergames + np.arange(supergames)).ravel()
    lengths = lengths.ravel()
    starts = np.cumsum(lengths) - lengths
    moves = np.empty((3, lengths.sum()), bool)
    running, state = np.arange(len(lengths)), automata.first[strategy].repeat(supergames)
    for played in range(lengths.max()):
        going = lengths[running] > played
        running, state = running[going], state[going]
        rows = starts[running] + played
        chance = _own_chance(automata, cooperate, state, odds[running // supergames])
        moves[0, rows] = generator.random(len(rows)) >= chance
        pairs = as_pairs(np.searchsorted(running, other[running]))
        draws = {"noise": generator.random(len(rows))[pairs]}
        rounds = resolve_rounds(stage, moves[0, rows[pairs]], draws.__getitem__, noise)
        moves[1, rows[pairs]], moves[2, rows[pairs]] = rounds.actions, rounds.actions[:, ::-1]
        state[pairs] = automata.next[state[pairs], seen_outcomes(rounds)]
    return moves


def _own_chance(
    automata: Automata, cooperate: np.ndarray, state: np.ndarray, odds: np.ndarray
) -> np.ndarray:
    """Each player's chance of C. Their `odds` change the tremble of a pure state."""
    prescribed, chance = automata.cooperate[state], cooperate[state]
    doubled = 2 * np.abs(prescribed - chance)
    tremble = 0.5 * doubled * odds / (1 + doubled * (odds - 1))
    return np.where(np.isin(prescribed, (0, 1)), np.abs(prescribed - tremble), chance)


def _table(
    moves: np.ndarray, partners: np.ndarray, lengths: np.ndarray, group_size: int
) -> pd.DataFrame:
    subject, supergame = np.divmod(np.arange(lengths.size), lengths.shape[1])
    before = np.cumsum(lengths) - lengths.ravel()

    def each_round(values: np.ndarray) -> np.ndarray:
        return values.astype(np.int32).repeat(lengths.ravel())

    actions = [pd.Categorical.from_codes(row.view(np.int8), list(ACTIONS)) for row in moves]
    columns = {
        "matching_group": each_round(subject // group_size + 1),
        "subject": each_round(subject + 1),
        "partner": each_round(partners + 1),
        "supergame": each_round(supergame + 1),
        "round": np.arange(1, moves.shape[1] + 1, dtype=np.int32) - each_round(before),
        **dict(zip(("intended_action", "action", "partner_action"), actions, strict=True)),
    }
    return pd.DataFrame(columns, copy=False)
