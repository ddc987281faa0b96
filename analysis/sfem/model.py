"""What is estimated: the strategies, and which parameter governs each of their states."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from pd_game.dilemma.catalogue import FAMILIES, STRATEGIES
from pd_game.dilemma.strategies import State, Strategy
from pd_game.errors import PdlabError, check_range, pick

TREMBLE = "tremble"
TREMBLES = ("global", "strategy", "state")
HISTORIES = ("played", "prescribed")
MOST_STRATEGIES = 200
MOST_PARAMETERS = 1000

_RESERVED = (TREMBLE, "sigma", "gamma", "shares", "probabilities")


@dataclass(frozen=True)
class Chance:
    """A tremble, which is the chance of an error, or a mixed state's chance of C."""

    name: str
    is_tremble: bool


@dataclass(frozen=True)
class Automata:
    """All strategies as arrays. Their states are numbered on from one strategy to the next."""

    first: np.ndarray
    """(strategies,) The state that opens a supergame."""
    next: np.ndarray
    """(states, 4) The state after CC, CD, DC and DD."""
    cooperate: np.ndarray
    """(states,) The given chance of C, before any tremble; NaN where it is estimated."""
    parameter: np.ndarray
    """(states,) The state's parameter; -1 for a mixed state with a given chance."""
    slot: np.ndarray
    """(states,) The place of that parameter among those of the state's strategy."""
    slots: np.ndarray
    """(strategies, slots) The parameter in each place; -1 where a strategy has fewer."""

    def chance_of_c(self, chances: np.ndarray) -> np.ndarray:
        """(states,) The chance of C, trembles included, given each parameter's value."""
        own = np.append(chances, 0)[self.parameter]  # The parameter -1 picks the appended 0.
        with_tremble = np.abs(self.cooperate - own)  # 1 − ε in a state of C, and ε in one of D.
        return np.where(np.isnan(self.cooperate), own, with_tremble)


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
        number = {parameter: n for n, parameter in enumerate(self.parameters)}
        first, following, parameter, slot, slots = [], [], [], [], []
        cooperate: list[float] = []
        for strategy in self.strategies:
            start = len(cooperate)
            used = [number[p] if p else -1 for p in self._of_states(strategy)]
            own_slots = sorted(set(used) - {-1})
            first.append(start)
            slots.append(own_slots)
            for state, governs in zip(strategy.states, used, strict=True):
                following.append([start + target for target in self._next(state)])
                cooperate.append(np.nan if isinstance(state.cooperate, str) else state.cooperate)
                parameter.append(governs)
                slot.append(own_slots.index(governs) if governs >= 0 else -1)
        width = max(1, *map(len, slots))
        return Automata(
            first=np.array(first),
            next=np.array(following),
            cooperate=np.array(cooperate, float),
            parameter=np.array(parameter),
            slot=np.array(slot),
            slots=np.array([own + [-1] * (width - len(own)) for own in slots]),
        )

    def _of_states(self, strategy: Strategy) -> list[Chance | None]:
        """The parameter of each state; None for one whose chance of C is given."""

        def of(number: int, state: State) -> Chance | None:
            if isinstance(state.cooperate, str):
                return Chance(f"{strategy.name}.{state.cooperate}", is_tremble=False)
            names = {
                "global": TREMBLE,
                "strategy": f"{strategy.name}.{TREMBLE}",
                "state": f"{strategy.name}.{TREMBLE}{number}",
            }
            return Chance(names[self.trembles], is_tremble=True) if state.action else None

        return [of(number, state) for number, state in enumerate(strategy.states)]

    def _next(self, state: State) -> tuple[int, ...]:
        """A state's transitions. With prescribed histories, the own action played is ignored."""
        if self.history == "played" or state.action is None:
            return state.next
        after_cc, after_cd, after_dc, after_dd = state.next
        if state.action == "C":
            return after_cc, after_cd, after_cc, after_cd
        return after_dc, after_dd, after_dc, after_dd


def make_model(
    strategies: tuple[Strategy, ...],
    trembles: str = "global",
    history: str = "played",
    fixed: Mapping[str, float] | None = None,
) -> Model:
    """The model with users' settings checked."""
    model = Model(
        strategies,
        pick("kind of trembles", trembles, TREMBLES),
        pick("history", history, HISTORIES),
    )
    check_range("The number of strategies", len(strategies), 1, MOST_STRATEGIES)
    check_range("The number of parameters", len(model.parameters), 0, MOST_PARAMETERS)
    labels = [*_RESERVED, *(p.name for p in model.parameters if p.name != TREMBLE), *model.names]
    for name in labels:
        if labels.count(name) > 1:
            raise PdlabError(f'"{name}" is also the name of another estimate. Rename it.')
    given = _given(model, fixed or {})
    chances = {p.name for p in model.parameters if not p.is_tremble}
    return replace(
        model,
        strategies=tuple(_with_chances(strategy, given) for strategy in strategies),
        fixed={name: value for name, value in given.items() if name not in chances},
    )


def _given(model: Model, fixed: Mapping[str, float]) -> dict[str, float]:
    """The user's fixed values under their proper names, checked. σ becomes a tremble."""
    most = dict.fromkeys(model.names, 1.0)
    most |= {p.name: 0.5 if p.is_tremble else 1.0 for p in model.parameters}
    given = {}
    for key, value in fixed.items():
        name = pick("parameter", key, [*most, "sigma"] if TREMBLE in most else most)
        if name == "sigma":
            check_range(name, value, 0.5, 1)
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
