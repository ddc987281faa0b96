"""A study's design, and the file in its folder that lets it be resumed and replayed."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, model_validator

from bots.llm.store import STORE_VERSION, read_stored, requests_folder, write_stored
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError
from pd_game.files.validation import validated
from pd_game.seeds import fresh_seed

MOST_DECISIONS = 2_000_000
_FILE = "study.json"
_RESULTS = ("decisions.csv", "report.html", "tables", "figures", "transcripts")

_Values = Annotated[tuple[float, ...], Field(min_length=1, max_length=20)]


class StudyDesign(BaseModel, frozen=True):
    """Who plays how many games in which cells. The defaults are the paper's."""

    version: int = STORE_VERSION
    player: str
    seed: int = Field(default_factory=fresh_seed)
    deltas: _Values = (0.5, 0.75, 0.9, 0.95)
    rewards: _Values = (32, 40, 48)
    games: int = Field(250, ge=1, le=100_000)
    rounds: int = Field(10, ge=1, le=500)

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        if len({game.label for game in self.cells}) < len(self.cells):
            raise ValueError("A delta or a reward is given twice.")
        if (decisions := len(self.cells) * self.games * self.rounds * 2) > MOST_DECISIONS:
            raise ValueError(f"{decisions:,} decisions are over the limit of {MOST_DECISIONS:,}.")
        return self

    @property
    def cells(self) -> list[Game]:
        return [Game(reward, delta) for delta in self.deltas for reward in self.rewards]

    def save(self, folder: Path) -> None:
        write_stored(folder / _FILE, self)


def stored_design(folder: Path) -> StudyDesign | None:
    if (folder / _FILE).exists():
        return read_stored(folder / _FILE, StudyDesign)
    taken = [name for name in _RESULTS if (folder / name).exists()]
    if taken or any(requests_folder(folder).glob("*-pair*.jsonl")):
        raise PdlabError(f"{folder} holds other results, and no {_FILE}. Choose another folder.")
    return None


def settle_design(
    stored: StudyDesign | None, wishes: Mapping[str, Any], folder: Path
) -> StudyDesign:
    """The design of this run: the stored one with the `wishes` that aren't None.

    A study may grow, but keeps its player and its seed.
    """
    given = {name: value for name, value in wishes.items() if value is not None}
    earlier = stored.model_dump() if stored else {}
    for name in ("player", "seed"):
        if name in earlier and given.get(name, earlier[name]) != earlier[name]:
            raise PdlabError(
                f"{folder} holds a study with the {name} {earlier[name]}, not {given[name]}. "
                "Give the same to resume it, or choose another folder."
            )
    return validated(StudyDesign, earlier | given, "The study")
