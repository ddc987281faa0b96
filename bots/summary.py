"""How cooperative some bots are, in a sentence for the experimenter."""

import copy
import math
from collections.abc import Callable

from bots.fixed import StrategyPlayer
from bots.source import Seat
from pd_game.dilemma.catalogue import strategy
from pd_game.player import Player, Rules
from pd_game.seeds import derive_seed
from pd_game.supergame import play_supergame

_PLAYERS = 100
_PARTNERS = ("AllC", "TFT", "AllD")
_MOST_ROUNDS = 100
_RARELY = 0.05

_SEEDS = [derive_seed(0, "summary", number) for number in range(_PLAYERS)]
SEATS = tuple(Seat(seed, seed, 0, number) for number, seed in enumerate(_SEEDS))
"""The seats of the players that are sampled."""


def cooperativeness(create: Callable[[Seat], Player], rules: Rules) -> str:
    """How often a sample of these players chooses C against three simple partners.

    Args:
        create: Makes a player, which must be quick and need no server.
        rules: The rules that they will play under.

    Returns:
        One sentence, and a second if they hardly ever cooperate. It is the same in every call.
    """
    weights = _chances_of_rounds(rules)
    shares = dict.fromkeys(_PARTNERS, 0.0)
    for seat in SEATS:
        player, seed = create(seat), seat.seed
        for name in _PARTNERS:
            partner = StrategyPlayer(strategy(name))
            rounds = play_supergame([copy.deepcopy(player), partner], rules, len(weights), seed)
            for weight, played in zip(weights, rounds, strict=True):
                if played.intended[0] == "C":
                    shares[name] += weight / sum(weights) / _PLAYERS
    sentence = (
        f"In their first supergame, a sample of {_PLAYERS} of these bots cooperates in "
        f"{shares['AllC']:.0%} of rounds against AllC, {shares['TFT']:.0%} against TFT and "
        f"{shares['AllD']:.0%} against AllD."
    )
    if max(shares.values()) < _RARELY:
        return f"{sentence} They nearly always defect, whatever the partner does."
    return sentence


def _chances_of_rounds(rules: Rules) -> list[float]:
    """The chance that each round is reached, up to where it is negligible."""
    if rules.known_length:
        return [1.0] * min(rules.known_length, _MOST_ROUNDS)
    rounds = min(math.ceil(5 * rules.game.expected_rounds), _MOST_ROUNDS)
    return [rules.game.delta**before for before in range(rounds)]
