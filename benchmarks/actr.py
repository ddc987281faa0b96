"""ACT-R agents: the paper's 15 pairings, and one move after a long memory."""

import random
import statistics
import time
from collections.abc import Callable
from functools import partial

from bots.actr.player import AGENTS
from bots.registry import prepare
from bots.source import Seat
from pd_game.dilemma.game import Game
from pd_game.player import Player, Rules
from pd_game.supergame import play_supergame
from pdlab.replication.metacognition import published as paper
from pdlab.simulation.design import Treatment
from pdlab.simulation.engine import simulate

RULES = Rules(Game.from_payoffs(",".join(map(str, paper.PAYOFFS))))
JOBS = 2


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def pairings(runs: int, jobs: int) -> None:
    """Each of the 15 cells has runs of its own here, though the replication shares three."""
    sources = {name: prepare(player, RULES) for name, player in paper.PLAYERS.items()}
    treatments = [
        Treatment(f"{a} vs {b}", (sources[a], sources[b]), RULES, runs, rounds=paper.ROUNDS)
        for a, b in paper.published()[["agent", "opponent"]].itertuples(index=False)
    ]
    simulate(treatments, seed=1, jobs=jobs).matches()


def experienced(agent: str, rounds: int) -> Player:
    player = prepare(f"actr:{agent}", RULES).create(Seat(1))
    play_supergame([player, prepare("TFT", RULES).create(Seat(2))], Rules(RULES.game, 0.1), rounds)
    return player


def move(player: Player) -> None:
    """All that the lab asks of a player in a round."""
    action = player.choose()
    player.notes()
    player.observe(action, action, random.choice(("C", "D")))


def main() -> None:
    ages = [1.0 + age for age in range(3 * 1000)]
    plain = min(seconds(lambda: sum(age**-0.5 for age in ages)) for _ in range(20))
    print(f"Baseline: plain Python sums 3,000 presentations in {plain * 1000:.3f} ms.")
    print("A move after 1,000 rounds (target: under 5 ms)")
    for agent in AGENTS:
        player = experienced(agent, 1000)
        times = [seconds(partial(move, player)) for _ in range(50)]
        median = statistics.median(times)
        print(
            f"  {agent:21} median {median * 1000:.3f} ms ({median / plain:.2f} x baseline), "
            f"slowest {max(times) * 1000:.3f} ms"
        )

    alone = 10 * seconds(lambda: pairings(paper.RUNS // 10, 1))
    shared = seconds(lambda: pairings(paper.RUNS, JOBS))
    print(f"Baseline: the 15 pairings on one core, from a tenth of the runs: {alone:.1f} s.")
    print(
        f"The 15 pairings, 1,000 runs of 100 rounds, on {JOBS} cores: {shared:.1f} s, "
        f"{shared / alone:.2f} x baseline (target: about 20 s or less)"
    )


if __name__ == "__main__":
    main()
