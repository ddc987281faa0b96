"""What each strategy earns against an estimated population, exactly.

Two automata in a supergame are a Markov chain on pairs of states. With its transitions P and the
expected points r in each pair of states, the points per round are (1 − δ)(I − δP)⁻¹r from the pair
of first states, or the mean of r, Pr, P²r, ... over a known number of rounds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import spsolve

from analysis.labels import some_of
from analysis.sample.games import ERRORS, GAME, find_games
from analysis.sample.groups import kinds_of_player
from analysis.sfem.models.counts import Automata
from analysis.sfem.models.model import Model
from analysis.sfem.models.samples import GroupData
from analysis.sfem.results import GroupFit
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError, check_range, warn

MOST_ROUNDS = 10_000
_MOST_PAIRS_OF_STATES = 1_000_000
_TIE = 1e-9


@dataclass(frozen=True)
class Conditions:
    """What a group's expected payoffs depend on, besides the strategies."""

    payoffs: tuple[float, ...]
    """R, S, T and P."""
    delta: float
    rounds: int | None = None
    """A known length, which takes the place of δ."""
    noise: float = 0.0
    signal_error: float = 0.0
    partner: str | None = None
    """The kind of player that the group met, unless they met each other."""


def conditions_of(
    table: pd.DataFrame, samples: Sequence[GroupData], game: Game | None, rounds: int | None
) -> tuple[list[Conditions | None], list[str]]:
    """Each group's conditions, or None where they are unknown, and notes on what was assumed.

    A given `game` or number of `rounds` takes the place of what the data say.
    """
    if rounds is not None:
        check_range("The number of rounds", rounds, 1, MOST_ROUNDS)
    found: list[Conditions | None] = []
    notes: list[str] = []
    for sample in samples:
        played = table.iloc[sample.rows]
        games, assumed = find_games(played, np.zeros(len(played), np.int32))
        delta, *payoffs = games.loc[0, GAME].astype(float)
        length, noise, signal_error = games.loc[0, ["length", *ERRORS]].astype(float)
        if game is None:
            notes += assumed
        else:
            delta, payoffs = game.delta, list(game.payoffs)
        length = rounds or (int(length) if length > 0 else None)
        known = np.isfinite([*payoffs, noise, signal_error]).all() and (length or 0 <= delta < 1)
        known = known and games.at[0, "standard"]
        conditions = Conditions(
            tuple(payoffs), delta, length, noise, signal_error, _partner(played)
        )
        found.append(conditions if known else None)
    return found, list(dict.fromkeys(notes))


def _partner(played: pd.DataFrame) -> str | None:
    """The kinds of partner in these rows, if they aren't the kinds who play."""
    if "partner_type" not in played:
        return None
    own, other = (set(kinds_of_player(played, name)) for name in ("player_type", "partner_type"))
    return None if own == other else " and ".join(sorted(other))


def payoffs_of_groups(
    model: Model, groups: Sequence[GroupFit], conditions: Sequence[Conditions | None]
) -> pd.DataFrame:
    """The groups' `payoff_table`s as one, with a warning for those whose game isn't known."""
    tables, no_game, no_partner = [], [], []
    for group, own in zip(groups, conditions, strict=True):
        if own is None:
            no_game.append(group.group)
        elif own.partner is not None and own.partner not in model.names:
            no_partner.append(group.group)
        else:
            tables.append(payoff_table(model, group, own))
    reasons = []
    if no_game:
        reasons.append(
            f"The data don't give one game for {some_of(no_game)}. Expected payoffs need δ or a "
            "known length, and R, S, T and P. Split a group that pools several games, add these "
            "columns, or give the game. Payoffs aren't worked out for a new partner in each round, "
            "or for certain rounds without discounting."
        )
    if no_partner:
        reasons.append(
            f"There are no expected payoffs for {some_of(no_partner)}, whose partners are another "
            "kind of player and not among the candidate strategies."
        )
    if not tables:
        raise PdlabError(" ".join(reasons))
    for reason in reasons:
        warn(reason)
    return pd.concat(tables, ignore_index=True)


def payoff_table(model: Model, group: GroupFit, conditions: Conditions) -> pd.DataFrame:
    """A row per strategy with its points per round against the group's population.

    Where the group met a bot, they are against that bot, which never trembles.
    """
    shares = np.array(list(group.shares.values()))
    chances, guessed = _chances(model, group)
    is_tremble = np.array([parameter.is_tremble for parameter in model.parameters], bool)
    table = pd.DataFrame({"group": group.group, "strategy": model.names, "share": shares})
    for ending, values in {"": chances, "_without_trembles": chances * ~is_tremble}.items():
        cooperate = model.automata.chance_of_c(values)
        weights, theirs = shares, cooperate
        if conditions.partner is not None:
            weights = np.equal(model.names, conditions.partner).astype(float)
            theirs = model.automata.chance_of_c(chances * ~is_tremble)
        points = sum(
            weights[partner]
            * points_against(model.automata, cooperate, partner, conditions, theirs)
            for partner in np.flatnonzero(weights).tolist()
        )
        points = np.where(guessed, np.nan, points)
        table[f"payoff{ending}"] = points
        table[f"best_response{ending}"] = points >= np.nanmax(points) - _TIE
    return table


def _chances(model: Model, group: GroupFit) -> tuple[np.ndarray, np.ndarray]:
    """Each parameter's value, and for each strategy whether nothing is known of how it plays.

    A tremble without an estimate is the group's mean, and such a chance of C is a half.
    """
    tremble = np.nan_to_num(group.tremble)
    chances = np.array([group.parameters.get(p.name, np.nan) for p in model.parameters], float)
    usual = np.array([tremble if p.is_tremble else 0.5 for p in model.parameters], float)
    guessed = [bool(s.parameters) and not group.shares[s.name] for s in model.strategies]
    return np.where(np.isnan(chances), usual, chances), np.array(guessed)


def points_against(
    automata: Automata,
    cooperate: np.ndarray,
    partner: int,
    conditions: Conditions,
    theirs: np.ndarray | None = None,
) -> np.ndarray:
    """Each strategy's expected points per round against the one with the number `partner`.

    `cooperate` is each state's chance of choosing C, and `theirs` the partner's if that differs.
    """
    start, stop = np.append(automata.first, len(cooperate))[partner : partner + 2]
    if len(cooperate) * (stop - start) > _MOST_PAIRS_OF_STATES:
        raise PdlabError("These strategies have too many states for exact payoffs. Use fewer.")
    chances = np.stack([cooperate, cooperate if theirs is None else theirs])
    points, moves = _chain(automata, chances, start, stop, conditions)
    if conditions.rounds is None:
        system = sparse.eye_array(len(points)) - conditions.delta * moves
        values = (1 - conditions.delta) * np.atleast_1d(spsolve(system.tocsc(), points))
    else:
        values = np.zeros(len(points))
        for _ in range(conditions.rounds):
            values = points / conditions.rounds + moves @ values
    return np.asarray(values[automata.first * (stop - start)])


def _chain(
    automata: Automata, cooperate: np.ndarray, start: int, stop: int, conditions: Conditions
) -> tuple[np.ndarray, sparse.csr_array]:
    """The points and transitions of all states paired with a partner's, from `start` to `stop`.

    `cooperate` (2, states) has the chances of C for the player and for the partner.
    """
    size = cooperate.shape[1] * (stop - start)
    own, other = np.divmod(np.arange(size), stop - start)
    other += start
    carried_out = cooperate * (1 - conditions.noise) + (1 - cooperate) * conditions.noise
    plays = np.stack([carried_out, 1 - carried_out])
    misread = (1 - conditions.signal_error, conditions.signal_error)
    points, moves = np.zeros(size), sparse.csr_array((size, size))
    # 0 is C and 1 is D. Each side sees a signal of the other's action.
    for mine, theirs, i_see, they_see in product((0, 1), repeat=4):
        if of_signals := misread[i_see != theirs] * misread[they_see != mine]:
            chance = of_signals * plays[mine, 0, own] * plays[theirs, 1, other]
            points += chance * conditions.payoffs[2 * mine + i_see]
            target = automata.next[own, 2 * mine + i_see] * (stop - start)
            target += automata.next[other, 2 * theirs + they_see] - start
            moves += sparse.csr_array((chance, (np.arange(size), target)), (size, size))
    return points, moves
