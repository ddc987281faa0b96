"""A default plan's time, and its check against the closed forms: ``python -m benchmarks.plan``."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from analysis.tables import to_text
from pdlab.planning.estimates.costs import rounds_without_limit
from pdlab.planning.play.simulation import simulate
from tests.plan.support import DESIGNS, by_the_labs_rules, expected_points, treatment

SEED = 1
GROUPS = 4000
TARGET_SECONDS = 10
COMMAND = f"plan --delta 0.9 --reward 40 --supergames 15 --subjects 30 --seed {SEED}"


def command_seconds(*more: str) -> float:
    start = time.perf_counter()
    arguments = [sys.executable, "-m", "pdlab", *COMMAND.split(), *more]
    subprocess.run(arguments, check=True, capture_output=True)
    return time.perf_counter() - start


def speed_up() -> float:
    """CPU time per matching group of the lab's rules in a plain loop, over the simulation's."""
    planned, few = treatment(), 100
    followed = list(planned.main.population.shares)
    start = time.process_time()
    played = simulate(planned, GROUPS, SEED)
    middle = time.process_time()
    for group in range(few):
        places = played.parts[0].strategies.reshape(GROUPS, -1)[group]
        by_the_labs_rules(planned, [followed[n] for n in places], SEED, group + 1)
    return (time.process_time() - middle) / few / ((middle - start) / GROUPS)


def closed_forms() -> pd.DataFrame:
    rows = []
    for name, keys in DESIGNS.items():
        planned = treatment(**keys)
        played = simulate(planned, GROUPS, SEED)
        points = played.points.mean(axis=1)
        rows.append(
            {
                "design": name,
                "rounds": played.rounds.mean(),
                "exact rounds": rounds_without_limit(planned)["mean"],
                "points": points.mean(),
                "standard error": points.std() / GROUPS**0.5,
                "exact points": expected_points(planned),
            }
        )
    return pd.DataFrame(rows)


def main() -> None:
    print(f"pdlab {COMMAND} (target: about {TARGET_SECONDS} s)")
    print(f"  as tables: {command_seconds():.1f} s")
    with tempfile.TemporaryDirectory() as folder:
        print(f"  and as a page: {command_seconds('--out', str(Path(folder, 'plan.html'))):.1f} s")
    print(f"The simulation is {speed_up():.0f} times as fast as a plain loop.\n")
    print(to_text(closed_forms(), 1))


if __name__ == "__main__":
    main()
