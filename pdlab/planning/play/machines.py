"""Computer players in many matches at once: bots, or those who propose subjects' moves."""

from collections.abc import Hashable, Sequence

import numpy as np

from bots.source import PlayerSource, Seat
from pd_game.errors import PdlabError
from pd_game.player import Player, PlayerFailure, Rules
from pd_game.seeds import derive_seed
from pd_game.supergame import ask
from pdlab.planning.design.meetings import Movers, Outcomes
from pdlab.planning.design.strategies import Following, GameStrategy
from pdlab.planning.design.treatments import Machine
from pdlab.planning.play.partners import Matches

_SEATS_AHEAD = 400


class Machines:
    """The computer players in many matches.

    Automata move all at once. Other players move one at a time, through their interface.
    """

    def __init__(self, machines: Sequence[Machine], rules: Rules, seed: int) -> None:
        self._rules = [rules.for_role(role) for role in range(rules.stage.players)]
        self._stage = stage = rules.stage
        self._seed = seed
        self._sources = {k: one for k, one in enumerate(machines) if isinstance(one, PlayerSource)}
        # Other players get an automaton all the same, and their moves overwrite its own.
        unused = GameStrategy.always([names[0] for names in stage.actions], stage)
        automata = [unused if isinstance(one, PlayerSource) else one for one in machines]
        self._automata = Following(automata, stage)
        self._made = 0
        self._kept: dict[Hashable, Player] = {}
        self._playing: list[tuple[int, int, Player]] = []

    def begin(self, kinds: np.ndarray, kept: Matches | None = None) -> None:
        """Start a supergame.

        Args:
            kinds: (matches, players) Which machine has each place; NOBODY where none has.
            kept: Gives the names by which players are kept for later supergames, if they are.
        """
        self._automata.begin(kinds)
        self._playing = []
        places = np.argwhere(np.isin(kinds, list(self._sources))).tolist()
        if not self._kept:
            self._announce(kinds, places[:_SEATS_AHEAD])
        for row, column in places:
            rules = self._rules[column]
            name = (kept.group[row], kept.names[row, column]) if kept else None
            if (player := self._kept.get(name)) is None:
                player = self._sources[kinds[row, column]].create(self._seat(self._made, column))
                self._made += 1
            if kept:
                self._kept[name] = player
            player.begin(rules)
            self._playing.append((row, column, player))

    def _seat(self, number: int, column: int) -> Seat:
        seed = derive_seed(self._seed, "bot", number)
        return Seat(seed, side=self._rules[column].role, number=number)

    def _announce(self, kinds: np.ndarray, places: list[list[int]]) -> None:
        """Tell the sources that train their players which seats these places will be."""
        for kind, source in self._sources.items():
            if source.expect:
                numbered = enumerate(places, self._made)
                seats = [
                    self._seat(n, col) for n, (row, col) in numbered if kinds[row, col] == kind
                ]
                source.expect(seats, None)

    def chances(self, movers: Movers) -> np.ndarray:
        """The movers' cumulative chances. They mean nothing where there is no machine."""
        chances, stage = self._automata.chances(movers), self._stage
        while self._playing and self._playing[-1][0] >= movers.matches:
            self._playing.pop()
        columns = range(stage.players)[movers.roles]
        certain = np.triu(np.ones((chances.shape[2] + 1, chances.shape[2])))  # A row an action.
        try:
            for row, column, player in self._playing:
                if column not in columns:
                    continue
                if movers.earlier.shape[1]:
                    moves = enumerate(movers.earlier[row].tolist())
                    player.observe_earlier(tuple(stage.actions[n][move] for n, move in moves))
                action = stage.ids[column][ask(player, stage.actions[column])]
                chances[row, column - columns[0]] = certain[action]
        except PlayerFailure as failure:
            raise PdlabError(f"A computer player failed: {failure}") from None
        return chances

    def observe(self, outcomes: Outcomes) -> None:
        self._automata.observe(outcomes)
        public = self._rules[0].errors.public
        for row, column, player in self._playing:
            player.observe_round(outcomes.observation(row, column, public))
