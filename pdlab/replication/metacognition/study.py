"""The paper's tournament, with the agents that subjects meet and the two that it proposes."""

from pathlib import Path

from analysis.document import Document
from bots.actr.player import AGENTS
from pd_game.dilemma.game import Game
from pd_game.errors import check_range
from pdlab.replication.metacognition import published as paper
from pdlab.replication.metacognition.report import as_document, as_text
from pdlab.replication.metacognition.results import STORED_TWICE, MetacognitionResults
from pdlab.simulation.engine import Progress
from pdlab.simulation.tournament.study import tournament

MOST_RUNS = 30_000


class Metacognition(MetacognitionResults):
    """What `replicate_metacognition` returns: results that print and make a report."""

    def report(self) -> Document:
        """The page with the study's tables and figures."""
        return as_document(self)

    def save(self, folder: str | Path) -> None:
        """Write report.html, tables/ and figures/."""
        self.report().save(Path(folder, "report.html"), folder)

    def __repr__(self) -> str:
        return as_text(self)


def replicate_metacognition(
    *,
    runs: int = paper.RUNS,
    stored_twice: bool = False,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Metacognition:
    """Play the ACT-R tournament of Stevens, Taatgen and Cnossen (2015), with two more agents.

    Args:
        runs: Runs of 100 rounds in each pairing.
        stored_twice: Play the variant in which the two agents that remember outcomes store each
            twice, in place of the agents' defaults.
        seed: Of all draws. By default it is new.
        jobs: Processes to play in. By default one for each core.
        progress: Called with the runs played and the number in all.

    Returns:
        The results, which print beside the published ones.
    """
    check_range("runs", runs, 2, MOST_RUNS)
    reward, sucker, temptation, punishment = paper.PAYOFFS
    options = STORED_TWICE if stored_twice else {}
    agents = [f"actr:{agent}{options.get(agent, '')}" for agent in AGENTS]
    played = tournament(
        [*agents, "TFT", "WSLS"],
        Game(reward, 0.99, sucker, temptation, punishment),  # No agent uses δ.
        repetitions=runs,
        rounds=paper.ROUNDS,
        decisions=False,
        seed=seed,
        jobs=jobs,
        progress=progress,
    )
    return Metacognition(runs, played.seed, played, stored_twice)
