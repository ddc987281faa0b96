"""Opens the log of a lab session that an earlier release stored.

Version 1 kept the answers to consent, quiz and questionnaire beside the log, in oTree's table of
players. They join the log as events when it is first opened; nothing stored is ever rewritten.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pd_game.errors import PdlabError
from pd_lab.design.design import Design
from pd_lab.log.events import LOG_VERSION, Answered, Event, Stored, Upgraded, read_event

_STAGES = {
    "consent": "before",
    "instructions": "before",
    "quiz": "before",
    "play": "play",
    "questionnaire": "after",
    "payment": "done",
}


def read_log(log: Sequence[Stored]) -> Iterator[Event]:
    """The events of a log of any version, one for each that is stored."""
    if log[0]["version"] > LOG_VERSION:
        raise PdlabError("This lab session was stored by a newer pdlab. Upgrade to open it.")
    old = log[0]["version"] == 1
    for stored in log:
        old = old and stored["kind"] != Upgraded.kind
        event = _from_version_1(dict(stored)) if old else _mended(stored)
        yield read_event(_from_version_2(event) if log[0]["version"] < 3 else event)


def _from_version_2(event: Stored) -> Stored:
    """An event that may be of version 2, which knew only pairs in the dilemma.

    Later events in such a log have version 3, and lack the fields that are replaced here.
    """
    event = dict(event)
    if event["kind"] == "created":
        event["designs"] = [_with_its_game(keys) for keys in event["designs"]]
    elif "side" in event:
        event["place"] = 2 * event.pop("pair") + event.pop("side")
    elif "pair" in event:
        event["meeting"], event["seen_as"] = event.pop("pair"), event.pop("signals", [])[::-1]
    elif "pairs" in event:
        event["meetings"] = event.pop("pairs")
    return event


def _with_its_game(keys: dict[str, Any]) -> dict[str, Any]:
    """A design with the game and the name that version 2 worked out from its keys."""
    design = _dilemma_design(keys)
    known = {"stage": design.stage.stored(), "name": design.seed_key, "seed_key": design.seed_key}
    return keys | {"context": keys.get("context", {}) | known}


def _dilemma_design(keys: dict[str, Any]) -> Design:
    """A design from before other games, when a lab's step could have its own key `game`."""
    return Design.unchecked(keys | {"game": "", "moves": "simultaneous"})


def _mended(event: Stored) -> Stored:
    """An event without the nonsense that a lab's own step could once get into it."""
    match event["kind"]:
        case "answered" if not isinstance(event.get("values", {}), dict):
            return event | {"values": {}}
        case "round" if any(sides := event.get("step_points", ())):
            points = [{step: _points(won) for step, won in side.items()} for side in sides]
            return event | {"step_points": points}
        case "status" if "out" in event:
            return event | {"out": str(event["out"])}
        case "message":
            return event | {"text": str(event["text"])}
    return event


def _points(stored: Any) -> float:
    return stored if isinstance(stored, int | float) and abs(stored) < 1e15 else 0.0


def needs_answers(log: Sequence[Stored]) -> bool:
    """Whether a log has version 1, and still lacks the answers that were stored beside it."""
    return log[0]["version"] == 1 and all(stored["kind"] != Upgraded.kind for stored in log)


def old_answers(log: Sequence[Stored], players: Mapping[int, Mapping[str, Any]]) -> Iterator[Event]:
    """The events that complete a log of version 1, from each subject's row of oTree's table."""
    at = log[-1]["at"]
    stages = {stored["subject"]: stored["stage"] for stored in log if "stage" in stored}
    yield Upgraded(at)
    for number, row in players.items():
        stage = stages.get(number, "consent")
        if row["consent"] is not None:
            values = {"consent": "yes" if row["consent"] else "no"}
            yield Answered(at, number, "consent", values=values, done=bool(row["consent"]))
        if stage not in ("consent", "instructions"):
            yield Answered(at, number, "instructions", part=1)
        for attempt in json.loads(row["quiz_answers"]):
            yield Answered(at, number, "quiz", part=1, values=attempt, done=not attempt["wrong"])
        if stage == "payment":
            values = {name: row[name] for name in ("age", "gender", "studies", "approach")}
            yield Answered(at, number, "questionnaire", values=values)


def _from_version_1(event: Stored) -> Stored:
    kind = event["kind"]
    if kind == "created":
        event["designs"] = [keys | {"treatment": _name(keys)} for keys in event["designs"]]
        event["arms"] = [[index] for index in range(len(event["designs"]))]
        event["bots"] = {name: _facts(name) | facts for name, facts in event["bots"].items()}
    elif kind == "status":
        if "stage" in event:
            event["stage"] = _STAGES[event["stage"]]
        if "out" in event:
            event["out"] = event["out"] or ""
    elif kind == "choice" and "belief" in event:
        event["answers"] = {"belief": {"belief": round(100 * event.pop("belief"))}}
    elif kind == "round":
        event["step_points"] = [{"belief": points} for points in event.pop("belief_points")]
    elif kind == "continue" and (guess := event.pop("guess")) is not None:
        event["answers"] = {"guess": {"guess": guess}}
    return event


def _name(keys: dict[str, Any]) -> str:
    """A treatment's name as version 1 exported it, which never had the matching group's size."""
    context = {"one_group": True, "tags": ["beliefs"] if keys["belief_prize"] else []}
    return _dilemma_design(keys | {"context": context}).seed_key


def _facts(player: str) -> dict[str, str]:
    """The text by which version 1 described a bot to subjects."""
    kind, colon, _ = player.partition("?")[0].lower().partition(":")
    if kind in ("q", "actr", "llm", "strategy"):
        return {"program": f"program_{kind}"}
    return {"program": "program" if colon else "program_strategy"}
