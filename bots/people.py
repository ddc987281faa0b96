"""The players ``person:MODEL`` and ``person:FILE``, who choose as a model of people predicts."""

import random
from pathlib import Path

import numpy as np

from bots.names import PlayerName
from bots.source import PlayerSource
from pd_game.dilemma.game import OUTCOMES, Action
from pd_game.errors import PdlabError
from pd_game.player import Player, Rules
from pd_people.catalogue import MODELS, code_file, is_code
from pd_people.fits import People, load_people

_ALONE = np.array([0])
"""A model plays many subjects at once. A player is the only subject in a crowd of one."""


class SimulatedPerson(Player):
    """Chooses C with the model's chance, and remembers from one supergame to the next."""

    def __init__(self, people: People, seed: int = 0) -> None:
        super().__init__(seed)
        self._crowd = people.crowd(1)
        self._random = random.Random(seed)
        self._has_chosen = False

    def begin(self, rules: Rules) -> None:
        self._crowd.begin(_ALONE, rules)

    def choose(self) -> Action:
        self._has_chosen = True
        return "C" if self._random.random() < self._crowd.chances(_ALONE)[0] else "D"

    def observe(self, intended: Action, action: Action, partner_action: Action) -> None:
        outcome = OUTCOMES.index(action + partner_action)
        self._crowd.observe(_ALONE, intended == "C", outcome, own=self._has_chosen)
        self._has_chosen = False


def people_source(people: People, rules: Rules, name: str = "") -> PlayerSource:
    """Players who follow `people`. A spare one plays now, so that none waits on the compiler."""
    trial = SimulatedPerson(people)
    trial.begin(rules)
    action = trial.choose()
    trial.observe(action, action, "C")
    return PlayerSource(
        name or f"person:{people.name}", lambda seat: SimulatedPerson(people, seat.seed)
    )


def prepare(name: PlayerName, rules: Rules) -> PlayerSource:
    if not name.argument:
        raise PdlabError(f"Name a saved fit after person:, or a model: {', '.join(MODELS)}.")
    query = name.text.partition("?")[2]
    people = load_people(f"{name.argument}?{query}")
    is_file = name.path.suffix.lower() in (".json", ".py")
    spelled = name.argument if is_file else name.argument.lower().replace("_", "-")
    return people_source(people, rules, name.spelled(spelled))


def files(name: PlayerName) -> list[Path]:
    """The files that a name may stand for. A saved fit of a user's model also has its code."""
    found = [code_file(name.argument) if is_code(name.argument) else name.path]
    if "code" in name.options:
        found.append(Path(name.options["code"]).expanduser())
    return found
