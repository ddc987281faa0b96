"""What to simulate, and how much of it can be."""

from collections.abc import Sequence
from dataclasses import dataclass

from bots.actr.player import MOST_REMEMBERED_ROUNDS, AgentSource
from bots.source import PlayerSource
from pd_game.errors import PdlabError, check_range
from pd_game.player import Rules
from pd_game.rules.matching import Matching, check_matching

MOST_GAMES = 1_000_000
MOST_SUPERGAMES = 1_000_000
MOST_ROUNDS = 1_000_000
MOST_MEMBERS = 10_000
MOST_DECISIONS = 200_000_000
MOST_ROWS = 20_000_000


@dataclass(frozen=True)
class Treatment:
    """`games` independent matching groups with the same members: one a role, or a population.

    Lengths are drawn with δ unless `rounds` fixes them; the players aren't told either way.
    The tables call it `name` + `suffix`, and its games' seeds depend on `name` alone.
    Without `keep_players`, each member is a new player in each supergame.
    """

    name: str
    members: tuple[PlayerSource, ...]
    rules: Rules
    games: int = 1
    supergames: int = 1
    rounds: int | None = None
    keep_players: bool = True
    matching: Matching = "random"
    suffix: str = ""

    def __post_init__(self) -> None:
        check_range("The number of games", self.games, 1, MOST_GAMES)
        check_range("supergames", self.supergames, 1, MOST_SUPERGAMES)
        check_range("The number of players in a group", len(self.members), 2, MOST_MEMBERS)
        what = "The expected length of a supergame" if self.rounds is None else "rounds"
        check_range(what, round(self.expected_rounds), 1, MOST_ROUNDS)
        check_matching(self.matching, len(self.members), self.supergames, self.rules.stage.players)
        life = self.expected_rounds * (self.supergames if self.keep_players else 1)
        if round(life) > MOST_REMEMBERED_ROUNDS and any(
            isinstance(member, AgentSource) for member in self.members
        ):
            raise PdlabError(
                f"An ACT-R agent would have to remember about {life:,.0f} rounds; the limit is "
                f"{MOST_REMEMBERED_ROUNDS:,}. Play more games with fewer rounds in each."
            )

    @property
    def expected_rounds(self) -> float:
        return self.rules.game.expected_rounds if self.rounds is None else self.rounds

    @property
    def expected_decisions(self) -> float:
        return self.games * len(self.members) * self.supergames * self.expected_rounds

    @property
    def waits(self) -> bool:
        return any(member.waits for member in self.members)


def check_size(treatments: Sequence[Treatment], table: bool) -> None:
    """Refuse a study that is too large to play or, if a decision `table` is wanted, to hold."""
    check_range("The number of games", sum(t.games for t in treatments), 1, MOST_GAMES)
    supergames = sum(t.games * len(t.members) * t.supergames for t in treatments)
    check_range("The number of supergames, over all players,", supergames, 1, MOST_ROWS)
    decisions = sum(treatment.expected_decisions for treatment in treatments)
    most, what = (MOST_ROWS, "A decision table") if table else (MOST_DECISIONS, "A simulation")
    if decisions > most:
        raise PdlabError(
            f"This would be about {decisions:,.0f} decisions. {what} can have at most {most:,}: "
            "ask for fewer games, supergames or rounds."
        )
