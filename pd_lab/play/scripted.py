"""How scripted subjects choose and answer the steps, in `otree test` and in a rehearsal."""

import random
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from pd_game.automata.automaton import Automaton, built_in
from pd_game.automata.named import is_of_c_and_d, stand_in_for
from pd_game.dilemma.game import DEFECT, Game
from pd_game.errors import PdlabError
from pd_game.games.theory import theory_of
from pd_game.rules.rounds import Observation
from pd_game.rules.stage import Profile, RepeatedGame
from pd_lab.config.part import Part
from pd_lab.content.questions import Question, field_name, read_answers
from pd_lab.design.design import Design


def scripted_strategy(design: Design, subject: int) -> str:
    """The strategy that the scripted subject of this number follows. Three are used in turn."""
    names = _strategies(design.rules.game)
    return names[(subject - 1) % len(names)]


def scripted_action(design: Design, name: str, shown: Mapping[str, Any], draw: float) -> str:
    """What a strategy makes of the history and the earlier moves on a screen."""
    role = shown.get("role", 1) - 1
    automaton, state = _automaton(name, design.rules.game, role), 0
    for row in shown["history"]:
        others = tuple(design.actions[label] for label in listed(row["other"]))
        state = _step(automaton, state, design.actions[row["own"]], others)
    earlier = [design.actions[label] for label in shown.get("moves", ())]
    return automaton.choose(state, earlier, draw)


def listed(shown: Any) -> list[Any]:
    """What a line of the history has of the others, which in a game of two is no list."""
    return shown if isinstance(shown, list) else [shown]


@cache
def _strategies(game: RepeatedGame) -> tuple[str, ...]:
    if isinstance(game, Game):
        return "TFT", "AllD", "Grim"
    stage = game.stage
    try:
        built_in("TFT", stage)
    except PdlabError:
        shared = [name for name in stage.actions[0] if all(name in ids for ids in stage.ids)]
        return "Random", "Repeat", *(f"always:{name}" for name in shared[:1])
    worst = theory_of(stage).worst
    assert worst is not None
    is_all_d = is_of_c_and_d(stage) and worst[0] == DEFECT
    return "TFT", "AllD" if is_all_d else f"always:{worst[0]}", "Grim"


_automaton = cache(stand_in_for)


@lru_cache(maxsize=4096)
def _step(automaton: Automaton, state: int, own: str, others: Profile) -> int:
    return automaton.step(state, Observation(own, own, others, 0))


def scripted_form(part: Part, shown: Mapping[str, Any], chance: random.Random) -> dict[str, Any]:
    """The message that answers the form on a screen."""
    form = shown["form"]
    questions = [Question(**question) for question in form["questions"]]
    typed = part.step(form["step"]).scripted(questions, form["attempt"], chance)
    return {"type": "answer", "form": form["id"], "id": str(chance.random()), "answers": typed}


def scripted_click_answers(
    part: Part, shown: Mapping[str, Any], chance: random.Random
) -> dict[str, Any]:
    """The answers that go with a choice, or with leaving a result, by their fields' names."""
    values: dict[str, Any] = {}
    for asked in shown.get("asked_with_click", ()):
        questions = [Question(**question) for question in asked["questions"]]
        typed = part.step(asked["step"]).scripted(questions, 0, chance)
        answers, _ = read_answers(questions, typed, part.say)
        values |= {field_name(asked["step"], name): value for name, value in answers.items()}
    return values
