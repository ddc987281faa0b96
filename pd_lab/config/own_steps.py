"""Steps from a lab's own Python files, which the key `steps` names.

Mistakes that can be seen beforehand are refused when the session config is read. A later fault
must not stop a lab session: it is logged and shown in the monitor, and the step is passed over
where it failed.
"""

import json
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from pathlib import Path
from typing import Any, get_args

from pd_game.errors import PdlabError, unknown
from pd_game.files.user_files import explain, find_classes, read_code
from pd_game.table import COLUMNS
from pd_lab.config.texts import shipped
from pd_lab.content.questions_file import check_quiz_item
from pd_lab.design.design import Design
from pd_lab.step import Moment, Outcome, Step, Turn, is_shipped
from pd_lab.steps import STEPS

_HOOKS = (
    *("asks", "title", "content", "questions", "accept", "seconds", "aside", "controller"),
    *("wants_message", "round_points", "columns", "instructions", "quiz", "consent", "farewell"),
    *("for_script", "observe", "money", "subject_columns"),
)
# A step that is answered by a click shares the click's message, and the view, with these keys.
_KEYS_OF_A_CLICK = ("type", "choice", "supergame", "round")
_KEYS_OF_THE_VIEW = ("page", "phase", "history", "points", "match", "draw", "total", "seconds")
_MOST_CHARACTERS_WITH_A_CLICK = 500

_log = logging.getLogger("pdlab")


def step_types(files: str, folder: Path = Path()) -> list[type[Step]]:
    """pdlab's steps and those in the lab's files, in the order in which they run."""
    own = [kind for file in _names(files) for kind in _load(folder / file)]
    for number, kind in enumerate(own):
        _check_names(kind, own[:number])
        _check_moment(kind)
    return _among_ours(own)


def try_out(steps: Iterable[Step]) -> None:
    """Refuse a lab's step whose words can't be made, before any subject is to read them."""
    for step in steps:
        if is_shipped(step):
            continue
        try:
            list(step.consent())
            list(step.instructions())
            for item in step.quiz():
                check_quiz_item(item)
        except Exception as error:
            raise PdlabError(f"The step {step.name} failed. {explain(error)}") from error
        if type(step).money is not Step.money and f"pay_{step.name}" not in step.say.texts:
            raise PdlabError(
                f"The step {step.name} pays money, so it needs a text pay_{step.name}."
            )


def describe_own_steps(designs: Iterable[Design], folder: Path) -> dict[str, dict[str, str]]:
    """For each of the lab's files, the moment of each step in it."""
    files = {file for design in designs for file in _names(design.steps)}
    return {file: {kind.name: kind.moment for kind in _load(folder / file)} for file in files}


def stored_step_types(
    files: str, described: Mapping[str, Mapping[str, str]], folder: Path, faults: list[str]
) -> list[type[Step]]:
    """The steps of a lab session that exists already. What goes wrong is added to `faults`.

    A step that can't be loaded any more asks nothing, but its stored answers are still exported.
    """
    own = []
    for file in _names(files):
        try:
            found = {kind.name: kind for kind in _load(folder / file)}
        except PdlabError as error:
            found = {}
            _note(faults, str(error))
        for name, moment in described[file].items():
            if name in found and found[name].moment == moment:
                own.append(_guarded(found[name], faults))
            else:
                _note(faults, f"The step {name} is passed over until {file} is as it was.")
                own.append(type(name, (_Missing,), {"name": name, "moment": moment}))
    return _among_ours(own)


class _Missing(Step):
    def asks(self, turn: Turn) -> bool:
        return False


def _among_ours(own: list[type[Step]]) -> list[type[Step]]:
    """All steps in the order in which they run.

    A lab's steps come after ours, but before our last, which leads on to other apps.
    """
    return [*STEPS[:-1], *own, STEPS[-1]]


def _names(files: str) -> list[str]:
    return [name.strip(' "') for name in re.split(r"[;,\n]", files) if name.strip()]


def _load(path: Path) -> list[type[Step]]:
    steps = list(find_classes(path, read_code(path), Step).values())
    for kind in steps:
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,23}", str(getattr(kind, "name", ""))):
            raise PdlabError(f'{kind.__name__} needs a name in small letters: name = "rating".')
        if (moment := str(getattr(kind, "moment", ""))) not in get_args(Moment):
            raise PdlabError(f"{kind.__name__}: {unknown('moment', moment, get_args(Moment))}")
    return steps


def _check_names(kind: type[Step], earlier: list[type[Step]]) -> None:
    """Refuse a step whose name or texts clash with another's, since all share one namespace."""
    if any(other.name == kind.name for other in (*STEPS, *earlier)):
        raise PdlabError(f'Two steps are called "{kind.name}". Give yours another name.')
    taken = [*COLUMNS, *(column.partition("_")[0] for column in COLUMNS), *_KEYS_OF_THE_VIEW]
    if kind.name in (*taken, *_KEYS_OF_A_CLICK, "message", "signal", "plan", "part"):
        raise PdlabError(f'pdlab uses the name "{kind.name}" itself. Give your step another.')
    texts = dict(shipped("en"))
    for other in earlier:
        texts |= other.texts_in("en")
    for key, text in kind.texts_in("en").items():
        if texts.get(key, text) != text:
            raise PdlabError(
                f'{kind.__name__}: there is a text "{key}" already, which subjects would read in '
                f'place of yours. Call yours "{kind.name}_{key}".'
            )


def _check_moment(kind: type[Step]) -> None:
    if kind.moment == "in_lobby":
        raise PdlabError(
            f'{kind.__name__}: the moment "in_lobby" is kept for the call to a group. '
            'Use "before_part".'
        )
    if kind.moment.startswith("with_") and kind.accept is not Step.accept:
        raise PdlabError(
            f'{kind.__name__}: accept is never called at the moment "{kind.moment}". Use '
            '"before_round" or "after_supergame", or pay answers with a choice in round_points.'
        )


def _check_screen(kind: type[Step], step: Step, turn: Turn) -> None:
    """Raise an error if a step can't be shown at this turn, or its answers couldn't be sent."""
    list(kind.content(step, turn))
    questions = list(kind.questions(step, turn))
    if not step.moment.startswith("with_"):
        return
    for question in questions:
        if question.name in _KEYS_OF_A_CLICK:
            raise PdlabError(f'A question answered by a click can\'t be called "{question.name}"')
    characters = sum(each.most_characters for each in questions if each.kind == "text")
    if characters > _MOST_CHARACTERS_WITH_A_CLICK:
        raise PdlabError(f"A click takes up to {_MOST_CHARACTERS_WITH_A_CLICK} characters of text")


def _check_outcome(outcome: Any) -> None:
    """Raise an error unless what `accept` has returned can be stored."""
    if not isinstance(outcome, Outcome):
        raise PdlabError("accept must return an Outcome")
    json.dumps([outcome.values, float(outcome.points)], allow_nan=False)


def _guarded(kind: type[Step], faults: list[str]) -> type[Step]:
    """The step, with each hook falling back on what a plain step does if it fails."""

    def guard(name: str) -> Callable[..., Any]:
        @wraps(getattr(kind, name))
        def hook(step: Step, *arguments: Any) -> Any:
            try:
                result = getattr(kind, name)(step, *arguments)
                if name == "asks" and result:
                    _check_screen(kind, step, *arguments)
                if name == "accept":
                    _check_outcome(result)
                return list(result) if isinstance(result, Iterator) else result
            except Exception as error:
                _note(faults, f"The step {kind.name} failed. {explain(error)}")
                return False if name == "asks" else getattr(Step, name)(step, *arguments)

        return hook

    hooks = {name: guard(name) for name in _HOOKS}
    return type(kind.__name__, (kind,), {**hooks, "__module__": kind.__module__})


def _note(faults: list[str], fault: str) -> None:
    if fault not in faults and len(faults) < 20:
        faults.append(fault)
        _log.error(fault)
