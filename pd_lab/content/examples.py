"""Rounds that the instructions work through, and those that the quiz asks about.

They are spread over the range of actions, so that they point to none of them.
"""

from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

from pd_game.rules.stage import Profile, StageGame
from pd_lab.content.wording import Wording

Order = tuple[str, ...]
"""The first role's actions, in the order in which a subject sees them."""

# Where in the list of actions the subject's own lies, and then the others' in turn.
_IN_INSTRUCTIONS = ((0.2, 0.55, 0.7), (0.45, 0.45, 0.7), (0.75, 0.2, 0.55))
_IN_QUIZ = ((0.4, 0.4), (0.35, 0.9, 0.6), (0.8, 0.1, 0.4))


class Example(NamedTuple):
    """A round's actions, seen from one role."""

    role: int
    profile: Profile


def order_of(stage: StageGame, order: Order, role: int) -> Order:
    """A role's actions, reversed if the first role's are."""
    return stage.actions[role][:: 1 if order == stage.actions[0] else -1]


def worked_examples(stage: StageGame, order: Order) -> list[Example]:
    """The examples of the instructions."""
    return list(dict.fromkeys(_examples(stage, order, _IN_INSTRUCTIONS)))


def quiz_examples(stage: StageGame, order: Order) -> list[Example]:
    """Three rounds for the quiz. In the first, all choose alike."""
    return _examples(stage, order, _IN_QUIZ)


def _examples(stage: StageGame, order: Order, spreads: Sequence[Sequence[float]]) -> list[Example]:
    examples = []
    for number, (own, *others) in enumerate(spreads):
        role = 0 if stage.is_symmetric else number % stage.players
        in_turn, profile = cycle(others), []
        for each in range(stage.players):
            actions = order_of(stage, order, each)
            profile.append(actions[int((own if each == role else next(in_turn)) * len(actions))])
        examples.append(Example(role, tuple(profile)))
    return examples


def in_words(say: Wording, key: str, example: Example) -> str:
    """The text of this key, with an example's actions and points as its values."""
    stage, role = say.design.stage, example.role
    labels = [say.design.label(action) for action in example.profile]
    points = [say.points(value) for value in stage.points(example.profile)]

    def of_others(values: list[str]) -> str:
        if stage.players > 2 and not stage.is_symmetric:
            values = [say("of_role", value=v, role=n) for n, v in enumerate(values, 1)]
        return say.listed(values[:role] + values[role + 1 :])

    text = say(
        key,
        own=labels[role],
        other=of_others(labels),
        points=points[role],
        other_points=of_others(points),
    )
    return text if stage.is_symmetric else f"{say('example_role', role=role + 1)} {text}"
