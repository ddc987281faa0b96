"""A round robin on one core, beside the Axelrod library: ``python -m benchmarks.tournament``.

It needs the extra `axelrod`. The baseline plays and scores each `Match`, and makes no tables.
There is noise, since without it Axelrod takes repeated matches from a cache.
"""

from collections.abc import Callable
from itertools import combinations_with_replacement

from benchmarks.sfem import timed
from bots.axelrod_library import library
from pdlab import tournament

axelrod = library()
PLAYERS = {
    "AllC": axelrod.Cooperator,
    "AllD": axelrod.Defector,
    "TFT": axelrod.TitForTat,
    "Grim": axelrod.Grudger,
    "WSLS": axelrod.WinStayLoseShift,
    "TF2T": axelrod.TitFor2Tats,
}
NOISE = 0.02
SIZES = ((10, 1000), (200, 100))
"""The rounds of a supergame, and the repetitions."""


def ours(rounds: int, repetitions: int) -> None:
    tournament(list(PLAYERS), rounds=rounds, repetitions=repetitions, noise=NOISE, seed=1, jobs=1)


def theirs(rounds: int, repetitions: int) -> None:
    for first, second in combinations_with_replacement(PLAYERS.values(), 2):
        match = axelrod.Match((first(), second()), turns=rounds, noise=NOISE, seed=1)
        for _ in range(repetitions):
            match.play()
            match.final_score()


def cpu_seconds(play: Callable[[int, int], None], rounds: int, repetitions: int) -> float:
    play(2, 2)  # Imports are start-up.
    return timed(lambda: play(rounds, repetitions))[1]


if __name__ == "__main__":
    for size in SIZES:
        own, peer = (cpu_seconds(play, *size) for play in (ours, theirs))
        print(
            "{} rounds, {:,} repetitions:".format(*size),
            f"{own:.2f} CPU s; Axelrod {peer:.2f}, {peer / own:.1f} times as long",
        )
