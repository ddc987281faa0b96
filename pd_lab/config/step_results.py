"""What each method of a lab's own step may return.

Each check gives the result in the form that the lab works with, or raises `WrongResult`.
"""

import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, get_args

from pd_game.dilemma.game import Action
from pd_game.dilemma.strategies import Strategy
from pd_game.table import BY_PLAYER, CORE, OF_THE_LAB, STAGES, names
from pd_lab.content.blocks import Block, Diagram, Folded, Heading, Lines, Notice, PayoffTable
from pd_lab.content.questions import Question
from pd_lab.step import ON_OWN_PAGE, Controller, Farewell, Outcome, Step, Turn

_LARGEST = 1e9
_MOST_CHARACTERS_WITH_A_CLICK = 500

_OF_EVERY_DESIGN = {
    *names((*CORE, *OF_THE_LAB, *STAGES)),
    *("choice", "round_finished", "failure", "stored_at"),
} - {"prediction"}  # pdlab fills it only for bots.
# These are empty without the built-in step that is named, so that a lab's own may fill them.
_FILLED_BY = {"belief": "belief", "guessed_computer": "guess"}


class WrongResult(Exception):
    """A method has returned something that the lab can't use. The message says what it needs."""


def checked(step: Step, method: str, result: Any, arguments: Sequence[Any] = ()) -> Any:
    """The result of a step's method that was called with `arguments`."""
    match method:
        case "accept":
            return _outcome(step, result, arguments[0])
        case "questions":
            return _form(step, _questions(result))
        case "controller":
            return _controller(step, result)
        case "columns" | "subject_columns":
            return _cells(step, result, method)
    return _CHECKS[method](result)


def taken_columns(step: Step, method: str) -> set[str]:
    """The columns that pdlab fills itself in the rows to which this method adds cells."""
    of_steps = {column.name for other in step.others for column in other.codebook}
    in_decisions = method == "columns" and step.moment not in ON_OWN_PAGE
    used = {other.name for other in step.others}
    free = {column for column, name in _FILLED_BY.items() if name not in used}
    return of_steps | (_OF_EVERY_DESIGN - free) if in_decisions else of_steps


def _need(is_right: object, what: str, found: Any) -> None:
    if not is_right:
        raise WrongResult(f"must give {what}, not {found!a:.60}")


def _text(result: Any) -> str:
    _need(isinstance(result, str), "text", result)
    return str(result).encode(errors="replace").decode()  # Half of a surrogate pair can't be sent.


def _number(result: Any) -> float:
    _need(hasattr(result, "__float__") and abs(float(result)) <= _LARGEST, "a number", result)
    return float(result)


def _seconds(result: Any) -> float:
    _need(_number(result) >= 0, "seconds from 0 up", result)
    return float(result)


def _money(result: Any) -> Decimal:
    number = _number(result)
    return Decimal(result) if isinstance(result, Decimal) else Decimal(str(number))


def _list(result: Any, what: str) -> list[Any]:
    _need(isinstance(result, Iterable) and not isinstance(result, str | Question), what, result)
    return list(result)


def _blocks(result: Any) -> list[Block]:
    is_one = isinstance(result, str | Heading | Notice | Lines | PayoffTable | Diagram | Folded)
    return [_block(each) for each in _list([result] if is_one else result, "a list of texts")]


def _block(block: Any) -> Block:
    match block:
        case Heading(text):
            return Heading(_text(text))
        case Notice(text, warning):
            return Notice(_text(text), bool(warning))
        case Lines(lines):
            return Lines([_text(line) for line in _list(lines, "Lines with a list of texts")])
        case Folded(title, blocks):
            return Folded(_text(title), _blocks(blocks))
        case PayoffTable(order):
            _need(sorted(order) == sorted(get_args(Action)), "a PayoffTable of both actions", order)
            return block
        case Diagram(states, arrows, start):
            ends = {end for arrow in arrows for end in arrow[:2]}
            _need(states and ends <= set(range(len(states))), "arrows between states", arrows)
            arrows = [(first, second, _text(text)) for first, second, text in arrows]
            return Diagram([_text(state) for state in states], arrows, _text(start))
    return _text(str(block) if isinstance(block, int | float | Decimal) else block)


def _questions(result: Any) -> list[Question]:
    questions = _list(result, "a list of Questions")
    for question in questions:
        _need(isinstance(question, Question), "Questions", question)
    return questions


def _form(step: Step, questions: list[Question]) -> list[Question]:
    if problem := form_problem(step, questions):
        raise WrongResult(problem)
    return questions


def form_problem(step: Step, questions: Sequence[Question]) -> str:
    """Why the answers to these questions couldn't all be sent and stored, if they couldn't."""
    called = [question.name for question in questions]
    if twice := [name for name in called if called.count(name) > 1]:
        return f"has two questions called {twice[0]}"
    if step.moment == "with_choice" and "points" in called:
        return f"has a question called points, but {step.name}_points is for what the answers win"
    characters = sum(each.most_characters for each in questions if each.kind == "text")
    if step.moment.startswith("with_") and characters > _MOST_CHARACTERS_WITH_A_CLICK:
        return f"allows {characters} characters, and a click takes {_MOST_CHARACTERS_WITH_A_CLICK}"
    return ""


def _values(result: Any) -> dict[str, Any]:
    """A mapping as it is read back from JSON."""

    def plain(value: Any) -> Any:
        return value.tolist() if hasattr(value, "tolist") else _number(value)

    _need(isinstance(result, Mapping), "a dict of values", result)
    try:
        text = json.dumps(dict(result), allow_nan=False, ensure_ascii=False, default=plain)
    except (TypeError, ValueError, WrongResult):
        raise WrongResult(f"must give values that JSON can hold, not {result!a:.60}") from None
    return dict(json.loads(_text(text)))


def _outcome(step: Step, result: Any, turn: Turn) -> Outcome:
    _need(isinstance(result, Outcome), "an Outcome", result)
    if result.errors:
        asked = [question.name for question in step.questions(turn)]
        _need(isinstance(result.errors, Mapping) and asked, "errors by question", result.errors)
        # An error that names no question would be shown nowhere.
        errors = {n if n in asked else asked[0]: _text(text) for n, text in result.errors.items()}
        return Outcome(errors=errors)
    _need(turn.place or not result.said, "a message only where there is a partner", result.said)
    out, said = _text(result.out or ""), _text(result.said or "")
    return Outcome(_values(result.values), bool(result.done), out, _number(result.points), said)


def _controller(step: Step, result: Any) -> Controller | None:
    if not result:
        return None
    _need(isinstance(result, Controller), "a Controller or None", result)
    player, by = result.player, _text(result.decided_by or "")
    if isinstance(player, Strategy):
        is_pure = all(state.cooperate in (0, 1) for state in player.states)
        _need(is_pure, "a strategy without chance moves", player.name)
    else:
        _need(player in step.players, "a player that is listed in its players", player)
    is_told = by in ("", BY_PLAYER) or {f"mark_{by}", f"own_{by}"} <= step.say.texts.keys()
    _need(is_told, 'decided_by="delegate" or "plan"', by)
    return Controller(player, by, _seconds(result.pause or 0))


def _cells(step: Step, result: Any, method: str) -> dict[str, Any]:
    _need(isinstance(result, Mapping), "a dict of cells", result)
    if taken := sorted(result.keys() & taken_columns(step, method)):
        raise WrongResult(f"can't overwrite pdlab's columns: {', '.join(taken)}")
    return {_text(name): _cell(value) for name, value in result.items()}


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | Decimal) else _text(str(value))


def _farewell(result: Any) -> Farewell:
    _need(isinstance(result, Farewell), "a Farewell", result)
    remarks: list[Any] = _blocks(result.remarks)
    return Farewell(remarks, _text(result.link or ""))


def _key(result: Any) -> Any:
    is_key = isinstance(result, tuple) and list(map(type, result)) == [str, int, int, int]
    _need(is_key, "a name with a part, a supergame and a round", result)
    return result


_CHECKS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("asks", "wants_message"), bool),
    **dict.fromkeys(("content", "aside", "instructions", "consent"), _blocks),
    **dict.fromkeys(("for_script", "observe"), lambda result: _values(result or {})),
    "title": _text,
    "quiz": _questions,
    "seconds": _seconds,
    "round_points": _number,
    "starting_points": _number,
    "money": _money,
    "farewell": _farewell,
    "out_reason": lambda result: _text(result or ""),
    "key": _key,
}

METHODS = (*_CHECKS, "accept", "questions", "controller", "columns", "subject_columns")
"""The methods of a step that the lab calls while a lab session runs."""
