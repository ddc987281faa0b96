"""Mixes of strategies in other games than the dilemma: stated, from a pilot, or guessed.

Each role can have a mix of its own. A subject then has the same rank in cooperativeness in all.
"""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from analysis.sample import Sample
from analysis.sfem import GroupFit, sfem
from analysis.sfem.models.game_candidates import named_automata
from analysis.sfem.models.game_models import seats_of
from pd_game.automata.automaton import Automaton
from pd_game.automata.named import automaton_named, is_of_c_and_d
from pd_game.dilemma.catalogue import Members, strategy
from pd_game.dilemma.game import COOPERATE, Game
from pd_game.errors import PdlabError
from pd_game.games.formulas import Bertrand, Logit
from pd_game.games.theory import cooperative_action, theory_of
from pd_game.rules.stage import RepeatedGame, StageGame
from pdlab.planning.design.populations import (
    TREMBLE,
    Population,
    Shares,
    read_shares,
    summing_to_one,
)
from pdlab.planning.design.settings import key_values
from pdlab.planning.design.strategies import AnyStrategy, GameStrategy, cooperativeness, roles_of

GUESS = "a mix that is only pdlab's guess"
_WITHOUT_COOPERATION = {"Repeat": 3, "BestReply": 4, "Alternate": 1, "Random": 2}
_ROLE = re.compile(r"(?:, )?role[ =]?\d+")


def guessed(game: RepeatedGame) -> Population:
    """A mix of the usual strategies that have a meaning in the game. Its weights are no data."""
    shares: dict[AnyStrategy, float] = {}
    if isinstance(game, Game):
        weights = {"TFT": 7, "Grim": 3, "AllC": 4, "AllD": 6}
        shares |= {strategy(name): weight for name, weight in weights.items()}
    elif (best := cooperative_action(game.stage)) is None:
        shares |= _with_meaning(_WITHOUT_COOPERATION, game.stage)
    else:
        shares |= _with_cooperation(game.stage, best)
    return Population(summing_to_one(shares), TREMBLE, GUESS)


def _with_cooperation(stage: StageGame, best: str) -> dict[AnyStrategy, float]:
    """Most subjects reciprocate. Others always cooperate, or always play an equilibrium."""
    weights = {"TFT": 7, "Punish": 2, "Proportional": 4 * (stage.players > 2)}
    if isinstance(stage, Bertrand | Logit):
        weights = {"TFT": 10}  # Grim would give up all profit after one slip.
    else:
        weights |= {"Grim": 3, "Average": 10}
    if is_of_c_and_d(stage) and best == COOPERATE:
        return _with_meaning(weights | {"AllC": 4, "AllD": 6}, stage)
    theory, most = theory_of(stage), sum(stage.points((best,) * stage.players))
    worse = [one for one in theory.equilibria if sum(stage.points(one)) < most]
    selfish = max(worse, key=lambda one: sum(stage.points(one)), default=theory.worst or ())
    if not stage.has_roles:
        selfish = tuple(action for action in selfish if action != best)
    shares = _with_meaning(weights | {f"always:{best}": 4}, stage)
    return shares | {GameStrategy.always(selfish, stage): 6}


def _with_meaning(weights: Mapping[str, int], stage: StageGame) -> dict[AnyStrategy, float]:
    found: dict[AnyStrategy, float] = {}
    for name, weight in weights.items():
        with suppress(PdlabError):
            found[GameStrategy.named(name, stage)] = weight
    return found


def stated(given: Shares, stage: StageGame, candidates: Members | None) -> Population:
    """The mix of some shares. In a text, a bar separates the mixes of the roles."""
    mixes: list[Mapping[Any, Any]]
    if isinstance(given, str):
        mixes = [key_values([text], "TFT=0.6,Random=0.4") for text in given.split("|")]
    else:
        mixes = [given]
    roles = roles_of(stage)
    if len(mixes) not in (1, len(roles)):
        wanted = f"one for all roles, or one for each of the {len(roles)}"
        raise PdlabError(
            f"The population has {len(mixes)} mixes with a bar between. {stage.title} takes "
            f"{wanted if stage.has_roles else 'one, as its roles are alike'}."
        )
    by_role = [_of_role(mixes[role % len(mixes)], stage, role, candidates) for role in roles]
    return Population(_joined(by_role, alike=len(mixes) == 1), TREMBLE, "as given")


def from_pilot(
    pilot: Sample, stage: StageGame, candidates: Members | None
) -> dict[str, Population]:
    """The mix of each of the pilot's groups whose game has the same actions and order of moves."""
    fit, groups = sfem(pilot, candidates), dict[str, dict[int, GroupFit]]()
    for label, _, (played, role), _ in seats_of(pilot, pilot.selection.for_strategies):
        if played and _form(played) == _form(stage):
            name = _ROLE.sub("", label).strip(", ") or "all"
            groups.setdefault(name, {})[role] = fit[label]
    groups = {name: fits for name, fits in groups.items() if fits.keys() >= set(roles_of(stage))}
    if not groups:
        raise PdlabError(
            f"The pilot has no group that played with the actions and roles of {stage.title}."
        )
    return {name: _estimated(name, fits, stage, candidates) for name, fits in groups.items()}


def _form(stage: StageGame) -> tuple[Any, ...]:
    return set(stage.actions), stage.sequential, stage.has_roles


def _estimated(
    name: str, by_role: Mapping[int, GroupFit], stage: StageGame, candidates: Members | None
) -> Population:
    """The roles' estimates as one mix, with the mean of their trembles."""
    fits = [by_role[role] for role in roles_of(stage)]
    mixes = [
        _of_role({one: x for one, x in fit.shares.items() if x > 1e-4}, stage, role, candidates)
        for role, fit in enumerate(fits)
    ]
    trembles = [0.0 if math.isnan(fit.tremble) else fit.tremble for fit in fits]
    tremble = float(np.average(trembles, weights=[fit.choices for fit in fits]))
    source = f"estimated from the pilot's group {name} (n = {max(fit.subjects for fit in fits)})"
    if unidentified := dict.fromkeys(one for fit in fits for one in fit.unidentified):
        source += f", which leaves open the shares of {', '.join(unidentified)}"
    return Population(_joined(mixes, alike=len(mixes) == 1), tremble, source)


def _of_role(
    shares: Mapping[Any, Any], stage: StageGame, role: int, candidates: Members | None
) -> dict[Automaton, float]:
    own = {one.name.lower(): one for one in named_automata(candidates or (), stage, role)[0]}

    def automaton(key: Any) -> Automaton:
        if isinstance(key, str):
            return own.get(key.lower()) or automaton_named(key, stage, role)
        found, refused = named_automata([key], stage, role)
        for error in refused.values():
            raise error
        return found[0]

    return read_shares((automaton(key), share) for key, share in shares.items())


def _joined(mixes: Sequence[Mapping[Automaton, float]], alike: bool) -> dict[AnyStrategy, float]:
    """The roles' mixes as one. Unless they are `alike`, their strategies go together by rank."""
    if alike:
        pairs = zip(zip(*mixes, strict=True), mixes[0].values(), strict=True)
        return {GameStrategy.of(by_role): share for by_role, share in pairs}
    ranked = [sorted(mix, key=cooperativeness) for mix in mixes]
    tops = [np.cumsum([mix[one] for one in own]) for mix, own in zip(mixes, ranked, strict=True)]
    edges = np.unique(np.round([0, *np.concatenate(tops)], 9))
    joined: dict[AnyStrategy, float] = {}
    for low, share in zip(edges[:-1], np.diff(edges).tolist(), strict=True):
        places = [np.searchsorted(own[:-1], low + share / 2) for own in tops]
        joined[GameStrategy.of([own[n] for own, n in zip(ranked, places, strict=True)])] = share
    return joined
