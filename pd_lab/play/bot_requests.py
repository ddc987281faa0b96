"""How the lab asks a bot: with a request that holds all that the bot may know."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, NamedTuple, Protocol

from pd_game.player import Rules
from pd_game.seeds import derive_seed
from pd_game.table import BY_PLAYER
from pd_lab.log.model import Place
from pd_lab.play.pace import longest_choice
from pd_lab.play.state import Lab

Call = tuple[Any, ...]
"""The name of a method of `Player`, and its arguments."""


class Position(NamedTuple):
    """Where in a lab session a bot is asked. It has `written` so many messages in the round."""

    group: int
    place: int
    supergame: int
    round: int
    written: int


@dataclass(frozen=True)
class Request:
    """A bot is asked to choose or to write. It is asked again and again until it has answered.

    `bot` names it, and a new bot in the same `slot` ends the old one. `number` is for
    counterbalancing. `history()` gives the calls that bring a new player to this point, by which it
    has `heard` so many messages in the round. It has `seconds` to answer.
    """

    bot: str
    slot: str
    player: str
    task: Literal["choose", "write"]
    position: Position
    rules: Rules
    file: str
    seed: int
    number: int
    seconds: float
    heard: int
    history: Callable[[], list[Call]]


@dataclass(frozen=True)
class BotReply:
    """A bot's action or message, or the `failure` for which it has none."""

    action: str | None = None
    message: str = ""
    heard: int = 0
    ms: int | None = None
    notes: str = ""
    details: dict[str, str] = field(default_factory=dict)
    failure: str = ""


class Bots(Protocol):
    """The bots of a lab session. No method ever waits."""

    def answer(self, request: Request) -> BotReply | None:
        """The reply, or None while the bot is thinking."""

    def give_up(self, request: Request) -> None:
        """The deadline has passed, and the lab goes on without the reply."""

    def late(self) -> list[tuple[Request, BotReply]]:
        """The replies that have come, since the last call, to requests that were given up."""


def partner_request(lab: Lab, place: Place, task: Literal["choose", "write"]) -> Request:
    """The request to the bot that sits in a place."""
    bot, meeting = place.member, place.meeting
    kept = meeting.design.keep_bots
    part = lab.part_in(meeting)
    rules = part.rules.for_role(place.role)
    # Bots are counterbalanced by their number. That of a new bot goes up by one from subject to
    # subject and from supergame to supergame, starting at 0.
    number = list(lab.bot_places).index(bot.id) if kept else _number(place)
    history = partial(_partner_history, lab.bot_places[bot.id], part.rules)
    slot = bot.id if kept else f"{meeting.group.number}-{place.index}"
    request = _request(lab, place, bot.id, slot, bot.player, task, rules, number, history)
    if task == "write" and rules.chat and rules.chat.menu:  # Both pick without seeing the other's.
        request = replace(request, heard=0, history=lambda: _without_unread(history()))
    if meeting.design.hides_partner:  # A wait beyond a person's deadline would give the bot away.
        people_have = longest_choice(meeting.design) if task == "choose" else part.seconds_together
        request = replace(request, seconds=min(request.seconds, people_have or request.seconds))
    return request


def _number(place: Place) -> int:
    """A new bot's number, from the first subject that it meets and its rank among their bots."""
    places = place.meeting_in(1).places
    subject = min((each.person.number for each in places if each.person), default=place.index + 1)
    rank = [each for each in places if each.member.is_bot].index(place)
    return (subject + place.meeting.supergame - 2) * (len(places) - 1) + rank


def _without_unread(calls: list[Call]) -> list[Call]:
    return calls[:-1] if calls[-1][0] == "read" else calls


def controller_request(lab: Lab, place: Place, player: str) -> Request:
    """The request to a player that proposes a subject's moves. It lasts for one supergame."""
    meeting, slot = place.meeting, f"for-{place.member.id}"
    number = int(place.member.id) + meeting.supergame - 2
    history = partial(_controller_history, place)
    bot = f"{slot}-s{meeting.supergame}"
    rules = meeting.design.rules.for_role(place.role)
    return _request(lab, place, bot, slot, player, "choose", rules, number, history)


def _request(
    lab: Lab,
    place: Place,
    bot: str,
    slot: str,
    player: str,
    task: Literal["choose", "write"],
    rules: Rules,
    number: int,
    history: Callable[[], list[Call]],
) -> Request:
    meeting = place.meeting
    messages = place.messages.get(meeting.round, [])
    written = sum(said.place == place.index for said in messages)
    return Request(
        bot=bot,
        slot=slot,
        player=player,
        task=task,
        position=Position(
            meeting.group.number, place.index, meeting.supergame, meeting.round, written
        ),
        rules=rules,
        file=lab.bots[player].file,
        seed=derive_seed(lab.seed, "bot", bot),
        number=number,
        seconds=meeting.design.bot_deadline_seconds,
        heard=len(messages) - written,
        history=history,
    )


def _partner_history(places: list[Place], rules: Rules) -> list[Call]:
    calls: list[Call] = []
    for place in places:
        calls.append(("begin", rules.for_role(place.role)))
        choices = [*(played.choice for played in place.rounds), place.pending]
        for number, choice in enumerate(choices, 1):
            calls += _talk(place, number)
            calls += _earlier(place, number)
            if choice and choice.by == BY_PLAYER:
                calls.append(("recall", choice.action, choice.notes))
            if number <= len(place.rounds):
                calls.append(("observe_round", place.rounds[number - 1].seen))
    return calls


def _controller_history(place: Place) -> list[Call]:
    calls: list[Call] = [("begin", place.meeting.design.rules.for_role(place.role))]
    for number, played in enumerate(place.rounds, 1):
        calls += _earlier(place, number)
        proposal = place.proposals.get(number)
        if proposal and proposal.action:
            calls.append(("recall", proposal.action, proposal.notes))
        calls.append(("observe_round", played.seen))
    return [*calls, *_earlier(place, len(place.rounds) + 1)]


def _earlier(place: Place, number: int) -> Iterator[Call]:
    """What a later mover is told before their choice in the round of this number."""
    if count := len(place.meeting.design.stage.moves_before(place.role)):
        is_open = number > len(place.rounds)
        moves = place.earlier_moves if is_open else place.rounds[number - 1].seen.others[:count]
        if len(moves) == count:
            yield "observe_earlier", moves


def _talk(place: Place, number: int) -> Iterator[Call]:
    """A round's messages in the order in which the bot read and wrote them."""
    messages = place.messages.get(number, [])
    received = [("read", said.text) for said in messages if said.place != place.index]
    heard = 0
    for said in messages:
        if said.place == place.index and not said.failure:
            yield from received[heard : said.heard]
            heard = said.heard
            yield "recall_message", said.text, said.notes
    yield from received[heard:]
