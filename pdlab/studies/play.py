"""Two players play each other, and the result is a decision table."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pandas as pd

from bots.registry import prepare
from bots.source import PlayerSource, Seat
from pd_game.errors import check_range
from pd_game.game import Game
from pd_game.lengths import draw_length
from pd_game.player import Rules
from pd_game.seeds import derive_seed, fresh_seed
from pd_game.strategies import Strategy
from pd_game.supergame import play_supergame
from pd_game.table import COLUMNS


def play(
    first: str | Strategy | PlayerSource,
    second: str | Strategy | PlayerSource,
    game: Game | None = None,
    *,
    supergames: int = 1,
    rounds: int | None = None,
    pairs: int = 1,
    noise: float = 0.0,
    seed: int | None = None,
) -> pd.DataFrame:
    """Let `pairs` independent pairs play `supergames` supergames each.

    Lengths are drawn with δ, unless `rounds` fixes them; the players aren't told either way.
    """
    game = game or Game()
    check_range("supergames", supergames, 1, 1_000_000)
    check_range("pairs", pairs, 1, 1_000_000)
    root = fresh_seed() if seed is None else seed
    rules = Rules(game, noise)
    sources = prepare(first, rules), prepare(second, rules)

    def one_pair(number: int) -> list[dict[str, Any]]:
        pair_seed = derive_seed(root, "pair", number)
        players = [
            source.create(Seat(derive_seed(pair_seed, side), pair_seed, side, number))
            for side, source in enumerate(sources)
        ]
        rows = []
        for supergame in range(1, supergames + 1):
            length = rounds or draw_length(game.delta, root, number + 1, supergame)
            played = play_supergame(
                players[0], players[1], rules, length, derive_seed(pair_seed, "noise", supergame)
            )
            for side, player in enumerate(players):
                for count, (intended, actions) in enumerate(played, 1):
                    rows.append(
                        {
                            "matching_group": number + 1,
                            "subject": 2 * number + side + 1,
                            "partner": 2 * number + 2 - side,
                            "supergame": supergame,
                            "round": count,
                            "action": actions[side],
                            "partner_action": actions[1 - side],
                            **({"intended_action": intended[side]} if noise else {}),
                            "payoff": game.payoff(actions[side], actions[1 - side]),
                            "player_type": sources[side].name,
                            "partner_type": sources[1 - side].name,
                            **player.details(),
                        }
                    )
        return rows

    with ThreadPoolExecutor(max(source.concurrency for source in sources)) as pool:
        table = pd.DataFrame([row for rows in pool.map(one_pair, range(pairs)) for row in rows])
    table = table.assign(
        session=f"{game.label}-seed{root}",
        treatment=f"{sources[0].name} vs {sources[1].name}",
        delta=game.delta,
        **dict(zip("RSTP", game.payoffs, strict=True)),
    )
    return table[[name for name in COLUMNS if name in table]]
