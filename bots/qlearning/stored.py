"""What policy files and sweeps store alike."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, model_validator

from bots.qlearning.settings import Cell
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError
from pd_game.files.validation import check_version, read_json, validated

MOST_BYTES = 20_000_000


class StoredCell(BaseModel, extra="forbid", allow_inf_nan=False):
    """A `Cell` as the flat fields that a file holds."""

    delta: float
    reward: float
    sucker: float
    temptation: float
    punishment: float
    memory: int
    alpha: float
    nu: float
    beta: float

    @model_validator(mode="after")
    def _can_be_trained(self) -> Self:
        Cell.of(self.cell().game, self.memory, self.alpha, beta=self.beta)
        return self

    def cell(self) -> Cell:
        game = Game(self.reward, self.delta, self.sucker, self.temptation, self.punishment)
        return Cell(game, self.memory, self.alpha, self.nu, self.beta)


def read_stored(models: Sequence[type[BaseModel]], path: str | Path, form: str) -> Any:
    """A JSON file of the format `form`, as the model of its version. The first is version 1's."""
    content = read_json(path, MOST_BYTES)
    if not isinstance(content, dict) or content.get("format") != form:
        raise PdlabError(f'{path} is another kind of file: it lacks "format": "{form}".')
    check_version(content, len(models), path)
    model = next((m for n, m in enumerate(models, 1) if content.get("version") == n), models[0])
    return validated(model, content, str(path))
