"""Random games, each with random features of a session config."""

import random
from math import prod

from tests.drawn.drawing import Drawn
from tests.drawn.features import BASE, FEATURES, HIDDEN, OWN_RATE, RATE

_AS_IN_THE_DILEMMA = (
    *("ending", "grouping", "chat", "beliefs", "payment", "platform", "words", "files"),
)


def features_for(players):
    """The alternatives of each feature, in a game of so many players."""
    one_bot = {"opponent": "Grim", "opponent_seats": 1, "matching_group_size": 2 * (players - 1)}
    return {
        **{name: FEATURES[name] for name in _AS_IN_THE_DILEMMA},
        "errors": [{"noise": 0.2}],
        "matching": [{"matching": "each_round"}, {"matching": "each_round"}, {"matching": "fixed"}],
        "moves": [{"moves": "sequential"}, {"moves": "sequential", "roles": "kept"}],
        "between": [{"treatments": f"usual: | rich: {RATE}={OWN_RATE}", "same_lengths": True}],
        "within": [{"parts": "try: practice=true, supergames=1 | main:"}],
        "partners": [
            {"matching_group_size": players},
            {"opponent": "best-reply", "keep_bots": True},
            {"opponent": "human; Repeat", "guess_partner": True, **HIDDEN},
            {"bots": "Repeat", "bot_share": 1 / players},
            {"bots": "TFT", "bot_share": 1 / players, **HIDDEN},
            one_bot,
            one_bot | HIDDEN,
            {"opponent": "TFT", "opponent_seats": 1, "passive_subject": True},
            {"opponent": "random", "bot_chance": 0.5, "passive_subject": True, **HIDDEN},
        ],
        "told": [{"bot_info": "none"}, {"bot_info": "description"}],
        "machines": [
            {"delegates": "TFT; Grim", "delegation_told": True, "watch_seconds": 1},
            {"delegates": "Repeat", "delegation": "override", "adviser": "random"},
            {"delegates": "Proportional; Repeat"},
            {"adviser": "TFT"},
        ],
        "deadlines": [
            FEATURES["deadlines"][0],
            {"step_seconds": 5, "stand_in": "Repeat", "gone_seconds": 3},
        ],
    }


def random_games(chance, turn):
    """A game of each kind, with its number of players."""

    def points(count):
        return ",".join(f"{chance.randrange(-10, 60) / 2:g}" for _ in range(count))

    def table(actions):
        listed = ";".join(map(",".join, actions))
        return f"table?actions={listed}&points={points(prod(map(len, actions)) * len(actions))}"

    few, more = 2 + turn % 2, 4 - turn % 2
    cooperate = sorted(chance.sample(range(10, 90, 10), more))
    lists = (",".join(str(each + gain) for each in cooperate) for gain in (0, 5))
    return [
        ("", 2),
        (f"2x2?row={points(4)}&column={points(4)}", 2),
        (table([["up", "down"], ["left", "middle", "right"]]), 2),
        (table([["-1", "0", "1"]] * few), few),
        ("dilemma?cooperate={}&defect={}".format(*lists), more),
        (f"public-goods?players={more}&endowment={chance.randrange(1, 21)}&mpcr=0.45", more),
        (f"bertrand?players=3&buyers={chance.randrange(50, 70)}", 3),
        (f"logit?players={few}&prices={chance.randrange(2, 16)}", few),
    ]


def draw_games(seed, is_refused, turns):
    """Each kind of game gets so many `turns`. It takes on features as long as the lab does."""
    chance, accepted, refused = random.Random(f"games {seed}"), [], []
    for game, players in (each for n in range(turns) for each in random_games(chance, n)):
        config = BASE | {"game": game, "matching_group_size": 2 * players, "supergames": 2}
        config["seed"] = str(chance.randrange(10**11, 10**12))
        features = features_for(players)
        for name in chance.sample(list(features), len(features)):
            if chance.random() < (0.8 if name == "partners" else 0.4):
                extended = config | chance.choice(features[name])
                if is_refused(extended):
                    refused.append(extended)
                else:
                    config = extended
        accepted.append(config)
    return Drawn(accepted, refused)
