"""The labels under which subjects see a game's actions."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from pd_game.dilemma.game import ACTIONS
from pd_game.errors import PdlabError
from pd_game.rules.stage import StageGame

_LONGEST = 40


def is_numeric(stage: StageGame) -> bool:
    """Whether each action is a number, such as a price."""
    return all(re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", name) for own in stage.actions for name in own)


def has_two_words(stage: StageGame) -> bool:
    """Whether a game has two actions in all, and they aren't numbers."""
    return len({name for own in stage.actions for name in own}) == 2 and not is_numeric(stage)


def labels_of(
    stage: StageGame, given: Sequence[str], of_two: tuple[str, str], language: str
) -> dict[str, str]:
    """Each action's label, from those `given` for the actions in the game's order.

    If none are given, numbers stand for themselves, two other actions get the labels `of_two`, and
    more get letters. So no name of the experimenter's, such as "punish", reaches a subject.
    """
    names = list(dict.fromkeys(name for own in stage.actions for name in own))
    if given:
        _check(given, names)
        return dict(zip(names, given, strict=True))
    if is_numeric(stage):
        return {name: name.replace(".", "," if language == "de" else ".") for name in names}
    if has_two_words(stage):
        return dict(zip(ACTIONS if set(names) == set(ACTIONS) else names, of_two, strict=True))
    return {name: _letters(place) for place, name in enumerate(names)}


def _letters(place: int) -> str:
    """A to Z, and then AA, AB and so on."""
    before, last = divmod(place, len(ascii_uppercase))
    return (_letters(before - 1) if before else "") + ascii_uppercase[last]


def _check(given: Sequence[str], names: Sequence[str]) -> None:
    if len(given) != len(names):
        raise PdlabError(
            f"action_labels has {len(given)} labels for the {len(names)} actions "
            f"{', '.join(names[:12])}. Give one for each, with semicolons between them."
        )
    if len({label.casefold() for label in given}) < len(given):
        raise PdlabError("The action_labels must differ.")
    if max(map(len, given)) > _LONGEST:
        raise PdlabError(f"Each of the action_labels can have at most {_LONGEST} characters.")
