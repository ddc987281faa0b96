"""One round of one pair: storing choices, moving for those who don't, and the outcome."""

from collections.abc import Callable
from typing import Any, NamedTuple

from pd_game.catalogue import strategy
from pd_game.game import Action
from pd_game.lab.money import belief_wins
from pd_game.lab.state import Lab, Pair, Place
from pd_game.seeds import uniform
from pd_game.supergame import carried_out
from pd_game.table import BY_DEADLINE, BY_PLAYER, BY_STAND_IN


class BotMove(NamedTuple):
    """A bot's answer. Without an action, `failure` says why."""

    action: Action | None
    ms: int | None = None
    notes: str = ""
    details: dict[str, str] | None = None
    failure: str = ""


AskBot = Callable[[Lab, Place], BotMove | None]
"""Starts the bot's move if need be, never waits, and gives None while the bot is thinking."""


def store_choice(
    lab: Lab, place: Place, action: Action | None, by: str, now: float, **facts: Any
) -> None:
    """Store a choice, and settle the round if it was the second. No action: the stand-in's."""
    pair, side = place
    lab.record(
        "choice",
        now,
        group=pair.group.number,
        pair=pair.index,
        side=side,
        action=action or _stand_in_action(place),
        by=by,
        **{key: value for key, value in facts.items() if value not in (None, "", {})},
    )
    if all(pair.pending):
        _settle(lab, pair, now)


def deadline(lab: Lab, place: Place, resumed: float) -> float | None:
    """When a subject's time for the open round is up."""
    seconds, subject = place.pair.group.design.round_seconds, lab.person(place.member)
    if not (seconds and subject):
        return None
    return max(place.pair.since, subject.since, resumed) + seconds


def advance_pair(lab: Lab, pair: Pair, ask_bot: AskBot, resumed: float, now: float) -> None:
    """Make the moves that are due. A pair in which nobody is playing stands still."""
    while not pair.done and any(subject.playing for subject in lab.people(pair)):
        open_places = [Place(pair, side) for side in (0, 1) if not pair.pending[side]]
        if not any(_move_if_due(lab, place, ask_bot, resumed, now) for place in open_places):
            return


def _move_if_due(lab: Lab, place: Place, ask_bot: AskBot, resumed: float, now: float) -> bool:
    pair, subject = place.pair, lab.person(place.member)
    design = pair.group.design
    if subject is None:
        move = ask_bot(lab, place)
        if move is None and now >= max(pair.since, resumed, _back(lab, pair)) + (
            design.bot_deadline_seconds
        ):
            move = BotMove(None, failure=f"no answer within {design.bot_deadline_seconds:g} s")
        pause = 2 * design.bot_delay_seconds * _draw(lab, place, "delay")
        if move is None or (pause and now < pair.since + pause):
            return False
        facts = move._asdict()
        action = facts.pop("action")
        store_choice(lab, place, action, BY_PLAYER if action else BY_STAND_IN, now, **facts)
    elif subject.playing:
        due = deadline(lab, place, resumed)
        if due is None or now < due:
            return False
        store_choice(lab, place, None, BY_DEADLINE, now)
        if subject.missed >= design.missed_deadlines:
            lab.record("status", now, subject=subject.number, away=True)
    elif place.opposite.pending:  # The stand-in moves last, in case the subject comes back.
        store_choice(lab, place, None, BY_STAND_IN, now)
    else:
        return False
    return True


def _back(lab: Lab, pair: Pair) -> float:
    """When the pair's subject last came back; a bot isn't asked while they are away."""
    return max(subject.since for subject in lab.people(pair))


def _stand_in_action(place: Place) -> Action:
    pair, side = place
    history = (played.actions[side] + played.actions[1 - side] for played in pair.rounds)
    return "C" if strategy(pair.group.design.stand_in).after(history).cooperate else "D"


def _draw(lab: Lab, place: Place, purpose: str) -> float:
    return uniform(lab.seed, purpose, place.member.id, place.pair.supergame, len(place.pair.rounds))


def _settle(lab: Lab, pair: Pair, now: float) -> None:
    design = pair.group.design
    choices = [(Place(pair, side), choice) for side, choice in enumerate(pair.pending) if choice]
    actions = [
        carried_out(choice.action, design.noise, _draw(lab, place, "noise"))
        for place, choice in choices
    ]
    wins = [
        choice.belief is not None
        and belief_wins(choice.belief, actions[1 - place.side], _draw(lab, place, "belief"))
        for place, choice in choices
    ]
    lab.record(
        "round",
        now,
        group=pair.group.number,
        pair=pair.index,
        actions=actions,
        points=[design.game.payoff(actions[side], actions[1 - side]) for side in (0, 1)],
        belief_points=[design.belief_prize * won for won in wins],
    )
