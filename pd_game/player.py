"""The one player interface, for the lab, simulations and tournaments alike."""

from collections.abc import Mapping
from dataclasses import dataclass

from pd_game.errors import check_range
from pd_game.game import Action, Game


@dataclass(frozen=True)
class Rules:
    """The rules as a subject would know them.

    `noise` is the chance that an action is carried out as its opposite. `known_length` is an
    announced number of rounds, which takes the place of δ. With `block_length`, players learn
    only after each block of that many rounds whether the supergame ended in it.
    """

    game: Game
    noise: float = 0.0
    known_length: int | None = None
    block_length: int | None = None

    def __post_init__(self) -> None:
        check_range("noise", self.noise, 0, 0.5)


class PlayerFailure(Exception):
    """A player has no move to give. Nobody invents one in its name."""

    def __init__(self, reason: str, notes: str = "") -> None:
        super().__init__(reason)
        self.notes = notes


class Player:
    """Something that plays. Only `choose` has to be written.

    In each supergame it gets `begin`, and then in each round `choose` and `observe`. It never
    sees its partner, a pending choice or a drawn length. It may remember across supergames, take
    seconds to answer, or raise `PlayerFailure`; where a stand-in moved for it, it gets `observe`
    alone. All its randomness must come from `seed`, so that a restarted server can rebuild it by
    making the same calls with `recall` in place of `choose`.
    """

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def begin(self, rules: Rules) -> None:
        """A supergame begins."""

    def choose(self) -> Action:
        """This round's action. Called at most once a round."""
        raise NotImplementedError

    def observe(self, intended: Action, action: Action, partner_action: Action) -> None:
        """The round is over: what it chose, what was carried out, and what the partner did."""

    def notes(self) -> str:
        """Text to store with the move just chosen, which `recall` gets back."""
        return ""

    def recall(self, action: Action, notes: str) -> None:
        """Get into the state that followed choosing `action`. By default, choose again."""
        self.choose()

    def details(self) -> Mapping[str, str]:
        """Values for this supergame's rows of the decision table, such as its `policy`."""
        return {}
