"""Steps from a lab's own Python files, which the key `steps` names.

Mistakes that can be seen beforehand are refused when the session config is read. step_guard.py
keeps a later fault from stopping a lab session.
"""

import hashlib
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from pd_game.errors import PdlabError, unknown
from pd_game.files.time_limit import Failed, call_within
from pd_game.files.user_files import find_classes, read_code
from pd_game.table import COLUMNS
from pd_lab.config.step_guard import MOST_SECONDS, Guard, call
from pd_lab.config.step_results import form_problem
from pd_lab.config.texts import shipped
from pd_lab.content.questions import Question
from pd_lab.content.questions_file import check_quiz_item
from pd_lab.design.design import Design
from pd_lab.log.events import Created
from pd_lab.step import Moment, Step
from pd_lab.steps import STEPS
from pd_lab.steps.endowment import Endowment

# A step that is answered by a click shares the click's message, and the view, with these keys.
_KEYS_OF_A_CLICK = ("type", "choice", "supergame", "round")
_KEYS_OF_THE_VIEW = ("page", "phase", "history", "points", "match", "draw", "total", "seconds")

# A step whose file has changed keeps these, so that a lab can mend or add its columns.
_KEPT_AFTER_A_CHANGE = ("Settings", "questions", "columns", "subject_columns", "key")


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
        if step.built_in:
            continue
        try:
            call_within(MOST_SECONDS, partial(_try_words, step))
            _try_questions(step)
        except Failed as failure:
            raise PdlabError(f"The step {step.name} failed. {failure}") from failure
        if type(step).money is not Step.money and f"pay_{step.name}" not in step.say.texts:
            raise PdlabError(
                f"The step {step.name} pays money, so it needs a text pay_{step.name}."
            )


def describe_own_steps(designs: Iterable[Design], folder: Path) -> dict[str, dict[str, str]]:
    """For each of the lab's files, the moment of each step in it."""
    files = {file for design in designs for file in _names(design.steps)}
    return {file: {kind.name: kind.moment for kind in _load(folder / file)} for file in files}


def step_files(designs: Iterable[Design], folder: Path) -> dict[str, str]:
    """The hash of each of the lab's files."""
    return {file: _digest(folder / file) for design in designs for file in _names(design.steps)}


def stored_step_types(files: str, created: Created, folder: Path, guard: Guard) -> list[type[Step]]:
    """The steps of a lab session that exists already, each behind the `guard`.

    One whose file is gone or has changed asks nothing. Its stored answers and amounts stay.
    """
    own = []
    for file in _names(files):
        try:
            found = {kind.name: kind for kind in _load(folder / file)}
            is_same = created.step_files.get(file) in (None, _digest(folder / file))
        except PdlabError as error:
            found, is_same = {}, False
            guard.note(str(error))
        for name, moment in created.own_steps[file].items():
            kind = found.get(name)
            if kind is None or kind.moment != moment:
                kind = type(name, (Step,), {"name": name, "moment": moment})
            if not is_same or kind is not found.get(name):
                kind = _passed_over(kind)
                guard.note(
                    f"The step {name} is passed over: {file} is gone, or has changed since the lab "
                    "session was created. Put the old one back, and restart the server."
                )
            own.append(guard.around(kind))
    steps = _among_ours(own)
    if not created.step_files and own:  # In a log from before hashes, this key can only be a lab's.
        steps.remove(Endowment)
    return steps


def _passed_over(kind: type[Step]) -> type[Step]:
    """The step without anything that it would ask, show, decide or pay."""
    plain = {name: member for name, member in vars(Step).items() if not name.startswith("_")}
    members = {name: member for name, member in plain.items() if name not in _KEPT_AFTER_A_CHANGE}
    members |= {"__init__": Step.__init__, "__module__": kind.__module__, "texts": {"en": {}}}
    members["asks"] = lambda self, turn: False
    return type(kind.__name__, (kind,), members)


def _digest(path: Path) -> str:
    """The hash of a file, whichever system's line ends it has."""
    return hashlib.sha256(read_code(path).replace(b"\r\n", b"\n")).hexdigest()


def _try_words(step: Step) -> None:
    for method in ("consent", "instructions"):
        call(type(step), step, method)
    for item in call(type(step), step, "quiz"):
        check_quiz_item(item)


class _NoTurn:
    """Stands for a turn before there is any, and fails as soon as it is looked at."""

    def __getattr__(self, name: str) -> Any:
        raise LookupError(name)


def _try_questions(step: Step) -> None:
    """Raise `Failed` if questions that are the same at every turn can't be asked.

    Any other fault may be that of the missing turn, and is left to the guard.
    """
    turn: Any = _NoTurn()
    try:
        questions = call_within(MOST_SECONDS, lambda: list(step.questions(turn)))
    except Failed as failure:
        if isinstance(failure.__cause__, ValidationError):
            raise
        return
    if problem := form_problem(step, [each for each in questions if isinstance(each, Question)]):
        raise Failed(f"It {problem}.")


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
        try:
            kind.texts_in("en")
        except (ValueError, TypeError, AttributeError) as error:
            raise PdlabError(f"{kind.__name__}: its texts can't be read. {error}") from error
    return steps


def _check_names(kind: type[Step], earlier: list[type[Step]]) -> None:
    """Refuse a step whose name or texts clash with another's, since all share one namespace."""
    if any(other.name == kind.name for other in earlier):
        raise PdlabError(f'Two steps are called "{kind.name}". Give yours another name.')
    taken = [*COLUMNS, *(column.partition("_")[0] for column in COLUMNS), *_KEYS_OF_THE_VIEW]
    taken = [name for name in taken if name != "prediction"]  # pdlab fills it only for bots.
    taken += [step.name for step in STEPS]
    if kind.name in (*taken, *_KEYS_OF_A_CLICK, "message", "signal", "plan", "part"):
        raise PdlabError(f'pdlab uses the name "{kind.name}" itself. Give your step another.')
    ours = {key for step in STEPS for key in step.Settings.model_fields}
    if keys := sorted(ours & kind.Settings.model_fields.keys()):
        raise PdlabError(
            f'{kind.__name__}: pdlab acts on the key "{keys[0]}" itself. Call yours '
            f'"{kind.name}_{keys[0]}".'
        )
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
