"""Computer players in many pairs at once: bots, or those who propose subjects' moves."""

from collections.abc import Hashable, Sequence

import numpy as np

from analysis.sfem.model import Model
from bots.source import PlayerSource, Seat
from pd_game.dilemma.catalogue import strategy
from pd_game.dilemma.game import ACTIONS, COOPERATE
from pd_game.dilemma.outcomes import seen_outcomes
from pd_game.dilemma.strategies import Strategy
from pd_game.errors import PdlabError
from pd_game.player import Player, PlayerFailure, Rules
from pd_game.rules.round_arrays import Rounds
from pd_game.seeds import derive_seed
from pd_game.supergame import ask
from pdlab.planning.treatments import Machine


class Machines:
    """The computer players in many pairs.

    Automata move all at once. Other players move one at a time, through their interface.

    The pairs that still play are always the first ones of those that began.
    """

    def __init__(self, machines: Sequence[Machine], rules: Rules, seed: int) -> None:
        self._rules = rules
        self._seed = seed
        self._sources = {k: one for k, one in enumerate(machines) if isinstance(one, PlayerSource)}
        # Other players get an automaton all the same, and their moves overwrite its own.
        automata = [one if isinstance(one, Strategy) else strategy("AllD") for one in machines]
        self._automata = Model(tuple(automata)).automata
        self._states = np.empty((0, 2), int)
        self._made = 0
        self._kept: dict[Hashable, Player] = {}
        self._playing: list[tuple[int, int, Player]] = []

    def begin(self, kinds: np.ndarray, names: Sequence[Hashable] = ()) -> None:
        """Start a supergame.

        Args:
            kinds: (pairs, 2) Which machine has each place; NOBODY where none has.
            names: For each pair, a name by which its player is kept for later supergames.
        """
        self._states = self._automata.first[kinds]
        self._playing = []
        for pair, side in np.argwhere(np.isin(kinds, list(self._sources))).tolist():
            player = self._kept.get(names[pair]) if names else None
            if player is None:
                seat = Seat(derive_seed(self._seed, "bot", self._made), number=self._made)
                player = self._sources[kinds[pair, side]].create(seat)
                self._made += 1
            if names:
                self._kept[names[pair]] = player
            player.begin(self._rules)
            self._playing.append((pair, side, player))

    def chances(self, pairs: int) -> np.ndarray:
        """(pairs, 2) The chance of C in each place. It means nothing where there is no machine."""
        self._states = self._states[:pairs]
        chances = self._automata.cooperate[self._states].astype(float)
        while self._playing and self._playing[-1][0] >= pairs:
            self._playing.pop()
        try:
            for pair, side, player in self._playing:
                chances[pair, side] = ask(player, ACTIONS) == COOPERATE
        except PlayerFailure as failure:
            raise PdlabError(f"A computer player failed: {failure}") from None
        return chances

    def observe(self, rounds: Rounds) -> None:
        self._states = self._automata.next.take(4 * self._states + seen_outcomes(rounds))
        for pair, side, player in self._playing:
            played = rounds.of_group(pair, self._rules.errors.public)
            player.observe_round(played.observations[side])
