"""Users' own strategies, from a JSON file. The format is in docs/reference/formats.md."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from pd_game.dilemma.game import ACTIONS, OUTCOMES
from pd_game.dilemma.strategies import State, Strategy
from pd_game.errors import PdlabError, pick
from pd_game.files.validation import read_json, validated
from pd_game.stated_automaton import StatedAutomaton

MOST_BYTES = 5_000_000

# What each summary of a round is after CC, CD, DC and DD.
_SUMMARIES = {
    "partner": tuple(other for _, other in map(tuple, OUTCOMES)),
    "own": tuple(own for own, _ in map(tuple, OUTCOMES)),
    "outcome": tuple(map(",".join, OUTCOMES)),
    "cooperators": ("1", "0", "1", "0"),
    "best_profile": ("kept", "left", "left", "left"),
}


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
    version: Literal[1, 2]
    strategies: dict[str, Any] = Field(min_length=1)


class _Strategies(_Strict):
    strategies: dict[str, _Strategy]


class _Automata(_Strict):
    strategies: dict[str, StatedAutomaton]


def read_strategies(path: str | Path) -> tuple[Strategy, ...]:
    """Read your own strategies for the dilemma from a JSON file.

    Args:
        path: The file. It may be a bare mapping from names to strategies.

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
    return tuple(for_dilemma(name, entry) for name, entry in read_entries(path).items())


def read_entries(path: str | Path) -> dict[str, Strategy | StatedAutomaton]:
    """A file's strategies by name. Those that say what they read are automata for any game."""
    content = read_json(path, MOST_BYTES)
    if not (isinstance(content, dict) and content.keys() & {"format", "version"}):
        content = {"version": 2, "strategies": content}
    entries = validated(_StrategyFile, content, str(path)).strategies
    if len({name.strip().lower() for name in entries}) < len(entries):
        raise PdlabError(f"{path}: two strategies' names differ only in letter case or spaces.")
    general = {n: one for n, one in entries.items() if isinstance(one, dict) and "reads" in one}
    usual = {name: one for name, one in entries.items() if name not in general}
    found: dict[str, Strategy | StatedAutomaton] = {}
    found |= validated(_Automata, {"strategies": general}, str(path)).strategies
    for name, entry in validated(_Strategies, {"strategies": usual}, str(path)).strategies.items():
        try:
            states = tuple(state.state() for state in entry.states)
            found[name] = Strategy(name.strip(), states, entry.description)
        except PdlabError as error:
            raise PdlabError(f"{path}: {error}") from None
    return {name.strip(): found[name] for name in entries}


def for_dilemma(name: str, entry: Strategy | StatedAutomaton) -> Strategy:
    """An entry of a file as a strategy of the dilemma with simultaneous moves."""
    if isinstance(entry, Strategy):
        return entry
    try:
        values = _SUMMARIES[pick("summary", entry.reads, _SUMMARIES)]
        chances, following = entry.tables(0, ACTIONS, values, ())
    except PdlabError as error:
        reason = str(error).removesuffix(".")
        raise PdlabError(f"{name} has no meaning in the dilemma: {reason}.") from None
    states = zip(chances[:, 0, 0].tolist(), following.tolist(), strict=True)
    return Strategy(name, tuple(State(c, tuple(after)) for c, after in states), entry.description)
