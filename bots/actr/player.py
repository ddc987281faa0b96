"""The players ``actr:AGENT?decay=0.5&noise=0.25``."""

from collections.abc import Callable
from functools import partial

from bots.actr import agents
from bots.actr.parameters import ModelerParameters, OutcomeParameters, PerspectiveParameters
from bots.names import PlayerName
from bots.source import PlayerSource
from pd_game.dilemma.catalogue import strategy_set
from pd_game.dilemma.game import OUTCOMES
from pd_game.errors import PdlabError, unknown
from pd_game.player import Player, Rules

AGENTS = ("self-payoff", "opponent-perspective", "modeler", "look-ahead", "multi-perspective")

MOST_REMEMBERED_ROUNDS = 50_000
"""For simulations. Each move sums over the agent's whole past, so n rounds cost n² steps."""


class AgentSource(PlayerSource):
    """A source of ACT-R agents, by which a simulation knows to check MOST_REMEMBERED_ROUNDS."""


def prepare(name: PlayerName, rules: Rules) -> PlayerSource:
    agent = name.argument.lower().replace("_", "-")
    if agent not in AGENTS:
        raise unknown("player", f"actr:{name.argument}", (f"actr:{known}" for known in AGENTS))
    create = _creator(agent, name)
    return AgentSource(name.spelled(agent), lambda seat: create(seat.seed), predicts=True)


def _creator(agent: str, name: PlayerName) -> Callable[[int], Player]:
    """A function that makes this agent from a seed, with the options in its name."""
    if agent in ("modeler", "look-ahead"):
        modeling = name.read_options(ModelerParameters)
        return partial(
            agents.Modeler if agent == "modeler" else agents.LookAhead,
            parameters=modeling,
            start=modeling.starting_memory(agents.TRANSITIONS),
        )
    if agent == "multi-perspective":
        perspectives = name.read_options(PerspectiveParameters)
        candidates = strategy_set(perspectives.candidates)
        if mixed := [candidate.name for candidate in candidates if not candidate.is_pure]:
            raise PdlabError(f"A candidate must be a pure strategy, and {mixed[0]} isn't.")
        return partial(
            agents.MultiPerspective,
            parameters=perspectives,
            start=perspectives.starting_memory([candidate.name for candidate in candidates]),
            candidates=candidates,
        )
    parameters = name.read_options(OutcomeParameters)
    return partial(
        agents.SelfPayoff if agent == "self-payoff" else agents.OpponentPerspective,
        parameters=parameters,
        start=parameters.starting_memory(OUTCOMES),
    )
