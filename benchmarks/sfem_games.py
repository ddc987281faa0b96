"""How well SFEM recovers shares in other games, and whether its intervals and tests hold.

python -m benchmarks.sfem_games 100
"""

import sys
import warnings
from typing import Any

import numpy as np
import pandas as pd

from analysis.readers import Checked
from analysis.sfem import sfem, simulate_subjects
from analysis.stages import stage_named
from analysis.tables import to_text
from pd_game.seeds import derive_seed

TREMBLE = 0.1
PUNISHMENT = "table?actions=C,D,P;C,D,P&points=1,1,-2,3,-5,1,3,-2,0,0,-3,-2,1,-5,-2,-3,-5,-5"
GAMES = {
    "battle": ("2x2?row=10,0,0,7&column=7,0,0,10", ("Alternate", "Copy", "always:A", "Random")),
    "pd_punishment": (PUNISHMENT, ("always:D", "TFT", "Grim", "Punish")),
    "pd_three": (
        "dilemma?cooperate=0,0,800&defect=480,720,1440",
        ("AllD", "TFT", "Grim", "Proportional"),
    ),
    "bertrand": ("bertrand", ("always:1", "TFT", "Grim", "BestReply")),
    "public_goods": ("public-goods", ("always:0", "Average", "TFT", "Repeat")),
    "pd_sequential": (
        "dilemma?cooperate=12,40&defect=25,50&moves=sequential",
        ("AllD", "TFT", "Grim", "AllC"),
    ),
}
SHARES = (0.4, 0.3, 0.2, 0.1)


def experiment(game: str, shares: dict[str, float], seed: int) -> dict[str, Any]:
    """Two equal treatments of six matching groups of 12: the first one's estimates, and the test.

    Where roles differ, it is about the last role.
    """
    table = simulate_subjects(
        shares,
        game=game,
        tremble=TREMBLE,
        subjects=144,
        group_size=12,
        supergames=10,
        correlation=0.2,
        seed=seed,
    )
    table["treatment"] = np.where(table["matching_group"] <= 6, "first", "second")
    if stage_named(game).has_roles:
        table = table[table["role"] == table["role"].max()]
    p = sfem(Checked(table)).compare()["p"].iloc[0]
    (group,) = sfem(Checked(table[table["treatment"] == "first"])).bootstrap(100, seed=seed)
    truth = shares | {"tremble": TREMBLE}
    return {
        **{f"error {name}": group.shares[name] - share for name, share in shares.items()},
        **{
            f"covered {name}": group.intervals[name][0] <= value <= group.intervals[name][1]
            for name, value in truth.items()
        },
        "rejected": p < 0.05,
    }


def main(experiments: int) -> None:
    warnings.simplefilter("ignore")
    rows = []
    for config, (game, names) in GAMES.items():
        shares = dict(zip(names, SHARES, strict=True))
        seeds = (derive_seed(number, config) for number in range(experiments))
        found = pd.DataFrame(experiment(game, shares, seed) for seed in seeds).mean()
        covered = found.filter(like="covered").drop("covered tremble")
        rows.append(
            {
                "config": config,
                "largest mean error": f"{found.filter(like='error').abs().max():.3f}",
                "shares covered": f"{covered.min():.0%} to {covered.max():.0%}",
                "tremble covered": f"{found['covered tremble']:.0%}",
                "rejected": f"{found['rejected']:.0%}",
            }
        )
        print(rows[-1], file=sys.stderr)
    print(to_text(pd.DataFrame(rows)))


if __name__ == "__main__":
    main(int(sys.argv[1]))
