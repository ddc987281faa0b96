"""Users' own strategies, from a JSON file. The format is in docs/reference/formats.md."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from pd_game.dilemma.strategies import State, Strategy
from pd_game.errors import PdlabError
from pd_game.files.validation import read_json, validated

MOST_BYTES = 5_000_000


def _upper(value: Any) -> Any:
    if isinstance(value, dict):
        upper = {_upper(key): target for key, target in value.items()}
        if len(upper) < len(value):
            raise ValueError("an outcome is given twice.")
        return upper
    return value.strip().upper() if isinstance(value, str) else value


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Next(_Strict):
    CC: int
    CD: int
    DC: int
    DD: int


class _State(_Strict):
    action: Annotated[Literal["C", "D"] | None, BeforeValidator(_upper)] = None
    cooperate: float | str | None = Field(default=None, union_mode="left_to_right")
    next: Annotated[_Next, BeforeValidator(_upper)]

    @model_validator(mode="after")
    def _one_choice(self) -> Self:
        if (self.action is None) == (self.cooperate is None):
            raise ValueError('give either "action" (C or D) or "cooperate" (a chance or a name).')
        if isinstance(name := self.cooperate, str):
            if name.strip().upper() in ("C", "D"):
                raise ValueError(f'"{name}" belongs under "action", not "cooperate".')
            if not name.isidentifier():
                raise ValueError(f'"{name}" is neither a chance, such as 0.35, nor a name.')
        return self

    def state(self) -> State:
        chance = float(self.action == "C") if self.cooperate is None else self.cooperate
        return State(chance, (self.next.CC, self.next.CD, self.next.DC, self.next.DD))


class _Strategy(_Strict):
    description: str = ""
    states: list[_State]


class _StrategyFile(_Strict):
    format: Literal["pdlab-strategies"] = "pdlab-strategies"
    version: Literal[1]
    strategies: dict[str, _Strategy] = Field(min_length=1)


def read_strategies(path: str | Path) -> tuple[Strategy, ...]:
    """Read your own strategies from a JSON file.

    Args:
        path: The file. A bare mapping from names to strategies counts as version 1.

    Returns:
        The strategies, in the file's order.

    Example:
        >>> import json, pathlib, tempfile
        >>> state = {"action": "D", "next": {"CC": 0, "CD": 0, "DC": 0, "DD": 0}}
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     file = pathlib.Path(folder, "mine.json")
        ...     _ = file.write_text(json.dumps({"Never": {"states": [state]}}))
        ...     [strategy.name for strategy in read_strategies(file)]
        ['Never']
    """
    content = read_json(path, MOST_BYTES)
    if not (isinstance(content, dict) and content.keys() & {"format", "version"}):
        content = {"version": 1, "strategies": content}
    file = validated(_StrategyFile, content, str(path))
    if len({name.strip().lower() for name in file.strategies}) < len(file.strategies):
        raise PdlabError(f"{path}: two strategies' names differ only in letter case or spaces.")
    try:
        return tuple(
            Strategy(name.strip(), tuple(s.state() for s in entry.states), entry.description)
            for name, entry in file.strategies.items()
        )
    except PdlabError as error:
        raise PdlabError(f"{path}: {error}") from None
