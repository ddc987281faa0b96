"""What is estimated: the strategies, and which parameter governs each of their states."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, TypeVar

import numpy as np

from analysis.sfem.models.counts import Automata, Histories
from analysis.units import Roster
from pd_game.dilemma.catalogue import FAMILIES, STRATEGIES
from pd_game.dilemma.game import COOPERATE
from pd_game.dilemma.strategies import State, Strategy
from pd_game.errors import PdlabError, check_range, pick

TREMBLE = "tremble"
TREMBLES = ("global", "strategy", "state")
HISTORIES = ("played", "prescribed")
MOST_STRATEGIES = 200
MOST_PARAMETERS = 1000

_Model = TypeVar("_Model", bound="Model")
_RESERVED = (TREMBLE, "sigma", "gamma", "shares", "probabilities")


@dataclass(frozen=True)
class Chance:
    """A tremble, which is the chance of an error, or a mixed state's chance of C."""

    name: str
    is_tremble: bool


@dataclass(frozen=True)
class Model:
    """The candidate strategies, and how their trembles and histories are treated."""

    strategies: tuple[Strategy, ...]
    trembles: str = "global"
    history: str = "played"
    fixed: Mapping[str, float] = field(default_factory=dict)
    """Shares and trembles that are given. A given chance of C is part of its strategy."""

    @property
    def names(self) -> list[str]:
        return [strategy.name for strategy in self.strategies]

    @property
    def actions(self) -> int:
        """The number of actions, k."""
        return 2

    @property
    def most_tremble(self) -> float:
        """The tremble at which all actions are equally likely."""
        return 1 - 1 / self.actions

    @property
    def fixable(self) -> dict[str, float]:
        """The greatest value of each share and parameter, and of sigma if there is one."""
        most = dict.fromkeys(self.names, 1.0)
        most |= {p.name: self.most_tremble if p.is_tremble else 1.0 for p in self.parameters}
        return most | ({"sigma": 1.0} if TREMBLE in most else {})

    @cached_property
    def families(self) -> dict[str, tuple[str, ...]]:
        """The members of each family or category that has two or more among the strategies."""
        found = {}
        for family, members in FAMILIES.items():
            present = tuple(name for name in members if name in self.names)
            if len(present) > 1 and family not in self.names:
                found[family] = present
        if not STRATEGIES.keys() >= set(self.names):
            found.pop("cooperative", None)  # Of other strategies we can't say who cooperates.
        return found

    @cached_property
    def parameters(self) -> tuple[Chance, ...]:
        """The trembles and the chances of C that are estimated, each once."""
        found = (p for strategy in self.strategies for p in self._of_states(strategy))
        return tuple(dict.fromkeys(p for p in found if p))

    @cached_property
    def automata(self) -> Automata:
        """The strategies as arrays."""
        first, following = [], []
        cooperate: list[float] = []
        for strategy in self.strategies:
            first.append(start := len(cooperate))
            for state in strategy.states:
                following.append([start + target for target in self._next(state)])
                cooperate.append(np.nan if isinstance(state.cooperate, str) else state.cooperate)
        arrays = np.array(first), np.array(following), np.array(cooperate, float)
        return Automata(*arrays, *self._slots())

    def histories(self, roster: Roster, rows: np.ndarray) -> Histories:
        """Some whole supergames of a decision table, in which no choice is scored yet."""
        opens = roster.table["round"].to_numpy()[rows] == 1
        outcomes, defects = roster.dilemma_moves
        return Histories(opens, outcomes[rows], defects[rows], np.full(len(rows), -1, np.int32))

    def is_like(self, other: "Model") -> bool:
        """Whether both have the same shares and parameters, so that groups can be compared."""
        own, theirs = ((m.names, m.parameters, m.actions, m.fixed) for m in (self, other))
        return own == theirs and np.array_equal(self.automata.slots, other.automata.slots)

    def with_given(self, chances: Mapping[str, float]) -> Self:
        """The model with the given `chances` of C written into its strategies' states."""
        return replace(self, strategies=tuple(_with_chances(s, chances) for s in self.strategies))

    def _slots(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The arrays `parameter`, `slot` and `slots` of the automata."""
        number = {parameter: n for n, parameter in enumerate(self.parameters)}
        parameter, slot, slots = [], [], []
        for strategy in self.strategies:
            used = [number[p] if p else -1 for p in self._of_states(strategy)]
            slots.append(own := sorted(set(used) - {-1}))
            parameter += used
            slot += [own.index(governs) if governs >= 0 else -1 for governs in used]
        width = max(1, *map(len, slots))
        padded = [own + [-1] * (width - len(own)) for own in slots]
        return np.array(parameter), np.array(slot), np.array(padded)

    def _tremble(self, strategy: str, state: int) -> Chance:
        """The tremble that governs a state of a strategy."""
        names = {
            "global": TREMBLE,
            "strategy": f"{strategy}.{TREMBLE}",
            "state": f"{strategy}.{TREMBLE}{state}",
        }
        return Chance(names[self.trembles], is_tremble=True)

    def _of_states(self, strategy: Strategy) -> list[Chance | None]:
        """The parameter of each state; None for one whose chance of C is given."""

        def of(number: int, state: State) -> Chance | None:
            if isinstance(state.cooperate, str):
                return Chance(f"{strategy.name}.{state.cooperate}", is_tremble=False)
            return self._tremble(strategy.name, number) if state.action else None

        return [of(number, state) for number, state in enumerate(strategy.states)]

    def _next(self, state: State) -> tuple[int, ...]:
        """A state's transitions. With prescribed histories, the own action played is ignored."""
        if self.history == "played" or state.action is None:
            return state.next
        after_cc, after_cd, after_dc, after_dd = state.next
        if state.action == COOPERATE:
            return after_cc, after_cd, after_cc, after_cd
        return after_dc, after_dd, after_dc, after_dd


def make_model(
    strategies: tuple[Strategy, ...],
    trembles: str = "global",
    history: str = "played",
    fixed: Mapping[str, float] | None = None,
) -> Model:
    """The model of the dilemma's strategies, with users' settings checked."""
    return checked_model(Model(strategies), trembles, history, fixed)


def checked_model(
    model: _Model, trembles: str, history: str, fixed: Mapping[str, float] | None = None
) -> _Model:
    """The model's strategies with these settings, checked."""
    model = replace(
        model,
        trembles=pick("kind of trembles", trembles, TREMBLES),
        history=pick("history", history, HISTORIES),
    )
    check_range("The number of strategies", len(model.strategies), 1, MOST_STRATEGIES)
    check_range("The number of parameters", len(model.parameters), 0, MOST_PARAMETERS)
    labels = [*_RESERVED, *(p.name for p in model.parameters if p.name != TREMBLE), *model.names]
    for name in labels:
        if labels.count(name) > 1:
            raise PdlabError(f'"{name}" is also the name of another estimate. Rename it.')
    given = _given(model, fixed or {})
    chances = {p.name for p in model.parameters if not p.is_tremble}
    return replace(
        model.with_given(given),
        fixed={name: value for name, value in given.items() if name not in chances},
    )


def _given(model: Model, fixed: Mapping[str, float]) -> dict[str, float]:
    """The user's fixed values under their proper names, checked. σ becomes a tremble."""
    most, given = model.fixable, {}
    for key, value in fixed.items():
        name = pick("parameter", key, most)
        if name == "sigma":
            check_range(name, value, 1 - model.most_tremble, 1)
            name, value = TREMBLE, 1 - value
        else:
            check_range(name, value, 0, most[name])
        if name in given:
            raise PdlabError(f"{name} is fixed twice.")
        given[name] = float(value)
    shares = [given[name] for name in model.names if name in given]
    if sum(shares) > 1 + 1e-9 or (len(shares) == len(model.names) and sum(shares) < 1 - 1e-9):
        raise PdlabError(f"The fixed shares sum to {sum(shares):g}, but all must sum to 1.")
    return given


def _with_chances(strategy: Strategy, given: Mapping[str, float]) -> Strategy:
    """The strategy with the `given` chances of C written into its states."""
    states = tuple(
        replace(state, cooperate=given.get(f"{strategy.name}.{state.cooperate}", state.cooperate))
        for state in strategy.states
    )
    return replace(strategy, states=states)
