"""Independent games from seeds: in processes where players compute, in threads where they wait."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing

from pd_game.errors import PdlabError, check_range, warn
from pd_game.seeds import fresh_seed
from pdlab.simulation.design import Treatment, check_size
from pdlab.simulation.games import PlayedGame
from pdlab.simulation.result import Simulation
from pdlab.simulation.workers import Job, in_processes, in_threads

Progress = Callable[[float, float], None]


class NoGameFinished(PdlabError):
    """Every game failed. `decisions()` gives the rounds that were finished before that."""

    def __init__(self, message: str, played: Simulation) -> None:
        super().__init__(message)
        self.has_rounds = any(game.moves for game in played.games)
        self.decisions = played.decisions


def simulate(
    treatments: Sequence[Treatment],
    *,
    seed: int | None = None,
    jobs: int | None = None,
    notes: bool = False,
    progress: Progress | None = None,
) -> Simulation:
    """Play every game of every treatment. The result doesn't depend on `jobs`.

    A game in which a player raises `PlayerFailure` ends there, with a warning, and keeps its
    finished rounds. If all games do, that is `NoGameFinished`. Any other exception, Ctrl-C
    included, stops every game. `progress` is called with the number of games over and the number
    in all. `notes` keeps what players note with each move.
    """
    check_size(treatments, table=notes)
    if jobs is not None:
        check_range("jobs", jobs, 1, 1024)
    if len({treatment.name for treatment in treatments}) < len(treatments):
        raise PdlabError("Two treatments have the same name.")
    seed = fresh_seed() if seed is None else seed
    todo = [Job(t, number, seed, notes) for t in treatments for number in range(t.games)]
    outcomes: dict[tuple[str, int], PlayedGame] = {}
    for stream in (
        in_processes([job for job in todo if not job.treatment.waits], jobs),
        in_threads([job for job in todo if job.treatment.waits]),
    ):
        with closing(stream):
            for key, outcome in stream:
                outcomes[key] = outcome
                if progress:
                    progress(len(outcomes), len(todo))
    result = Simulation(
        tuple(treatments),
        seed,
        tuple(tuple(outcomes[t.name, number] for number in range(t.games)) for t in treatments),
    )
    _report(result, len(todo))
    return result


def _report(result: Simulation, games: int) -> None:
    """Warn of failed games with their commonest causes. If all failed, that is an error."""
    failures = result.failures
    if not failures:
        return
    counts, lines = Counter(failure.reason for failure in failures), []
    for reason, count in counts.most_common(5):
        where = {failure.treatment for failure in failures if failure.reason == reason}
        name = where.pop() if len(where) == 1 else f"{len(where)} pairings"
        lines.append(f"\n  {count} of {name}: {reason[:300]}")
    causes = "".join(lines) + ("\n  and others." if len(counts) > len(lines) else "")
    if len(failures) == games:
        message = f"No game was finished, because a player had no move to give.{causes}"
        raise NoGameFinished(message, result)
    warn(
        f"{len(failures):,} of {games:,} games failed or were stopped. Their finished rounds are "
        f"kept, and marked in the column failure.{causes}"
    )
