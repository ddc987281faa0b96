"""A checked player name, ready to make any number of players."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from pd_game.dilemma.strategies import Strategy
from pd_game.player import Player


@dataclass(frozen=True)
class Seat:
    """Where one player sits. A player's behaviour depends on nothing else.

    Args:
        seed: The player's own seed.
        pair_seed: The seed that both sides of a simulated pair share.
        side: 0 or 1.
        number: Counts the pairs of a study, or the bots of a lab session, from 0.
    """

    seed: int
    pair_seed: int = 0
    side: int = 0
    number: int = 0


Expect = Callable[[Sequence[Seat], int | None], None]


@dataclass(frozen=True)
class Learning:
    """How a player changes its policy during play.

    It starts from `trained` values or from nothing, and learns at the rate `alpha`. After t rounds
    of learning it chooses at random with the chance `epsilon`·exp(−`decay`·t). With `across` it
    carries what it learned into its next supergame, if it is kept for one.
    """

    trained: bool
    alpha: float
    epsilon: float
    decay: float
    across: bool


@dataclass(frozen=True)
class PlayerSource:
    """A maker of players of one kind. `prepare` gives one for a player name.

    Args:
        name: The `player_type` in the decision table.
        create: Makes the player for a seat.
        waits: Whether the players wait on a server, and so may be slow or fail. Their games then
            run in threads, and in the lab the instructions announce a stand-in.
        concurrency: How many such games run at once.
        summarise: Works out the `summary`.
        learning: Is set for Q-learners that go on learning, whose `details` change each round.
        talks: Whether the players write messages where the rules have a chat.
        predicts: Whether their `details` may have a `prediction` of the partner's action.
        strategy: The automaton that they follow, if they follow one.
        described_by: An automaton that chooses as they do, from which subjects are told how.
        expect: Is told which seats come next and how many cores it may use, where many players are
            quicker to make together. It changes no player.
    """

    name: str
    create: Callable[[Seat], Player]
    waits: bool = False
    concurrency: int = 1
    summarise: Callable[[], str] | None = None
    learning: Learning | None = None
    talks: bool = False
    strategy: Strategy | None = None
    predicts: bool = False
    described_by: Strategy | None = None
    expect: Expect | None = None

    @cached_property
    def summary(self) -> str:
        """A sentence for the experimenter on how cooperative the players are, or an empty text.

        It is not for subjects. The first reading can take seconds, as it lets the players play.
        """
        return self.summarise() if self.summarise else ""
