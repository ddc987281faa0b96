"""The one player interface, for the lab, simulations and tournaments alike."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from pd_game.errors import PdlabError, check_range
from pd_game.rules.rounds import Errors, Observation
from pd_game.rules.stage import Profile, RepeatedGame, StageGame

Monitoring = Literal["perfect", "public", "private"]


@dataclass(frozen=True)
class Chat:
    """How partners can talk.

    Args:
        when: Whether they talk before each "supergame" or each "round".
        menu: The messages to pick from. Without any, a message is free text.
        most_characters: The longest free text.
        labels: What both partners call the game's actions, in its order, such as C and then D.

    Example:
        >>> Chat("round", menu=("Let's both choose A.",)).kind
        'menu'
    """

    when: Literal["supergame", "round"] = "supergame"
    menu: tuple[str, ...] = ()
    most_characters: int = 200
    labels: tuple[str, ...] = ("A", "B")

    @property
    def kind(self) -> str:
        """The `chat` in the decision table: free or menu."""
        return "menu" if self.menu else "free"

    def comes_before(self, round_number: int) -> bool:
        """Whether partners talk before this round of a supergame, counted from 1."""
        return self.when == "round" or round_number == 1


@dataclass(frozen=True)
class Rules:
    """The rules as a subject would know them.

    Args:
        game: The stage game and δ. In the prisoner's dilemma this is a `Game`.
        noise: The chance that another action is carried out than the one that was chosen.
        known_length: An announced number of rounds, which takes the place of δ.
        block_length: Players learn only after each block of this many rounds whether the
            supergame ended in it.
        monitoring: Unless it is "perfect", a player sees only a signal of the partner's action,
            and their points follow the own action and that signal. If it is "public" rather than
            "private", they also see the signal that the partner got of them.
        signal_error: The chance that a signal is wrong.
        chat: How partners can talk, if they can.
        role: The player's role, from 0. It is always 0 in a game whose roles are all alike.
        certain_rounds: The rounds that every supergame has. δ applies after the last of them.
        discounted: Whether points are discounted by δ per round during the certain rounds.
            Later rounds keep the weight of the last certain one.
        rematched: Whether who plays with whom is drawn again for every round.
    """

    game: RepeatedGame
    noise: float = 0.0
    known_length: int | None = None
    block_length: int | None = None
    monitoring: Monitoring = "perfect"
    signal_error: float = 0.0
    chat: Chat | None = None
    role: int = 0
    certain_rounds: int = 1
    discounted: bool = False
    rematched: bool = False

    def __post_init__(self) -> None:
        check_range("noise", self.noise, 0, 0.5)
        check_range("signal_error", self.signal_error, 0, 0.5)
        if (self.monitoring == "perfect") != (self.signal_error == 0):
            raise PdlabError(
                'monitoring and signal_error go together: give "public" or "private" monitoring '
                "and the chance, above 0, that a signal is wrong."
            )
        if self.stage.sequential and (self.noise or self.signal_error):
            raise PdlabError("noise and signals can't be combined with sequential moves.")
        if self.stage.players > 2 and (self.monitoring == "private" or self.chat):
            what = "A chat" if self.chat else "Private monitoring"
            raise PdlabError(f"{what} needs two players; {self.stage.title} has more.")
        if self.certain_rounds > 1 and (self.known_length or self.block_length):
            raise PdlabError('certain_rounds needs termination "random".')
        if self.discounted and not (self.certain_rounds > 1 and self.game.delta):
            raise PdlabError(
                "discounted weighs the points of the certain rounds by delta, so it needs "
                "certain_rounds of 2 or more, and a delta above 0."
            )

    @property
    def expected_rounds(self) -> float:
        """The mean number of rounds that count in a supergame."""
        return self.known_length or self.certain_rounds - 1 + self.game.expected_rounds

    def weight(self, number: int) -> float:
        """What the points of the round of this number, counted from 1, are multiplied by."""
        return self.game.delta ** (min(number, self.certain_rounds) - 1) if self.discounted else 1.0

    @cached_property
    def stage(self) -> StageGame:
        """The game of one round."""
        return self.game.stage

    @property
    def actions(self) -> tuple[str, ...]:
        """The names of the actions that the player can choose."""
        return self.stage.actions[self.role]

    @cached_property
    def errors(self) -> Errors:
        """The chances of an error in a round."""
        return Errors(self.noise, self.signal_error, self.monitoring == "public")

    def for_role(self, role: int) -> "Rules":
        """The rules as the player in this role is told them."""
        return replace(self, role=role) if self.stage.has_roles else self


class PlayerFailure(Exception):
    """A player has no move to give. Nobody invents one in its name.

    Args:
        reason: Why, in a sentence for the experimenter.
        notes: Text to store with the failure, such as a model's unusable reply.
    """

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

    In the lab, `deadline` is the `time.monotonic()` after which an answer is of no more use.

    Args:
        seed: The source of all the player's randomness.

    Example:
        >>> from pdlab import Player, play
        >>> class Stubborn(Player):
        ...     def choose(self):
        ...         return "D"
        >>> set(play(Stubborn, "AllD", rounds=3, seed=1)["action"])
        {'D'}
    """

    deadline: float | None = None

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def begin(self, rules: Rules) -> None:
        """A supergame begins."""

    def observe_earlier(self, moves: Profile) -> None:
        """With sequential moves, just before `choose`: what the earlier roles did in this round."""

    def choose(self) -> str:
        """This round's action, one of `rules.actions`. Called at most once a round."""
        raise NotImplementedError

    def observe_round(self, seen: Observation) -> None:
        """The round is over. In a game of two players, this calls `observe`."""
        intended, action, others, _, own_signal = seen
        if len(others) == 1:
            if own_signal is not None:
                self.observe_own_signal(own_signal)
            self.observe(intended, action, others[0])

    def observe(self, intended: Any, action: Any, partner_action: Any) -> None:
        """The round is over, in a game of two players. In the dilemma each action is "C" or "D".

        Args:
            intended: What this player chose.
            action: What was carried out, which under noise may be the opposite.
            partner_action: What the partner did. Under imperfect monitoring it is the signal,
                which may be wrong.
        """

    def observe_own_signal(self, signal: Any) -> None:
        """Under public monitoring, just before `observe`: what the partner saw of this player."""

    def write(self) -> str:
        """A message to the partner, where the rules have a chat. An empty one is silence."""
        return ""

    def read(self, message: str) -> None:
        """The partner has sent this message."""

    def recall_message(self, message: str, notes: str) -> None:
        """Get into the state that followed writing `message`, as `recall` does for a move."""

    def notes(self) -> str:
        """Text to store with the last move or message, and to get back when it is recalled."""
        return ""

    def recall(self, action: Any, notes: str) -> None:
        """Get into the state that followed choosing `action`. By default, choose again."""
        self.choose()

    def details(self) -> Mapping[str, str]:
        """Values for the decision table, asked for after each choice.

        A player that predicts its partner gives ``{"prediction": "C"}``, the action that it expects
        of the partner in this round. A trained one gives its `policy`.
        """
        return {}
