"""An automaton for any game as a strategy file states it: by the names of actions and values."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Self, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from pd_game.errors import PdlabError, pick

OTHERWISE = "else"
MOST_STATES = 1000

_Value = TypeVar("_Value")
_Move = str | dict[str, Annotated[float, Field(ge=0, le=1)]]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class _State(_Strict):
    action: _Move | None = None
    reply: dict[str, _Move] | None = None
    next: int | dict[str, int] | None = None

    @model_validator(mode="after")
    def _one_choice(self) -> Self:
        if (self.action is None) == (self.reply is None):
            raise ValueError('give either "action" or, for a later mover, "reply".')
        return self


class StatedAutomaton(_Strict):
    """A strategy that `reads` a summary of each round. With a `role`, it is only for that one."""

    description: str = ""
    reads: str
    role: int | None = Field(default=None, ge=1)
    states: list[_State] = Field(min_length=1, max_length=MOST_STATES)

    def tables(
        self, role: int, actions: Sequence[str], values: Sequence[str], cues: Sequence[str]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The chances (states, cues, actions) and the next states (states, values) in a game.

        `role` counts from 0, `values` are the summary's, and `cues` are the earlier moves that the
        role can see. Without a reply there is one cue.
        """
        if self.role not in (None, role + 1):
            raise PdlabError(f"it is for role {self.role}")
        replies = any(state.reply for state in self.states)
        if replies and not cues:
            raise PdlabError("it has a reply, which is for a player who sees an earlier move")
        cues = cues if replies else ("",)
        chances, following = [], []
        for number, state in enumerate(self.states):
            try:
                moves = _for_each(state.reply or {OTHERWISE: state.action or ""}, cues, "reply")
                chances.append([_chances(move, actions) for move in moves])
                following.append(self._following(number, values))
            except PdlabError as error:
                raise PdlabError(f"state {number}: {str(error).removesuffix('.')}") from None
        return np.array(chances), np.array(following)

    def _following(self, number: int, values: Sequence[str]) -> list[int]:
        """The state after each value. Without `next` the automaton stays where it is."""
        given = self.states[number].next
        if not isinstance(given, dict):
            given = {OTHERWISE: number if given is None else given}
        for target in given.values():
            if not 0 <= target < len(self.states):
                last = len(self.states) - 1
                raise PdlabError(f"it leads to state {target}, but the states are 0 to {last}")
        return _for_each(given, values, "next state")


def _for_each(given: Mapping[str, _Value], values: Sequence[str], what: str) -> list[_Value]:
    """What `given` has for each of the `values`, with its "else" for those that it doesn't name."""
    named = {_one_of("value", key, [*values, OTHERWISE]): one for key, one in given.items()}
    if len(named) < len(given):
        raise PdlabError(f"a value has more than one {what}")
    for value in values:
        if value not in named and OTHERWISE not in named:
            raise PdlabError(f'there is no {what} for "{value}", and none for "{OTHERWISE}"')
    return [named[value if value in named else OTHERWISE] for value in values]


def _chances(move: _Move, actions: Sequence[str]) -> np.ndarray:
    """The chance of each action, from an action's name or from the chances of some."""
    chances = np.zeros(len(actions))
    for name, chance in ({move: 1.0} if isinstance(move, str) else move).items():
        chances[actions.index(_one_of("action", name, actions))] += chance
    if abs(chances.sum() - 1) > 0.011:  # Three times 0.33 will do.
        raise PdlabError(f"the chances sum to {chances.sum():g}; expected 1")
    return np.asarray(chances / chances.sum())


def _one_of(what: str, text: str, names: Sequence[str]) -> str:
    return text if text in names else pick(what, text.replace(", ", ","), names)
