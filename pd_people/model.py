"""What fitting, scoring and simulating need of a model of people.

A model has parameters, and gives the chance of C at each choice from what the subject had seen.
It handles many subjects at once. To write your own, see `pd_people.person.Person`.
"""

import importlib
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from pd_game.errors import PdlabError
from pd_people.rounds import Rounds

Floats = NDArray[np.float64]

LEAST_CHANCE = 1e-6
"""No choice is scored as less likely than this, so that one surprise can't make a loss infinite."""


@dataclass(frozen=True)
class Parameter:
    """A number that is fitted.

    Args:
        start: Where the search begins.
        low: The least value allowed.
        high: The greatest value allowed.
        spread: The standard deviation of a normal prior around `start`. The default is too wide
            to matter, unless the data say nothing about the parameter.
    """

    start: float
    low: float = -math.inf
    high: float = math.inf
    spread: float = 100.0

    def __post_init__(self) -> None:
        if not (self.low <= self.start <= self.high and self.low < self.high and self.spread > 0):
            raise PdlabError(f"{self} needs low <= start <= high, low < high and spread > 0.")

    @classmethod
    def chance(cls, start: float) -> Self:
        """A probability, which stays just inside 0 and 1."""
        return cls(start, LEAST_CHANCE, 1 - LEAST_CHANCE)


class Minds(Protocol):
    """Some subjects under a model: their parameters, and what they remember of the rounds so far.

    `PeopleModel.minds` makes one. Fitting calls `follow` with all the data at once. In play, each
    round has a call of `chances` before the choices, and one of `follow` after them.
    """

    def follow(self, rounds: Rounds) -> Floats:
        """Go through the rounds, and return the chance of C as it was before each choice."""

    def chances(self, rounds: Rounds) -> Floats:
        """The chance of C in the next round of some subjects, who learn nothing yet."""


class PeopleModel(Protocol):
    """A model of people.

    `shares` names the parameters, if any, that are weights and are reported with a sum of 1.
    `uses_game` is false if the chances don't depend on δ or the payoffs.
    """

    @property
    def name(self) -> str: ...
    @property
    def parameters(self) -> Mapping[str, Parameter]: ...
    @property
    def shares(self) -> Sequence[str]: ...
    @property
    def uses_game(self) -> bool: ...

    def minds(self, values: Floats) -> Minds:
        """Subjects who have seen nothing yet. `values` is (subjects, parameters)."""


@dataclass(frozen=True, eq=False)
class CompiledModel:
    """A built-in model, which is one compiled function. `models/irl_sg.py` is a short example.

    Attributes:
        name: What users call it.
        parameters: The numbers to fit, by name.
        memory: The fields that each subject remembers from round to round. They start as zeros.
        follow: The function, called as `follow(values, memories, rounds, *constants)`. `values`
            has a record for each subject with a field for each parameter, and `memories` one with
            the fields of `memory`. It returns the chance of C for each of `rounds`.
        constants: Further arguments of `follow`, which aren't fitted.
        vector: This many of the first parameters reach `follow` as one array, in the field
            `vector`. So one function can serve any number of them, such as strategies' shares.
        shares: As in `PeopleModel`.
        uses_game: As in `PeopleModel`.
    """

    name: str
    parameters: Mapping[str, Parameter]
    memory: np.dtype
    follow: Callable[..., Floats]
    constants: tuple[Any, ...] = ()
    vector: int = 0
    shares: Sequence[str] = ()
    uses_game: bool = True
    _record: np.dtype = field(init=False)

    def __post_init__(self) -> None:
        fields: list[Any] = [("vector", float, (self.vector,))] if self.vector else []
        fields += [(name, float) for name in list(self.parameters)[self.vector :]]
        object.__setattr__(self, "_record", np.dtype(fields))

    def __getstate__(self) -> dict[str, Any]:
        # A worker process gets the function's name, and so finds its compiled code on disk.
        return vars(self) | {"follow": (self.follow.__module__, self.follow.__name__)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        module, name = state["follow"]
        vars(self).update(state, follow=getattr(importlib.import_module(module), name))

    def minds(self, values: Floats) -> Minds:
        # Each subject's row of numbers is read as one record, with a name for each parameter.
        records = np.ascontiguousarray(values, float).view(self._record).ravel()
        return _CompiledMinds(self, records.copy(), np.zeros(len(records), self.memory))


@dataclass(eq=False)
class _CompiledMinds:
    model: CompiledModel
    values: NDArray[np.void]
    memories: NDArray[np.void]

    def follow(self, rounds: Rounds) -> Floats:
        return self.model.follow(self.values, self.memories, rounds, *self.model.constants)

    def chances(self, rounds: Rounds) -> Floats:
        # `follow` changes the memories, so it gets a copy of these subjects', numbered anew.
        subjects, renumbered = rounds["subject"], _rows(rounds, np.arange(len(rounds)))
        renumbered["subject"] = np.arange(len(rounds))
        values, memories = _rows(self.values, subjects), _rows(self.memories, subjects)
        return self.model.follow(values, memories, renumbered, *self.model.constants)


def _rows(records: NDArray[np.void], places: NDArray[np.integer]) -> NDArray[np.void]:
    """A copy of some records. Bytes are copied much faster than records with fields."""
    raw = np.ascontiguousarray(records).view(np.dtype((np.void, records.dtype.itemsize)))
    return raw.take(places).view(records.dtype)


@dataclass(frozen=True, eq=False)
class Restricted:
    """A model in which some parameters are `fixed` at given values, and so aren't fitted."""

    name: str
    whole: PeopleModel
    fixed: Mapping[str, float]

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        return {key: one for key, one in self.whole.parameters.items() if key not in self.fixed}

    @property
    def shares(self) -> Sequence[str]:
        return self.whole.shares

    @property
    def uses_game(self) -> bool:
        return self.whole.uses_game

    def minds(self, values: Floats) -> Minds:
        names = list(self.whole.parameters)
        whole = np.tile([self.fixed.get(name, 0.0) for name in names], (len(values), 1))
        whole[:, [name not in self.fixed for name in names]] = values
        return self.whole.minds(whole)


def predict_rounds(model: PeopleModel, values: Floats, rounds: Rounds) -> Floats:
    """The chance of C at each round. `values` is (parameters,) or (subjects, parameters)."""
    subjects = int(rounds["subject"].max(initial=0)) + 1
    if values.ndim == 1:
        values = np.tile(values, (subjects, 1))
    return model.minds(values).follow(rounds)
