"""Which Q-learners can be taught to cooperate in a lab session? It found pd_learning_q's settings.

Each learner plays 15 supergames at δ = 0.9 and R = 40, about 150 rounds, against one partner. Only
those count whose first policy always defects. One is taught if it cooperates in most of its last
30 rounds. Against AllD none should be.

    python benchmarks/teaching.py            # the grid
    python benchmarks/teaching.py PLAYER     # one player, on other seeds
"""

import sys
from itertools import product

from pdlab import play

GRID = [
    f"q?learn=true&alpha={alpha}&epsilon={epsilon}&decay={decay}"
    for alpha, epsilon, decay in product((0.15, 0.5, 0.9), (0.1, 0.3, 0.5), (0, 0.01, 0.02))
]


def taught(player: str, partner: str, pairs: int, seed: int) -> str:
    table = play(player, partner, supergames=15, pairs=pairs, seed=seed, jobs=1)
    rows = table[table["player_type"] != partner]
    defectors = rows[rows.groupby("subject")["bot_policy"].transform("first") == "DDDD"]
    last = defectors.groupby("subject").tail(30)
    changed = (last["action"] == "C").groupby(last["subject"]).mean() > 0.5
    return f"{partner} {changed.sum():3} of {len(changed):3}"


if __name__ == "__main__":
    pairs, seed = (400, 2) if sys.argv[1:] else (100, 1)
    for name in sys.argv[1:] or GRID:
        print(*(taught(name, other, pairs, seed) for other in ("TFT", "AllD")), name, sep="   ")
